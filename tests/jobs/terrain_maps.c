/* Terrain maps through the public API: what they hold, where they lie, and what is refused. */
#include "tests/terrain_maps.h"

#include "host/context.h"
#include "tests/jobs/support.h"

#include <bandwise/terrain_maps.h>

#include <math.h>

enum { ROWS = 45, COLUMNS = 70, CLASSES = 3 };

static const double weights[CLASSES] = {-3, 0.5, 2};

typedef struct rig {
    scene made;
    bw_terrain_model *model;
    bw_terrain_map_options options;
    bw_terrain_mapper *mapper;
    bw_terrain_maps maps;
} rig;

/* The sizes and format are those of the operation's own cases, whose kernels it can then use. */
static rig open_rig(int32_t stride)
{
    const scene_shape shape = {ROWS, COLUMNS, 4, BW_FLOAT32, BW_BSQ, NO_DATA | HOLES | GAINS};
    rig open = {.made = scene_create(&shape, &job.random, &job.arena),
                .options = {stride, true, true, weights, 1}};
    succeeds(scene_terrain_model(&open.made, (bw_terrain_sizes){0, 7, 11, 23, CLASSES}, &job.random,
                                 &open.model, &fault));
    if (!open.model) {
        abort();
    }
    return open;
}

static void unplan(rig *open)
{
    bw_terrain_maps_release(&open->maps);
    bw_terrain_mapper_destroy(open->mapper);
    open->mapper = NULL;
}

static bw_status plan(rig *open)
{
    unplan(open);
    BW_TRY(bw_terrain_mapper_create(job.context, open->model, &open->made.raster, &open->options,
                                    &open->mapper, &fault));
    return bw_terrain_maps_create(open->mapper, &open->made.raster, &open->maps, &fault);
}

static bw_status run(const rig *open)
{
    return bw_terrain_mapper_run(open->mapper, &open->made.raster, &open->maps, &fault);
}

static void close_rig(rig *open)
{
    unplan(open);
    bw_terrain_model_destroy(open->model);
}

static void assert_cell(const rig *open, const oracle_terrain *network, int64_t row, int64_t column)
{
    const bw_terrain_maps *maps = &open->maps;
    const int64_t stride = open->options.stride;
    const double label = bw_raster_sample(&maps->classes, row, column, 0);
    const double cost = bw_raster_sample(&maps->costs, row, column, 0);
    double outputs[CLASSES], expected = 1;
    if (!scene_terrain_outputs(&open->made, network, row * stride, column * stride, outputs)) {
        assert_true(label == maps->classes.metadata.no_data && isnan(cost));
        return;
    }
    int32_t best = 0;
    for (int32_t i = 0; i < CLASSES; i++) {
        const double probability =
            oracle_terrain_probability(outputs[i], open->model->thresholds[i]);
        assert_at_most("a probability's error",
                       fabs(bw_raster_sample(&maps->probabilities, row, column, i) - probability),
                       1e-4);
        expected += weights[i] * probability;
        best = outputs[i] > outputs[best] ? i : best;
    }
    assert_at_most("a cost's error", fabs(cost - fmax(expected, BW_TERRAIN_LEAST_COST)), 1e-4);
    assert_true(label == open->model->classes[best].label);
}

TEST_CASE(maps_have_the_models_labels_and_the_oracles_values)
{
    rig open = open_rig(3);
    open.model->classes[0] = (bw_class){.label = 0, .name = "road"};
    open.model->classes[2].label = 300;
    succeeds(plan(&open));
    succeeds(run(&open));
    assert_true(open.maps.classes.rows == 15 && open.maps.classes.columns == 24);
    assert_string_equal(open.maps.classes.metadata.classes[0].name, "road");
    assert_string_equal(open.maps.probabilities.metadata.band_names[2], "class 300");
    oracle_terrain network = terrain_oracle_of(open.model);
    for (int64_t cell = 0; cell < INT64_C(15) * 24; cell++) {
        assert_cell(&open, &network, cell / 24, cell % 24);
    }
    oracle_terrain_release(&network);
    close_rig(&open);
}

static double coordinate(const double *terms, int64_t row, int64_t column)
{
    return terms[0] + terms[1] * ((double)column + 0.5) + terms[2] * ((double)row + 0.5);
}

TEST_CASE(a_cells_centre_is_its_pixels_centre)
{
    static const bw_georeference turned = {.has_transform = true,
                                           .transform = {5e5, 0.5, 0.125, 4e6, 0.25, -0.75}};
    rig open = open_rig(1);
    open.made.raster.metadata.georeference = turned;
    for (int64_t stride = 1; stride <= 4; stride++) {
        open.options.stride = (int32_t)stride;
        succeeds(plan(&open));
        const bw_raster *maps[] = {&open.maps.classes, &open.maps.probabilities, &open.maps.costs};
        for (int32_t i = 0; i < 2 * BW_COUNT(maps); i++) {
            const int axis = i % 2 * 3;
            assert_true(coordinate(maps[i / 2]->metadata.georeference.transform + axis, 5, 9) ==
                        coordinate(turned.transform + axis, 5 * stride, 9 * stride));
        }
    }
    close_rig(&open);
}

static bool stop(void *user, const bw_progress *progress)
{
    (void)user, (void)progress;
    return false;
}

/* Patches are cut by the number of cores. */
TEST_CASE(bytes_repeat_after_a_cancelled_run_and_on_other_cores)
{
    rig open = open_rig(1);
    succeeds(plan(&open));
    succeeds(run(&open));
    const double *first = planes_of(&open.maps.probabilities);
    job.context->info.compute_units += 5;
    succeeds(plan(&open));
    job.context->progress = stop;
    assert_int_equal(run(&open), BW_CANCELLED);
    job.context->progress = NULL;
    succeeds(run(&open));
    assert_true(worst_difference(planes_of(&open.maps.probabilities), first,
                                 (int64_t)CLASSES * ROWS * COLUMNS) == 0);
    close_rig(&open);
}

TEST_CASE(a_huge_value_reaches_only_the_patterns_that_hold_it)
{
    rig open = open_rig(1);
    succeeds(plan(&open));
    succeeds(run(&open));
    const double *before = planes_of(&open.maps.costs);
    *(float *)open.made.raster.data = 3e37F;
    succeeds(run(&open));
    const double *after = planes_of(&open.maps.costs);
    const int64_t beyond = INT64_C(15) * COLUMNS;
    assert_at_most(
        "the change",
        worst_difference(after + beyond, before + beyond, (int64_t)ROWS * COLUMNS - beyond), 1e-4);
    for (int64_t cell = 0; cell < beyond; cell++) {
        assert_int_equal(isnan(after[cell]), isnan(before[cell]));
    }
    close_rig(&open);
}

TEST_CASE(bad_options_images_and_maps_are_refused)
{
    rig open = open_rig(0);
    fails_with(plan(&open), BW_ERROR_ARGUMENT, "stride");
    open.options = (bw_terrain_map_options){1, .weights = (const double[]){0, -INFINITY, 0}};
    fails_with(plan(&open), BW_ERROR_ARGUMENT, "weight of class 2");
    open.options = (bw_terrain_map_options){1, .unknown_cost = NAN};
    fails_with(plan(&open), BW_ERROR_ARGUMENT, "unknown terrain");
    open.options = bw_terrain_map_defaults();
    succeeds(plan(&open));
    assert_null(open.maps.costs.data);
    open.maps.classes.rows--;
    fails_with(run(&open), BW_ERROR_ARGUMENT, "the classes");
    open.made.raster.bands = 3;
    fails_with(run(&open), BW_ERROR_DATA, "differs");
    fails_with(plan(&open), BW_ERROR_DATA, "3 bands");
    open.model->layers[BW_TERRAIN_LAYERS - 1].biases[CLASSES - 1] = NAN;
    fails_with(plan(&open), BW_ERROR_DATA, "NaN");
    close_rig(&open);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(maps_have_the_models_labels_and_the_oracles_values),
        JOB_TEST(a_cells_centre_is_its_pixels_centre),
        JOB_TEST(bytes_repeat_after_a_cancelled_run_and_on_other_cores),
        JOB_TEST(a_huge_value_reaches_only_the_patterns_that_hold_it),
        JOB_TEST(bad_options_images_and_maps_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
