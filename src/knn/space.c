#include "src/knn/space.h"

#include "host/numbers.h"
#include "src/linear/vectors.h"

#include "cl/knn/nearest.h"

#include <math.h>
#include <string.h>

enum { MEDIAN_SAMPLE = 31, MOST_SCALE_BITS = 200 };
enum { LEAST_AXIS_SAMPLE = 64, MOST_AXIS_SAMPLE = 256, AXIS_ROUNDS = 2 };

/* With fewer references, sketches prune too little to pay. */
enum { LEAST_SKETCHED = 256, LEAST_POINTS_PER_NEIGHBOUR = 4 };
/* So do those that hold less of the sample's scores. */
#define LEAST_SHARE 0.7

/* The squares of anything shorter lose digits to underflow, so it counts as all zeros. */
#define LEAST_LENGTH 1e-140

bw_status bw_space_create(bw_space *space, bw_plan *plan, bw_knn_metric metric, int32_t features,
                          bw_error *error)
{
    *space = (bw_space){.metric = metric, .features = features};
    const int64_t axes = (int64_t)features * BW_SKETCH;
    BW_TRY(BW_PLAN_ARRAY(plan, space->centre, features, error));
    BW_TRY(BW_PLAN_ARRAY(plan, space->basis, axes, error));
    space->axes = bw_arena_bulk(&plan->arena, axes, sizeof(float));
    space->next_axes = bw_arena_bulk(&plan->arena, axes, sizeof(float));
    space->sample =
        bw_arena_bulk(&plan->arena, (int64_t)features * MOST_AXIS_SAMPLE, sizeof(float));
    return space->axes && space->next_axes && space->sample ? BW_OK : BW_FAIL_MEMORY(error);
}

bw_status bw_points_create(bw_points *points, const bw_space *space, bw_plan *plan, int64_t count,
                           bw_error *error)
{
    points->values = bw_arena_bulk(&plan->arena, count * space->features, sizeof(double));
    points->lengths = bw_arena_bulk(&plan->arena, count, sizeof(double));
    return points->values && points->lengths ? BW_OK : BW_FAIL_MEMORY(error);
}

void bw_points_measure(const bw_points *points, const bw_space *space, int64_t first, int64_t end)
{
    for (int64_t point = first; point < end && space->metric == BW_KNN_COSINE; point++) {
        double *values = points->values + point * space->features;
        double sum = 0;
        for (int32_t i = 0; i < space->features; i++) {
            sum += values[i] * values[i];
        }
        points->lengths[point] = sqrt(sum) < LEAST_LENGTH ? 0 : sqrt(sum);
        if (points->lengths[point] == 0) {
            memset(values, 0, (size_t)space->features * sizeof *values);
        }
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

BW_INLINED float score_of(const bw_space *space, const float *values, int32_t count)
{
    const bool squares = space->metric != BW_KNN_MANHATTAN;
    float sum = 0;
    int64_t i = 0;
    if (count >= 2 * BW_LANES) {
        bw_lanes sums[2] = {{0}};
        for (; i + 2 * (int64_t)BW_LANES <= count; i += 2 * (int64_t)BW_LANES) {
            for (int64_t j = 0; j < 2; j++) {
                const bw_lanes own = BW_LANES_AT(values, i + j * BW_LANES);
                sums[j] += squares ? own * own : (bw_lanes)((bw_int_lanes)own & INT32_MAX);
            }
        }
        sums[0] += sums[1];
        sum = BW_LANES_SUM(sums[0]);
    }
    double rest = sum;
    for (; i < count; i++) {
        rest += squares ? (double)values[i] * values[i] : fabsf(values[i]);
    }
    return (float)rest;
}

BW_WIDEST static float place(const bw_space *space, const double *restrict values, double factor,
                             float *restrict placed)
{
    const double *centre = space->centre, scale = space->scale;
    for (int32_t i = 0; i < space->features; i++) {
        placed[i] = (float)((values[i] * factor - centre[i]) * scale);
    }
    const float score = score_of(space, placed, space->features);
    if (score < BW_FARTHEST) {
        return score;
    }
    for (int32_t i = 0; i < space->features; i++) {
        const float high = placed[i] < BW_FARTHEST ? placed[i] : BW_FARTHEST;
        placed[i] = high > -BW_FARTHEST ? high : -BW_FARTHEST;
    }
    return score_of(space, placed, space->features);
}

float bw_space_place(const bw_space *space, const bw_points *points, int64_t point, float *placed)
{
    return place(space, points->values + point * space->features, factor_of(space, points, point),
                 placed);
}

_Static_assert(BW_SKETCH == 2 * BW_LANES, "a sketch is two vectors");

/* Odd and even features have their own sums, so that additions don't wait for each other. */
BW_WIDE static void project(const float *axes, const float *placed, int64_t count, float *sketch)
{
    bw_lanes sums[4] = {{0}};
    for (int64_t i = 0; i + 1 < count; i += 2) {
        for (int64_t j = 0; j < 4; j++) {
            sums[j] += BW_LANES_AT(axes, (2 * i + j) * BW_LANES) * placed[i + j / 2];
        }
    }
    const float last = count % 2 ? placed[count - 1] : 0;
    for (int64_t j = 0; j < 2; j++) {
        BW_LANES_AT(sketch, j * BW_LANES) =
            sums[j] + sums[j + 2] + BW_LANES_AT(axes, (2 * count - 2 + j) * BW_LANES) * last;
    }
}

void bw_space_sketch(const bw_space *space, const float *placed, float *sketch)
{
    if (space->features > BW_SKETCH) {
        project(space->axes, placed, space->features, sketch);
    } else {
        memcpy(sketch, placed, (size_t)space->features * sizeof *sketch);
    }
}

static int32_t sampled(const int32_t *listed, int32_t count, int32_t place, int32_t sample)
{
    return listed[(int64_t)place * count / sample];
}

/* Enters a value for each lane behind `count` rows, of which each lane ascends. */
BW_WIDEST static void enter_sorted(double sorted[][BW_LANES], int32_t count, const double *entered)
{
    double rest[BW_LANES];
    memcpy(rest, entered, sizeof rest);
    for (int32_t row = 0; row < count; row++) {
        for (int lane = 0; lane < BW_LANES; lane++) {
            const double held = sorted[row][lane];
            sorted[row][lane] = held < rest[lane] ? held : rest[lane];
            rest[lane] = held > rest[lane] ? held : rest[lane];
        }
    }
    memcpy(sorted[count], rest, sizeof rest);
}

/* Medians and quartiles, which a few wild points don't move. */
static void find_centre(bw_space *space, const bw_points *points, const int32_t *listed,
                        int32_t count)
{
    const int32_t sample = (int32_t)bw_min(count, MEDIAN_SAMPLE);
    double spread = 0, range = 0, sorted[MEDIAN_SAMPLE][BW_LANES] = {{0}};
    for (int64_t first = 0; first < space->features; first += BW_LANES) {
        const int64_t lanes = bw_min(BW_LANES, space->features - first);
        for (int32_t i = 0; i < sample; i++) {
            const int64_t point = sampled(listed, count, i, sample);
            const double *values = points->values + point * space->features + first;
            const double factor = factor_of(space, points, point);
            double entered[BW_LANES] = {0};
            for (int64_t lane = 0; lane < lanes; lane++) {
                entered[lane] = values[lane] * factor;
            }
            enter_sorted(sorted, i, entered);
        }
        for (int64_t lane = 0; lane < lanes; lane++) {
            space->centre[first + lane] = sorted[sample / 2][lane];
            spread = fmax(spread, sorted[sample * 3 / 4][lane] - sorted[sample / 4][lane]);
            range = fmax(range, sorted[sample - 1][lane] - sorted[0][lane]);
        }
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

/* Makes `axes` from `next_axes`. */
static void adopt_axes(bw_space *space)
{
    const int64_t features = space->features;
    for (int64_t i = 0; i < features * BW_SKETCH; i++) {
        space->basis[i % BW_SKETCH * features + i / BW_SKETCH] = space->next_axes[i];
    }
    orthonormalise(space->basis, space->features);
    for (int64_t i = 0; i < features * BW_SKETCH; i++) {
        space->axes[i] = (float)space->basis[i % BW_SKETCH * features + i / BW_SKETCH];
    }
}

BW_WIDE static void add_weighted(float *axes, const float *point, int64_t count,
                                 const float *weights)
{
    const bw_lanes low = BW_LANES_AT(weights, 0), high = BW_LANES_AT(weights, BW_LANES);
    for (int64_t i = 0; i < count; i++) {
        const float value = point[i];
        BW_LANES_AT(axes, i * BW_SKETCH) += low * value;
        BW_LANES_AT(axes, i * BW_SKETCH + BW_LANES) += high * value;
    }
}

/* Subspace iteration from the present axes towards the sample's leading components. */
static void find_components(bw_space *space, int64_t sample)
{
    const int64_t features = space->features;
    for (int32_t round = 0; round < AXIS_ROUNDS; round++) {
        memset(space->next_axes, 0, (size_t)features * BW_SKETCH * sizeof(float));
        for (int64_t i = 0; i < sample; i++) {
            float sketch[BW_SKETCH];
            project(space->axes, space->sample + i * features, features, sketch);
            add_weighted(space->next_axes, space->sample + i * features, features, sketch);
        }
        adopt_axes(space);
    }
}

/* The magnitude of a sum is at most the sum of the magnitudes, and for the neighbouring bands of a
 * spectrum nearly as much. */
static void group_features(bw_space *space)
{
    memset(space->axes, 0, (size_t)space->features * BW_SKETCH * sizeof *space->axes);
    for (int32_t i = 0; i < space->features; i++) {
        space->axes[i * BW_SKETCH + i * BW_SKETCH / space->features] = 1;
    }
}

/* The mean share of a point's score that its sketch holds. */
static double share_held(const bw_space *space, int32_t sample)
{
    double share = 0;
    for (int64_t i = 0; i < sample; i++) {
        const float *point = space->sample + i * space->features;
        float sketch[BW_SKETCH];
        project(space->axes, point, space->features, sketch);
        const float whole = score_of(space, point, space->features);
        share += whole > 0 ? score_of(space, sketch, BW_SKETCH) / whole : 1;
    }
    return share / sample;
}

void bw_space_fit(bw_space *space, const bw_points *points, const int32_t *listed, int32_t count,
                  int32_t k)
{
    const int32_t features = space->features;
    find_centre(space, points, listed, count);
    space->sketch = features <= BW_SKETCH ? features : 0;
    if (space->sketch || count < LEAST_SKETCHED || count < LEAST_POINTS_PER_NEIGHBOUR * k) {
        return;
    }
    const int32_t sample = (int32_t)bw_clamp(count / 16, LEAST_AXIS_SAMPLE, MOST_AXIS_SAMPLE);
    for (int32_t i = 0; i < sample; i++) {
        bw_space_place(space, points, sampled(listed, count, i, sample),
                       space->sample + (int64_t)i * features);
    }
    group_features(space);
    if (space->metric != BW_KNN_MANHATTAN) {
        find_components(space, sample);
    }
    space->sketch = share_held(space, sample) >= LEAST_SHARE ? BW_SKETCH : 0;
}
