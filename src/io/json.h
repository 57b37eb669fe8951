/* JSON to and from text. Jansson alone would take a lack of memory for bad syntax, or leave out a
 * key that it has no room for. */
#ifndef BW_IO_JSON_H
#define BW_IO_JSON_H

#include "host/error.h"

#include <bandwise/report.h>

#include <jansson.h>

/* Fails only for lack of memory. For NULL, or text that is no JSON, `*root` is NULL and `problem`
 * (may be NULL) says why. */
bw_status bw_json_parse(const char *text, size_t flags, json_t **root, json_error_t *problem,
                        bw_error *error);

/* Text to free(); NULL if `root` is, or when memory runs out. */
char *bw_json_dump(const json_t *root, size_t flags);

/* The builders give NULL when memory runs out, and take NULL for any part. */

/* JSON holds only UTF-8, so other text has '?' for each byte beyond ASCII. */
json_t *bw_json_text(const char *text);

/* null for NaN and infinity. */
json_t *bw_json_number(double number);

/* Both return their first argument with the last added, and own both. */
json_t *bw_json_append(json_t *list, json_t *entry);
json_t *bw_json_with(json_t *object, const char *key, json_t *value);

/* {NAME: value}, for reports and tuning files. */
json_t *bw_tunables_to_json(const bw_parameters *parameters);

#endif
