#include "pattern.h"

#include "failure.h"

#include <stdbool.h>
#include <string.h>

static bool skip(const char **pattern, const char *placeholder)
{
    const bool found = strncmp(*pattern, placeholder, strlen(placeholder)) == 0;
    *pattern += found ? strlen(placeholder) : 0;
    return found;
}

bw_status expand_pattern(const char *pattern, const char *input_path, char path[PATH_MAX],
                         bw_error *error)
{
    const char *name = basename(input_path), *extension = strrchr(name, '.');
    const size_t name_length =
        extension && extension != name ? (size_t)(extension - name) : strlen(name);
    const char *folder = name > input_path ? input_path : ".";
    const size_t folder_length = name > input_path ? (size_t)(name - input_path) - 1 : 1;
    size_t length = 0;
    while (*pattern) {
        const char *text = pattern;
        size_t added = 1;
        if (skip(&pattern, NAME_PLACEHOLDER)) {
            text = name;
            added = name_length;
        } else if (skip(&pattern, FOLDER_PLACEHOLDER)) {
            text = folder;
            added = folder_length;
        } else {
            pattern++;
        }
        if (length + added >= PATH_MAX) {
            return FAIL(error, BW_ERROR_ARGUMENT, "%s: its output's name is too long", input_path);
        }
        memcpy(path + length, text, added);
        length += added;
    }
    path[length] = '\0';
    return BW_OK;
}

void check_patterns(const char *const *patterns, int count, int inputs, const char *kind)
{
    for (int i = 0; inputs > 1 && i < count; i++) {
        if (patterns[i] && !strstr(patterns[i], NAME_PLACEHOLDER) &&
            !strstr(patterns[i], FOLDER_PLACEHOLDER)) {
            exit_with_usage_error("%s: with several %s, this name needs %s in it, as in "
                                  "results/%s.png",
                                  patterns[i], kind, NAME_PLACEHOLDER, NAME_PLACEHOLDER);
        }
    }
}

bw_status name_outputs(output_set *set, const char *input_path, bw_error *error)
{
    for (int i = 0; i < MOST_OUTPUTS; i++) {
        if (set->patterns[i]) {
            TRY(expand_pattern(set->patterns[i], input_path, set->names[i], error));
            set->paths[i] = set->names[i];
        }
    }
    return BW_OK;
}

bw_status reserve_outputs(output_set *set, const bw_output_kind *kinds, operand_list inputs,
                          cli_job *job, bw_error *error)
{
    for (int input = 0; input < inputs.count; input++) {
        TRY(name_outputs(set, inputs.values[input], error));
        for (int i = 0; i < MOST_OUTPUTS; i++) {
            TRY(set->paths[i] ? job_reserve(job, set->paths[i], kinds[i], error) : BW_OK);
        }
    }
    return BW_OK;
}
