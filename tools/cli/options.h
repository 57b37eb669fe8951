/* Command lines, parsed and explained from one table per group of options. */
#ifndef BW_CLI_OPTIONS_H
#define BW_CLI_OPTIONS_H

#include "command.h"
#include "text.h"

/* The values of an option that may be repeated, separated by commas. */
typedef struct option_list {
    char text[TEXT_SIZE];
} option_list;

typedef enum option_kind {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_LIST,
    OPTION_CHOICE,
    OPTION_INTEGER,
    OPTION_UNSIGNED,
    OPTION_NUMBER,
    OPTION_BYTES,
    OPTION_SHAPE
} option_kind;

/* Where an option is stored. Its kind follows from the member's type; an enum is a choice. */
// clang-format off
#define FIELD(type, member)                                                                        \
    .offset = offsetof(type, member),                                                              \
    .kind = _Generic(((type *)NULL)->member,                                                       \
                     bool: OPTION_FLAG,                                                            \
                     const char *: OPTION_TEXT,                                                    \
                     option_list: OPTION_LIST,                                                     \
                     unsigned: OPTION_CHOICE,                                                      \
                     int32_t: OPTION_INTEGER,                                                      \
                     int64_t: OPTION_BYTES,                                                        \
                     uint64_t: OPTION_UNSIGNED,                                                    \
                     bw_image_shape: OPTION_SHAPE,                                                 \
                     double: OPTION_NUMBER)
// clang-format on

/* A row of a table, which ends with a zeroed row. */
typedef struct cli_option {
    const char *name;
    const char *value_name;     /* such as "FILE"; NULL for a flag or a choice */
    const char *help;           /* the default is added to it, if that is a value one could give */
    const char *const *choices; /* in the order of the enum, ending with NULL */
    double minimum, maximum;    /* of an integer or a number */
    size_t offset;
    option_kind kind;
    char letter;
    bool required;          /* text only */
    bool replaces_operands; /* likewise */
} cli_option;

/* A list of groups ends with a zeroed one. */
typedef struct option_group {
    const char *title;
    const cli_option *options;
    void *settings;    /* the struct that FIELD() refers to, holding the defaults */
    const char *given; /* set by the parser: the name of an option that was used, else NULL */
} option_group;

typedef struct operand_list {
    char **values;
    int count;
} operand_list;

/* Stores the options and returns the other arguments. Exits on --help and on wrong usage. */
operand_list parse_arguments(const cli_command *command, option_group *groups, int argc,
                             char **argv);

/* Cuts the list at its commas, in place, and drops the spaces around each value. Exits if there are
 * more than `most`. */
int32_t split_list(option_list *list, const char *option, const char **words, int32_t most);

/* Such as "-o, --output FILE", until the end of the enclosing block. */
#define OPTION_USAGE(option) describe_usage(option, (char[TEXT_SIZE]){0})
const char *describe_usage(const cli_option *option, char buffer[TEXT_SIZE]);

/* Its help with its default, likewise. */
#define OPTION_HELP(option, settings) describe_option(option, settings, (char[TEXT_SIZE]){0})
const char *describe_option(const cli_option *option, const void *settings, char buffer[TEXT_SIZE]);

void print_command_help(const cli_command *command, const option_group *groups);
void print_command_manual(const cli_command *command, const option_group *groups);
void print_main_manual(const cli_command *const *commands);

/* Prints, one to a line, the words that could stand in the place of `current`. */
void print_completions(const option_group *groups, const char *previous, const char *current);

#endif
