#include "src/models/autoencoder.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bw_status bw_autoencoder_check_sizes(const char *name, const bw_autoencoder_sizes *sizes,
                                     bw_error *error)
{
    if (sizes->bands < 1 || sizes->bands > sizes->cube_bands || sizes->cube_bands > BW_MAX_BANDS ||
        sizes->hidden < 1 || sizes->hidden > BW_MAX_HIDDEN_NEURONS || sizes->code < 1 ||
        sizes->code > BW_MAX_CODE) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "%s has %d of %d bands, %d hidden neurons and a code of %d; each must be "
                       "from 1 to %d, and the code to %d",
                       name, sizes->bands, sizes->cube_bands, sizes->hidden, sizes->code,
                       BW_MAX_HIDDEN_NEURONS, BW_MAX_CODE);
    }
    return BW_OK;
}

static bool fill(bw_autoencoder *model)
{
    const bw_autoencoder_sizes *sizes = &model->sizes;
    const int32_t widths[] = {sizes->bands, sizes->hidden, sizes->code, sizes->hidden,
                              sizes->bands};
    for (int32_t i = 0; i < BW_AUTOENCODER_LAYERS; i++) {
        const int64_t weights = (int64_t)widths[i + 1] * widths[i];
        float *values = bw_arena_zeroed(&model->owned, weights + widths[i + 1], sizeof *values);
        if (!values) {
            return false;
        }
        model->layers[i] =
            (bw_autoencoder_layer){widths[i + 1], widths[i], values, values + weights};
    }
    model->band_indices = bw_arena_zeroed(&model->owned, sizes->bands, sizeof(int32_t));
    for (int32_t band = 0; model->band_indices && band < sizes->bands; band++) {
        model->band_indices[band] = band;
    }
    return model->band_indices != NULL;
}

bw_status bw_autoencoder_create(const bw_autoencoder_sizes *sizes, bw_autoencoder **model,
                                bw_error *error)
{
    *model = NULL;
    BW_TRY(bw_autoencoder_check_sizes("the autoencoder", sizes, error));
    bw_autoencoder *made = malloc(sizeof *made);
    if (made) {
        *made = (bw_autoencoder){.sizes = *sizes, .high = 1};
    }
    if (!made || !fill(made)) {
        bw_autoencoder_destroy(made);
        return BW_FAIL_MEMORY(error);
    }
    *model = made;
    return BW_OK;
}

bw_status bw_autoencoder_add_checkpoint(bw_autoencoder *model, int64_t count, bw_error *error)
{
    bw_checkpoint *checkpoint = bw_arena_zeroed(&model->owned, 1, sizeof *checkpoint);
    float *values = bw_arena_zeroed(&model->owned, count, sizeof *values);
    if (!checkpoint || !values) {
        return BW_FAIL_MEMORY(error);
    }
    *checkpoint = (bw_checkpoint){.count = count, .values = values};
    model->checkpoint = checkpoint;
    return BW_OK;
}

bw_status bw_autoencoder_copy_bands(const bw_metadata *from, int32_t bands, bw_metadata *to,
                                    bw_arena **arena, bw_error *error)
{
    const bool kept = BW_ARENA_KEEP(arena, from->wavelengths, bands, to->wavelengths) &&
                      bw_arena_keep_text(arena, from->preprocessing, &to->preprocessing) &&
                      bw_arena_keep_texts(arena, from->band_names, bands, &to->band_names);
    return kept ? BW_OK : BW_FAIL_MEMORY(error);
}

static bw_status copy_contents(const bw_autoencoder *model, bw_autoencoder *copy, bw_error *error)
{
    copy->low = model->low;
    copy->high = model->high;
    copy->level = model->level;
    copy->error = model->error;
    copy->iterations = model->iterations;
    memcpy(copy->band_indices, model->band_indices, model->sizes.bands * sizeof(int32_t));
    for (int32_t i = 0; i < BW_AUTOENCODER_LAYERS; i++) {
        const bw_autoencoder_layer *layer = &model->layers[i];
        const size_t column = layer->outputs * sizeof(float);
        memcpy(copy->layers[i].weights, layer->weights, column * layer->inputs);
        memcpy(copy->layers[i].biases, layer->biases, column);
    }
    const bw_checkpoint *checkpoint = model->checkpoint;
    if (checkpoint && !(BW_ARENA_KEEP(&copy->owned, checkpoint, 1, copy->checkpoint) &&
                        BW_ARENA_KEEP(&copy->owned, checkpoint->values, checkpoint->count,
                                      copy->checkpoint->values))) {
        return BW_FAIL_MEMORY(error);
    }
    return bw_autoencoder_copy_bands(&model->metadata, model->sizes.cube_bands, &copy->metadata,
                                     &copy->owned, error);
}

bw_status bw_autoencoder_copy(const bw_autoencoder *model, bw_autoencoder **copy, bw_error *error)
{
    BW_TRY(bw_autoencoder_create(&model->sizes, copy, error));
    const bw_status status = copy_contents(model, *copy, error);
    if (status != BW_OK) {
        bw_autoencoder_destroy(*copy);
        *copy = NULL;
    }
    return status;
}

static bool all_finite(const float *values, int64_t count)
{
    bool finite = true;
    for (int64_t i = 0; i < count; i++) {
        finite &= isfinite(values[i]) != 0;
    }
    return finite;
}

static const char *fault_of(const bw_autoencoder *model)
{
    for (int32_t i = 0, previous = -1; i < model->sizes.bands;
         previous = model->band_indices[i++]) {
        if (model->band_indices[i] <= previous ||
            model->band_indices[i] >= model->sizes.cube_bands) {
            return "its bands are out of order or out of range";
        }
    }
    if (!(model->low < model->high && isfinite(model->high - model->low))) {
        return "its range of values is empty or not finite";
    }
    const bw_checkpoint *checkpoint = model->checkpoint;
    bool finite = isfinite(model->level) && isfinite(model->error) &&
                  (!checkpoint || (all_finite(checkpoint->values, checkpoint->count) &&
                                   all_finite(checkpoint->record, BW_CHECKPOINT_RECORD)));
    for (int32_t i = 0; i < BW_AUTOENCODER_LAYERS; i++) {
        const bw_autoencoder_layer *layer = &model->layers[i];
        finite &= all_finite(layer->weights, (int64_t)layer->outputs * layer->inputs) &&
                  all_finite(layer->biases, layer->outputs);
    }
    return finite ? NULL : "it holds numbers that are not finite";
}

bw_status bw_autoencoder_check(const bw_autoencoder *model, bw_error *error)
{
    const char *name = bw_autoencoder_name(model);
    BW_TRY(bw_autoencoder_check_sizes(name, &model->sizes, error));
    const char *fault = fault_of(model);
    return fault ? BW_FAIL(error, BW_ERROR_DATA, "%s: damaged: %s; train it again", name, fault)
                 : BW_OK;
}

void bw_autoencoder_destroy(bw_autoencoder *model)
{
    if (model) {
        bw_arena_release(&model->owned);
        free(model);
    }
}
