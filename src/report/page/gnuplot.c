#include "src/report/page/gnuplot.h"
#include "src/io/text.h"
#include "src/report/page/markup.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define TICKET "TICKET"
#define EMPTY_END ">\n</g>\n"
#define FACES "\"Helvetica, Arial, sans-serif\""

enum { STREAMS = 3 };

bool bw_script_begin(bw_script *script, bw_draft *draft, double width, double height)
{
    *script = (bw_script){.draft = draft};
    if (!bw_scroll_open(draft, &script->commands)) {
        return false;
    }
    fprintf(script->commands.stream,
            "set encoding utf8\n"
            "set terminal svg size %.0f,%.0f noenhanced font 'Helvetica,12' background '#ffffff'\n",
            width, height);
    return true;
}

void bw_script_put_text(bw_script *script, const char *text)
{
    bw_ticket *ticket = bw_draft_allocate(script->draft, 1, sizeof *ticket);
    if (ticket) {
        *ticket = (bw_ticket){.number = script->last ? script->last->number + 1 : 0,
                              .text = bw_draft_text(script->draft, "%s", text)};
        BW_APPEND(*script, ticket);
        fprintf(script->commands.stream, "'" TICKET "%d'", ticket->number);
    }
}

static const char *read_back(bw_draft *draft, int file)
{
    struct stat facts;
    char *text = fstat(file, &facts) == 0 ? bw_draft_allocate(draft, facts.st_size + 1, 1) : NULL;
    return text && pread(file, text, (size_t)facts.st_size, 0) == facts.st_size ? text : "";
}

/* Returns an errno. The streams are files in memory, so that neither side waits for the other. */
static int run_on(const char *program, const int files[STREAMS], int *exit_status)
{
    posix_spawn_file_actions_t actions;
    int cause = posix_spawn_file_actions_init(&actions);
    if (cause) {
        return cause;
    }
    for (int i = 0; i < STREAMS && !cause; i++) {
        cause = posix_spawn_file_actions_adddup2(&actions, files[i], i);
    }
    pid_t child = 0;
    char *const arguments[] = {(char *)program, "--default-settings", NULL};
    cause = cause ? cause : posix_spawnp(&child, program, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    while (!cause && waitpid(child, exit_status, 0) < 0 && errno == EINTR) {
    }
    return cause;
}

static const char *last_line(bw_draft *draft, const char *text)
{
    size_t end = strlen(text);
    while (end && strchr(BW_BLANKS, text[end - 1])) {
        end--;
    }
    const char *line = memrchr(text, '\n', end);
    line = line ? line + 1 : text;
    return bw_draft_text(draft, "%.*s", (int)(text + end - line), line);
}

/* What gnuplot printed from "<svg" on, or NULL. */
static const char *draw(bw_draft *draft, const char *program, const char *commands)
{
    int files[STREAMS], cause = 0, exit_status = 0;
    for (int i = 0; i < STREAMS; i++) {
        files[i] = memfd_create("gnuplot", MFD_CLOEXEC);
        cause = files[i] < 0 ? errno : cause;
    }
    const size_t size = strlen(commands);
    if (!cause && pwrite(files[STDIN_FILENO], commands, size, 0) != (ssize_t)size) {
        cause = ENOSPC;
    }
    cause = cause ? cause : run_on(program, files, &exit_status);
    const char *svg = strstr(read_back(draft, files[STDOUT_FILENO]), "<svg");
    const char *complaint = last_line(draft, read_back(draft, files[STDERR_FILENO]));
    for (int i = 0; i < STREAMS; i++) {
        close(files[i]);
    }
    if (cause) {
        bw_error_set(&draft->error, BW_ERROR_FILE,
                     "%s: cannot run it (%s), and it draws the charts; install gnuplot, which on "
                     "Debian and Ubuntu is the package gnuplot-nox",
                     program, strerror_r(cause, (char[128]){0}, 128));
    } else if (draft->error.status == BW_OK && (exit_status || !svg || !strstr(svg, "</svg>"))) {
        bw_error_set(&draft->error, BW_ERROR_FILE,
                     "%s: it drew no chart (%s); gnuplot 5.2 or later is needed", program,
                     *complaint ? bw_text_trim((char *)complaint) : "and gave no reason");
    }
    return draft->error.status == BW_OK ? svg : NULL;
}

static const char *redeem(FILE *stream, const bw_script *script, const char *at)
{
    char *end = NULL;
    const long number = strtol(at + strlen(TICKET), &end, 10);
    for (const bw_ticket *ticket = script->first; ticket; ticket = ticket->next) {
        if (ticket->number == number) {
            bw_put_xml(stream, ticket->text);
        }
    }
    return end;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void put_finished(FILE *stream, const bw_script *script, const char *at, const char *name,
                         const char *title)
{
    bw_draft *draft = script->draft;
    const bw_replacement changes[] = {{"\"Helvetica\"", FACES},
                                      {"\"" BW_BOLD_FACE "\"", FACES " font-weight=\"bold\""},
                                      {" stroke-linecap=\"butt\" stroke-linejoin=\"miter\"", ""},
                                      {"id='", bw_draft_text(draft, "id='%s-", name)},
                                      {"id=\"", bw_draft_text(draft, "id=\"%s-", name)},
                                      {"href='#", bw_draft_text(draft, "href='#%s-", name)},
                                      {0}};
    while (*at) {
        const char *title_end = starts_with(at, "<title>") ? strstr(at, "</title>") : NULL;
        if (title_end) { /* the first is the picture's; the others would be tooltips */
            if (title) {
                fputs("<title>", stream);
                bw_put_xml(stream, bw_draft_text(draft, "%s", title));
                fputs("</title>", stream);
            }
            title = NULL;
            at = title_end + strlen("</title>");
        } else if (starts_with(at, "<g ") && starts_with(strchrnul(at, '>'), EMPTY_END)) {
            at = strchrnul(at, '>') + strlen(EMPTY_END);
        } else if (starts_with(at, TICKET)) {
            at = redeem(stream, script, at);
        } else {
            at = bw_put_replaced(stream, at, changes);
        }
    }
}

const char *bw_script_run(bw_script *script, const char *program, const char *name,
                          const char *title)
{
    bw_draft *draft = script->draft;
    const char *commands = bw_scroll_close(draft, &script->commands);
    const char *svg = draft->error.status == BW_OK ? draw(draft, program, commands) : NULL;
    bw_scroll finished;
    if (!svg || !bw_scroll_open(draft, &finished)) {
        return "";
    }
    put_finished(finished.stream, script, svg, name, title);
    return bw_scroll_close(draft, &finished);
}
