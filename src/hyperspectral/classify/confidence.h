/* How sure a map is of each pixel: the filtered probability of the class that it gives it. */
#ifndef BW_HYPERSPECTRAL_CLASSIFY_CONFIDENCE_H
#define BW_HYPERSPECTRAL_CLASSIFY_CONFIDENCE_H

#include <bandwise/raster.h>

/* Takes the winner away from each pixel whose confidence is below `least`, and returns how many
 * those are. `probabilities` is whole rows of dense planes. `confidence` may be NULL. */
int64_t bw_confidence_apply(const bw_raster *probabilities, double least, uint8_t *winners,
                            float *confidence);

#endif
