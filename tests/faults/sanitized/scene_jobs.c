/* The jobs on hyperspectral cubes. */
#include "tests/faults/sanitized/jobs.h"

static const bw_references references = {&inputs.white, &inputs.dark, false, 0};

enum classifying_form {
    GAUSSIAN = 1 << 0,
    UNFILTERED = 1 << 1,
    RBF = 1 << 2,
    VOTE = 1 << 3,
    RAW = 1 << 4, /* it takes a capture */
    NIPALS = 1 << 5,
    JACOBI = 1 << 6,
    HYSIME = 1 << 7,
    SEARCH = 1 << 8 /* training chooses C and gamma */
};

static const bw_raster *cube_of(const workspace *w)
{
    return w->job->form & RAW                                     ? &w->in->capture
           : w->job->traits & (TEAM | RANKS | LIMITED | STREAMED) ? &w->in->large_cube
                                                                  : &w->in->cube;
}

static bw_pca_method pca_method(const workspace *w)
{
    return w->job->form & NIPALS   ? BW_PCA_NIPALS
           : w->job->form & JACOBI ? BW_PCA_JACOBI
                                   : BW_PCA_AUTO;
}

static bw_cluster_options few_clusters(bw_cluster_method method)
{
    bw_cluster_options options = bw_cluster_defaults();
    options.method = method;
    options.clusters = 3;
    options.iterations = 2;
    return options;
}

static bw_status plan_classifier(workspace *w, bw_error *error)
{
    const int form = w->job->form;
    bw_classify_options options = bw_classify_defaults();
    options.filter = form & GAUSSIAN     ? BW_FILTER_GAUSSIAN
                     : form & UNFILTERED ? BW_FILTER_NONE
                                         : BW_FILTER_KNN;
    options.neighbours = 5;
    options.pca = pca_method(w);
    options.guide = options.filter == BW_FILTER_KNN;
    options.probabilities = options.confidence = !(options.guide && w->job->traits & TEAM);
    options.vote = options.density = form & VOTE;
    options.clustering = few_clusters(BW_CLUSTER_HIERARCHICAL);
    options.references = form & RAW ? references : options.references;
    BW_TRY(bw_classifier_create(w->context, form & RBF ? inputs.rbf : inputs.linear, cube_of(w),
                                &options, &w->classifier, error));
    return bw_classification_create(w->classifier, cube_of(w), &w->classification, error);
}

static bw_status classify(workspace *w, bw_error *error)
{
    const bw_classification *result = &w->classification;
    BW_TRY(bw_classifier_run(w->classifier, cube_of(w), result, error));
    note_raster(w, &result->map);
    note_raster(w, &result->probabilities);
    note_raster(w, &result->guide);
    note_raster(w, &result->confidence);
    note_raster(w, &result->density);
    return BW_OK;
}

static bw_status fetch_tile(void *user, int32_t index, const bw_raster **cube, bw_references *own,
                            bw_error *error)
{
    (void)own, (void)error;
    *cube = index ? &((workspace *)user)->in->cube : &inputs.frames[1].cube;
    return BW_OK;
}

static bw_status fit_mosaic(workspace *w, bw_error *error)
{
    bw_shared_guide guide;
    BW_TRY(bw_shared_guide_fit(w->context, inputs.linear, &(bw_tiles){2, fetch_tile, w}, NULL,
                               &guide, error));
    NOTE_ARRAY(w, guide.axis, BANDS), NOTE(w, guide.low), NOTE(w, guide.high);
    return BW_OK;
}

static bw_status plan_calibrator(workspace *w, bw_error *error)
{
    const bw_steps steps = w->job->form & HYSIME
                               ? (bw_steps){.noise_filter = BW_NOISE_HYSIME, .scale = true}
                               : (bw_steps){0};
    BW_TRY(bw_calibrator_create(w->context, cube_of(w), w->job->form & RAW ? &references : NULL,
                                &steps, &w->calibrator, error));
    return bw_calibrator_result(w->calibrator, cube_of(w), NULL, &w->planes, error);
}

static bw_status calibrate(workspace *w, bw_error *error)
{
    BW_TRY(bw_calibrator_run(w->calibrator, cube_of(w), &w->planes, error));
    note_raster(w, &w->planes);
    NOTE(w, bw_calibrator_summary(w->calibrator)->ceiling);
    return BW_OK;
}

/* Its scores lie in memory from the context. */
static bw_status plan_pca(workspace *w, bw_error *error)
{
    const bw_raster *cube = cube_of(w);
    BW_TRY(bw_pca_create(w->context, cube, &(bw_pca_options){2, pca_method(w)}, &w->pca, error));
    BW_TRY(bw_host_memory_create(
        w->context, (size_t)(cube->rows * cube->columns) * 2 * sizeof(float), &w->memory, error));
    return bw_pca_scores(w->pca, cube, w->memory.data, &w->planes, error);
}

static bw_status run_pca(workspace *w, bw_error *error)
{
    BW_TRY(bw_pca_run(w->pca, cube_of(w), &w->planes, error));
    note_raster(w, &w->planes);
    return BW_OK;
}

static bw_status plan_clusterer(workspace *w, bw_error *error)
{
    bw_autoencoder_options training = bw_autoencoder_defaults();
    training.code = 2;
    training.iterations = 2;
    bw_cluster_options options = few_clusters((bw_cluster_method)w->job->form);
    options.training = &training;
    BW_TRY(bw_clusterer_create(w->context, cube_of(w), &options, &w->clusterer, error));
    return bw_clusterer_map(w->clusterer, cube_of(w), NULL, &w->planes, error);
}

static bw_status cluster(workspace *w, bw_error *error)
{
    BW_TRY(bw_clusterer_run(w->clusterer, cube_of(w), &w->planes, error));
    note_raster(w, &w->planes);
    NOTE(w, bw_clusterer_latest_fit(w->clusterer)->inertia);
    return BW_OK;
}

static bw_train_options training_options(const workspace *w)
{
    const int form = w->job->form;
    bw_train_options options = bw_train_defaults();
    options.kernel = form & RBF ? BW_SVM_RBF : BW_SVM_LINEAR;
    options.folds = 2;
    options.cost = form & SEARCH ? 0 : 1;
    options.filter = form & GAUSSIAN ? BW_FILTER_GAUSSIAN : BW_FILTER_AUTO;
    options.references = form & RAW ? &references : NULL;
    return options;
}

static bw_status train(workspace *w, bw_error *error)
{
    const bw_train_options options = training_options(w);
    bw_train_summary summary;
    BW_TRY(bw_train(w->context, &(bw_scene){cube_of(w), &w->in->labels, NULL}, 1, &options,
                    &w->made.model, &summary, error));
    note_model(w, w->made.model);
    NOTE(w, summary.held_out_accuracy), NOTE(w, summary.trial.overall_accuracy);
    /* The model is kept when only the choice of its filter fails, and the summary says so. */
    *error = summary.trial.obstacle;
    return error->status;
}

static void note_accuracy(workspace *w, const bw_accuracy *accuracy)
{
    const bw_comparison *pool = &accuracy->pooled;
    NOTE_ARRAY(w, pool->confusion, pool->class_count * (pool->class_count + 1));
    NOTE_ARRAY(w, pool->scores, pool->class_count);
    for (int32_t i = 0; i < pool->class_count; i++) {
        note_text(w, pool->classes[i].name);
    }
    for (int32_t i = 0; i < accuracy->scene_count; i++) {
        note_text(w, accuracy->scenes[i].name);
        NOTE(w, accuracy->scenes[i].kappa);
    }
}

static bw_status evaluate(workspace *w, bw_error *error)
{
    const frame_inputs *other = &inputs.frames[w->in == inputs.frames];
    const bw_scene scenes[] = {{&w->in->cube, &w->in->labels, "one"},
                               {&other->cube, &other->labels, "two"}};
    bw_evaluate_options options = bw_evaluate_defaults();
    options.training = training_options(w);
    BW_TRY(bw_evaluate(w->context, scenes, 2, &options, &w->made.evaluation, error));
    note_model(w, w->made.evaluation.models[1]);
    note_accuracy(w, &w->made.evaluation.scores[BW_FILTER_GAUSSIAN]);
    return BW_OK;
}

static bw_status compare(workspace *w, bw_error *error)
{
    const bw_raster *truth = &inputs.frames[0].labels;
    bw_raster probabilities = inputs.frames[1].cube;
    probabilities.bands = CLASSES;
    BW_TRY(bw_tally_create(&w->made.tally, error));
    for (int i = 0; i < 2; i++) {
        const bw_scored_map scored = {&w->in->labels, truth, i ? "one" : NULL, &probabilities,
                                      NULL};
        BW_TRY(bw_tally_add(w->made.tally, &scored, error));
    }
    BW_TRY(bw_tally_score(w->made.tally, &w->made.accuracy, error));
    note_accuracy(w, &w->made.accuracy);
    bw_accuracy_release(&w->made.accuracy);
    BW_TRY(bw_compare(&w->in->labels, truth, 1, &w->made.accuracy.pooled, error));
    note_accuracy(w, &w->made.accuracy);
    BW_TRY(bw_compare_differences(&w->in->labels, truth, w->made.rasters, error));
    note_raster(w, w->made.rasters);
    return BW_OK;
}

const job scene_jobs[] = {
    {"classify knn", plan_classifier, classify, CAMERA, 0},
    {"classify gaussian", plan_classifier, classify, CAMERA, GAUSSIAN},
    {"classify rbf", plan_classifier, classify, CAMERA, UNFILTERED | RBF},
    {"classify vote", plan_classifier, classify, CAMERA, GAUSSIAN | VOTE},
    {"classify capture", plan_classifier, classify, CAMERA, GAUSSIAN | RAW},
    {"classify gpu", plan_classifier, classify, GPU, 0},
    {"classify streamed", plan_classifier, classify, STREAMED, GAUSSIAN},
    {"classify divided", plan_classifier, classify, LIMITED | REPETITIVE, 0},
    {"classify team", plan_classifier, classify, TEAM | OWN_MEMORY | REPETITIVE, 0},
    {"classify rank 0", plan_classifier, classify, RANK_0 | REPETITIVE, 0},
    {"classify rank 1", plan_classifier, classify, RANK_1 | REPETITIVE, GAUSSIAN},
    {"classify blas", plan_classifier, classify, BLAS, UNFILTERED | RBF},
    {"mosaic", NULL, fit_mosaic, 0, 0},
    {"calibrate", plan_calibrator, calibrate, CAMERA, RAW},
    {"calibrate hysime", plan_calibrator, calibrate, OWN_MEMORY, RAW | HYSIME},
    {"pca", plan_pca, run_pca, CAMERA, 0},
    {"pca jacobi team", plan_pca, run_pca, TEAM, JACOBI},
    {"pca rank 1", plan_pca, run_pca, RANK_1, 0},
    {"pca blas", plan_pca, run_pca, BLAS, 0},
    {"pca nipals", plan_pca, run_pca, OWN_MEMORY | REPETITIVE, NIPALS},
    {"cluster hierarchical", plan_clusterer, cluster, OWN_MEMORY, BW_CLUSTER_HIERARCHICAL},
    {"cluster kmeans", plan_clusterer, cluster, CAMERA, BW_CLUSTER_KMEANS},
    {"cluster autoencoder", plan_clusterer, cluster, 0, BW_CLUSTER_AUTOENCODER},
    {"train linear", NULL, train, HOST_ONLY | REPETITIVE, GAUSSIAN | SEARCH},
    {"train rbf", NULL, train, HOST_ONLY | REPETITIVE, GAUSSIAN | SEARCH | RBF},
    {"train capture", NULL, train, 0, GAUSSIAN | RAW},
    {"train filter", NULL, train, REPETITIVE, 0},
    {"evaluate", NULL, evaluate, REPETITIVE, GAUSSIAN},
    {"compare", NULL, compare, HOST_ONLY, 0},
    {0},
};
