#include "src/ops/svm.h"

#include "tests/ops/cube_cases.h"

#include <math.h>

/* Float32 may stop coupling one sweep apart from float64, but seldom does. A wrong stopping rule
 * does so for a minority of the pixels, which the median would miss. */
#define WORST_ERROR 5e-3
#define USUAL_ERROR 1e-5
#define USUAL_SHARE 0.9
/* A decision value this near 0 may cast its vote either way. */
#define DOUBTFUL_MARGIN 1e-4

static const cube_case cases[] = {
    {{"one pixel", FULL | TINY}, {1, 1, 5, BW_FLOAT32, BW_BSQ, 0}, 2},
    {{"two classes, one band", FULL}, {37, 41, 1, BW_FLOAT32, BW_BSQ, HOLES}, 2},
    {{"129 bands", FULL | TUNED}, {53, 83, 129, BW_FLOAT32, BW_BIP, HOLES | TWINS}, 4},
    {{"37 bands of counts", FULL | TUNED},
     {31, 29, 37, BW_INT16, BW_BIP, NO_DATA | HOLES | WINDOW | GAINS},
     3},
    {{"planes of some bands", FULL | TUNED},
     {43, 59, 14, BW_UINT16, BW_BSQ, NO_DATA | HOLES | SUBSET | GAINS},
     4},
    {{"lines that end inside vectors", FULL | TUNED},
     {47, 27, 14, BW_UINT16, BW_BIL, NO_DATA | HOLES | SUBSET | GAINS},
     4},
    {{"lines of one vector", DEFAULT}, {71, 16, 5, BW_UINT16, BW_BIL, NO_DATA | HOLES}, 4},
    {{"planes of a window", DEFAULT}, {9, 131, 6, BW_UINT16, BW_BSQ, NO_DATA | HOLES | WINDOW}, 4},
    {{"8 classes beside a margin", FULL | TUNED},
     {11, 211, 9, BW_UINT16, BW_BIL, NO_DATA | HOLES | SWATH},
     8},
    {{"one row", FULL}, {1, 2311, 9, BW_FLOAT32, BW_BIP, HOLES | OFFSET}, 4},
    {{"one column", FULL}, {1031, 1, 8, BW_FLOAT32, BW_BIP, HOLES | COPIED}, 4},
    {{"no valid pixel", FULL}, {19, 61, 7, BW_FLOAT32, BW_BIP, EMPTY}, 4},
    {{"some bands of a window", FULL},
     {29, 47, 43, BW_FLOAT32, BW_BIP, SUBSET | GAINS | WINDOW | HOLES | STREAMED},
     4},
    {{"3 classes, 1031 bands", FULL}, {7, 11, 1031, BW_FLOAT32, BW_BIP, HOLES}, 3},
    {{"3 classes, 4096 bands", DEFAULT}, {3, 5, 4096, BW_FLOAT32, BW_BIP, HOLES}, 3},
    {{"8 classes, raw counts", FULL},
     {43, 59, 31, BW_UINT16, BW_BIL, NO_DATA | HOLES | OFFSET | STREAMED},
     8},
    {{"9 classes, column-major", FULL}, {61, 37, 13, BW_FLOAT64, BW_COLUMN_MAJOR, HOLES}, 9},
    {{"16 classes", FULL}, {23, 47, 20, BW_INT16, BW_BIP, SWAPPED}, 16},
    {{"64 classes", FULL}, {7, 19, 10, BW_FLOAT32, BW_BSQ, HOLES}, 64},
    {{"5 classes vote", FULL}, {31, 43, 12, BW_UINT8, BW_BIP, NO_DATA | HOLES | VOTES}, 5},
    {{"11 classes vote", FULL}, {13, 29, 12, BW_FLOAT32, BW_BSQ, HOLES | VOTES}, 11},

    {{"several groups", TINY}, {7, 41, 5, BW_FLOAT32, BW_BIP, HOLES}, 4},
    {{"9 classes in strips", TINY},
     {7, 5, 37, BW_UINT16, BW_BIL, NO_DATA | HOLES | OFFSET | STREAMED},
     9},
    {{"votes", TINY}, {7, 43, 4, BW_FLOAT32, BW_BSQ, HOLES | VOTES}, 3},
};

typedef struct kernel_case {
    cube_case cube;
    bw_svm_kernel kernel;
    int32_t class_vectors; /* at most */
    double gamma;          /* times the number of bands */
    double cost;           /* the size of the coefficients */
} kernel_case;

static const kernel_case kernel_cases[] = {
    {{{"one pixel", FULL}, {1, 1, 5, BW_FLOAT32, BW_BIP, 0}, 4}, BW_SVM_RBF, 1, 1, 1},
    {{{"RBF, 129 bands", FULL | TUNED}, {23, 83, 129, BW_FLOAT32, BW_BIP, HOLES | TWINS}, 4},
     BW_SVM_RBF,
     70,
     1,
     1},
    {{{"RBF beside a margin", DEFAULT}, {7, 203, 19, BW_FLOAT32, BW_BIP, HOLES | SWATH}, 4},
     BW_SVM_RBF,
     9,
     1,
     1},
    {{{"RBF, large C and small gamma", FULL}, {19, 23, 20, BW_FLOAT32, BW_BIP, HOLES | OFFSET}, 4},
     BW_SVM_RBF,
     40,
     1e-5,
     3e4},
    {{{"RBF, large gamma", FULL}, {19, 23, 3, BW_FLOAT32, BW_BIP, SUBSET | GAINS | STREAMED}, 4},
     BW_SVM_RBF,
     40,
     10,
     1},
    {{{"RBF, 17 classes, raw counts", FULL},
      {17, 29, 31, BW_UINT16, BW_BIL, NO_DATA | HOLES | OFFSET},
      17},
     BW_SVM_RBF,
     9,
     1,
     1},
    {{{"polynomial, two classes", FULL}, {13, 31, 7, BW_FLOAT32, BW_BSQ, HOLES}, 2},
     BW_SVM_POLYNOMIAL,
     30,
     0.1,
     1},
    {{{"sigmoid votes", FULL}, {31, 13, 17, BW_FLOAT32, BW_BSQ, HOLES | VOTES}, 3},
     BW_SVM_SIGMOID,
     30,
     0.5,
     1},
    {{{"several groups", TINY}, {3, 47, 5, BW_FLOAT32, BW_BIP, HOLES}, 4}, BW_SVM_RBF, 5, 1, 1},
};

/* Each class has a random number of vectors, and one has none. As in a trained model, a pair's
 * coefficients add up to 0. */
static void draw_vectors(trial *test, const kernel_case *which, bw_model *model)
{
    const int32_t classes = model->class_count;
    for (int32_t c = 0; c < classes; c++) {
        const double share = fabs(random_signed(&test->random));
        model->class_vectors[c] = c == 2 ? 0 : 2 + 2 * (int32_t)(share * which->class_vectors / 2);
        model->vector_count += model->class_vectors[c];
    }
    model->kernel = which->kernel;
    model->gamma = which->gamma / model->band_count;
    model->coef0 = 0.5;
    /* Such a band still counts in the distance to a vector. */
    if (model->band_count > 10) {
        model->scale[model->band_count - 2] = 0;
    }
    model->degree = which->kernel == BW_SVM_POLYNOMIAL ? 3 : 0;
    const int64_t values = (int64_t)model->vector_count * model->band_count, rivals = classes - 1;
    model->vectors = trial_doubles(test, values);
    model->coefficients = trial_doubles(test, model->vector_count * rivals);
    for (int64_t i = 0; i < values; i++) {
        model->vectors[i] = 0.3 + random_signed(&test->random);
    }
    for (int64_t i = 0; i < model->vector_count * rivals; i++) {
        model->coefficients[i] = i / rivals % 2 ? -model->coefficients[i - rivals]
                                                : which->cost * random_signed(&test->random);
    }
}

static bw_status expect_probabilities(trial *test, const scene *made, const bw_model *model,
                                      const double *actual)
{
    const int64_t pixels = made->pixels.count;
    double *expected = trial_doubles(test, model->class_count * pixels);
    double *margins = trial_doubles(test, pixels), *errors = trial_doubles(test, pixels);
    const oracle_model plain = oracle_model_of(model, &test->plan.arena);
    oracle_svm(&made->pixels, &plain, expected, margins);
    for (int64_t i = 0; i < model->class_count * pixels; i++) {
        const int64_t pixel = i % pixels;
        const double tolerance =
            model->has_probabilities ? WORST_ERROR : margins[pixel] < DOUBTFUL_MARGIN;
        BW_TRY(expect_near(test, "probability", i, actual[i], expected[i], tolerance));
        errors[pixel] =
            isnan(expected[i]) ? NAN : fmax(errors[pixel], fabs(actual[i] - expected[i]));
    }
    return expect_near(test, "usual error", 0, oracle_quantile(errors, pixels, USUAL_SHARE), 0,
                       USUAL_ERROR);
}

/* Gives the winners of a run, which fills `probabilities` unless that is NULL. */
static bw_status find_winners(trial *test, bw_svm *svm, bw_buffer *probabilities, uint8_t **winners)
{
    bw_buffer *buffer = NULL;
    BW_TRY(trial_output(test, test->cube.pixels, 1, &buffer));
    BW_TRY(bw_svm_run(svm, &(bw_sheet){.buffer = probabilities}, &(bw_sheet){.buffer = buffer},
                      test->error));
    return trial_read_bytes(test, buffer, test->cube.pixels, winners);
}

/* Either output must be the same without the other. */
static bw_status expect_each_alone(trial *test, bw_svm *svm, const double *probabilities,
                                   const uint8_t *winners)
{
    const int64_t count = test->cube.pixels * svm->classes;
    bw_buffer *buffer = NULL;
    double *repeated = NULL;
    uint8_t *again = NULL;
    BW_TRY(trial_output(test, count, sizeof(float), &buffer));
    BW_TRY(bw_svm_run(svm, &(bw_sheet){.buffer = buffer}, NULL, test->error));
    BW_TRY(trial_read_floats(test, buffer, count, &repeated));
    BW_TRY(expect_all_near(test, "second run's probability", repeated, probabilities, count, 0));
    BW_TRY(find_winners(test, svm, NULL, &again));
    return expect_same_winners(test, again, winners, test->cube.pixels);
}

static bw_status check_model(trial *test, const cube_case *which, const kernel_case *kernel)
{
    scene made;
    BW_TRY(cube_case_open(test, which, &made));
    bw_model *model = scene_model(&made, which->outputs, !(which->shape.traits & VOTES),
                                  &test->random, &test->plan.arena);
    if (kernel) {
        draw_vectors(test, kernel, model);
    }
    const int64_t pixels = made.pixels.count, count = pixels * model->class_count;
    oracle_planes planes = {which->shape.rows, which->shape.columns, model->class_count, NULL};
    bw_svm svm;
    bw_buffer *buffer = NULL;
    uint8_t *winners = NULL;
    BW_TRY(bw_svm_create(&svm, &test->cube, model, test->error));
    BW_TRY(trial_output(test, count, sizeof(float), &buffer));
    BW_TRY(find_winners(test, &svm, buffer, &winners));
    BW_TRY(trial_read_floats(test, buffer, count, &planes.values));
    BW_TRY(expect_probabilities(test, &made, model, planes.values));
    BW_TRY(expect_winners(test, winners, &planes, 0));
    return test->once ? BW_OK : expect_each_alone(test, &svm, planes.values, winners);
}

static bw_status run_linear(trial *test, const void *description)
{
    return check_model(test, description, NULL);
}

static bw_status run_kernel(trial *test, const void *description)
{
    return check_model(test, description, description);
}

static const case_list list = CASE_LIST(cases), kernel_list = CASE_LIST(kernel_cases);
const check svm_check = {"svm", run_linear, {&list}};
const check kernel_svm_check = {"kernel_svm", run_kernel, {&kernel_list}};
