/* Names that go with each of several inputs, from a pattern such as "maps/{name}.png". */
#ifndef BW_CLI_PATTERN_H
#define BW_CLI_PATTERN_H

#include "job.h"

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

enum { MOST_OUTPUTS = 8 };

/* The files that each input of a command gives rise to. */
typedef struct output_set {
    const char *patterns[MOST_OUTPUTS]; /* NULL: not wanted */
    const char *paths[MOST_OUTPUTS];    /* for the input in hand; likewise */
    char names[MOST_OUTPUTS][PATH_MAX];
} output_set;

/* Sets the paths. */
bw_status name_outputs(output_set *set, const char *input_path, bw_error *error);

/* Reserves those of all inputs. There is a kind for each output up to the last that is wanted. */
bw_status reserve_outputs(output_set *set, const bw_output_kind *kinds, operand_list inputs,
                          cli_job *job, bw_error *error);

#endif
