/* What the safetensors files of every kind of model share. Their metadata is strings. */
#ifndef BW_IO_MODEL_FILE_H
#define BW_IO_MODEL_FILE_H

#include "src/io/models/safetensors.h"

#include <bandwise/files.h>

#define BW_MODEL_FORMAT_NAME "bandwise"
#define BW_AUTOENCODER_KIND "autoencoder"
#define BW_TERRAIN_KIND "terrain"

/* Which kind of model a safetensors file holds. */
bw_status bw_model_file_identify(const char *path, bw_file_kind *kind, bw_error *error);

/* Opens a file that must be safetensors, and lets `build` make `result` of it. */
typedef bw_status bw_model_builder(const bw_safetensors *file, void *result, bw_error *error);
bw_status bw_model_file_read(const char *path, bw_model_builder *build, void *result,
                             bw_error *error);

/* Checks that it is bandwise's, and of this version. `command` is what makes such a model. */
bw_status bw_model_file_check(const bw_safetensors *file, int32_t version, const char *command,
                              bw_error *error);

/* Checks its kind, which is also its command's name. `noun` is such as "an autoencoder". */
bw_status bw_model_file_check_kind(const bw_safetensors *file, const char *kind, const char *noun,
                                   bw_error *error);

/* A whole number from 0, and any number, from the metadata. */
bw_status bw_model_file_integer(const bw_safetensors *file, const char *key, int64_t highest,
                                int64_t *value, bw_error *error);
bw_status bw_model_file_number(const bw_safetensors *file, const char *key, double *value,
                               bw_error *error);

/* bw_safetensors_length(), cut down to what an int holds. */
int32_t bw_model_file_length(const bw_safetensors *file, const char *tensor);

/* Says that a key is missing or out of range. */
bw_status bw_model_file_fail(const bw_safetensors *file, const char *key, bw_error *error);

/* The classes as a string of JSON. NULL when memory runs out. */
json_t *bw_model_file_classes(const bw_class *classes, int32_t count);

#endif
