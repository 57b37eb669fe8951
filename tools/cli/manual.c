/* The man pages, from the same tables as --help. The build runs `bandwise [COMMAND] --manual`. */
#include "options.h"

#include <string.h>

/* A line of text, with whatever roff would take for markup or would typeset made literal. */
static void print_line(const char *text)
{
    fputs("\\&", stdout);
    for (; *text; text++) {
        switch (*text) {
        case '\\': fputs("\\e", stdout); break;
        case '-': fputs("\\-", stdout); break;
        case '\'': fputs("\\(aq", stdout); break;
        case '~': fputs("\\(ti", stdout); break;
        default: putchar(*text);
        }
    }
    putchar('\n');
}

/* Such as "bandwise-terrain-train". */
#define PAGE_NAME(command) page_name(command, (char[TEXT_SIZE]){0})
static const char *page_name(const cli_command *command, char name[TEXT_SIZE])
{
    snprintf(name, TEXT_SIZE, "bandwise-%s", command->name);
    for (char *space = strchr(name, ' '); space; space = strchr(space, ' ')) {
        *space = '-';
    }
    return name;
}

static void print_heading(const char *name, const char *summary)
{
    printf(".TH %s 1 \"\" \"bandwise %s\"\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n.SH SYNOPSIS\n", name,
           bw_version(), name, summary);
}

static void print_call(const cli_command *command, const char *arguments)
{
    printf(".B bandwise %s\n", command->name);
    print_line(arguments);
}

void print_command_manual(const cli_command *command, const option_group *groups)
{
    print_heading(PAGE_NAME(command), command->summary);
    print_call(command, command->usage);
    puts(".SH DESCRIPTION");
    printf("%s.\n", command->summary);
    print_line(command->details);
    for (const option_group *group = groups; group->options; group++) {
        printf(group == groups ? ".SH OPTIONS\n" : ".SS %s\n", group->title);
        for (const cli_option *option = group->options; option->name; option++) {
            puts(".TP\n.B");
            print_line(OPTION_USAGE(option));
            print_line(OPTION_HELP(option, group->settings));
        }
    }
    puts(".SH EXAMPLE");
    print_call(command, command->example);
    puts(".SH SEE ALSO\n.BR bandwise (1)");
}

static void print_entry(const cli_command *command)
{
    printf(".TP\n.BR %s (1)\n", PAGE_NAME(command));
    print_line(command->summary);
}

/* Terms and their meanings, alternating and ending with NULL. */
static void print_definitions(const char *section, const char *const *texts)
{
    printf(".SH %s\n", section);
    for (; *texts; texts += 2) {
        puts(".TP\n.B");
        print_line(texts[0]);
        print_line(texts[1]);
    }
}

// clang-format off
static const char *const exit_statuses[] = {
    "0", "Done.",
    "1", "Failed. One line on standard error gives the cause.",
    "2", "The command line is wrong.",
    NULL};

static const char *const variables[] = {
    "BANDWISE_DEVICE", "The device, if --device is not given.",
    "BANDWISE_CACHE_DIR", "Where compiled kernels are kept. Empty means nowhere.",
    "BANDWISE_TUNING", "The tuning file, if --tuning is not given. Empty means none.",
    "BANDWISE_SOLO", "1 runs short kernels on the calling thread, as --repeat does, and 0 never does.",
    NULL};

static const char *const files[] = {
    "~/.cache/bandwise", "Compiled kernels. It is safe to remove.",
    "~/.local/share/bandwise/tuning.json", "What 'bandwise tune' has found.",
    "PREFIX/share/bandwise", "The full manual in docs, the sample scene in models, and C examples.",
    NULL};
// clang-format on

void print_main_manual(const cli_command *const *commands)
{
    print_heading("bandwise", PROGRAM_SUMMARY);
    puts(".B bandwise\nCOMMAND [ARGUMENT ...]\n.SH DESCRIPTION");
    print_line(
        "Inputs are recognised by their content, and an output's extension picks its format. "
        "'bandwise COMMAND --help' gives a command's options and an example, and "
        "'bandwise --version' gives the version.");
    puts(".SH COMMANDS");
    for (; *commands; commands++) {
        const cli_command *const alone[] = {*commands, NULL};
        const cli_command *const *each = alone[0]->subcommands ? alone[0]->subcommands : alone;
        for (; *each; each++) {
            print_entry(*each);
        }
    }
    print_definitions("EXIT STATUS", exit_statuses);
    print_definitions("ENVIRONMENT", variables);
    print_definitions("FILES", files);
}
