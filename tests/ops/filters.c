/* Both spatial filters. Probabilities are noise, so that one wrong neighbour or tap shows. */
#include "src/ops/gaussian.h"
#include "src/ops/knn_filter.h"
#include "tests/ops/trial.h"

#include <float.h>
#include <math.h>

/* Of a float32 mean of probabilities. A wrong neighbour among 1024 is about 50 times as much. */
#define TOLERANCE 5e-6
/* Each float32 distance is rounded four times, by at most half of FLT_EPSILON. */
#define DISTANCE_SLACK (4 * FLT_EPSILON)

typedef enum validity { ALL_VALID, SOME_HOLES, SPARSE, ONE_VALID, NONE_VALID } validity;

typedef struct filter_shape {
    int32_t rows, columns, classes;
    validity valid;
} filter_shape;

/* The inputs of a filter, and its two ways of running: with and without the filtered planes. */
typedef struct filter_job {
    oracle_planes input;
    int64_t pixels, valid_pixels;
    int32_t runs;
    bw_filter_planes full, winners_only;
} filter_job;

static bool draw_validity(const filter_shape *shape, int64_t pixel, uint64_t *random)
{
    const int64_t row = pixel / shape->columns, column = pixel % shape->columns;
    const bool in_lake = row >= 12 && row < 50 && column >= 14 && column < 52;
    switch (shape->valid) {
    case ALL_VALID: return true;
    case SOME_HOLES: return !in_lake && bw_random_next(random) % 9 != 0;
    case SPARSE: return bw_random_next(random) % 97 == 0;
    case ONE_VALID: return pixel == shape->columns + 1;
    default: return false;
    }
}

/* With more than two classes the last plane repeats the first, and so must never win. */
static bw_status open_job(trial *test, const filter_shape *shape, filter_job *job)
{
    const int64_t pixels = (int64_t)shape->rows * shape->columns, count = pixels * shape->classes;
    double *values = trial_doubles(test, count);
    *job = (filter_job){
        .input = {shape->rows, shape->columns, shape->classes, values},
        .pixels = pixels,
        .runs = test->once ? 1 : 2,
        .full = {.rows = shape->rows, .columns = shape->columns, .classes = shape->classes}};
    for (int64_t pixel = 0; pixel < pixels; pixel++) {
        const bool valid = draw_validity(shape, pixel, &test->random);
        job->valid_pixels += valid;
        for (int32_t plane = 0; plane < shape->classes; plane++) {
            const bool twin = plane > 1 && plane == shape->classes - 1;
            const double value = twin ? values[pixel] : bw_random_unit(&test->random);
            values[plane * pixels + pixel] = valid ? value : NAN;
        }
    }
    BW_TRY(trial_input(test, values, count, &job->full.probabilities));
    job->winners_only = job->full;
    BW_TRY(trial_output(test, count, sizeof(float), &job->full.filtered));
    BW_TRY(trial_output(test, pixels, 1, &job->full.winners));
    return trial_output(test, pixels, 1, &job->winners_only.winners);
}

static bw_status expect_filtered(trial *test, const filter_job *job, const double *expected,
                                 const double *doubt)
{
    oracle_planes actual = job->input;
    const int64_t count = job->pixels * actual.classes;
    BW_TRY(trial_read_floats(test, job->full.filtered, count, &actual.values));
    for (int64_t i = 0; i < count; i++) {
        BW_TRY(expect_near(test, "filtered value", i, actual.values[i], expected[i],
                           TOLERANCE + (doubt ? doubt[i] : 0)));
    }
    uint8_t *winners = NULL, *again = NULL;
    BW_TRY(trial_read_bytes(test, job->full.winners, job->pixels, &winners));
    BW_TRY(trial_read_bytes(test, job->winners_only.winners, job->pixels, &again));
    /* The winner may be picked before the division that rounds the planes. */
    BW_TRY(expect_winners(test, winners, &actual, FLT_EPSILON));
    for (int64_t pixel = 0; actual.classes > 2 && pixel < job->pixels; pixel++) {
        if (winners[pixel] == actual.classes - 1) {
            return expect_near(test, "winner of a tie at", pixel, winners[pixel], 0, 0);
        }
    }
    return job->runs == 1 ? BW_OK : expect_same_winners(test, again, winners, job->pixels);
}

typedef enum guide_kind {
    SMOOTH,   /* waves and a little noise, as in a real scene */
    NOISE,    /* neighbours lie far apart */
    OUTLIERS, /* a few pixels resemble only each other, across the whole image */
    UNSCALED, /* raw scores of both signs */
    FLAT,     /* from here on, float32 holds the distances exactly and ties abound */
    LEVELS
} guide_kind;

typedef struct knn_case {
    test_case head;
    filter_shape shape;
    guide_kind guide;
    int32_t neighbours;
    double unit; /* the distance of a step in the image */
    bool without_self;
} knn_case;

static const knn_case knn_cases[] = {
    {{"one pixel", FULL | TINY}, {1, 1, 4, ALL_VALID}, SMOOTH, 40, 1, false},
    {{"one row", FULL}, {1, 1301, 4, SOME_HOLES}, SMOOTH, 40, 1 / 1023.0, false},
    {{"one column", FULL}, {601, 1, 4, SOME_HOLES}, NOISE, 40, 1 / 600.0, false},
    {{"a scene", FULL | TUNED}, {67, 83, 4, SOME_HOLES}, SMOOTH, 40, 1 / 82.0, false},
    {{"noise", FULL}, {53, 71, 4, ALL_VALID}, NOISE, 40, 1 / 700.0, false},
    {{"outliers", FULL}, {59, 101, 4, SOME_HOLES}, OUTLIERS, 40, 1 / 500.0, false},
    {{"flat guide", FULL}, {37, 43, 4, SOME_HOLES}, FLAT, 40, 1 / 64.0, false},
    {{"tied guide", FULL}, {47, 61, 4, SOME_HOLES}, LEVELS, 40, 1 / 64.0, false},
    {{"least lambda", FULL}, {41, 67, 4, ALL_VALID}, NOISE, 40, 1e-6 / 66, false},
    {{"least lambda on ties", FULL}, {71, 73, 4, ALL_VALID}, LEVELS, 40, 0x1p-26, false},
    {{"greatest lambda", FULL}, {31, 37, 4, SOME_HOLES}, SMOOTH, 40, 1e6 / 36, false},
    {{"pixel space", FULL}, {43, 47, 4, SOME_HOLES}, UNSCALED, 40, 1, true},
    {{"sparse", FULL}, {97, 113, 4, SPARSE}, SMOOTH, 40, 1 / 112.0, false},
    {{"fewer pixels than neighbours", FULL}, {5, 7, 4, SOME_HOLES}, NOISE, 40, 1 / 6.0, true},
    {{"a lone pixel", FULL}, {19, 23, 4, ONE_VALID}, SMOOTH, 40, 1, true},
    {{"no valid pixel", FULL}, {19, 23, 4, NONE_VALID}, SMOOTH, 40, 1, false},
    {{"one neighbour", FULL}, {23, 37, 2, SOME_HOLES}, LEVELS, 1, 1 / 8.0, true},
    {{"only itself", FULL}, {23, 37, 2, SOME_HOLES}, FLAT, 1, 1 / 8.0, false},
    {{"9 classes, 255 neighbours", FULL}, {29, 41, 9, ALL_VALID}, SMOOTH, 255, 1 / 40.0, true},
    {{"64 classes", FULL}, {17, 37, 64, SOME_HOLES}, SMOOTH, 7, 1 / 36.0, false},
    {{"1024 neighbours", FULL}, {29, 43, 3, ALL_VALID}, LEVELS, 1024, 1 / 32.0, true},
    {{"1024 with itself", FULL}, {29, 43, 3, ALL_VALID}, LEVELS, 1024, 1 / 32.0, false},
    {{"few neighbours, several tiles", FULL},
     {67, 71, 2, SOME_HOLES},
     OUTLIERS,
     5,
     1 / 70.0,
     false},
    {{"tiles with too few pixels", FULL}, {66, 131, 4, SPARSE}, UNSCALED, 60, 1, true},
    {{"large ties, small lambda", FULL}, {53, 59, 4, SOME_HOLES}, FLAT, 47, 0x1p-16, false},
    {{"several groups", TINY}, {5, 37, 3, SOME_HOLES}, OUTLIERS, 9, 1 / 36.0, false},
    {{"ties in several groups", TINY}, {35, 3, 9, SOME_HOLES}, LEVELS, 40, 1 / 16.0, true},
};

static double draw_guide(guide_kind kind, int64_t row, int64_t column, uint64_t *random)
{
    const double noise = bw_random_unit(random);
    const double wave = 0.45 + 0.45 * sin(0.13 * (double)row + 1) * cos(0.09 * (double)column);
    switch (kind) {
    case SMOOTH: return wave + 0.1 * noise;
    case NOISE: return noise;
    case OUTLIERS: return noise < 0.01 ? 1 - noise : 0.1 * wave + 0.01 * noise;
    case UNSCALED: return 300 * (wave - 0.5) + 20 * noise;
    case LEVELS: return floor(4 * wave + noise) / 8;
    default: return 0;
    }
}

static bw_status run_knn(trial *test, const void *description)
{
    const knn_case *which = description;
    filter_job job;
    BW_TRY(open_job(test, &which->shape, &job));
    double *guide = trial_doubles(test, job.pixels);
    for (int64_t pixel = 0; pixel < job.pixels; pixel++) {
        const double value = draw_guide(which->guide, pixel / job.input.columns,
                                        pixel % job.input.columns, &test->random);
        guide[pixel] = isnan(job.input.values[pixel]) ? NAN : value;
    }
    bw_buffer *guide_buffer = NULL;
    BW_TRY(trial_input(test, guide, job.pixels, &guide_buffer));
    const oracle_search search = {guide, which->neighbours, which->unit * which->unit,
                                  which->without_self, which->guide >= FLAT ? 0 : DISTANCE_SLACK};
    bw_knn_filter filters[2];
    for (int32_t i = 0; i < job.runs; i++) {
        BW_TRY(bw_knn_filter_create(&filters[i], &test->plan, i ? &job.winners_only : &job.full,
                                    guide_buffer, search.neighbours, search.weight,
                                    search.without_self, test->error));
        BW_TRY(bw_knn_filter_run(&filters[i], job.valid_pixels, test->error));
    }
    double *expected = trial_doubles(test, job.pixels * job.input.classes);
    double *doubt = trial_doubles(test, job.pixels * job.input.classes);
    oracle_knn_filter(&job.input, &search, expected, doubt);
    return expect_filtered(test, &job, expected, doubt);
}

typedef struct gaussian_case {
    test_case head;
    filter_shape shape;
    int32_t size;
    bool mirror;
    double sigma;
} gaussian_case;

static const gaussian_case gaussian_cases[] = {
    {{"one pixel", FULL | TINY}, {1, 1, 4, ALL_VALID}, 7, true, 1.5},
    {{"one row", FULL}, {1, 2311, 4, SOME_HOLES}, 7, true, 1.5},
    {{"one column", FULL}, {601, 1, 4, SOME_HOLES}, 7, false, 1.5},
    {{"replicated border", FULL}, {67, 83, 4, ALL_VALID}, 7, false, 1.5},
    {{"mirrored border", FULL}, {67, 83, 4, ALL_VALID}, 7, true, 1.5},
    {{"wide, with holes", FULL | TUNED}, {71, 1091, 4, SOME_HOLES}, 7, true, 1.5},
    {{"a last strip of two columns", FULL}, {6, 1026, 3, SOME_HOLES}, 11, true, 3},
    {{"round sizes", FULL}, {32, 64, 4, SOME_HOLES}, 7, false, 1.5},
    {{"sparse", FULL}, {59, 61, 4, SPARSE}, 7, false, 1.5},
    {{"no valid pixel", FULL}, {19, 23, 4, NONE_VALID}, 7, false, 1.5},
    {{"narrow sigma", FULL}, {19, 23, 4, SOME_HOLES}, 7, false, 0.05},
    {{"mask of one", FULL}, {19, 23, 2, SOME_HOLES}, 1, false, 1.5},
    {{"64 classes", FULL}, {17, 37, 64, SOME_HOLES}, 3, true, 0.8},
    {{"largest mask", FULL}, {19, 71, 3, SOME_HOLES}, 63, false, 9},
    {{"mask past a replicated image", FULL}, {3, 5, 3, ALL_VALID}, 63, false, 20},
    {{"mask past a mirrored image", FULL}, {2, 5, 3, SOME_HOLES}, 63, true, 20},
    {{"several groups", TINY}, {19, 37, 3, SOME_HOLES}, 5, false, 1.5},
    {{"mask past the image", TINY}, {3, 4, 9, SOME_HOLES}, 11, true, 3},
};

static bw_status run_gaussian(trial *test, const void *description)
{
    const gaussian_case *which = description;
    filter_job job;
    BW_TRY(open_job(test, &which->shape, &job));
    bw_gaussian filters[2];
    for (int32_t i = 0; i < job.runs; i++) {
        BW_TRY(bw_gaussian_create(&filters[i], &test->plan, i ? &job.winners_only : &job.full,
                                  which->size, which->sigma, which->mirror, test->error));
        BW_TRY(bw_gaussian_run(&filters[i], test->error));
    }
    double *expected = trial_doubles(test, job.pixels * job.input.classes);
    oracle_gaussian(&job.input, which->size, which->sigma, which->mirror, expected);
    return expect_filtered(test, &job, expected, NULL);
}

static const case_list knn_list = CASE_LIST(knn_cases), gaussian_list = CASE_LIST(gaussian_cases);
const check knn_filter_check = {"knn_filter", run_knn, {&knn_list}};
const check gaussian_check = {"gaussian", run_gaussian, {&gaussian_list}};
