#include "src/ops/cascade.h"

#include "host/timing.h"
#include "src/ops/list.h"

#include "cl/faces/commands.h"

#include <inttypes.h>

enum {
    NARROW_BLOCK = UINT16_MAX / UINT8_MAX, /* the most pixels whose sum fits 16 bits */
    SMALL_TILE_COLUMNS = 64,
    GROUPS_PER_UNIT = 4,
    /* About a tenth of a second for one of a Jetson TX1's two units, at 2000 operations a place. */
    LAUNCH_PLACES_PER_UNIT = 1 << 22
};

static bool has_wide_sums(const bw_cascade_scan *scan)
{
    return !scan->sampled && scan->cascade.largest_block > NARROW_BLOCK;
}

/* A row of cells. A CPU stores 32 columns at a time. On a GPU an odd number of words keeps the
 * cells of a column in different banks. */
static int64_t pitch_of(const bw_cascade_scan *scan)
{
    const int64_t columns = scan->tile_columns + scan->cascade.width;
    return scan->group_size == 1 ? bw_round_up(columns, 32) : bw_round_up(columns, 4) + 2;
}

static int64_t tile_cells(const bw_cascade_scan *scan)
{
    return pitch_of(scan) * (scan->tile_rows + scan->cascade.height);
}

static int64_t tile_bytes(const bw_cascade_scan *scan)
{
    return tile_cells(scan) * (scan->sampled ? 1 : has_wide_sums(scan) ? 4 : 2);
}

/* Two lists of 16-bit windows, a byte for each row, and counters. A CPU's lists are smaller. */
static int64_t list_bytes(const bw_cascade_scan *scan)
{
    return (int64_t)scan->tile_rows * (scan->tile_columns * (scan->sampled ? 2 : 4) + 1) + 64;
}

static int64_t working_set(const bw_cascade_scan *scan)
{
    return scan->cascade.bytes + tile_bytes(scan) + list_bytes(scan);
}

/* The Epiphany's tiles lose rows until they fit its memory. */
static bw_status size_tiles(bw_cascade_scan *scan, int32_t columns, bw_error *error)
{
    scan->tile_columns = scan->sampled ? SMALL_TILE_COLUMNS : columns;
    scan->tile_rows = bw_step_tunable(&scan->step, "MOST_ROWS");
    while (scan->sampled && working_set(scan) > BW_SAMPLED_WORKING_SET && scan->tile_rows > 2) {
        scan->tile_rows /= 2;
    }
    scan->working_set = working_set(scan);
    if (scan->sampled && scan->working_set > BW_SAMPLED_WORKING_SET) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: the cascade and its smallest tile take %" PRId64
                       " bytes, and the epiphany scan allows %d; use the opencv scan",
                       scan->cascade.name, scan->working_set, BW_SAMPLED_WORKING_SET);
    }
    return BW_OK;
}

static bw_status compile(bw_cascade_scan *scan, const char *file, bw_macros *macros,
                         bw_error *error)
{
    bw_macros_set(macros, "SAMPLED", scan->sampled);
    bw_macros_set(macros, "WIDE", has_wide_sums(scan));
    bw_macros_set(macros, "TREES", scan->cascade.has_trees);
    bw_macros_set(macros, "TILE_COLUMNS", scan->tile_columns);
    bw_macros_set(macros, "TILE_ROWS", scan->tile_rows);
    bw_macros_set(macros, "PITCH", pitch_of(scan));
    bw_macros_set(macros, "TILE_CELLS", tile_cells(scan));
    return bw_step_kernel(&scan->step, file, macros, "scan", &scan->step.kernels[0], error);
}

static bw_status prepare_cpu(bw_step *step, bw_error *error)
{
    bw_cascade_scan *scan = (bw_cascade_scan *)step;
    scan->group_size = 1;
    scan->groups = bw_step_device(step)->compute_units;
    BW_TRY(size_tiles(scan, bw_step_tunable(step, "MOST_COLUMNS"), error));
    return compile(scan, "faces/scan_cpu.cl", &(bw_macros){""}, error);
}

static bw_status prepare_portable(bw_step *step, bw_error *error)
{
    bw_cascade_scan *scan = (bw_cascade_scan *)step;
    const bw_device_info *device = bw_step_device(step);
    scan->group_size = bw_step_tunable(step, "GROUP");
    scan->groups = GROUPS_PER_UNIT * device->compute_units;
    BW_TRY(size_tiles(scan, SMALL_TILE_COLUMNS, error));
    const bool spilled = tile_bytes(scan) + list_bytes(scan) > device->local_memory;
    if (spilled) {
        BW_TRY(bw_plan_buffer(step->plan, scan->groups * tile_bytes(scan), 1, &scan->spill, error));
    }
    bw_macros macros = {""};
    bw_macros_set(&macros, "SPILLED", spilled);
    bw_macros_set(&macros, "COMPACT", step->variant->strategy == BW_DATA);
    return compile(scan, "faces/scan.cl", &macros, error);
}

/* Where a launch that starts at this band ends. */
static int32_t launch_end(const bw_cascade_scan *scan, int32_t band)
{
    int64_t left = (int64_t)LAUNCH_PLACES_PER_UNIT * bw_step_device(&scan->step)->compute_units;
    for (; band < scan->band_count && left > 0; band++) {
        left -= (int64_t)scan->list.layers[scan->bands[band].layer].columns * scan->tile_rows;
    }
    return band;
}

static bw_status launch(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    bw_cascade_scan *scan = (bw_cascade_scan *)step;
    bw_tally *counts = scan->counts;
    *counts = (bw_tally){0};
    while (counts->next_band < scan->band_count && counts->hits <= scan->room) {
        const int32_t end = launch_end(scan, counts->next_band);
        BW_TRY(bw_progress_report(step->plan->context, step->operation->name,
                                  (double)counts->next_band / scan->band_count, error));
        BW_TRY(bw_plan_write(step->plan, scan->tally, counts, 1, sizeof *counts, error));
        BW_TRY(BW_LAUNCH(step, step->kernels[0], scan->groups, scan->group_size, error,
                         BW_BUFFER(scan->pixels), BW_BUFFER(scan->device_layers),
                         BW_BUFFER(scan->device_taps), BW_BUFFER(scan->device_bands), BW_INT(end),
                         BW_BUFFER(scan->commands), BW_INT(scan->cascade.width),
                         BW_INT(scan->cascade.height), BW_BUFFER(scan->tally),
                         BW_BUFFER(scan->device_hits), BW_INT(scan->room), BW_BUFFER(scan->spill)));
        BW_TRY(bw_plan_read(step->plan, scan->tally, counts, 1, sizeof *counts, error));
        counts->next_band = end; /* each group took one that wasn't there */
    }
    return counts->hits > 0 && counts->hits <= scan->room
               ? bw_plan_read(step->plan, scan->device_hits, scan->hits, counts->hits,
                              sizeof *scan->hits, error)
               : BW_OK;
}

static const bw_variant variants[] = {
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .prepare = prepare_cpu,
     .launch = launch,
     .tunables = {{"MOST_ROWS", {128, 64}},
                  {"MOST_COLUMNS", {256, 128}},
                  {"MOST_LANES", {32, 16}}}},
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_GPU,
     .prepare = prepare_portable,
     .launch = launch,
     .tunables = {{"MOST_ROWS", {32}}, {"GROUP", {128}}}},
    {.name = "data",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .default_on = BW_GPU,
     .prepare = prepare_portable,
     .launch = launch,
     .tunables = {{"MOST_ROWS", {32, 64}}, {"GROUP", {128, 256}}}},
};

/* A plan serves images of every size, so the choice can't depend on that. */
static bw_shape shape(const bw_step *step)
{
    const bw_cascade_scan *scan = (const bw_cascade_scan *)step;
    return (bw_shape){{{"features", scan->cascade.features},
                       {"window_pixels", (int64_t)scan->cascade.width * scan->cascade.height},
                       {"sampled", scan->sampled}}};
}

const bw_operation bw_cascade_operation = {"cascade", variants, BW_COUNT(variants), shape};

bw_status bw_cascade_scan_create(bw_cascade_scan *scan, bw_plan *plan, const bw_cascade *cascade,
                                 bool sampled, bw_error *error)
{
    const bw_stage_command *first = cascade->commands;
    *scan = (bw_cascade_scan){
        .cascade = *cascade, .sampled = sampled, .first_features = first->features};
    BW_TRY(bw_arena_keep_text(&plan->arena, cascade->name, &scan->cascade.name)
               ? BW_OK
               : BW_FAIL_MEMORY(error));
    BW_TRY(bw_plan_table(plan, cascade->commands, cascade->bytes, 1, &scan->commands, error));
    BW_TRY(bw_plan_mirrored_buffer(plan, 1, sizeof(bw_tally), (void *)&scan->counts, &scan->tally,
                                   error));
    return bw_step_create(&scan->step, plan, &bw_cascade_operation, error);
}

/* What any image needs: each layer's pixels and the first stage. The rest depends on the image. */
static void count_work(bw_cascade_scan *scan, const bw_face_layer *layer)
{
    enum { PER_PIXEL = 11, PER_FEATURE = 40 };
    const double places = (double)layer->rows * layer->columns;
    const double windows = places / (scan->sampled ? 2 : layer->step * layer->step);
    scan->operations +=
        (scan->sampled ? 0 : PER_PIXEL * places) + PER_FEATURE * windows * scan->first_features;
    scan->bytes += places;
}

bw_status bw_cascade_scan_fit(bw_cascade_scan *scan, bw_plan *frame, bw_face_layer_list list,
                              bw_buffer *pixels, bw_error *error)
{
    int64_t bands = 0, places = 0;
    scan->operations = scan->bytes = 0;
    for (int32_t i = 0; i < list.count; i++) {
        bands += bw_divide_up(list.layers[i].rows, scan->tile_rows);
        places += (int64_t)list.layers[i].rows * list.layers[i].columns;
        count_work(scan, &list.layers[i]);
    }
    scan->list = list;
    scan->pixels = pixels;
    scan->room = (int32_t)bw_min(places, BW_MAX_FACE_WINDOWS);
    scan->band_count = 0;
    BW_TRY(BW_PLAN_ARRAY(frame, scan->bands, bands, error));
    for (int32_t i = 0; i < list.count; i++) {
        for (int32_t top = 0; top < list.layers[i].rows; top += scan->tile_rows) {
            scan->bands[scan->band_count++] = (bw_band){i, top};
        }
    }
    BW_TRY(bw_plan_table(frame, list.layers, list.count, sizeof *list.layers, &scan->device_layers,
                         error));
    BW_TRY(bw_plan_table(frame, list.taps, list.tap_count, sizeof *list.taps, &scan->device_taps,
                         error));
    BW_TRY(
        bw_plan_table(frame, scan->bands, bands, sizeof *scan->bands, &scan->device_bands, error));
    return bw_plan_mirrored_buffer(frame, scan->room, sizeof *scan->hits, (void *)&scan->hits,
                                   &scan->device_hits, error);
}

bw_status bw_cascade_scan_run(bw_cascade_scan *scan, bw_error *error)
{
    BW_TRY(bw_step_run(&scan->step, error));
    bw_step_count(&scan->step, scan->operations, scan->bytes);
    return BW_OK;
}
