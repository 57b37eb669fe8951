/* An input file, and the ways of getting its bytes into memory. */
#ifndef BW_IO_FILE_H
#define BW_IO_FILE_H

#include "host/rasters/raster.h"

#include <bandwise/files.h>

#define BW_MAX_HEADER_BYTES (INT64_C(64) << 20)
/* Deflate's best ratio, which bounds what a compressed file of a given size can hold. */
#define BW_MAX_INFLATION 1032
#define BW_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

typedef struct bw_file {
    const char *path; /* borrowed */
    int descriptor;
    int64_t size;
    char head[256]; /* the first bytes, padded and ended with zeros */
} bw_file;

/* Opens a regular file that isn't empty. After a failure there is nothing to close. */
bw_status bw_file_open(const char *path, bw_file *source, bw_error *error);
void bw_file_close(bw_file *source);

/* Fails with both sizes unless the file has `count` bytes at `offset`. */
bw_status bw_file_require(const bw_file *source, int64_t offset, int64_t count, bw_error *error);

bw_status bw_file_read(const bw_file *source, int64_t offset, int64_t count, void *bytes,
                       bw_error *error);

/* Reads `count` bytes as a string, refusing any that are zero. */
bw_status bw_file_text(const bw_file *source, int64_t offset, int64_t count, bw_arena **arena,
                       char **text, bw_error *error);

/* The same as UTF-8, from an `encoding` of iconv's that has two or four bytes to a unit, or NULL.
 */
bw_status bw_file_encoded_text(const bw_file *source, int64_t offset, int64_t count,
                               const char *encoding, bw_arena **arena, char **text,
                               bw_error *error);

/* The same, but with any zeros. */
bw_status bw_file_decode(const bw_file *source, int64_t offset, int64_t count, const char *encoding,
                         bw_arena **arena, char **text, size_t *length, bw_error *error);

/* Gives a dense raster, whose type and checked size are set, room for its samples: a temporary file
 * if they are many for the memory limit. */
bw_status bw_file_allocate(const char *path, int64_t limit, bw_raster *raster, bw_error *error);

/* Refuses `what` if its bytes, which must be held all at once, are past the memory limit. */
bw_status bw_file_check_whole(const bw_file *source, const char *what, int64_t bytes, int64_t limit,
                              const char *remedy, bw_error *error);

/* Both give a dense raster, whose type and checked size are set, its samples. */
bw_status bw_file_samples(const bw_file *source, int64_t offset, const bw_read_options *options,
                          bw_raster *raster, bw_error *error);
bw_status bw_file_gzip_samples(const bw_file *source, int64_t offset,
                               const bw_read_options *options, bw_raster *raster, bw_error *error);

#endif
