#include "src/hyperspectral/calibrate/intake.h"

#include "host/context.h"
#include "tests/ops/capture.h"
#include "tests/ops/cube_cases.h"

#include <math.h>

/* Of the largest value. */
#define TOLERANCE 1e-5

typedef struct calibrate_case {
    test_case head;
    scene_shape shape;
    int32_t white_rows, dark_rows, margin;
    int32_t region_pixels; /* 0: as many as the step likes */
    bw_steps steps;
} calibrate_case;

#define SMOOTH(bands) .noise_filter = BW_NOISE_MOVING_AVERAGE, .window = (bands)
#define RANGE(first, last) .first_band = (first), .last_band = (last)

/* In few formats, since each is a compilation and the other operations prove how they are read. */
// clang-format off
static const calibrate_case cases[] = {
    {{"one pixel", FULL | TINY}, {1, 1, 5, BW_UINT16, BW_BIL, NO_DATA},
     1, 1, 0, 0, {.scale = true}},
    {{"the preset's steps", FULL | TUNED}, {7, 75, 826, BW_UINT16, BW_BIL, NO_DATA | HOLES},
     1, 1, 0, 0, {SMOOTH(5), RANGE(57, 700), .average = 128, .scale = true}},
    {{"the same, bands together", FULL}, {5, 141, 826, BW_FLOAT32, BW_BIP, HOLES | STREAMED},
     3, 2, 0, 0, {SMOOTH(5), RANGE(57, 700), .average = 128, .scale = true}},
    {{"reflectance alone, full size", FULL},
     {29, 47, 43, BW_FLOAT32, BW_BIP, HOLES | SUBSET | GAINS | WINDOW},
     29, 29, 2, 0, {.scale = false}},
    {{"full size in strips", FULL}, {23, 37, 21, BW_UINT16, BW_BSQ, NO_DATA | HOLES | STREAMED},
     23, 4, 0, 0, {SMOOTH(3)}},
    {{"bad bands", FULL | TUNED}, {9, 33, 45, BW_UINT16, BW_BIL, NO_DATA | HOLES | SUBSET | GAINS},
     2, 5, 3, 0, {SMOOTH(7), .average = 37, .scale = true}},
    {{"column-major", FULL}, {61, 13, 19, BW_UINT16, BW_COLUMN_MAJOR, NO_DATA | HOLES | STREAMED},
     2, 1, 1, 32, {RANGE(2, 18), .average = 5}},
    {{"column-major, full size", FULL}, {41, 7, 9, BW_UINT16, BW_COLUMN_MAJOR, NO_DATA},
     41, 41, 0, 32, {.scale = true}},
    {{"no references", FULL}, {11, 67, 30, BW_FLOAT32, BW_BIP, HOLES | GAINS},
     0, 0, 0, 0, {SMOOTH(29), RANGE(9, 30)}},
    {{"many strips to an item", FULL}, {203, 21, 11, BW_UINT16, BW_BIL, NO_DATA | HOLES},
     1, 1, 0, 0, {.saturation = 42000, SMOOTH(3), .scale = true}},
    {{"the same, unscaled", FULL}, {203, 21, 23, BW_UINT16, BW_BSQ, NO_DATA | HOLES},
     203, 203, 0, 0, {SMOOTH(3)}},
    {{"the same, turned", FULL}, {203, 21, 35, BW_UINT16, BW_BIP, NO_DATA | HOLES},
     1, 1, 0, 0, {SMOOTH(3), .scale = true}},
    {{"long lines in parts", FULL}, {3, 2311, 9, BW_UINT16, BW_BIL, NO_DATA | HOLES},
     1, 1, 0, 1184, {.saturation = 42000, .average = 4}},
    {{"saturation, bands together", FULL}, {13, 43, 17, BW_FLOAT32, BW_BIP, HOLES},
     0, 0, 0, 0, {.saturation = 0.375, SMOOTH(3)}},
    {{"sums in relay, saturated", FULL}, {71, 53, 59, BW_UINT16, BW_BIL, NO_DATA | HOLES},
     1, 1, 0, 0, {.saturation = 42000, SMOOTH(3), .average = 13, .scale = true}},
    {{"sums in relay, unscaled, in parts", FULL},
     {10, 91, 59, BW_UINT16, BW_BSQ, NO_DATA | HOLES | SUBSET | GAINS},
     2, 1, 0, 64, {.average = 9}},
    {{"reflectance alone, saturated", FULL}, {37, 53, 11, BW_UINT16, BW_BIL, NO_DATA | HOLES},
     1, 1, 0, 0, {.saturation = 42000}},
    {{"the same, in short rows", FULL}, {37, 5, 11, BW_UINT16, BW_BIL, NO_DATA | HOLES | SUBSET},
     1, 1, 0, 0, {.saturation = 42000}},
    {{"the same, in long rows of planes", FULL},
     {7, 9001, 11, BW_UINT16, BW_BSQ, NO_DATA | HOLES},
     1, 1, 0, 0, {.saturation = 42000}},
    {{"the same, in pixels of few bands", FULL | TUNED}, {37, 53, 3, BW_UINT16, BW_BIP, NO_DATA | HOLES},
     1, 1, 0, 0, {.saturation = 42000}},
    {{"the same, in long rows of them", FULL}, {7, 4201, 3, BW_UINT16, BW_BIP, NO_DATA | HOLES},
     1, 1, 0, 0, {.saturation = 42000}},
    {{"reflectance of a few of many bands", FULL},
     {9, 53, 103, BW_FLOAT32, BW_BIP, HOLES | SUBSET | GAINS},
     1, 1, 0, 0, {RANGE(61, 103)}},
    {{"one band is flat", FULL}, {5, 9, 300, BW_UINT16, BW_BIL, NO_DATA},
     0, 0, 0, 0, {.average = 1, .scale = true}},
    {{"4096 bands", FULL}, {2, 35, 4096, BW_UINT16, BW_BIL, NO_DATA},
     0, 0, 0, 0, {.scale = true}},

    {{"several groups", TINY}, {5, 37, 41, BW_UINT16, BW_BIL, NO_DATA | HOLES | SUBSET | STREAMED},
     1, 1, 0, 0, {.saturation = 42000, SMOOTH(5), .average = 30, .scale = true}},
    {{"bands together", TINY}, {5, 11, 35, BW_FLOAT32, BW_BIP, HOLES},
     5, 5, 0, 0, {SMOOTH(3)}},
};
// clang-format on

/* Here the references are above every sample, so they are kept from the saturation. */
static bw_status plan_case(trial *test, const calibrate_case *which, capture *shot,
                           bw_intake *intake)
{
    bw_context *context = test->plan.context;
    const bw_raster *raster = &shot->made.raster;
    bw_request request = {.references = shot->references, .steps = which->steps};
    request.steps.saturation = 0;
    bw_treatment treatment;
    BW_TRY(bw_treatment_plan(&treatment, raster, &request, &test->plan.arena, test->error));

    const bw_device_info device = context->info;
    context->info.shares_host_memory &= !(which->shape.traits & STREAMED);
    const bw_status status = bw_intake_create(intake, &test->plan, raster, &treatment, test->error);
    context->info = device;
    BW_TRY(status);
    if (which->shape.traits & STREAMED) {
        intake->raw.source.strip_lines = bw_min(intake->raw.source.strip_lines, 3);
    }
    intake->calibrate.task.streams = which->shape.rows > 6; /* as a large result would */
    if (which->region_pixels) {
        intake->calibrate.pass.max_pixels = which->region_pixels;
    }
    if (which->steps.saturation > 0) {
        intake->calibrate.task.ceiling = (float)which->steps.saturation;
        intake->calibrate.task.drop_clipped = true;
    }
    return BW_OK;
}

/* In two parts, as a source would ask for them. */
static bw_status produce(trial *test, bw_intake *intake, const bw_raster *raster, bw_buffer *buffer)
{
    const int64_t lines = intake->raw.source.whole.lines, middle = lines / 3;
    BW_TRY(bw_source_attach(&intake->raw.source, *raster, test->error));
    BW_TRY(bw_calibrate_start(&intake->calibrate, test->error));
    BW_TRY(bw_calibrate_produce(&intake->calibrate, 0, middle, buffer, 0, test->error));
    BW_TRY(bw_calibrate_produce(&intake->calibrate, middle, lines, buffer,
                                middle * intake->calibrate.task.result_line, test->error));
    return bw_calibrate_count(&intake->calibrate, test->error);
}

static bw_status expect_clipped(trial *test, const bw_calibrate *calibrate, oracle_pixels *pixels,
                                double saturation)
{
    double highest = 0;
    for (int32_t band = 0; band < pixels->bands; band++) {
        int64_t count = 0;
        for (int64_t pixel = 0; pixel < pixels->count; pixel++) {
            double *value = &pixels->values[pixel * pixels->bands + band];
            if (*value >= saturation && isfinite(*value)) {
                highest = fmax(highest, *value);
                *value = NAN;
                count++;
            }
        }
        BW_TRY(expect_near(test, "clipped in band", band, calibrate->clipped_counts[band],
                           (double)count, 0));
    }
    BW_TRY(expect_near(test, "whether any is clipped", 0, highest > 0, true, 0));
    return expect_near(test, "highest clipped", 0, calibrate->highest_clipped, highest, 0);
}

static bw_status expect_result(trial *test, const bw_raster *layout, const double *actual,
                               const double *expected)
{
    const int64_t pixels = layout->rows * layout->columns;
    double largest = 1;
    for (int64_t i = 0; i < pixels * layout->bands; i++) {
        largest = fmax(largest, fabs(expected[i]));
    }
    for (int64_t i = 0; i < pixels * layout->bands; i++) {
        const int64_t place = i % pixels / layout->columns * layout->row_stride +
                              i % layout->columns * layout->column_stride +
                              i / pixels * layout->band_stride;
        BW_TRY(expect_near(test, "value", i, actual[place], expected[i], TOLERANCE * largest));
    }
    return BW_OK;
}

static bw_status run(trial *test, const void *description)
{
    const calibrate_case *which = description;
    bw_arena **arena = &test->plan.arena;
    capture shot;
    capture_create(&shot, &which->shape, which->white_rows, which->dark_rows, which->margin,
                   &test->random, arena);
    const bool counts = which->shape.type == BW_UINT16 && which->white_rows == which->dark_rows &&
                        (which->dark_rows == 1 || which->dark_rows == which->shape.rows);
    if (counts) {
        capture_round_references(&shot, arena);
    }
    bw_intake *intake = fixture_array(arena, 1, sizeof *intake);
    BW_TRY(plan_case(test, which, &shot, intake));
    BW_TRY(expect_near(test, "whether it is packed", 0, intake->calibrate.table.packed, counts, 0));
    const int64_t count = intake->raw.pixels * intake->layout.bands;
    bw_buffer *buffer = NULL;
    BW_TRY(trial_output(test, count, sizeof(float), &buffer));
    const bw_status status = produce(test, intake, &shot.made.raster, buffer);
    bw_intake_detach(intake);
    BW_TRY(status);

    bw_steps steps = which->steps;
    if (steps.saturation > 0) {
        BW_TRY(expect_clipped(test, &intake->calibrate, &shot.made.pixels, steps.saturation));
        steps.saturation = 0;
    }
    double *actual = NULL;
    BW_TRY(trial_read_floats(test, buffer, count, &actual));
    return expect_result(test, &intake->layout, actual,
                         capture_expect(&shot, &steps, arena).planes);
}

static const case_list list = CASE_LIST(cases);
const check calibrate_check = {"calibrate", run, {&list}};
