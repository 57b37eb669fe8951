#include "src/terrain/frontier.h"

#include <stdlib.h>

bool bw_frontier_take(bw_frontier *frontier)
{
    int place = 0;
    while (!frontier->in_use[place]) {
        if (++place == BW_KEY_DIGITS) {
            return false;
        }
    }
    bw_bucket *lowest = &frontier->buckets[place][__builtin_ctzll(frontier->in_use[place])];
    frontier->in_use[place] &= frontier->in_use[place] - 1;
    const bw_bucket full = *lowest;
    *lowest = (bw_bucket){frontier->taken.entries, 0, frontier->taken.capacity};

    uint64_t least = UINT64_MAX;
    for (int64_t i = 0; i < full.count; i++) {
        least = full.entries[i].key < least ? full.entries[i].key : least;
    }
    frontier->last_key = least;
    int64_t kept = 0;
    for (int64_t i = 0; i < full.count; i++) {
        if (full.entries[i].key == least) {
            full.entries[kept++] = full.entries[i];
        } else {
            bw_frontier_add(frontier, full.entries[i].key, full.entries[i].cell);
        }
    }
    frontier->taken = (bw_bucket){full.entries, kept, full.capacity};
    return true;
}

void bw_frontier_release(bw_frontier *frontier)
{
    free(frontier->taken.entries);
    for (int place = 0; place < BW_KEY_DIGITS; place++) {
        for (int digit = 0; digit < BW_DIGIT_VALUES; digit++) {
            free(frontier->buckets[place][digit].entries);
        }
    }
}
