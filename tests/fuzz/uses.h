/* What is done with what a reader has accepted. The `use_` functions also read and release it. */
#ifndef BW_TESTS_FUZZ_USES_H
#define BW_TESTS_FUZZ_USES_H

#include "tests/fuzz/harness.h"

/* From the input's options. */
bw_read_options read_options(void);

/* Checks what jobs rely on in the metadata of so many bands. */
void check_metadata(const bw_metadata *metadata, int64_t bands);

/* Checks it, and that it comes back from the format that the option "to" names, or from ENVI. */
void check_raster(const bw_raster *raster);

/* As a cube, or with "as=labels" as a label map. */
bool use_raster(const char *path);

/* An SVM, which must come back from safetensors unchanged. */
bool use_model(const char *path);

/* Either of the last two paths may be NULL. */
bool use_dataset(const char *path, const char *queries_path, const char *labels_path);

#endif
