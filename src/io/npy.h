/* The one kind of .npy file that is no raster. */
#ifndef BW_IO_NPY_H
#define BW_IO_NPY_H

#include "src/io/file.h"

/* Reads an array of strings. For any other file `*texts` is NULL. */
bw_status bw_npy_read_texts(const bw_file *source, bw_arena **arena, const char ***texts,
                            int64_t *count, bw_error *error);

#endif
