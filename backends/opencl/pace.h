/* Learns from a kernel's times whether its next launch is too short to be worth waking threads. */
#ifndef BW_BACKENDS_OPENCL_PACE_H
#define BW_BACKENDS_OPENCL_PACE_H

#include "host/numbers.h"

#include <stdbool.h>

/* To wake a driver's threads, and then the caller. */
#define BW_WAKING_SECONDS 30e-6
/* Work for one thread that takes longer goes to the driver too, so that the host can work beside
 * it. */
#define BW_LONGEST_SOLO_SECONDS 1e-3

enum { BW_LEAST_TRUST = 2, BW_MOST_TRUST = 32, BW_GREATEST_PENALTY = 256, BW_PENALTY_RATE = 8 };

/* Starts zeroed. */
typedef struct bw_pace {
    int32_t trust;         /* one more for each short launch */
    int64_t groups, bytes; /* of the launch that first earned it, and of that one's buffers */
    double short_seconds;  /* below this, threads would spare less than their waking */
} bw_pace;

static inline bool bw_pace_expects_short(bw_pace *pace, int64_t groups, int64_t bytes,
                                         int32_t cores)
{
    if (pace->trust <= 0 || groups > 2 * pace->groups || bytes > 2 * pace->bytes) {
        *pace = (bw_pace){(int32_t)bw_min(pace->trust, 0), groups, bytes, 0};
    }
    const double threads = (double)bw_min(groups, cores);
    pace->short_seconds =
        threads > 1 ? BW_WAKING_SECONDS * threads / (threads - 1) : BW_LONGEST_SOLO_SECONDS;
    return pace->trust >= BW_LEAST_TRUST;
}

/* A long solo launch costs trust in proportion, so that wrong guesses stay rare. */
static inline void bw_pace_note(bw_pace *pace, double seconds, bool solo)
{
    if (seconds < pace->short_seconds) {
        pace->trust = (int32_t)bw_min(pace->trust + 1, BW_MOST_TRUST);
    } else if (solo) {
        const int64_t penalty = (int64_t)(BW_PENALTY_RATE * seconds / pace->short_seconds);
        pace->trust -= (int32_t)bw_min(penalty, BW_GREATEST_PENALTY);
    } else {
        pace->trust = (int32_t)bw_min(pace->trust, 0);
    }
}

#endif
