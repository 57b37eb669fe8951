#include "src/ops/codec.h"

#include "host/context.h"
#include "host/rasters/raster.h"
#include "src/ops/list.h"

#include <math.h>

/* On a CPU. A batch's rows have a margin on either side, and a work-item's are kept apart from the
 * next one's. */
enum { LEAST_BATCH = 64, MOST_BATCH = 256, BATCH_FLOATS = 8192, MARGIN = 16, ROWS_APART = 32 };
enum { BLOCKS_PER_CORE = 8, MOST_BLOCK_PIXELS = 8192 };

enum { GROUP = 128, WRAP_SLACK = 4096 };

static int32_t outputs_of(const bw_codec *codec)
{
    return codec->size.stack.layers[BW_CODEC_LAYERS - 1].outputs;
}

static size_t result_size(const bw_codec *codec)
{
    return codec->size.decodes ? sizeof(float) : sizeof(uint16_t);
}

static int64_t products_of(const bw_stack *stack)
{
    int64_t products = 0;
    for (int32_t i = 0; i < stack->count; i++) {
        products += (stack->layers[i].inputs + INT64_C(1)) * stack->layers[i].outputs;
    }
    return products;
}

static bw_status create_sums(bw_codec *codec, int64_t blocks, int64_t parts, bw_error *error)
{
    codec->sum_parts = parts;
    return bw_plan_mirrored_buffer(codec->pass.step.plan, blocks * 2 * parts, sizeof(float),
                                   (void *)&codec->sums, &codec->sum_buffer, error);
}

static int64_t batch_rows(const bw_codec *codec)
{
    const bw_stack *stack = &codec->size.stack;
    return stack->layers[0].inputs + 1 + bw_stack_rows_before(stack, stack->count);
}

static int64_t batch_pitch(const bw_codec *codec)
{
    return codec->batch + 3 * (int64_t)MARGIN;
}

static int64_t item_floats(const bw_codec *codec)
{
    return (batch_rows(codec) + ROWS_APART) * batch_pitch(codec);
}

/* It doesn't depend on --threads, and so neither do the sums. */
static int64_t least_blocks(const bw_codec *codec)
{
    return BLOCKS_PER_CORE * (int64_t)codec->pass.step.plan->context->all_compute_units;
}

static bw_status prepare_cpu(bw_step *step, bool winograd, bw_error *error)
{
    bw_codec *codec = (bw_codec *)step;
    codec->batch =
        bw_clamp(bw_power_of_two(BATCH_FLOATS / batch_rows(codec)), LEAST_BATCH, MOST_BATCH);
    BW_TRY(bw_plan_zeroed_buffer(step->plan,
                                 bw_step_device(step)->compute_units * item_floats(codec),
                                 sizeof(float), &codec->scratch, error));
    BW_TRY(bw_plan_zeroed_buffer(step->plan, 1, sizeof(int32_t), &codec->taken, error));
    BW_TRY(create_sums(
        codec, bw_max(least_blocks(codec), bw_divide_up(codec->pass.max_pixels, MOST_BLOCK_PIXELS)),
        BW_CPU_SUM_PARTS, error));
    bw_macros macros = bw_cube_macros(codec->pass.cube);
    bw_macros_set(&macros, "ACTIVATION", BW_SIGMOID);
    bw_macros_set(&macros, "WINOGRAD", winograd);
    bw_macros_set(&macros, "DECODES", codec->size.decodes);
    bw_macros_set(&macros, "MOST_BATCH", MOST_BATCH);
    bw_macros_set(&macros, "MARGIN", MARGIN);
    return bw_step_kernel(step, "codec/codec_cpu.cl", &macros, "code", &step->kernels[0], error);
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
    bw_codec *codec = (bw_codec *)step;
    bw_cube_view view = bw_cube_view_of(codec->pass.cube, region);
    /* Lines that follow each other are one, which has fewer ends. */
    if (view.line_stride == view.samples * view.sample_stride &&
        view.line_places == view.samples * view.sample_places) {
        view.samples = view.pixels;
    }
    const int64_t block_pixels =
        bw_min(bw_round_up(bw_divide_up(view.pixels, least_blocks(codec)), LEAST_BATCH),
               MOST_BLOCK_PIXELS);
    codec->blocks = bw_divide_up(view.pixels, block_pixels);
    return BW_LAUNCH(
        step, step->kernels[0], bw_min(codec->blocks, bw_step_device(step)->compute_units), 1,
        error, BW_CUBE_ARGUMENTS(codec->pass.cube, region, view), BW_STRUCT(codec->size.stack),
        BW_BUFFER(codec->call.parameters), BW_BUFFER(codec->scratch), BW_INT(item_floats(codec)),
        BW_INT(batch_pitch(codec)), BW_INT(codec->batch), BW_BUFFER(codec->results),
        BW_BUFFER(codec->plane_buffer), BW_STRUCT(codec->target), BW_BUFFER(codec->taken),
        BW_INT(block_pixels), BW_BUFFER(codec->sum_buffer));
}

static bw_status prepare_portable(bw_step *step, bw_error *error)
{
    enum { SCRATCH_FLOATS = 16 << 20 };
    bw_codec *codec = (bw_codec *)step;
    bw_pass *pass = &codec->pass;
    const int64_t rows = bw_stack_rows_before(&codec->size.stack, codec->size.stack.count);
    pass->max_pixels = bw_min(pass->max_pixels, SCRATCH_FLOATS / rows);
    bw_pass_limit(pass, rows);
    BW_TRY(bw_unpacked_create(&codec->unpacked, pass, 0, 1, error));
    const int64_t floats = rows * codec->unpacked.pitch;
    BW_TRY(bw_plan_buffer(step->plan, floats, sizeof(float), &codec->scratch, error));
    BW_TRY(bw_layers_create(&codec->layers, step, BW_SIGMOID, floats, error));
    BW_TRY(create_sums(codec, bw_divide_up(pass->max_pixels, GROUP), 1, error));
    bw_macros macros = {""};
    bw_macros_set(&macros, "GROUP", GROUP);
    bw_macros_set(&macros, "DECODES", codec->size.decodes);
    return bw_kernel_get(step->plan->context, "codec/place.cl", macros.text, "place_results",
                         &step->kernels[0], error);
}

static bw_status launch_portable(bw_step *step, const bw_region *region, bw_error *error)
{
    bw_codec *codec = (bw_codec *)step;
    const bw_stack *stack = &codec->size.stack;
    const bw_cube_view view = bw_cube_view_of(codec->pass.cube, region);
    const int64_t pitch = codec->unpacked.pitch;
    const int32_t last = stack->count - 1;
    BW_TRY(bw_unpacked_fill(&codec->unpacked, &codec->pass, region, error));
    bw_matrix inputs = {codec->unpacked.matrix, 0, pitch, false};
    for (int32_t i = 0; i <= last; i++) {
        const bw_matrix outputs = {codec->scratch, bw_stack_rows_before(stack, i) * pitch, pitch,
                                   false};
        const bw_layer_work work = {stack->layers[i], codec->call.parameters, inputs, outputs,
                                    view.pixels};
        BW_TRY(bw_layers_forward(&codec->layers, &work, i < last, error));
        inputs = outputs;
    }
    codec->blocks = bw_divide_up(view.pixels, GROUP);
    return BW_LAUNCH(step, step->kernels[0], codec->blocks, GROUP, error, BW_STRUCT(view),
                     BW_BUFFER(codec->unpacked.matrix), BW_BUFFER(codec->scratch), BW_INT(pitch),
                     BW_INT(bw_stack_rows_before(stack, BW_CODEC_LAYERS - 1)),
                     BW_INT(outputs_of(codec)),
                     BW_INT(last < BW_CODEC_LAYERS ? 0 : bw_stack_rows_before(stack, last)),
                     BW_BUFFER(codec->results), BW_BUFFER(codec->plane_buffer),
                     BW_STRUCT(codec->target), BW_BUFFER(codec->sum_buffer));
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
    const bw_codec *codec = (const bw_codec *)step;
    return (bw_shape){
        {{"pixels", codec->pass.cube->pixels}, {"weights", products_of(&codec->size.stack)}}};
}

const bw_operation bw_codec_operation = {"codec", variants, BW_COUNT(variants), shape};

bw_status bw_codec_create(bw_codec *codec, bw_cube *cube, const bw_codec_size *size,
                          bw_error *error)
{
    enum { WINDOW_BYTES = 16 << 20 };
    *codec = (bw_codec){.size = *size};
    bw_plan *plan = cube->source.plan;
    bw_pass *pass = &codec->pass;
    BW_TRY(bw_plan_table(plan, size->planes, outputs_of(codec), sizeof *size->planes,
                         &codec->plane_buffer, error));
    BW_TRY(bw_pass_create(pass, cube, &bw_codec_operation, products_of(&size->stack), error));
    const bw_device_info *device = &plan->context->info;
    const int64_t pixel_bytes = size->plane_count * (int64_t)result_size(codec);
    if (device->shares_host_memory &&
        cube->pixels * pixel_bytes + WRAP_SLACK <= device->max_allocation) {
        return BW_OK;
    }
    pass->max_pixels = bw_min(pass->max_pixels, WINDOW_BYTES / pixel_bytes);
    bw_pass_limit(pass, size->plane_count);
    return bw_plan_buffer(plan, pass->max_pixels, (size_t)pixel_bytes, &codec->window, error);
}

/* Kernels fill the window with dense planes of the region, which are then copied out. */
static bw_status launch_through_window(bw_codec *codec, bw_region region, bw_error *error)
{
    bw_step *step = &codec->pass.step;
    const bw_rectangle lines = codec->call.lines;
    const bool down = codec->pass.cube->source.transposed;
    const int64_t line = region.first_line - (down ? lines.left : lines.top);
    const bw_rectangle place =
        down ? (bw_rectangle){region.first_sample, line, region.samples, region.lines}
             : (bw_rectangle){line, region.first_sample, region.lines, region.samples};
    region.place = 0;
    region.line_places = down ? 1 : place.columns;
    region.sample_places = down ? place.columns : 1;
    codec->results = codec->window;
    codec->target.plane_stride = bw_area(place);
    BW_TRY(step->variant->launch(step, &region, error));
    for (int32_t i = 0; i < outputs_of(codec); i++) {
        const int32_t plane = codec->size.planes[i];
        const bw_raster part = bw_raster_part(&codec->call.result, place, plane, 1);
        const bw_window window = {codec->window, plane * bw_area(place), place.columns, 0};
        BW_TRY(bw_plan_copy_part(step->plan, &part, window, false, error));
    }
    return BW_OK;
}

static bw_status visit(void *user, const bw_region *region, bw_error *error)
{
    bw_codec *codec = user;
    bw_step *step = &codec->pass.step;
    BW_TRY(codec->window ? launch_through_window(codec, *region, error)
                         : step->variant->launch(step, region, error));
    const int64_t parts = codec->sum_parts, count = codec->blocks * 2 * parts;
    BW_TRY(bw_plan_read(step->plan, codec->sum_buffer, codec->sums, count, sizeof(float), error));
    double valid = 0, squares = 0;
    for (const float *row = codec->sums; row < codec->sums + count; row += 2 * parts) {
        for (int64_t part = 0; part < parts; part++) {
            valid += row[part];
            squares += row[parts + part];
        }
    }
    codec->valid_pixels += valid;
    codec->squared_errors += squares;
    const bw_cube *cube = codec->pass.cube;
    const int64_t bytes =
        cube->bands * cube->source.sample_size + outputs_of(codec) * (int64_t)result_size(codec);
    bw_step_count(step, 2 * valid * (double)products_of(&codec->size.stack),
                  (double)(bw_region_pixels(region) * bytes));
    return BW_OK;
}

static bw_status pass_over(bw_codec *codec, bw_error *error)
{
    return bw_source_pass_part(&codec->pass.cube->source,
                               codec->size.decodes ? "decoding" : "encoding", codec->call.lines,
                               BW_EVERY_PIXEL, codec->pass.max_pixels, visit, codec, error);
}

static bw_status pass_in_place(bw_codec *codec, bw_error *error)
{
    bw_plan *plan = codec->pass.step.plan;
    bw_context *context = plan->context;
    const bw_raster *result = &codec->call.result;
    const size_t bytes = (size_t)bw_raster_bytes(result);
    size_t offset = 0;
    BW_TRY(context->backend->buffer_wrap(context->device, result->data, bytes, true,
                                         &codec->results, &offset, error));
    codec->target.offset = (int64_t)(offset / result_size(codec));
    codec->target.plane_stride = bw_area(codec->call.lines);
    bw_status status = pass_over(codec, error);
    if (status == BW_OK) {
        status = bw_plan_read_from(plan, codec->results, (int64_t)offset, result->data,
                                   (int64_t)bytes, 1, error);
    } else {
        bw_context_wait(context, NULL);
    }
    context->backend->buffer_destroy(context->device, codec->results);
    return status;
}

static void blank_other_planes(const bw_codec *codec)
{
    const bw_raster *result = &codec->call.result;
    const int64_t pixels = result->rows * result->columns;
    for (int32_t plane = 0, used = 0; plane < codec->size.plane_count; plane++) {
        if (used < outputs_of(codec) && codec->size.planes[used] == plane) {
            used++;
            continue;
        }
        for (int64_t pixel = 0; pixel < pixels; pixel++) {
            ((float *)result->data)[plane * pixels + pixel] = NAN;
        }
    }
}

bw_status bw_codec_run(bw_codec *codec, const bw_codec_call *call, bw_error *error)
{
    codec->call = *call;
    codec->target =
        (bw_codec_results){.low = (float)call->low, .range = (float)(call->high - call->low)};
    BW_TRY(codec->window ? pass_over(codec, error) : pass_in_place(codec, error));
    blank_other_planes(codec);
    return BW_OK;
}
