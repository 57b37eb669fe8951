/* Ranges and outliers are exact. Only scaling rounds. */
#include "src/ops/guide.h"

#include "tests/ops/trial.h"

#include <float.h>
#include <math.h>

typedef enum score_kind {
    SPREAD,
    FLAT,
    GLINTS,      /* a few far outliers on both sides */
    LONG_TAILS,  /* outliers at every distance from the fences */
    ON_FENCES,   /* whole numbers whose fences are too, with scores on and just past them */
    MOSTLY_FLAT, /* both percentiles are equal, so nothing is an outlier */
    CROWDED,     /* the scores differ only in their last bits */
    INVALID
} score_kind;

typedef struct guide_case {
    test_case head;
    int32_t pixels;
    score_kind kind;
} guide_case;

static const guide_case cases[] = {
    {{"one pixel", FULL | TINY}, 1, SPREAD},
    {{"two pixels", FULL}, 2, SPREAD},
    {{"no outlier", FULL}, 40009, SPREAD},
    {{"flat", FULL}, 3001, FLAT},
    {{"glints", FULL | TUNED}, 70001, GLINTS},
    {{"long tails", FULL}, 20011, LONG_TAILS},
    {{"few pixels, long tails", FULL}, 151, LONG_TAILS},
    {{"on the fences", FULL}, 9001, ON_FENCES},
    {{"mostly flat", FULL}, 9001, MOSTLY_FLAT},
    {{"crowded", FULL}, 9001, CROWDED},
    {{"no valid pixel", FULL}, 2003, INVALID},
    {{"glints in several groups", TINY}, 1303, GLINTS},
};

static double draw_score(score_kind kind, int64_t pixel, uint64_t *random)
{
    static const double fences[] = {-12, 12, -0x1.800002p3, 0x1.800002p3};
    const double drawn = random_signed(random);
    const bool rare = pixel % 401 == 400;
    switch (kind) {
    case SPREAD: return 300 * drawn;
    case FLAT: return -2.5;
    case GLINTS: return rare ? 1e4 * drawn : drawn;
    case LONG_TAILS: return tan(M_PI / 2 * drawn);
    case ON_FENCES: return rare ? fences[pixel / 401 % 4] : rint(4 * drawn);
    case MOSTLY_FLAT: return rare ? 100 * drawn : 0;
    case CROWDED: return -1000 + (rare ? 0.02 : 0.002) * drawn;
    default: return NAN;
    }
}

static bw_status expect_range(trial *test, const bw_score_range *actual, oracle_range expected)
{
    BW_TRY(expect_near(test, "count", 0, (double)actual->count, (double)expected.count, 0));
    BW_TRY(expect_near(test, "least score", 0, actual->least, expected.least, 0));
    return expect_near(test, "greatest score", 0, actual->greatest, expected.greatest, 0);
}

static bw_status expect_marks(trial *test, bw_buffer *buffer, const uint8_t *expected,
                              int64_t pixels)
{
    uint8_t *marks = NULL;
    BW_TRY(trial_read_bytes(test, buffer, pixels, &marks));
    for (int64_t pixel = 0; pixel < pixels; pixel++) {
        BW_TRY(expect_near(test, "outlier mark", pixel, marks[pixel], expected[pixel], 0));
    }
    return BW_OK;
}

static bw_status run(trial *test, const void *description)
{
    const guide_case *which = description;
    const int64_t pixels = which->pixels;
    double *scores = trial_doubles(test, pixels), *scaled = NULL;
    for (int64_t pixel = 0; pixel < pixels; pixel++) {
        scores[pixel] = pixel % 13 == 5 ? NAN : draw_score(which->kind, pixel, &test->random);
    }
    bw_guide guide;
    bw_sheet plane = {0}, marks = {0};
    const bw_division division = bw_division_of(&test->plan, 1, pixels, false);
    BW_TRY(bw_guide_create(&guide, &division, test->error));
    BW_TRY(trial_input(test, scores, pixels, &plane.buffer));
    BW_TRY(trial_output(test, pixels, 1, &marks.buffer));
    uint8_t *outliers = fixture_array(&test->plan.arena, pixels, 1);
    const bool any = oracle_outliers(scores, pixels, outliers) > 0;
    const oracle_range truth = oracle_score_range(scores, pixels, outliers);

    bool found = false;
    bw_score_range range;
    BW_TRY(bw_guide_find_outliers(&guide, &plane, &marks, &found, &range, test->error));
    BW_TRY(expect_near(test, "whether there are outliers", 0, found, any, 0));
    if (found) {
        BW_TRY(expect_marks(test, marks.buffer, outliers, pixels));
    } else {
        BW_TRY(expect_range(test, &range, truth));
    }
    BW_TRY(bw_guide_range(&guide, &plane, found ? &marks : NULL, &range, test->error));
    BW_TRY(expect_range(test, &range, truth));

    BW_TRY(bw_guide_scale(&guide, &plane, &range, test->error));
    BW_TRY(trial_read_floats(test, plane.buffer, pixels, &scaled));
    oracle_scale_scores(scores, pixels, truth);
    return expect_all_near(test, "guide value", scaled, scores, pixels, 4 * FLT_EPSILON);
}

static const case_list list = CASE_LIST(cases);
const check guide_check = {"guide", run, {&list}};
