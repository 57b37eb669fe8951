/* Training the terrain network: what it is shown, what it learns, and its thresholds. */
#include "host/context.h"
#include "src/terrain/train/atlas.h"
#include "src/terrain/train/threshold.h"
#include "tests/jobs/support.h"
#include "tests/terrain_oracle.h"

#include <math.h>

enum { CHANNELS = 4, AREA = ORACLE_PATTERN * ORACLE_PATTERN, SIDE = 64, HALF = SIDE / 2 };

typedef struct ground {
    bw_raster image, labels;
    oracle_pixels pixels;
    double *classes;
} ground;

/* Zeros, which the test fills. */
static ground *new_ground(int64_t rows, int64_t columns)
{
    ground *made = fixture_array(&job.arena, 1, sizeof *made);
    made->pixels =
        (oracle_pixels){rows * columns, CHANNELS, new_doubles(rows * columns * CHANNELS), NULL};
    made->classes = new_doubles(rows * columns);
    made->image = bw_raster_view(made->pixels.values, BW_FLOAT64, rows, columns, CHANNELS, BW_BIP);
    made->labels = bw_raster_view(made->classes, BW_FLOAT64, rows, columns, 1, BW_BIP);
    return made;
}

/* The left half has one label and a bright first channel, and the right another and the second. */
static ground *two_fields(int32_t left, int32_t right, double noise)
{
    ground *made = new_ground(SIDE, SIDE);
    for (int64_t i = 0; i < made->pixels.count * CHANNELS; i++) {
        const int64_t half = i / CHANNELS % SIDE / HALF;
        made->pixels.values[i] = 1000 + (i % CHANNELS == half) + noise * random_signed(&job.random);
        made->classes[i / CHANNELS] = half ? right : left;
    }
    return made;
}

/* One size of network, so one compilation. */
static bw_terrain_train_options small_network(int32_t patterns)
{
    bw_terrain_train_options options = bw_terrain_train_defaults();
    options.first_maps = 7;
    options.second_maps = 13;
    options.hidden = 17;
    options.patterns = patterns;
    return options;
}

static bw_status plan_for(const ground *made, bw_terrain_train_options options,
                          bw_terrain_trainer **plan)
{
    return bw_terrain_trainer_create(job.context, &(bw_scene){&made->image, &made->labels, NULL}, 1,
                                     &options, plan, &fault);
}

static bw_terrain_trainer *trained(const ground *made, bw_terrain_train_options options)
{
    bw_terrain_trainer *plan = NULL;
    succeeds(plan_for(made, options, &plan));
    succeeds(bw_terrain_trainer_run(plan, &fault));
    return plan;
}

/* By the oracle. */
static void respond(const bw_terrain_trainer *plan, const ground *made, int64_t pixel,
                    double *outputs)
{
    double pattern[CHANNELS * AREA];
    oracle_terrain network = terrain_oracle_of(bw_terrain_trainer_model(plan));
    const int64_t columns = made->image.columns;
    oracle_terrain_pattern(&network, &made->pixels, columns, pixel / columns, pixel % columns,
                           pattern);
    oracle_terrain_outputs(&network, pattern, outputs);
    oracle_terrain_release(&network);
}

static void assert_patterns_match(const bw_atlas *atlas, const ground *made,
                                  const bw_terrain_model *model)
{
    oracle_terrain network = terrain_oracle_of(model);
    double expected[CHANNELS * AREA];
    for (int64_t i = 0; i < atlas->starts[BW_MAX_CLASSES]; i++) {
        const int64_t corner = atlas->corners[i], columns = made->image.columns;
        const bw_atlas_tile *tile = &atlas->tiles[corner / BW_ATLAS_TILE];
        const int64_t row = tile->row + corner % BW_ATLAS_TILE / BW_ATLAS_SIDE;
        const int64_t column = tile->column + corner % BW_ATLAS_SIDE;
        assert_true(made->classes[row * columns + column] ==
                    atlas->classes[i >= atlas->starts[1]].label);
        oracle_terrain_pattern(&network, &made->pixels, columns, row, column, expected);
        for (int64_t j = 0; j < CHANNELS * (int64_t)AREA; j++) {
            const int64_t place =
                corner + j % AREA / ORACLE_PATTERN * BW_ATLAS_SIDE + j % ORACLE_PATTERN;
            assert_true(fabs(atlas->values[place * CHANNELS + j / AREA] - expected[j]) < 1e-5);
        }
    }
    oracle_terrain_release(&network);
}

TEST_CASE(the_atlas_holds_the_oracles_pattern_for_every_labelled_and_valid_pixel)
{
    static const int32_t shapes[][2] = {{1, 9}, {9, 1}, {5, 3}, {69, 3}, {2, 137}, {70, 83}};
    bw_terrain_model *model = NULL;
    succeeds(bw_terrain_model_create(&(bw_terrain_sizes){CHANNELS, 1, 1, 1, 2}, 0, &model, &fault));
    for (int32_t shape = 0; shape < BW_COUNT(shapes); shape++) {
        ground *made = new_ground(shapes[shape][0], shapes[shape][1]);
        int64_t usable = 0;
        for (int64_t i = 0; i < made->pixels.count * CHANNELS; i++) {
            made->pixels.values[i] = i % 29 == 9 ? NAN : 5 + random_signed(&job.random);
        }
        for (int64_t i = 0; i < made->pixels.count; i++) {
            made->classes[i] = i < 300 || i % 7 == 0 ? (double)(i % 3) : 0;
            usable += made->classes[i] > 0 && oracle_is_valid(&made->pixels, i);
        }
        bw_plan plan = {.context = job.context};
        bw_atlas atlas;
        const bw_scene both = {&made->image, &made->labels, NULL};
        succeeds(bw_atlas_create(&atlas, &plan, &both, 1, 0, 0, &fault));
        atlas.outputs[1] = 1;
        succeeds(bw_atlas_fill(&atlas, job.context, &fault));
        bw_atlas_measure(&atlas, model);
        bw_atlas_scale(&atlas, model);
        assert_int_equal(atlas.starts[BW_MAX_CLASSES], usable);
        assert_patterns_match(&atlas, made, model);
        bw_plan_release(&plan);
    }
    assert_at_most("the centre's error", fabs(model->centre[0] - 5.0), 0.05);
    assert_at_most("the scale's error", fabs(model->scale[3] - sqrt(3)), 0.05);
    bw_terrain_model_destroy(model);
}

TEST_CASE(turns_make_a_line_to_the_right_and_one_downwards_alike)
{
    enum { FIRST = 16 * (SIDE + 1), SECOND = 48 * (SIDE + 1) };
    ground *made = new_ground(SIDE, SIDE);
    made->classes[FIRST] = 1;
    made->classes[SECOND] = 2;
    for (int64_t i = 0; i < 10; i++) {
        made->pixels.values[(FIRST + i) * CHANNELS] = 1;
        made->pixels.values[(SECOND + i * SIDE) * CHANNELS] = 1;
    }
    bw_terrain_train_options options = small_network(4096);
    for (int32_t turns = 0; turns < 2; turns++) {
        options.augment = turns;
        bw_terrain_trainer *plan = trained(made, options);
        const double cost = bw_terrain_trainer_fit(plan)->last_cost;
        assert_true(turns ? cost > 0.9
                          : cost < 0.3 && bw_terrain_trainer_fit(plan)->accuracy > 0.999);
        bw_terrain_trainer_destroy(plan);
    }
}

/* With nothing to see, an output learns how often its class is drawn. */
TEST_CASE(balance_sets_how_often_a_rare_class_is_drawn)
{
    ground *made = new_ground(10, 10);
    for (int64_t i = 0; i < 100; i++) {
        made->classes[i] = i < 10 ? 1 : 2;
    }
    static const double shares[] = {0.1, 0.25, 0.5};
    bw_terrain_train_options options = small_network(6400);
    options.rate = 0.02;
    for (int32_t i = 0; i < BW_COUNT(shares); i++) {
        double outputs[2];
        options.balance = i / 2.0;
        bw_terrain_trainer *plan = trained(made, options);
        respond(plan, made, 0, outputs);
        assert_at_most("the share's error", fabs((outputs[0] + 1) / 2 - shares[i]), 0.04);
        bw_terrain_trainer_destroy(plan);
    }
}

TEST_CASE(only_present_targets_see_a_class_off_the_centre)
{
    const ground *made = two_fields(1, 2, 0.1);
    bw_terrain_train_options options = small_network(8192);
    for (options.targets = 0; options.targets <= BW_TERRAIN_PRESENT; options.targets++) {
        double near[2], far[2];
        bw_terrain_trainer *plan = trained(made, options);
        respond(plan, made, HALF - 7, near);
        respond(plan, made, 3, far);
        assert_true(near[0] > 0.5 && far[0] > 0.5 && far[1] < -0.5);
        assert_true(options.targets == BW_TERRAIN_PRESENT ? near[1] > 0.5 : near[1] < -0.5);
        assert_int_equal(bw_terrain_trainer_model(plan)->targets, options.targets);
        bw_terrain_trainer_destroy(plan);
    }
}

/* Labels at random can't be learnt in so few steps, so both rates are far from 0. */
TEST_CASE(misses_equal_false_alarms_at_the_threshold)
{
    enum { RARE = 50, COMMON = 200, STEP = 16 };
    const ground *made = two_fields(0, 0, 1);
    for (int64_t i = 0; i < RARE + COMMON; i++) {
        made->classes[i * STEP] = i % 5 ? 2 : 1;
    }
    bw_terrain_trainer *plan = trained(made, small_network(512));
    double misses = 0, alarms = 0, right = 0, outputs[2];
    for (int64_t i = 0; i < RARE + COMMON; i++) {
        respond(plan, made, i * STEP, outputs);
        const bool found = outputs[0] > bw_terrain_trainer_model(plan)->thresholds[0];
        misses += (i % 5 == 0 && !found) / (double)RARE;
        alarms += (i % 5 && found) / (double)COMMON;
        right += ((outputs[0] > outputs[1]) == (i % 5 == 0)) / (double)(RARE + COMMON);
    }
    const bw_terrain_fit *fit = bw_terrain_trainer_fit(plan);
    assert_true(misses > 0.05 && fabs(misses - alarms) <= 0.5 / RARE);
    assert_at_most("the rate's error", fabs(fit->classes[0].equal_error - (misses + alarms) / 2),
                   1e-6);
    assert_at_most("the accuracy's error", fabs(fit->accuracy - right), 1e-6);
    bw_terrain_trainer_destroy(plan);
}

TEST_CASE(a_threshold_weighs_its_sample_and_lies_in_a_gap)
{
    bw_response apart[] = {{0.75F, 1, true}, {-1, 1, false}, {0.25F, 1, false}, {1, 1, true}};
    bw_response mixed[] = {
        {-1, 1, false}, {-0.5F, 1, true}, {0, 8, false}, {0.5F, 1, false}, {1, 9, true}};
    bw_response high[] = {{1.2F, 1, false}, {1.4F, 1, true}};
    float threshold = 0;
    double rate = 1;
    assert_true(bw_threshold_find(apart, 4, &threshold, &rate) && threshold == 0.5F && rate == 0);
    assert_true(bw_threshold_find(mixed, 5, &threshold, &rate) && threshold == 0.25F);
    assert_at_most("the rate's error", fabs(rate - 0.1), 1e-12);
    assert_true(bw_threshold_find(high, 2, &threshold, &rate) && threshold == BW_THRESHOLD_LIMIT);
    assert_false(bw_threshold_find(high, 1, &threshold, &rate));
}

/* The fresh mask lacks the first colour and has a new one, so its numbers have all moved. */
TEST_CASE(resuming_matches_colours_keeps_what_was_learnt_and_adds_a_class)
{
    static const bw_class colours[] = {{1, "#000001", true, {0, 0, 1}},
                                       {2, "#000002", true, {0, 0, 2}},
                                       {1, "#000002", true, {0, 0, 2}},
                                       {2, "#000003", true, {0, 0, 3}}};
    ground *first = two_fields(1, 2, 0.1), *fresh = two_fields(2, 1, 0.3);
    first->labels.metadata = (bw_metadata){.classes = colours, .class_count = 2};
    fresh->labels.metadata = (bw_metadata){.classes = colours + 2, .class_count = 2};
    bw_terrain_trainer *earlier = trained(first, small_network(2048));
    bw_terrain_train_options options = bw_terrain_train_defaults();
    const bw_terrain_model *old = options.resume = bw_terrain_trainer_model(earlier);
    options.patterns = 64;
    options.rate = 1e-9;
    bw_terrain_trainer *later = trained(fresh, options);
    const bw_terrain_model *model = bw_terrain_trainer_model(later);
    const bw_terrain_class_fit *fits = bw_terrain_trainer_fit(later)->classes;
    assert_true(model->sizes.classes == 3 && model->sizes.hidden == 17);
    assert_true(model->classes[2].label == 3 && model->classes[2].colour[2] == 3);
    assert_true(!fits[0].pixels && fits[1].pixels && !fits[1].is_new && fits[2].is_new);
    assert_true(fits[0].kept_pixels == (int64_t)SIDE * HALF && !fits[2].kept_pixels);
    assert_true(model->scale[0] == old->scale[0]);
    double before[2], after[3];
    respond(earlier, first, 5, before);
    respond(later, first, 5, after);
    assert_at_most("the change", worst_difference(after, before, 2), 1e-5);
    bw_terrain_trainer_destroy(later);

    fresh->labels.metadata = (bw_metadata){
        .classes = (bw_class[]){{.label = 1, .name = "road"}, {.label = 2, .name = "tree"}},
        .class_count = 2};
    fails_with(plan_for(fresh, options, &later), BW_ERROR_DATA, "none of its classes");
    fresh->image.bands = 3;
    fails_with(plan_for(fresh, options, &later), BW_ERROR_DATA, "was trained on 4");
    bw_terrain_trainer_destroy(earlier);
}

static bw_terrain_trainer *resumed_with(const ground *made, const bw_terrain_trainer *earlier)
{
    bw_terrain_train_options options = small_network(4096);
    options.resume = bw_terrain_trainer_model(earlier);
    options.rate = 0.002;
    return trained(made, options);
}

/* The second round has only the model to remind it of the first. New labels come before the old. */
TEST_CASE(a_few_labels_of_one_class_are_learnt_and_nothing_is_forgotten)
{
    enum { ROUNDS = 3 };
    const ground *grounds[ROUNDS] = {two_fields(8, 9, 0.1)};
    bw_terrain_trainer *plan = trained(grounds[0], small_network(4096));
    for (int32_t round = 1; round < ROUNDS; round++) {
        const ground *fresh = grounds[round] = new_ground(5, 5);
        for (int64_t i = 0; i < fresh->pixels.count * CHANNELS; i++) {
            fresh->pixels.values[i] = 1000 + (i % CHANNELS == 0 ? 2 * round - 3 : round - 2);
        }
        fresh->classes[12] = round;
        bw_terrain_trainer *earlier = plan;
        plan = resumed_with(fresh, earlier);
        bw_terrain_trainer_destroy(earlier);
    }
    const int32_t places[][2] = {{1, 12}, {2, 12}, {0, 3}, {0, SIDE - 3}};
    for (int32_t own = 0; own < BW_COUNT(places); own++) {
        double outputs[BW_COUNT(places)];
        respond(plan, grounds[places[own][0]], places[own][1], outputs);
        for (int32_t i = 0; i < BW_COUNT(places); i++) {
            assert_true(i == own || outputs[i] < outputs[own]);
        }
    }
    bw_terrain_trainer_destroy(plan);
}

TEST_CASE(fresh_labels_on_the_same_ground_replace_the_kept_ones)
{
    const ground *made = two_fields(1, 2, 0.1);
    bw_terrain_trainer *earlier = trained(made, small_network(64));
    for (int64_t i = 0; i < made->pixels.count; i++) {
        made->classes[i] = i < 10 ? 2 : 0;
    }
    bw_terrain_trainer *later = resumed_with(made, earlier);
    const bw_terrain_class_fit *fits = bw_terrain_trainer_fit(later)->classes;
    assert_true(fits[0].pixels == 0 && fits[0].kept_pixels == SIDE * HALF - 10);
    assert_true(fits[1].pixels == 10 && fits[1].kept_pixels == (int64_t)SIDE * HALF);
    assert_int_equal(bw_terrain_trainer_model(later)->kept_count, 1);
    bw_terrain_trainer_destroy(later);

    bw_terrain_train_options options = small_network(64);
    options.resume = bw_terrain_trainer_model(earlier);
    options.resume->kept[CHANNELS] = 3;
    succeeds(plan_for(made, options, &later));
    fails_with(bw_terrain_trainer_run(later, &fault), BW_ERROR_DATA, "damaged");
    bw_terrain_trainer_destroy(later);
    bw_terrain_trainer_destroy(earlier);
}

TEST_CASE(a_small_device_gets_tiles_of_every_class)
{
    enum { TILES = 400, COLUMNS = TILES * BW_ATLAS_CORE };
    ground *made = new_ground(1, COLUMNS);
    for (int64_t i = 0; i < COLUMNS; i++) {
        made->classes[i] = i == 1000 ? 2 : 1;
    }
    job.context->info.max_allocation = (int64_t)sizeof(float) * 20 * BW_ATLAS_TILE * CHANNELS;
    bw_terrain_train_options options = small_network(64);
    options.keep = 1;
    bw_terrain_trainer *plan = trained(made, options);
    const bw_terrain_fit *fit = bw_terrain_trainer_fit(plan);
    assert_true(fit->pixels == INT64_C(20) * BW_ATLAS_CORE &&
                fit->omitted_pixels == COLUMNS - fit->pixels);
    assert_int_equal(fit->classes[1].pixels, 1);
    assert_int_equal(bw_terrain_trainer_model(plan)->kept_count, 2);
    bw_terrain_trainer_destroy(plan);
}

static bool stop_midway(void *user, const bw_progress *progress)
{
    (void)user;
    return strcmp(progress->activity, "training") != 0 || progress->fraction == 0;
}

TEST_CASE(a_run_repeats_to_the_byte_after_a_cancelled_one_and_on_one_thread)
{
    bw_terrain_train_options options = small_network(8300);
    options.batch = 50;
    const ground *fields = two_fields(1, 2, 1);
    bw_terrain_trainer *plan = trained(fields, options);
    const bw_terrain_layer *layer = bw_terrain_trainer_model(plan)->layers;
    const int64_t count = layer->outputs * bw_terrain_fan_in(layer);
    const float *first = bw_arena_copy(&job.arena, layer->weights, count, sizeof *first);
    job.context->progress = stop_midway;
    fails_with(bw_terrain_trainer_run(plan, &fault), BW_CANCELLED, "cancelled");
    job.context->progress = NULL;
    succeeds(bw_terrain_trainer_run(plan, &fault));
    assert_memory_equal(layer->weights, first, count * sizeof *first);
    bw_terrain_trainer_destroy(plan);
    bw_context_options one_thread = bw_context_defaults();
    one_thread.threads = 1;
    reopen_context(&one_thread);
    plan = trained(fields, options);
    assert_memory_equal(bw_terrain_trainer_model(plan)->layers->weights, first,
                        count * sizeof *first);
    bw_terrain_trainer_destroy(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        JOB_TEST(the_atlas_holds_the_oracles_pattern_for_every_labelled_and_valid_pixel),
        JOB_TEST(turns_make_a_line_to_the_right_and_one_downwards_alike),
        JOB_TEST(balance_sets_how_often_a_rare_class_is_drawn),
        JOB_TEST(only_present_targets_see_a_class_off_the_centre),
        JOB_TEST(misses_equal_false_alarms_at_the_threshold),
        JOB_TEST(a_threshold_weighs_its_sample_and_lies_in_a_gap),
        JOB_TEST(resuming_matches_colours_keeps_what_was_learnt_and_adds_a_class),
        JOB_TEST(a_few_labels_of_one_class_are_learnt_and_nothing_is_forgotten),
        JOB_TEST(fresh_labels_on_the_same_ground_replace_the_kept_ones),
        JOB_TEST(a_small_device_gets_tiles_of_every_class),
        JOB_TEST(a_run_repeats_to_the_byte_after_a_cancelled_one_and_on_one_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
