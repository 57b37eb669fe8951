/* Encoding and decoding: what an input must be, and what a result says of itself. */
#include "host/context.h"
#include "host/hash.h"
#include "host/job.h"
#include "host/rasters/raster.h"
#include "host/rasters/result.h"
#include "host/rasters/walk.h"
#include "src/autoencoder/jobs.h"
#include "src/autoencoder/network.h"
#include "src/ops/codec.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define CODE_WORDS " of autoencoder "
#define CODE_NAME "code %d" CODE_WORDS "%016" PRIx64

struct bw_coder {
    bw_plan plan;
    const bw_autoencoder *model;
    bool encodes, measures;
    bw_cube cube;
    bw_probe probe;
    bw_codec codec;
    bw_dense_size network;
    float *parameters;
    bw_buffer *parameter_buffer;
    bool loaded;       /* the device has those parameters */
    uint64_t identity; /* a decoder's: of those and of this scale */
    double low, high;
    double *centre;
    int32_t every_code[BW_MAX_CODE];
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
static bw_status check_names(const bw_coder *coder, const bw_raster *codes, const char *name,
                             bw_error *error)
{
    for (int32_t i = 0; codes->metadata.band_names && i < codes->bands; i++) {
        char own[64];
        const int length = snprintf(own, sizeof own, CODE_NAME, i + 1, coder->identity);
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
                             name, bw_autoencoder_name(coder->model));
    }
    return BW_OK;
}

static bw_status check_codes(const bw_coder *coder, const bw_raster *codes, bw_error *error)
{
    const bw_autoencoder *model = coder->model;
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
    return check_names(coder, codes, name, error);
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
    BW_TRY(check_codes(coder, codes, error));
    bw_probe_run(&coder->probe, &coder->cube, &view);
    *scale = codes->type == BW_UINT16 || coder->probe.level > 2 ? 1.0 / BW_CODE_STEPS : 1;
    for (int32_t i = 0; i < codes->bands; i++) {
        const double value = coder->probe.typical[i];
        if (value < 0 || value * *scale > 1 + 1.0 / BW_CODE_STEPS) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: band %d holds %g, which is no code: give what encode wrote",
                           bw_raster_name(codes, "the raster of codes"), i + 1, value);
        }
    }
    return BW_OK;
}

/* A model may change between runs. Comparing it is quicker than sending or hashing it again. */
static bw_status load_model(bw_coder *coder, bw_error *error)
{
    const bw_autoencoder *model = coder->model;
    const int32_t layers = coder->encodes ? coder->codec.size.stack.count : BW_AUTOENCODER_LAYERS;
    bool same = coder->loaded && coder->low == model->low && coder->high == model->high;
    for (int32_t i = 0; same && i < layers; i++) {
        same = bw_layer_is_in(coder->network.stack.layers[i], model->layers[i].weights,
                              model->layers[i].biases, coder->parameters);
    }
    if (same) {
        return BW_OK;
    }
    coder->loaded = false;
    coder->identity = coder->encodes ? 0 : identity_of(model);
    coder->low = model->low;
    coder->high = model->high;
    bw_network_flatten(model, coder->parameters);
    BW_TRY(bw_plan_write(&coder->plan, coder->parameter_buffer, coder->parameters,
                         coder->network.parameter_count, sizeof(float), error));
    BW_TRY(bw_context_wait(coder->plan.context, error));
    coder->loaded = true;
    return BW_OK;
}

static int32_t result_planes(const bw_coder *coder)
{
    return coder->encodes ? coder->model->sizes.code : coder->model->sizes.cube_bands;
}

static bw_status create_codec(bw_coder *coder, bw_error *error)
{
    bw_codec_size size = {.stack = coder->network.stack,
                          .decodes = !coder->encodes,
                          .planes = coder->encodes ? coder->every_code : coder->model->band_indices,
                          .plane_count = result_planes(coder)};
    size.stack.count = coder->measures ? BW_AUTOENCODER_LAYERS : BW_CODEC_LAYERS;
    for (int32_t i = 0; size.decodes && i < BW_CODEC_LAYERS; i++) {
        size.stack.layers[i] = size.stack.layers[BW_CODEC_LAYERS + i];
    }
    return bw_codec_create(&coder->codec, &coder->cube, &size, error);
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
    if ((unsigned)given->coding > BW_ENCODE_WITH_ERROR) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "the coding is unknown");
    }
    coder->model = given->model;
    coder->measures = given->coding == BW_ENCODE_WITH_ERROR;
    coder->encodes = given->coding == BW_ENCODE || coder->measures;
    bw_plan *plan = &coder->plan;
    const bw_autoencoder *model = coder->model;
    const bool encodes = coder->encodes;
    BW_TRY(bw_autoencoder_check(model, error));
    BW_TRY(bw_context_require_device(plan->context, error));
    coder->network = bw_network_size(model, 0);
    BW_TRY(bw_plan_mirrored_buffer(plan, coder->network.parameter_count, sizeof(float),
                                   (void *)&coder->parameters, &coder->parameter_buffer, error));
    BW_TRY(load_model(coder, error));
    BW_TRY(encodes ? bw_network_check_bands(model, input, error)
                   : check_codes(coder, input, error));
    for (int32_t i = 0; i < model->sizes.code; i++) {
        coder->every_code[i] = i;
    }
    for (int32_t band = 0, used = 0; band < model->sizes.cube_bands; band++) {
        coder->unused[band] = used == model->sizes.bands || model->band_indices[used] != band;
        used += !coder->unused[band];
    }
    const int32_t inputs = encodes ? model->sizes.bands : model->sizes.code;
    const bw_raster view = view_of(coder, input);
    BW_TRY(bw_cube_create_supplied(&coder->cube, plan, &view,
                                   encodes ? model->band_indices : coder->every_code, inputs,
                                   (bw_supply){.read_once = true}, error));
    BW_TRY(bw_probe_create(&coder->probe, &coder->cube, error));
    BW_TRY(BW_PLAN_ARRAY(plan, coder->centre, inputs, error));
    return create_codec(coder, error);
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
        gains[i] = 1.0 / BW_CODE_STEPS;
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

static bw_status code_blocks(bw_coder *coder, bw_error *error)
{
    bw_walk *walk = &coder->result;
    coder->codec.valid_pixels = coder->codec.squared_errors = 0;
    while (bw_walk_advance(walk)) {
        const bw_codec_call call = {coder->parameter_buffer, coder->low, coder->high, walk->place,
                                    walk->block};
        BW_TRY(bw_codec_run(&coder->codec, &call, error));
        bw_walk_write(walk);
    }
    return BW_OK;
}

static void conclude(bw_coder *coder, const bw_raster *cube, const bw_raster *codes)
{
    const bw_autoencoder *model = coder->model;
    const bw_autoencoder_sizes *sizes = &model->sizes;
    bw_coding_facts *facts = &coder->facts;
    facts->valid_pixels = (int64_t)coder->codec.valid_pixels;
    const double measured = coder->codec.squared_errors / coder->codec.valid_pixels / sizes->bands;
    facts->error = coder->measures ? measured : coder->encodes ? NAN : model->error;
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
    BW_TRY(load_model(coder, error));
    BW_TRY(encodes ? bw_network_check_frame(model, input, &coder->probe, error)
                   : find_code_scale(coder, input, &scale, error));
    for (int32_t band = 0; encodes && band < model->sizes.bands; band++) {
        coder->centre[band] = model->low;
    }
    BW_TRY(bw_cube_centre_scaled(&coder->cube, coder->centre, scale, error));
    BW_TRY(bw_source_attach(&coder->cube.source, *input, error));
    BW_TRY(bw_walk_open(&coder->result, result,
                        bw_walk_strips(result, coder->cube.source.transposed), scratch, error));
    bw_step_begin(&coder->codec.pass.step);
    BW_TRY(bw_step_end(&coder->codec.pass.step, code_blocks(coder, error), error));
    conclude(coder, encodes ? input : result, encodes ? result : input);
    return isfinite(coder->codec.squared_errors)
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
