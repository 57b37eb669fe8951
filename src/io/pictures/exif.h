/* The orientation that a camera records in place of turning its pixels. */
#ifndef BW_IO_EXIF_H
#define BW_IO_EXIF_H

#include <bandwise/raster.h>

/* From 1, which is upright, to 8, out of the TIFF structure of an EXIF block. */
int bw_exif_orientation(const uint8_t *tiff, int64_t size);

/* Makes the upright BW_BIP raster for a picture that is stored in this size. */
bw_status bw_exif_create_raster(int64_t limit, int orientation, bw_sample_type type, int64_t height,
                                int64_t width, int64_t bands, bw_raster *upright, bw_error *error);

/* Copies stored line `y` to its place in that raster. */
void bw_exif_place_line(int orientation, int64_t y, const uint8_t *line, const bw_raster *upright);

#endif
