/* The drawn legend: a swatch and a name for each class, in as many columns as they need. */
#ifndef BW_HYPERSPECTRAL_PICTURE_KEY_H
#define BW_HYPERSPECTRAL_PICTURE_KEY_H

#include "host/rasters/canvas.h"
#include "src/hyperspectral/picture/lettering.h"

#define BW_MAX_KEY_CLASSES 256

typedef struct bw_key_entry {
    const char *text;
    bw_paint paint;
    bw_lettering lettering;
} bw_key_entry;

/* Zeroed, it is empty and takes no room. */
typedef struct bw_key {
    bw_key_entry *entries;
    int32_t count;
    int32_t size, rows; /* of the letters, in pixels; entries in a column */
    int64_t column_width, width, height;
} bw_key;

/* Sets the entries' text and sizes the key, to suit panels of this size. */
bw_status bw_key_lay_out(bw_key *key, int64_t panel_width, int64_t panel_height, bw_arena **arena,
                         bw_error *error);

/* On white, from `left` and the top. */
void bw_key_draw(const bw_key *key, const bw_raster *canvas, int64_t left);

#endif
