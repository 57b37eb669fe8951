#include "child.h"

#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int start(char *const *arguments, bool output_to_stderr, const sigset_t *mask, pid_t *child)
{
    /* This program ignores these, which the child would inherit. */
    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGPIPE);
    sigaddset(&restored, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int failure = output_to_stderr
                      ? posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO)
                      : 0;
    if (!failure) {
        failure = posix_spawnp(child, arguments[0], &actions, &attributes, arguments, environ);
    }
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

int run_child(char *const *arguments, bool output_to_stderr, int *wait_status)
{
    static const int numbers[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t awaited, before;
    sigemptyset(&awaited);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        sigaddset(&awaited, numbers[i]);
    }
    /* They stay blocked, so that a late one can't lose the result. */
    sigprocmask(SIG_BLOCK, &awaited, &before);
    signal(SIGCHLD, SIG_DFL);
    pid_t child = 0;
    const int failure = start(arguments, output_to_stderr, &before, &child);
    while (!failure && waitpid(child, wait_status, WNOHANG) == 0) {
        siginfo_t sent;
        /* A driver's thread may take SIGCHLD, so the wait is not for ever. */
        const int number = sigtimedwait(&awaited, &sent, &(struct timespec){.tv_nsec = 50000000});
        /* What the terminal's keys send has reached the child too. */
        if (number > 0 && number != SIGCHLD && (sent.si_code != SI_KERNEL || number == SIGHUP)) {
            kill(child, number);
        }
    }
    return failure;
}

void end_like_child(int wait_status)
{
    if (WIFSIGNALED(wait_status)) {
        const int number = WTERMSIG(wait_status);
        sigset_t only;
        sigemptyset(&only);
        sigaddset(&only, number);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* it would overwrite the child's */
        signal(number, SIG_DFL);
        raise(number);
        sigprocmask(SIG_UNBLOCK, &only, NULL);
        exit(128 + number);
    }
    exit(WEXITSTATUS(wait_status));
}
