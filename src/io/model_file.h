/* What the safetensors files of every kind of model share. Their metadata is strings. */
#ifndef BW_IO_MODEL_FILE_H
#define BW_IO_MODEL_FILE_H

#include "src/io/safetensors.h"

#define BW_MODEL_FORMAT_NAME "bandwise"

/* Opens a file that must be safetensors, and lets `build` make `result` of it. */
typedef bw_status bw_model_builder(const bw_safetensors *file, void *result, bw_error *error);
bw_status bw_model_file_read(const char *path, bw_model_builder *build, void *result,
                             bw_error *error);

/* Checks that it is bandwise's, and of this version. `command` is what makes such a model. */
bw_status bw_model_file_check(const bw_safetensors *file, int32_t version, const char *command,
                              bw_error *error);

/* Says that a key is missing or out of range. */
bw_status bw_model_file_fail(const bw_safetensors *file, const char *key, bw_error *error);

/* The classes as a string of JSON. NULL when memory runs out. */
json_t *bw_model_file_classes(const bw_class *classes, int32_t count);

#endif
