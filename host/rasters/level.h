/* The overall level of spectra, by which a cube in other units than its model's is noticed. */
#ifndef BW_HOST_RASTERS_LEVEL_H
#define BW_HOST_RASTERS_LEVEL_H

#include <stdbool.h>
#include <stdint.h>

/* The mean magnitude of one pixel's values. */
double bw_pixel_level(const double *values, int32_t count);

/* The mean of pixels' levels without blank pixels and the brightest 2%, which may be glints; 0 if
 * all are blank. Sorts `levels`. */
double bw_overall_level(double *levels, int64_t count);

/* Whether two levels are within 20 times of each other, or one is 0 for unknown. */
bool bw_levels_agree(double a, double b);

#endif
