#include "relay.h"

#include <time.h>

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
