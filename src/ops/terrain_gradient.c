#include "src/ops/terrain_gradient.h"

#include "host/context.h"
#include "src/models/terrain.h"
#include "src/ops/list.h"

enum { CPU_BLOCK = 32, GROUP = 128, CONVOLUTIONS = 2 };
enum { CUT_WINDOWS, UNFOLD, FOLD };
enum {
    WINDOW_AREA = BW_TERRAIN_KERNEL * BW_TERRAIN_KERNEL,
    FIRST_AREA = BW_TERRAIN_FIRST_SIDE * BW_TERRAIN_FIRST_SIDE,
    SECOND_AREA = BW_TERRAIN_SECOND_SIDE * BW_TERRAIN_SECOND_SIDE
};

/* At how many places of a pattern each layer works. */
static const int64_t places[BW_TERRAIN_LAYERS] = {FIRST_AREA, SECOND_AREA, 1, 1};

static bw_macros macros_of(const bw_terrain_gradient *network)
{
    bw_macros macros = {""};
    bw_macros_set(&macros, "ACTIVATION", BW_SCALED_TANH);
    bw_macros_set(&macros, "CHANNELS", network->sizes.channels);
    bw_macros_set(&macros, "FIRST_MAPS", network->sizes.first_maps);
    bw_macros_set(&macros, "SECOND_MAPS", network->sizes.second_maps);
    return macros;
}

/* For one work-item, as lay_out() in the kernel divides it. */
static int64_t scratch_floats(const bw_terrain_sizes *sizes)
{
    const int64_t rows = BW_TERRAIN_PATTERN * BW_TERRAIN_PATTERN * sizes->channels +
                         2 * FIRST_AREA * sizes->first_maps + SECOND_AREA * sizes->second_maps + 1 +
                         sizes->hidden + 1 + 2 * sizes->classes;
    return rows * CPU_BLOCK;
}

static bw_status prepare_cpu(bw_step *step, bw_error *error)
{
    bw_terrain_gradient *network = (bw_terrain_gradient *)step;
    const int32_t parts = (int32_t)bw_min(bw_divide_up(network->batch, CPU_BLOCK),
                                          step->plan->context->all_compute_units);
    BW_TRY(bw_gradient_create(&network->gradient, step->plan, network->parameter_count, parts,
                              parts, error));
    BW_TRY(bw_plan_bulk_buffer(step->plan, parts * scratch_floats(&network->sizes), sizeof(float),
                               &network->scratch, error));
    const bw_macros macros = macros_of(network);
    return bw_step_kernel(step, "terrain/training_cpu.cl", &macros, "run_batch", &step->kernels[0],
                          error);
}

static bw_status launch_cpu(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    const bw_terrain_gradient *network = (bw_terrain_gradient *)step;
    const bw_terrain_batch *call = &network->call;
    const bw_gradient *gradient = &network->gradient;
    return BW_LAUNCH(step, step->kernels[0], gradient->parts, 1, error, BW_STRUCT(network->stack),
                     BW_BUFFER(call->parameters), BW_BUFFER(call->atlas), BW_BUFFER(call->picks),
                     BW_INT(call->first), BW_INT(network->batch), BW_BUFFER(network->scratch),
                     BW_INT(scratch_floats(&network->sizes)), BW_BUFFER(call->outputs),
                     BW_INT(call->output_pitch), BW_BUFFER(gradient->costs),
                     BW_BUFFER(gradient->sums), BW_INT(gradient->parameter_count));
}

/* The floats of a layer's inputs or outputs, with a row of ones. */
static int64_t matrix_floats(const bw_terrain_gradient *network, int32_t layer, bool inputs)
{
    const bw_layer *own = &network->stack.layers[layer];
    return ((inputs ? own->inputs : own->outputs) + 1) * places[layer] * network->batch;
}

static bw_status prepare_portable(bw_step *step, bw_error *error)
{
    static const char *const names[] = {"cut_windows", "unfold", "fold"};
    bw_terrain_gradient *network = (bw_terrain_gradient *)step;
    bw_plan *plan = step->plan;
    int64_t most_sums = bw_max(network->parameter_count, matrix_floats(network, 1, true));
    for (int32_t i = 0; i < BW_TERRAIN_LAYERS; i++) {
        const int64_t floats = matrix_floats(network, i, false);
        most_sums = bw_max(most_sums, floats);
        BW_TRY(bw_plan_buffer(plan, floats, sizeof(float), &network->values[i], error));
    }
    for (int32_t i = 0; i < CONVOLUTIONS; i++) {
        BW_TRY(bw_plan_buffer(plan, matrix_floats(network, i, true), sizeof(float),
                              &network->windows[i], error));
    }
    BW_TRY(bw_plan_buffer(plan, matrix_floats(network, BW_TERRAIN_LAST, false), sizeof(float),
                          &network->targets, error));
    bw_macros macros = macros_of(network);
    bw_macros_set(&macros, "GROUP", GROUP);
    for (int32_t i = 0; i < BW_COUNT(names); i++) {
        BW_TRY(bw_step_kernel(step, "terrain/training.cl", &macros, names[i], &step->kernels[i],
                              error));
    }
    BW_TRY(bw_layers_create(&network->layers, step, BW_SCALED_TANH, most_sums, error));
    return bw_gradient_create(
        &network->gradient, plan, network->parameter_count,
        bw_layers_parts(&network->layers, places[1] * network->batch, network->parameter_count),
        bw_layers_cost_parts(network->sizes.classes, network->batch), error);
}

/* The second layer's outputs, read with a pitch of one batch, are the hidden layer's inputs. */
static bw_layer_work work_of(const bw_terrain_gradient *network, int32_t layer)
{
    const bw_terrain_batch *call = &network->call;
    const int64_t samples = places[layer] * network->batch;
    bw_buffer *inputs = layer < CONVOLUTIONS ? network->windows[layer] : network->values[layer - 1];
    bw_layer_work work = {.layer = network->stack.layers[layer],
                          .parameters = call->parameters,
                          .inputs = {.buffer = inputs, .pitch = samples},
                          .outputs = {.buffer = network->values[layer], .pitch = samples},
                          .samples = samples};
    if (layer == BW_TERRAIN_LAST && call->outputs) {
        work.outputs = (bw_matrix){call->outputs, call->first, call->output_pitch, false};
    }
    return work;
}

static bw_status move_windows(const bw_terrain_gradient *network, int32_t way, bw_error *error)
{
    const int64_t floats = matrix_floats(network, way == UNFOLD, way == UNFOLD);
    return BW_LAUNCH(&network->step, network->step.kernels[way], bw_divide_up(floats, GROUP), GROUP,
                     error, BW_BUFFER(network->values[0]), BW_INT(network->batch),
                     BW_BUFFER(network->windows[1]));
}

static bw_status go_back(const bw_terrain_gradient *network, bw_error *error)
{
    /* A batch is too few samples to split, so the other parts stay zero for the last two layers. */
    bw_gradient first_part = network->gradient;
    first_part.parts = 1;
    bw_layer_work work = work_of(network, BW_TERRAIN_LAST);
    const bw_matrix targets = {.buffer = network->targets, .pitch = network->batch};
    BW_TRY(bw_layers_compare(&network->layers, &work, targets, &network->gradient, false, error));
    for (int32_t i = BW_TERRAIN_LAST; i >= 0; i--) {
        work = work_of(network, i);
        BW_TRY(i == 0 ? move_windows(network, FOLD, error) : BW_OK);
        BW_TRY(bw_layers_gradient(&network->layers, &work,
                                  i < CONVOLUTIONS ? &network->gradient : &first_part, false,
                                  error));
        BW_TRY(i > 0 ? bw_layers_backward(&network->layers, &work, error) : BW_OK);
    }
    return BW_OK;
}

static bw_status launch_portable(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    const bw_terrain_gradient *network = (bw_terrain_gradient *)step;
    const bw_terrain_batch *call = &network->call;
    BW_TRY(BW_LAUNCH(step, step->kernels[CUT_WINDOWS],
                     bw_divide_up(matrix_floats(network, 0, true), GROUP), GROUP, error,
                     BW_BUFFER(call->atlas), BW_BUFFER(call->picks), BW_INT(call->first),
                     BW_INT(network->batch), BW_INT(network->sizes.classes),
                     BW_BUFFER(network->windows[0]), BW_BUFFER(network->targets)));
    for (int32_t i = 0; i < BW_TERRAIN_LAYERS; i++) {
        const bw_layer_work work = work_of(network, i);
        BW_TRY(i == 1 ? move_windows(network, UNFOLD, error) : BW_OK);
        BW_TRY(bw_layers_forward(&network->layers, &work, i > 0 && i < BW_TERRAIN_LAST, error));
    }
    return call->outputs ? BW_OK : go_back(network, error);
}

static const bw_variant variants[] = {
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .prepare = prepare_cpu,
     .launch = launch_cpu,
     .tunables = {{"MOST_LANES", {16, 8}}}},
    {.name = "data",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .default_on = BW_GPU,
     .prepare = prepare_portable,
     .launch = launch_portable,
     .tunables = {{"TILE_ROWS", {16, 32}}}},
    {.name = "blas",
     .strategy = BW_BLAS,
     .runs_on = BW_ANY,
     .prepare = prepare_portable,
     .launch = launch_portable},
};

static bw_shape shape(const bw_step *step)
{
    const bw_terrain_gradient *network = (const bw_terrain_gradient *)step;
    return (bw_shape){{{"batch", network->batch}, {"parameters", network->parameter_count}}};
}

const bw_operation bw_terrain_gradient_operation = {"terrain_gradient", variants,
                                                    BW_COUNT(variants), shape};

bw_status bw_terrain_gradient_create(bw_terrain_gradient *network, bw_plan *plan,
                                     const bw_terrain_sizes *sizes, int32_t batch, bw_error *error)
{
    *network =
        (bw_terrain_gradient){.sizes = *sizes, .batch = batch, .stack.count = BW_TERRAIN_LAYERS};
    for (int32_t i = 0; i < BW_TERRAIN_LAYERS; i++) {
        network->stack.layers[i] =
            bw_layer_append(bw_terrain_width(sizes, i) * (i < BW_TERRAIN_LAST ? WINDOW_AREA : 1),
                            bw_terrain_width(sizes, i + 1), &network->parameter_count);
    }
    return bw_step_create(&network->step, plan, &bw_terrain_gradient_operation, error);
}

static void exchange(const bw_terrain_gradient *network, const bw_terrain_model *model, float *flat,
                     bool to_model)
{
    for (int32_t i = 0; i < BW_TERRAIN_LAYERS; i++) {
        const bw_layer *layer = &network->stack.layers[i];
        const bw_terrain_layer *own = &model->layers[i];
        for (int64_t output = 0; output < layer->outputs; output++) {
            for (int64_t input = 0; input <= layer->inputs; input++) {
                const int64_t weight = i < CONVOLUTIONS
                                           ? input % own->inputs * WINDOW_AREA + input / own->inputs
                                           : input;
                float *kept = input < layer->inputs ? &own->weights[output * layer->inputs + weight]
                                                    : &own->biases[output];
                float *packed = &flat[layer->offset + output * layer->pitch + input];
                *(to_model ? kept : packed) = *(to_model ? packed : kept);
            }
        }
    }
}

void bw_terrain_flatten(const bw_terrain_gradient *network, const bw_terrain_model *model,
                        float *flat)
{
    exchange(network, model, flat, false);
}

void bw_terrain_unflatten(const bw_terrain_gradient *network, const float *flat,
                          bw_terrain_model *model)
{
    exchange(network, model, (float *)flat, true);
}

/* Going back takes a product for every layer's gradient, and one for all but the first's inputs. */
static void count_work(const bw_terrain_gradient *network, bool back)
{
    double flops = 0;
    for (int32_t i = 0; i < BW_TERRAIN_LAYERS; i++) {
        const bw_layer *layer = &network->stack.layers[i];
        flops +=
            2.0 * (double)places[i] * layer->inputs * layer->outputs * (1 + back * (i ? 2 : 1));
    }
    const double pattern = BW_TERRAIN_PATTERN * BW_TERRAIN_PATTERN * network->sizes.channels;
    bw_step_count(&network->step, flops * network->batch,
                  sizeof(float) *
                      (pattern * network->batch + (double)network->parameter_count * (1 + back)));
}

bw_status bw_terrain_gradient_enqueue(bw_terrain_gradient *network, const bw_terrain_batch *call,
                                      bw_error *error)
{
    network->call = *call;
    count_work(network, !call->outputs);
    return network->step.variant->launch(&network->step, NULL, error);
}
