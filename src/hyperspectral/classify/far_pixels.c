#include "src/hyperspectral/classify/far_pixels.h"

#include "cl/winner.h"
#include "host/context.h"
#include "host/rasters/paging.h"
#include "host/rasters/raster.h"

typedef bw_status (*query_visitor)(bw_filtering *self, bw_far_query query, bw_error *error);

static void rest(const bw_sheet *sheet, bw_rectangle pixels)
{
    if (sheet && bw_area(pixels)) {
        const bw_raster part = bw_raster_part(&sheet->host, pixels, 0, sheet->host.bands);
        bw_raster_rest(&part);
    }
}

static bw_status visit_far_pixels(bw_filtering *self, bw_rectangle tile, query_visitor visit,
                                  bw_error *error)
{
    const bw_rectangle image = self->division->image, window = bw_widen(tile, self->margin, image);
    const uint8_t *winners = self->winners->host.data;
    const float *bounds = self->bounds.host.data, *guide = self->guide->host.data;
    /* A bound below this reaches no farther than the margin, wherever its pixel is. */
    const float safe = 0.999f * self->knn.weight * (float)((self->margin + 1) * (self->margin + 1));
    BW_TRY(bw_context_wait(self->division->plan->context, error));
    for (int64_t row = tile.top; row < tile.top + tile.rows; row++) {
        for (int64_t column = tile.left; column < tile.left + tile.columns; column++) {
            const int64_t place = row * image.columns + column;
            if (winners[place] == BW_NO_WINNER || bounds[place] < safe) {
                continue;
            }
            bw_far_query query = {0, bounds[place], (int32_t)row, (int32_t)column};
            const bw_rectangle reach = bw_far_reach(&self->far, &query);
            if (bw_area(bw_overlap(reach, window)) < bw_area(reach)) {
                query.guide = guide[place];
                BW_TRY(visit(self, query, error));
            }
        }
    }
    rest(&self->bounds, tile);
    rest(self->winners, tile);
    rest(self->guide, tile);
    return BW_OK;
}

static bw_status widen_reach(bw_filtering *self, bw_far_query query, bw_error *error)
{
    (void)error;
    self->far_reach = bw_hull(self->far_reach, bw_far_reach(&self->far, &query));
    return BW_OK;
}

bw_status bw_far_pixels_survey(void *filtering, bw_rectangle tile, bw_error *error)
{
    return visit_far_pixels(filtering, tile, widen_reach, error);
}

static void average_neighbours(const bw_filtering *self, int32_t index)
{
    const bw_raster *probabilities = &self->probabilities->host;
    const bw_far_query *query = &self->far.queries[index];
    const int64_t own = query->row * probabilities->columns + query->column;
    double sums[BW_MAX_CLASSES] = {0}, values[BW_MAX_CLASSES];
    for (int32_t i = 0; i < self->knn.wanted; i++) {
        const int64_t place = bw_far_neighbour(&self->far, index, i);
        if (place < 0 || (place == own && self->knn.skip_self)) {
            continue;
        }
        bw_raster_read_run(probabilities, place, probabilities->band_stride, probabilities->bands,
                           values);
        for (int64_t plane = 0; plane < probabilities->bands; plane++) {
            sums[plane] += values[plane];
        }
    }
    float best = -1;
    for (int64_t plane = 0; plane < probabilities->bands; plane++) {
        const float mean = (float)(sums[plane] / (self->knn.wanted - self->knn.skip_self));
        if (mean > best) {
            best = mean;
            ((uint8_t *)self->winners->host.data)[own] = (uint8_t)plane;
        }
        if (self->filtered) {
            ((float *)self->filtered->host.data)[plane * probabilities->band_stride + own] = mean;
            bw_raster_note_touches(&self->filtered->host, 1);
        }
    }
}

static bw_status settle_batch(bw_filtering *self, bw_error *error)
{
    BW_TRY(self->far.count ? bw_far_search_run(&self->far, self->guide, error) : BW_OK);
    for (int32_t i = 0; i < self->far.count; i++) {
        average_neighbours(self, i);
    }
    self->far.count = 0;
    return BW_OK;
}

static bw_status add_to_batch(bw_filtering *self, bw_far_query query, bw_error *error)
{
    self->far.queries[self->far.count++] = query;
    return self->far.count == self->far.room ? settle_batch(self, error) : BW_OK;
}

bw_status bw_far_pixels_settle(void *filtering, bw_rectangle tile, bw_error *error)
{
    bw_filtering *self = filtering;
    self->far.count = 0;
    BW_TRY(visit_far_pixels(self, tile, add_to_batch, error));
    BW_TRY(settle_batch(self, error));
    rest(self->winners, tile);
    return BW_OK;
}
