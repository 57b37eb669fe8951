/* Marking spans of time. */
#include "host/energy/sampler.h"

#include <math.h>
#include <string.h>

void bw_spans_add(bw_spans *spans, const bw_energy *energy, bw_time_span span)
{
    spans->sums.extent.start = spans->sums.count ? spans->sums.extent.start : span.start;
    spans->sums.extent.end = span.end;
    spans->sums.count++;
    spans->sums.seconds += span.end - span.start;
    if (span.end - span.start < energy->interval / 2) {
        return;
    }
    if (spans->sums.kept < spans->room || BW_LIST_GROW(spans->kept, spans->room)) {
        spans->kept[spans->sums.kept++] = span;
    }
}

/* The link to that region, or the empty one at the end of the list. */
static bw_energy_named_region **find(bw_energy *energy, const char *name)
{
    bw_energy_named_region **link = &energy->regions;
    while (*link && strcmp((*link)->name, name) != 0) {
        link = &(*link)->next;
    }
    return link;
}

bw_status bw_energy_region_begin(bw_energy *energy, const char *name, bw_error *error)
{
    bw_energy_named_region **link = find(energy, name);
    if (*link && !isnan((*link)->start)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "the region '%s' has already begun", name);
    }
    if (!*link) {
        const bw_energy_named_region made = {.name = bw_arena_format(&energy->arena, "%s", name)};
        if (!made.name || !(*link = bw_arena_copy(&energy->arena, &made, 1, sizeof made))) {
            return BW_FAIL_MEMORY(error);
        }
    }
    (*link)->start = bw_energy_now(energy);
    return BW_OK;
}

bw_status bw_energy_region_end(bw_energy *energy, const char *name, bw_error *error)
{
    bw_energy_named_region *region = *find(energy, name);
    if (!region || isnan(region->start)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "the region '%s' has not begun", name);
    }
    bw_spans_add(&region->spans, energy, (bw_time_span){region->start, bw_energy_now(energy)});
    region->start = NAN;
    return BW_OK;
}

const char *bw_energy_region_name(const bw_energy *energy, int32_t index)
{
    const bw_energy_named_region *region = energy->regions;
    for (; region && index != 0; index--) {
        region = region->next;
    }
    return region ? region->name : NULL;
}

bw_status bw_energy_region(bw_energy *energy, const char *name, bw_energy_usage *usage,
                           bw_error *error)
{
    if (!name) {
        bw_energy_between(energy, energy->life.start, fmin(energy->life.end, bw_energy_now(energy)),
                          usage);
        return BW_OK;
    }
    const bw_energy_named_region *region = *find(energy, name);
    if (!region || region->spans.sums.count == 0) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "no region '%s' has ended", name);
    }
    bw_spans_measure(&region->spans, energy, 1, usage);
    return BW_OK;
}
