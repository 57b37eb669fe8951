/* The steps from first-component scores to the KNN filter's guide. Scores are a plane of floats in
 * which NaN marks an invalid pixel. */
#ifndef BW_OPS_GUIDE_H
#define BW_OPS_GUIDE_H

#include "cl/filters/guide.h"
#include "host/step.h"
#include "host/teams/sheet.h"

/* The share of scores beyond each of the percentiles that outliers are judged by. */
#define BW_GUIDE_TAIL 0.01

typedef struct bw_guide {
    bw_step step;
    const bw_division *division;
    int32_t group_size, run;
    bw_buffer *tally;
    uint32_t blank[BW_TALLY_SIZE];
    bool speck; /* the latest search for outliers had b = a, and yet other scores too */
} bw_guide;

typedef struct bw_score_range {
    int64_t count;         /* of valid pixels that aren't outliers */
    float least, greatest; /* of their scores; 0 if there are none */
} bw_score_range;

bw_status bw_guide_create(bw_guide *guide, const bw_division *division, bw_error *error);

/* With a and b the 1st and 99th percentiles and b > a, an outlier is a score more than b - a beyond
 * them. If there are any, `outliers` gets a byte for each pixel that is 1 for those. Otherwise it
 * is not written, and `range` is that of all the scores. */
bw_status bw_guide_find_outliers(bw_guide *guide, const bw_sheet *scores, const bw_sheet *outliers,
                                 bool *found, bw_score_range *range, bw_error *error);

/* `outliers` may be NULL. */
bw_status bw_guide_range(bw_guide *guide, const bw_sheet *scores, const bw_sheet *outliers,
                         bw_score_range *range, bw_error *error);

/* Maps the range to 0..1 in place and clamps to it; to 0 if it has no extent. */
bw_status bw_guide_scale(bw_guide *guide, const bw_sheet *scores, const bw_score_range *range,
                         bw_error *error);

#endif
