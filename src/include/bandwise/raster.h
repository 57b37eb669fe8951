/* Rasters: cubes, label maps and results, in whatever type and order they are stored.
 *
 * A raster describes memory and is never rearranged: jobs read it where it lies. One from
 * bw_raster_view() borrows the caller's memory; one that the library made owns its memory until
 * bw_raster_release(). Any number of threads may read a raster at once. */
#ifndef BANDWISE_RASTER_H
#define BANDWISE_RASTER_H

#include <bandwise/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BW_MAX_BANDS 4096
#define BW_MAX_SIDE INT64_C(0x7fffffff)
#define BW_MAX_SAMPLES (INT64_C(1) << 40)

typedef enum bw_sample_type {
    BW_UINT8,
    BW_INT8,
    BW_UINT16,
    BW_INT16,
    BW_UINT32,
    BW_INT32,
    BW_UINT64,
    BW_INT64,
    BW_FLOAT16,
    BW_FLOAT32,
    BW_FLOAT64
} bw_sample_type;

typedef enum bw_interleave {
    BW_BIP,         /* rows × columns × bands, as a NumPy array in C order */
    BW_BIL,         /* rows × bands × columns */
    BW_BSQ,         /* bands × rows × columns */
    BW_COLUMN_MAJOR /* bands × columns × rows, as MATLAB and Fortran store an image */
} bw_interleave;

/* What a label value stands for. */
typedef struct bw_class { /* NOLINT(*.Padding): the label reads best first */
    int32_t label;
    const char *name; /* NULL: known by its number */
    bool has_colour;
    uint8_t colour[3]; /* red, green, blue */
} bw_class;

/* Where a raster lies on the ground. With t the transform, the top left corner of a pixel is at
 *     x = t[0] + t[1] × column + t[2] × row,  y = t[3] + t[4] × column + t[5] × row. */
typedef struct bw_georeference {
    /* The same place in the words of an ENVI header, without the braces. They name the coordinate
     * system if there is no well-known text; their numbers give way to the transform. */
    const char *map_info;
    const char *projection_info;
    const char *coordinate_system; /* well-known text */
    bool has_transform;
    double transform[6];
} bw_georeference;

/* What is known about the samples. All zeros means nothing. Arrays have one entry per band. */
typedef struct bw_metadata {
    bool has_no_data;
    double no_data;            /* a stored value; NaN and infinity are no-data in any case */
    const double *gains;       /* value = stored × gain + offset; NULL: 1 */
    const double *offsets;     /* NULL: 0 */
    const bool *bad_bands;     /* true: jobs leave the band out */
    const double *wavelengths; /* nanometres */
    const char *const *band_names;
    const bw_class *classes; /* the legend of a label map, in ascending label order */
    int32_t class_count;
    bool palette_only; /* the legend is just a picture's palette, whose order may mean nothing */
    bool has_alpha;    /* the file calls its last band alpha, as many do near infrared */
    bw_georeference georeference;
    const char *preprocessing; /* what bandwise has done to a cube: see calibrate.h */
} bw_metadata;

typedef struct bw_raster {
    void *data; /* the sample at row 0, column 0, band 0, aligned to its own size */
    bw_sample_type type;
    bool byte_swapped; /* stored in the other byte order than this machine's */
    int64_t rows, columns, bands;
    int64_t row_stride, column_stride, band_stride; /* in samples, never negative */
    bw_metadata metadata;
    const char *name;         /* what messages call it; NULL: "the cube", "the labels", ... */
    struct bw_arena *owned;   /* what bw_raster_release() frees; NULL in a view */
    struct bw_paging *paging; /* the library's, for a raster that is past the memory limit */
    int64_t memory; /* that limit, which copies and pictures of it also keep to; 0: the default */
} bw_raster;

/* Describes the caller's own dense array. Change the strides afterwards for any other layout. */
BW_API bw_raster bw_raster_view(void *data, bw_sample_type type, int64_t rows, int64_t columns,
                                int64_t bands, bw_interleave interleave);

/* Allocates a dense raster whose samples are not initialised. */
BW_API bw_status bw_raster_create(bw_sample_type type, int64_t rows, int64_t columns, int64_t bands,
                                  bw_interleave interleave, bw_raster *raster, bw_error *error);

/* Frees what the raster owns and zeroes it. Accepts NULL, a view and a zeroed raster. */
BW_API void bw_raster_release(bw_raster *raster);

/* The stored value at one place, before gain and offset. */
BW_API double bw_raster_sample(const bw_raster *raster, int64_t row, int64_t column, int64_t band);

/* Lists the bands that are neither marked bad nor no-data in every pixel, and returns how many.
 * `bands` has room for all of the raster's. A plan goes by those of the raster that it was made
 * from. */
BW_API int32_t bw_raster_usable_bands(const bw_raster *raster, int32_t *bands);

/* "bip", "bil", "bsq" or "column-major", by the order of the strides. */
BW_API const char *bw_raster_interleave_name(const bw_raster *raster);

BW_API size_t bw_sample_size(bw_sample_type type);

/* NumPy's name for the type, such as "uint16". */
BW_API const char *bw_sample_type_name(bw_sample_type type);

#endif
