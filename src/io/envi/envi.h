/* ENVI: a text header of "key = value" lines beside a file of bare samples. */
#ifndef BW_IO_ENVI_H
#define BW_IO_ENVI_H

#include "src/io/formats.h"

/* Keys of bandwise's own. The first names the data file's extension, so that a file left by an
 * earlier program is never taken for it. The others hold what ENVI's class table can't: which of
 * its rows are classes, and labels that are negative or large. */
#define BW_ENVI_EXTENSION_KEY "data file extension"
#define BW_ENVI_LABELS_KEY "legend labels"
#define BW_ENVI_NAMES_KEY "legend names"
#define BW_ENVI_LOOKUP_KEY "legend lookup"
/* In place of "map info", for a sheared image. */
#define BW_ENVI_TRANSFORM_KEY "affine transform"
/* What `calibrate` has done to a cube. */
#define BW_ENVI_PREPROCESSING_KEY "bandwise preprocessing"

/* The header (envi_header.c). Its keys are in lower case and its values have no braces. */

typedef struct bw_envi_entry {
    const char *key, *value;
} bw_envi_entry;

typedef struct bw_envi_header {
    const char *path;
    bw_envi_entry *entries;
    int64_t count;
    bw_arena **scratch; /* holds the entries and the lists that are made from them */
} bw_envi_header;

typedef struct bw_envi_list {
    char **items;
    int64_t count; /* 0 if the key is absent */
} bw_envi_list;

bool bw_envi_is_header(const bw_file *source);
bw_status bw_envi_header_read(const char *path, bw_arena **scratch, bw_envi_header *header,
                              bw_error *error);

/* NULL if the key is absent or empty. A key that is repeated with another value is an error. */
bw_status bw_envi_text(const bw_envi_header *header, const char *key, const char **value,
                       bw_error *error);
bw_status bw_envi_items(const bw_envi_header *header, const char *key, bw_envi_list *list,
                        bw_error *error);

/* Both leave `value` alone if the key is absent. The integer may not be negative. */
bw_status bw_envi_integer(const bw_envi_header *header, const char *key, int64_t *value,
                          bw_error *error);
bw_status bw_envi_number(const bw_envi_header *header, const char *key, double *value,
                         bw_error *error);

/* Says that `value` should have been `expected`, such as "a number". */
void bw_envi_reject(const bw_envi_header *header, const char *key, const char *value,
                    const char *expected, bw_error *error);
#define BW_ENVI_FAIL(...) (bw_envi_reject(__VA_ARGS__), BW_ERROR_FORMAT)

/* Which files belong together (envi_pair.c). */

/* Whether, of two names in one folder, a reader could take one for the other's header. */
bool bw_envi_names_pair(const char *header_name, const char *data_name);

/* The header of a data file, or NULL in `header_path`. */
bw_status bw_envi_find_header(const char *data_path, bw_arena **scratch, const char **header_path,
                              bw_error *error);

/* Reads the header and finds the data file, whichever of the two `source` is. */
bw_status bw_envi_locate(const bw_file *source, bw_arena **scratch, bw_envi_header *header,
                         const char **data_path, bw_error *error);

bool bw_envi_describes_container(const bw_envi_header *header);

/* The header that ENVI keeps beside a TIFF or another container, or NULL in `header->path`. */
bw_status bw_envi_container_header(const char *path, bw_arena **scratch, bw_envi_header *header,
                                   bw_error *error);

/* Everything in the header but the layout (envi_metadata.c). */
bw_status bw_envi_read_metadata(const bw_envi_header *header, bool stored_values, bw_raster *raster,
                                bw_error *error);

/* ENVI's number for a sample type, or 0 if it has none. */
int bw_envi_type_code(bw_sample_type type);

bw_status bw_envi_write(const bw_sink *sink, const bw_raster *raster, bw_error *error);

/* What a header holds for a character. ENVI has no escapes, so whatever would end a value, or with
 * `item` a list's item, is replaced. */
int bw_envi_character(char character, bool item);

#endif
