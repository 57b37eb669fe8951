/* The variants that compute a layer at a time: of separate patterns, by a kernel or the library's
 * GEMM, or of the whole window. */
#include "src/ops/terrain/variants.h"

/* The step's kernels. A layer has a kernel for narrow or for wide chunks, or else goes to a GEMM.
 */
enum { CUT, NARROW, WIDE, UNFOLD = NARROW, ACTIVATE = WIDE };

enum { SIMPLE_GROUP = 64, NARROW_CHUNK = 8, WIDE_CHUNK = 20, CPU_PLACES = 16 };

/* What a CPU's last cache holds. */
#define CPU_FLOATS (INT64_C(2) << 20)

typedef struct network {
    bw_terrain_sweep layers[BW_TERRAIN_LAYERS];
} network;

static bool uses_gemm(const bw_terrain *terrain)
{
    return terrain->step.variant->strategy == BW_BLAS;
}

/* Places of a layer's maps: `apart` pixels from one to the next. */
typedef struct lattice {
    int32_t rows, columns, apart;
} lattice;

/* The lattice on which the layer before must be known, if this one's taps are so many pixels apart.
 */
static lattice lattice_before(lattice after, int32_t tap)
{
    const int32_t apart = after.apart % tap == 0 ? tap : after.apart % 2 == 0 ? 2 : 1;
    const int32_t reach = (BW_KERNEL_SIDE - 1) * tap;
    return (lattice){((after.rows - 1) * after.apart + reach) / apart + 1,
                     ((after.columns - 1) * after.apart + reach) / apart + 1, apart};
}

/* Separate patterns are so many windows, each of a single cell. */
static network network_of(const bw_terrain *terrain, const bw_terrain_tile *tile)
{
    const bw_terrain_sizes *sizes = &terrain->sizes;
    const bool dense = bw_terrain_is_dense(terrain);
    const int32_t patterns = dense ? 1 : tile->plane;
    lattice after = dense ? (lattice){tile->rows, tile->columns, tile->stride} : (lattice){1, 1, 4};
    network all;
    for (int32_t i = BW_TERRAIN_LAST; i >= 0; i--) {
        const bool last = i == BW_TERRAIN_LAST, from_window = dense && i == 0;
        const int32_t tap = 1 << i, places = after.rows * after.columns * patterns;
        const lattice before = last ? after : lattice_before(after, tap);
        const int32_t column = from_window ? 4 : patterns;
        const int32_t row = column * (from_window ? tile->window_pitch : before.columns);
        all.layers[i] = (bw_terrain_sweep){.inputs = bw_terrain_width(sizes, i),
                                           .outputs = bw_terrain_width(sizes, i + 1),
                                           .side = last ? 1 : BW_KERNEL_SIDE,
                                           .places = places,
                                           .columns = after.columns,
                                           .patterns = patterns,
                                           .row_step = after.apart / before.apart * row,
                                           .column_step = after.apart / before.apart * column,
                                           .tap_row = tap / before.apart * row,
                                           .tap_column = tap / before.apart * column,
                                           .input_plane = from_window ? 1 : before.rows * row,
                                           .output_plane = last ? tile->plane : places};
        after = before;
    }
    return all;
}

static int64_t depth_of(const bw_terrain_sweep *layer)
{
    return (int64_t)layer->inputs * layer->side * layer->side;
}

/* The other layers' inputs are matrices as they lie. */
static int64_t unfolded_floats(const network *all)
{
    const bw_terrain_sweep *first = &all->layers[BW_TERRAIN_FIRST],
                           *second = &all->layers[BW_TERRAIN_SECOND];
    return bw_max(depth_of(first) * first->places, depth_of(second) * second->places);
}

static bw_terrain_demand demand(const bw_terrain *terrain, const bw_terrain_tile *tile)
{
    /* Larger tiles are too much in any case, and would overflow a sweep's numbers. */
    if (tile->plane > INT32_MAX / (BW_PATTERN_SIDE * BW_PATTERN_SIDE)) {
        return (bw_terrain_demand){.multiplications = INT64_MAX};
    }
    const network all = network_of(terrain, tile);
    bw_terrain_demand total = {.floats = uses_gemm(terrain) ? unfolded_floats(&all) : 0};
    for (const bw_terrain_sweep *layer = all.layers; layer < all.layers + BW_TERRAIN_LAYERS;
         layer++) {
        total.multiplications =
            bw_max(total.multiplications, depth_of(layer) * layer->outputs * layer->places);
        total.floats += (int64_t)layer->inputs * layer->input_plane;
    }
    total.multiplications =
        bw_terrain_on_cpu(terrain) && total.floats > CPU_FLOATS ? INT64_MAX : total.multiplications;
    return total;
}

static int32_t chunk_of(int32_t outputs)
{
    return outputs <= 2 * NARROW_CHUNK ? NARROW_CHUNK : WIDE_CHUNK;
}

static int32_t kernel_of(int32_t chunk)
{
    return chunk == NARROW_CHUNK ? NARROW : WIDE;
}

static bw_status prepare_layer(bw_terrain *terrain, int32_t index, bw_error *error)
{
    bw_step *step = &terrain->step;
    const bw_terrain_layer *layer = &terrain->model->layers[index];
    if (uses_gemm(terrain)) {
        BW_TRY(bw_plan_table(step->plan, layer->biases, layer->outputs, sizeof(float),
                             &terrain->biases[index], error));
        return bw_plan_table(step->plan, layer->weights, layer->outputs * bw_terrain_fan_in(layer),
                             sizeof(float), &terrain->weights[index], error);
    }
    const int32_t chunk = chunk_of(layer->outputs);
    bw_macros macros = {""};
    bw_macros_set(&macros, "CHUNK", chunk);
    BW_TRY(bw_terrain_pack(terrain, index, chunk, false, error));
    return bw_step_kernel(step,
                          bw_terrain_on_cpu(terrain) ? "terrain/classify/layer_cpu.cl"
                                                     : "terrain/classify/layer.cl",
                          &macros, "compute_layer", &step->kernels[kernel_of(chunk)], error);
}

bw_status bw_terrain_prepare_layers(bw_step *step, bw_error *error)
{
    bw_terrain *terrain = (bw_terrain *)step;
    bw_plan *plan = step->plan;
    BW_TRY(bw_terrain_prepare_tiles(terrain, demand, error));
    const network all = network_of(terrain, &terrain->largest);
    const bool dense = bw_terrain_is_dense(terrain);
    terrain->inputs[0] = terrain->window.source;
    for (int32_t i = 0; i < BW_TERRAIN_LAYERS; i++) {
        if (i > 0 || !dense) {
            BW_TRY(bw_plan_buffer(plan, (int64_t)all.layers[i].inputs * all.layers[i].input_plane,
                                  sizeof(float), &terrain->inputs[i], error));
        }
        BW_TRY(prepare_layer(terrain, i, error));
    }
    if (!dense) {
        bw_macros macros = bw_terrain_window_macros(terrain);
        bw_macros_set(&macros, "GROUP", SIMPLE_GROUP);
        BW_TRY(bw_kernel_get(plan->context, "terrain/classify/cut.cl", macros.text, "cut_patterns",
                             &step->kernels[CUT], error));
    }
    if (!uses_gemm(terrain)) {
        return BW_OK;
    }
    bw_macros macros = {""};
    bw_macros_set(&macros, "GROUP", SIMPLE_GROUP);
    BW_TRY(bw_step_kernel(step, "terrain/classify/unfold.cl", &macros, "unfold",
                          &step->kernels[UNFOLD], error));
    BW_TRY(bw_step_kernel(step, "terrain/classify/unfold.cl", &macros, "activate_sums",
                          &step->kernels[ACTIVATE], error));
    return bw_plan_buffer(plan, unfolded_floats(&all), sizeof(float), &terrain->scratch, error);
}

static bw_status launch_gemm(const bw_terrain *terrain, int32_t index, bw_terrain_sweep layer,
                             bw_buffer *outputs, bw_error *error)
{
    const bw_step *step = &terrain->step;
    const int64_t groups = bw_divide_up(layer.places, SIMPLE_GROUP);
    const bool unfolds = index < BW_TERRAIN_HIDDEN;
    if (unfolds) {
        BW_TRY(BW_LAUNCH(step, step->kernels[UNFOLD], groups * layer.inputs, SIMPLE_GROUP, error,
                         BW_STRUCT(layer), BW_BUFFER(terrain->inputs[index]),
                         BW_BUFFER(terrain->scratch)));
    }
    const bw_gemm gemm = {
        .rows = layer.outputs,
        .columns = layer.places,
        .depth = depth_of(&layer),
        .left = {terrain->weights[index], .pitch = depth_of(&layer)},
        .right = {unfolds ? terrain->scratch : terrain->inputs[index], .pitch = layer.places},
        .product = {outputs, .pitch = layer.output_plane}};
    BW_TRY(bw_step_gemm(step, &gemm, error));
    return BW_LAUNCH(step, step->kernels[ACTIVATE], groups * layer.outputs, SIMPLE_GROUP, error,
                     BW_STRUCT(layer), BW_BUFFER(terrain->biases[index]), BW_BUFFER(outputs));
}

static bw_status launch_kernel(const bw_terrain *terrain, int32_t index, bw_terrain_sweep layer,
                               bw_buffer *outputs, bw_error *error)
{
    const bw_step *step = &terrain->step;
    const int32_t chunk = chunk_of(layer.outputs);
    const int32_t group = bw_terrain_on_cpu(terrain) ? 1 : bw_step_tunable(step, "GROUP");
    const int64_t places =
        bw_terrain_on_cpu(terrain) ? CPU_PLACES : (int64_t)group * bw_step_tunable(step, "PLACES");
    return BW_LAUNCH(step, step->kernels[kernel_of(chunk)],
                     bw_divide_up(layer.places, places) * bw_divide_up(layer.outputs, chunk), group,
                     error, BW_STRUCT(layer), BW_BUFFER(terrain->inputs[index]),
                     BW_BUFFER(terrain->weights[index]), BW_BUFFER(outputs));
}

bw_status bw_terrain_launch_layers(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    const bw_terrain *terrain = (bw_terrain *)step;
    const bw_terrain_tile *tile = &terrain->tile;
    if (!bw_terrain_is_dense(terrain)) {
        BW_TRY(BW_LAUNCH(step, step->kernels[CUT],
                         bw_divide_up((int64_t)BW_PATTERN_SIDE * tile->plane, SIMPLE_GROUP),
                         SIMPLE_GROUP, error, bw_terrain_window_argument(terrain), BW_STRUCT(*tile),
                         BW_BUFFER(terrain->inputs[0])));
    }
    const network all = network_of(terrain, tile);
    for (int32_t i = 0; i < BW_TERRAIN_LAYERS; i++) {
        bw_buffer *outputs = i == BW_TERRAIN_LAST ? terrain->outputs : terrain->inputs[i + 1];
        BW_TRY((uses_gemm(terrain) ? launch_gemm : launch_kernel)(terrain, i, all.layers[i],
                                                                  outputs, error));
    }
    return BW_OK;
}
