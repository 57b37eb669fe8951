/* What may follow on a command line, for completion.bash. Printing nothing leaves it to the shell,
 * which then offers files. */
#include "options.h"

#include <string.h>

static bool names_option(const char *word, const cli_option *option)
{
    if (strncmp(word, "--", 2) == 0) {
        return strcmp(word + 2, option->name) == 0;
    }
    return option->letter && word[0] == '-' && word[1] == option->letter && word[2] == '\0';
}

static void print_variants(void)
{
    puts("task\ndata\nblas");
    for (int32_t operation = 0; bw_operation_name(operation); operation++) {
        for (int32_t i = 0; bw_variant_name(operation, i); i++) {
            printf("%s=%s\n", bw_operation_name(operation), bw_variant_name(operation, i));
        }
    }
}

static void print_values(const cli_option *option)
{
    if (option->choices) {
        puts(JOINED(option->choices, "\n"));
    } else if (strcmp(option->name, "variant") == 0) {
        print_variants();
    } else if (strcmp(option->name, "device") == 0) {
        puts("cpu\ngpu\ncuda\nopencl");
    }
}

void print_completions(const option_group *groups, const char *previous, const char *current)
{
    for (const option_group *group = groups; group->options; group++) {
        for (const cli_option *option = group->options; option->name; option++) {
            if (option->kind != OPTION_FLAG && names_option(previous, option)) {
                print_values(option);
                return;
            }
        }
    }
    if (current[0] != '-') {
        return;
    }
    for (const option_group *group = groups; group->options; group++) {
        for (const cli_option *option = group->options; option->name; option++) {
            printf("--%s\n", option->name);
        }
    }
    puts("--help");
}
