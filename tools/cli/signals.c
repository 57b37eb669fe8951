#include "signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Atomic, since a handler may run on any of a driver's threads. */
static atomic_int interruption;
static atomic_flag bus_error_explained = ATOMIC_FLAG_INIT;

static void note_interruption(int number)
{
    interruption = number;
}

static void set_action(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(number, &action, NULL);
}

static void say(const char *message)
{
    const ssize_t written = write(STDERR_FILENO, message, strlen(message));
    (void)written;
}

static void die_of_interruption(int number)
{
    say("bandwise: cancelled\n");
    set_action(number, SIG_DFL);
    raise(number);
}

static void explain_bus_error(int number)
{
    (void)number;
    /* Every worker thread meets the same missing pages. The first speaks and ends them all. */
    while (atomic_flag_test_and_set(&bus_error_explained)) {
        pause();
    }
    say("bandwise: an input file was cut short or became unreadable while in use; run again once "
        "it is complete\n");
    _exit(EXIT_FAILURE);
}

/* One that is ignored stays so, for the sake of the command that `energy` runs. */
static void die_with_a_message(int number)
{
    struct sigaction inherited;
    if (sigaction(number, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN) {
        set_action(number, die_of_interruption);
    }
}

void catch_signals(void)
{
    set_action(SIGPIPE, SIG_IGN);
    set_action(SIGXFSZ, SIG_IGN);
    set_action(SIGBUS, explain_bus_error);
    die_with_a_message(SIGINT);
    die_with_a_message(SIGTERM);
}

void defer_interruption(void)
{
    catch_signals();
    set_action(SIGINT, note_interruption);
    set_action(SIGTERM, note_interruption);
}

bool is_interrupted(void)
{
    return interruption != 0;
}

void die_if_interrupted(void)
{
    if (is_interrupted()) {
        set_action(interruption, SIG_DFL);
        raise(interruption);
    }
}
