#include "tests/ops/scene.h"

#include "host/numbers.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { FACTORS = 4 };

/* Stored values lie within `reach` of a level. Ordinary ones straddle the type's sign bit or zero,
 * or for 64 bits a boundary between words; a float32 can't hold the larger of those offset. */
static const struct sample_range {
    double level, reach, offset_level, offset_reach, no_data;
} ranges[] = {
    [BW_UINT8] = {128, 100, 240, 8, 255},
    [BW_INT8] = {0, 100, -110, 8, -128},
    [BW_UINT16] = {32768, 25000, 60000, 40, 65535},
    [BW_INT16] = {0, 7000, -30000, 40, -9999},
    [BW_UINT32] = {0x1p31, 1e9, 3e9, 4000, 0x1p32 - 1},
    [BW_INT32] = {0, 1e9, -2e9, 4000, -0x1p31},
    [BW_UINT64] = {0x1p32, 3e9, 0x1p33 + 0x1p31, 4000, 0x1p64},
    [BW_INT64] = {0, 1000, -0x1p33, 4000, -0x1p63},
    [BW_FLOAT16] = {0, 2e-3, 1500, 40, -65504},
    [BW_FLOAT32] = {0.2, 0.4, 1e6, 40, -9999},
    [BW_FLOAT64] = {0.2, 0.4, 1e7 / 3, 1, -1e30},
};

void *fixture_array(bw_arena **arena, int64_t count, size_t size)
{
    void *block = bw_arena_zeroed(arena, count, size);
    if (!block) {
        fputs("out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return block;
}

double random_signed(uint64_t *random)
{
    return 2 * bw_random_unit(random) - 1;
}

static bool is_float(bw_sample_type type)
{
    return type == BW_FLOAT16 || type == BW_FLOAT32 || type == BW_FLOAT64;
}

/* The power of two of the last place of a float16 near this value. */
static int half_unit(double value)
{
    return fabs(value) < 0x1p-14 ? -24 : ilogb(value) - 10;
}

static double nearest_stored(double value, bw_sample_type type)
{
    switch (type) {
    case BW_FLOAT16: return ldexp(rint(ldexp(value, -half_unit(value))), half_unit(value));
    case BW_FLOAT32: return (float)value;
    case BW_FLOAT64: return value;
    default: return rint(value);
    }
}

static uint64_t bits_of(double value, bw_sample_type type)
{
    const union {
        float value;
        uint32_t bits;
    } single = {(float)value};
    const union {
        double value;
        uint64_t bits;
    } wide = {value};
    const uint64_t half_sign = signbit(value) ? 0x8000 : 0;
    switch (type) {
    case BW_FLOAT64: return wide.bits;
    case BW_FLOAT32: return single.bits;
    case BW_FLOAT16:
        if (!isfinite(value)) {
            return half_sign | (isnan(value) ? 0x7e00 : 0x7c00);
        }
        return half_sign | (((uint64_t)(half_unit(value) + 24) << 10) +
                            (uint64_t)ldexp(fabs(value), -half_unit(value)));
    default: return value == 0x1p64 ? UINT64_MAX : (uint64_t)(int64_t)value;
    }
}

/* Every machine that bandwise runs on is little-endian. */
static void store(const bw_raster *raster, int64_t pixel, int64_t band, double value)
{
    const size_t size = bw_sample_size(raster->type);
    const int64_t place = pixel / raster->columns * raster->row_stride +
                          pixel % raster->columns * raster->column_stride +
                          band * raster->band_stride;
    const uint64_t bits = bits_of(value, raster->type);
    uint8_t *bytes = (uint8_t *)raster->data + place * size;
    for (size_t i = 0; i < size; i++) {
        bytes[raster->byte_swapped ? size - 1 - i : i] = (uint8_t)(bits >> 8 * i);
    }
}

/* The data starts at an odd sample, as it may in a mapped file, amid bytes that are NaN as floats.
 */
static bw_raster lay_out(const scene_shape *shape, bw_arena **arena)
{
    const int32_t margin = shape->traits & WINDOW ? 3 : 0;
    bw_raster raster = bw_raster_view(NULL, shape->type, shape->rows + margin,
                                      shape->columns + margin, shape->bands, shape->interleave);
    const int64_t samples = raster.rows * raster.columns * raster.bands + 1;
    const size_t size = bw_sample_size(shape->type);
    raster.data = (char *)memset(fixture_array(arena, samples, size), 0xff, samples * size) + size;
    raster.rows = shape->rows;
    raster.columns = shape->columns;
    raster.byte_swapped = shape->traits & SWAPPED;
    raster.metadata.has_no_data = shape->traits & (NO_DATA | ZERO_NO_DATA);
    raster.metadata.no_data = shape->traits & ZERO_NO_DATA ? 0 : ranges[shape->type].no_data;
    return raster;
}

static void describe_bands(scene *made, unsigned traits, uint64_t *random, bw_arena **arena)
{
    const int64_t bands = made->raster.bands;
    double *gains = fixture_array(arena, bands, sizeof *gains);
    double *offsets = fixture_array(arena, bands, sizeof *offsets);
    bool *bad = fixture_array(arena, bands, sizeof *bad);
    for (int32_t band = 0; band < bands; band++) {
        gains[band] = (band % 5 == 3 ? -1e-3 : 1e-3) * (2 + random_signed(random));
        offsets[band] = 10 * random_signed(random);
        bad[band] = (traits & SUBSET) && (band == 0 || band % 13 == 3);
        if (!bad[band]) {
            made->band_indices[made->pixels.bands++] = band;
        }
    }
    made->raster.metadata.gains = traits & GAINS ? gains : NULL;
    made->raster.metadata.offsets = traits & GAINS ? offsets : NULL;
    made->raster.metadata.bad_bands = traits & SUBSET ? bad : NULL;
}

/* Smooth factors of falling strength, FACTORS for each pixel. */
static double *draw_factors(const scene_shape *shape, uint64_t *random, bw_arena **arena)
{
    const int64_t pixels = (int64_t)shape->rows * shape->columns;
    double *factors = fixture_array(arena, pixels * FACTORS, sizeof *factors);
    for (int factor = 0; factor < FACTORS; factor++) {
        const double phase = M_PI * random_signed(random);
        for (int64_t pixel = 0; pixel < pixels; pixel++) {
            const int64_t row = pixel / shape->columns, column = pixel % shape->columns;
            const double across = (double)column * (0.11 + 0.07 * factor);
            const double down = (double)row * (0.31 - 0.06 * factor);
            factors[pixel * FACTORS + factor] =
                ldexp(0.4, -factor) * sin(across + phase) * cos(down + factor);
        }
    }
    return factors;
}

/* Within 1 of zero: a pixel's factors, each with its own spectrum, and noise. */
static double pattern(const double *factors, const double *loadings, uint64_t *random)
{
    double value = 0.1 + 0.1 * random_signed(random);
    for (int factor = 0; factor < FACTORS; factor++) {
        value += factors[factor] * loadings[factor];
    }
    return value;
}

static void fill_band(scene *made, int32_t used, unsigned traits, const double *factors,
                      uint64_t *random)
{
    const bw_raster *raster = &made->raster;
    const bw_metadata *metadata = &raster->metadata;
    const struct sample_range *range = &ranges[raster->type];
    const int32_t band = made->band_indices[used], bands = made->pixels.bands;
    const double gain = metadata->gains ? metadata->gains[band] : 1;
    const double offset = metadata->offsets ? metadata->offsets[band] : 0;
    const double reach = traits & OFFSET ? range->offset_reach : range->reach;
    const double level =
        nearest_stored(traits & OFFSET ? range->offset_level : range->level, raster->type);
    const bool constant = (traits & TWINS) && used == 1, twin = (traits & TWINS) && used == 2;
    made->level[used] = level * gain + offset;
    made->spread[used] = fabs(gain) * reach / 4;
    double loadings[FACTORS];
    for (int factor = 0; factor < FACTORS; factor++) {
        loadings[factor] = cos(0.9 * factor * used + 0.3 * sin(used));
    }
    for (int64_t pixel = 0; pixel < made->pixels.count; pixel++) {
        const int64_t row = pixel / raster->columns, column = pixel % raster->columns;
        const double drawn = level + reach * pattern(factors + pixel * FACTORS, loadings, random);
        const double stored = twin ? bw_raster_sample(raster, row, column, *made->band_indices)
                              : constant ? level
                                         : nearest_stored(drawn, raster->type);
        store(raster, pixel, band, stored);
        made->pixels.values[pixel * bands + used] =
            metadata->has_no_data && stored == metadata->no_data ? NAN : stored * gain + offset;
    }
}

/* Spoils one band of scattered pixels, and of a run that is longer than any vector. */
static void make_holes(scene *made, unsigned traits, uint64_t *random)
{
    const bw_raster *raster = &made->raster;
    const double no_data = raster->metadata.no_data;
    /* To a kernel, a float64 past the range of float32 is infinite. */
    const double faults[] = {no_data, no_data == 0 ? -0.0 : no_data, NAN, INFINITY, -INFINITY,
                             -1e300};
    const int32_t first = raster->metadata.has_no_data ? 0 : 2;
    const int32_t kinds = (raster->type == BW_FLOAT64 ? 6 : is_float(raster->type) ? 5 : 2) - first;
    const int64_t pixels = made->pixels.count, bands = made->pixels.bands;
    for (int64_t pixel = 0; kinds > 0 && bands > 0 && pixel < pixels; pixel++) {
        const bool in_run = pixel > pixels / 2 && pixel < pixels / 2 + bw_min(pixels / 8, 80);
        const bool in_margin = (traits & SWATH) && pixel % raster->columns < raster->columns / 2;
        if ((traits & EMPTY) || in_run || in_margin ||
            bw_random_next(random) % (traits & SWATH ? 3 : 11) == 0) {
            const int64_t one = (int64_t)(bw_random_next(random) % (uint64_t)bands);
            for (int64_t used = in_margin ? 0 : one; used < (in_margin ? bands : one + 1); used++) {
                store(raster, pixel, made->band_indices[used], faults[first + pixel % kinds]);
                made->pixels.values[pixel * bands + used] = NAN;
            }
        }
    }
}

scene scene_create(const scene_shape *shape, uint64_t *random, bw_arena **arena)
{
    const int64_t pixels = (int64_t)shape->rows * shape->columns;
    scene made = {.raster = lay_out(shape, arena),
                  .band_indices = fixture_array(arena, shape->bands, sizeof(int32_t)),
                  .pixels = {.count = pixels,
                             .values = fixture_array(arena, pixels * shape->bands, sizeof(double))},
                  .level = fixture_array(arena, shape->bands, sizeof(double)),
                  .spread = fixture_array(arena, shape->bands, sizeof(double))};
    describe_bands(&made, shape->traits, random, arena);
    const double *factors = draw_factors(shape, random, arena);
    for (int32_t used = 0; used < made.pixels.bands; used++) {
        fill_band(&made, used, shape->traits, factors, random);
    }
    if (shape->traits & (HOLES | EMPTY)) {
        make_holes(&made, shape->traits, random);
    }
    return made;
}

/* Each class has a direction. A pair's weights are the difference of two, with some disagreement
 * between pairs, so that coupling has work to do and votes can tie. */
static void draw_pairs(bw_model *model, uint64_t *random, bw_arena **arena)
{
    const int64_t bands = model->band_count;
    double *directions = fixture_array(arena, model->class_count * bands, sizeof *directions);
    for (int64_t i = 0; i < model->class_count * bands; i++) {
        directions[i] = random_signed(random);
    }
    for (int32_t i = 0, pair = 0; i < model->class_count; i++) {
        for (int32_t j = i + 1; j < model->class_count; j++, pair++) {
            for (int64_t b = 0; b < bands; b++) {
                const double apart = directions[i * bands + b] - directions[j * bands + b];
                model->weights[pair * bands + b] =
                    (2 * apart + random_signed(random)) / sqrt((double)bands);
            }
            model->rho[pair] = 0.5 * random_signed(random);
            model->prob_a[pair] = pair % 4 ? -1.5 + random_signed(random) : -12;
            model->prob_b[pair] = 0.3 * random_signed(random);
        }
    }
}

bw_model *scene_model(const scene *made, int32_t classes, bool probabilities, uint64_t *random,
                      bw_arena **arena)
{
    const int32_t bands = made->pixels.bands;
    const int64_t pairs = classes * (classes - 1) / 2;
    bw_model *model = fixture_array(arena, 1, sizeof *model);
    *model = (bw_model){.class_count = classes,
                        .classes = fixture_array(arena, classes, sizeof(bw_class)),
                        .cube_bands = (int32_t)made->raster.bands,
                        .band_count = bands,
                        .band_indices = made->band_indices,
                        .centre = made->level,
                        .scale = fixture_array(arena, bands, sizeof(double)),
                        .weights = fixture_array(arena, pairs * bands, sizeof(double)),
                        .rho = fixture_array(arena, pairs, sizeof(double)),
                        .has_probabilities = probabilities,
                        .prob_a = fixture_array(arena, pairs, sizeof(double)),
                        .prob_b = fixture_array(arena, pairs, sizeof(double))};
    for (int32_t i = 0; i < classes; i++) {
        model->classes[i].label = 1 + (50 + 29 * i) % 67; /* distinct, as 67 is prime */
    }
    for (int32_t band = 0; band < bands; band++) {
        model->scale[band] = 1 / made->spread[band];
    }
    draw_pairs(model, random, arena);
    return model;
}

oracle_model oracle_model_of(const bw_model *model, bw_arena **arena)
{
    int32_t *labels = fixture_array(arena, model->class_count, sizeof *labels);
    for (int32_t i = 0; i < model->class_count; i++) {
        labels[i] = model->classes[i].label;
    }
    return (oracle_model){.classes = model->class_count,
                          .labels = labels,
                          .centre = model->centre,
                          .scale = model->scale,
                          .weights = model->weights,
                          .rho = model->rho,
                          .prob_a = model->has_probabilities ? model->prob_a : NULL,
                          .prob_b = model->prob_b,
                          .kernel = bw_svm_kernel_name(model->kernel)[0],
                          .degree = model->degree,
                          .gamma = model->gamma,
                          .coef0 = model->coef0,
                          .class_vectors = model->class_vectors,
                          .vectors = model->vectors,
                          .coefficients = model->coefficients};
}
