#include "host/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { VECTOR_ALIGNMENT = 128, HUGE_PAGE = 2 << 20, FIRST_ROOM = 16 };

struct bw_arena {
    bw_arena *next;
    void *block;
    size_t mapped_size; /* 0: the block is from the heap */
};

static void release_block(void *block, size_t mapped_size)
{
    if (mapped_size) {
        munmap(block, mapped_size);
    } else {
        free(block);
    }
}

static void *adopt(bw_arena **arena, void *block, size_t mapped_size)
{
    bw_arena *entry = block ? malloc(sizeof *entry) : NULL;
    if (!entry) {
        release_block(block, mapped_size);
        return NULL;
    }
    *entry = (bw_arena){.next = *arena, .block = block, .mapped_size = mapped_size};
    *arena = entry;
    return block;
}

/* At least 1, so that NULL always means failure; 0 if the size is impossible. */
static size_t byte_count(int64_t count, size_t size)
{
    ptrdiff_t bytes = 0;
    if (count < 0 || __builtin_mul_overflow(count, size, &bytes)) {
        return 0;
    }
    return bytes ? (size_t)bytes : 1;
}

void *bw_arena_zeroed(bw_arena **arena, int64_t count, size_t size)
{
    const size_t bytes = byte_count(count, size);
    return bytes ? adopt(arena, calloc(1, bytes), 0) : NULL;
}

void *bw_arena_copy(bw_arena **arena, const void *source, int64_t count, size_t size)
{
    void *copy = bw_arena_zeroed(arena, count, size);
    return copy && count ? memcpy(copy, source, (size_t)count * size) : copy;
}

char *bw_arena_format(bw_arena **arena, const char *format, ...)
{
    char *text = NULL;
    va_list values;
    va_start(values, format);
    const int length = vasprintf(&text, format, values);
    va_end(values);
    return length < 0 ? NULL : adopt(arena, text, 0);
}

bool bw_arena_keep(bw_arena **arena, const void *source, int64_t count, size_t size, void *pointer)
{
    const void *copy = source ? bw_arena_copy(arena, source, count, size) : NULL;
    memcpy(pointer, &copy, sizeof copy);
    return copy || !source;
}

bool bw_arena_keep_text(bw_arena **arena, const char *source, const char **copy)
{
    return bw_arena_keep(arena, source, source ? (int64_t)strlen(source) + 1 : 0, 1, copy);
}

bool bw_arena_keep_texts(bw_arena **arena, const char *const *source, int64_t count,
                         const char *const **copy)
{
    const char **texts = NULL;
    bool kept = BW_ARENA_KEEP(arena, source, count, texts);
    for (int64_t i = 0; kept && texts && i < count; i++) {
        kept = bw_arena_keep_text(arena, source[i], &texts[i]);
    }
    *copy = texts;
    return kept;
}

void *bw_bulk_allocate(size_t bytes)
{
    const bool huge = bytes >= (size_t)2 * HUGE_PAGE;
    void *block = NULL;
    if (!bytes || posix_memalign(&block, huge ? HUGE_PAGE : VECTOR_ALIGNMENT, bytes) != 0) {
        return NULL;
    }
    if (huge) {
        madvise(block, bytes, MADV_HUGEPAGE);
    }
    return block;
}

void *bw_arena_bulk(bw_arena **arena, int64_t count, size_t size)
{
    void *block = bw_bulk_allocate(byte_count(count, size));
    return block ? adopt(arena, block, 0) : NULL;
}

bool bw_list_grow(void *pointer, int64_t *room, size_t size)
{
    const int64_t wanted = *room ? 2 * *room : FIRST_ROOM;
    const size_t bytes = byte_count(wanted, size);
    void *items = NULL;
    memcpy((void *)&items, pointer, sizeof items);
    items = bytes ? realloc(items, bytes) : NULL;
    if (items) {
        memcpy(pointer, (void *)&items, sizeof items);
        *room = wanted;
    }
    return items != NULL;
}

void *bw_arena_adopt(bw_arena **arena, void *block)
{
    return adopt(arena, block, 0);
}

void bw_arena_merge(bw_arena **arena, bw_arena **other)
{
    while (*arena) {
        arena = &(*arena)->next;
    }
    *arena = *other;
    *other = NULL;
}

bool bw_arena_adopt_mapping(bw_arena **arena, void *address, size_t size)
{
    return adopt(arena, address, size) != NULL;
}

void bw_arena_release(bw_arena **arena)
{
    /* Detached first, because the owner of the pointer may itself live in the arena. */
    bw_arena *entry = *arena;
    *arena = NULL;
    while (entry) {
        bw_arena *next = entry->next;
        release_block(entry->block, entry->mapped_size);
        free(entry);
        entry = next;
    }
}
