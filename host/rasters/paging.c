#include "host/rasters/paging.h"

#include "host/numbers.h"
#include "host/rasters/raster.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* One touch maps a whole folio of the file cache: usually a fraction of a huge page, never more. */
#define LARGEST_FOLIO (INT64_C(2) << 20)
#define USUAL_FOLIO (INT64_C(256) << 10)
/* Linux cuts a request to read ahead down to the disk's window, of which this is the default. */
#define READ_WINDOW (INT64_C(128) << 10)
/* It maps the cached pages around one that is touched. */
#define FAULT_WINDOW (INT64_C(64) << 10)
#define LARGEST_ALLOWANCE (INT64_C(64) << 20)

typedef struct bw_paging {
    char *mapping;
    int64_t size, allowance;
    _Atomic int64_t touches, resting_bytes;
} bw_paging;

bw_status bw_raster_page(bw_raster *raster, void *mapping, int64_t size, int64_t limit,
                         bw_error *error)
{
    bw_paging *paging = raster->paging = bw_arena_zeroed(&raster->owned, 1, sizeof *paging);
    if (!paging) {
        return BW_FAIL_MEMORY(error);
    }
    paging->mapping = mapping;
    paging->size = size;
    paging->allowance = bw_clamp(limit / 8, 1, LARGEST_ALLOWANCE);
    paging->resting_bytes = bw_resident_file_bytes();
    return BW_OK;
}

/* The blocks are reserved now, since a full disk would later be a SIGBUS. */
static void *map_temporary_file(const char *folder, int64_t size)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/bandwise-XXXXXX", folder);
    const int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0) {
        return MAP_FAILED;
    }
    unlink(path);
    errno = posix_fallocate(descriptor, 0, size);
    void *mapping =
        errno ? MAP_FAILED
              : mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    return mapping;
}

bw_status bw_raster_allocate(bw_raster *raster, bool spills, int64_t limit, bw_error *error)
{
    const int64_t size = bw_raster_bytes(raster);
    if (!spills) {
        raster->data = bw_arena_bulk(&raster->owned, size, 1);
        return raster->data ? BW_OK : BW_FAIL_MEMORY(error);
    }
    /* Not /tmp, which often lies in memory itself. */
    const char *named = getenv("TMPDIR"), *folder = named && *named ? named : "/var/tmp";
    void *mapping = map_temporary_file(folder, size);
    if (mapping == MAP_FAILED) {
        return BW_FAIL(error, BW_ERROR_FILE,
                       "%s: cannot make a temporary file of %" PRId64
                       " MB for what doesn't fit in memory: %m; set TMPDIR to a folder with room",
                       folder, bw_divide_up(size, 1000000));
    }
    if (!bw_arena_adopt_mapping(&raster->owned, mapping, (size_t)size)) {
        return BW_FAIL_MEMORY(error);
    }
    raster->data = mapping;
    return bw_raster_page(raster, mapping, size, limit, error);
}

bool bw_memory_is_short(int64_t bytes, int64_t limit)
{
    /* Finding the default limit takes longer than making a small raster. */
    return (limit || bytes > LARGEST_FOLIO) && bytes > bw_memory_limit(limit) / 4;
}

bw_status bw_raster_create_within(int64_t limit, bw_sample_type type, int64_t rows, int64_t columns,
                                  int64_t bands, bw_interleave interleave, bw_raster *raster,
                                  bw_error *error)
{
    *raster = (bw_raster){0};
    BW_TRY(bw_raster_check_size("the new raster", rows, columns, bands, error));
    bw_raster made = bw_raster_view(NULL, type, rows, columns, bands, interleave);
    made.memory = limit;
    const bool spills = bw_memory_is_short(bw_raster_bytes(&made), limit);
    const bw_status status =
        bw_raster_allocate(&made, spills, spills ? bw_memory_limit(limit) : limit, error);
    *raster = made;
    if (status != BW_OK) {
        bw_raster_release(raster);
    }
    return status;
}

/* A caller may have pointed `data` at its own memory since. */
bool bw_raster_is_paged(const bw_raster *raster)
{
    const bw_paging *paging = raster->paging;
    return paging && (uintptr_t)raster->data - (uintptr_t)paging->mapping < (uintptr_t)paging->size;
}

int64_t bw_raster_allowance(const bw_raster *raster)
{
    return bw_raster_is_paged(raster) ? raster->paging->allowance : INT64_MAX;
}

static void release_pages(const bw_paging *paging, int64_t first, int64_t end)
{
    first = bw_max(first / LARGEST_FOLIO - 1, 0) * LARGEST_FOLIO;
    end = bw_min(end, paging->size);
    madvise(paging->mapping + first, (size_t)(end - first), MADV_DONTNEED);
}

void bw_raster_rest_bytes(const bw_raster *raster, const void *start, int64_t size)
{
    if (bw_raster_is_paged(raster)) {
        const int64_t first = (const char *)start - raster->paging->mapping;
        release_pages(raster->paging, first, first + size);
    }
}

void bw_raster_rest(const bw_raster *raster)
{
    bw_raster_rest_bytes(raster, raster->data, bw_raster_span(raster));
}

/* Most touches find their page in place, so the count only says when to ask the system. */
void bw_raster_note_touches(const bw_raster *raster, int64_t places)
{
    bw_paging *paging = raster->paging;
    if (!paging ||
        atomic_fetch_add(&paging->touches, places) + places < LARGEST_ALLOWANCE / USUAL_FOLIO) {
        return;
    }
    paging->touches = 0;
    int64_t resident = bw_resident_file_bytes();
    if (resident - paging->resting_bytes > bw_max(paging->allowance, LARGEST_ALLOWANCE / 4)) {
        release_pages(paging, 0, paging->size);
        paging->resting_bytes = resident = bw_resident_file_bytes();
    }
    paging->resting_bytes = bw_min(paging->resting_bytes, resident);
}

void bw_raster_note_row(const bw_raster *raster)
{
    if (raster->paging) {
        bw_raster_note_touches(raster, 1 + bw_raster_bytes(raster) / raster->rows / 16384);
    }
}

static int64_t run_offset(const bw_runs *runs, int64_t index)
{
    return runs->start - runs->raster->paging->mapping + index * runs->pitch;
}

static void *release_runs(void *user)
{
    const bw_runs *runs = user;
    for (int64_t i = 0; i < runs->count; i++) {
        release_pages(runs->raster->paging, run_offset(runs, i), run_offset(runs, i) + runs->size);
    }
    return NULL;
}

/* Asks the disk for everything first, so that it has many requests at once. Asking for pages that
 * are in the cache already takes as long as computing on them. */
static void *bring_runs(void *user)
{
    const bw_runs *runs = user;
    char *mapping = runs->raster->paging->mapping;
    const int64_t page = sysconf(_SC_PAGESIZE);
    for (int64_t i = 0; i < runs->count; i++) {
        const int64_t end = run_offset(runs, i) + runs->size;
        unsigned char cached = 0;
        mincore(mapping + (end - 1) / page * page, 1, &cached);
        for (int64_t at = run_offset(runs, i) / page * page; !(cached & 1) && at < end;
             at += READ_WINDOW) {
            madvise(mapping + at, (size_t)bw_min(READ_WINDOW, end - at), MADV_WILLNEED);
        }
    }
    for (int64_t i = 0; i < runs->count; i++) {
        for (int64_t at = 0; at < runs->size; at += FAULT_WINDOW) {
            (void)*(volatile const char *)(mapping + run_offset(runs, i) + at);
        }
    }
    return NULL;
}

void bw_page_turn_begin(bw_page_turn *turn)
{
    turn->started[0] = turn->behind.count &&
                       pthread_create(&turn->threads[0], NULL, release_runs, &turn->behind) == 0;
    turn->started[1] =
        turn->ahead.count && pthread_create(&turn->threads[1], NULL, bring_runs, &turn->ahead) == 0;
}

void bw_page_turn_end(bw_page_turn *turn)
{
    for (int32_t i = 0; i < BW_COUNT(turn->threads); i++) {
        if (turn->started[i]) {
            pthread_join(turn->threads[i], NULL);
        }
    }
    if (!turn->started[0]) {
        release_runs(&turn->behind);
    }
}
