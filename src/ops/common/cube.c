#include "src/ops/common/cube.h"

#include "host/context.h"
#include "host/rasters/raster.h"

#include <float.h>
#include <math.h>
#include <string.h>

bw_status bw_cube_create(bw_cube *cube, bw_plan *plan, const bw_raster *raster,
                         const int32_t *band_indices, int32_t bands, bw_error *error)
{
    return bw_cube_create_supplied(cube, plan, raster, band_indices, bands, (bw_supply){0}, error);
}

bw_status bw_cube_check_pixels(const bw_raster *raster, bw_error *error)
{
    if (raster->rows * raster->columns > INT32_MAX) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s is past the limit of 2^31 - 1 pixels",
                       bw_raster_name(raster, "the cube"));
    }
    return BW_OK;
}

bw_status bw_cube_create_supplied(bw_cube *cube, bw_plan *plan, const bw_raster *raster,
                                  const int32_t *band_indices, int32_t bands, bw_supply supply,
                                  bw_error *error)
{
    *cube = (bw_cube){.layout = *raster,
                      .no_data = bw_raster_no_data(raster),
                      .pixels = raster->rows * raster->columns,
                      .bands = bands};
    cube->layout.data = cube->layout.owned = NULL;
    cube->layout.name = NULL;
    cube->layout.metadata = (bw_metadata){0};
    BW_TRY(bw_cube_check_pixels(raster, error));
    BW_TRY(BW_PLAN_ARRAY(plan, cube->band_indices, bands, error));
    BW_TRY(BW_PLAN_ARRAY(plan, cube->gains, bands, error));
    BW_TRY(BW_PLAN_ARRAY(plan, cube->offsets, bands, error));
    BW_TRY(BW_PLAN_ARRAY(plan, cube->centre, bands, error));
    for (int32_t i = 0; i < bands; i++) {
        cube->band_indices[i] = band_indices[i];
        cube->gains[i] = bw_raster_gain(raster, band_indices[i]);
        cube->offsets[i] = bw_raster_offset(raster, band_indices[i]);
        if (!(fabs(cube->gains[i]) <= FLT_MAX && isfinite(cube->offsets[i]))) {
            return BW_FAIL(error, BW_ERROR_DATA, "%s: band %d has a gain or offset out of range",
                           bw_raster_name(raster, "the cube"), band_indices[i] + 1);
        }
    }
    BW_TRY(bw_plan_table(plan, band_indices, bands, sizeof(int32_t), &cube->index_buffer, error));
    BW_TRY(bw_plan_mirrored_buffer(plan, 2 * (int64_t)bands, sizeof(float), (void *)&cube->terms,
                                   &cube->term_buffer, error));
    return bw_source_create(&cube->source, plan, raster, supply, error);
}

bool bw_cube_accepts(const bw_cube *cube, const bw_raster *raster)
{
    const double no_data = bw_raster_no_data(raster);
    bool same = bw_raster_same_layout(raster, &cube->layout) &&
                (isnan(no_data) ? isnan(cube->no_data) : no_data == cube->no_data);
    for (int32_t i = 0; same && i < cube->bands; i++) {
        const int32_t band = cube->band_indices[i];
        same = bw_raster_gain(raster, band) == cube->gains[i] &&
               bw_raster_offset(raster, band) == cube->offsets[i] &&
               !bw_raster_band_is_bad(raster, band);
    }
    return same;
}

bw_status bw_cube_refuse_frame(const bw_raster *raster, bw_error *error)
{
    return BW_FAIL(error, BW_ERROR_DATA,
                   "%s differs in size, type, layout or band metadata from the cube that the "
                   "plan was made for",
                   bw_raster_name(raster, "the cube"));
}

bw_status bw_cube_check_frame(const bw_cube *cube, const bw_raster *raster, bw_error *error)
{
    BW_TRY(bw_raster_check(raster, "the cube", error));
    return bw_cube_accepts(cube, raster) ? BW_OK : bw_cube_refuse_frame(raster, error);
}

bw_status bw_cube_create_usable(bw_cube *cube, bw_plan *plan, const bw_raster *raster,
                                bw_error *error)
{
    BW_TRY(bw_raster_check(raster, "the cube", error));
    int32_t bands[BW_MAX_BANDS];
    const int32_t count = bw_raster_usable_bands(raster, bands);
    return count > 0 ? bw_cube_create(cube, plan, raster, bands, count, error)
                     : bw_cube_refuse_empty(raster, error);
}

bw_status bw_cube_refuse_empty(const bw_raster *raster, bw_error *error)
{
    return BW_FAIL(error, BW_ERROR_DATA, "%s has no valid pixel",
                   bw_raster_name(raster, "the cube"));
}

bw_status bw_cube_refuse_range(const char *name, bw_error *error)
{
    return BW_FAIL(error, BW_ERROR_DATA,
                   "%s holds values too large to square in float32: if they mark missing data, "
                   "declare them with --no-data, or store NaN",
                   name);
}

bw_status bw_cube_centre(bw_cube *cube, const double *centre, bw_error *error)
{
    return bw_cube_centre_scaled(cube, centre, 1, error);
}

bw_status bw_cube_centre_scaled(bw_cube *cube, const double *centre, double scale, bw_error *error)
{
    bw_plan *plan = cube->source.plan;
    /* The previous terms may still be on their way to the device. */
    BW_TRY(bw_context_wait(plan->context, error));
    for (int32_t i = 0; i < cube->bands; i++) {
        const double stored = (centre[i] - cube->offsets[i]) / cube->gains[i];
        cube->terms[i] = fabs(stored) <= FLT_MAX ? (float)stored : 0;
        cube->terms[cube->bands + i] = (float)(cube->gains[i] * scale);
        cube->centre[i] = cube->terms[i] * cube->gains[i] + cube->offsets[i];
    }
    return bw_plan_write(plan, cube->term_buffer, cube->terms, 2 * (int64_t)cube->bands,
                         sizeof(float), error);
}

bool bw_cube_is_too_faint(const bw_cube *cube, const double *spectrum, double squared_distance)
{
    bool near_zero = false; /* elsewhere no two samples are so close */
    for (int32_t band = 0; band < cube->bands; band++) {
        near_zero |= fabs(spectrum[band] - cube->offsets[band]) < 0x1p-10;
        if (fabs(cube->gains[band]) * BW_MAGNIFICATION > FLT_MAX) {
            return false;
        }
    }
    return near_zero && squared_distance * BW_MAGNIFICATION < 1;
}

void bw_cube_magnify(bw_cube *cube, double *spectrum, double factor)
{
    for (int32_t band = 0; band < cube->bands; band++) {
        cube->gains[band] *= factor;
        cube->offsets[band] *= factor;
        spectrum[band] *= factor;
    }
}

static int sample_kind(bw_sample_type type)
{
    switch (type) {
    case BW_FLOAT16:
    case BW_FLOAT32:
    case BW_FLOAT64: return BW_SAMPLE_FLOAT;
    case BW_INT8:
    case BW_INT16:
    case BW_INT32:
    case BW_INT64: return BW_SAMPLE_SIGNED;
    default: return BW_SAMPLE_UNSIGNED;
    }
}

bw_macros bw_cube_macros(const bw_cube *cube)
{
    const bw_raster *layout = &cube->layout;
    bw_macros macros = {""};
    bw_macros_set(&macros, "SAMPLE_BITS", 8 * cube->source.sample_size);
    bw_macros_set(&macros, "SAMPLE_KIND", sample_kind(layout->type));
    bw_macros_set(&macros, "BYTE_SWAPPED", layout->byte_swapped && cube->source.sample_size > 1);
    bw_macros_set(&macros, "HAS_NO_DATA", !isnan(cube->no_data));
    bw_macros_set(&macros, "BANDS_ADJACENT",
                  layout->band_stride == 1 && layout->bands > 1 && !cube->source.planar);
    /* Two sizes only, so that a new camera rarely means a new compilation. */
    bw_macros_set(&macros, "BAND_ROOM", cube->bands <= 1024 ? 1024 : BW_MAX_BANDS);
    return macros;
}

static uint64_t half_bits(double value)
{
    const int exponent = value == 0 ? -14 : (int)bw_max(ilogb(value), -14);
    const uint64_t size =
        ((uint64_t)(exponent + 14) << 10) + (uint64_t)ldexp(fabs(value), 10 - exponent);
    return value < 0 ? size | 0x8000 : size;
}

/* The bits of a value that the type holds exactly. Zero comes out positive. */
static uint64_t stored_bits(double value, bw_sample_type type)
{
    const float single = type == BW_FLOAT32 ? (float)value : 0;
    uint32_t word = 0;
    uint64_t bits = 0;
    if (value == 0) {
        return 0;
    }
    switch (type) {
    case BW_FLOAT16: return half_bits(value);
    case BW_FLOAT32: memcpy(&word, &single, sizeof word); return word;
    case BW_FLOAT64: memcpy(&bits, &value, sizeof bits); return bits;
    default: break;
    }
    /* The largest 64-bit integers round up to a power of two as doubles. */
    const uint64_t all = UINT64_MAX >> (64 - 8 * bw_sample_size(type));
    const uint64_t largest = sample_kind(type) == BW_SAMPLE_SIGNED ? all >> 1 : all;
    if (value >= (double)largest) {
        return largest;
    }
    return (value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value) & all;
}

bw_cube_view bw_cube_view_of(const bw_cube *cube, const bw_region *region)
{
    const bw_sample_type type = cube->layout.type;
    const uint64_t bits = isnan(cube->no_data) ? 0 : stored_bits(cube->no_data, type);
    const bool float_zero = sample_kind(type) == BW_SAMPLE_FLOAT && cube->no_data == 0;
    const uint32_t without_sign = type == BW_FLOAT16 ? 0x7fff : 0x7fffffff;
    return (bw_cube_view){.offset = region->offset,
                          .line_stride = region->line_stride,
                          .sample_stride = region->sample_stride,
                          .band_stride = region->band_stride,
                          .place = region->place,
                          .line_places = region->line_places,
                          .sample_places = region->sample_places,
                          .pixels = (int32_t)(region->lines * region->samples),
                          .samples = (int32_t)region->samples,
                          .bands = cube->bands,
                          .no_data_high = (uint32_t)(bits >> 32),
                          .no_data_low = (uint32_t)bits,
                          .no_data_mask = float_zero ? without_sign : UINT32_MAX};
}
