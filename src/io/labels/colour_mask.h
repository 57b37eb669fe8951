/* Pictures in which each colour is a class. A colour is packed as 0xRRGGBB. */
#ifndef BW_IO_COLOUR_MASK_H
#define BW_IO_COLOUR_MASK_H

#include "host/rasters/raster.h"

#include <bandwise/model.h>

typedef struct bw_colour_set {
    uint32_t colours[BW_MAX_CLASSES];
    int32_t count;
} bw_colour_set;

static inline uint32_t bw_colour_pack(const uint8_t colour[3])
{
    return (uint32_t)colour[0] << 16 | (uint32_t)colour[1] << 8 | colour[2];
}

/* -1 if the set lacks it. */
int32_t bw_colour_set_find(const bw_colour_set *set, uint32_t colour);

/* From a list such as "9B9B9B,#ff0000,black", which may be NULL or "none". */
bw_status bw_colour_set_parse(const char *list, bw_colour_set *set, bw_error *error);

/* Replaces a picture, indexed or of three or four bands, by a map whose labels count from 1 in the
 * order that the colours appear, with a legend of those colours. Transparent and no-data pixels,
 * and those of an `unlabelled` colour, become 0. */
bw_status bw_colour_mask_index(bw_raster *picture, const bw_colour_set *unlabelled,
                               bw_error *error);

/* The class of such a map that is black or white and covers most of it, or NULL. */
const bw_class *bw_colour_mask_canvas(const bw_raster *map);

#endif
