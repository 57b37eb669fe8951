#include "src/hyperspectral/classify/filtering.h"

#include "cl/filters/knn_cells.h"
#include "host/timing.h"
#include "src/hyperspectral/classify/far_pixels.h"

#include <math.h>

/* So many usual radii of the KNN filter hold the neighbours of all but a few pixels in a thousand.
 */
enum { MARGIN_RADII = 3 };
/* A smaller window would be mostly margin, and the cost of launching. */
enum { LEAST_SIDE = 4 * BW_CELL_SIDE };
/* Computing one row in so many twice costs less than a temporary file. */
enum { ROWS_PER_REPEAT = 8 };

int64_t bw_filtering_least_pixels(const bw_classify_options *options)
{
    const int64_t mask = options->filter == BW_FILTER_GAUSSIAN ? options->mask_size : 0;
    const int64_t side = bw_max(LEAST_SIDE, 2 * mask);
    return side * side;
}

/* Whole cells where there is room, so that the KNN filter searches for no pixel of the margin. */
static int64_t in_cells(int64_t pixels)
{
    return pixels < BW_CELL_SIDE ? pixels : pixels / BW_CELL_SIDE * BW_CELL_SIDE;
}

/* Tiles as wide as the image, unless they would be mostly margin; then squares. */
static bw_block_size choose_tiles(const bw_division *division, int64_t margin)
{
    const bw_rectangle image = division->image;
    const int64_t margins = 2 * margin, wide_rows = division->room / image.columns - margins;
    const bool fits = division->room == bw_area(image);
    if (fits || wide_rows >= bw_max(2 * margins, 1)) {
        const int64_t rows = fits ? image.rows : in_cells(wide_rows);
        const int64_t fair = bw_division_fair_lines(division, rows, image.columns);
        return (bw_block_size){bw_min(rows, bw_round_up(bw_max(fair, margins), BW_CELL_SIDE)),
                               image.columns};
    }
    const int64_t rows = in_cells((int64_t)sqrt((double)division->room) - margins);
    const int64_t window_rows = bw_min(rows + margins, image.rows);
    return (bw_block_size){rows, in_cells(division->room / window_rows - margins)};
}

static int64_t gaussian_margin(const bw_classify_options *options)
{
    return options->mask_size / 2;
}

/* The SVM reads whole lines of the cube, so a window must be such lines. */
bool bw_filtering_computes_windows(const bw_division *division, const bw_classify_options *options)
{
    if (options->filter != BW_FILTER_GAUSSIAN || !division->spills || division->transposed ||
        division->plan->team) {
        return false;
    }
    const int64_t margin = gaussian_margin(options);
    const bw_block_size tile = choose_tiles(division, margin);
    return tile.columns >= division->image.columns && 2 * margin <= tile.rows / ROWS_PER_REPEAT;
}

static int64_t knn_margin(const bw_division *division, int32_t neighbours, double weight)
{
    const double wanted =
        MARGIN_RADII * bw_knn_usual_radius(neighbours, weight) + BW_CELL_SIDE / 2.0;
    return in_cells((int64_t)fmin(wanted, sqrt((double)division->room) / 4));
}

bw_status bw_filtering_create(bw_filtering *filtering, const bw_classify_options *options,
                              double weight, bw_error *error)
{
    const bw_division *division = filtering->division;
    filtering->margin = filtering->guide ? knn_margin(division, options->neighbours, weight)
                                         : gaussian_margin(options);
    filtering->tile = choose_tiles(division, filtering->margin);
    const int64_t margins = 2 * filtering->margin;
    const bw_filter_planes planes = {
        .rows = (int32_t)bw_min(filtering->tile.rows + margins, division->image.rows),
        .columns = (int32_t)bw_min(filtering->tile.columns + margins, division->image.columns),
        .classes = (int32_t)filtering->probabilities->host.bands,
        .probabilities = filtering->probabilities->buffer,
        .filtered = bw_sheet_buffer(filtering->filtered),
        .winners = filtering->winners->buffer};
    if (!filtering->guide) {
        return bw_gaussian_create(&filtering->gaussian, division->plan, &planes, options->mask_size,
                                  options->sigma, options->border == BW_BORDER_MIRROR, error);
    }
    BW_TRY(bw_knn_filter_create(&filtering->knn, division->plan, &planes, filtering->guide->buffer,
                                options->neighbours, weight, options->knn_space == BW_KNN_PIXELS,
                                error));
    if (division->whole) {
        return BW_OK;
    }
    BW_TRY(bw_sheet_create(&filtering->bounds, division, BW_FLOAT32, 1, BW_FOR_KERNELS, error));
    filtering->knn.bounds = filtering->bounds.buffer;
    return bw_far_search_create(&filtering->far, &filtering->knn, division, error);
}

static bw_status filter_tile(void *user, bw_rectangle tile, bw_error *error)
{
    bw_filtering *self = user;
    const bw_division *division = self->division;
    const bw_rectangle window = bw_widen(tile, self->margin, division->image);
    bw_filter_planes *planes = self->guide ? &self->knn.planes : &self->gaussian.planes;
    planes->rows = (int32_t)window.rows;
    planes->columns = (int32_t)window.columns;
    planes->core =
        (bw_rectangle){tile.top - window.top, tile.left - window.left, tile.rows, tile.columns};
    BW_TRY(bw_progress_report(division->plan->context, self->guide ? "knn_filter" : "gaussian",
                              (double)tile.top / (double)division->image.rows, error));
    BW_TRY(self->svm ? bw_svm_run_lines(self->svm, self->probabilities, window, error)
                     : bw_sheet_load(self->probabilities, division, window, error));
    BW_TRY(bw_sheet_load(self->guide, division, window, error));
    BW_TRY(self->guide ? bw_knn_filter_run(&self->knn, self->valid_pixels, error)
                       : bw_gaussian_run(&self->gaussian, error));
    BW_TRY(bw_sheet_save(self->winners, division, window, tile, error));
    BW_TRY(bw_sheet_save(self->filtered, division, window, tile, error));
    return bw_sheet_save(self->knn.bounds ? &self->bounds : NULL, division, window, tile, error);
}

static bw_status fetch(const bw_filtering *self, bw_rectangle need, bw_error *error)
{
    BW_TRY(bw_sheet_fetch(self->probabilities, self->division, need, error));
    return bw_sheet_fetch(self->guide, self->division, need, error);
}

static bw_status visit_tiles(bw_filtering *self, bw_tile_visitor visit, bw_error *error)
{
    return bw_division_tiles(self->division, self->tile.rows, self->tile.columns, visit, self,
                             error);
}

static bw_status search_far(bw_filtering *self, bw_error *error)
{
    bw_knn_filter_count(&self->knn, self->valid_pixels); /* a device may have had no tile */
    if (bw_team_is_apart(self->division->plan)) {
        self->far_reach = (bw_rectangle){0};
        BW_TRY(visit_tiles(self, bw_far_pixels_survey, error));
        BW_TRY(fetch(self, self->far_reach, error));
    }
    return visit_tiles(self, bw_far_pixels_settle, error);
}

bw_status bw_filtering_run(bw_filtering *filtering, int64_t valid_pixels, bw_error *error)
{
    const bw_division *division = filtering->division;
    bw_context *context = division->plan->context;
    filtering->valid_pixels = valid_pixels;
    BW_TRY(fetch(filtering,
                 bw_widen(bw_division_own_share(division), filtering->margin, division->image),
                 error));
    BW_TRY(visit_tiles(filtering, filter_tile, error));
    if (!filtering->knn.bounds) {
        return BW_OK;
    }
    bw_stage_begin(context, "far_search", "task");
    return bw_stage_end(context, search_far(filtering, error), error);
}
