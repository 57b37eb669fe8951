/* A pass must show each pixel of its lattice once, with the right samples and the right place,
 * in every layout and wherever the raster lies. Regions are read back from the device. */
#include "host/rasters/raster.h"
#include "tests/io/support.h"
#include "tests/ops/pose.h"
#include "tests/ops/scene.h"
#include "tests/ops/strict.h"

typedef struct tour {
    bw_plan *plan;
    const bw_raster *raster;
    int64_t max_pixels;
    int32_t *visits; /* for each pixel */
    int16_t *samples;
} tour;

static bw_context *context;

static int open_context(void **state)
{
    (void)state;
    succeeds(bw_context_create(NULL, &context, &fault));
    make_strict(context);
    return 0;
}

static int close_context(void **state)
{
    (void)state;
    bw_context_destroy(context);
    return 0;
}

static bw_status visit(void *user, const bw_region *region, bw_error *error)
{
    const tour *walk = user;
    const bw_raster *raster = walk->raster;
    assert_in_range(region->lines * region->samples, 1, walk->max_pixels);
    const int64_t last = (region->lines - 1) * region->line_stride +
                         (region->samples - 1) * region->sample_stride +
                         (raster->bands - 1) * region->band_stride;
    BW_TRY(bw_plan_read_from(walk->plan, region->buffer, region->offset, walk->samples, last + 1,
                             sizeof(int16_t), error));
    for (int64_t pixel = 0; pixel < region->lines * region->samples; pixel++) {
        const int64_t line = pixel / region->samples, sample = pixel % region->samples;
        const int64_t place =
            region->place + line * region->line_places + sample * region->sample_places;
        const int16_t *spectrum =
            walk->samples + line * region->line_stride + sample * region->sample_stride;
        assert_in_range(place, 0, raster->rows * raster->columns - 1);
        walk->visits[place]++;
        for (int64_t band = 0; band < raster->bands; band++) {
            assert_true(
                spectrum[band * region->band_stride] ==
                bw_raster_sample(raster, place / raster->columns, place % raster->columns, band));
        }
    }
    return BW_OK;
}

static void check_pass(bw_source *source, const bw_raster *raster, bw_lattice lattice,
                       int64_t max_pixels)
{
    enum { SAMPLE_ROOM = 1 << 14 }; /* for any raster here */
    const int64_t pixels = raster->rows * raster->columns;
    bw_arena **arena = &source->plan->arena;
    tour walk = {source->plan, raster, max_pixels, fixture_array(arena, pixels, sizeof(int32_t)),
                 fixture_array(arena, SAMPLE_ROOM, sizeof(int16_t))};
    succeeds(bw_source_pass(source, "a test", lattice, max_pixels, visit, &walk, &fault));
    succeeds(bw_context_wait(context, &fault));
    for (int64_t place = 0; place < pixels; place++) {
        assert_int_equal(walk.visits[place],
                         place / raster->columns % lattice.row_step == 0 &&
                             place % raster->columns % lattice.column_step == 0);
    }
}

static void check_source(const scene_shape *shape, bw_residence residence, bool gathered)
{
    uint64_t random = 1;
    bw_plan plan = {.context = context};
    const bw_device_info device = context->info;
    const bw_raster frames[] = {scene_create(shape, &random, &plan.arena).raster,
                                scene_create(shape, &random, &plan.arena).raster};
    bw_source source;
    context->info = pose_for_residence(device, &frames[0], residence);
    context->info.shares_host_memory |= gathered;
    const bw_status status = bw_source_create(&source, &plan, &frames[0], (bw_supply){0}, &fault);
    context->info = device;
    succeeds(status);
    assert_int_equal(source.residence, residence);
    assert_int_equal(source.staging != NULL, gathered);
    for (int32_t i = 0; i < BW_COUNT(frames); i++) {
        succeeds(bw_source_attach(&source, frames[i], &fault));
        /* The sparse pass is first, so what it uploads must serve the others. */
        check_pass(&source, &frames[i], (bw_lattice){5, 3}, 4);
        check_pass(&source, &frames[i], BW_EVERY_PIXEL, 1 << 20);
        check_pass(&source, &frames[i], BW_EVERY_PIXEL, 50);
        check_pass(&source, &frames[i], BW_EVERY_PIXEL, 11);
        check_pass(&source, &frames[i], (bw_lattice){100, 2}, 50);
        bw_source_detach(&source);
    }
    bw_plan_release(&plan);
}

static void check_layouts(const int32_t (*sizes)[3], int32_t count, bw_residence residence)
{
    for (int32_t i = 0; i < count; i++) {
        for (bw_interleave order = BW_BIP; order <= BW_COLUMN_MAJOR; order++) {
            scene_shape shape = {sizes[i][0], sizes[i][1], sizes[i][2], BW_INT16, order, 0};
            check_source(&shape, residence, false);
            shape.traits = WINDOW;
            check_source(&shape, residence, false);
        }
    }
}

/* Rows, columns and bands. Streaming needs several lines, which only the first three have. */
static const int32_t sizes[][3] = {{23, 19, 5}, {17, 29, 1}, {16, 16, 2},
                                   {1, 37, 3},  {37, 1, 3},  {1, 1, 4}};

TEST_CASE(in_place)
{
    if (!context->info.shares_host_memory) {
        skip();
    }
    check_layouts(sizes, BW_COUNT(sizes), BW_IN_PLACE);
}

TEST_CASE(resident)
{
    check_layouts(sizes, BW_COUNT(sizes), BW_RESIDENT);
}

TEST_CASE(streamed)
{
    check_layouts(sizes, 3, BW_STREAMED);
}

TEST_CASE(a_cpu_gathers_planes_that_are_past_its_largest_buffer)
{
    if (!context->info.shares_host_memory || context->info.device_class != BW_DEVICE_CPU) {
        skip();
    }
    scene_shape shape = {23, 19, 5, BW_INT16, BW_BSQ, 0};
    check_source(&shape, BW_STREAMED, true);
    shape.traits = WINDOW;
    check_source(&shape, BW_STREAMED, true);
    check_source(&(scene_shape){23, 19, 5, BW_INT16, BW_COLUMN_MAJOR, 0}, BW_STREAMED, true);
}

static bw_status produce_nothing(void *user, int64_t first, int64_t end, bw_buffer *buffer,
                                 int64_t offset, bw_error *error)
{
    (void)user, (void)first, (void)end, (void)buffer, (void)offset, (void)error;
    return BW_OK;
}

/* The benchmark reports the context's count, wherever the device keeps the raster. */
TEST_CASE(a_computed_raster_counts_as_device_memory)
{
    bw_plan plan = {.context = context};
    bw_source source;
    const bw_raster layout = bw_raster_view(NULL, BW_FLOAT32, 20, 30, 4, BW_BIL);
    succeeds(
        bw_source_create(&source, &plan, &layout, (bw_supply){.produce = produce_nothing}, &fault));
    assert_int_equal(context->device_bytes, bw_raster_bytes(&layout));
    bw_plan_release(&plan);
    assert_int_equal(context->device_bytes, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_place), cmocka_unit_test(resident), cmocka_unit_test(streamed),
        cmocka_unit_test(a_cpu_gathers_planes_that_are_past_its_largest_buffer),
        cmocka_unit_test(a_computed_raster_counts_as_device_memory)};
    return cmocka_run_group_tests(tests, open_context, close_context);
}
