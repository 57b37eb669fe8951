/* A command's --help, from the same tables that parse its options. */
#include "options.h"

#include <inttypes.h>
#include <string.h>

enum { HELP_COLUMN = 28, LINE_WIDTH = 80 };

/* Prints from column `indent`, where the cursor already is, breaking lines between words. */
static void print_wrapped(const char *text, int indent)
{
    for (int column = indent; *text; text += strspn(text, " ")) {
        const int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > LINE_WIDTH) {
            printf("\n%*s", indent, "");
            column = indent;
        }
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
    }
    putchar('\n');
}

/* Leaves `text` alone if the default isn't a value that one could give, such as 0 for "all". */
static void describe_default(const cli_option *option, const void *field, char *text, size_t size)
{
    if (option->kind == OPTION_CHOICE) {
        const char *choice = option->choices[*(const unsigned *)field];
        if (choice) {
            snprintf(text, size, " (default %s)", choice);
        }
    } else if (option->kind == OPTION_UNSIGNED) {
        snprintf(text, size, " (default %" PRIu64 ")", *(const uint64_t *)field);
    } else if (option->kind == OPTION_INTEGER || option->kind == OPTION_NUMBER) {
        const double value =
            option->kind == OPTION_NUMBER ? *(const double *)field : *(const int32_t *)field;
        if (value >= option->minimum && value <= option->maximum) {
            snprintf(text, size, " (default %g)", value);
        }
    }
}

const char *describe_usage(const cli_option *option, char buffer[TEXT_SIZE])
{
    const int start = option->letter ? snprintf(buffer, TEXT_SIZE, "-%c, ", option->letter) : 0;
    const int end = start + snprintf(buffer + start, TEXT_SIZE - start, "--%s", option->name);
    if (option->kind != OPTION_FLAG) {
        snprintf(buffer + end, TEXT_SIZE - end, " %s",
                 option->choices ? JOINED(option->choices, "|") : option->value_name);
    }
    return buffer;
}

const char *describe_option(const cli_option *option, const void *settings, char buffer[TEXT_SIZE])
{
    char default_text[64] = "";
    describe_default(option, (const char *)settings + option->offset, default_text,
                     sizeof default_text);
    snprintf(buffer, TEXT_SIZE, "%s%s", option->help, default_text);
    return buffer;
}

static void print_option(const cli_option *option, const void *settings)
{
    int column = printf("%s%s", option->letter ? "  " : "      ", OPTION_USAGE(option));
    if (column + 2 > HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    printf("%*s", HELP_COLUMN - column, "");
    print_wrapped(OPTION_HELP(option, settings), HELP_COLUMN);
}

void print_command_help(const cli_command *command, const option_group *groups)
{
    printf("Usage: bandwise %s %s\n\n%s.\n", command->name, command->usage, command->summary);
    print_wrapped(command->details, 0);
    for (const option_group *group = groups; group->options; group++) {
        printf("\n%s:\n", group->title);
        for (const cli_option *option = group->options; option->name; option++) {
            print_option(option, group->settings);
        }
    }
    printf("\nExample:\n  bandwise %s %s\n", command->name, command->example);
}
