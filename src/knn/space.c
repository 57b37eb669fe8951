#include "src/knn/space.h"

#include "host/numbers.h"
#include "src/linear/vectors.h"

#include "cl/knn/nearest.h"

#include <math.h>
#include <string.h>

enum { MEDIAN_SAMPLE = 31, AXIS_SAMPLE = 256, AXIS_ROUNDS = 2, MOST_SCALE_BITS = 200 };

/* Squares of values up to this add up without overflow. Clamping moves no two points apart. */
#define FARTHEST 0x1p50
/* Far more than float32 can lose to underflow. */
#define LEAST_SCORE 1e-30
/* The squares of anything shorter lose digits to underflow, so it counts as all zeros. */
#define LEAST_LENGTH 1e-140
/* Sketches that hold less of the sample's scores prune too little to pay. */
#define LEAST_SHARE 0.7

bw_status bw_space_create(bw_space *space, bw_plan *plan, bw_knn_metric metric, int32_t features,
                          bw_error *error)
{
    *space = (bw_space){.metric = metric, .features = features};
    const int64_t axes = (int64_t)features * BW_SKETCH;
    BW_TRY(BW_PLAN_ARRAY(plan, space->centre, features, error));
    BW_TRY(BW_PLAN_ARRAY(plan, space->axes, axes, error));
    BW_TRY(BW_PLAN_ARRAY(plan, space->basis, axes, error));
    BW_TRY(BW_PLAN_ARRAY(plan, space->next_basis, axes, error));
    return BW_PLAN_ARRAY(plan, space->sample, (int64_t)features * AXIS_SAMPLE, error);
}

bw_status bw_points_create(bw_points *points, const bw_space *space, bw_plan *plan, int64_t count,
                           bw_error *error)
{
    points->values = bw_arena_bulk(&plan->arena, count * space->features, sizeof(double));
    points->lengths = bw_arena_bulk(&plan->arena, count, sizeof(double));
    points->sketches = bw_arena_bulk(&plan->arena, count * BW_SKETCH, sizeof(float));
    return points->values && points->lengths && points->sketches ? BW_OK : BW_FAIL_MEMORY(error);
}

void bw_points_measure(const bw_points *points, const bw_space *space, int64_t point)
{
    if (space->metric == BW_KNN_COSINE) {
        const double *values = points->values + point * space->features;
        double sum = 0;
        for (int32_t i = 0; i < space->features; i++) {
            sum += values[i] * values[i];
        }
        points->lengths[point] = sqrt(sum) < LEAST_LENGTH ? 0 : sqrt(sum);
    }
}

/* Between points of unit length, the squared distance is twice the cosine distance. */
static double factor_of(const bw_space *space, const bw_points *points, int64_t point)
{
    if (space->metric != BW_KNN_COSINE) {
        return 1;
    }
    return points->lengths[point] > 0 ? 1 / points->lengths[point] : 0;
}

BW_WIDE static void shift(const bw_space *space, const double *restrict values, double factor,
                          double *restrict shifted, float *restrict placed)
{
    const double *centre = space->centre, scale = space->scale;
    for (int32_t i = 0; i < space->features; i++) {
        shifted[i] = (values[i] * factor - centre[i]) * scale;
        placed[i] = (float)shifted[i];
    }
}

static double score_of(const bw_space *space, const double *values, int32_t count)
{
    if (space->metric != BW_KNN_MANHATTAN) {
        return bw_dot(values, values, count);
    }
    double sum = 0;
    for (int32_t i = 0; i < count; i++) {
        sum += fabs(values[i]);
    }
    return sum;
}

static double place_point(const bw_space *space, const bw_points *points, int64_t point,
                          double *shifted, float *placed)
{
    shift(space, points->values + point * space->features, factor_of(space, points, point), shifted,
          placed);
    const double score = score_of(space, shifted, space->features);
    if (score < FARTHEST) {
        return score;
    }
    for (int32_t i = 0; i < space->features; i++) {
        shifted[i] = fmax(fmin(shifted[i], FARTHEST), -FARTHEST);
        placed[i] = (float)shifted[i];
    }
    return score_of(space, shifted, space->features);
}

double bw_space_place(const bw_space *space, const bw_points *points, int64_t point, float *placed)
{
    double shifted[BW_MAX_BANDS];
    return place_point(space, points, point, shifted, placed);
}

typedef float half_sketch __attribute__((vector_size(BW_SKETCH * 2)));
typedef half_sketch unaligned __attribute__((aligned(4), may_alias));

/* Odd and even features have their own sums, so that additions don't wait for each other. */
BW_WIDE static void project(const float *axes, const float *placed, int64_t count, float *sketch)
{
    const unaligned *halves = (const unaligned *)axes;
    half_sketch sums[4] = {{0}};
    for (int64_t i = 0; i + 1 < count; i += 2) {
        for (int j = 0; j < 4; j++) {
            sums[j] += halves[2 * i + j] * placed[i + j / 2];
        }
    }
    for (int j = 0; j < 2; j++) {
        sums[j] += sums[j + 2] + halves[2 * count - 2 + j] * (count % 2 ? placed[count - 1] : 0);
    }
    memcpy(sketch, sums, BW_SKETCH * sizeof *sketch);
}

void bw_space_sketch(const bw_space *space, const bw_points *points, int64_t point)
{
    float *sketch = points->sketches + point * BW_SKETCH;
    if (space->features <= BW_SKETCH) {
        memset(sketch, 0, BW_SKETCH * sizeof *sketch);
        bw_space_place(space, points, point, sketch);
        return;
    }
    float placed[BW_MAX_BANDS];
    bw_space_place(space, points, point, placed);
    project(space->axes, placed, space->features, sketch);
}

double bw_space_score(const bw_space *space, double distance)
{
    if (space->metric == BW_KNN_MANHATTAN) {
        return distance * space->scale + LEAST_SCORE;
    }
    /* A cosine in float64 is itself rounded, by an amount that doesn't shrink with the distance. */
    const double squared =
        space->metric == BW_KNN_COSINE ? 2 * distance + (space->features + 8) * 0x1p-50 : distance;
    return squared * space->scale * space->scale + LEAST_SCORE;
}

static int32_t sampled(const int32_t *listed, int32_t count, int32_t place, int32_t sample)
{
    return listed[(int64_t)place * count / sample];
}

/* Medians and quartiles, which a few wild points don't move. */
static void find_centre(bw_space *space, const bw_points *points, const int32_t *listed,
                        int32_t count)
{
    const int32_t sample = (int32_t)bw_min(count, MEDIAN_SAMPLE);
    double spread = 0, range = 0, sorted[MEDIAN_SAMPLE] = {0};
    for (int32_t feature = 0; feature < space->features; feature++) {
        for (int32_t i = 0; i < sample; i++) {
            const int64_t point = sampled(listed, count, i, sample);
            const double value =
                points->values[point * space->features + feature] * factor_of(space, points, point);
            int32_t place = i;
            for (; place > 0 && sorted[place - 1] > value; place--) {
                sorted[place] = sorted[place - 1];
            }
            sorted[place] = value;
        }
        space->centre[feature] = sorted[sample / 2];
        spread = fmax(spread, sorted[sample * 3 / 4] - sorted[sample / 4]);
        range = fmax(range, sorted[sample - 1] - sorted[0]);
    }
    int bits = 0;
    frexp(spread > 0 ? spread : range, &bits);
    space->scale = ldexp(1, (int)bw_clamp(-bits, -MOST_SCALE_BITS, MOST_SCALE_BITS));
}

/* A row that depends on earlier ones becomes zeros, which are a harmless axis. */
static void orthonormalise(double *rows, int32_t features)
{
    for (int64_t i = 0; i < BW_SKETCH; i++) {
        double *row = rows + i * features;
        bw_deflate(row, rows, i, features);
        bw_normalise(row, features);
        bw_deflate(row, rows, i, features);
        if (!(fabs(bw_normalise(row, features) - 1) < 0.5)) {
            memset(row, 0, (size_t)features * sizeof *row);
        }
    }
}

/* Subspace iteration towards the sample's leading components. */
static void find_components(bw_space *space)
{
    const int32_t features = space->features;
    const size_t bytes = (size_t)features * BW_SKETCH * sizeof(double);
    for (int64_t i = 0; i < BW_SKETCH; i++) {
        memcpy(space->basis + i * features, space->sample + i * AXIS_SAMPLE / BW_SKETCH * features,
               bytes / BW_SKETCH);
    }
    for (int32_t round = 0; round < AXIS_ROUNDS; round++) {
        memset(space->next_basis, 0, bytes);
        for (int64_t i = 0; i < (int64_t)AXIS_SAMPLE * BW_SKETCH; i++) {
            const double *point = space->sample + i / BW_SKETCH * features;
            const int64_t axis = i % BW_SKETCH * features;
            bw_add_scaled(space->next_basis + axis, bw_dot(point, space->basis + axis, features),
                          point, features);
        }
        orthonormalise(space->next_basis, features);
        memcpy(space->basis, space->next_basis, bytes);
    }
}

/* The magnitude of a sum is at most the sum of the magnitudes, and for the neighbouring bands of a
 * spectrum nearly as much. */
static void group_features(bw_space *space)
{
    for (int64_t i = 0; i < (int64_t)space->features * BW_SKETCH; i++) {
        space->basis[i] = i % space->features * BW_SKETCH / space->features == i / space->features;
    }
}

/* The mean share of a point's score that its sketch holds. */
static double share_held(const bw_space *space)
{
    double share = 0;
    for (int64_t i = 0; i < AXIS_SAMPLE; i++) {
        const double *point = space->sample + i * space->features;
        double sketch[BW_SKETCH];
        for (int64_t axis = 0; axis < BW_SKETCH; axis++) {
            sketch[axis] = bw_dot(point, space->basis + axis * space->features, space->features);
        }
        const double whole = score_of(space, point, space->features);
        share += whole > 0 ? score_of(space, sketch, BW_SKETCH) / whole : 1;
    }
    return share / AXIS_SAMPLE;
}

void bw_space_fit(bw_space *space, const bw_points *points, const int32_t *listed, int32_t count)
{
    const int32_t features = space->features;
    find_centre(space, points, listed, count);
    space->sketch = features <= BW_SKETCH ? features : 0;
    if (space->sketch || count < 2 * AXIS_SAMPLE) {
        return;
    }
    float placed[BW_MAX_BANDS];
    for (int32_t i = 0; i < AXIS_SAMPLE; i++) {
        place_point(space, points, sampled(listed, count, i, AXIS_SAMPLE),
                    space->sample + (int64_t)i * features, placed);
    }
    if (space->metric == BW_KNN_MANHATTAN) {
        group_features(space);
    } else {
        find_components(space);
    }
    for (int64_t i = 0; i < (int64_t)features * BW_SKETCH; i++) {
        space->axes[i] = (float)space->basis[i % BW_SKETCH * features + i / BW_SKETCH];
    }
    space->sketch = share_held(space) >= LEAST_SHARE ? BW_SKETCH : 0;
}
