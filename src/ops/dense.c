#include "src/ops/dense.h"

#include "host/context.h"
#include "src/ops/list.h"

enum { BLOCK = 64, LARGE_BLOCK = 128, FULL_BATCH_BLOCK = 160 };
enum { ROWS_APART = 128, SCRATCH_FLOATS = 8 << 20 };

/* A sample's way forward and back takes three multiplications for each weight. */
static int64_t work_of(const bw_stack *stack)
{
    int64_t work = 1;
    for (int32_t i = 0; i < stack->count; i++) {
        work += INT64_C(3) * stack->layers[i].outputs * stack->layers[i].pitch;
    }
    return work;
}

static int64_t scratch_floats(const bw_dense *dense)
{
    return bw_stack_rows_before(&dense->size.stack, dense->size.stack.count) * dense->block;
}

/* A core reads ahead along its rows, and would keep taking the next part's from another core. */
static int64_t part_floats(const bw_dense *dense)
{
    return scratch_floats(dense) + ROWS_APART * dense->block;
}

int64_t bw_dense_piece(const bw_dense *dense)
{
    return bw_round_up(BW_LAUNCH_WORK / work_of(&dense->size.stack), dense->block);
}

static bw_status prepare_cpu(bw_step *step, bool winograd, bw_error *error)
{
    bw_dense *dense = (bw_dense *)step;
    const bw_dense_size *size = &dense->size;
    const int64_t cores = bw_min(step->plan->context->all_compute_units, BW_MAX_COST_PARTS);
    /* Larger blocks are a little faster, but share the work out less evenly. */
    const int64_t each = size->batch / cores;
    const bool is_full = size->batch & (size->batch - 1);
    const int64_t large = is_full ? FULL_BATCH_BLOCK : LARGE_BLOCK;
    dense->block = each / large >= 32 ? large : each >= BLOCK ? BLOCK : BW_SAMPLE_MULTIPLE;
    const int32_t parts = (int32_t)bw_min(bw_divide_up(size->batch, dense->block), cores);
    dense->launch_samples = bw_round_up(bw_dense_piece(dense), parts * dense->block);
    BW_TRY(bw_gradient_create(&dense->gradient, step->plan, size->parameter_count, parts, parts,
                              error));
    BW_TRY(bw_plan_buffer(step->plan, parts * part_floats(dense), sizeof(float), &dense->scratch,
                          error));
    dense->takes_windows = parts <= BW_MAX_BATCH_PARTS;
    BW_TRY(bw_plan_buffer(step->plan, 1, sizeof(bw_batches), &dense->window, error));
    bw_macros macros = {""};
    bw_macros_set(&macros, "ACTIVATION", size->activation);
    bw_macros_set(&macros, "WINOGRAD", winograd);
    return bw_step_kernel(step, "network/dense_cpu.cl", &macros, "run_stack", &step->kernels[0],
                          error);
}

static bw_status prepare_winograd(bw_step *step, bw_error *error)
{
    return prepare_cpu(step, true, error);
}

static bw_status prepare_task(bw_step *step, bw_error *error)
{
    return prepare_cpu(step, false, error);
}

static bw_status launch_cpu(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    const bw_dense *dense = (bw_dense *)step;
    const bw_dense_call *call = &dense->call;
    const bw_gradient *gradient = &dense->gradient;
    const bw_batches *window = call->window;
    BW_TRY(window ? bw_plan_write(step->plan, dense->window, window, 1, sizeof *window, error)
                  : BW_OK);
    return BW_LAUNCH(
        step, step->kernels[0], gradient->parts, 1, error, BW_STRUCT(dense->size.stack),
        BW_BUFFER(call->parameters), BW_BUFFER(call->inputs.buffer),
        BW_STRUCT(call->inputs.columns), BW_BUFFER(call->ends.buffer),
        BW_STRUCT(call->ends.columns), BW_INT(call->count), BW_INT(dense->block),
        BW_BUFFER(dense->scratch), BW_INT(part_floats(dense)), BW_BUFFER(gradient->costs),
        BW_BUFFER(call->goal == BW_DENSE_GRADIENT ? gradient->sums : NULL),
        BW_INT(gradient->parameter_count), BW_INT(call->adds),
        BW_BUFFER(window ? dense->window : NULL), BW_BUFFER(window ? call->adam->state : NULL),
        BW_BUFFER(window ? call->adam->record_buffer : NULL));
}

static bw_status prepare_portable(bw_step *step, bw_error *error)
{
    bw_dense *dense = (bw_dense *)step;
    const bw_dense_size *size = &dense->size;
    const bw_stack *stack = &size->stack;
    const int64_t rows = bw_max(bw_stack_rows_before(stack, stack->count), 1);
    const int64_t most = bw_min(BW_LAUNCH_WORK / work_of(stack), SCRATCH_FLOATS / rows);
    dense->block = BW_SAMPLE_MULTIPLE;
    while (2 * dense->block <= most) {
        dense->block *= 2;
    }
    dense->block = bw_min(dense->block, bw_round_up(size->batch, BW_SAMPLE_MULTIPLE));
    dense->launch_samples = dense->block;
    BW_TRY(
        bw_plan_buffer(step->plan, scratch_floats(dense), sizeof(float), &dense->scratch, error));
    BW_TRY(bw_layers_create(&dense->layers, step, size->activation,
                            bw_max(scratch_floats(dense), size->parameter_count), error));
    return bw_gradient_create(
        &dense->gradient, step->plan, size->parameter_count,
        bw_layers_parts(&dense->layers, dense->block, size->parameter_count),
        bw_layers_cost_parts(stack->layers[stack->count - 1].outputs, dense->block), error);
}

static bw_matrix matrix_of(const bw_samples *samples)
{
    return (bw_matrix){samples->buffer, samples->columns.offset, samples->columns.pitch, false};
}

static bw_matrix outputs_of(const bw_dense *dense, int32_t layer)
{
    const int64_t rows = bw_stack_rows_before(&dense->size.stack, layer);
    return (bw_matrix){dense->scratch, rows * dense->block, dense->block, false};
}

static bw_status launch_portable(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    const bw_dense *dense = (bw_dense *)step;
    const bw_dense_call *call = &dense->call;
    const bw_layers *layers = &dense->layers;
    const int32_t last = dense->size.stack.count - 1;
    bw_layer_work work[BW_MAX_LAYERS] = {0};
    for (int32_t i = 0; i <= last; i++) {
        work[i] = (bw_layer_work){dense->size.stack.layers[i], call->parameters,
                                  i > 0 ? work[i - 1].outputs : matrix_of(&call->inputs),
                                  outputs_of(dense, i), call->count};
        BW_TRY(bw_layers_forward(layers, &work[i], i < last, error));
    }
    BW_TRY(bw_layers_compare(layers, &work[last], matrix_of(&call->ends), &dense->gradient,
                             call->adds, error));
    for (int32_t i = last; i >= 0 && call->goal == BW_DENSE_GRADIENT; i--) {
        BW_TRY(bw_layers_gradient(layers, &work[i], &dense->gradient, call->adds, error));
        BW_TRY(i > 0 ? bw_layers_backward(layers, &work[i], error) : BW_OK);
    }
    return BW_OK;
}

static const bw_variant variants[] = {
    {.name = "winograd",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .default_for = bw_step_has_separate_adders,
     .prepare = prepare_winograd,
     .launch = launch_cpu,
     .tunables = {{"MOST_LANES", {16}}}},
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .prepare = prepare_task,
     .launch = launch_cpu,
     .tunables = {{"MOST_LANES", {16, 8}}}},
    {.name = "data",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .default_on = BW_GPU,
     .prepare = prepare_portable,
     .launch = launch_portable,
     .tunables = {{"TILE_ROWS", {32, 64, 16}}}},
    {.name = "blas",
     .strategy = BW_BLAS,
     .runs_on = BW_ANY,
     .prepare = prepare_portable,
     .launch = launch_portable},
};

static bw_shape shape(const bw_step *step)
{
    const bw_dense_size *size = &((const bw_dense *)step)->size;
    return (bw_shape){{{"samples", size->batch}, {"weights", work_of(&size->stack) / 3}}};
}

const bw_operation bw_dense_operation = {"dense", variants, BW_COUNT(variants), shape};

bw_status bw_dense_create(bw_dense *dense, bw_plan *plan, const bw_dense_size *size,
                          bw_error *error)
{
    *dense = (bw_dense){.size = *size};
    return bw_step_create(&dense->step, plan, &bw_dense_operation, error);
}

static void count_work(const bw_dense *dense, const bw_dense_call *call)
{
    const bw_stack *stack = &dense->size.stack;
    const bool trains = call->goal == BW_DENSE_GRADIENT;
    double weights = 0, products = 0;
    for (int32_t i = 0; i < stack->count; i++) {
        const double own = (stack->layers[i].inputs + 1.0) * stack->layers[i].outputs;
        weights += own;
        products += own * (!trains ? 1 : i > 0 ? 3 : 2);
    }
    const int32_t ends =
        call->ends.buffer == call->inputs.buffer ? 0 : stack->layers[stack->count - 1].outputs;
    const double values = (double)call->count * (stack->layers[0].inputs + ends);
    bw_step_count(&dense->step, 2 * products * (double)call->count,
                  sizeof(float) * (values + (trains ? 2 : 1) * weights));
}

bw_status bw_dense_enqueue(bw_dense *dense, const bw_dense_call *call, bw_error *error)
{
    for (int32_t i = 0; i < (call->window ? call->window->count : 1); i++) {
        count_work(dense, call);
    }
    dense->call = *call;
    bw_dense_call *piece = &dense->call;
    const int64_t blocks = dense->launch_samples / dense->block;
    for (int64_t first = 0; first < call->count; first += dense->launch_samples) {
        piece->count = bw_min(dense->launch_samples, call->count - first);
        BW_TRY(dense->step.variant->launch(&dense->step, NULL, error));
        piece->inputs.columns.offset += blocks * call->inputs.columns.block_stride;
        piece->ends.columns.offset += blocks * call->ends.columns.block_stride;
        piece->adds = true;
    }
    return BW_OK;
}

bw_status bw_dense_read_cost(bw_dense *dense, double *cost, bw_error *error)
{
    float parts[BW_MAX_COST_PARTS];
    const bw_gradient *gradient = &dense->gradient;
    BW_TRY(bw_plan_read(dense->step.plan, gradient->costs, parts, gradient->cost_parts,
                        sizeof *parts, error));
    *cost = 0;
    for (int32_t part = 0; part < gradient->cost_parts; part++) {
        *cost += parts[part];
    }
    return BW_OK;
}
