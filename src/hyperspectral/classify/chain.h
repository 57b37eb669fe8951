/* HELICoiD's chains on the device: from an attached cube to each pixel's winning class. */
#ifndef BW_HYPERSPECTRAL_CLASSIFY_CHAIN_H
#define BW_HYPERSPECTRAL_CLASSIFY_CHAIN_H

#include "src/hyperspectral/classify/filtering.h"
#include "src/hyperspectral/pca/components.h"
#include "src/ops/guide.h"
#include "src/ops/svm.h"

#include <bandwise/classify.h>

typedef struct bw_chain {
    bw_cube *cube;
    bw_classify_options options;
    bw_svm svm;
    bw_components components;
    bw_projection shared_axis;
    bw_guide guide;
    bw_filtering filtering;

    bw_sheet probabilities, guide_plane, outliers;
    bw_sheet filtered, winners; /* the results, whatever the filter */
} bw_chain;

bw_status bw_chain_check_options(const bw_classify_options *options, bw_error *error);

bw_status bw_chain_create(bw_chain *chain, bw_cube *cube, const bw_model *model,
                          const bw_classify_options *options, bw_error *error);

static inline bool bw_chain_judges_confidence(const bw_classify_options *options)
{
    return options->confidence || options->min_confidence > 0;
}

/* NULL if nothing needs them. */
static inline const bw_sheet *bw_chain_filtered(const bw_chain *chain)
{
    return chain->filtered.buffer ? &chain->filtered : NULL;
}

/* Writes the attached cube's unscaled scores with a projection of one axis. */
bw_status bw_shared_guide_score(const bw_shared_guide *guide, bw_projection *projection,
                                const bw_sheet *scores, bw_error *error);

/* `name` and `typical` are as for bw_components_fit(). */
bw_status bw_chain_run(bw_chain *chain, const char *name, const double *typical, bw_error *error);

#endif
