/* bw_train from scenes to models: what a model records, that it classifies, and what is refused. */
#include "host/numbers.h"
#include "host/rasters/raster.h"
#include "tests/source_file.h"
#include "tests/training/checks.h"

#include <bandwise/bandwise.h>

enum { SEED = 11, ROWS = 12, COLUMNS = 10, PIXELS = ROWS * COLUMNS, BANDS = 7 };
static const int32_t LABELS[] = {300, -2, 7}; /* each fills four rows */

typedef struct fixture {
    bw_context *context;
    int32_t reports_left; /* until the job is cancelled; negative: never */
    double fraction;
    double values[PIXELS][BANDS];
    int32_t classes[PIXELS];
    bw_raster cube, labels;
    bw_scene scene;
    bw_train_options options;
    bw_train_summary summary;
    bw_model *model;
} fixture;

static bool follow(void *user, const bw_progress *progress)
{
    fixture *test = user;
    test->fraction = progress->fraction;
    return test->reports_left-- != 0;
}

static void open_context(fixture *test, int32_t threads)
{
    bw_context_options options = bw_context_defaults();
    options.threads = threads;
    options.progress = follow;
    options.progress_user = test;
    bw_context_destroy(test->context);
    assert_int_equal(bw_context_create(&options, &test->context, NULL), BW_OK);
}

/* Raw counts with a large offset, in which class c is brighter in band 2c. */
static int set_up(void **state)
{
    fixture *test = *state = calloc(1, sizeof *test);
    if (!test) {
        return -1;
    }
    uint64_t random = SEED;
    for (int32_t pixel = 0; pixel < PIXELS; pixel++) {
        const int32_t c = pixel * 3 / PIXELS;
        test->classes[pixel] = LABELS[c];
        for (int32_t band = 0; band < BANDS; band++) {
            test->values[pixel][band] = 30000 + 10 * (band == 2 * c) + 4 * bw_random_unit(&random);
        }
    }
    test->cube = bw_raster_view(test->values, BW_FLOAT64, ROWS, COLUMNS, BANDS, BW_BIP);
    test->labels = bw_raster_view(test->classes, BW_INT32, ROWS, COLUMNS, 1, BW_BIP);
    test->scene = (bw_scene){&test->cube, &test->labels, NULL};
    test->options = bw_train_defaults();
    test->options.filter = BW_FILTER_KNN;
    test->reports_left = -1;
    open_context(test, 0);
    return 0;
}

static int tear_down(void **state)
{
    fixture *test = *state;
    bw_model_destroy(test->model);
    bw_context_destroy(test->context);
    free(test);
    return 0;
}

static const bw_model *train(fixture *test, const bw_scene *scenes, int32_t count)
{
    bw_model_destroy(test->model);
    bw_error error;
    if (bw_train(test->context, scenes, count, &test->options, &test->model, &test->summary,
                 &error) != BW_OK) {
        fail_msg("%s", error.message);
    }
    return test->model;
}

static void assert_refused(fixture *test, const bw_scene *scenes, int32_t count, bw_status status,
                           const char *words)
{
    bw_model *model;
    bw_error error;
    assert_int_equal(bw_train(test->context, scenes, count, &test->options, &model, NULL, &error),
                     status);
    assert_says(&error, words);
    assert_null(model);
}

/* The label that most pairs find likelier, by the formula in model.h. */
static int32_t predict(const bw_model *model, const double *values)
{
    int32_t votes[BW_MAX_CLASSES] = {0}, best = 0;
    int64_t pair = 0;
    for (int32_t first = 0; first < model->class_count; first++) {
        for (int32_t second = first + 1; second < model->class_count; second++, pair++) {
            double f = -model->rho[pair];
            for (int32_t i = 0; i < model->band_count; i++) {
                f += model->weights[pair * model->band_count + i] * (values[i] - model->centre[i]) *
                     model->scale[i];
            }
            votes[model->prob_a[pair] * f + model->prob_b[pair] < 0 ? first : second]++;
        }
        best = votes[first] > votes[best] ? first : best;
    }
    return model->classes[best].label;
}

static double accuracy(const bw_model *model, const bw_raster *cube, const bw_raster *truth)
{
    double values[BW_MAX_BANDS], right = 0, scored = 0;
    for (int64_t pixel = 0; pixel < cube->rows * cube->columns; pixel++) {
        const int64_t row = pixel / cube->columns, column = pixel % cube->columns;
        const double label = bw_raster_sample(truth, row, column, 0);
        if (label != 0 && bw_raster_read_pixel(cube, row, column, model->band_indices,
                                               model->band_count, values)) {
            right += predict(model, values) == label;
            scored++;
        }
    }
    return right / scored;
}

static void a_model_records_its_classes_and_usable_bands(void **state)
{
    fixture *test = *state;
    const bool bad[BANDS] = {[1] = true};
    const double wavelengths[BANDS] = {400, 410, 420, 430, 440, 450, 460};
    const bw_class legend[] = {{.label = 0, .name = "unclassified"}, {7, "oats", true, {1, 2, 3}}};
    test->cube.metadata = (bw_metadata){
        .has_no_data = true, .no_data = -1, .bad_bands = bad, .wavelengths = wavelengths};
    test->labels.metadata = (bw_metadata){.classes = legend, .class_count = 2};
    for (int32_t pixel = 0; pixel < PIXELS; pixel++) {
        test->values[pixel][3] = -1;
        test->values[pixel][5] = 30000.1;
    }
    test->values[0][0] = NAN;
    test->values[1][6] = -1;
    test->values[2][1] = INFINITY; /* in a band that is left out */
    test->classes[PIXELS - 1] = 0;

    const bw_model *model = train(test, &test->scene, 1);
    const int32_t bands[] = {0, 2, 4, 5, 6};
    const int64_t sizes[] = {40, 39, 38};
    assert_true(model->class_count == 3 && model->band_count == 5 && model->cube_bands == BANDS);
    assert_memory_equal(model->band_indices, bands, sizeof bands);
    assert_true(model->wavelengths[1] == 420 && model->scale[3] == 1 && model->weights[3] == 0);
    assert_true(model->classes[0].label == -2 && model->classes[2].label == 300);
    assert_string_equal(model->classes[1].name, "oats");
    assert_true(model->classes[1].colour[1] == 2 && !model->classes[0].has_colour);
    assert_near(model->level, 30003.6, 0.5);
    assert_near(1 / model->scale[4], 4 / sqrt(12), 0.2);
    assert_true(test->summary.pixels == PIXELS - 3 && test->summary.invalid_pixels == 2);
    assert_memory_equal(test->summary.class_pixels, sizes, sizeof sizes);
    assert_int_equal(test->summary.fold_rule, BW_FOLD_PIXELS);
    assert_true(test->summary.held_out_accuracy == 1 && test->fraction == 1);
    assert_true(accuracy(model, &test->cube, &test->labels) == 1);
}

static void classes_of_one_or_two_pixels_are_learnt(void **state)
{
    fixture *test = *state;
    int32_t whole[PIXELS];
    memcpy(whole, test->classes, sizeof whole);
    const bw_raster truth = bw_raster_view(whole, BW_INT32, ROWS, COLUMNS, 1, BW_BIP);
    memset(test->classes + 1, 0, 77 * sizeof(int32_t)); /* leaves 1, 2 and 40 */
    assert_true(accuracy(train(test, &test->scene, 1), &test->cube, &test->labels) == 1);
    assert_true(accuracy(test->model, &test->cube, &truth) > 0.9);

    memset(test->classes + 79, 0, 41 * sizeof(int32_t));
    assert_true(accuracy(train(test, &test->scene, 1), &test->cube, &test->labels) == 1);
    assert_true(isnan(test->summary.held_out_accuracy));
}

/* It lasts until the next call. */
static bw_raster brighter_copy(const fixture *test)
{
    static double values[PIXELS][BANDS];
    memcpy(values, test->values, sizeof values);
    values[0][0] += 1;
    return bw_raster_view(values, BW_FLOAT64, ROWS, COLUMNS, BANDS, BW_BIP);
}

static void held_out_scenes_expose_labels_that_do_not_carry_over(void **state)
{
    fixture *test = *state;
    int32_t shifted[PIXELS];
    for (int32_t pixel = 0; pixel < PIXELS; pixel++) {
        shifted[pixel] = test->classes[(pixel + PIXELS / 3) % PIXELS];
    }
    const bool bad[BANDS] = {[6] = true};
    bw_raster cube = brighter_copy(test);
    cube.metadata.bad_bands = bad;
    const bw_raster labels = bw_raster_view(shifted, BW_INT32, ROWS, COLUMNS, 1, BW_BIP);
    const bw_scene scenes[] = {test->scene, {&cube, &labels, NULL}};
    assert_int_equal(train(test, scenes, 2)->band_count, BANDS - 1);
    assert_int_equal(test->summary.fold_rule, BW_FOLD_SCENES);
    assert_true(test->summary.folds == 2 && test->summary.held_out_accuracy < 0.1);
}

static void any_given_cost_is_used(void **state)
{
    fixture *test = *state;
    const double costs[] = {BW_MIN_COST, 0.3, BW_MAX_COST};
    for (int32_t i = 0; i < BW_COUNT(costs); i++) {
        test->options.cost = costs[i];
        assert_true(train(test, &test->scene, 1)->cost == costs[i]);
        assert_true(test->summary.search_pixels == 0);
        assert_true(accuracy(test->model, &test->cube, &test->labels) == 1);
    }
}

static void unfit_input_is_refused_with_the_cause(void **state)
{
    fixture *test = *state;
    const double near[BANDS] = {400}, far[BANDS] = {900};
    bw_raster other = test->cube;
    const bw_scene scenes[] = {test->scene, {&other, &test->labels, NULL}};
    assert_refused(test, scenes, 2, BW_ERROR_DATA, "scenes 1 and 2 are the same cube");
    other = brighter_copy(test);
    test->cube.metadata.wavelengths = near;
    other.metadata.wavelengths = far;
    assert_refused(test, scenes, 2, BW_ERROR_DATA, "band 1 is at 900 nm, but at 400 nm");
    other.bands = 5;
    assert_refused(test, scenes, 2, BW_ERROR_DATA, "5 bands, but the first cube has 7");
    other.rows = 3;
    assert_refused(test, scenes, 2, BW_ERROR_DATA, "12 x 10 x 1 doesn't fit the cube, which is 3");

    for (int32_t pixel = 0; pixel < PIXELS; pixel++) {
        test->classes[pixel] = pixel;
    }
    assert_refused(test, scenes, 1, BW_ERROR_DATA, "over 64 classes");
    memset(test->classes, 0, sizeof test->classes);
    assert_refused(test, scenes, 1, BW_ERROR_DATA, "no pixel is labelled");
    test->classes[0] = 4;
    assert_refused(test, scenes, 1, BW_ERROR_DATA, "only class 4");
    test->values[0][0] = NAN;
    assert_refused(test, scenes, 1, BW_ERROR_DATA, "every labelled pixel is no-data");
    test->options.folds = 1;
    assert_refused(test, scenes, 1, BW_ERROR_ARGUMENT, "folds");
    test->options.cost = NAN;
    assert_refused(test, scenes, 1, BW_ERROR_ARGUMENT, "cost");
}

static void input_that_would_give_one_class_is_refused(void **state)
{
    fixture *test = *state;
    test->values[23][1] = -3.4e38;
    assert_refused(test, &test->scene, 1, BW_ERROR_DATA, "row 2, column 3");
    test->classes[23] = 0;
    assert_true(accuracy(train(test, &test->scene, 1), &test->cube, &test->labels) == 1);

    /* Reflectances, of which a third are fill. */
    for (int32_t i = 0; i < PIXELS * BANDS; i++) {
        double *value = &test->values[i / BANDS][i % BANDS];
        *value = i / BANDS % 3 == 2 ? -9999 : (*value - 30000) / 20;
    }
    assert_refused(test, &test->scene, 1, BW_ERROR_DATA, "row 0, column 2");
    memset(test->values, 0, sizeof test->values);
    assert_refused(test, &test->scene, 1, BW_ERROR_DATA, "the same spectrum");
}

/* The device's labels for the fixture's cube. */
static void classify(fixture *test, int32_t *labels)
{
    bw_classify_options options = bw_classify_defaults();
    options.filter = BW_FILTER_NONE;
    bw_classification result;
    assert_int_equal(bw_classify(test->context, test->model, &test->cube, &options, &result, NULL),
                     BW_OK);
    for (int32_t pixel = 0; pixel < PIXELS; pixel++) {
        labels[pixel] = (int32_t)bw_raster_sample(&result.map, pixel / COLUMNS, pixel % COLUMNS, 0);
    }
    bw_classification_release(&result);
}

static void an_rbf_learns_a_class_that_lies_between_others(void **state)
{
    fixture *test = *state;
    for (int32_t pixel = 0; pixel < PIXELS; pixel++) {
        const double shade = pixel * 3 / PIXELS == 1 ? 0 : pixel % 2 ? 20 : -20;
        test->values[pixel][1] += shade;
        test->values[pixel][2] -= pixel * 3 / PIXELS == 1 ? 10 : 0;
        test->values[pixel][4] -= pixel * 3 / PIXELS == 2 ? 10 : 0;
        test->values[pixel][5] = 30000;
    }
    test->options.kernel = BW_SVM_RBF;
    const bw_model *model = train(test, &test->scene, 1);
    assert_true(model->kernel == BW_SVM_RBF && model->gamma > 0 && model->vector_count < PIXELS);
    assert_true(test->summary.held_out_accuracy > 0.95 && test->summary.search_pixels == PIXELS);
    for (int32_t pixel = 0; pixel < PIXELS; pixel++) {
        test->values[pixel][5] = 31000; /* it was constant, so it can't matter */
    }
    int32_t labels[PIXELS];
    classify(test, labels);
    assert_memory_equal(labels, test->classes, sizeof labels);

    test->options.cost = 3;
    test->options.gamma = 0.2;
    assert_true(train(test, &test->scene, 1)->cost == 3 && test->model->gamma == 0.2);
    test->reports_left = 1;
    assert_refused(test, &test->scene, 1, BW_CANCELLED, "");
    test->options.kernel = BW_SVM_LINEAR;
    assert_refused(test, &test->scene, 1, BW_ERROR_ARGUMENT, "gamma is for the rbf kernel");
}

static int32_t count_of(fixture *test, int32_t label)
{
    int32_t labels[PIXELS], count = 0;
    train(test, &test->scene, 1);
    classify(test, labels);
    for (int32_t pixel = 0; pixel < PIXELS; pixel++) {
        count += labels[pixel] == label;
    }
    return count;
}

static void a_weight_wins_a_class_the_doubtful_pixels(void **state)
{
    fixture *test = *state;
    for (int32_t pixel = 0; pixel < PIXELS / 3; pixel++) {
        test->classes[pixel] = pixel % 5 ? LABELS[0] : LABELS[2];
        test->classes[PIXELS - 1 - pixel] = pixel < 3 ? LABELS[2] : 0;
    }
    test->options.cost = 0.1;
    const bw_class_weight weights[] = {{LABELS[2], 30}, {99, 1}};
    test->options.class_weights = weights;
    const bw_svm_kernel kernels[] = {BW_SVM_LINEAR, BW_SVM_RBF};
    for (int32_t i = 0; i < BW_COUNT(kernels); i++) {
        test->options.kernel = kernels[i];
        test->options.class_weight_count = 0;
        assert_true(count_of(test, LABELS[0]) >= 35);
        test->options.class_weight_count = 1;
        assert_true(count_of(test, LABELS[0]) <= 5);
    }
    test->options.class_weight_count = 2;
    assert_refused(test, &test->scene, 1, BW_ERROR_DATA, "class 99 has a weight");
}

/* The machine alone gives nearly every pixel to the larger class. */
static void a_low_cost_does_not_lose_the_smaller_class(void **state)
{
    fixture *test = *state;
    for (int32_t pixel = PIXELS / 3; pixel < PIXELS; pixel++) {
        test->classes[pixel] = LABELS[1];
    }
    test->options.cost = 0.002;
    assert_true(accuracy(train(test, &test->scene, 1), &test->cube, &test->labels) > 0.95);
}

static void a_glint_is_left_out_but_a_bright_class_is_not(void **state)
{
    fixture *test = *state;
    test->classes[5] = 0;
    const double scale = train(test, &test->scene, 1)->scale[0];
    test->classes[5] = LABELS[0];
    for (int32_t band = 0; band < BANDS; band++) {
        test->values[5][band] *= 20;
    }
    assert_true(train(test, &test->scene, 1)->scale[0] == scale);
    assert_true(test->summary.glint_pixels == 1 && test->summary.invalid_pixels == 0);

    test->classes[5] = 9;
    assert_int_equal(train(test, &test->scene, 1)->class_count, 4);
    assert_true(test->summary.glint_pixels == 0);
}

static void cancelling_leaves_no_model_and_a_usable_context(void **state)
{
    fixture *test = *state;
    test->reports_left = 5;
    assert_refused(test, &test->scene, 1, BW_CANCELLED, "");
    assert_true(test->fraction < 1);
    assert_true(accuracy(train(test, &test->scene, 1), &test->cube, &test->labels) == 1);
}

static bw_raster read_sample(const char *path)
{
    bw_raster raster;
    assert_int_equal(bw_raster_read(path, NULL, &raster, NULL), BW_OK);
    return raster;
}

static void indian_pines_gives_one_good_model_on_any_number_of_threads(void **state)
{
    fixture *test = *state;
    bw_raster cube = read_sample(SOURCE_FILE("models/indian-pines/cube.npy"));
    bw_raster labels = read_sample(SOURCE_FILE("models/indian-pines/train.npy"));
    bw_raster truth = read_sample(SOURCE_FILE("models/indian-pines/test.npy"));
    const bw_scene scene = {&cube, &labels, NULL};
    bw_model *first;
    assert_int_equal(bw_train(test->context, &scene, 1, &test->options, &first, NULL, NULL), BW_OK);
    open_context(test, 1);
    const bw_model *second = train(test, &scene, 1);
    const size_t size = (size_t)bw_model_pair_count(first) * sizeof(double);
    assert_memory_equal(first->weights, second->weights, size * (size_t)first->band_count);
    assert_memory_equal(first->rho, second->rho, size);
    assert_memory_equal(first->prob_a, second->prob_a, size);
    assert_memory_equal(first->prob_b, second->prob_b, size);
    assert_int_equal(test->summary.fold_rule, BW_FOLD_REGIONS);
    assert_true(accuracy(first, &cube, &truth) > 0.76); /* unfiltered */
    bw_model_destroy(first);
    bw_raster_release(&cube);
    bw_raster_release(&labels);
    bw_raster_release(&truth);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_model_records_its_classes_and_usable_bands),
        TEST(classes_of_one_or_two_pixels_are_learnt),
        TEST(held_out_scenes_expose_labels_that_do_not_carry_over),
        TEST(any_given_cost_is_used),
        TEST(unfit_input_is_refused_with_the_cause),
        TEST(input_that_would_give_one_class_is_refused),
        TEST(an_rbf_learns_a_class_that_lies_between_others),
        TEST(a_weight_wins_a_class_the_doubtful_pixels),
        TEST(a_low_cost_does_not_lose_the_smaller_class),
        TEST(a_glint_is_left_out_but_a_bright_class_is_not),
        TEST(cancelling_leaves_no_model_and_a_usable_context),
        TEST(indian_pines_gives_one_good_model_on_any_number_of_threads),
    };
    print_message("seed %d\n", SEED);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
