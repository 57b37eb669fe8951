/* The pixels of a filtered tile whose neighbours may lie beyond its margin. Both of these are tile
 * visitors for a bw_filtering. */
#ifndef BW_HYPERSPECTRAL_CLASSIFY_FAR_PIXELS_H
#define BW_HYPERSPECTRAL_CLASSIFY_FAR_PIXELS_H

#include "src/hyperspectral/classify/filtering.h"

/* Widens `far_reach` to all that they may need. */
bw_status bw_far_pixels_survey(void *filtering, bw_rectangle tile, bw_error *error);

/* Replaces their results with those of a search of the whole image. */
bw_status bw_far_pixels_settle(void *filtering, bw_rectangle tile, bw_error *error);

#endif
