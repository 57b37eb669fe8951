/* Memory that is freed together. An empty arena is a NULL pointer, so a zeroed owner is valid and
 * a half-built one needs no special clean-up. */
#ifndef BW_HOST_ARENA_H
#define BW_HOST_ARENA_H

#include "host/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct bw_arena bw_arena;

/* Each returns NULL when memory runs out or the size overflows. */
void *bw_arena_zeroed(bw_arena **arena, int64_t count, size_t size);
void *bw_arena_copy(bw_arena **arena, const void *source, int64_t count, size_t size);
char *bw_arena_format(bw_arena **arena, const char *format, ...) BW_PRINTF(2, 3);

/* Copies of what may be NULL, which stays so. False when memory runs out. `pointer` is the address
 * of the pointer to set. */
bool bw_arena_keep(bw_arena **arena, const void *source, int64_t count, size_t size, void *pointer);
bool bw_arena_keep_text(bw_arena **arena, const char *source, const char **copy);
bool bw_arena_keep_texts(bw_arena **arena, const char *const *source, int64_t count,
                         const char *const **copy);
#define BW_ARENA_KEEP(arena, source, count, copy)                                                  \
    bw_arena_keep(arena, source, count, sizeof *(source), (void *)&(copy))

/* Uninitialised and aligned for vectors; large blocks ask for huge pages. */
void *bw_arena_bulk(bw_arena **arena, int64_t count, size_t size);

/* The same outside any arena, to free(). */
void *bw_bulk_allocate(size_t bytes);

/* Doubles the `room` of a list outside any arena, which starts as NULL with no room and is to
 * free(). `pointer` is the address of its pointer. False, with no change, when memory runs out. */
bool bw_list_grow(void *pointer, int64_t *room, size_t size);
#define BW_LIST_GROW(items, room) bw_list_grow((void *)&(items), &(room), sizeof *(items))

/* Takes over a block from malloc(). If that fails, it is freed at once. */
void *bw_arena_adopt(bw_arena **arena, void *block);

/* Takes over everything in `other`, and leaves that empty. */
void bw_arena_merge(bw_arena **arena, bw_arena **other);

/* Takes over a mapping from mmap(). If that fails, it is unmapped at once. */
bool bw_arena_adopt_mapping(bw_arena **arena, void *address, size_t size);

void bw_arena_release(bw_arena **arena);

#endif
