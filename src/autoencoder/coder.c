/* Encoding and decoding. A region is unpacked into a matrix, and goes through half of the network.
 * Its codes then go through the other half, which measures their error. */
#include "host/context.h"
#include "host/hash.h"
#include "host/job.h"
#include "host/rasters/raster.h"
#include "host/rasters/result.h"
#include "host/rasters/walk.h"
#include "src/autoencoder/jobs.h"
#include "src/autoencoder/network.h"
#include "src/ops/common/unpack.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { HALF = BW_AUTOENCODER_LAYERS / 2, CODE_STEPS = UINT16_MAX };

/* The widest matrix of a region: what a CPU's cache holds, and what fills a big GPU. */
enum { CPU_REGION_FLOATS = 1 << 19, GPU_REGION_FLOATS = 8 << 20 };

#define CODE_WORDS " of autoencoder "
#define CODE_NAME "code %d" CODE_WORDS "%016" PRIx64

struct bw_coder {
    bw_plan plan;
    const bw_autoencoder *model;
    bool encodes;
    bw_cube cube;
    bw_probe probe;
    bw_pass pass;
    bw_unpacked unpacked;
    bw_dense half, judge;
    int64_t parameter_count;
    int32_t outputs;
    bw_buffer *parameter_buffer, *output_buffer;
    float *parameters, *values, *flags;
    double *centre;
    bool unused[BW_MAX_BANDS]; /* of the cube's */

    bw_walk result;
    bw_coding_facts facts;
};

/* Its upper half is of the biases and the scale, and its lower of the weights. */
static uint64_t identity_of(const bw_autoencoder *model)
{
    bw_hash hashes[2] = {0};
    for (int32_t i = 0; i < BW_AUTOENCODER_LAYERS; i++) {
        const bw_autoencoder_layer *layer = &model->layers[i];
        const size_t bytes = (size_t)layer->outputs * sizeof(float);
        bw_hash_add(&hashes[0], layer->biases, bytes);
        bw_hash_add(&hashes[1], layer->weights, bytes * (size_t)layer->inputs);
    }
    bw_hash_add(&hashes[0], (const double[]){model->low, model->high}, 2 * sizeof(double));
    uint32_t upper = 0, lower = 0;
    memcpy(&upper, &hashes[0], sizeof upper);
    memcpy(&lower, &hashes[1], sizeof lower);
    return (uint64_t)upper << 32 | lower;
}

/* Bands that have lost encode's names are taken on trust. A name may end after the upper half. */
static bw_status check_names(const bw_autoencoder *model, const bw_raster *codes, const char *name,
                             bw_error *error)
{
    const uint64_t identity = identity_of(model);
    for (int32_t i = 0; codes->metadata.band_names && i < codes->bands; i++) {
        char own[64];
        const int length = snprintf(own, sizeof own, CODE_NAME, i + 1, identity);
        const char *given = codes->metadata.band_names[i];
        if (!given || !strstr(given, CODE_WORDS) ||
            strncmp(given, own, strnlen(given, (size_t)length)) == 0) {
            continue;
        }
        return strstr(given, strstr(own, CODE_WORDS))
                   ? BW_FAIL(error, BW_ERROR_DATA,
                             "%s: band %d is '%.60s': put the codes back in their order", name,
                             i + 1, given)
                   : BW_FAIL(error, BW_ERROR_DATA,
                             "%s was encoded with another model than %s, or that is damaged: "
                             "decode it with its own",
                             name, bw_autoencoder_name(model));
    }
    return BW_OK;
}

static bw_status check_codes(const bw_autoencoder *model, const bw_raster *codes, bw_error *error)
{
    BW_TRY(bw_raster_check(codes, "the codes", error));
    const char *name = bw_raster_name(codes, "the raster of codes");
    if (codes->bands != model->sizes.code) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s has %d bands, but %s makes codes of %d: give what encode wrote with it",
                       name, (int)codes->bands, bw_autoencoder_name(model), model->sizes.code);
    }
    if (!codes->metadata.gains && codes->type != BW_UINT16 && bw_sample_size(codes->type) <= 2) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: %s is too narrow for codes: give the uint16 that encode wrote", name,
                       bw_sample_type_name(codes->type));
    }
    return check_names(model, codes, name, error);
}

/* Codes mean the same in a file that has lost their gain and no-data value. */
static bw_raster view_of(const bw_coder *coder, const bw_raster *input)
{
    bw_raster view = *input;
    if (!coder->encodes && (input->type == BW_UINT16 || !input->metadata.gains)) {
        const double no_data = bw_raster_no_data(input);
        view.metadata = (bw_metadata){.has_no_data = true, .no_data = isnan(no_data) ? 0 : no_data};
    }
    return view;
}

/* Codes of another type than encode's may be its whole numbers, or lie from 0 to 1. */
static bw_status find_code_scale(bw_coder *coder, const bw_raster *codes, double *scale,
                                 bw_error *error)
{
    const bw_raster view = view_of(coder, codes);
    BW_TRY(check_codes(coder->model, codes, error));
    bw_probe_run(&coder->probe, &coder->cube, &view);
    *scale = codes->type == BW_UINT16 || coder->probe.level > 2 ? 1.0 / CODE_STEPS : 1;
    for (int32_t i = 0; i < codes->bands; i++) {
        const double value = coder->probe.typical[i];
        if (value < 0 || value * *scale > 1 + 1.0 / CODE_STEPS) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: band %d holds %g, which is no code: give what encode wrote",
                           bw_raster_name(codes, "the raster of codes"), i + 1, value);
        }
    }
    return BW_OK;
}

static bw_status create_half(bw_coder *coder, bw_dense *dense, bool encoder, bw_error *error)
{
    const bw_autoencoder_sizes *sizes = &coder->model->sizes;
    const bool on_cpu = coder->plan.context->info.device_class == BW_DEVICE_CPU;
    const int64_t floats = on_cpu ? CPU_REGION_FLOATS : GPU_REGION_FLOATS;
    const int64_t pixels = bw_round_up(floats / bw_max(sizes->bands, sizes->code), 128);
    bw_dense_size size = bw_network_size(coder->model, bw_min(pixels, coder->cube.pixels));
    coder->parameter_count = size.parameter_count;
    size.parameter_count = 0;
    size.masked = true;
    size.stack.count = HALF;
    for (int32_t i = 0; !encoder && i < HALF; i++) {
        size.stack.layers[i] = size.stack.layers[HALF + i];
    }
    return bw_dense_create(dense, &coder->plan, &size, error);
}

/* The outputs are followed by the row of ones that the decoder needs. */
static bw_status create_matrices(bw_coder *coder, bw_error *error)
{
    bw_plan *plan = &coder->plan;
    coder->pass = (bw_pass){
        .step = coder->half.step, .cube = &coder->cube, .max_pixels = coder->half.size.batch};
    BW_TRY(bw_unpacked_create(&coder->unpacked, &coder->pass, 0, 1, error));
    const int64_t pitch = coder->unpacked.pitch, floats = (coder->outputs + 1) * pitch;
    BW_TRY(BW_PLAN_ARRAY(plan, coder->flags, pitch, error));
    BW_TRY(BW_PLAN_ARRAY(plan, coder->values, floats, error));
    for (int64_t i = 0; i < floats; i++) {
        coder->values[i] = 1;
    }
    BW_TRY(bw_plan_table(plan, coder->values, floats, sizeof(float), &coder->output_buffer, error));
    BW_TRY(BW_PLAN_ARRAY(plan, coder->parameters, coder->parameter_count, error));
    return bw_plan_buffer(plan, coder->parameter_count, sizeof(float), &coder->parameter_buffer,
                          error);
}

typedef struct order {
    const bw_autoencoder *model;
    bw_coding coding;
    const bw_raster *input;
} order;

static bw_status prepare(void *job, const void *arguments, bw_error *error)
{
    bw_coder *coder = job;
    const order *given = arguments;
    const bw_raster *input = given->input;
    coder->model = given->model;
    coder->encodes = given->coding == BW_ENCODE;
    bw_plan *plan = &coder->plan;
    const bw_autoencoder *model = coder->model;
    const bool encodes = coder->encodes;
    BW_TRY(bw_autoencoder_check(model, error));
    BW_TRY(encodes ? bw_network_check_bands(model, input, error)
                   : check_codes(model, input, error));
    int32_t every_code[BW_MAX_CODE];
    for (int32_t i = 0; i < model->sizes.code; i++) {
        every_code[i] = i;
    }
    for (int32_t band = 0, used = 0; band < model->sizes.cube_bands; band++) {
        coder->unused[band] = used == model->sizes.bands || model->band_indices[used] != band;
        used += !coder->unused[band];
    }
    const int32_t inputs = encodes ? model->sizes.bands : model->sizes.code;
    coder->outputs = encodes ? model->sizes.code : model->sizes.bands;
    const bw_raster view = view_of(coder, input);
    BW_TRY(bw_cube_create_supplied(&coder->cube, plan, &view,
                                   encodes ? model->band_indices : every_code, inputs,
                                   (bw_supply){.read_once = true}, error));
    BW_TRY(bw_probe_create(&coder->probe, &coder->cube, error));
    BW_TRY(BW_PLAN_ARRAY(plan, coder->centre, inputs, error));
    BW_TRY(create_half(coder, &coder->half, encodes, error));
    BW_TRY(encodes ? create_half(coder, &coder->judge, false, error) : BW_OK);
    return create_matrices(coder, error);
}

bw_status bw_coder_create(bw_context *context, const bw_autoencoder *model, bw_coding coding,
                          const bw_raster *input, bw_coder **coder, bw_error *error)
{
    return bw_job_create(context, sizeof **coder, false, prepare, &(order){model, coding, input},
                         (void *)coder, error);
}

static bw_status describe_codes(const bw_coder *coder, bw_raster *codes, bw_error *error)
{
    const uint64_t identity = identity_of(coder->model);
    const char **names = bw_arena_zeroed(&codes->owned, codes->bands, sizeof *names);
    double *gains = bw_arena_zeroed(&codes->owned, codes->bands, sizeof *gains);
    bool made = names && gains;
    for (int32_t i = 0; made && i < codes->bands; i++) {
        gains[i] = 1.0 / CODE_STEPS;
        made = (names[i] = bw_arena_format(&codes->owned, CODE_NAME, i + 1, identity)) != NULL;
    }
    codes->metadata.band_names = names;
    codes->metadata.gains = gains;
    codes->metadata.has_no_data = true;
    return made ? BW_OK : BW_FAIL_MEMORY(error);
}

static bw_status describe_cube(const bw_coder *coder, bw_raster *cube, bw_error *error)
{
    const bw_autoencoder_sizes *sizes = &coder->model->sizes;
    const bool *bad = sizes->bands < sizes->cube_bands ? coder->unused : NULL;
    if (!BW_ARENA_KEEP(&cube->owned, bad, sizes->cube_bands, cube->metadata.bad_bands)) {
        return BW_FAIL_MEMORY(error);
    }
    return bw_autoencoder_copy_bands(&coder->model->metadata, sizes->cube_bands, &cube->metadata,
                                     &cube->owned, error);
}

static bw_sample_type result_type(const bw_coder *coder)
{
    return coder->encodes ? BW_UINT16 : BW_FLOAT32;
}

static int32_t result_planes(const bw_coder *coder)
{
    return coder->encodes ? coder->model->sizes.code : coder->model->sizes.cube_bands;
}

bw_status bw_coder_check_input(const bw_coder *coder, const bw_raster *input, bw_error *error)
{
    BW_TRY(bw_raster_check(input, "the input", error));
    const bw_raster view = view_of(coder, input);
    return bw_cube_check_frame(&coder->cube, &view, error);
}

bw_status bw_coder_result(const bw_coder *coder, const bw_raster *input, void *memory,
                          bw_raster *result, bw_error *error)
{
    *result = (bw_raster){0};
    BW_TRY(bw_coder_check_input(coder, input, error));
    bw_status status = bw_result_create(coder->plan.context, input, result_type(coder),
                                        result_planes(coder), memory, result, error);
    if (status == BW_OK) {
        status = coder->encodes ? describe_codes(coder, result, error)
                                : describe_cube(coder, result, error);
    }
    if (status != BW_OK) {
        bw_raster_release(result);
    }
    return status;
}

/* One line of one of the region's rows of outputs. */
static void place_line(const bw_coder *coder, const bw_region *region, int32_t row, int64_t line)
{
    const bw_autoencoder *model = coder->model;
    const float *flags = coder->flags + line * region->samples;
    const float *values = coder->values + row * coder->unpacked.pitch + line * region->samples;
    const int64_t plane = coder->encodes ? row : model->band_indices[row];
    const bw_raster *block = &coder->result.block;
    const bool down = coder->cube.source.transposed;
    const int64_t own_line =
        region->first_line + line - (down ? coder->result.place.left : coder->result.place.top);
    const int64_t step = down ? block->row_stride : 1, count = region->samples;
    const int64_t first = plane * block->band_stride + own_line * (down ? 1 : block->row_stride) +
                          region->first_sample * step;
    if (coder->encodes) {
        uint16_t *codes = (uint16_t *)block->data + first;
        for (int64_t i = 0; i < count; i++) {
            const float steps = values[i] * CODE_STEPS + 0.5F;
            codes[i * step] = (uint16_t)(flags[i] * (steps > 1 ? steps : 1));
        }
    } else {
        float *restored = (float *)block->data + first;
        const float low = (float)model->low, range = (float)(model->high - model->low);
        for (int64_t i = 0; i < count; i++) {
            restored[i * step] = low + range * values[i] + (flags[i] != 0 ? 0 : NAN);
        }
    }
}

static bw_status run_half(bw_coder *coder, bw_dense *dense, bw_dense_goal goal, bw_buffer *inputs,
                          bw_buffer *ends, int64_t pixels, bw_error *error)
{
    const bw_columns columns = {0, (int32_t)coder->unpacked.pitch, (int32_t)dense->block};
    const bw_dense_call call = {
        goal, coder->parameter_buffer, {inputs, columns}, {ends, columns}, .count = pixels};
    return bw_dense_enqueue(dense, &call, error);
}

/* `facts.error` gathers the cost. */
static bw_status code_region(void *user, const bw_region *region, bw_error *error)
{
    bw_coder *coder = user;
    bw_buffer *inputs = coder->unpacked.matrix, *outputs = coder->output_buffer;
    const int64_t pixels = bw_region_pixels(region), pitch = coder->unpacked.pitch;
    BW_TRY(bw_unpacked_fill(&coder->unpacked, &coder->pass, region, error));
    BW_TRY(run_half(coder, &coder->half, BW_DENSE_OUTPUTS, inputs, outputs, pixels, error));
    if (coder->encodes) {
        double cost = 0;
        BW_TRY(run_half(coder, &coder->judge, BW_DENSE_COST, outputs, inputs, pixels, error));
        BW_TRY(bw_dense_read_cost(&coder->judge, &cost, error));
        coder->facts.error += cost;
    }
    BW_TRY(bw_plan_read_from(&coder->plan, inputs, coder->cube.bands * pitch, coder->flags, pixels,
                             sizeof(float), error));
    BW_TRY(bw_plan_read(&coder->plan, outputs, coder->values, coder->outputs * pitch, sizeof(float),
                        error));
    for (int64_t i = 0; i < pixels; i++) {
        coder->facts.valid_pixels += coder->flags[i] != 0;
    }
    for (int32_t row = 0; row < coder->outputs; row++) {
        for (int64_t line = 0; line < region->lines; line++) {
            place_line(coder, region, row, line);
        }
    }
    return BW_OK;
}

static void blank_unused_bands(const bw_coder *coder, const bw_raster *block)
{
    for (int32_t band = 0; band < block->bands; band++) {
        for (int64_t row = 0; coder->unused[band] && row < block->rows; row++) {
            float *values =
                (float *)block->data + band * block->band_stride + row * block->row_stride;
            for (int64_t column = 0; column < block->columns; column++) {
                values[column] = NAN;
            }
        }
    }
}

static bw_status code_blocks(bw_coder *coder, bw_error *error)
{
    bw_source *source = &coder->cube.source;
    while (bw_walk_advance(&coder->result)) {
        const bw_rectangle place = coder->result.place;
        BW_TRY(bw_source_pass_part(source, coder->encodes ? "encoding" : "decoding", place,
                                   BW_EVERY_PIXEL, coder->pass.max_pixels, code_region, coder,
                                   error));
        if (!coder->encodes) {
            blank_unused_bands(coder, &coder->result.block);
        }
        bw_walk_write(&coder->result);
    }
    return BW_OK;
}

static void conclude(bw_coder *coder, const bw_raster *cube, const bw_raster *codes)
{
    const bw_autoencoder *model = coder->model;
    const bw_autoencoder_sizes *sizes = &model->sizes;
    bw_coding_facts *facts = &coder->facts;
    facts->error =
        coder->encodes ? bw_network_error(model, facts->error, facts->valid_pixels) : model->error;
    const double pixels = (double)coder->cube.pixels;
    const double cube_bytes = pixels * (double)cube->bands * (double)bw_sample_size(cube->type);
    const double code_bytes = pixels * sizes->code * (double)bw_sample_size(codes->type);
    const double weights =
        (sizes->code + 1.0) * sizes->hidden + (sizes->hidden + 1.0) * sizes->bands;
    facts->ratio = cube_bytes / code_bytes;
    facts->ratio_with_model = cube_bytes / (code_bytes + weights * sizeof(float));
}

static bw_status compute(bw_coder *coder, const bw_raster *input, const bw_raster *result,
                         bw_arena **scratch, bw_error *error)
{
    const bw_autoencoder *model = coder->model;
    const bool encodes = coder->encodes;
    double scale = 1 / (model->high - model->low);
    BW_TRY(encodes ? bw_network_check_frame(model, input, &coder->probe, error)
                   : find_code_scale(coder, input, &scale, error));
    for (int32_t band = 0; encodes && band < model->sizes.bands; band++) {
        coder->centre[band] = model->low;
    }
    BW_TRY(bw_cube_centre_scaled(&coder->cube, coder->centre, scale, error));
    bw_network_flatten(model, coder->parameters);
    BW_TRY(bw_plan_write(&coder->plan, coder->parameter_buffer, coder->parameters,
                         coder->parameter_count, sizeof(float), error));
    BW_TRY(bw_source_attach(&coder->cube.source, *input, error));
    BW_TRY(bw_walk_open(&coder->result, result,
                        bw_walk_strips(result, coder->cube.source.transposed), scratch, error));
    bw_step_begin(&coder->half.step);
    BW_TRY(bw_step_end(&coder->half.step, code_blocks(coder, error), error));
    conclude(coder, encodes ? input : result, encodes ? result : input);
    return isfinite(coder->facts.error)
               ? BW_OK
               : bw_cube_refuse_range(bw_raster_name(input, "the cube"), error);
}

bw_status bw_coder_run(bw_coder *coder, const bw_raster *input, const bw_raster *result,
                       bw_error *error)
{
    BW_TRY(bw_coder_check_input(coder, input, error));
    BW_TRY(bw_result_check(result, "the result", input, result_type(coder), result_planes(coder),
                           error));
    bw_arena *scratch = NULL;
    coder->facts = (bw_coding_facts){0};
    bw_run_begin(coder->plan.context);
    const bw_status status =
        bw_run_end(coder->plan.context, compute(coder, input, result, &scratch, error), error);
    bw_source_detach(&coder->cube.source);
    bw_arena_release(&scratch);
    return status;
}

const bw_coding_facts *bw_coder_latest_facts(const bw_coder *coder)
{
    return &coder->facts;
}

void bw_coder_destroy(bw_coder *coder)
{
    bw_job_destroy(coder);
}
