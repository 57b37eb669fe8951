#include "tests/ops/capture.h"

#include "host/numbers.h"

#include <math.h>

enum { FAULT_RARITY = 3001 };

/* `distance` is from the scene's level, in its standard deviations. */
static oracle_reference fill_reference(const scene *made, bw_raster *raster, int32_t rows,
                                       int32_t margin, double distance, uint64_t *random,
                                       bw_arena **arena)
{
    const int64_t columns = made->raster.columns, bands = made->pixels.bands;
    *raster = bw_raster_view(NULL, BW_FLOAT64, rows, columns + 2 * (int64_t)margin,
                             made->raster.bands, distance > 0 ? BW_BIL : BW_BIP);
    double *stored = fixture_array(arena, rows * raster->columns * raster->bands, sizeof *stored);
    double *values = fixture_array(arena, rows * columns * bands, sizeof *values);
    raster->data = stored;
    for (int64_t i = 0; i < rows * columns * bands; i++) {
        const int64_t band = i % bands, column = i / bands % columns, row = i / bands / columns;
        double own = distance * (1 + 0.2 * random_signed(random));
        if (distance > 0 && column > 0 && (i % (bands * columns)) % FAULT_RARITY == 97) {
            own = -2 * distance;
        } else if (distance > 0 && column > 0 && i % FAULT_RARITY == 1009) {
            own = NAN;
        }
        /* As a float, because the table is. */
        values[i] = (float)(made->level[band] + own * made->spread[band]);
        stored[row * raster->row_stride + (column + margin) * raster->column_stride +
               made->band_indices[band] * raster->band_stride] = values[i];
    }
    return (oracle_reference){rows, values};
}

void capture_create(capture *shot, const scene_shape *shape, int32_t white_rows, int32_t dark_rows,
                    int32_t margin, uint64_t *random, bw_arena **arena)
{
    *shot = (capture){.made = scene_create(shape, random, arena)};
    if (white_rows) {
        shot->white_values =
            fill_reference(&shot->made, &shot->white, white_rows, margin, 5, random, arena);
        shot->dark_values =
            fill_reference(&shot->made, &shot->dark, dark_rows, margin, -5, random, arena);
        shot->references = (bw_references){&shot->white, &shot->dark, margin > 0, margin};
    }
}

/* 0 is no-data. */
static double count_of(double value)
{
    return isnan(value) ? 0 : fmin(fmax(round(value), 1), UINT16_MAX);
}

static void round_reference(const scene *made, bw_raster *raster, oracle_reference *reference,
                            bw_arena **arena)
{
    const int64_t size = raster->rows * raster->columns * raster->bands;
    uint16_t *counts = fixture_array(arena, size, sizeof *counts);
    for (int64_t i = 0; i < size; i++) {
        counts[i] = (uint16_t)count_of(((const double *)raster->data)[i]);
    }
    raster->data = counts;
    raster->type = BW_UINT16;
    raster->metadata.has_no_data = true;
    const int64_t used = raster->rows * made->raster.columns * made->pixels.bands;
    double *values = fixture_array(arena, used, sizeof *values);
    for (int64_t i = 0; i < used; i++) {
        values[i] = isnan(reference->values[i]) ? NAN : count_of(reference->values[i]);
    }
    reference->values = values;
}

void capture_round_references(capture *shot, bw_arena **arena)
{
    round_reference(&shot->made, &shot->white, &shot->white_values, arena);
    round_reference(&shot->made, &shot->dark, &shot->dark_values, arena);
}

static double *unsaturated(const double *values, int64_t count, double saturation, bw_arena **arena)
{
    double *kept = fixture_array(arena, count, sizeof *kept);
    for (int64_t i = 0; i < count; i++) {
        kept[i] = saturation > 0 && values[i] >= saturation ? NAN : values[i];
    }
    return kept;
}

expectation capture_expect(const capture *shot, const bw_steps *steps, bw_arena **arena)
{
    const bw_raster *raster = &shot->made.raster;
    oracle_pixels pixels = shot->made.pixels;
    const int64_t line = raster->columns * pixels.bands;
    pixels.values = unsaturated(pixels.values, raster->rows * line, steps->saturation, arena);
    expectation expected = {0};
    if (shot->references.white) {
        oracle_reference white = shot->white_values;
        white.values = unsaturated(white.values, white.rows * line, steps->saturation, arena);
        expected.unlit_samples =
            oracle_reflectance(&pixels, (int32_t)raster->rows, white, shot->dark_values);
    }
    if (steps->noise_filter == BW_NOISE_HYSIME) {
        oracle_hysime(&pixels);
    }
    const int32_t first = steps->first_band ? steps->first_band - 1 : 0;
    const int32_t count = (steps->last_band ? steps->last_band : (int32_t)raster->bands) - first;
    const int32_t window = steps->noise_filter == BW_NOISE_MOVING_AVERAGE ? steps->window : 1;
    expected.bands = steps->average ? steps->average : count;
    expected.planes = fixture_array(arena, expected.bands * pixels.count, sizeof(double));
    oracle_preprocess(&pixels,
                      &(oracle_steps){shot->made.band_indices, window, first, count, expected.bands,
                                      steps->scale},
                      expected.planes);
    return expected;
}
