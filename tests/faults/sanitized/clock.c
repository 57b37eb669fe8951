/* The clock of the jobs that measure. */
#include "tests/faults/sanitized/faults.h"

#include <time.h>

bool measuring_is_simulated;

WRAPPER(int, clock_gettime, (clockid_t clock, struct timespec *now))
{
    static _Atomic int64_t ticks;
    if (!measuring_is_simulated) {
        return __real_clock_gettime(clock, now);
    }
    const int64_t tick = ++ticks;
    *now = (struct timespec){.tv_sec = tick / 8, .tv_nsec = tick % 8 * 125000000};
    return 0;
}
