/* Compiled programs on disk. The cache only ever saves time: whatever goes wrong with it reads as
 * a miss, and any number of processes may share it. */
#ifndef BW_HOST_CACHE_H
#define BW_HOST_CACHE_H

#include "host/hash.h"

#define BW_CACHE_LIMIT (INT64_C(256) << 20)

/* The bytes stored under `key`, to free(); NULL if they are absent or damaged. */
void *bw_cache_read(const char *directory, bw_hash key, size_t *size);

/* Stores atomically, then drops the least recently used entries beyond `limit` bytes. */
void bw_cache_write(const char *directory, bw_hash key, const void *bytes, size_t size,
                    int64_t limit);

/* Makes a folder and its parents, private to the user. Failure shows when it is used. */
void bw_make_folders(const char *directory);

#endif
