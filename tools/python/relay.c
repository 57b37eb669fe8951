#include "relay.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

bool bw_relay_progress(void *user, const bw_progress *progress)
{
    bw_relay *relay = user;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    const double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;
    if (relay->due == 0) {
        relay->due = now + relay->interval;
    }
    if (!relay->stopped && now >= relay->due) {
        relay->due = now + relay->interval;
        relay->stopped = !relay->callback(NULL, progress);
    }
    return !relay->stopped;
}

static void explain_bus_error(int number)
{
    static const char message[] =
        "bandwise: a mapped file was cut short or became unreadable while "
        "in use; read one that may change without map=True\n";
    const ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    signal(number, SIG_DFL);
    raise(number);
}

void bw_relay_explain_bus_errors(void)
{
    struct sigaction action;
    if (sigaction(SIGBUS, NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
        signal(SIGBUS, explain_bus_error);
    }
}
