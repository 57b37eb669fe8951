#include "host/rasters/raster.h"

#include "host/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    size_t size;
} sample_types[] = {
    [BW_UINT8] = {"uint8", 1},     [BW_INT8] = {"int8", 1},       [BW_UINT16] = {"uint16", 2},
    [BW_INT16] = {"int16", 2},     [BW_UINT32] = {"uint32", 4},   [BW_INT32] = {"int32", 4},
    [BW_UINT64] = {"uint64", 8},   [BW_INT64] = {"int64", 8},     [BW_FLOAT16] = {"float16", 2},
    [BW_FLOAT32] = {"float32", 4}, [BW_FLOAT64] = {"float64", 8},
};

static bool is_sample_type(bw_sample_type type)
{
    return (unsigned)type < (unsigned)BW_COUNT(sample_types);
}

size_t bw_sample_size(bw_sample_type type)
{
    return is_sample_type(type) ? sample_types[type].size : 0;
}

const char *bw_sample_type_name(bw_sample_type type)
{
    return is_sample_type(type) ? sample_types[type].name : "unknown";
}

/* Wraps rather than overflows: such a size is refused when the raster is used. */
static int64_t product(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

bw_raster bw_raster_view(void *data, bw_sample_type type, int64_t rows, int64_t columns,
                         int64_t bands, bw_interleave interleave)
{
    const int64_t plane = product(rows, columns), line = product(columns, bands);
    const int64_t strides[][3] = {
        [BW_BIP] = {line, bands, 1},
        [BW_BIL] = {line, 1, columns},
        [BW_BSQ] = {columns, 1, plane},
        [BW_COLUMN_MAJOR] = {1, rows, plane},
    };
    static const int64_t refused[3] = {-1, -1, -1};
    const int64_t *stride = (unsigned)interleave <= BW_COLUMN_MAJOR ? strides[interleave] : refused;
    return (bw_raster){.data = data,
                       .type = type,
                       .rows = rows,
                       .columns = columns,
                       .bands = bands,
                       .row_stride = stride[0],
                       .column_stride = stride[1],
                       .band_stride = stride[2]};
}

bw_status bw_raster_create(bw_sample_type type, int64_t rows, int64_t columns, int64_t bands,
                           bw_interleave interleave, bw_raster *raster, bw_error *error)
{
    *raster = (bw_raster){0};
    BW_TRY(bw_raster_check_size("the new raster", rows, columns, bands, error));
    if (!is_sample_type(type) || (unsigned)interleave > BW_COLUMN_MAJOR) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "the new raster: unknown type or interleave");
    }
    bw_arena *owned = NULL;
    void *data = bw_arena_bulk(&owned, rows * columns * bands, bw_sample_size(type));
    if (!data) {
        return BW_FAIL_MEMORY(error);
    }
    *raster = bw_raster_view(data, type, rows, columns, bands, interleave);
    raster->owned = owned;
    return BW_OK;
}

void bw_raster_release(bw_raster *raster)
{
    if (raster) {
        bw_arena_release(&raster->owned);
        *raster = (bw_raster){0};
    }
}

bw_interleave bw_raster_interleave(const bw_raster *raster)
{
    if (raster->rows > 1 && raster->columns > 1 && raster->row_stride < raster->column_stride) {
        return BW_COLUMN_MAJOR;
    }
    if (raster->bands == 1 || raster->band_stride >= raster->row_stride) {
        return BW_BSQ;
    }
    return raster->band_stride <= raster->column_stride ? BW_BIP : BW_BIL;
}

const char *bw_raster_interleave_name(const bw_raster *raster)
{
    static const char *const names[] = {
        [BW_BIP] = "bip", [BW_BIL] = "bil", [BW_BSQ] = "bsq", [BW_COLUMN_MAJOR] = "column-major"};
    return names[bw_raster_interleave(raster)];
}

const char *bw_raster_name(const bw_raster *raster, const char *role)
{
    return raster->name ? raster->name : role;
}

bw_status bw_raster_check_size(const char *name, int64_t rows, int64_t columns, int64_t bands,
                               bw_error *error)
{
    const char *fault = NULL;
    if (rows < 1 || columns < 1 || bands < 1) {
        fault = "holds no samples";
    } else if (bands > BW_MAX_BANDS) {
        fault = "is past the limit of 4096 bands (is it stored as rows x columns x bands?)";
    } else if (rows > BW_MAX_SIDE || columns > BW_MAX_SIDE ||
               rows * columns > BW_MAX_SAMPLES / bands) {
        fault = "is past the limit of 2^31 - 1 rows or columns and 2^40 samples";
    }
    if (fault) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: a size of %" PRId64 " x %" PRId64 " x %" PRId64 " %s", name, rows,
                       columns, bands, fault);
    }
    return BW_OK;
}

static bool stride_is_possible(int64_t stride, int64_t extent)
{
    return stride >= 0 && stride <= (INT64_MAX >> 6) / extent;
}

bw_status bw_raster_check(const bw_raster *raster, const char *role, bw_error *error)
{
    if (!raster || !raster->data) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "%s has no data", role);
    }
    const char *name = bw_raster_name(raster, role);
    BW_TRY(bw_raster_check_size(name, raster->rows, raster->columns, raster->bands, error));
    if (!is_sample_type(raster->type)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "%s: unknown sample type", name);
    }
    if ((uintptr_t)raster->data % sample_types[raster->type].size != 0) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "%s: the data is not aligned for %s", name,
                       bw_sample_type_name(raster->type));
    }
    if (!stride_is_possible(raster->row_stride, raster->rows) ||
        !stride_is_possible(raster->column_stride, raster->columns) ||
        !stride_is_possible(raster->band_stride, raster->bands)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "%s: a stride is negative or too large", name);
    }
    return BW_OK;
}

bool bw_raster_same_layout(const bw_raster *a, const bw_raster *b)
{
    return a->type == b->type && a->byte_swapped == b->byte_swapped && a->rows == b->rows &&
           a->columns == b->columns && a->bands == b->bands && a->row_stride == b->row_stride &&
           a->column_stride == b->column_stride && a->band_stride == b->band_stride;
}

/* Cameras drift between calibrations, so a band may be off by half the way to its neighbour. */
bool bw_raster_band_is_at(const bw_raster *raster, int32_t band, double wavelength)
{
    const double *own = raster->metadata.wavelengths;
    const double before = band > 0 ? fabs(own[band] - own[band - 1]) : INFINITY;
    const double after = band + 1 < raster->bands ? fabs(own[band + 1] - own[band]) : INFINITY;
    return fabs(own[band] - wavelength) <= fmax(fmin(0.5 * fmin(before, after), 10), 1);
}

bw_sample_type bw_label_type(int64_t least, int64_t greatest)
{
    return least < 0 || greatest > UINT16_MAX ? BW_INT32
           : greatest > UINT8_MAX             ? BW_UINT16
                                              : BW_UINT8;
}

const bw_class *bw_legend_find(const bw_metadata *metadata, int32_t label)
{
    for (int32_t i = 0; i < metadata->class_count; i++) {
        if (metadata->classes[i].label == label) {
            return &metadata->classes[i];
        }
    }
    return NULL;
}

bw_status bw_raster_copy_georeference(bw_raster *target, const bw_raster *source, bw_error *error)
{
    const bw_georeference *from = &source->metadata.georeference;
    bw_georeference *to = &target->metadata.georeference;
    *to = *from;
    const bool copied =
        bw_arena_keep_text(&target->owned, from->map_info, &to->map_info) &&
        bw_arena_keep_text(&target->owned, from->projection_info, &to->projection_info) &&
        bw_arena_keep_text(&target->owned, from->coordinate_system, &to->coordinate_system);
    return copied ? BW_OK : BW_FAIL_MEMORY(error);
}
