#include "host/teams/sheet.h"

#include "host/context.h"
#include "host/rasters/paging.h"
#include "host/rasters/raster.h"

#include <string.h>

/* The most that goes between ranks at once, unless one row is more. */
#define PARCEL_BYTES (INT64_C(1) << 20)

typedef struct bw_store {
    struct bw_store *next;
    bw_raster raster;
} bw_store;

static bw_status allocate_store(bw_store *store, const bw_division *division, bw_error *error)
{
    bw_plan *plan = division->plan;
    /* A rank touches little but its share, and huge pages would bring in much of the rest. */
    if (bw_team_is_apart(plan) && !division->spills) {
        return bw_plan_allocate(plan, bw_raster_bytes(&store->raster), 1,
                                (void *)&store->raster.data, error);
    }
    const bw_status status =
        bw_raster_allocate(&store->raster, division->spills, plan->context->memory, error);
    bw_arena_merge(&plan->arena, &store->raster.owned);
    return status;
}

/* The leader lists its rasters, and the other devices take them in the same order. */
static bw_status find_store(bw_sheet *sheet, const bw_division *division, bw_error *error)
{
    bw_plan *plan = division->plan;
    const bool follows = plan->leader && plan->leader != plan;
    bw_store **link =
        plan->last_store ? &plan->last_store->next : &(follows ? plan->leader : plan)->stores;
    if (!follows) {
        BW_TRY(BW_PLAN_ARRAY(plan, *link, 1, error));
        (*link)->raster = sheet->host;
        BW_TRY(allocate_store(*link, division, error));
    }
    plan->last_store = *link;
    sheet->host = (*link)->raster;
    return BW_OK;
}

static int64_t parcel_bytes(const bw_division *division)
{
    return bw_max(PARCEL_BYTES, division->image.columns * (int64_t)sizeof(float));
}

bw_status bw_sheet_create(bw_sheet *sheet, const bw_division *division, bw_sample_type type,
                          int64_t planes, bw_keeping keeping, bw_error *error)
{
    bw_plan *plan = division->plan;
    const bw_rectangle image = division->image;
    sheet->host = bw_raster_view(NULL, type, image.rows, image.columns, planes, BW_BSQ);
    const int64_t count = division->room * planes;
    const size_t size = bw_sample_size(type);
    if (division->whole) {
        return keeping == BW_FOR_HOST
                   ? bw_plan_mirrored_buffer(plan, count, size, (void *)&sheet->host.data,
                                             &sheet->buffer, error)
                   : bw_plan_bulk_buffer(plan, count, size, &sheet->buffer, error);
    }
    BW_TRY(bw_plan_buffer(plan, count, size, &sheet->buffer, error));
    if (bw_team_is_apart(plan) && !plan->parcels) {
        BW_TRY(BW_PLAN_ARRAY(plan, plan->parcels, 2 * parcel_bytes(division), error));
    }
    return keeping == BW_FOR_CALLER ? BW_OK : find_store(sheet, division, error);
}

static bw_status move(const bw_sheet *sheet, const bw_division *division, bw_rectangle window,
                      bw_rectangle core, bool to_device, bw_error *error)
{
    const bw_raster part = bw_raster_part(&sheet->host, core, 0, sheet->host.bands);
    const int64_t start = (core.top - window.top) * window.columns + core.left - window.left;
    return bw_plan_copy_part(division->plan, &part,
                             (bw_window){sheet->buffer, start, window.columns, bw_area(window)},
                             to_device, error);
}

bw_status bw_sheet_load(const bw_sheet *sheet, const bw_division *division, bw_rectangle window,
                        bw_error *error)
{
    return sheet && !division->whole ? move(sheet, division, window, window, true, error) : BW_OK;
}

bw_status bw_sheet_save(const bw_sheet *sheet, const bw_division *division, bw_rectangle window,
                        bw_rectangle core, bw_error *error)
{
    const bool wanted = sheet && sheet->host.data && !division->whole;
    return wanted ? move(sheet, division, window, core, false, error) : BW_OK;
}

/* A rectangle of a sheet on its way to or from another rank, some rows of one plane at a time. */
typedef struct consignment {
    const bw_raster *raster;
    bw_rectangle pixels;
    int32_t rank;
    char *parcel;
    int64_t parcel_rows;
} consignment;

/* No rows past the last parcel. */
static bw_raster parcel_part(const consignment *goods, int64_t index)
{
    const bw_rectangle pixels = goods->pixels;
    const int64_t per_plane = bw_area(pixels) ? bw_divide_up(pixels.rows, goods->parcel_rows) : 0;
    if (index >= per_plane * goods->raster->bands) {
        return (bw_raster){0};
    }
    return bw_raster_part(goods->raster,
                          bw_tile(pixels, goods->parcel_rows, pixels.columns, index % per_plane),
                          index / per_plane, 1);
}

static bw_transfer transfer_of(const consignment *goods, const bw_raster *part)
{
    return (bw_transfer){part->rows ? goods->rank : BW_NO_RANK, goods->parcel,
                         part->rows * part->columns * (int64_t)bw_sample_size(part->type)};
}

static void copy_parcel(const bw_raster *part, char *parcel, bool packing)
{
    const size_t size = bw_sample_size(part->type), width = (size_t)part->columns * size;
    for (int64_t row = 0; row < part->rows; row++, parcel += width) {
        char *own = (char *)part->data + (size_t)(row * part->row_stride) * size;
        memcpy(packing ? parcel : own, packing ? own : parcel, width);
    }
    bw_raster_rest(part);
}

static bw_status trade(const bw_plan *plan, const consignment *given, const consignment *taken,
                       bw_error *error)
{
    for (int64_t index = 0;; index++) {
        const bw_raster out = parcel_part(given, index), in = parcel_part(taken, index);
        if (!out.rows && !in.rows) {
            return BW_OK;
        }
        const bw_transfer sent = transfer_of(given, &out), received = transfer_of(taken, &in);
        copy_parcel(&out, given->parcel, true);
        BW_TRY(bw_team_exchange(plan, &sent, &received, error));
        copy_parcel(&in, taken->parcel, false);
    }
}

/* In each round a rank serves the one so many places after it, and is served by the one before. */
bw_status bw_sheet_fetch(const bw_sheet *sheet, const bw_division *division, bw_rectangle need,
                         bw_error *error)
{
    const bw_plan *plan = division->plan;
    const bw_ranks *team = plan->team;
    if (!sheet || !bw_team_is_apart(plan)) {
        return BW_OK;
    }
    BW_TRY(bw_team_meet(plan, error));
    const int64_t room = parcel_bytes(division);
    const int64_t rows = room / division->image.columns / (int64_t)bw_sample_size(sheet->host.type);
    for (int32_t round = 1; round < team->count; round++) {
        const int32_t after = (team->rank + round) % team->count;
        const int32_t before = (team->rank + team->count - round) % team->count;
        bw_rectangle wanted;
        BW_TRY(bw_team_exchange(plan, &(bw_transfer){before, &need, sizeof need},
                                &(bw_transfer){after, &wanted, sizeof wanted}, error));
        const consignment given = {&sheet->host,
                                   bw_overlap(wanted, bw_division_own_share(division)), after,
                                   plan->parcels, rows};
        const consignment taken = {&sheet->host,
                                   bw_overlap(need, bw_division_share(division, before)), before,
                                   plan->parcels + room, rows};
        BW_TRY(trade(plan, &given, &taken, error));
    }
    return BW_OK;
}

bw_status bw_sheet_collect(const bw_sheet *sheet, const bw_division *division, bw_error *error)
{
    bw_plan *plan = division->plan;
    if (sheet && division->whole) {
        return bw_plan_read(plan, sheet->buffer, sheet->host.data,
                            bw_area(division->image) * sheet->host.bands,
                            bw_sample_size(sheet->host.type), error);
    }
    BW_TRY(bw_context_wait(plan->context, error));
    return bw_sheet_fetch(sheet, division,
                          bw_team_leads(plan) ? division->image : (bw_rectangle){0}, error);
}
