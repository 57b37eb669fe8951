/* MATLAB's files of versions 5 to 7.3, through matio and the HDF5 library beneath it. */
#ifndef BW_IO_MATLAB_MODULE_H
#define BW_IO_MATLAB_MODULE_H

#include "host/rasters/raster.h"
#include "src/io/module.h"

#include <matio.h>

/* The variable in which bandwise keeps a raster's metadata, as JSON text. */
#define BW_MATLAB_METADATA "bandwise"

enum { BW_MATLAB_DEEPEST_FIELD = 4 };

/* matio has one log for the process, and HDF5 is not thread-safe, so calls take turns. */
void bw_matlab_enter(void);
void bw_matlab_leave(void);

/* matio's first complaint since the last call, or NULL. */
const char *bw_matlab_take_complaint(void);

typedef struct bw_matlab_type {
    enum matio_classes class_type;
    enum matio_types data_type;
} bw_matlab_type;

/* MAT_C_EMPTY for float16. */
bw_matlab_type bw_matlab_type_of(bw_sample_type type);

/* A numeric variable, or such a field of a struct, whose name is then "struct.field". */
typedef struct bw_matlab_array {
    struct bw_matlab_array *next;
    const char *name;
    bw_sample_type type;
    bool is_complex;
    int rank;        /* not counting lengths of 1 after the second */
    int64_t size[3]; /* the first three lengths */
} bw_matlab_array;

typedef struct bw_matlab_file {
    const bw_file *source;
    const struct bw_matlab_version *version;
    bw_arena **scratch;
    const bw_read_options *options;
    bw_matlab_array *arrays;
    const bw_matlab_array *metadata; /* NULL if bandwise didn't write any */
} bw_matlab_file;

typedef struct bw_matlab_version {
    /* Calls bw_matlab_add() for each array. */
    bw_status (*list)(bw_matlab_file *file, bw_error *error);
    /* Gives a raster that has the array's type and size its samples. It may change `name`. */
    bw_status (*load)(const bw_matlab_file *file, char *name, bw_raster *raster, bw_error *error);
} bw_matlab_version;

extern const bw_matlab_version bw_matlab_version_5, bw_matlab_version_7_3;

/* Adds an array of a raster's type and size to a file of version 7.3, with room for its samples at
 * `*offset`. False if that fails. */
bool bw_matlab_reserve_7_3(const char *file, const char *name, const bw_raster *raster,
                           int64_t *offset);

/* `array` has its name and type. Text is passed over, but for the metadata. */
bw_status bw_matlab_add(bw_matlab_file *file, bw_matlab_array array, bool is_text,
                        const size_t *lengths, int rank, bw_error *error);

bw_status bw_matlab_fail_damaged(const bw_matlab_file *file, const char *cause, bw_error *error);

/* Lists the arrays. Nothing stays open. */
bw_status bw_matlab_list(bw_matlab_file *file, bw_error *error);

/* Gives a raster the array's type and size, but no samples. */
bw_status bw_matlab_describe(const bw_matlab_file *file, const bw_matlab_array *array,
                             bw_raster *raster, bw_error *error);

/* Reads an array as a raster, which starts zeroed. */
bw_status bw_matlab_load(const bw_matlab_file *file, const bw_matlab_array *array,
                         bw_raster *raster, bw_error *error);

bw_status bw_matlab_load_metadata(const bw_matlab_file *file, bw_raster *raster, bw_error *error);

bw_status bw_matlab_read(const bw_file *source, const bw_read_options *options, bw_arena **scratch,
                         bw_raster *raster, bw_error *error);
bw_status bw_matlab_write(const bw_sink *sink, const bw_raster *raster, bw_error *error);

#endif
