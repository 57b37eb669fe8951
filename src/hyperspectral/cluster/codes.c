#include "src/hyperspectral/cluster/codes.h"

#include "src/autoencoder/jobs.h"
#include "src/models/autoencoder.h"

#include <string.h>

static bw_status find_model(bw_code_classes *classes, bw_context *context, const bw_raster *cube,
                            const bw_cluster_options *options, bw_error *error)
{
    const bool by_neuron = options->assign == BW_ASSIGN_ARGMAX;
    classes->model = options->model;
    if (!classes->model) {
        bw_autoencoder_options training =
            options->training ? *options->training : bw_autoencoder_defaults();
        training.seed = options->seed;
        training.code = by_neuron && !training.code ? options->clusters : training.code;
        BW_TRY(bw_autoencoder_trainer_create(context, cube, &training, &classes->trainer, error));
        classes->model = bw_autoencoder_trainer_model(classes->trainer);
    }
    const int32_t code = classes->model->sizes.code;
    if (by_neuron && code != options->clusters) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "argmax makes a cluster of each code neuron, and %s has %d: ask for as many "
                       "clusters",
                       bw_autoencoder_name(classes->model), code);
    }
    return BW_OK;
}

bw_status bw_code_classes_create(bw_code_classes *classes, bw_plan *plan, const bw_raster *cube,
                                 const bw_cluster_options *options, bw_error *error)
{
    BW_TRY(find_model(classes, plan->context, cube, options, error));
    const bw_coding coding = options->with_coding_error ? BW_ENCODE_WITH_ERROR : BW_ENCODE;
    BW_TRY(bw_coder_create(plan->context, classes->model, coding, cube, &classes->encoder, error));
    BW_TRY(bw_coder_result(classes->encoder, cube, NULL, &classes->codes, error));
    bw_walk *walk = &classes->walk;
    BW_TRY(bw_walk_open(walk, &classes->codes, bw_walk_strips(&classes->codes, false), &plan->arena,
                        error));
    const int64_t code = classes->codes.bands;
    if (options->assign == BW_ASSIGN_KMEANS) {
        const bw_cluster_options kmeans = {.method = BW_CLUSTER_KMEANS,
                                           .clusters = options->clusters,
                                           .iterations = options->iterations,
                                           .seed = options->seed};
        /* A plan leaves out the bands that hold no value. */
        while (bw_walk_advance(walk)) {
            memset(walk->block.data, 1, (size_t)bw_raster_bytes(&walk->block));
            bw_walk_write(walk);
        }
        return bw_clusterer_create(plan->context, &classes->codes, &kmeans, &classes->kmeans,
                                   error);
    }
    BW_TRY(BW_PLAN_ARRAY(plan, classes->neurons, code, error));
    for (int32_t neuron = 0; neuron < code; neuron++) {
        classes->neurons[neuron] = neuron;
    }
    BW_TRY(BW_PLAN_ARRAY(plan, classes->sizes, code, error));
    return BW_PLAN_ARRAY(plan, classes->centres, code * code, error);
}

/* Of a pixel of a dense block, from 1; 0 if it is invalid. */
static int64_t largest_neuron(const bw_raster *codes, int64_t pixel)
{
    const uint16_t *code = (const uint16_t *)codes->data + pixel;
    int64_t largest = 0;
    for (int64_t neuron = 1; neuron < codes->bands; neuron++) {
        largest = code[neuron * codes->band_stride] > code[largest * codes->band_stride] ? neuron
                                                                                         : largest;
    }
    return code[0] ? largest + 1 : 0;
}

/* `centres` and the inertia get sums, of the codes and of their squares. */
static void sum_by_neuron(bw_code_classes *classes, const bw_raster *codes)
{
    for (int64_t pixel = 0; pixel < codes->rows * codes->columns; pixel++) {
        const uint16_t *code = (const uint16_t *)codes->data + pixel;
        const int64_t largest = largest_neuron(codes, pixel) - 1;
        if (largest < 0) {
            continue;
        }
        classes->sizes[largest]++;
        for (int64_t neuron = 0; neuron < codes->bands; neuron++) {
            const double value = code[neuron * codes->band_stride] * codes->metadata.gains[neuron];
            classes->centres[largest * codes->bands + neuron] += value;
            classes->fit.inertia += value * value;
        }
    }
}

static void fill_map(const bw_walk *codes, const uint16_t *numbers, const bw_raster *map)
{
    const bw_raster part = bw_raster_part(map, codes->place, 0, 1);
    for (int64_t pixel = 0; pixel < bw_area(codes->place); pixel++) {
        const uint16_t number = numbers[largest_neuron(&codes->block, pixel)];
        if (part.type == BW_UINT16) {
            ((uint16_t *)part.data)[pixel] = number;
        } else {
            ((uint8_t *)part.data)[pixel] = (uint8_t)number;
        }
    }
    bw_raster_rest(&part);
}

/* A neuron that is never the largest makes no cluster. */
static void assign_by_neuron(bw_code_classes *classes, const bw_raster *map)
{
    const int32_t count = (int32_t)classes->codes.bands;
    bw_cluster_fit *fit = &classes->fit;
    *fit = (bw_cluster_fit){.band_count = count,
                            .band_indices = classes->neurons,
                            .sizes = classes->sizes,
                            .centres = classes->centres,
                            .converged = true};
    memset(classes->sizes, 0, (size_t)count * sizeof *classes->sizes);
    memset(classes->centres, 0, (size_t)count * (size_t)count * sizeof *classes->centres);
    while (bw_walk_read(&classes->walk)) {
        sum_by_neuron(classes, &classes->walk.block);
    }
    uint16_t numbers[BW_MAX_CODE + 1] = {0};
    for (int64_t neuron = 0; neuron < count; neuron++) {
        const int64_t size = classes->sizes[neuron], cluster = fit->clusters;
        for (int64_t i = 0; size > 0 && i < count; i++) {
            const double mean = classes->centres[neuron * count + i] / (double)size;
            classes->centres[cluster * count + i] = mean;
            fit->inertia -= (double)size * mean * mean;
        }
        classes->sizes[cluster] = size;
        fit->valid_pixels += size;
        fit->clusters += size > 0;
        numbers[neuron + 1] = (uint16_t)fit->clusters;
    }
    fit->inertia = fit->inertia > 0 ? fit->inertia : 0;
    while (map && bw_walk_read(&classes->walk)) {
        fill_map(&classes->walk, numbers, map);
    }
}

bw_status bw_code_classes_run(bw_code_classes *classes, const bw_raster *cube, const bw_raster *map,
                              bw_error *error)
{
    BW_TRY(classes->trainer ? bw_autoencoder_trainer_run(classes->trainer, cube, error) : BW_OK);
    BW_TRY(bw_coder_run(classes->encoder, cube, &classes->codes, error));
    if (classes->kmeans) {
        BW_TRY(bw_clusterer_run(classes->kmeans, &classes->codes, map, error));
        classes->fit = *bw_clusterer_latest_fit(classes->kmeans);
    } else {
        assign_by_neuron(classes, map);
    }
    classes->fit.coding_error = bw_coder_latest_facts(classes->encoder)->error;
    return BW_OK;
}

void bw_code_classes_release(bw_code_classes *classes)
{
    bw_clusterer_destroy(classes->kmeans);
    bw_raster_release(&classes->codes);
    bw_coder_destroy(classes->encoder);
    bw_autoencoder_trainer_destroy(classes->trainer);
}
