#include "host/source.h"

#include "host/context.h"
#include "host/rasters/paging.h"
#include "host/tasks.h"

#include <string.h>

/* Large enough for a copy to reach the bus's speed, small enough for kernels to start early. */
#define STRIP_BYTES (INT64_C(16) << 20)
/* One touch maps this much of a file, so a smaller strip of it would spare no memory. */
#define LEAST_PAGED_BYTES (INT64_C(64) << 10)

/* A lattice with so many lines between its own is worth sending line by line. */
enum { SPARSE_LINE_STEP = 4 };
/* A wrapped buffer starts up to a page before the data. */
enum { WRAP_SLACK = 4096 };
enum { GATHERING_TASKS = 32, GATHERED_BYTES_PER_CORE = 1 << 20 };

typedef struct pass {
    bw_source *source;
    const char *activity;
    int64_t line_step, sample_step, max_pixels;
    bw_region_visitor visit;
    void *user;
    bw_rectangle part; /* that places are in */
} pass;

/* Samples from the first to the last of some lines: within one band if the raster is planar. */
static int64_t run_length(const bw_source *source, int64_t lines)
{
    const bw_region *whole = &source->whole;
    return (lines - 1) * whole->line_stride + (whole->samples - 1) * whole->sample_stride +
           (source->planar ? 0 : (source->bands - 1) * whole->band_stride) + 1;
}

static int64_t run_count(const bw_source *source)
{
    return source->planar ? source->bands : 1;
}

static int64_t device_bytes(const bw_source *source, int64_t lines)
{
    return run_count(source) * run_length(source, lines) * source->sample_size;
}

static int64_t host_bytes(const bw_source *source)
{
    return ((run_count(source) - 1) * source->whole.band_stride +
            run_length(source, source->whole.lines)) *
           source->sample_size;
}

static void describe(bw_source *source, const bw_raster *raster)
{
    const bool transposed =
        raster->rows > 1 && (raster->columns == 1 || raster->row_stride < raster->column_stride);
    bw_region *whole = &source->whole;
    whole->lines = transposed ? raster->columns : raster->rows;
    whole->samples = transposed ? raster->rows : raster->columns;
    whole->line_stride = transposed ? raster->column_stride : raster->row_stride;
    whole->sample_stride = transposed ? raster->row_stride : raster->column_stride;
    whole->band_stride = raster->band_stride;
    source->transposed = transposed;
    source->bands = raster->bands;
    source->sample_size = (int64_t)bw_sample_size(raster->type);
    source->planar = whole->band_stride >= (whole->lines - 1) * whole->line_stride +
                                               (whole->samples - 1) * whole->sample_stride + 1;
}

static bw_residence choose_residence(const bw_source *source, int64_t room)
{
    const bw_supply *supply = &source->supply;
    const bw_device_info *info = &source->plan->context->info;
    const bool on_host = !supply->produce || supply->is_result;
    const bool fits_buffer = host_bytes(source) + WRAP_SLACK <= info->max_allocation;
    if (info->shares_host_memory && on_host && (fits_buffer || !source->planar)) {
        return fits_buffer ? BW_IN_PLACE : BW_IN_PLACE_STRIPS;
    }
    /* A member of a team meets other strips in every pass. */
    if (supply->read_once || supply->is_result || source->plan->team ||
        device_bytes(source, source->whole.lines) > room) {
        return BW_STREAMED;
    }
    return info->shares_host_memory && fits_buffer ? BW_IN_PLACE : BW_RESIDENT;
}

static int64_t lines_in(const bw_source *source, int64_t bytes)
{
    const int64_t line_bytes = run_count(source) * source->whole.line_stride * source->sample_size;
    return bw_clamp(1 + (bytes - device_bytes(source, 1)) / bw_max(line_bytes, 1), 1,
                    source->whole.lines);
}

static bool is_in_place(const bw_source *source)
{
    return source->residence == BW_IN_PLACE || source->residence == BW_IN_PLACE_STRIPS;
}

bw_status bw_source_create(bw_source *source, bw_plan *plan, const bw_raster *raster,
                           bw_supply supply, bw_error *error)
{
    *source = (bw_source){.plan = plan, .supply = supply};
    const bw_context *context = plan->context;
    BW_TRY(bw_context_require_device(context, error));
    describe(source, raster);
    source->division = bw_division_of(plan, raster->rows, raster->columns, source->transposed);
    const int64_t lines = source->whole.lines;
    /* Half of the memory is left for the job's own buffers. */
    const int64_t room = bw_min(context->info.max_allocation, bw_context_room(context) / 2);
    source->residence = choose_residence(source, room);
    source->device_band_stride = source->whole.band_stride;
    if (is_in_place(source)) {
        source->strip_lines = lines_in(source, context->info.max_allocation - WRAP_SLACK);
        bw_plan_count_bytes(plan, supply.produce && !supply.is_result ? host_bytes(source) : 0);
        return BW_OK;
    }
    const bool resident = source->residence == BW_RESIDENT;
    source->strip_lines = lines_in(source, resident ? STRIP_BYTES : bw_min(STRIP_BYTES, room / 4));
    const int64_t slot_lines = resident ? lines : source->strip_lines;
    if (source->planar) {
        source->device_band_stride = run_length(source, slot_lines);
    }
    if (!resident && !supply.produce && context->info.shares_host_memory &&
        context->info.device_class == BW_DEVICE_CPU) {
        return bw_plan_mirrored_bulk(plan, device_bytes(source, slot_lines), 1,
                                     (void *)&source->staging, &source->slots[0], error);
    }
    for (int slot = 0; slot < (resident ? 1 : 2); slot++) {
        BW_TRY(
            bw_plan_buffer(plan, device_bytes(source, slot_lines), 1, &source->slots[slot], error));
        BW_TRY(bw_plan_event(plan, &source->slot_free[slot], error));
    }
    return bw_plan_event(plan, &source->copied, error);
}

static char *line_start(const bw_source *source, int64_t line)
{
    return (char *)source->frame.data + line * source->whole.line_stride * source->sample_size;
}

static bw_status wrap(bw_source *source, int64_t first, int64_t bytes, bw_error *error)
{
    const bw_context *context = source->plan->context;
    size_t offset = 0;
    BW_TRY(context->backend->buffer_wrap(context->device, line_start(source, first), (size_t)bytes,
                                         source->supply.produce != NULL, &source->slots[0], &offset,
                                         error));
    source->wrap_offset = (int64_t)offset / source->sample_size - first * source->whole.line_stride;
    return BW_OK;
}

static void unwrap(bw_source *source)
{
    const bw_context *context = source->plan->context;
    context->backend->buffer_destroy(context->device, source->slots[0]);
    source->slots[0] = NULL;
}

bw_status bw_source_attach(bw_source *source, bw_raster frame, bw_error *error)
{
    source->frame = frame;
    source->complete = source->residence == BW_IN_PLACE && !source->supply.produce;
    return source->residence == BW_IN_PLACE ? wrap(source, 0, host_bytes(source), error) : BW_OK;
}

void bw_source_detach(bw_source *source)
{
    if (is_in_place(source) && source->slots[0]) {
        unwrap(source);
    }
    bw_raster_rest(&source->frame);
    source->frame = (bw_raster){0};
}

/* Visits the lattice's pixels in lines [first, end), where line `first` is at `offset`. */
static bw_status visit_lines(const pass *walk, bw_buffer *buffer, int64_t offset, int64_t first,
                             int64_t end, bw_error *error)
{
    const bw_source *source = walk->source;
    const bw_region *whole = &source->whole;
    const int64_t origin = source->transposed ? walk->part.left : walk->part.top;
    const int64_t line_places = source->transposed ? 1 : walk->part.columns;
    const int64_t sample_places = source->transposed ? walk->part.columns : 1;
    bw_region region = {.buffer = buffer,
                        .line_stride = whole->line_stride * walk->line_step,
                        .sample_stride = whole->sample_stride * walk->sample_step,
                        .band_stride = source->device_band_stride,
                        .line_places = line_places * walk->line_step,
                        .sample_places = sample_places * walk->sample_step};
    const int64_t samples = bw_divide_up(whole->samples, walk->sample_step);
    const int64_t width = bw_min(samples, walk->max_pixels), height = walk->max_pixels / width;
    for (int64_t line = bw_round_up(first, walk->line_step); line < end;
         line += height * walk->line_step) {
        region.first_line = line;
        region.lines = bw_min(height, bw_divide_up(end - line, walk->line_step));
        for (int64_t sample = 0; sample < samples; sample += width) {
            region.first_sample = sample * walk->sample_step;
            region.samples = bw_min(width, samples - sample);
            region.offset =
                offset + (line - first) * whole->line_stride + sample * region.sample_stride;
            region.place = (line - origin) * line_places + sample * region.sample_places;
            BW_TRY(bw_progress_report(source->plan->context, walk->activity,
                                      (double)line / (double)whole->lines, error));
            BW_TRY(walk->visit(walk->user, &region, error));
        }
    }
    return BW_OK;
}

typedef struct gathering {
    const bw_copy *copy;
    char *staging;
} gathering;

/* A task takes its share of the bytes, whether there are few runs or many. */
static void gather_share(void *shared, int32_t task, int32_t worker)
{
    (void)worker;
    const gathering *self = shared;
    const bw_copy *copy = self->copy;
    const int64_t width = (int64_t)copy->width, all = width * (int64_t)copy->height;
    const int64_t end = all * (task + 1) / GATHERING_TASKS;
    for (int64_t done = all * task / GATHERING_TASKS, count = 0; done < end; done += count) {
        const int64_t run = done / width, start = done % width;
        count = bw_min(width - start, end - done);
        memcpy(self->staging + run * copy->buffer_pitch + start,
               (char *)copy->host + run * copy->host_pitch + start, (size_t)count);
    }
}

/* A CPU's driver copies on one core, which takes longer than most kernels do on all. */
static bw_status gather(const bw_source *source, const bw_copy *copy, bw_error *error)
{
    bw_context *context = source->plan->context;
    BW_TRY(bw_context_wait(context, error));
    const int64_t useful = (int64_t)(copy->width * copy->height) / GATHERED_BYTES_PER_CORE;
    const bw_tasks tasks = {gather_share, &(gathering){copy, source->staging}, GATHERING_TASKS,
                            .workers = (int32_t)bw_clamp(useful, 1, bw_context_threads(context))};
    return bw_tasks_run(NULL, NULL, &tasks, error);
}

static bw_status upload(bw_source *source, int64_t first, int64_t end, int64_t slot, int64_t offset,
                        bw_error *error)
{
    const bw_backend *backend = source->plan->context->backend;
    bw_device *device = source->plan->context->device;
    const size_t size = (size_t)source->sample_size;
    const bw_copy copy = {.host = line_start(source, first),
                          .buffer = source->slots[slot],
                          .to_device = true,
                          .offset = (size_t)offset * size,
                          .width = (size_t)run_length(source, end - first) * size,
                          .height = (size_t)run_count(source),
                          .host_pitch = (size_t)source->whole.band_stride * size,
                          .buffer_pitch = (size_t)source->device_band_stride * size};
    if (source->staging) {
        return gather(source, &copy, error);
    }
    BW_TRY(backend->event_await(device, BW_QUEUE_TRANSFER, source->slot_free[slot], error));
    BW_TRY(backend->copy(device, BW_QUEUE_TRANSFER, &copy, error));
    BW_TRY(backend->event_record(device, BW_QUEUE_TRANSFER, source->copied, error));
    return backend->event_await(device, BW_QUEUE_COMPUTE, source->copied, error);
}

static bw_status supply_and_visit(const pass *walk, int64_t first, int64_t end, bw_error *error)
{
    bw_source *source = walk->source;
    const bw_context *context = source->plan->context;
    const bw_supply *supply = &source->supply;
    const bool streamed = source->residence == BW_STREAMED,
               alternates = streamed && !source->staging;
    if (source->residence == BW_IN_PLACE_STRIPS) {
        BW_TRY(wrap(source, first, device_bytes(source, end - first), error));
    }
    const int64_t slot = alternates ? source->strips_sent++ % 2 : 0;
    const int64_t offset = streamed ? 0 : source->wrap_offset + first * source->whole.line_stride;
    if (supply->produce && !source->complete) {
        BW_TRY(supply->produce(supply->user, first, end, source->slots[slot], offset, error));
    } else if (!is_in_place(source) && !source->complete) {
        BW_TRY(upload(source, first, end, slot, offset, error));
    }
    BW_TRY(visit_lines(walk, source->slots[slot], offset, first, end, error));
    return alternates ? context->backend->event_record(context->device, BW_QUEUE_COMPUTE,
                                                       source->slot_free[slot], error)
                      : BW_OK;
}

static bw_rectangle rectangle_of(const bw_source *source, int64_t first, int64_t end)
{
    return source->transposed ? (bw_rectangle){0, first, source->whole.samples, end - first}
                              : (bw_rectangle){first, 0, end - first, source->whole.samples};
}

/* Of the frame on the host; none if there are no such lines. */
static bw_runs runs_of(const bw_source *source, int64_t first, int64_t end)
{
    if (first >= end) {
        return (bw_runs){0};
    }
    return (bw_runs){&source->frame, line_start(source, first),
                     run_length(source, end - first) * source->sample_size, run_count(source),
                     source->whole.band_stride * source->sample_size};
}

/* For a strip that the host lets go of afterwards, so the device must have done with it. */
static bw_status visit_and_release(const pass *walk, int64_t first, int64_t end, bw_page_turn *turn,
                                   bw_error *error)
{
    bw_source *source = walk->source;
    bw_page_turn_begin(turn);
    bw_status status = supply_and_visit(walk, first, end, error);
    if (status == BW_OK) {
        status = bw_context_wait(source->plan->context, error);
    }
    if (status == BW_OK && source->residence == BW_IN_PLACE_STRIPS) {
        unwrap(source);
    }
    bw_page_turn_end(turn);
    return status;
}

/* Strips of so many lines, one in every `step`. */
typedef struct strips {
    int64_t first, end, lines, step;
} strips;

static bw_status walk_paged(const pass *walk, strips all, bw_error *error)
{
    bw_source *source = walk->source;
    /* The lines after a member's part are another's. */
    const int64_t horizon = source->supply.produce ? 0
                            : source->plan->team   ? all.end
                                                   : source->whole.lines;
    bw_page_turn turn = {0};
    for (int64_t line = all.first; line < all.end; line += all.step) {
        const int64_t end = bw_min(line + all.lines, all.end), next = end + all.step - all.lines;
        turn.ahead = runs_of(source, next, bw_min(next + all.lines, horizon));
        BW_TRY(visit_and_release(walk, line, end, &turn, error));
        turn = (bw_page_turn){.behind = runs_of(source, line, end)};
    }
    bw_page_turn_end(&turn);
    return BW_OK;
}

static bw_status walk_unpaged(const pass *walk, strips all, bw_error *error)
{
    for (int64_t line = all.first; line < all.end; line += all.step) {
        const int64_t end = bw_min(line + all.lines, all.end);
        BW_TRY(walk->source->residence == BW_IN_PLACE_STRIPS
                   ? visit_and_release(walk, line, end, &(bw_page_turn){0}, error)
                   : supply_and_visit(walk, line, end, error));
    }
    return BW_OK;
}

static bw_status walk_lines(const pass *walk, int64_t first, int64_t end, bw_error *error)
{
    bw_source *source = walk->source;
    const bool keeps = source->residence == BW_IN_PLACE || source->residence == BW_RESIDENT;
    const bool fills = keeps && !source->complete && end - first == source->whole.lines;
    const int64_t allowance = bw_raster_allowance(&source->frame);
    const bool paged = allowance < INT64_MAX && (is_in_place(source) || !source->complete);
    int64_t lines = source->complete ? end - first : source->strip_lines;
    lines =
        paged ? bw_min(lines, lines_in(source, bw_max(allowance / 2, LEAST_PAGED_BYTES))) : lines;
    const bool sparse = !fills && lines < end - first && walk->line_step >= SPARSE_LINE_STEP;
    const strips all = sparse
                           ? (strips){bw_round_up(first, walk->line_step), end, 1, walk->line_step}
                           : (strips){first, end, lines, lines};
    BW_TRY(paged ? walk_paged(walk, all, error) : walk_unpaged(walk, all, error));
    source->complete |= fills;
    return BW_OK;
}

bw_status bw_source_pass_part(bw_source *source, const char *activity, bw_rectangle part,
                              bw_lattice lattice, int64_t max_pixels, bw_region_visitor visit,
                              void *user, bw_error *error)
{
    const pass walk = {.source = source,
                       .activity = activity,
                       .line_step = source->transposed ? lattice.column_step : lattice.row_step,
                       .sample_step = source->transposed ? lattice.row_step : lattice.column_step,
                       .max_pixels = max_pixels,
                       .visit = visit,
                       .user = user,
                       .part = part};
    return source->transposed ? walk_lines(&walk, part.left, part.left + part.columns, error)
                              : walk_lines(&walk, part.top, part.top + part.rows, error);
}

bw_status bw_source_pass(bw_source *source, const char *activity, bw_lattice lattice,
                         int64_t max_pixels, bw_region_visitor visit, void *user, bw_error *error)
{
    return bw_source_pass_part(source, activity, source->division.image, lattice, max_pixels, visit,
                               user, error);
}

bw_status bw_source_pass_lines(bw_source *source, const char *activity, int64_t first, int64_t end,
                               int64_t max_pixels, bw_region_visitor visit, void *user,
                               bw_error *error)
{
    const pass walk = {source, activity, 1, 1, max_pixels, visit, user, source->division.image};
    return walk_lines(&walk, first, end, error);
}

typedef struct fetch {
    bw_source *source;
    const char *activity;
    char *host; /* where `line` goes; NULL: nowhere */
    int64_t line;
} fetch;

static bw_status fetch_region(void *user, const bw_region *region, bw_error *error)
{
    const fetch *wanted = user;
    const bw_source *source = wanted->source;
    const bw_context *context = source->plan->context;
    if (!wanted->host) {
        return BW_OK;
    }
    const int64_t line_bytes = region->line_stride * source->sample_size;
    const size_t bytes = (size_t)(region->lines * line_bytes);
    const bw_copy copy = {.host = wanted->host + (region->first_line - wanted->line) * line_bytes,
                          .buffer = region->buffer,
                          .offset = (size_t)(region->offset * source->sample_size),
                          .width = bytes,
                          .height = 1,
                          .host_pitch = bytes,
                          .buffer_pitch = bytes};
    return context->backend->copy(context->device, BW_QUEUE_COMPUTE, &copy, error);
}

static bw_status fetch_part(void *user, bw_rectangle part, bw_error *error)
{
    const fetch *wanted = user;
    return bw_source_pass_part(wanted->source, wanted->activity, part, BW_EVERY_PIXEL,
                               bw_area(part), fetch_region, user, error);
}

bw_status bw_source_compute(bw_source *source, const char *activity, bw_error *error)
{
    fetch wanted = {source, activity, source->supply.is_result ? source->frame.data : NULL, 0};
    source->complete = false;
    /* One device takes all lines at once, so that a raster which it keeps is complete. */
    return source->plan->team ? bw_division_parts(&source->division, fetch_part, &wanted, error)
                              : fetch_part(&wanted, source->division.image, error);
}

bw_status bw_source_fetch(bw_source *source, const char *activity, int64_t first, int64_t step,
                          void *host, bw_error *error)
{
    fetch wanted = {source, activity, host, first};
    for (; wanted.line < source->whole.lines; wanted.line += step) {
        BW_TRY(fetch_part(&wanted, rectangle_of(source, wanted.line, wanted.line + 1), error));
        wanted.host += source->whole.line_stride * source->sample_size;
    }
    return BW_OK;
}
