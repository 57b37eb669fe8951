/* A raster's metadata as JSON, for the formats that have a place for text but not for each fact. */
#ifndef BW_IO_METADATA_JSON_H
#define BW_IO_METADATA_JSON_H

#include "host/rasters/raster.h"

#include <jansson.h>

/* Both return NULL when memory runs out. The text is ASCII, and the caller frees it. */
json_t *bw_metadata_to_json(const bw_metadata *metadata, int64_t bands);
char *bw_metadata_dump(json_t *object);

bool bw_metadata_is_empty(const bw_metadata *metadata);

/* Sets the facts that `object` has, and leaves the others. `object` may be NULL, which fails. */
bw_status bw_metadata_from_json(const char *path, json_t *object, bw_raster *raster,
                                bw_error *error);
bw_status bw_metadata_from_text(const char *path, const char *text, bw_raster *raster,
                                bw_error *error);

bw_status bw_metadata_fail_damaged(const char *path, bw_error *error);

#endif
