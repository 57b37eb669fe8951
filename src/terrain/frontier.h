/* A queue for keys that never fall below the last one taken: a radix heap with digits of six bits.
 *
 * An entry lies in the bucket of the highest digit in which its key differs from the last one. The
 * lowest bucket is taken whole, and its greater keys move down, so nothing is ever sorted. */
#ifndef BW_TERRAIN_FRONTIER_H
#define BW_TERRAIN_FRONTIER_H

#include "host/arena.h"

enum { BW_DIGIT_BITS = 6, BW_DIGIT_VALUES = 64, BW_KEY_DIGITS = 11 };

typedef struct bw_frontier_entry {
    uint64_t key;
    int32_t cell;
} bw_frontier_entry;

typedef struct bw_bucket {
    bw_frontier_entry *entries;
    int64_t count, capacity;
} bw_bucket;

/* Starts zeroed. */
typedef struct bw_frontier {
    uint64_t last_key;
    bool out_of_memory;             /* entries were lost */
    uint64_t in_use[BW_KEY_DIGITS]; /* a bit for each bucket */
    bw_bucket taken, buckets[BW_KEY_DIGITS][BW_DIGIT_VALUES];
} bw_frontier;

/* A key below the last one counts as equal to it. */
static inline void bw_frontier_add(bw_frontier *frontier, uint64_t key, int32_t cell)
{
    key = key > frontier->last_key ? key : frontier->last_key;
    const unsigned place = (63U - __builtin_clzll((key ^ frontier->last_key) | 1)) / BW_DIGIT_BITS;
    const unsigned digit = (key >> (place * BW_DIGIT_BITS)) % BW_DIGIT_VALUES;
    bw_bucket *bucket = &frontier->buckets[place][digit];
    if (bucket->count == bucket->capacity && !BW_LIST_GROW(bucket->entries, bucket->capacity)) {
        frontier->out_of_memory = true;
        return;
    }
    bucket->entries[bucket->count++] = (bw_frontier_entry){key, cell};
    frontier->in_use[place] |= UINT64_C(1) << digit;
}

/* Moves all the entries with the least key into `taken`. False if there are none. */
bool bw_frontier_take(bw_frontier *frontier);

void bw_frontier_release(bw_frontier *frontier);

#endif
