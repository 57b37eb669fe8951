/* Rasters on the host: checks, and reading a few samples at a time. */
#ifndef BW_HOST_RASTERS_RASTER_H
#define BW_HOST_RASTERS_RASTER_H

#include "host/arena.h"

#include <bandwise/raster.h>

/* The raster's name for messages, or `role` ("the cube") if it has none. */
const char *bw_raster_name(const bw_raster *raster, const char *role);

/* Checks a size against the stated limits before anything is allocated for it. */
bw_status bw_raster_check_size(const char *name, int64_t rows, int64_t columns, int64_t bands,
                               bw_error *error);

/* Checks a raster that a caller filled in. */
bw_status bw_raster_check(const bw_raster *raster, const char *role, bw_error *error);

/* Whether two rasters have the same size, type and strides. */
bool bw_raster_same_layout(const bw_raster *a, const bw_raster *b);

/* Of its samples, if they are dense. */
static inline int64_t bw_raster_bytes(const bw_raster *raster)
{
    return raster->rows * raster->columns * raster->bands * (int64_t)bw_sample_size(raster->type);
}

/* The bytes from the start of its first sample to the end of its last. */
static inline int64_t bw_raster_span(const bw_raster *raster)
{
    return ((raster->rows - 1) * raster->row_stride +
            (raster->columns - 1) * raster->column_stride +
            (raster->bands - 1) * raster->band_stride + 1) *
           (int64_t)bw_sample_size(raster->type);
}

/* How many samples after `data` one lies. */
static inline int64_t bw_raster_index(const bw_raster *raster, int64_t row, int64_t column,
                                      int64_t band)
{
    return row * raster->row_stride + column * raster->column_stride + band * raster->band_stride;
}

/* The order that the strides come closest to. */
bw_interleave bw_raster_interleave(const bw_raster *raster);

static inline bool bw_raster_lies_by_columns(const bw_raster *raster)
{
    return bw_raster_interleave(raster) == BW_COLUMN_MAJOR;
}

/* A view with rows and columns exchanged, if it `turns`. */
static inline bw_raster bw_raster_turned(bw_raster raster, bool turns)
{
    const bw_raster given = raster;
    if (turns) {
        raster.rows = given.columns;
        raster.columns = given.rows;
        raster.row_stride = given.column_stride;
        raster.column_stride = given.row_stride;
    }
    return raster;
}

static inline double bw_raster_gain(const bw_raster *raster, int64_t band)
{
    return raster->metadata.gains ? raster->metadata.gains[band] : 1;
}

static inline double bw_raster_offset(const bw_raster *raster, int64_t band)
{
    return raster->metadata.offsets ? raster->metadata.offsets[band] : 0;
}

static inline bool bw_raster_band_is_bad(const bw_raster *raster, int64_t band)
{
    return raster->metadata.bad_bands && raster->metadata.bad_bands[band];
}

/* Converts `count` stored samples to double, starting `first` samples after `data`. */
void bw_raster_read_run(const bw_raster *raster, int64_t first, int64_t stride, int64_t count,
                        double *stored);

/* The no-data value as the raster's type stores it, or NaN if no sample can equal it. */
double bw_raster_no_data(const bw_raster *raster);

/* Reads the listed bands of a pixel, with gains and offsets applied. False if it is invalid. */
bool bw_raster_read_pixel(const bw_raster *raster, int64_t row, int64_t column,
                          const int32_t *bands, int32_t band_count, double *values);

/* The same for `count` pixels from row × columns + column = `first` on, one after another. */
void bw_raster_read_pixels(const bw_raster *raster, int64_t first, int32_t count,
                           const int32_t *bands, int32_t band_count, double *values, bool *valid);

/* Whether a band of a raster that states its wavelengths passes for one at `wavelength`. */
bool bw_raster_band_is_at(const bw_raster *raster, int32_t band, double wavelength);

/* The type of a map whose labels lie in this range: uint8, uint16 or int32. */
bw_sample_type bw_label_type(int64_t least, int64_t greatest);

/* The legend's entry for a label, or NULL. */
const bw_class *bw_legend_find(const bw_metadata *metadata, int32_t label);

/* Whether a label that the legend lacks means "no class": it is 0 or the no-data label. */
bool bw_legend_is_blank(const bw_metadata *metadata, int32_t label);

/* The class's own colour, else one that depends only on the label. A blank label is black, unless a
 * class is. */
void bw_legend_colour(const bw_metadata *metadata, int32_t label, uint8_t colour[3]);

/* A mask's classes are named after their colours and numbered in that order, so their labels say
 * nothing. */
bool bw_class_is_from_mask(const bw_class *own);

/* Whether a picture's palette entry means "no class": it is the first, and black or transparent. */
bool bw_palette_entry_is_blank(const bw_class *entry, int opacity);

/* Gives `target` its own copy of the georeferencing of `source`. */
bw_status bw_raster_copy_georeference(bw_raster *target, const bw_raster *source, bw_error *error);

#endif
