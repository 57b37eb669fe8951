#include "src/ops/pack.h"

#include "host/context.h"
#include "host/rasters/walk.h"
#include "src/ops/list.h"

/* The size of a matrix that holds one region at a time: the least, whatever the memory limit, and
 * the most. */
#define LEAST_REGION_BYTES (INT64_C(256) << 10)
#define REGION_BYTES (INT64_C(16) << 20)

/* A span has a pixel for so many bytes of room. */
enum { SPAN_SHARE = 64, MOST_SPAN = 1 << 22 };
enum { MARK_BYTES = sizeof(uint16_t) + sizeof(float) };

static bw_status prepare_cpu(bw_step *step, bw_error *error)
{
    bw_pack *pack = (bw_pack *)step;
    pack->group_size = 1;
    pack->group_pixels = BW_CPU_BLOCK_PIXELS;
    return bw_pass_cpu_kernel(&pack->pass, "cluster/pack_cpu.cl", NULL, "pack", error);
}

static bw_status prepare_data(bw_step *step, bw_error *error)
{
    bw_pack *pack = (bw_pack *)step;
    const bw_macros macros = bw_cube_macros(pack->pass.cube);
    pack->group_size = pack->group_pixels = bw_step_tunable(step, "GROUP");
    return bw_step_kernel(step, "cluster/pack.cl", &macros, "pack", &step->kernels[0], error);
}

static bw_status pack_region(bw_pack *pack, const bw_region *region, bw_error *error)
{
    const bw_step *step = &pack->pass.step;
    const bw_cube *cube = pack->pass.cube;
    bw_cube_view view = bw_cube_view_of(cube, region);
    if (!pack->whole) {
        view.place = 0;
        view.line_places = view.samples;
        view.sample_places = 1;
    }
    return BW_LAUNCH(step, step->kernels[0], bw_divide_up(view.pixels, pack->group_pixels),
                     pack->group_size, error, BW_CUBE_ARGUMENTS(cube, region, view),
                     BW_BUFFER(pack->matrix), BW_INT(pack->pitch),
                     BW_BUFFER(pack->labelling ? pack->labels : NULL), BW_BUFFER(pack->keys));
}

static int64_t pixels_before(const bw_pack *pack, const bw_region *region)
{
    return region->first_line * pack->pass.cube->source.whole.samples + region->first_sample;
}

/* A region's labels or keys, to the device or back. */
static bw_status move_kept(const bw_pack *pack, const bw_raster *kept, bw_buffer *buffer,
                           const bw_region *region, bool to_device, bw_error *error)
{
    bw_plan *plan = pack->pass.step.plan;
    const int64_t count = bw_region_pixels(region);
    const size_t size = bw_sample_size(kept->type);
    char *values = (char *)kept->data + (size_t)pixels_before(pack, region) * size;
    if (to_device) {
        return bw_plan_write(plan, buffer, values, count, size, error);
    }
    BW_TRY(bw_plan_read(plan, buffer, values, count, size, error));
    bw_raster_note_touches(kept, bw_divide_up(count, 4096));
    return BW_OK;
}

static bw_status move_marks(const bw_pack *pack, const bw_region *region, bool to_device,
                            bw_error *error)
{
    BW_TRY(move_kept(pack, &pack->kept_labels, pack->labels, region, to_device, error));
    return move_kept(pack, &pack->kept_keys, pack->keys, region, to_device, error);
}

static bw_status launch(bw_step *step, const bw_region *region, bw_error *error)
{
    bw_pack *pack = (bw_pack *)step;
    BW_TRY(pack_region(pack, region, error));
    return pack->whole ? BW_OK : move_marks(pack, region, false, error);
}

static const bw_variant variants[] = {
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .prepare = prepare_cpu,
     .launch = launch},
    {.name = "data",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .default_on = BW_GPU,
     .prepare = prepare_data,
     .launch = launch,
     .tunables = {{"GROUP", {128, 64}}}},
};

const bw_operation bw_pack_operation = {"pack", variants, BW_COUNT(variants), bw_pass_shape};

static bw_status plan_regions(bw_pack *pack, int64_t room, int64_t row_bytes, bw_error *error)
{
    bw_plan *plan = pack->pass.step.plan;
    const bw_cube *cube = pack->pass.cube;
    const int64_t rows = cube->layout.rows, columns = cube->layout.columns;
    const int64_t bytes = bw_min(bw_clamp(room, LEAST_REGION_BYTES, REGION_BYTES),
                                 plan->context->info.max_allocation);
    pack->pass.max_pixels = bw_clamp(bytes / row_bytes, 1, pack->pass.max_pixels);
    const int64_t wanted = bw_max(bw_min(room / SPAN_SHARE, MOST_SPAN), columns);
    pack->span =
        bw_round_up(bw_max(bw_min(wanted, cube->pixels), pack->pass.max_pixels), BW_RUN_PIXELS);
    const bw_interleave order = cube->source.transposed ? BW_COLUMN_MAJOR : BW_BSQ;
    pack->kept_labels = bw_raster_view(NULL, BW_UINT16, rows, columns, 1, order);
    pack->kept_keys = bw_raster_view(NULL, BW_FLOAT32, rows, columns, 1, order);
    BW_TRY(bw_plan_raster(plan, &pack->kept_labels, error));
    BW_TRY(bw_plan_raster(plan, &pack->kept_keys, error));
    BW_TRY(BW_PLAN_ARRAY(plan, pack->span_labels, pack->span, error));
    return BW_PLAN_ARRAY(plan, pack->span_keys, pack->span, error);
}

bw_status bw_pack_create(bw_pack *pack, bw_cube *cube, bw_error *error)
{
    const int64_t multiple = bw_clamp(bw_power_of_two(cube->bands), BW_LEAST_PITCH, BW_LINE_FLOATS);
    *pack = (bw_pack){.pitch = (int32_t)bw_round_up(cube->bands, multiple)};
    bw_plan *plan = cube->source.plan;
    BW_TRY(bw_pass_create(&pack->pass, cube, &bw_pack_operation, pack->pitch, error));

    /* A device that shares the host's memory also holds the cube itself there. */
    const bw_device_info *info = &plan->context->info;
    const int64_t room =
        bw_min(info->max_allocation, (bw_context_room(plan->context) - plan->device_bytes) / 2);
    const int64_t row_bytes = pack->pitch * (int64_t)sizeof(float);
    pack->whole = cube->pixels * (row_bytes + MARK_BYTES) <= room;
    pack->span = cube->pixels;
    BW_TRY(pack->whole ? BW_OK : plan_regions(pack, room, row_bytes, error));
    BW_TRY(bw_plan_buffer(plan, pack->span, sizeof(uint16_t), &pack->labels, error));
    BW_TRY(bw_plan_buffer(plan, pack->span, sizeof(float), &pack->keys, error));
    return bw_plan_bulk_buffer(plan, pack->whole ? cube->pixels : pack->pass.max_pixels,
                               (size_t)row_bytes, &pack->matrix, error);
}

bw_status bw_pack_run(bw_pack *pack, bw_error *error)
{
    pack->labelling = true;
    const double bands = pack->pass.cube->bands;
    bw_pass_count(&pack->pass, 3 * bands, 4 * bands + 6);
    const bw_status status = bw_pass_run(&pack->pass, BW_EVERY_PIXEL, error);
    pack->labelling = false;
    return status;
}

typedef struct walk {
    bw_pack *pack;
    bw_region_visitor visit;
    void *user;
} walk;

static bw_region packed_region(const bw_pack *pack, int64_t first_pixel, int64_t pixels)
{
    return (bw_region){.buffer = pack->matrix,
                       .lines = 1,
                       .samples = pixels,
                       .offset = pack->whole ? first_pixel : 0,
                       .place = first_pixel};
}

static bw_status pack_and_visit(void *user, const bw_region *region, bw_error *error)
{
    const walk *walking = user;
    bw_pack *pack = walking->pack;
    const bw_region packed =
        packed_region(pack, pixels_before(pack, region), bw_region_pixels(region));
    BW_TRY(move_marks(pack, region, true, error));
    BW_TRY(pack_region(pack, region, error));
    BW_TRY(walking->visit(walking->user, &packed, error));
    return move_marks(pack, region, false, error);
}

bw_status bw_pack_walk(bw_pack *pack, const char *activity, int64_t max_pixels,
                       bw_region_visitor visit, void *user, bw_error *error)
{
    bw_cube *cube = pack->pass.cube;
    if (!pack->whole) {
        return bw_source_pass(&cube->source, activity, BW_EVERY_PIXEL,
                              bw_min(max_pixels, pack->pass.max_pixels), pack_and_visit,
                              &(walk){pack, visit, user}, error);
    }
    for (int64_t first = 0; first < cube->pixels; first += max_pixels) {
        const bw_region packed =
            packed_region(pack, first, bw_min(max_pixels, cube->pixels - first));
        BW_TRY(bw_progress_report(cube->source.plan->context, activity,
                                  (double)first / (double)cube->pixels, error));
        BW_TRY(visit(user, &packed, error));
    }
    return BW_OK;
}

typedef struct wanted_row {
    bw_pack *pack;
    int64_t sample; /* in its line */
    void *row;
} wanted_row;

static bw_status read_row(const wanted_row *wanted, int64_t row, bw_error *error)
{
    const bw_pack *pack = wanted->pack;
    return bw_plan_read_from(pack->pass.step.plan, pack->matrix, row, wanted->row, 1,
                             (size_t)pack->pitch * sizeof(float), error);
}

static bw_status pack_if_wanted(void *user, const bw_region *region, bw_error *error)
{
    const wanted_row *wanted = user;
    bw_pack *pack = wanted->pack;
    const int64_t row = wanted->sample - region->first_sample;
    if (row < 0 || row >= region->samples) {
        return BW_OK;
    }
    BW_TRY(pack_region(pack, region, error));
    return read_row(wanted, row, error);
}

bw_status bw_pack_read_row(bw_pack *pack, int64_t pixel, float *row, bw_error *error)
{
    bw_source *source = &pack->pass.cube->source;
    const int64_t columns = source->division.image.columns;
    const int64_t line = source->transposed ? pixel % columns : pixel / columns;
    wanted_row wanted = {pack, source->transposed ? pixel / columns : pixel % columns, row};
    return pack->whole
               ? read_row(&wanted, pixel, error)
               : bw_source_pass_lines(source, bw_pack_operation.name, line, line + 1,
                                      pack->pass.max_pixels, pack_if_wanted, &wanted, error);
}

/* The end of a row, whole rows, and the start of one. */
static void read_kept(const bw_raster *kept, int64_t first, int64_t count, char *values)
{
    while (count > 0) {
        const int64_t left = first % kept->columns, columns = bw_min(kept->columns - left, count);
        const int64_t rows = columns == kept->columns ? count / columns : 1;
        const bw_raster part =
            bw_raster_part(kept, (bw_rectangle){first / kept->columns, left, rows, columns}, 0, 1);
        const bw_raster target = bw_raster_view(values, kept->type, rows, columns, 1, BW_BSQ);
        bw_raster_copy(&part, &target);
        values += bw_raster_bytes(&target);
        first += rows * columns;
        count -= rows * columns;
    }
}

static bw_status read_marks(const bw_pack *pack, const bw_raster *kept, bw_buffer *buffer,
                            int64_t first, int64_t count, void *values, size_t size,
                            bw_error *error)
{
    if (pack->whole) {
        return bw_plan_read_from(pack->pass.step.plan, buffer, first, values, count, size, error);
    }
    read_kept(kept, first, count, values);
    return BW_OK;
}

bw_status bw_pack_read_marks(bw_pack *pack, int64_t first, int64_t count, uint16_t *labels,
                             float *keys, bw_error *error)
{
    BW_TRY(read_marks(pack, &pack->kept_labels, pack->labels, first, count, labels, sizeof *labels,
                      error));
    return keys ? read_marks(pack, &pack->kept_keys, pack->keys, first, count, keys, sizeof *keys,
                             error)
                : BW_OK;
}

bw_status bw_pack_load_marks(bw_pack *pack, int64_t first, int64_t count, bw_error *error)
{
    if (pack->whole) {
        return BW_OK;
    }
    bw_plan *plan = pack->pass.step.plan;
    BW_TRY(bw_pack_read_marks(pack, first, count, pack->span_labels, pack->span_keys, error));
    BW_TRY(bw_plan_write(plan, pack->labels, pack->span_labels, count, sizeof(uint16_t), error));
    return bw_plan_write(plan, pack->keys, pack->span_keys, count, sizeof(float), error);
}
