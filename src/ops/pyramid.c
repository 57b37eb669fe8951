#include "src/ops/pyramid.h"

#include "host/timing.h"
#include "src/ops/list.h"

enum { MAKE_GREY, REDUCE };
enum { BLOCK = 8, MOST_REGION_PIXELS = 1 << 26, BRIEF_PIXELS = 1 << 14 };

static bw_status prepare(bw_step *step, bw_error *error)
{
    BW_TRY(bw_step_kernel(step, "faces/pyramid.cl", NULL, "make_grey", &step->kernels[MAKE_GREY],
                          error));
    return bw_step_kernel(step, "faces/pyramid.cl", NULL, "reduce", &step->kernels[REDUCE], error);
}

static bw_status launch(bw_step *step, const bw_region *region, bw_error *error)
{
    const bw_pyramid *pyramid = (bw_pyramid *)step;
    return BW_LAUNCH(step, step->kernels[MAKE_GREY], region->lines, bw_step_tunable(step, "GROUP"),
                     error, BW_BUFFER(region->buffer), BW_LONG(region->offset),
                     BW_LONG(region->line_stride), BW_LONG(region->sample_stride),
                     BW_LONG(region->band_stride), BW_INT(region->samples), BW_INT(pyramid->colour),
                     BW_INT(pyramid->high_byte), BW_INT(pyramid->shift), BW_BUFFER(pyramid->pixels),
                     BW_LONG(region->place), BW_LONG(region->line_places),
                     BW_LONG(region->sample_places));
}

static const bw_variant variants[] = {
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .prepare = prepare,
     .launch = launch,
     .tunables = {{"GROUP", {1}}}},
    {.name = "data",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .default_on = BW_GPU,
     .prepare = prepare,
     .launch = launch,
     .tunables = {{"GROUP", {128, 64}}}},
};

const bw_operation bw_pyramid_operation = {"pyramid", variants, BW_COUNT(variants), NULL};

/* Of the blocks that a plane's first octave makes from 8 × 8 pixels. */
static int32_t block_side(int32_t index)
{
    return BLOCK - index % BW_OCTAVE_PLANES;
}

bw_plane bw_pyramid_plane(int32_t width, int32_t height, int32_t index)
{
    const int32_t octave = index / BW_OCTAVE_PLANES;
    return (bw_plane){.width = width * block_side(index) / BLOCK >> octave,
                      .height = height * block_side(index) / BLOCK >> octave};
}

float bw_pyramid_scale(int32_t index)
{
    return (float)(BLOCK << index / BW_OCTAVE_PLANES) / (float)block_side(index);
}

bw_status bw_pyramid_create(bw_pyramid *pyramid, bw_plan *plan, bw_error *error)
{
    *pyramid = (bw_pyramid){0};
    return bw_step_create(&pyramid->step, plan, &bw_pyramid_operation, error);
}

bw_status bw_pyramid_fit(bw_pyramid *pyramid, bw_plan *frame, const bw_raster *image,
                         int32_t plane_count, bw_error *error)
{
    int64_t bytes = 0;
    pyramid->plane_count = plane_count;
    for (int32_t i = 0; i < plane_count; i++) {
        bw_plane *plane = &pyramid->planes[i];
        *plane = bw_pyramid_plane((int32_t)image->columns, (int32_t)image->rows, i);
        plane->offset = bytes;
        bytes += (int64_t)plane->width * plane->height;
    }
    BW_TRY(bw_plan_bulk_buffer(frame, bytes + BW_FACE_SLACK, 1, &pyramid->pixels, error));
    return bw_source_create(&pyramid->source, frame, image, (bw_supply){.read_once = true}, error);
}

static bw_status build(bw_pyramid *pyramid, bw_error *error)
{
    bw_step *step = &pyramid->step;
    BW_TRY(bw_source_pass(&pyramid->source, step->operation->name, BW_EVERY_PIXEL,
                          MOST_REGION_PIXELS, bw_step_visit, step, error));
    for (int32_t i = 1; i < pyramid->plane_count; i++) {
        const bool halved = i >= BW_OCTAVE_PLANES;
        const int32_t side = halved ? BLOCK / 2 : block_side(i);
        const bw_plane from = pyramid->planes[halved ? i - BW_OCTAVE_PLANES : 0];
        const bw_plane to = pyramid->planes[i];
        BW_TRY(BW_LAUNCH(step, step->kernels[REDUCE], bw_divide_up(to.height, side),
                         bw_step_tunable(step, "GROUP"), error, BW_BUFFER(pyramid->pixels),
                         BW_STRUCT(from), BW_STRUCT(to), BW_INT(side)));
    }
    return BW_OK;
}

/* Waking a CPU's threads for a wait takes longer than making a small image grey. Their driver keeps
 * a detached source until the kernel is done with it. */
static bool is_brief(const bw_pyramid *pyramid, const bw_raster *image)
{
    return bw_step_device(&pyramid->step)->device_class == BW_DEVICE_CPU &&
           pyramid->plane_count == 1 && image->rows * image->columns <= BRIEF_PIXELS;
}

bw_status bw_pyramid_run(bw_pyramid *pyramid, const bw_raster *image, int32_t shift,
                         bw_error *error)
{
    const bool high_byte_last = (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) != image->byte_swapped;
    pyramid->colour = image->bands >= 3;
    pyramid->high_byte = image->type == BW_UINT16 ? high_byte_last : -1;
    pyramid->shift = shift;
    BW_TRY(bw_source_attach(&pyramid->source, *image, error));
    bw_step_begin(&pyramid->step);
    bw_status status = build(pyramid, error);
    if (status == BW_OK && is_brief(pyramid, image)) {
        bw_stage_leave(pyramid->step.plan->context);
    } else {
        status = bw_step_end(&pyramid->step, status, error);
    }
    double pixels = 0;
    for (int32_t i = 0; i < pyramid->plane_count; i++) {
        pixels += (double)pyramid->planes[i].width * pyramid->planes[i].height;
    }
    const double samples = (double)(image->rows * image->columns * image->bands);
    bw_step_count(&pyramid->step, 2 * samples + 4 * pixels,
                  samples * (double)bw_sample_size(image->type) + pixels);
    bw_source_detach(&pyramid->source);
    return status;
}
