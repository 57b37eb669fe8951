#include "tests/faults/sanitized/jobs.h"

#include "host/context.h"
#include "tests/faults/sanitized/ranks.h"
#include "tests/ops/pose.h"

#include <math.h>
#include <string.h>

const job *job_at(int index)
{
    static const job *const lists[] = {scene_jobs, other_jobs, file_jobs, module_jobs,
                                       measuring_jobs};
    for (int list = 0; list < BW_COUNT(lists); list++) {
        for (const job *found = lists[list]; found->name; found++) {
            if (index-- == 0) {
                return found;
            }
        }
    }
    return NULL;
}

static bw_status open_context(workspace *w, const char *cache_directory, bw_error *error)
{
    const unsigned traits = w->job->traits;
    const bw_context_options options = {.device = traits & TEAM ? "opencl,opencl" : "opencl",
                                        .host_only = traits & HOST_ONLY,
                                        .memory = traits & LIMITED ? 1 : 0,
                                        .variants =
                                            traits & BLAS ? "blas,terrain=blas-texture" : NULL,
                                        .ranks = traits & RANKS ? ranks_of(w) : NULL,
                                        .cache_directory = cache_directory,
                                        .tuning_file = ""};
    BW_TRY(bw_context_create(&options, &w->context, error));
    bw_device_info *device = &w->context->info;
    if (traits & (OWN_MEMORY | STREAMED)) {
        *device = pose_for_residence(*device, &inputs.frames[0].large_cube,
                                     traits & STREAMED ? BW_STREAMED : BW_RESIDENT);
    }
    if (traits & GPU) {
        *device = pose_as_tx1(*device);
    }
    return BW_OK;
}

bw_status job_open(workspace *w, const char *cache_directory, bw_error *error)
{
    if (w->job->traits & RANKS) {
        partner_create(w);
        BW_TRY(open_context(w->partner, cache_directory, error));
    }
    return open_context(w, cache_directory, error);
}

static bw_status take_step(workspace *w, job_step *step, bw_error *error)
{
    return w->partner ? step_together(w, step, error) : step(w, error);
}

bw_status job_plan(workspace *w, bw_error *error)
{
    w->in = &inputs.frames[0];
    return w->job->plan ? take_step(w, w->job->plan, error) : BW_OK;
}

static bw_status run_and_release(workspace *w, bw_error *error)
{
    w->result = (job_result){0};
    const bw_status status = w->job->run(w, error);
    struct run_products *made = &w->made;
    bw_outputs_destroy(made->outputs);
    for (int i = 0; i < BW_COUNT(made->rasters); i++) {
        bw_raster_release(&made->rasters[i]);
    }
    bw_model_destroy(made->model);
    bw_autoencoder_destroy(made->autoencoder);
    bw_terrain_model_destroy(made->terrain);
    bw_tally_destroy(made->tally);
    bw_accuracy_release(&made->accuracy);
    bw_evaluation_release(&made->evaluation);
    bw_route_release(&made->route);
    bw_cascade_release(&made->cascade);
    bw_dataset_release(&made->queries);
    bw_dataset_release(&made->references);
    bw_scene_list_release(&made->scenes);
    bw_device_list_release(&made->devices);
    bw_bench_report_release(&made->page);
    bw_bench_results_release(&made->bench);
    bw_context_destroy(made->context);
    bw_energy_destroy(made->energy);
    free(made->text);
    memset(made, 0, sizeof *made);
    return status;
}

bw_status job_run(workspace *w, int frame, bw_error *error)
{
    w->in = &inputs.frames[frame];
    return take_step(w, run_and_release, error);
}

static void release_plan(workspace *w)
{
    bw_calibrator_destroy(w->calibrator);
    bw_classifier_destroy(w->classifier);
    bw_pca_destroy(w->pca);
    bw_clusterer_destroy(w->clusterer);
    bw_autoencoder_trainer_destroy(w->autoencoder_trainer);
    bw_coder_destroy(w->encoder);
    bw_coder_destroy(w->decoder);
    bw_knn_destroy(w->knn);
    bw_face_detector_destroy(w->detector);
    bw_terrain_mapper_destroy(w->mapper);
    bw_terrain_trainer_destroy(w->terrain_trainer);
    bw_router_destroy(w->router);
    bw_classification_release(&w->classification);
    bw_knn_result_release(&w->neighbours);
    bw_terrain_maps_release(&w->maps);
    bw_raster_release(&w->planes);
    bw_raster_release(&w->codes);
    bw_host_memory_release(w->context, &w->memory);
    *w = (workspace){
        .job = w->job, .folder = w->folder, .context = w->context, .partner = w->partner};
}

void job_release_plan(workspace *w)
{
    release_plan(w);
    if (w->partner) {
        release_plan(w->partner);
    }
}

void job_close(workspace *w)
{
    job_release_plan(w);
    bw_context_destroy(w->context);
    w->context = NULL;
    if (w->partner) {
        bw_context_destroy(w->partner->context);
        partner_destroy(w);
    }
}

bool same_result(const job_result *a, const job_result *b)
{
    return memcmp(&a->bytes, &b->bytes, sizeof a->bytes) == 0 &&
           fabs(a->total - b->total) <= 1e-5 * a->total;
}

void note_bytes(workspace *w, const void *bytes, size_t size)
{
    bw_hash_add(&w->result.bytes, bytes, bytes ? size : 0);
}

void note_text(workspace *w, const char *text)
{
    note_bytes(w, text, text ? strlen(text) + 1 : 0);
}

static void note_classes(workspace *w, const bw_class *classes, int32_t count)
{
    for (const bw_class *own = classes; count-- > 0; own++) {
        NOTE(w, own->label);
        note_text(w, own->name);
        NOTE_ARRAY(w, own->colour, own->has_colour ? 3 : 0);
    }
}

static void note_metadata(workspace *w, const bw_metadata *metadata, int64_t bands)
{
    NOTE_ARRAY(w, &metadata->no_data, metadata->has_no_data);
    NOTE_ARRAY(w, metadata->gains, bands);
    NOTE_ARRAY(w, metadata->offsets, bands);
    NOTE_ARRAY(w, metadata->bad_bands, bands);
    NOTE_ARRAY(w, metadata->wavelengths, bands);
    for (int64_t band = 0; metadata->band_names && band < bands; band++) {
        note_text(w, metadata->band_names[band]);
    }
    note_classes(w, metadata->classes, metadata->class_count);
    note_text(w, metadata->georeference.map_info);
    note_text(w, metadata->georeference.coordinate_system);
    NOTE_ARRAY(w, metadata->georeference.transform, metadata->georeference.has_transform ? 6 : 0);
    note_text(w, metadata->preprocessing);
}

void note_raster(workspace *w, const bw_raster *raster)
{
    const int64_t samples = raster->rows * raster->columns * raster->bands;
    if (raster->type == BW_FLOAT32 && w->job->traits & TEAM) {
        for (int64_t i = 0; i < samples; i++) {
            w->result.total += fmax(fabs((double)((const float *)raster->data)[i]), 0);
        }
    } else {
        note_bytes(w, raster->data, (size_t)samples * bw_sample_size(raster->type));
    }
    note_metadata(w, &raster->metadata, raster->bands);
}

void note_model(workspace *w, const bw_model *model)
{
    const int32_t pairs = bw_model_pair_count(model), bands = model->band_count;
    note_classes(w, model->classes, model->class_count);
    NOTE_ARRAY(w, model->wavelengths, bands);
    NOTE_ARRAY(w, model->centre, bands);
    NOTE_ARRAY(w, model->scale, bands);
    NOTE_ARRAY(w, model->weights, model->kernel == BW_SVM_LINEAR ? pairs * bands : 0);
    NOTE_ARRAY(w, model->vectors, model->vector_count * bands);
    NOTE_ARRAY(w, model->coefficients, model->vector_count * (model->class_count - 1));
    NOTE_ARRAY(w, model->rho, pairs);
    NOTE_ARRAY(w, model->prob_a, model->has_probabilities ? pairs : 0);
    NOTE(w, model->cost), NOTE(w, model->gamma), NOTE(w, model->level), NOTE(w, model->filter);
    note_text(w, model->preprocessing);
}

void note_autoencoder(workspace *w, const bw_autoencoder *model)
{
    for (int i = 0; i < BW_AUTOENCODER_LAYERS; i++) {
        const bw_autoencoder_layer *layer = &model->layers[i];
        NOTE_ARRAY(w, layer->weights, layer->outputs * layer->inputs);
    }
    note_metadata(w, &model->metadata, model->sizes.cube_bands);
    NOTE(w, model->low), NOTE(w, model->high), NOTE(w, model->error), NOTE(w, model->iterations);
}

void note_terrain(workspace *w, const bw_terrain_model *model)
{
    for (int i = 0; i < BW_TERRAIN_LAYERS; i++) {
        const bw_terrain_layer *layer = &model->layers[i];
        NOTE_ARRAY(w, layer->weights, layer->outputs * layer->inputs * layer->side * layer->side);
    }
    note_classes(w, model->classes, model->sizes.classes);
    NOTE_ARRAY(w, model->thresholds, model->sizes.classes);
    NOTE(w, model->kept_count), NOTE(w, model->targets);
}
