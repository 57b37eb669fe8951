/* Names that go with each of several inputs, from a pattern such as "maps/{name}.png". */
#ifndef BW_CLI_PATTERN_H
#define BW_CLI_PATTERN_H

#include <bandwise/status.h>

#include <limits.h>

#define NAME_PLACEHOLDER "{name}"
#define FOLDER_PLACEHOLDER "{folder}"

/* Replaces each {name} with the input's file name, less its folder and extension, and each {folder}
 * with the path of that folder. */
bw_status expand_pattern(const char *pattern, const char *input_path, char path[PATH_MAX],
                         bw_error *error);

/* With several inputs, exits unless each pattern that isn't NULL tells them apart. `kind` is what
 * they are, in the plural. */
void check_patterns(const char *const *patterns, int count, int inputs, const char *kind);

#endif
