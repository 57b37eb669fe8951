/* Rasters, models and reports in files.
 *
 * Inputs are recognised by their content, outputs by their extension. Every output is written
 * beside its target and then renamed, so a failure leaves no partial file and earlier ones whole.
 */
#ifndef BANDWISE_FILES_H
#define BANDWISE_FILES_H

#include <bandwise/model.h>
#include <bandwise/raster.h>
#include <bandwise/report.h>

/* What a file is read as, which picks among the arrays of one that holds several. As a cube,
 * another program's indexed picture is its red, green and blue, and a grey PNG has 8 bits or more.
 */
typedef enum bw_read_role { BW_READ_ANYTHING, BW_READ_CUBE, BW_READ_LABELS } bw_read_role;

typedef struct bw_image_shape {
    int32_t rows, columns;
} bw_image_shape;

/* How a matrix lists an image's pixels. Automatic is by columns in a MATLAB file, else by rows. */
typedef enum bw_pixel_order {
    BW_PIXELS_AUTO,
    BW_PIXELS_BY_ROWS,
    BW_PIXELS_BY_COLUMNS
} bw_pixel_order;

/* Which are the classes in another program's indexed picture. Automatic is the indices, if index 0
 * is black, transparent or unused and the maps that are read together agree; else the colours. */
typedef enum bw_palette_meaning {
    BW_PALETTE_AUTO,
    BW_PALETTE_INDICES,
    BW_PALETTE_COLOURS
} bw_palette_meaning;

typedef struct bw_outputs bw_outputs;

typedef struct bw_read_options {
    /* Map the samples where the format allows, which is faster and shares memory with the file
     * cache. A mapped file that shrinks raises SIGBUS, so this is off by default. The samples of a
     * mapped raster are read-only. */
    bool map;
    /* A file that is rewritten, or loses only part of a page, raises nothing. If this is set, its
     * next commit fails when a file that this read maps has changed. */
    bw_outputs *outputs;
    /* A limit in bytes, as a context's options have it. A raster that is large for it is mapped or
     * decoded into a temporary file, and the library holds only a part of it at a time. */
    int64_t memory;
    bool stored_values;  /* ignore a declared scale and offset */
    const char *no_data; /* a number: the stored value that marks no-data in a cube, in place of any
                            declared one */
    /* Make no-data of the pixels that an alpha band, which is dropped, or GDAL's mask has under
     * half opaque. A band that is mostly between its ends is kept, since it holds measurements. */
    bool apply_alpha;
    bool metadata_only; /* the samples may be left unread, and `data` NULL */
    bool vectors;       /* a .npy array of one dimension is a column, and not refused */
    bw_read_role role;
    const char *variable; /* the array to take from a file that holds several */
    /* Unless it is zero, a matrix of bands × pixels or pixels × bands becomes an image of this
     * shape, and an image of another shape is refused. */
    bw_image_shape shape;
    bw_pixel_order pixel_order;

    /* For label maps. */
    const char *labels_variable; /* in place of `variable` */
    /* Colours that are not classes, such as "9B9B9B,black", or "none". Without it, a mask of three
     * or more classes is refused if it is mostly a black or white that no legend has. */
    const char *unlabelled;
    bw_palette_meaning palette;
    const char *palette_name; /* for bw_label_maps_read(): see palette.h */
    const char *label_field;  /* of a vector file: each feature's label, or its class's name */
    const char *label_layer;  /* of a vector file that has several */
} bw_read_options;

BW_API bw_read_options bw_read_defaults(void);

/* Reads ENVI (name the header or the data), .npy, PNG, JPEG, CSV, MATLAB, GeoTIFF or another local
 * raster that GDAL knows. `options` may be NULL. */
BW_API bw_status bw_raster_read(const char *path, const bw_read_options *options, bw_raster *raster,
                                bw_error *error);

/* Reads all the label maps of a job, among which may be colour masks. Each colour is a class. It
 * has the label of the class with that colour in the other maps; the rest count on from the highest
 * label, in the order of red, green and blue. So masks that are read apart may be numbered apart.
 */
BW_API bw_status bw_label_maps_read(const char *const *paths, int32_t count,
                                    const bw_read_options *options, bw_raster *maps,
                                    bw_error *error);

typedef struct bw_vector_facts {
    bool is_vector;
    int64_t contested_pixels; /* under features with different labels, of which the last won */
} bw_vector_facts;

/* The same, but the last `grid_count` paths may be vector files, each of which is reprojected and
 * drawn on its entry of `grids`: a cube, or one of the maps before those. A name takes the label of
 * the class with that name in the other maps or the palette; the rest count on from the highest
 * label, in byte order. `facts` is NULL, or gets an entry for each path. */
BW_API bw_status bw_label_maps_read_onto(const char *const *paths, int32_t count,
                                         const bw_raster *grids, int32_t grid_count,
                                         const bw_read_options *options, bw_raster *maps,
                                         bw_vector_facts *facts, bw_error *error);

/* Writes .npy (rows × columns [× bands]), .hdr (ENVI, with its data in .img), .tif, .mat, .csv,
 * .png or .jpg. A raster with a legend in its metadata is a label map, which as a PNG is indexed.
 */
BW_API bw_status bw_raster_write(const char *path, const bw_raster *raster, bw_error *error);

/* Reads a bandwise model (safetensors) or a LIBSVM model file. */
BW_API bw_status bw_model_read(const char *path, bw_model **model, bw_error *error);

/* Writes safetensors. The extension may be any but a raster's. */
BW_API bw_status bw_model_write(const char *path, const bw_model *model, bw_error *error);

/* Writes JSON. */
BW_API bw_status bw_report_write(const char *path, const bw_report *report, bw_error *error);

/* A JSON list of the devices, each as a report describes it. The caller frees `text`. */
BW_API bw_status bw_device_list_json(const bw_device_list *list, char **text, bw_error *error);

typedef enum bw_file_kind {
    BW_FILE_RASTER,
    BW_FILE_MODEL,
    BW_FILE_TERRAIN_MODEL,
    BW_FILE_AUTOENCODER
} bw_file_kind;

/* Tells which reader a file is for. `format` is static: "envi", "npy", "png", "jpeg",
 * "geotiff", "gdal", "matlab", "csv", "safetensors" or "libsvm". */
BW_API bw_status bw_file_identify(const char *path, bw_file_kind *kind, const char **format,
                                  bw_error *error);

/* Several outputs that appear together or not at all, and never replace an input.
 *
 * Name the inputs, reserve the outputs before the work so that a bad name fails at once, write
 * each under the path that it was reserved with, and commit. */

typedef enum bw_output_kind {
    BW_OUTPUT_MAP,     /* a label map */
    BW_OUTPUT_VALUES,  /* a raster of measurements, which PNG and JPEG can't hold */
    BW_OUTPUT_PICTURE, /* grey or red, green and blue, as uint8 or for PNG uint16 */
    BW_OUTPUT_DOCUMENT /* a model or a report */
} bw_output_kind;

/* The extended attribute for a note on what an output was made from. It goes when the output is
 * written again, even from a header that stays. */
#define BW_STAMP_ATTRIBUTE "user.bandwise.stamp"

BW_API bw_status bw_outputs_create(bw_outputs **outputs, bw_error *error);

/* The most CPU cores on which to write a large raster. 0, as at the start: all. */
BW_API void bw_outputs_limit_threads(bw_outputs *outputs, int32_t threads);

/* Protects a file, and for ENVI its companion, from the outputs that are reserved afterwards. */
BW_API bw_status bw_outputs_protect(bw_outputs *outputs, const char *input_path, bw_error *error);

/* Checks the extension and the folder, and that no input or other output is the same file. */
BW_API bw_status bw_outputs_reserve(bw_outputs *outputs, const char *path, bw_output_kind kind,
                                    bw_error *error);

/* Says before the work whether a reserved map can hold so many classes beside no-data. */
BW_API bw_status bw_outputs_check_classes(const bw_outputs *outputs, const char *path,
                                          int32_t classes, bw_error *error);

BW_API bw_status bw_outputs_write_raster(bw_outputs *outputs, const char *path,
                                         const bw_raster *raster, bw_error *error);
BW_API bw_status bw_outputs_write_model(bw_outputs *outputs, const char *path,
                                        const bw_model *model, bw_error *error);
BW_API bw_status bw_outputs_write_report(bw_outputs *outputs, const char *path,
                                         const bw_report *report, bw_error *error);
BW_API bw_status bw_outputs_write_energy(bw_outputs *outputs, const char *path,
                                         const bw_energy_rails *rails, const bw_energy_usage *usage,
                                         bw_error *error);

/* Gives everything written since the last commit its name. */
BW_API bw_status bw_outputs_commit(bw_outputs *outputs, bw_error *error);

/* Removes what was written since then. The names stay reserved. */
BW_API void bw_outputs_discard(bw_outputs *outputs);

/* Whether a reserved output exists, and is newer than an input and any file that goes with that;
 * for NULL, than every protected input. */
BW_API bool bw_outputs_is_newer(const bw_outputs *outputs, const char *path,
                                const char *input_path);

/* Removes whatever was not committed. Accepts NULL. */
BW_API void bw_outputs_destroy(bw_outputs *outputs);

#endif
