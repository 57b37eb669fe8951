/* The bandwise command: finds the subcommand, runs it and turns its status into an exit status. */
#include "command.h"
#include "failure.h"
#include "options.h"
#include "signals.h"
#include "text.h"

#include <fcntl.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

static const cli_command *const commands[] = {
    &devices_command,   &info_command,    &convert_command,
    &calibrate_command, &train_command,   &classify_command,
    &view_command,      &compare_command, &evaluate_command,
    &pca_command,       &cluster_command, &autoencoder_command,
    &knn_command,       &terrain_command, &faces_command,
    &tune_command,      &bench_command,   &report_command,
    &energy_command,    &monitor_command, NULL,
};

enum { MAX_COMMANDS = 32 };

/* The word that picks a command from its list. */
static const char *last_word(const cli_command *command)
{
    const char *space = strrchr(command->name, ' ');
    return space ? space + 1 : command->name;
}

static void print_list(const cli_command *const *list)
{
    puts("Commands:");
    for (; *list; list++) {
        printf("  %-12s %s\n", last_word(*list), (*list)->summary);
    }
}

static void print_overview(void)
{
    puts("Usage: bandwise COMMAND [ARGUMENT ...]\n"
         "       bandwise --version\n\n" PROGRAM_SUMMARY ".\n");
    print_list(commands);
    puts("\n'bandwise COMMAND --help' gives a command's options and an example.");
}

static void print_group(const cli_command *group)
{
    printf("Usage: bandwise %s COMMAND [ARGUMENT ...]\n\n%s.\n\n", group->name, group->summary);
    print_list(group->subcommands);
    printf("\nExamples:\n  bandwise %s COMMAND --help\n", group->name);
    for (const cli_command *const *each = group->subcommands; *each; each++) {
        printf("  bandwise %s %s\n", (*each)->name, (*each)->example);
    }
}

static const cli_command *find_command(const cli_command *const *list, const char *name)
{
    const char *names[MAX_COMMANDS + 1] = {NULL};
    for (int i = 0; i < MAX_COMMANDS && list[i]; i++) {
        names[i] = last_word(list[i]);
        if (strcmp(name, names[i]) == 0) {
            return list[i];
        }
    }
    const char *meant = closest_word(name, names);
    if (meant) {
        exit_with_usage_error("there is no command '%s'; did you mean '%s'?", name, meant);
    }
    exit_with_usage_error("there is no command '%s'; the commands are: %s", name,
                          JOINED(names, ", "));
}

static bool is_help(const char *word)
{
    return strcmp(word, "help") == 0 || strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

/* `words` follow "bandwise" on a command line, and the last is still being typed. */
static bw_status complete(int count, char **words, bw_error *error)
{
    const cli_command *const *list = commands;
    for (int i = 0; i < count - 1; i++) {
        if (is_help(words[i])) {
            continue;
        }
        const cli_command *command = find_command(list, words[i]);
        if (!command->subcommands) {
            char *question[] = {words[i], "--complete", words[count - 2], words[count - 1], NULL};
            return command->run(4, question, error);
        }
        list = command->subcommands;
    }
    for (; *list; list++) {
        puts(last_word(*list));
    }
    return BW_OK;
}

static bw_status dispatch(int argc, char **argv, bw_error *error)
{
    if (argc > 2 && strcmp(argv[1], "--complete") == 0) {
        return complete(argc - 2, argv + 2, error);
    }
    if (argc == 2 && strcmp(argv[1], "--manual") == 0) {
        print_main_manual(commands);
        return BW_OK;
    }
    if (argc > 1 && (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "version") == 0)) {
        printf("bandwise %s\n", bw_version());
        return BW_OK;
    }
    const cli_command *group = NULL;
    bool help = false;
    for (int i = 1; i < argc; i++) {
        if (is_help(argv[i])) {
            help = true;
            continue;
        }
        const cli_command *command = find_command(group ? group->subcommands : commands, argv[i]);
        if (!command->subcommands) {
            return help ? command->run(2, (char *[]){argv[i], "--help", NULL}, error)
                        : command->run(argc - i, argv + i, error);
        }
        group = command;
    }
    if (!help) {
        exit_with_usage_error("a command is missing; see 'bandwise %s%s--help'",
                              group ? group->name : "", group ? " " : "");
    }
    if (group) {
        print_group(group);
    } else {
        print_overview();
    }
    return BW_OK;
}

/* Or a file would take the number of one that is closed, and get its text. Each is opened the wrong
 * way, so that using it still fails. */
static void hold_standard_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0) {
            open("/dev/null", (stream == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
        }
    }
}

int main(int argc, char **argv)
{
    /* Text is UTF-8 whatever the user's locale, as JSON requires, and numbers keep their point. */
    setlocale(LC_CTYPE, "C.UTF-8");
    hold_standard_streams();
    catch_signals();
    bw_error error = {0};
    const int exit_status = conclude(dispatch(argc, argv, &error), &error);
    if (exit_status != 0) {
        die_if_interrupted();
    }
    return exit_status;
}
