/* The networks, k-NN, faces, routes and pictures. */
#include "tests/faults/sanitized/jobs.h"

static bw_status plan_autoencoder(workspace *w, bw_error *error)
{
    bw_autoencoder_options options = bw_autoencoder_defaults();
    options.code = 2;
    options.iterations = 2;
    options.optimizer = (bw_autoencoder_optimizer)w->job->form;
    options.resume = options.optimizer == BW_OPTIMIZER_DELTA ? inputs.autoencoder : NULL;
    return bw_autoencoder_trainer_create(w->context, &w->in->cube, &options,
                                         &w->autoencoder_trainer, error);
}

static bw_status train_autoencoder(workspace *w, bw_error *error)
{
    BW_TRY(bw_autoencoder_trainer_run(w->autoencoder_trainer, &w->in->cube, error));
    BW_TRY(bw_autoencoder_copy(bw_autoencoder_trainer_latest_fit(w->autoencoder_trainer)->model,
                               &w->made.autoencoder, error));
    note_autoencoder(w, w->made.autoencoder);
    return BW_OK;
}

static bw_status plan_coders(workspace *w, bw_error *error)
{
    const bw_raster *cube = &w->in->cube;
    BW_TRY(bw_coder_create(w->context, inputs.autoencoder, BW_ENCODE, cube, &w->encoder, error));
    BW_TRY(bw_coder_result(w->encoder, cube, NULL, &w->codes, error));
    BW_TRY(
        bw_coder_create(w->context, inputs.autoencoder, BW_DECODE, &w->codes, &w->decoder, error));
    return bw_coder_result(w->decoder, &w->codes, NULL, &w->planes, error);
}

static bw_status encode_and_decode(workspace *w, bw_error *error)
{
    BW_TRY(bw_coder_run(w->encoder, &w->in->cube, &w->codes, error));
    BW_TRY(bw_coder_run(w->decoder, &w->codes, &w->planes, error));
    note_raster(w, &w->codes);
    note_raster(w, &w->planes);
    return BW_OK;
}

/* The small search stays on the host. The large one, of unlabelled pixels, takes the device. */
static bw_status plan_knn(workspace *w, bw_error *error)
{
    const bool large = w->job->form;
    bw_knn_options options = bw_knn_defaults();
    options.neighbours = true;
    BW_TRY(bw_knn_create(w->context, large ? &w->in->large_cube : &w->in->cube,
                         large ? NULL : &w->in->labels, &options, &w->knn, error));
    return bw_knn_result_create(w->knn, &w->in->cube, &w->neighbours, error);
}

static bw_status search(workspace *w, bw_error *error)
{
    const bw_raster *references = w->job->form ? &w->in->large_cube : &w->in->cube;
    BW_TRY(bw_knn_run(w->knn, references, &inputs.frames[1].cube, &w->neighbours, error));
    note_raster(w, &w->neighbours.map);
    note_raster(w, &w->neighbours.neighbours);
    note_raster(w, &w->neighbours.distances);
    return BW_OK;
}

static bw_status plan_detector(workspace *w, bw_error *error)
{
    bw_face_options options = bw_face_defaults();
    options.min_neighbours = 1;
    bw_cascade cascade;
    BW_TRY(bw_cascade_read("cascade.xml", &cascade, error));
    const bw_status status =
        bw_face_detector_create(w->context, &cascade, &options, &w->detector, error);
    bw_cascade_release(&cascade);
    return status;
}

static bw_status detect(workspace *w, bw_error *error)
{
    bw_face_list found;
    BW_TRY(bw_face_detector_run(w->detector, &w->in->costs, &found, error));
    NOTE_ARRAY(w, found.faces, found.count);
    if (w->job->form) {
        BW_TRY(bw_faces_draw(&w->in->costs, found, w->made.rasters, error));
        note_raster(w, w->made.rasters);
    }
    return BW_OK;
}

static bw_status plan_mapper(workspace *w, bw_error *error)
{
    bw_terrain_map_options options = bw_terrain_map_defaults();
    options.probabilities = true;
    options.weights = (const double[CLASSES]){5, -0.5, 1};
    BW_TRY(bw_terrain_mapper_create(w->context, inputs.terrain, &w->in->photo, &options, &w->mapper,
                                    error));
    return bw_terrain_maps_create(w->mapper, &w->in->photo, &w->maps, error);
}

static bw_status map_terrain(workspace *w, bw_error *error)
{
    BW_TRY(bw_terrain_mapper_run(w->mapper, &w->in->photo, &w->maps, error));
    note_raster(w, &w->maps.classes);
    note_raster(w, &w->maps.probabilities);
    note_raster(w, &w->maps.costs);
    return BW_OK;
}

static bw_status plan_terrain_trainer(workspace *w, bw_error *error)
{
    static const bw_scene scene = {&inputs.frames[0].photo, &inputs.frames[0].labels, NULL};
    bw_terrain_train_options options = bw_terrain_train_defaults();
    options.first_maps = inputs.terrain->sizes.first_maps;
    options.second_maps = inputs.terrain->sizes.second_maps;
    options.hidden = inputs.terrain->sizes.hidden;
    options.patterns = 16;
    options.batch = 8;
    return bw_terrain_trainer_create(w->context, &scene, 1, &options, &w->terrain_trainer, error);
}

static bw_status train_terrain(workspace *w, bw_error *error)
{
    BW_TRY(bw_terrain_trainer_run(w->terrain_trainer, error));
    BW_TRY(bw_terrain_model_copy(bw_terrain_trainer_model(w->terrain_trainer), &w->made.terrain,
                                 error));
    note_terrain(w, w->made.terrain);
    return BW_OK;
}

static bw_status plan_router(workspace *w, bw_error *error)
{
    return bw_router_create(w->context, &w->router, error);
}

static bw_status find_route(workspace *w, bw_error *error)
{
    const bw_raster *costs = &w->in->costs;
    bw_route *route = &w->made.route;
    bw_picture_options options = bw_picture_defaults();
    bw_cell start;
    options.scale = 2;
    BW_TRY(bw_raster_locate(costs, BW_COORDINATES_MAP, (double[]){500003, 3999997}, &start, error));
    BW_TRY(bw_router_run(w->router, costs, start, (bw_cell){28, 25}, route, error));
    BW_TRY(bw_route_paint(route, costs, NULL, &options, w->made.rasters, error));
    NOTE_ARRAY(w, route->costs, route->count);
    note_raster(w, w->made.rasters);
    return BW_OK;
}

static bw_status paint(workspace *w, bw_error *error)
{
    bw_picture_options options = bw_picture_defaults();
    options.references = (bw_references){.white = &inputs.white, .dark = &inputs.dark};
    options.scale = 2;
    options.legend = w->job->form;
    BW_TRY(
        bw_picture_paint(&w->in->capture, &w->in->labels, &options, w->made.rasters, NULL, error));
    note_raster(w, w->made.rasters);
    return BW_OK;
}

const job other_jobs[] = {
    {"autoencoder adam", plan_autoencoder, train_autoencoder, 0, BW_OPTIMIZER_ADAM},
    {"autoencoder delta", plan_autoencoder, train_autoencoder, OWN_MEMORY, BW_OPTIMIZER_DELTA},
    {"autoencoder blas", plan_autoencoder, train_autoencoder, BLAS | REPETITIVE, BW_OPTIMIZER_ADAM},
    {"autoencoder codes", plan_coders, encode_and_decode, CAMERA, 0},
    {"knn small", plan_knn, search, CAMERA, false},
    {"knn large", plan_knn, search, OWN_MEMORY, true},
    {"knn blas", plan_knn, search, BLAS, false},
    {"faces", plan_detector, detect, CAMERA, false},
    {"faces drawn", plan_detector, detect, OWN_MEMORY, true},
    {"terrain maps", plan_mapper, map_terrain, CAMERA, 0},
    {"terrain blas", plan_mapper, map_terrain, GPU | BLAS | REPETITIVE, 0},
    {"terrain training", plan_terrain_trainer, train_terrain, 0, 0},
    {"route", plan_router, find_route, HOST_ONLY, 0},
    {"picture", NULL, paint, HOST_ONLY, false},
    {"picture legend", NULL, paint, HOST_ONLY | FOREIGN, true},
    {0},
};
