/* Takes gnuplot's place inside the process, by the linker's --wrap, since starting it would cost a
 * hundred runs. It checks that a script has only what gnuplot would take, and draws its tickets. */
#include "tests/io/support.h"

#include <spawn.h>
#include <sys/stat.h>
#include <unistd.h>

int __wrap_posix_spawn_file_actions_adddup2(posix_spawn_file_actions_t *actions, int file, int as);
int __wrap_posix_spawnp(pid_t *child, const char *program, const void *actions,
                        const void *attributes, char *const *arguments, char *const *environment);
pid_t __wrap_waitpid(pid_t child, int *status, int options);

static int streams[STDERR_FILENO + 1];

int __wrap_posix_spawn_file_actions_adddup2(posix_spawn_file_actions_t *actions, int file, int as)
{
    (void)actions;
    streams[as] = file;
    return 0;
}

static void draw(const char *script)
{
    if (strchr(script, '`') || strstr(script, "nan") || strstr(script, "inf")) {
        fail_msg("gnuplot would refuse:\n%s", script);
    }
    char svg[1 << 12], *end = stpcpy(svg, "<svg id='a'><title>a</title><g >\n</g>\n");
    for (const char *at = script; (at = strstr(at, "TICKET")) && end < svg + sizeof svg - 32;
         at++) {
        end = mempcpy(end, at, strcspn(at, "'"));
    }
    end = stpcpy(end, "</svg>");
    assert_int_equal(write(streams[STDOUT_FILENO], svg, (size_t)(end - svg)), end - svg);
}

int __wrap_posix_spawnp(pid_t *child, const char *program, const void *actions,
                        const void *attributes, char *const *arguments, char *const *environment)
{
    (void)child, (void)program, (void)actions, (void)attributes, (void)arguments, (void)environment;
    struct stat facts;
    assert_int_equal(fstat(streams[STDIN_FILENO], &facts), 0);
    char *script = calloc(1, (size_t)facts.st_size + 1);
    assert_true(script && read(streams[STDIN_FILENO], script, (size_t)facts.st_size) >= 0);
    if (script) {
        draw(script);
    }
    free(script);
    return 0;
}

pid_t __wrap_waitpid(pid_t child, int *status, int options)
{
    (void)options;
    *status = 0;
    return child;
}
