/* The safetensors container: an 8-byte length, a JSON header, then little-endian arrays. */
#ifndef BW_IO_SAFETENSORS_H
#define BW_IO_SAFETENSORS_H

#include "src/io/file.h"

#include <jansson.h>
#include <stdio.h>

typedef struct bw_tensor {
    const char *name;
    bw_sample_type type;   /* BW_FLOAT64, BW_FLOAT32, BW_INT32 or BW_INT16 */
    int64_t rows, columns; /* rows is 0 for a vector */
    void *data;
} bw_tensor;

typedef struct bw_safetensors {
    const bw_file *source;
    json_t *header; /* the caller's to release, after a failure too */
    int64_t data_offset;
} bw_safetensors;

bool bw_safetensors_recognises(const bw_file *source);

/* Reads the header and checks that the file holds all the data that it lists. */
bw_status bw_safetensors_open(const bw_file *source, bw_arena **scratch, bw_safetensors *file,
                              bw_error *error);

/* A string of the metadata, or "" if it is absent. */
const char *bw_safetensors_text(const bw_safetensors *file, const char *key);

/* The length of a tensor's first axis, or 0 if it is absent. */
int64_t bw_safetensors_length(const bw_safetensors *file, const char *name);

/* Refuses a file that is too short for so many values, before anything is allocated for them. */
bw_status bw_safetensors_require(const bw_safetensors *file, int64_t count, size_t size,
                                 bw_error *error);

/* Fills `tensor->data` if the file has a tensor of exactly that name, type and shape. */
bw_status bw_safetensors_load(const bw_safetensors *file, const bw_tensor *tensor, bw_error *error);

/* `metadata` is an object of strings, which is released. List wider types first, so that every
 * tensor is aligned. */
bw_status bw_safetensors_write(FILE *stream, json_t *metadata, const bw_tensor *tensors,
                               int32_t count, bw_error *error);

#endif
