#include "options.h"

#include "failure.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* getopt_long() returns an option's letter, or for one without a letter a code above them all. */
enum { MAX_OPTIONS = 64, FIRST_LONG_CODE = 256 };

/* All of a command's options in one list, with --help last. */
typedef struct option_index {
    int count;
    const cli_option *options[MAX_OPTIONS];
    option_group *groups[MAX_OPTIONS];
    const char *names[MAX_OPTIONS + 2];
    struct option long_options[MAX_OPTIONS + 2];
    char letters[2 * MAX_OPTIONS + 3];
} option_index;

static void index_options(option_group *groups, option_index *index)
{
    *index = (option_index){.letters = ":h"};
    char *letter = strchr(index->letters, '\0');
    for (option_group *group = groups; group->options; group++) {
        for (const cli_option *option = group->options; option->name; option++) {
            const int i = index->count++;
            if (i == MAX_OPTIONS) {
                abort();
            }
            const int argument = option->kind == OPTION_FLAG ? no_argument : required_argument;
            const int code = option->letter ? option->letter : FIRST_LONG_CODE + i;
            index->options[i] = option;
            index->groups[i] = group;
            index->names[i] = option->name;
            index->long_options[i] = (struct option){option->name, argument, NULL, code};
            if (option->letter) {
                *letter++ = option->letter;
                letter = stpcpy(letter, argument == required_argument ? ":" : "");
            }
        }
    }
    index->names[index->count] = "help";
    index->long_options[index->count] = (struct option){"help", no_argument, NULL, 'h'};
}

/* The place of the option with this code, or -1. */
static int find_code(const option_index *index, int code)
{
    for (int i = 0; i <= index->count; i++) {
        if (index->long_options[i].val == code) {
            return i;
        }
    }
    return -1;
}

static unsigned parse_choice(const cli_option *option, const char *text)
{
    for (unsigned i = 0; option->choices[i]; i++) {
        if (strcmp(text, option->choices[i]) == 0) {
            return i;
        }
    }
    exit_with_usage_error("--%s cannot be '%s'; the choices are: %s", option->name, text,
                          JOINED(option->choices, ", "));
}

static uint64_t parse_unsigned(const cli_option *option, const char *text)
{
    char *end = NULL;
    errno = 0;
    const uint64_t value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end || errno) {
        exit_with_usage_error("--%s needs a whole number from 0 to %" PRIu64 ", not '%s'",
                              option->name, UINT64_MAX, text);
    }
    return value;
}

static double parse_number(const cli_option *option, const char *text)
{
    const bool whole = option->kind == OPTION_INTEGER;
    char *end = NULL;
    const double value = strtod(text, &end);
    /* strtod() alone would take spaces, hexadecimal and "nan". */
    const bool decimal = text[strspn(text, whole ? "+-0123456789" : "+-0123456789.eE")] == '\0';
    if (!decimal || *end || value < option->minimum || value > option->maximum) {
        exit_with_usage_error("--%s needs a %snumber from %.10g to %.10g, not '%s'", option->name,
                              whole ? "whole " : "", option->minimum, option->maximum, text);
    }
    return value;
}

/* A bare number is refused: people mean bytes, megabytes and gigabytes by one. */
static int64_t parse_bytes(const cli_option *option, const char *text)
{
    static const char units[] = "KMGT";
    char *end = NULL;
    const double number = strtod(text, &end);
    const bool decimal = end == text + strspn(text, "0123456789.");
    end += strspn(end, " ");
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end++)) : NULL;
    const double bytes = unit ? ldexp(number, 10 * (int)(unit - units + 1)) : 0;
    const bool ended = !*end || strcasecmp(end, "B") == 0 || strcasecmp(end, "iB") == 0;
    if (!decimal || !ended || bytes < 1 || bytes > 0x1p62) {
        exit_with_usage_error("--%s needs a size with its unit, such as 512M or 1.5G, not '%s'",
                              option->name, text);
    }
    return (int64_t)bytes;
}

static bw_image_shape parse_shape(const cli_option *option, const char *text)
{
    char *end = NULL;
    const long long rows = strtoll(text, &end, 10);
    const long long columns = *end && strchr("xX,", *end) ? strtoll(end + 1, &end, 10) : 0;
    if (*end || rows < 1 || rows > INT32_MAX || columns < 1 || columns > INT32_MAX) {
        exit_with_usage_error("--%s needs rows and columns, such as 95x95, not '%s'", option->name,
                              text);
    }
    return (bw_image_shape){(int32_t)rows, (int32_t)columns};
}

static void append(const cli_option *option, const char *text, option_list *list)
{
    const size_t length = strlen(list->text), room = sizeof list->text - length;
    if ((size_t)snprintf(list->text + length, room, "%s%s", length ? "," : "", text) >= room) {
        exit_with_usage_error("the values of --%s are too long", option->name);
    }
}

int32_t split_list(option_list *list, const char *option, const char **words, int32_t most)
{
    int32_t count = 0;
    for (char *rest = *list->text ? list->text : NULL; rest;) {
        if (count == most) {
            exit_with_usage_error("--%s takes at most %d values here", option, most);
        }
        char *word = strsep(&rest, ",");
        for (size_t length = strlen(word); length && word[length - 1] == ' ';) {
            word[--length] = '\0';
        }
        words[count++] = word + strspn(word, " ");
    }
    return count;
}

static void store(const cli_option *option, const char *text, option_group *group)
{
    if (option->kind != OPTION_FLAG && text[0] == '\0') {
        exit_with_usage_error("--%s needs a value", option->name);
    }
    void *field = (char *)group->settings + option->offset;
    switch (option->kind) {
    case OPTION_FLAG: *(bool *)field = true; break;
    case OPTION_TEXT: *(const char **)field = text; break;
    case OPTION_LIST: append(option, text, field); break;
    case OPTION_CHOICE: *(unsigned *)field = parse_choice(option, text); break;
    case OPTION_INTEGER: *(int32_t *)field = (int32_t)parse_number(option, text); break;
    case OPTION_UNSIGNED: *(uint64_t *)field = parse_unsigned(option, text); break;
    case OPTION_BYTES: *(int64_t *)field = parse_bytes(option, text); break;
    case OPTION_SHAPE: *(bw_image_shape *)field = parse_shape(option, text); break;
    case OPTION_NUMBER: *(double *)field = parse_number(option, text); break;
    }
    group->given = option->name;
}

/* Explains why getopt_long() returned `code`, which is ':' or '?'. */
static _Noreturn void refuse_option(const cli_command *command, const option_index *index, int code,
                                    const char *argument)
{
    const int known = find_code(index, optopt);
    if (known >= 0) {
        exit_with_usage_error("--%s %s", index->names[known],
                              code == ':' ? "needs a value" : "takes no value");
    }
    char typed[TEXT_SIZE];
    if (optopt) {
        snprintf(typed, sizeof typed, "-%c", optopt);
    } else {
        snprintf(typed, sizeof typed, "%.*s", (int)strcspn(argument, "="), argument);
    }
    const char *meant = closest_word(typed + strspn(typed, "-"), index->names);
    if (meant) {
        exit_with_usage_error("%s has no option %s; did you mean --%s?", command->name, typed,
                              meant);
    }
    exit_with_usage_error("%s has no option %s; see 'bandwise %s --help'", command->name, typed,
                          command->name);
}

static const char *text_of(const option_index *index, int i)
{
    return *(const char *const *)((char *)index->groups[i]->settings + index->options[i]->offset);
}

static void check_complete(const cli_command *command, const option_index *index,
                           operand_list operands)
{
    int least = command->min_operands;
    for (int i = 0; i < index->count; i++) {
        if (index->options[i]->replaces_operands && text_of(index, i)) {
            least = 0;
            if (operands.count) {
                exit_with_usage_error("give --%s or files such as '%s', not both", index->names[i],
                                      operands.values[0]);
            }
        }
    }
    if (operands.count > command->max_operands) {
        exit_with_usage_error("unexpected argument '%s'; usage: bandwise %s %s",
                              operands.values[command->max_operands], command->name,
                              command->usage);
    }
    if (operands.count < least || (command->paired_operands && operands.count % 2)) {
        exit_with_usage_error("a file is missing; usage: bandwise %s %s", command->name,
                              command->usage);
    }
    for (int i = 0; i < index->count; i++) {
        const cli_option *option = index->options[i];
        if (option->required && !text_of(index, i)) {
            exit_with_usage_error("--%s is missing; usage: bandwise %s %s", option->name,
                                  command->name, command->usage);
        }
    }
}

/* A pass of its own, so that help shows the defaults and works in a line that has mistakes. */
static bool asks_for_help(int argc, char **argv)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            return true;
        }
    }
    return false;
}

/* The build and the shell ask for these. Only a running command has its tables and defaults. */
static void answer_tools(const cli_command *command, const option_group *groups, int argc,
                         char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--manual") == 0) {
        print_command_manual(command, groups);
    } else if (argc == 4 && strcmp(argv[1], "--complete") == 0) {
        print_completions(groups, argv[2], argv[3]);
    } else {
        return;
    }
    exit(conclude(BW_OK, NULL));
}

operand_list parse_arguments(const cli_command *command, option_group *groups, int argc,
                             char **argv)
{
    answer_tools(command, groups, argc, argv);
    option_index index;
    index_options(groups, &index);
    bool help = asks_for_help(argc, argv);
    int code = 0;
    while (!help && (code = getopt_long(argc, argv, index.letters, index.long_options, 0)) != -1) {
        const int i = find_code(&index, code);
        if (i < 0) {
            refuse_option(command, &index, code, argv[optind - 1]);
        }
        help = i == index.count;
        if (!help) {
            store(index.options[i], optarg, index.groups[i]);
        }
    }
    if (help) {
        print_command_help(command, groups);
        exit(conclude(BW_OK, NULL));
    }
    const operand_list operands = {argv + optind, argc - optind};
    check_complete(command, &index, operands);
    return operands;
}
