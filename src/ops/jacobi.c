#include "src/ops/jacobi.h"

#include "host/timing.h"
#include "src/linear/eigen.h"
#include "src/ops/list.h"

#include <bandwise/raster.h>

#include <math.h>

enum { MAX_SWEEPS = 40, COUNTED_SWEEPS = 6 }; /* about ten are needed */
enum { VECTOR_GROUP = 64 };
enum { ROTATE_VECTORS, ROTATE_MATRIX, SOLVE_PAIRS };

/* The eigenvectors' rotations in one launch: about a tenth of a second on a Jetson TX1. */
#define BATCH_ROTATIONS (INT64_C(1) << 27)

static bw_status prepare_host(bw_step *step, bw_error *error)
{
    bw_jacobi *jacobi = (bw_jacobi *)step;
    return BW_PLAN_ARRAY(step->plan, jacobi->workspace, bw_eigen_workspace(jacobi->size), error);
}

static bw_status launch_host(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region, (void)error;
    const bw_jacobi *jacobi = (bw_jacobi *)step;
    bw_eigen_jacobi(jacobi->matrix, jacobi->size, jacobi->count, jacobi->values, jacobi->vectors,
                    jacobi->workspace);
    return BW_OK;
}

static int64_t pair_count(const bw_jacobi *jacobi)
{
    return jacobi->size / 2 + 1;
}

static bw_status prepare_kernels(bw_jacobi *jacobi, bw_error *error)
{
    bw_step *step = &jacobi->step;
    const char *file = "pca/jacobi.cl";
    bw_macros macros = {""};
    bw_macros_set(&macros, "IN_LOCAL", jacobi->in_local_memory);
    bw_macros_set(&macros, "VECTOR_GROUP", VECTOR_GROUP);
    bw_macros_set(&macros, "VECTOR_ROOM", jacobi->size <= 1024 ? 1024 : BW_MAX_BANDS);
    const char *names[] = {[ROTATE_VECTORS] = "rotate_vectors",
                           [ROTATE_MATRIX] =
                               jacobi->in_local_memory ? "run_rounds" : "rotate_blocks",
                           [SOLVE_PAIRS] = jacobi->in_local_memory ? NULL : "solve_pairs"};
    for (int32_t i = 0; i < BW_COUNT(names) && names[i]; i++) {
        BW_TRY(bw_step_kernel(step, file, &macros, names[i], &step->kernels[i], error));
    }
    return BW_OK;
}

static bw_status prepare_device(bw_step *step, bw_error *error)
{
    bw_jacobi *jacobi = (bw_jacobi *)step;
    bw_plan *plan = step->plan;
    const int64_t size = jacobi->size, pairs = pair_count(jacobi);
    const int32_t local_rows = bw_step_tunable(step, "LOCAL_ROWS");
    const int64_t local_bytes = (int64_t)sizeof(float) * bw_triangle(local_rows + 2);
    jacobi->in_local_memory =
        size <= local_rows && local_bytes <= bw_step_device(step)->local_memory;
    jacobi->batch_rounds = (int32_t)bw_clamp(BATCH_ROTATIONS / (size * pairs), 1, size);
    BW_TRY(BW_PLAN_ARRAY(plan, jacobi->floats, size * size, error));
    BW_TRY(BW_PLAN_ARRAY(plan, jacobi->workspace, size * (size + 3), error));
    BW_TRY(bw_plan_buffer(plan, bw_triangle(size), sizeof(float), &jacobi->triangle, error));
    BW_TRY(bw_plan_buffer(plan, jacobi->batch_rounds * pairs * 2, sizeof(float), &jacobi->history,
                          error));
    BW_TRY(bw_plan_buffer(plan, size * size, sizeof(float), &jacobi->turned_vectors, error));
    BW_TRY(bw_plan_buffer(plan, 1, sizeof(int32_t), &jacobi->any_busy, error));
    return prepare_kernels(jacobi, error);
}

static bw_status rotate_matrix(const bw_jacobi *jacobi, int64_t first, int64_t rounds,
                               bw_error *error)
{
    const bw_step *step = &jacobi->step;
    const int32_t group = bw_step_tunable(step, "GROUP");
    if (jacobi->in_local_memory) {
        return BW_LAUNCH(step, step->kernels[ROTATE_MATRIX], 1, group, error,
                         BW_BUFFER(jacobi->triangle), BW_INT(jacobi->size), BW_INT(first),
                         BW_INT(rounds), BW_BUFFER(jacobi->history), BW_BUFFER(jacobi->any_busy));
    }
    const int64_t pairs = pair_count(jacobi), blocks = bw_max(bw_triangle(pairs - 1), 1);
    for (int64_t slot = 0; slot < rounds; slot++) {
        BW_TRY(BW_LAUNCH(step, step->kernels[SOLVE_PAIRS], bw_divide_up(pairs, group), group, error,
                         BW_BUFFER(jacobi->triangle), BW_INT(jacobi->size), BW_INT(first + slot),
                         BW_INT(slot), BW_BUFFER(jacobi->history), BW_BUFFER(jacobi->any_busy)));
        BW_TRY(BW_LAUNCH(step, step->kernels[ROTATE_MATRIX], bw_divide_up(blocks, group), group,
                         error, BW_BUFFER(jacobi->triangle), BW_INT(jacobi->size),
                         BW_INT(first + slot), BW_INT(slot), BW_BUFFER(jacobi->history)));
    }
    return BW_OK;
}

/* Waits only at its end, to learn whether any pair had more than rounding left to remove. */
static bw_status run_sweep(const bw_jacobi *jacobi, int64_t sweep, int32_t *busy, bw_error *error)
{
    static const int32_t idle = 0;
    const bw_step *step = &jacobi->step;
    const int64_t end = (sweep + 1) * jacobi->size;
    BW_TRY(bw_plan_write(step->plan, jacobi->any_busy, &idle, 1, sizeof idle, error));
    for (int64_t first = sweep * jacobi->size; first < end; first += jacobi->batch_rounds) {
        const int64_t rounds = bw_min(jacobi->batch_rounds, end - first);
        BW_TRY(bw_progress_report(step->plan->context, step->operation->name, -1, error));
        BW_TRY(rotate_matrix(jacobi, first, rounds, error));
        BW_TRY(BW_LAUNCH(step, step->kernels[ROTATE_VECTORS], jacobi->size, VECTOR_GROUP, error,
                         BW_BUFFER(jacobi->turned_vectors), BW_INT(jacobi->size), BW_INT(first),
                         BW_INT(rounds), BW_BUFFER(jacobi->history)));
    }
    return bw_plan_read(step->plan, jacobi->any_busy, busy, 1, sizeof *busy, error);
}

/* Sends the matrix over `*scale`, its largest entry, so that float32 has the range for it. */
static bw_status send_matrix(const bw_jacobi *jacobi, double *scale, bw_error *error)
{
    const int64_t size = jacobi->size;
    *scale = 0;
    for (int64_t i = 0; i < size * size; i++) {
        *scale = fmax(*scale, fabs(jacobi->matrix[i]));
    }
    for (int64_t row = 0; row < size; row++) {
        for (int64_t column = 0; column <= row; column++) {
            jacobi->floats[bw_triangle(row) + column] =
                *scale > 0 ? (float)(jacobi->matrix[row * size + column] / *scale) : 0;
        }
    }
    return bw_plan_write(jacobi->step.plan, jacobi->triangle, jacobi->floats, bw_triangle(size),
                         sizeof(float), error);
}

/* Float32 leaves close eigenvectors mixed by more than the tolerance, so the host polishes those
 * that are wanted. */
static bw_status fetch_pairs(const bw_jacobi *jacobi, double scale, bw_error *error)
{
    bw_plan *plan = jacobi->step.plan;
    const int64_t size = jacobi->size;
    double *values = jacobi->workspace, *vectors = values + size;
    BW_TRY(bw_plan_read(plan, jacobi->triangle, jacobi->floats, bw_triangle(size), sizeof(float),
                        error));
    for (int64_t i = 0; i < size; i++) {
        values[i] = scale * jacobi->floats[bw_triangle(i) + i];
    }
    BW_TRY(bw_plan_read(plan, jacobi->turned_vectors, jacobi->floats, size * size, sizeof(float),
                        error));
    for (int64_t row = 0; row < size; row++) {
        for (int64_t column = 0; column < size; column++) {
            vectors[column * size + row] = jacobi->floats[row * size + column];
        }
    }
    bw_eigen_polish(jacobi->matrix, jacobi->size, values, vectors, jacobi->count, jacobi->values,
                    jacobi->vectors, vectors + size * size);
    return BW_OK;
}

static bw_status launch_device(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    const bw_jacobi *jacobi = (bw_jacobi *)step;
    double scale = 0;
    BW_TRY(send_matrix(jacobi, &scale, error));
    int32_t busy = 1;
    for (int64_t sweep = 0; sweep < MAX_SWEEPS && busy; sweep++) {
        BW_TRY(run_sweep(jacobi, sweep, &busy, error));
    }
    return fetch_pairs(jacobi, scale, error);
}

static const bw_variant variants[] = {
    {.name = "host",
     .strategy = BW_ON_HOST,
     .runs_on = BW_ANY,
     .default_on = BW_CPU,
     .prepare = prepare_host,
     .launch = launch_host},
    {.name = "device",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .default_on = BW_GPU,
     .prepare = prepare_device,
     .launch = launch_device,
     .tunables = {{"GROUP", {256, 512}}, {"LOCAL_ROWS", {152, 1}}}},
};

static bw_shape shape(const bw_step *step)
{
    return (bw_shape){{{"matrices", 1}, {"rows", ((const bw_jacobi *)step)->size}}};
}

const bw_operation bw_jacobi_operation = {"jacobi", variants, BW_COUNT(variants), shape};

bw_status bw_jacobi_create(bw_jacobi *jacobi, bw_plan *plan, int32_t size, int32_t count,
                           bw_error *error)
{
    *jacobi = (bw_jacobi){.size = size, .count = count};
    return bw_step_create(&jacobi->step, plan, &bw_jacobi_operation, error);
}

bw_status bw_jacobi_run(bw_jacobi *jacobi, const double *matrix, double *values, double *vectors,
                        bw_error *error)
{
    jacobi->matrix = matrix;
    jacobi->values = values;
    jacobi->vectors = vectors;
    BW_TRY(bw_step_run(&jacobi->step, error));
    /* A rotation turns `size` pairs of the matrix and as many of the vectors, at 6 flops each. */
    const double size = jacobi->size, rotations = COUNTED_SWEEPS * size * (size - 1) / 2;
    bw_step_count(&jacobi->step, 12 * size * rotations,
                  sizeof(float) * ((double)bw_triangle(jacobi->size) + jacobi->count * size));
    return BW_OK;
}
