/* The hyperspectral jobs as `tune` and `bench` run them. */
#include "host/numbers.h"
#include "host/rasters/raster.h"
#include "src/tune/agreement.h"
#include "src/tune/scene.h"

#include <bandwise/calibrate.h>
#include <bandwise/classify.h>
#include <bandwise/cluster.h>

#include <math.h>
#include <string.h>

/* Beyond MOST_JACOBI_BANDS the rotations take seconds, and can't be interrupted. */
enum { MINIATURE_PIXELS = 8192, MINIATURE_COLUMNS = 1024, COMPONENTS = 3, MOST_JACOBI_BANDS = 256 };

enum { VERIFIED_STRIDE = 7, VERIFIED_PIXELS = 1000 };
#define LEAST_ACCURACY 0.75
#define STARTS_SPREAD 0.15 /* of the inertia */

/* Either result may be 1e-4 of the range from the exact one. */
static const bw_tolerance score_tolerance = {.difference = 2e-4, .of_range = true};
static const bw_tolerance spectrum_tolerance = {.difference = 1e-4};
static const bw_tolerance map_tolerance = {.share = 1e-3};
static const bw_tolerance median_probability = {.difference = 1e-5, .share = 0.5};

typedef struct scene_plan {
    bw_raster cube; /* a view */
    bw_classify_options options;
    const bw_model *model;
    const uint8_t *classes; /* those that the view was painted with, or NULL */
    bw_classifier *classifier;
    bw_classification result;
    bw_pca *pca;
    bw_raster scores;
    bw_calibrator *calibrator;
    bw_raster calibrated;
    bw_clusterer *clusterer;
    bw_cluster_method method;
    bw_raster clusters;
} scene_plan;

/* A miniature is a strip across the middle, since a real scene's edges are often empty. */
static bw_raster view_of(const bw_raster *cube, bool miniature)
{
    bw_raster view = *cube;
    view.owned = NULL;
    if (miniature) {
        view.columns = bw_min(cube->columns, MINIATURE_COLUMNS);
        view.rows = bw_min(cube->rows, MINIATURE_PIXELS / view.columns);
        const int64_t first = (cube->rows - view.rows) / 2 * cube->row_stride +
                              (cube->columns - view.columns) / 2 * cube->column_stride;
        view.data = (char *)cube->data + first * (int64_t)bw_sample_size(cube->type);
    }
    return view;
}

static bw_status create_plan(const bw_tune_scene *scene, bool miniature, void **made,
                             bw_error *error)
{
    scene_plan *plan = *made = calloc(1, sizeof *plan);
    if (!plan) {
        return BW_FAIL_MEMORY(error);
    }
    plan->cube = view_of(&scene->cube, miniature);
    plan->model = scene->model;
    plan->classes = miniature ? NULL : scene->classes;
    return BW_OK;
}

static int64_t count_pixels(const void *made)
{
    const scene_plan *plan = made;
    return plan->cube.rows * plan->cube.columns;
}

/* Of a dense raster with a plane for each band. */
static double value_at(const bw_raster *raster, int64_t band, int64_t pixel)
{
    double value = 0;
    bw_raster_read_run(raster, band * raster->rows * raster->columns + pixel, 1, 1, &value);
    return value;
}

#define WRONG(error, ...) BW_FAIL(error, BW_ERROR_DATA, "wrong answer: " __VA_ARGS__)

static void destroy_plan(void *made)
{
    scene_plan *plan = made;
    bw_classifier_destroy(plan->classifier);
    bw_classification_release(&plan->result);
    bw_pca_destroy(plan->pca);
    bw_raster_release(&plan->scores);
    bw_calibrator_destroy(plan->calibrator);
    bw_raster_release(&plan->calibrated);
    bw_clusterer_destroy(plan->clusterer);
    bw_raster_release(&plan->clusters);
    free(plan);
}

static bw_status create_classifier(bw_context *context, const void *filter, const void *scene,
                                   bool miniature, void **made, bw_error *error)
{
    BW_TRY(create_plan(scene, miniature, made, error));
    scene_plan *plan = *made;
    plan->options = bw_classify_defaults();
    plan->options.filter = *(const bw_filter *)filter;
    plan->options.probabilities = true;
    plan->options.guide = plan->options.filter == BW_FILTER_KNN;
    BW_TRY(bw_classifier_create(context, plan->model, &plan->cube, &plan->options,
                                &plan->classifier, error));
    return bw_classification_create(plan->classifier, &plan->cube, &plan->result, error);
}

static bw_status run_classifier(void *made, bw_error *error)
{
    scene_plan *plan = made;
    return bw_classifier_run(plan->classifier, &plan->cube, &plan->result, error);
}

static bw_status check_classification(const void *made, const void *reference, bw_error *error)
{
    const scene_plan *plan = made;
    const bw_classification *found = &plan->result;
    const bw_classification *expected = &((const scene_plan *)reference)->result;
    BW_TRY(bw_check_agreement("the map", &found->map, &expected->map, map_tolerance, error));
    const size_t guide_bytes = (size_t)(found->guide.rows * found->guide.columns) * sizeof(float);
    if (plan->options.guide && memcmp(found->guide.data, expected->guide.data, guide_bytes) != 0) {
        /* Another rounding of the guide gives some pixels other neighbours, and rightly so. */
        return bw_check_agreement("the guide", &found->guide, &expected->guide, score_tolerance,
                                  error);
    }
    /* Coupling may stop a sweep apart. Rounding may also turn a vote, or a neighbour's place. */
    const bool continuous = plan->model->has_probabilities && !plan->options.guide;
    const bw_tolerance worst = {.difference = 5e-3, .share = continuous ? 0 : 1e-3};
    BW_TRY(bw_check_agreement("the probabilities", &found->probabilities, &expected->probabilities,
                              worst, error));
    return bw_check_agreement("the probabilities", &found->probabilities, &expected->probabilities,
                              median_probability, error);
}

/* Probabilities add up to 1, and the map has the painted class but where pixels are mixed. */
static bw_status verify_classification(const void *made, bw_error *error)
{
    const scene_plan *plan = made;
    const bw_classification *result = &plan->result;
    const int64_t pixels = count_pixels(plan);
    int64_t sampled = 0, right = 0;
    for (int64_t pixel = 0; pixel < pixels; pixel += VERIFIED_STRIDE, sampled++) {
        double sum = 0;
        for (int64_t plane = 0; plane < result->probabilities.bands; plane++) {
            sum += value_at(&result->probabilities, plane, pixel);
        }
        if (fabs(sum - 1) > 1e-3) {
            return WRONG(error, "a pixel's probabilities add up to %g", sum);
        }
        right += plan->classes && value_at(&result->map, 0, pixel) ==
                                      plan->model->classes[plan->classes[pixel]].label;
    }
    /* A few pixels may all be mixed. */
    if (plan->classes && sampled >= 100 && (double)right < LEAST_ACCURACY * (double)sampled) {
        return WRONG(error, "%.1f%% of the map is right", 100 * (double)right / (double)sampled);
    }
    return BW_OK;
}

static double differing_pixels(const void *made, const void *other)
{
    const bw_raster *map = &((const scene_plan *)made)->result.map;
    const bw_raster *other_map = &((const scene_plan *)other)->result.map;
    int64_t differing = 0;
    for (int64_t pixel = 0; pixel < count_pixels(made); pixel++) {
        differing += value_at(map, 0, pixel) != value_at(other_map, 0, pixel);
    }
    return (double)differing / (double)count_pixels(made);
}

static bw_status create_pca(bw_context *context, const void *options, const void *scene,
                            bool miniature, void **made, bw_error *error)
{
    BW_TRY(create_plan(scene, miniature, made, error));
    scene_plan *plan = *made;
    BW_TRY(bw_pca_create(context, &plan->cube, options, &plan->pca, error));
    return bw_pca_scores(plan->pca, &plan->cube, NULL, &plan->scores, error);
}

static bw_status run_pca(void *made, bw_error *error)
{
    scene_plan *plan = made;
    return bw_pca_run(plan->pca, &plan->cube, &plan->scores, error);
}

static bw_status check_scores(const void *made, const void *reference, bw_error *error)
{
    return bw_check_agreement("the scores", &((const scene_plan *)made)->scores,
                              &((const scene_plan *)reference)->scores, score_tolerance, error);
}

/* The first scores have a mean of 0, and the variance of the fit, which found it another way. */
static bw_status verify_scores(const void *made, bw_error *error)
{
    const scene_plan *plan = made;
    const bw_pca_fit *fit = bw_pca_latest_fit(plan->pca);
    double sum = 0, squares = 0;
    for (int64_t pixel = 0; pixel < count_pixels(plan); pixel++) {
        const double score = value_at(&plan->scores, 0, pixel);
        sum += isnan(score) ? 0 : score;
        squares += isnan(score) ? 0 : score * score;
    }
    const double count = (double)fit->valid_pixels, expected = fit->variances[0] * (count - 1);
    if (!(fabs(squares - expected) <= 1e-3 * expected &&
          fabs(sum) <= 1e-2 * sqrt(squares * count))) {
        return WRONG(error, "the scores don't have the first component's mean and variance");
    }
    return BW_OK;
}

/* HELICoiD's steps over all bands, with references of one line whose values don't matter. */
static bw_status create_calibrator(bw_context *context, const void *options, const void *scene,
                                   bool miniature, void **made, bw_error *error)
{
    (void)options;
    BW_TRY(create_plan(scene, miniature, made, error));
    scene_plan *plan = *made;
    uint16_t levels[] = {UINT16_MAX, 0};
    const bw_raster white = {.data = levels,
                             .type = BW_UINT16,
                             .rows = 1,
                             .columns = plan->cube.columns,
                             .bands = plan->cube.bands};
    bw_raster dark = white;
    dark.data = &levels[1];
    bw_steps steps = bw_steps_helicoid();
    steps.from_wavelength = steps.to_wavelength = 0;
    steps.average = (int32_t)bw_min(steps.average, plan->cube.bands);
    BW_TRY(bw_calibrator_create(context, &plan->cube,
                                &(bw_references){.white = &white, .dark = &dark}, &steps,
                                &plan->calibrator, error));
    return bw_calibrator_result(plan->calibrator, &plan->cube, NULL, &plan->calibrated, error);
}

static bw_status run_calibrator(void *made, bw_error *error)
{
    scene_plan *plan = made;
    return bw_calibrator_run(plan->calibrator, &plan->cube, &plan->calibrated, error);
}

static bw_raster as_one_plane(const bw_raster *raster)
{
    return bw_raster_view(raster->data, raster->type, raster->rows, raster->columns * raster->bands,
                          1, BW_BSQ);
}

static bw_status check_spectra(const void *made, const void *reference, bw_error *error)
{
    const bw_raster found = as_one_plane(&((const scene_plan *)made)->calibrated);
    const bw_raster expected = as_one_plane(&((const scene_plan *)reference)->calibrated);
    return bw_check_agreement("the spectra", &found, &expected, spectrum_tolerance, error);
}

/* Each spectrum is scaled to 0..1, unless it is flat or invalid. */
static bw_status verify_spectra(const void *made, bw_error *error)
{
    const scene_plan *plan = made;
    const bw_raster *spectra = &plan->calibrated;
    double values[BW_MAX_BANDS];
    for (int64_t pixel = 0; pixel < count_pixels(plan); pixel += VERIFIED_STRIDE) {
        bw_raster_read_run(spectra,
                           pixel / spectra->columns * spectra->row_stride +
                               pixel % spectra->columns * spectra->column_stride,
                           spectra->band_stride, spectra->bands, values);
        double least = INFINITY, greatest = -INFINITY;
        for (int64_t band = 0; band < spectra->bands; band++) {
            least = fmin(least, values[band]);
            greatest = fmax(greatest, values[band]);
        }
        if ((plan->classes || greatest > 0) && fabs(least) + fabs(greatest - 1) > 1e-4) {
            return WRONG(error, "a scaled spectrum runs from %g to %g", least, greatest);
        }
    }
    return BW_OK;
}

/* With few iterations, since each lets a rounding difference move more pixels. */
static bw_status create_clusterer(bw_context *context, const void *method, const void *scene,
                                  bool miniature, void **made, bw_error *error)
{
    BW_TRY(create_plan(scene, miniature, made, error));
    scene_plan *plan = *made;
    bw_cluster_options options = bw_cluster_defaults();
    options.method = plan->method = *(const bw_cluster_method *)method;
    options.iterations = 4;
    BW_TRY(bw_clusterer_create(context, &plan->cube, &options, &plan->clusterer, error));
    return bw_clusterer_map(plan->clusterer, &plan->cube, NULL, &plan->clusters, error);
}

static bw_status run_clusterer(void *made, bw_error *error)
{
    scene_plan *plan = made;
    return bw_clusterer_run(plan->clusterer, &plan->cube, &plan->clusters, error);
}

/* Rounding can tip a draw of k-means++, after which the clusters are others, but about as good. */
static bw_status check_clusters(const void *made, const void *reference, bw_error *error)
{
    const scene_plan *plan = made, *other = reference;
    const double ratio = bw_clusterer_latest_fit(plan->clusterer)->inertia /
                         bw_clusterer_latest_fit(other->clusterer)->inertia;
    if (plan->method == BW_CLUSTER_KMEANS && fabs(ratio - 1) < STARTS_SPREAD) {
        return BW_OK;
    }
    return bw_check_agreement("the clusters", &plan->clusters, &other->clusters, map_tolerance,
                              error);
}

static bool has_nearest_centre(const scene_plan *plan, const bw_cluster_fit *fit, int64_t pixel)
{
    const int64_t label = (int64_t)value_at(&plan->clusters, 0, pixel);
    double values[BW_MAX_BANDS], own = 0, nearest = INFINITY;
    if (!bw_raster_read_pixel(&plan->cube, pixel / plan->cube.columns, pixel % plan->cube.columns,
                              fit->band_indices, fit->band_count, values)) {
        return label == 0;
    }
    for (int64_t cluster = 0; cluster < fit->clusters; cluster++) {
        double distance = 0;
        for (int32_t band = 0; band < fit->band_count; band++) {
            const double difference = values[band] - fit->centres[cluster * fit->band_count + band];
            distance += difference * difference;
        }
        own = cluster + 1 == label ? distance : own;
        nearest = fmin(nearest, distance);
    }
    return own <= 1.01 * nearest;
}

/* The map has the sizes that the device's sums gave the fit, and of k-means, each pixel's nearest
 * centre. */
static bw_status verify_clusters(const void *made, bw_error *error)
{
    const scene_plan *plan = made;
    const bw_cluster_fit *fit = bw_clusterer_latest_fit(plan->clusterer);
    int64_t sizes[BW_MAX_CLUSTERS + 1] = {0};
    for (int64_t pixel = 0; pixel < count_pixels(plan); pixel++) {
        sizes[bw_min((int64_t)value_at(&plan->clusters, 0, pixel), BW_MAX_CLUSTERS)]++;
    }
    if (memcmp(sizes + 1, fit->sizes, (size_t)fit->clusters * sizeof *sizes) != 0 ||
        sizes[0] != count_pixels(plan) - fit->valid_pixels) {
        return WRONG(error, "the map doesn't have the clusters' sizes");
    }
    for (int64_t pixel = 0; plan->method == BW_CLUSTER_KMEANS && pixel < count_pixels(plan);
         pixel += count_pixels(plan) / VERIFIED_PIXELS + 1) {
        if (!has_nearest_centre(plan, fit, pixel)) {
            return WRONG(error, "a pixel is not in the cluster of its nearest centre");
        }
    }
    return BW_OK;
}

/* As a camera gives them. */
static bool has_counts(const void *scene)
{
    const bw_raster *cube = &((const bw_tune_scene *)scene)->cube;
    return cube->type == BW_UINT16 && !cube->metadata.preprocessing;
}

static bool has_model(const void *scene)
{
    return ((const bw_tune_scene *)scene)->model != NULL;
}

static bool has_components(const void *scene)
{
    int32_t bands[BW_MAX_BANDS];
    return bw_raster_usable_bands(&((const bw_tune_scene *)scene)->cube, bands) >= COMPONENTS;
}

static bool suits_jacobi(const void *scene)
{
    return has_components(scene) && ((const bw_tune_scene *)scene)->cube.bands <= MOST_JACOBI_BANDS;
}

// clang-format off
#define JOB(job_name, form_name, ...)                                                              \
    {.name = (job_name), .form = (form_name), .unit = "pixel", .items = count_pixels,              \
     .destroy = destroy_plan, __VA_ARGS__}
#define CLASSIFY(form, filter, original)                                                           \
    JOB("classify", form, .options = &(const bw_filter){filter}, .applies = has_model,             \
        .create = create_classifier, .run = run_classifier, .check = check_classification,         \
        .verify = verify_classification, .alternative_to = (original),                             \
        .differing_share = differing_pixels)
#define PCA(form, components, method, suits)                                                       \
    JOB("pca", form, .options = &(const bw_pca_options){components, method}, .applies = (suits),   \
        .create = create_pca, .run = run_pca, .check = check_scores, .verify = verify_scores)
#define CLUSTER(form, method)                                                                      \
    JOB("cluster", form, .options = &(const bw_cluster_method){method},                            \
        .create = create_clusterer, .run = run_clusterer, .check = check_clusters,                 \
        .verify = verify_clusters)

static const bw_tune_job
    knn_chain = CLASSIFY("knn", BW_FILTER_KNN, NULL),
    gaussian_chain = CLASSIFY("gaussian", BW_FILTER_GAUSSIAN, "knn"),
    unfiltered = CLASSIFY("none", BW_FILTER_NONE, NULL),
    usual_pca = PCA("auto", COMPONENTS, BW_PCA_AUTO, has_components),
    jacobi_pca = PCA("jacobi", COMPONENTS, BW_PCA_JACOBI, suits_jacobi),
    nipals_pca = PCA("nipals", 1, BW_PCA_NIPALS, NULL),
    calibration = JOB("calibrate", "helicoid", .applies = has_counts, .create = create_calibrator,
                      .run = run_calibrator, .check = check_spectra, .verify = verify_spectra),
    hierarchy = CLUSTER("hierarchical", BW_CLUSTER_HIERARCHICAL),
    kmeans = CLUSTER("kmeans", BW_CLUSTER_KMEANS);
// clang-format on

const bw_tune_job *const bw_scene_jobs[] = {&knn_chain,  &gaussian_chain, &usual_pca,
                                            &jacobi_pca, &nipals_pca,     &calibration,
                                            &hierarchy,  &kmeans,         NULL};
const bw_tune_job *const bw_model_jobs[] = {&gaussian_chain, NULL};
const bw_tune_job *const bw_chain_jobs[] = {&knn_chain, &gaussian_chain, &usual_pca, &kmeans, NULL};
const bw_tune_job *const bw_pixel_jobs[] = {&unfiltered, NULL};
const bw_tune_job *const bw_capture_jobs[] = {&calibration, NULL};
