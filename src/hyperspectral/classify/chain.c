#include "src/hyperspectral/classify/chain.h"

#include "cl/filters/knn_cells.h"
#include "src/hyperspectral/cluster/partition.h"
#include "src/models/svm.h"

#include <math.h>

/* Caps the filter's reach, and so its cost for each pixel, on very large scenes. */
#define LONGEST_SIDE 1024

bw_classify_options bw_classify_defaults(void)
{
    return (bw_classify_options){.filter = BW_FILTER_AUTO,
                                 .pca = BW_PCA_AUTO,
                                 .neighbours = 40,
                                 .lambda = 1,
                                 .knn_space = BW_KNN_NORMALISED,
                                 .mask_size = 7,
                                 .sigma = 1.5,
                                 .border = BW_BORDER_REPLICATE,
                                 .clustering = bw_cluster_defaults()};
}

static const char *option_fault(const bw_classify_options *options)
{
    if ((unsigned)options->filter > BW_FILTER_NONE ||
        (unsigned)options->knn_space > BW_KNN_PIXELS ||
        (unsigned)options->border > BW_BORDER_MIRROR) {
        return "unknown filter, KNN space or border";
    }
    if (options->neighbours < 1 || options->neighbours > BW_MAX_NEIGHBOURS) {
        return "the number of neighbours must be from 1 to 1024";
    }
    if (!(options->lambda >= 1e-6 && options->lambda <= 1e6)) {
        return "lambda must be from 1e-6 to 1e6";
    }
    if (options->mask_size < 1 || options->mask_size > BW_MAX_MASK_SIZE ||
        options->mask_size % 2 == 0) {
        return "the mask's size must be odd and from 1 to 63";
    }
    if (!(options->sigma > 0 && isfinite(options->sigma))) {
        return "sigma must be above 0";
    }
    if ((options->guide || options->shared_guide) && options->filter != BW_FILTER_KNN) {
        return "only the KNN filter has a guide";
    }
    if (!(options->min_confidence >= 0 && options->min_confidence <= 1)) {
        return "the least confidence must be from 0 to 1";
    }
    return NULL;
}

bw_status bw_chain_check_options(const bw_classify_options *options, bw_error *error)
{
    if (options->vote || options->density) {
        BW_TRY(bw_partition_check_options(&options->clustering, error));
    }
    const char *fault = option_fault(options);
    return fault ? BW_FAIL(error, BW_ERROR_ARGUMENT, "%s", fault) : BW_OK;
}

static bw_footprint footprint_of(const bw_classify_options *options, bw_rectangle image,
                                 int64_t classes)
{
    /* The winners, the map and a confidence; the guide, its outliers and bounds, and the index. */
    enum { RESULT_BYTES = 10, KNN_BYTES = 14 + sizeof(bw_knn_point) + 1 };
    const bool knn = options->filter == BW_FILTER_KNN;
    const bool filtered = options->probabilities || bw_chain_judges_confidence(options);
    const int64_t copies = (options->filter != BW_FILTER_NONE) + knn + 2 * filtered;
    const int64_t plane_bytes = classes * (int64_t)sizeof(float);
    const int64_t index_bytes =
        bw_knn_bytes_per_pixel(image, bw_max(plane_bytes, sizeof(bw_knn_point)));
    return (bw_footprint){.total = RESULT_BYTES + (knn ? KNN_BYTES : 0) + copies * plane_bytes,
                          .widest = knn      ? index_bytes
                                    : copies ? plane_bytes
                                             : 1,
                          .least_pixels = bw_filtering_least_pixels(options)};
}

static bw_status create_guide(bw_chain *chain, const bw_division *division, bw_error *error)
{
    const bw_classify_options *options = &chain->options;
    BW_TRY(bw_sheet_create(&chain->guide_plane, division, BW_FLOAT32, 1,
                           options->guide ? BW_FOR_CALLER : BW_FOR_KERNELS, error));
    BW_TRY(bw_sheet_create(&chain->outliers, division, BW_UINT8, 1, BW_FOR_KERNELS, error));
    BW_TRY(options->shared_guide
               ? bw_projection_create(&chain->shared_axis, chain->cube, 1, error)
               : bw_components_create(&chain->components, chain->cube, options->pca, 1, error));
    return bw_guide_create(&chain->guide, division, error);
}

static bw_status create_filter(bw_chain *chain, const bw_division *division, int32_t classes,
                               bw_error *error)
{
    const bw_classify_options *options = &chain->options;
    const bool knn = options->filter == BW_FILTER_KNN;
    const bool by_windows = bw_filtering_computes_windows(division, options);
    BW_TRY(bw_sheet_create(&chain->probabilities, division, BW_FLOAT32, classes,
                           by_windows ? BW_FOR_CALLER : BW_FOR_KERNELS, error));
    BW_TRY(knn ? create_guide(chain, division, error) : BW_OK);
    const int64_t longer = options->shared_guide
                               ? options->shared_guide->side
                               : bw_max(division->image.rows, division->image.columns);
    const int64_t side = bw_clamp(longer, 2, LONGEST_SIDE);
    const double unit =
        options->lambda / (options->knn_space == BW_KNN_PIXELS ? 1 : (double)(side - 1));
    chain->filtering = (bw_filtering){.division = division,
                                      .probabilities = &chain->probabilities,
                                      .guide = knn ? &chain->guide_plane : NULL,
                                      .filtered = bw_chain_filtered(chain),
                                      .winners = &chain->winners,
                                      .svm = by_windows ? &chain->svm : NULL};
    return bw_filtering_create(&chain->filtering, options, unit * unit, error);
}

bw_status bw_chain_create(bw_chain *chain, bw_cube *cube, const bw_model *model,
                          const bw_classify_options *options, bw_error *error)
{
    *chain = (bw_chain){.cube = cube, .options = *options};
    if (bw_chain_judges_confidence(options) && !model->has_probabilities &&
        options->filter == BW_FILTER_NONE) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s has no probabilities, so every pixel would seem certain: use a filter, "
                       "or train with svm-train -b 1",
                       bw_model_name(model));
    }
    bw_division *division = &cube->source.division;
    bw_division_fit(division, footprint_of(options, division->image, model->class_count));
    BW_TRY(bw_sheet_create(&chain->winners, division, BW_UINT8, 1, BW_FOR_HOST, error));
    if (options->probabilities || bw_chain_judges_confidence(options)) {
        BW_TRY(bw_sheet_create(&chain->filtered, division, BW_FLOAT32, model->class_count,
                               options->probabilities ? BW_FOR_CALLER : BW_FOR_HOST, error));
    }
    if (options->filter != BW_FILTER_NONE) {
        BW_TRY(create_filter(chain, division, model->class_count, error));
    }
    return bw_svm_create(&chain->svm, cube, model, error);
}

/* One glint must not rescale the guide, so the component is fitted again without any outliers. */
static bw_status normalise_guide(bw_chain *chain, const char *name, const double *typical,
                                 bw_error *error)
{
    bool found = false;
    bw_score_range range;
    BW_TRY(bw_guide_find_outliers(&chain->guide, &chain->guide_plane, &chain->outliers, &found,
                                  &range, error));
    /* A value like 1e15 drags the mean so far that all other scores round to one float. */
    if (chain->guide.speck) {
        BW_TRY(bw_components_score_about(&chain->components, typical, &chain->guide_plane, error));
        BW_TRY(bw_guide_find_outliers(&chain->guide, &chain->guide_plane, &chain->outliers, &found,
                                      &range, error));
    }
    if (found) {
        chain->cube->excluded = &chain->outliers;
        const bw_status status =
            bw_components_fit(&chain->components, name, typical, &chain->guide_plane, error);
        chain->cube->excluded = NULL;
        BW_TRY(status);
        BW_TRY(bw_guide_range(&chain->guide, &chain->guide_plane, &chain->outliers, &range, error));
    }
    return bw_guide_scale(&chain->guide, &chain->guide_plane, &range, error);
}

bw_status bw_shared_guide_score(const bw_shared_guide *guide, bw_projection *projection,
                                const bw_sheet *scores, bw_error *error)
{
    bw_cube *cube = projection->pass.cube;
    double axis[BW_MAX_BANDS], mean[BW_MAX_BANDS];
    for (int32_t band = 0; band < cube->bands; band++) {
        axis[band] = guide->axis[cube->band_indices[band]];
        mean[band] = guide->mean[cube->band_indices[band]];
    }
    BW_TRY(bw_cube_centre(cube, mean, error));
    return bw_projection_run(projection, axis, mean, scores, error);
}

static bw_status filter_by_shared_guide(bw_chain *chain, bw_error *error)
{
    const bw_shared_guide *shared = chain->options.shared_guide;
    bw_score_range range;
    BW_TRY(bw_shared_guide_score(shared, &chain->shared_axis, &chain->guide_plane, error));
    BW_TRY(bw_guide_range(&chain->guide, &chain->guide_plane, NULL, &range, error));
    range.least = (float)shared->low;
    range.greatest = (float)shared->high;
    if (chain->options.knn_space == BW_KNN_NORMALISED) {
        BW_TRY(bw_guide_scale(&chain->guide, &chain->guide_plane, &range, error));
    }
    return bw_filtering_run(&chain->filtering, range.count, error);
}

bw_status bw_chain_run(bw_chain *chain, const char *name, const double *typical, bw_error *error)
{
    if (chain->options.filter == BW_FILTER_NONE) {
        return bw_svm_run(&chain->svm, bw_chain_filtered(chain), &chain->winners, error);
    }
    /* First, because it is the one pass that never waits for the host: it hides a GPU's upload. */
    BW_TRY(chain->filtering.svm ? BW_OK
                                : bw_svm_run(&chain->svm, &chain->probabilities, NULL, error));
    if (chain->options.filter == BW_FILTER_GAUSSIAN) {
        return bw_filtering_run(&chain->filtering, 0, error);
    }
    if (chain->options.shared_guide) {
        return filter_by_shared_guide(chain, error);
    }
    BW_TRY(bw_components_fit(&chain->components, name, typical, &chain->guide_plane, error));
    const int64_t valid_pixels = chain->components.pixels;
    if (chain->options.knn_space == BW_KNN_NORMALISED) {
        BW_TRY(normalise_guide(chain, name, typical, error));
    }
    return bw_filtering_run(&chain->filtering, valid_pixels, error);
}
