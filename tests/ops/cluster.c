/* The operations of clustering. As for PCA, errors are measured against the values' distance from
 * the cube's centre. */
#include "src/ops/assign.h"
#include "src/ops/common/draw.h"
#include "src/ops/scatter.h"
#include "tests/ops/cube_cases.h"
#include "tests/ops/pose.h"

#include <math.h>

/* What rounding leaves in a float32 sum of a few thousand terms, with a margin. */
#define TOLERANCE 1e-5

/* Only packing reads a cube's format, so the other operations take cases of one. Their `outputs`
 * are centres. With STREAMED the matrix holds a part of the pixels at a time. */
static const cube_case shapes[] = {
    {{"one pixel", FULL | TINY}, {1, 1, 5, BW_FLOAT32, BW_BIP, 0}, 2},
    {{"one row", FULL}, {1, 2311, 16, BW_FLOAT32, BW_BIP, HOLES}, 1},
    {{"one column", FULL}, {1031, 1, 17, BW_FLOAT32, BW_BIP, HOLES | COPIED}, 24},
    {{"129 bands", FULL | TUNED}, {53, 83, 129, BW_FLOAT32, BW_BIP, HOLES | TWINS}, 7},
    {{"many blocks", FULL}, {131, 157, 3, BW_FLOAT32, BW_BIP, OFFSET}, 5},
    {{"some bands of a window", FULL},
     {29, 47, 43, BW_FLOAT32, BW_BIP, SUBSET | GAINS | WINDOW | HOLES | STREAMED},
     26},
    {{"41 centres", FULL}, {17, 19, 37, BW_FLOAT32, BW_BIP, HOLES}, 41},
    {{"300 centres", FULL}, {23, 31, 6, BW_FLOAT32, BW_BIP, HOLES}, 300},
    {{"4096 bands", FULL}, {3, 5, 4096, BW_FLOAT32, BW_BIP, HOLES}, 3},

    {{"several groups", TINY}, {13, 43, 3, BW_FLOAT32, BW_BIP, HOLES}, 3},
    {{"several tiles", TINY}, {3, 7, 35, BW_FLOAT32, BW_BIP, HOLES}, 26},
};

static const cube_case formats[] = {
    {{"no valid pixel", FULL}, {19, 61, 7, BW_FLOAT32, BW_BIP, EMPTY}, 0},
    {{"one band", FULL}, {37, 41, 1, BW_UINT16, BW_BSQ, NO_DATA | HOLES}, 0},
    {{"raw counts by line", FULL}, {43, 59, 31, BW_UINT16, BW_BIL, NO_DATA | HOLES | OFFSET}, 0},
    {{"column-major", FULL | TINY}, {19, 17, 13, BW_UINT16, BW_COLUMN_MAJOR, NO_DATA | HOLES}, 0},
    {{"column-major in parts", FULL},
     {61, 37, 13, BW_UINT16, BW_COLUMN_MAJOR, NO_DATA | HOLES | GAINS | STREAMED},
     0},
};

typedef struct packed {
    trial *test;
    scene made;
    bw_pack pack;
    bw_draw draw;
    int32_t *labels; /* as last read */
} packed;

static const double *spectrum(const packed *bench, int64_t pixel)
{
    return bench->made.pixels.values + pixel * bench->made.pixels.bands;
}

static double key_of(const packed *bench, int64_t pixel)
{
    const oracle_pixels *pixels = &bench->made.pixels;
    return oracle_is_valid(pixels, pixel)
               ? oracle_squared_distance(spectrum(bench, pixel), bench->test->cube.centre,
                                         pixels->bands)
               : 0;
}

static bw_status read_labels(packed *bench)
{
    trial *test = bench->test;
    uint16_t *labels = fixture_array(&test->plan.arena, test->cube.pixels, sizeof *labels);
    BW_TRY(bw_pack_read_marks(&bench->pack, 0, test->cube.pixels, labels, NULL, test->error));
    bench->labels = fixture_array(&test->plan.arena, test->cube.pixels, sizeof(int32_t));
    for (int64_t pixel = 0; pixel < test->cube.pixels; pixel++) {
        bench->labels[pixel] = labels[pixel];
        BW_TRY(expect_near(test, "validity", pixel, labels[pixel] != BW_NO_LABEL,
                           oracle_is_valid(&bench->made.pixels, pixel), 0));
    }
    return BW_OK;
}

static bw_status open_packed(trial *test, const cube_case *description, packed *bench)
{
    bench->test = test;
    BW_TRY(cube_case_open(test, description, &bench->made));
    bw_context *context = test->plan.context;
    const bw_device_info device = context->info;
    const bool in_parts = description->shape.traits & STREAMED;
    if (in_parts) {
        context->info = pose_for_residence(device, &bench->made.raster, BW_STREAMED);
    }
    const bw_status status = bw_pack_create(&bench->pack, &test->cube, test->error);
    context->info = device;
    BW_TRY(status);
    BW_TRY(expect_near(test, "wholeness", 0, bench->pack.whole, !in_parts, 0));
    BW_TRY(bw_draw_create(&bench->draw, &bench->pack, test->error));
    BW_TRY(bw_pack_run(&bench->pack, test->error));
    BW_TRY(bw_draw_survey(&bench->draw, test->error));
    return read_labels(bench);
}

/* The row-major place of the pixel that a walk reaches after so many. */
static int64_t place_of(const packed *bench, int64_t number)
{
    const bw_raster *raster = &bench->made.raster;
    const bool by_columns = !bench->pack.whole && bench->test->cube.source.transposed;
    return by_columns ? number % raster->rows * raster->columns + number / raster->rows : number;
}

static bw_status expect_row(packed *bench, int64_t pixel, const float *row)
{
    const bw_cube *cube = &bench->test->cube;
    for (int32_t i = 0; bench->labels[pixel] && i < bench->pack.pitch; i++) {
        const double value = i < cube->bands ? spectrum(bench, pixel)[i] - cube->centre[i] : 0;
        const double level = i < cube->bands ? fabs(cube->centre[i]) : 0;
        BW_TRY(expect_near(bench->test, "value of pixel", pixel, row[i], value,
                           1e-6 * fabs(value) + 1e-13 * level));
    }
    return BW_OK;
}

static bw_status expect_region(void *user, const bw_region *region, bw_error *error)
{
    packed *bench = user;
    bw_plan *plan = &bench->test->plan;
    const int64_t pitch = bench->pack.pitch;
    float *rows = fixture_array(&plan->arena, region->samples * pitch, sizeof *rows);
    BW_TRY(bw_plan_read_from(plan, region->buffer, region->offset * pitch, rows,
                             region->samples * pitch, sizeof *rows, error));
    for (int64_t i = 0; i < region->samples; i++) {
        BW_TRY(expect_row(bench, place_of(bench, region->place + i), rows + i * pitch));
    }
    return BW_OK;
}

/* The drawn pixel must have odds, and those must span the fraction. */
static bw_status expect_draw(packed *bench, bw_odds odds, double fraction)
{
    trial *test = bench->test;
    bw_drawn drawn;
    BW_TRY(bw_draw_pixel(&bench->draw, odds, fraction, &drawn, test->error));
    const int64_t number = drawn.pixel;
    const double key = key_of(bench, number);
    BW_TRY(expect_near(test, "drawn key", number, drawn.key, key, TOLERANCE * key));
    double before = 0, own = 0, total = 0;
    for (int64_t i = 0; i < test->cube.pixels; i++) {
        const double share = odds == BW_ODDS_EVEN ? bench->labels[i] : key_of(bench, i);
        before += i < number ? share : 0;
        own = i == number ? share : own;
        total += share;
    }
    BW_TRY(expect_near(test, "drawn pixel's validity", number, own > 0, true, 0));
    BW_TRY(expect_near(test, "drawn pixel's odds", number, fraction * total, before + own / 2,
                       own / 2 + TOLERANCE * total));
    float *row = fixture_array(&test->plan.arena, bench->pack.pitch, sizeof *row);
    BW_TRY(bw_pack_read_row(&bench->pack, number, row, test->error));
    return expect_row(bench, number, row);
}

static bw_status run_pack(trial *test, const void *description)
{
    packed bench;
    BW_TRY(open_packed(test, description, &bench));
    BW_TRY(bw_pack_walk(&bench.pack, "check", 1000, expect_region, &bench, test->error));
    double valid = 0, sum = 0, greatest = 0;
    for (int64_t pixel = 0; pixel < test->cube.pixels; pixel++) {
        valid += bench.labels[pixel];
        sum += key_of(&bench, pixel);
        greatest = fmax(greatest, key_of(&bench, pixel));
    }
    BW_TRY(expect_near(test, "valid pixels", 0, (double)bench.draw.valid_pixels, valid, 0));
    BW_TRY(expect_near(test, "sum of keys", 0, bench.draw.sum, sum, TOLERANCE * sum));
    BW_TRY(
        expect_near(test, "greatest key", 0, bench.draw.greatest, greatest, TOLERANCE * greatest));
    const double fractions[] = {0, bw_random_unit(&test->random), 1 - 0x1p-53};
    for (int i = 0; valid > 0 && i < BW_COUNT(fractions); i++) {
        BW_TRY(expect_draw(&bench, BW_ODDS_EVEN, fractions[i]));
        BW_TRY(expect_draw(&bench, BW_ODDS_BY_KEY, fractions[i]));
    }
    return BW_OK;
}

/* The sweep's centres with the cube's centre added, as rows from label 0 on. */
static double *centres_of(const packed *bench, const bw_sweep *sweep)
{
    const bw_cube *cube = &bench->test->cube;
    const int32_t first = sweep->view.first_label, end = first + sweep->view.label_count;
    double *centres = trial_doubles(bench->test, (int64_t)end * cube->bands);
    for (int32_t label = first; label < end; label++) {
        for (int32_t band = 0; band < cube->bands; band++) {
            centres[label * cube->bands + band] =
                bw_sweep_table(sweep, label)[band] + cube->centre[band];
        }
    }
    return centres;
}

static void scatter_centres(const packed *bench, const bw_sweep *sweep, int32_t first, int32_t end)
{
    for (int32_t label = first; label < end; label++) {
        for (int32_t band = 0; band < bench->test->cube.bands; band++) {
            bw_sweep_table(sweep, label)[band] =
                (float)(bench->made.spread[band] * random_signed(&bench->test->random));
        }
    }
}

/* Pixels of a label that the sweep had no centres for must have kept it. Any other must have the
 * nearest of those that its `earlier` label put on offer. Gives the sum of the squared distances.
 */
static bw_status expect_nearest(packed *bench, const bw_assign *assign, const int32_t *earlier,
                                double *inertia)
{
    const bw_sweep *sweep = &assign->sweep;
    const int32_t bands = bench->test->cube.bands;
    const int32_t count = assign->by_pairs ? 2 : sweep->view.label_count;
    const double *centres = centres_of(bench, sweep);
    BW_TRY(read_labels(bench));
    *inertia = 0;
    for (int64_t pixel = 0; pixel < bench->test->cube.pixels; pixel++) {
        const int64_t label = bench->labels[pixel];
        const int64_t first = assign->by_pairs ? sweep->rules[earlier[pixel]].pair : 1;
        if (label == BW_NO_LABEL || first == BW_NO_LABEL) {
            BW_TRY(expect_near(bench->test, "kept label", pixel, (double)label, earlier[pixel], 0));
            continue;
        }
        BW_TRY(expect_near(bench->test, "label on offer", pixel,
                           label >= first && label < first + count, true, 0));
        const double *values = spectrum(bench, pixel);
        const int64_t best = first + oracle_nearest(values, centres + first * bands, count, bands);
        const double least = oracle_squared_distance(values, centres + best * bands, bands);
        BW_TRY(expect_near(bench->test, "distance of pixel", pixel,
                           oracle_squared_distance(values, centres + label * bands, bands), least,
                           TOLERANCE * (least + 1e-2 * key_of(bench, pixel))));
        *inertia += least;
    }
    return BW_OK;
}

static bw_status expect_totals(packed *bench, const bw_assign *assign, const int32_t *earlier)
{
    trial *test = bench->test;
    const bw_sweep_view *view = &assign->sweep.view;
    double *mean = trial_doubles(test, test->cube.bands);
    for (int32_t label = view->first_label; label < view->first_label + view->label_count;
         label++) {
        const int64_t size = oracle_cluster_mean(&bench->made.pixels, bench->labels, label, mean);
        double arrivals = 0;
        for (int64_t pixel = 0; pixel < test->cube.pixels; pixel++) {
            arrivals += bench->labels[pixel] == label && (view->fresh || earlier[pixel] != label);
        }
        BW_TRY(expect_near(test, "size", label, (double)bw_assign_size(assign, label), (double)size,
                           0));
        BW_TRY(expect_near(test, "arrivals", label, (double)bw_assign_arrivals(assign, label),
                           arrivals, 0));
        for (int32_t band = 0; size > 0 && band < test->cube.bands; band++) {
            BW_TRY(expect_near(test, "mean of label", label, bw_assign_mean(assign, label, band),
                               mean[band] - test->cube.centre[band],
                               1e-6 * bench->made.spread[band]));
        }
    }
    return BW_OK;
}

/* Lloyd's steps, of which all but the first pass over the pixels whose margins allow it. */
static bw_status expect_steps(packed *bench, bw_assign *assign, int32_t rivals)
{
    const bw_sweep_view *view = &assign->sweep.view;
    for (int step = 0; step < 3; step++) {
        const int32_t *earlier = bench->labels;
        double inertia = 0;
        BW_TRY(bw_assign_run(assign, BW_ASSIGN_MARGINS, step == 0, bench->test->error));
        BW_TRY(expect_nearest(bench, assign, earlier, &inertia));
        BW_TRY(expect_totals(bench, assign, earlier));
        for (int32_t i = 0; i < view->label_count; i += rivals) {
            bw_assign_advance(assign, view->first_label + i, rivals);
        }
    }
    return BW_OK;
}

static bw_status expect_distances(packed *bench, const bw_assign *assign)
{
    double inertia = 0;
    BW_TRY(expect_nearest(bench, assign, bench->labels, &inertia));
    BW_TRY(bw_draw_survey(&bench->draw, bench->test->error));
    return expect_near(bench->test, "inertia", 0, bench->draw.sum, inertia,
                       TOLERANCE * (inertia + 1e-2 * key_of(bench, 0)));
}

static void call_all(bw_assign *assign, int32_t count, double reach)
{
    bw_assign_select(assign, 1, count, reach);
    for (int32_t label = 1; label <= count; label++) {
        bw_assign_call(assign, label, 1);
    }
}

/* Leaves the pixels with the labels of `count` random centres, and their distances as keys. */
static bw_status divide(packed *bench, bw_assign *assign, int32_t count, double reach)
{
    BW_TRY(bw_assign_create(assign, &bench->pack, false, count + 1, count, bench->test->error));
    call_all(assign, count, reach);
    scatter_centres(bench, &assign->sweep, 1, count + 1);
    return bw_assign_run(assign, BW_ASSIGN_DISTANCES, true, bench->test->error);
}

static bw_status run_assign(trial *test, const void *description)
{
    const int32_t count = ((const cube_case *)description)->outputs;
    packed bench;
    bw_assign all, pairs;
    BW_TRY(open_packed(test, description, &bench));
    const double reach = sqrt(bench.draw.greatest);
    BW_TRY(divide(&bench, &all, count, reach));
    BW_TRY(expect_distances(&bench, &all));
    call_all(&all, count, reach);
    BW_TRY(expect_steps(&bench, &all, count));

    /* Every other label is split in two. */
    const int32_t first = count + 1, halves = (count + 1) / 2 * 2;
    BW_TRY(bw_assign_create(&pairs, &bench.pack, true, first + halves, halves, test->error));
    bw_assign_select(&pairs, first, halves, reach);
    scatter_centres(&bench, &pairs.sweep, first, first + halves);
    for (int32_t i = 0; i < halves; i += 2) {
        bw_assign_call(&pairs, i + 1, first + i);
    }
    return expect_steps(&bench, &pairs, 2);
}

/* Labels are wanted with bounds from tight to 10^20 times too large, and every fourth is not. */
static bw_status run_scatter(trial *test, const void *description)
{
    const int32_t count = ((const cube_case *)description)->outputs;
    packed bench;
    bw_assign assign;
    bw_scatter scatter;
    BW_TRY(open_packed(test, description, &bench));
    BW_TRY(divide(&bench, &assign, count, sqrt(bench.draw.greatest)));
    BW_TRY(read_labels(&bench));
    BW_TRY(bw_scatter_create(&scatter, &bench.pack, count + 1, count, test->error));
    const int64_t bands = test->cube.bands;
    const double *means = centres_of(&bench, &assign.sweep);
    double *expected = trial_doubles(test, (count + 1) * bands),
           *found = trial_doubles(test, bands);
    double *traces = trial_doubles(test, count + 1), *axis = trial_doubles(test, bands);
    bw_scatter_select(&scatter, 1, count);
    for (int32_t label = 1; label <= count; label++) {
        for (int32_t band = 0; band < bands; band++) {
            axis[band] = copysign(1 / sqrt((double)bands), random_signed(&test->random));
            found[band] = bw_sweep_table(&assign.sweep, label)[band];
        }
        traces[label] = oracle_scatter(&bench.made.pixels, bench.labels, label,
                                       means + label * bands, axis, expected + label * bands);
        if (label % 4 != 0 && traces[label] > 0) {
            bw_scatter_want(&scatter, label, 0, found, axis,
                            traces[label] * pow(1e10, label % 4 - 1));
        }
    }
    BW_TRY(bw_scatter_run(&scatter, test->error));
    for (int32_t label = 1; label <= count; label++) {
        const double trace = traces[label];
        if (label % 4 != 0 && trace > 0) {
            BW_TRY(expect_near(test, "trace", label, bw_scatter_result(&scatter, label, found),
                               trace, TOLERANCE * trace));
            BW_TRY(expect_all_near(test, "product", found, expected + label * bands, bands,
                                   TOLERANCE * trace / sqrt((double)bands)));
        }
    }
    return BW_OK;
}

static const case_list shape_list = CASE_LIST(shapes), format_list = CASE_LIST(formats);
const check pack_check = {"pack", run_pack, {&shape_list, &format_list}};
const check assign_check = {"assign", run_assign, {&shape_list}};
const check scatter_check = {"scatter", run_scatter, {&shape_list}};
