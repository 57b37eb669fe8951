/* The rasters that count as photographs. */
#ifndef BW_FACES_PHOTO_H
#define BW_FACES_PHOTO_H

#include <bandwise/faces.h>

bw_status bw_photo_check(const bw_raster *image, bw_error *error);

/* How many low bits a sample drops to fit a byte. For uint16 it is 8, unless the whole image uses
 * at most 14 bits, as a camera's raw counts do. */
int32_t bw_photo_shift(const bw_raster *image);

#endif
