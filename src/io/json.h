/* JSON to and from text. Jansson alone would take a lack of memory for bad syntax, or leave out a
 * key that it has no room for. */
#ifndef BW_IO_JSON_H
#define BW_IO_JSON_H

#include "host/error.h"

#include <jansson.h>

/* Fails only for lack of memory. For NULL, or text that is no JSON, `*root` is NULL and `problem`
 * (may be NULL) says why. */
bw_status bw_json_parse(const char *text, size_t flags, json_t **root, json_error_t *problem,
                        bw_error *error);

/* Text to free(); NULL if `root` is, or when memory runs out. */
char *bw_json_dump(const json_t *root, size_t flags);

#endif
