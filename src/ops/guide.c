#include "src/ops/guide.h"

#include "src/ops/list.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* A key is found by narrowing its window three times. */
enum { LEVELS = 3 };
static const int level_shifts[LEVELS] = {32 - BW_TALLY_BITS, 32 - 2 * BW_TALLY_BITS, 0};

typedef struct tally {
    bool taken;
    uint32_t low;
    uint32_t counts[BW_TALLY_SIZE];
} tally;

static bw_status prepare(bw_step *step, int32_t group_size, int32_t least_run, bw_error *error)
{
    static const char *const names[] = {"tally", "mark", "scale"};
    bw_guide *guide = (bw_guide *)step;
    guide->group_size = (int32_t)bw_min(group_size, bw_step_device(step)->max_work_group);
    /* Every group ends by merging a whole tally, so there are only enough to fill the device. */
    const int64_t groups = 4 * (int64_t)bw_step_device(step)->compute_units;
    guide->run = (int32_t)bw_max(bw_divide_up(guide->division->room, groups), least_run);
    bw_macros macros = {""};
    bw_macros_set(&macros, "GROUP", guide->group_size);
    for (int32_t i = 0; i < BW_COUNT(names); i++) {
        BW_TRY(
            bw_step_kernel(step, "filters/guide.cl", &macros, names[i], &step->kernels[i], error));
    }
    return BW_OK;
}

static bw_status prepare_task(bw_step *step, bw_error *error)
{
    return prepare(step, 1, 8192, error);
}

static bw_status prepare_data(bw_step *step, bw_error *error)
{
    return prepare(step, 256, 1024, error);
}

/* The variants differ only in their work-groups, so the functions below launch for both. */
static const bw_variant variants[] = {
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .prepare = prepare_task},
    {.name = "data",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .default_on = BW_GPU,
     .prepare = prepare_data},
};

static bw_shape shape(const bw_step *step)
{
    return (bw_shape){{{"pixels", ((const bw_guide *)step)->division->room}}};
}

const bw_operation bw_guide_operation = {"guide", variants, BW_COUNT(variants), shape};

enum { TALLY, MARK, SCALE, MOST_OWN_ARGUMENTS = 5 };

/* One of the kernels, with the arguments that follow those which they all have. */
typedef struct survey {
    const bw_guide *guide;
    int kernel;
    const bw_sheet *scores, *also_read, *written;
    int32_t count;
    bw_argument arguments[MOST_OWN_ARGUMENTS];
} survey;

static bw_status survey_part(void *user, bw_rectangle part, bw_error *error)
{
    const survey *task = user;
    const bw_guide *guide = task->guide;
    bw_argument all[3 + MOST_OWN_ARGUMENTS] = {BW_BUFFER(task->scores->buffer),
                                               BW_LONG(bw_area(part)), BW_INT(guide->run)};
    memcpy(all + 3, task->arguments, sizeof task->arguments);
    BW_TRY(bw_sheet_load(task->scores, guide->division, part, error));
    BW_TRY(bw_sheet_load(task->also_read, guide->division, part, error));
    BW_TRY(bw_step_launch(&guide->step, guide->step.kernels[task->kernel],
                          bw_divide_up(bw_area(part), guide->run), guide->group_size, all,
                          3 + task->count, error));
    return bw_sheet_save(task->written, guide->division, part, part, error);
}

#define SURVEY(guide, kernel, scores, also_read, written, error, ...)                              \
    bw_division_parts((guide)->division, survey_part,                                              \
                      &(survey){guide,                                                             \
                                kernel,                                                            \
                                scores,                                                            \
                                also_read,                                                         \
                                written,                                                           \
                                BW_COUNT(((const bw_argument[]){__VA_ARGS__})),                    \
                                {__VA_ARGS__}},                                                    \
                      error)

bw_status bw_guide_create(bw_guide *guide, const bw_division *division, bw_error *error)
{
    *guide = (bw_guide){.division = division, .blank[BW_TALLY_LEAST] = UINT32_MAX};
    bw_plan *plan = division->plan;
    BW_TRY(bw_plan_buffer(plan, BW_TALLY_SIZE, sizeof(uint32_t), &guide->tally, error));
    return bw_step_create(&guide->step, plan, &bw_guide_operation, error);
}

static uint32_t key_of(float score)
{
    uint32_t bits = 0;
    memcpy(&bits, &score, sizeof bits);
    return BW_KEY_OF_BITS(bits);
}

static float score_of(uint32_t key)
{
    const uint32_t bits = BW_BITS_OF_KEY(key);
    float score = 0;
    memcpy(&score, &bits, sizeof score);
    return score;
}

/* The least key is turned round, so that it too is a maximum. */
static bw_status merge_tallies(const bw_plan *plan, uint32_t *counts, bw_error *error)
{
    double values[BW_TALLY_SIZE];
    counts[BW_TALLY_LEAST] = ~counts[BW_TALLY_LEAST];
    for (int32_t i = 0; i < BW_TALLY_SIZE; i++) {
        values[i] = counts[i];
    }
    BW_TRY(bw_team_combine(plan, BW_COMBINE_SUM, values, BW_TALLY_BINS, error));
    BW_TRY(bw_team_combine(plan, BW_COMBINE_MAXIMUM, values + BW_TALLY_BINS, 2, error));
    for (int32_t i = 0; i < BW_TALLY_SIZE; i++) {
        counts[i] = (uint32_t)values[i];
    }
    counts[BW_TALLY_LEAST] = ~counts[BW_TALLY_LEAST];
    return BW_OK;
}

/* Tallies the window that starts at `low`; the first level's is all finite scores. */
static bw_status take_tally(bw_guide *guide, const bw_sheet *scores, const bw_sheet *excluded,
                            int level, uint32_t low, tally *result, bw_error *error)
{
    if (result->taken && result->low == low) {
        return BW_OK;
    }
    const uint32_t high = level ? low + ((1U << level_shifts[level - 1]) - 1) : key_of(FLT_MAX);
    bw_plan *plan = guide->step.plan;
    BW_TRY(bw_plan_write(plan, guide->tally, guide->blank, BW_TALLY_SIZE, sizeof(uint32_t), error));
    BW_TRY(SURVEY(guide, TALLY, scores, excluded, NULL, error, BW_BUFFER(bw_sheet_buffer(excluded)),
                  BW_UINT(low), BW_UINT(high), BW_INT(level_shifts[level]),
                  BW_BUFFER(guide->tally)));
    bw_step_count(&guide->step, 2 * (double)bw_area(guide->division->image),
                  4 * (double)bw_area(guide->division->image));
    result->taken = true;
    result->low = low;
    BW_TRY(
        bw_plan_read(plan, guide->tally, result->counts, BW_TALLY_SIZE, sizeof(uint32_t), error));
    return plan->team ? merge_tallies(plan, result->counts, error) : BW_OK;
}

static bw_status tally_all(bw_guide *guide, const bw_sheet *scores, const bw_sheet *excluded,
                           tally *all, bw_score_range *range, bw_error *error)
{
    BW_TRY(take_tally(guide, scores, excluded, 0, key_of(-FLT_MAX), all, error));
    *range = (bw_score_range){0};
    for (int32_t bin = 0; bin < BW_TALLY_BINS; bin++) {
        range->count += all->counts[bin];
    }
    if (range->count) {
        range->least = score_of(all->counts[BW_TALLY_LEAST]);
        range->greatest = score_of(all->counts[BW_TALLY_GREATEST]);
    }
    return BW_OK;
}

/* The first key of the bin that holds a rank, which becomes its rank within that bin. */
static uint32_t bin_of_rank(const tally *counted, int level, int64_t *rank)
{
    uint32_t bin = 0;
    for (; bin < BW_TALLY_BINS - 1 && *rank >= counted->counts[bin]; bin++) {
        *rank -= counted->counts[bin];
    }
    return counted->low + (bin << level_shifts[level]);
}

/* Interpolates between the two nearest ranks, as NumPy's percentile does. */
static bw_status percentile(bw_guide *guide, const bw_sheet *scores, tally *levels, int64_t count,
                            double fraction, double *value, bw_error *error)
{
    const double position = fraction * (double)(count - 1);
    double ends[2];
    for (int end = 0; end < 2; end++) {
        int64_t rank = (int64_t)(end ? ceil(position) : floor(position));
        uint32_t key = levels[0].low;
        for (int level = 0; level < LEVELS; level++) {
            BW_TRY(take_tally(guide, scores, NULL, level, key, &levels[level], error));
            key = bin_of_rank(&levels[level], level, &rank);
        }
        ends[end] = score_of(key);
    }
    *value = ends[0] + (position - floor(position)) * (ends[1] - ends[0]);
    return BW_OK;
}

/* Most scenes have no outlier even if both percentiles lie at the inner edge of their bins. */
static bool surely_no_outlier(const tally *all, const bw_score_range *range)
{
    int64_t low_rank = (int64_t)ceil(BW_GUIDE_TAIL * (double)(range->count - 1));
    int64_t high_rank = (int64_t)floor((1 - BW_GUIDE_TAIL) * (double)(range->count - 1));
    const double a = score_of(bin_of_rank(all, 0, &low_rank) + ((1U << level_shifts[0]) - 1));
    const double b = score_of(bin_of_rank(all, 0, &high_rank));
    return range->least >= a - (b - a) && range->greatest <= b + (b - a);
}

/* The float nearest to a fence on the side of `inside`, which excludes just the same floats. */
static float inner_float(double fence, float inside)
{
    const float rounded = (float)fmax(fmin(fence, FLT_MAX), -FLT_MAX);
    return (inside > 0 ? rounded < fence : rounded > fence) ? nextafterf(rounded, inside) : rounded;
}

static bw_status find_outliers(bw_guide *guide, const bw_sheet *scores, const bw_sheet *outliers,
                               bool *found, bw_score_range *range, bw_error *error)
{
    tally levels[LEVELS] = {{0}};
    *found = guide->speck = false;
    BW_TRY(tally_all(guide, scores, NULL, &levels[0], range, error));
    if (range->count == 0 || surely_no_outlier(&levels[0], range)) {
        return BW_OK;
    }
    double a = 0, b = 0;
    BW_TRY(percentile(guide, scores, levels, range->count, BW_GUIDE_TAIL, &a, error));
    BW_TRY(percentile(guide, scores, levels, range->count, 1 - BW_GUIDE_TAIL, &b, error));
    const float low = inner_float(a - (b - a), INFINITY),
                high = inner_float(b + (b - a), -INFINITY);
    guide->speck = b == a && range->greatest > range->least;
    *found = b > a && (range->least < low || range->greatest > high);
    if (!*found) {
        return BW_OK;
    }
    return SURVEY(guide, MARK, scores, NULL, outliers, error, BW_FLOAT(low), BW_FLOAT(high),
                  BW_BUFFER(outliers->buffer));
}

bw_status bw_guide_find_outliers(bw_guide *guide, const bw_sheet *scores, const bw_sheet *outliers,
                                 bool *found, bw_score_range *range, bw_error *error)
{
    bw_step_begin(&guide->step);
    return bw_step_end(&guide->step, find_outliers(guide, scores, outliers, found, range, error),
                       error);
}

bw_status bw_guide_range(bw_guide *guide, const bw_sheet *scores, const bw_sheet *outliers,
                         bw_score_range *range, bw_error *error)
{
    tally all = {0};
    bw_step_begin(&guide->step);
    return bw_step_end(&guide->step, tally_all(guide, scores, outliers, &all, range, error), error);
}

bw_status bw_guide_scale(bw_guide *guide, const bw_sheet *scores, const bw_score_range *range,
                         bw_error *error)
{
    const float extent = range->greatest - range->least;
    bw_step_begin(&guide->step);
    const bw_status status =
        SURVEY(guide, SCALE, scores, NULL, scores, error, BW_FLOAT(range->least),
               BW_FLOAT(extent >= FLT_MIN ? extent : INFINITY));
    bw_step_count(&guide->step, 4 * (double)bw_area(guide->division->image),
                  8 * (double)bw_area(guide->division->image));
    return bw_step_end(&guide->step, status, error);
}
