/* What the picture formats ask of a raster. */
#ifndef BW_IO_PICTURE_H
#define BW_IO_PICTURE_H

#include <bandwise/raster.h>

/* Copies the samples as BW_BIP: as uint8, or with `deep` as uint16 if they are or need to be.
 * Values are never scaled to fit. The result borrows the metadata. */
bw_status bw_picture_samples(const char *path, const bw_raster *raster, bool deep,
                             bw_raster *picture, bw_error *error);

/* Gives another program's indexed picture three bands, of its colours. Leaves other rasters alone.
 */
bw_status bw_picture_expand_palette(bw_raster *picture, bw_error *error);

/* As bw_read_options has it. A picture with transparent pixels becomes float32. */
bw_status bw_picture_apply_alpha(const char *path, bw_raster *picture, bw_error *error);

/* Makes a dense band of uint8 one of int32, in which each index has become its entry of `labels`.
 */
bw_status bw_picture_translate(bw_raster *indexed, const int32_t *labels, bw_error *error);

#endif
