/* Fields with wavy edges, each of one class and brightness, whose pixels are textured, partly mixed
 * with another class, and noisy. The KNN filter's reach and the SVM's coupling sweeps depend on the
 * data, and are about those of a real scene. */
#include "src/workloads/scene.h"

#include "host/arena.h"
#include "host/numbers.h"

#include <math.h>

enum { FIELD_SIDE = 20, WAVES = 8, NOISE_VALUES = 1 << 16, PIXELS_PER_INVALID = 4001 };

/* Values are reflectances, which integer cubes store in ten-thousandths. */
static double unit_of(bw_sample_type type)
{
    return type == BW_FLOAT32 ? 1 : 10000;
}

static double centred_random(uint64_t *state)
{
    return 2 * bw_random_unit(state) - 1;
}

static void make_spectrum(float *spectrum, int32_t bands, double unit, uint64_t *state)
{
    double weights[WAVES];
    for (int32_t wave = 0; wave < WAVES; wave++) {
        weights[wave] = 0.1 * centred_random(state) / (wave + 1);
    }
    for (int32_t band = 0; band < bands; band++) {
        double value = 0.45;
        for (int32_t wave = 0; wave < WAVES; wave++) {
            value += weights[wave] * cos(M_PI * (wave + 1) * (band + 0.5) / bands);
        }
        spectrum[band] = (float)(unit * value);
    }
}

/* Each pair's boundary lies halfway between its spectra, where its decision values are ±1. */
static void fill_linear(bw_model *model, const float *spectra)
{
    const int64_t bands = model->band_count;
    for (int64_t first = 0, pair = 0; first < model->class_count; first++) {
        for (int64_t second = first + 1; second < model->class_count; second++, pair++) {
            const float *a = spectra + first * bands, *b = spectra + second * bands;
            double *weights = model->weights + pair * bands, square = 0;
            for (int64_t band = 0; band < bands; band++) {
                weights[band] = a[band] - b[band];
                square += weights[band] * weights[band];
            }
            for (int64_t band = 0; band < bands; band++) {
                weights[band] *= 2 / square;
                model->rho[pair] += weights[band] * ((a[band] + b[band]) / 2 - model->centre[band]);
            }
        }
    }
}

/* The support vectors are each class's spectrum at several brightnesses. */
static bw_status fill_rbf(bw_model *model, const float *spectra, int32_t each, double unit,
                          bw_error *error)
{
    const int64_t bands = model->band_count, rivals = model->class_count - 1;
    int32_t counts[BW_MAX_CLASSES];
    for (int32_t i = 0; i < model->class_count; i++) {
        counts[i] = each;
    }
    BW_TRY(bw_model_set_kernel(model, BW_SVM_RBF, counts, error));
    model->gamma = 100 / (unit * unit * (double)bands);
    for (int64_t vector = 0; vector < model->vector_count; vector++) {
        const int64_t own = vector / each;
        const double brightness = 0.6 + 0.8 * (double)(vector % each) / each;
        for (int64_t band = 0; band < bands; band++) {
            model->vectors[vector * bands + band] =
                brightness * spectra[own * bands + band] - model->centre[band];
        }
        for (int64_t rival = 0; rival < rivals; rival++) {
            model->coefficients[vector * rivals + rival] = (rival < own ? -4.0 : 4.0) / each;
        }
    }
    return BW_OK;
}

static bw_status fill_model(bw_model *model, const bw_scene_recipe *recipe, const float *spectra,
                            bw_error *error)
{
    model->has_probabilities = true;
    for (int32_t pair = 0; pair < bw_model_pair_count(model); pair++) {
        model->prob_a[pair] = -3;
    }
    for (int32_t band = 0; band < model->band_count; band++) {
        model->centre[band] = spectra[band];
    }
    if (recipe->class_vectors) {
        return fill_rbf(model, spectra, recipe->class_vectors, unit_of(recipe->type), error);
    }
    fill_linear(model, spectra);
    return BW_OK;
}

typedef struct painter {
    const bw_raster *cube;
    int32_t classes;
    const float *spectra, *noise;
    uint8_t *painted;
    uint64_t seed, state;
} painter;

static void paint_pixel(painter *paint, int64_t row, int64_t column)
{
    const bw_raster *cube = paint->cube;
    const uint64_t down = (uint64_t)((double)row + 6 + 6 * sin((double)column / 17)) / FIELD_SIDE;
    const uint64_t across = (uint64_t)((double)column + 6 + 6 * sin((double)row / 23)) / FIELD_SIDE;
    uint64_t field = paint->seed + (down << 32) + across;
    const uint64_t own_class = bw_random_next(&field) % paint->classes;
    paint->painted[row * cube->columns + column] = (uint8_t)own_class;
    const float *own = paint->spectra + own_class * cube->bands;
    const float *other = paint->spectra + bw_random_next(&field) % paint->classes * cube->bands;
    const float brightness =
        (float)(1 + 0.3 * centred_random(&field) + 0.08 * centred_random(&paint->state));
    const float mixed = (float)(0.6 * pow(bw_random_unit(&paint->state), 2));
    const float *noise = paint->noise + bw_random_next(&paint->state) % NOISE_VALUES;

    const int64_t first = row * cube->row_stride + column * cube->column_stride;
    for (int64_t band = 0; band < cube->bands; band++) {
        const float value =
            brightness * (own[band] + mixed * (other[band] - own[band])) + noise[band];
        if (cube->type == BW_FLOAT32) {
            ((float *)cube->data)[first + band * cube->band_stride] = value;
        } else {
            ((uint16_t *)cube->data)[first + band * cube->band_stride] = (uint16_t)value;
        }
    }
    if (cube->type == BW_FLOAT32 && (row * cube->columns + column + 1) % PIXELS_PER_INVALID == 0) {
        ((float *)cube->data)[first] = NAN;
    }
}

static bw_status fill_scene(const bw_scene_recipe *recipe, uint64_t seed, bw_tune_scene *scene,
                            bw_error *error)
{
    bw_raster *cube = &scene->cube;
    bw_model *model = NULL;
    BW_TRY(bw_model_create(recipe->classes, recipe->bands, &model, error));
    scene->model = model;
    BW_TRY(bw_raster_create(recipe->type, recipe->rows, recipe->columns, recipe->bands,
                            recipe->interleave, cube, error));
    float *spectra = bw_arena_zeroed(&cube->owned, recipe->classes * cube->bands, sizeof(float));
    float *noise = bw_arena_zeroed(&cube->owned, NOISE_VALUES + cube->bands, sizeof(float));
    uint8_t *painted = bw_arena_zeroed(&cube->owned, cube->rows * cube->columns, 1);
    scene->classes = painted;
    if (!spectra || !noise || !painted) {
        return BW_FAIL_MEMORY(error);
    }
    painter paint = {cube, recipe->classes, spectra, noise, painted, seed, seed};
    for (int64_t i = 0; i < recipe->classes; i++) {
        make_spectrum(spectra + i * cube->bands, recipe->bands, unit_of(cube->type), &paint.state);
    }
    for (int64_t i = 0; i < NOISE_VALUES + cube->bands; i++) {
        noise[i] = (float)(0.01 * unit_of(cube->type) * centred_random(&paint.state));
    }
    BW_TRY(fill_model(model, recipe, spectra, error));
    for (int64_t row = 0; row < cube->rows; row++) {
        for (int64_t column = 0; column < cube->columns; column++) {
            paint_pixel(&paint, row, column);
        }
    }
    return BW_OK;
}

bw_status bw_scene_synthesise(const void *recipe, uint64_t seed, void **scene, bw_error *error)
{
    *scene = calloc(1, sizeof(bw_tune_scene));
    const bw_status status =
        *scene ? fill_scene(recipe, seed, *scene, error) : BW_FAIL_MEMORY(error);
    if (status != BW_OK) {
        bw_scene_destroy(*scene);
        *scene = NULL;
    }
    return status;
}

void bw_scene_destroy(void *scene)
{
    bw_tune_scene *made = scene;
    if (made) {
        bw_raster_release(&made->cube);
        bw_model_destroy((bw_model *)made->model);
        free(made);
    }
}
