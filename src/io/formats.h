/* The file formats. A new one is its own file and a row in the table of formats.c. */
#ifndef BW_IO_FORMATS_H
#define BW_IO_FORMATS_H

#include "src/io/file.h"

#include <bandwise/files.h>

#include <stdio.h>

/* Where a writer puts its bytes. The streams' owner checks them for errors as it closes them. */
typedef struct bw_sink {
    const char *path;
    FILE *stream;
    FILE *companion;  /* the data file, for a format that has one */
    const char *file; /* the name of what `stream` writes, for a format that writes by name */
    const bw_interleave *interleave; /* one that the format has; NULL: its usual one */
    int32_t threads;                 /* the most cores to use; 0: all */
    bool replaces;                   /* there is an earlier file of the samples' name */
} bw_sink;

/* Reports a library's failure to write: in the system's words if the stream failed. */
bw_status bw_sink_fail(const bw_sink *sink, const char *message, bw_error *error);

/* What an output keeps in FILE.aux.xml. With any but the first, the side-cars of the file that it
 * replaces are removed, because GDAL would apply them to the new one. */
typedef enum bw_side_car {
    BW_SIDE_CAR_NONE,
    BW_SIDE_CAR_UNUSED,
    BW_SIDE_CAR_NAMES, /* a map's class names */
    BW_SIDE_CAR_PLACE  /* georeferencing, and then the class names too */
} bw_side_car;

/* Sets of output kinds, interleaves or sample types. */
#define BW_HOLDS(member) (1U << (member))
#define BW_HOLDS_ALL                                                                               \
    (BW_HOLDS(BW_OUTPUT_MAP) | BW_HOLDS(BW_OUTPUT_VALUES) | BW_HOLDS(BW_OUTPUT_PICTURE))

/* A reader starts from a zeroed raster or a NULL model. After a failure its caller releases
 * whatever it left there, and `scratch` in any case. */
typedef struct bw_format {
    const char *name;
    /* It has one of these: by the file's name and first bytes, or by a search that needs memory. */
    bool (*recognises)(const bw_file *source);
    bw_status (*examine)(const bw_file *source, bool *recognised, bw_error *error);
    bw_status (*read_raster)(const bw_file *source, const bw_read_options *options,
                             bw_arena **scratch, bw_raster *raster, bw_error *error);
    bw_status (*read_model)(const bw_file *source, bw_arena **scratch, bw_model **model,
                            bw_error *error);

    const char *extensions[2];       /* of the rasters that it writes */
    const char *companion_extension; /* of their data files; NULL: there is one file */
    unsigned holds;                  /* the kinds of output */
    unsigned interleaves;            /* those that a sink may ask for */
    unsigned lacks_types;            /* those that its writer replaces by another */
    int32_t most_labels;             /* in a map, with that of no-data; 0: any number */
    bool keeps_metadata;
    bool writes_by_name; /* and so can't write to a pipe */
    int64_t named_from;  /* the bytes from which that must be the file's own name; 0: never */
    bw_side_car side_car;
    bw_status (*check_writer)(const char *path, bw_error *error); /* NULL: it is always there */
    bw_status (*write_raster)(const bw_sink *sink, const bw_raster *raster, bw_error *error);
} bw_format;

extern const bw_format bw_envi_format, bw_npy_format, bw_png_format, bw_jpeg_format;
extern const bw_format bw_geotiff_format, bw_gdal_format, bw_matlab_format, bw_csv_format;
extern const bw_format bw_safetensors_format, bw_libsvm_format;

/* Both return NULL if no format fits. The first loads no module, and leaves out ENVI. */
const bw_format *bw_format_by_signature(const bw_file *source);
const bw_format *bw_format_by_extension(const char *path);

/* The extensions of the formats that hold a kind of output, separated by commas. */
void bw_format_list_extensions(bw_output_kind kind, char *list, size_t room);

#endif
