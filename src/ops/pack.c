#include "src/ops/pack.h"

#include "host/context.h"
#include "src/ops/list.h"

/* The size of a matrix that holds one region at a time. */
#define REGION_BYTES (INT64_C(16) << 20)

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

static bw_status launch(bw_step *step, const bw_region *region, bw_error *error)
{
    bw_pack *pack = (bw_pack *)step;
    const bw_cube *cube = pack->pass.cube;
    bw_cube_view view = bw_cube_view_of(cube, region);
    const int64_t first_pixel = pack->whole ? 0 : pack->next_pixel;
    pack->next_pixel += view.pixels;
    if (!pack->whole) {
        view.place = 0;
        view.line_places = view.samples;
        view.sample_places = 1;
    }
    return BW_LAUNCH(step, step->kernels[0], bw_divide_up(view.pixels, pack->group_pixels),
                     pack->group_size, error, BW_CUBE_ARGUMENTS(cube, region, view),
                     BW_BUFFER(pack->matrix), BW_INT(pack->pitch), BW_INT(first_pixel),
                     BW_BUFFER(pack->labelling ? pack->labels : NULL), BW_BUFFER(pack->keys));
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

bw_status bw_pack_create(bw_pack *pack, bw_cube *cube, bw_error *error)
{
    *pack = (bw_pack){.pitch = (int32_t)bw_round_up(cube->bands, BW_ROW_MULTIPLE)};
    bw_plan *plan = cube->source.plan;
    BW_TRY(bw_pass_create(&pack->pass, cube, &bw_pack_operation, pack->pitch, error));
    BW_TRY(bw_plan_buffer(plan, cube->pixels, sizeof(uint16_t), &pack->labels, error));
    BW_TRY(bw_plan_buffer(plan, cube->pixels, sizeof(float), &pack->keys, error));

    /* A device that shares the host's memory also holds the cube itself there. */
    const bw_device_info *info = &plan->context->info;
    const int64_t room =
        bw_min(info->max_allocation, (bw_context_room(plan->context) - plan->device_bytes) / 2);
    const int64_t row_bytes = pack->pitch * (int64_t)sizeof(float);
    pack->whole = cube->pixels * row_bytes <= room;
    if (!pack->whole) {
        pack->pass.max_pixels =
            bw_clamp(bw_min(room, REGION_BYTES) / row_bytes, 1, pack->pass.max_pixels);
    }
    if (!pack->whole && cube->source.transposed) {
        BW_TRY(BW_PLAN_ARRAY(plan, pack->stored_labels, cube->pixels, error));
    }
    return bw_plan_bulk_buffer(plan, pack->whole ? cube->pixels : pack->pass.max_pixels,
                               (size_t)row_bytes, &pack->matrix, error);
}

bw_status bw_pack_run(bw_pack *pack, bw_error *error)
{
    pack->labelling = true;
    pack->next_pixel = 0;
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
    const bw_region packed = packed_region(pack, pack->next_pixel, bw_region_pixels(region));
    BW_TRY(launch(&pack->pass.step, region, error));
    return walking->visit(walking->user, &packed, error);
}

bw_status bw_pack_walk(bw_pack *pack, const char *activity, int64_t max_pixels,
                       bw_region_visitor visit, void *user, bw_error *error)
{
    bw_cube *cube = pack->pass.cube;
    if (!pack->whole) {
        pack->next_pixel = 0;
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
    int64_t pixel;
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
    const int64_t row = wanted->pixel - pack->next_pixel;
    if (row < 0 || row >= bw_region_pixels(region)) {
        pack->next_pixel += bw_region_pixels(region);
        return BW_OK;
    }
    BW_TRY(launch(&pack->pass.step, region, error));
    return read_row(wanted, row, error);
}

bw_status bw_pack_read_row(bw_pack *pack, int64_t pixel, float *row, bw_error *error)
{
    wanted_row wanted = {pack, pixel, row};
    if (pack->whole) {
        return read_row(&wanted, pixel, error);
    }
    pack->next_pixel = 0;
    return bw_source_pass(&pack->pass.cube->source, bw_pack_operation.name, BW_EVERY_PIXEL,
                          pack->pass.max_pixels, pack_if_wanted, &wanted, error);
}

bw_status bw_pack_read_labels(bw_pack *pack, uint16_t *labels, bw_error *error)
{
    const bw_cube *cube = pack->pass.cube;
    const uint16_t *stored = pack->stored_labels;
    BW_TRY(bw_plan_read(pack->pass.step.plan, pack->labels, stored ? pack->stored_labels : labels,
                        cube->pixels, sizeof *labels, error));
    for (int64_t column = 0; stored && column < cube->layout.columns; column++) {
        for (int64_t row = 0; row < cube->layout.rows; row++) {
            labels[row * cube->layout.columns + column] = *stored++;
        }
    }
    return BW_OK;
}
