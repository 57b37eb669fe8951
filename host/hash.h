/* Autoencoders' checkpoints and the names of their codes hold its values, so it can't change. */
#ifndef BW_HOST_HASH_H
#define BW_HOST_HASH_H

#include <stddef.h>
#include <stdint.h>

typedef struct bw_hash {
    uint64_t words[2];
} bw_hash;

/* Folds bytes into a hash that starts zeroed. It guards against accidents, not adversaries. */
void bw_hash_add(bw_hash *hash, const void *bytes, size_t size);

#endif
