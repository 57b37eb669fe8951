#include "host/rasters/labels.h"

#include "host/numbers.h"
#include "host/rasters/grid.h"
#include "host/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define SHAPE "%" PRId64 " x %" PRId64 " x %" PRId64

static const char *remedy_for_shape(const bw_raster *labels, const bw_raster *partner)
{
    if (labels->rows == partner->columns && labels->columns == partner->bands) {
        return "if its bands come first, transpose it to rows x columns x bands";
    }
    return "give labels with the same rows and columns";
}

bw_status bw_labels_open(const bw_raster *raster, const char *role, const bw_raster *partner,
                         const char *partner_role, bw_labels *labels, bw_error *error)
{
    BW_TRY(bw_raster_check(raster, role, error));
    BW_TRY(bw_raster_check(partner, partner_role, error));
    *labels = (bw_labels){.raster = raster, .name = bw_raster_name(raster, role)};
    if (raster->bands != 1) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: a label map has one band, but this has %" PRId64
                       "; give a map of classes in its place, or check the order of the files",
                       labels->name, raster->bands);
    }
    if (raster->rows != partner->rows || raster->columns != partner->columns) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: a size of " SHAPE " doesn't fit %s, which is " SHAPE "; %s",
                       labels->name, raster->rows, raster->columns, raster->bands,
                       bw_raster_name(partner, partner_role), partner->rows, partner->columns,
                       partner->bands, remedy_for_shape(raster, partner));
    }
    return bw_grid_check(raster, labels->name, partner, bw_raster_name(partner, partner_role),
                         error);
}

bw_status bw_labels_read(const bw_labels *labels, int64_t first, int64_t *values, int64_t *count,
                         bw_error *error)
{
    const bw_raster *raster = labels->raster;
    const int64_t row = first / raster->columns, column = first % raster->columns;
    const double no_data = bw_raster_no_data(raster);
    double stored[BW_LABEL_RUN];
    *count = bw_min(BW_LABEL_RUN, raster->columns - column);
    bw_raster_read_run(raster, bw_raster_index(raster, row, column, 0), raster->column_stride,
                       *count, stored);
    for (int64_t i = 0; i < *count; i++) {
        const double value = stored[i];
        if (!isfinite(value) || value == no_data || (value == 0 && !labels->zero_is_class)) {
            values[i] = BW_UNLABELLED;
        } else if (value >= INT32_MIN && value <= INT32_MAX && value == (int32_t)value) {
            values[i] = (int32_t)value;
        } else {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: %.10g at row %" PRId64 ", column %" PRId64 " is not a label; %s",
                           labels->name, value, row, column + i,
                           value == floor(value)
                               ? "labels fit 32 bits, so declare it as no-data or make it 0"
                               : "labels are whole numbers, so resample by nearest neighbour");
        }
    }
    return BW_OK;
}

bw_status bw_legend_describe(const bw_raster *raster, bw_class *target, bw_arena **arena,
                             bw_error *error)
{
    const bw_class *entry = bw_legend_find(&raster->metadata, target->label);
    if (entry && entry->has_colour && !target->has_colour) {
        target->has_colour = true;
        memcpy(target->colour, entry->colour, sizeof target->colour);
    }
    if (entry && entry->name && !target->name) {
        target->name = bw_arena_format(arena, "%s", entry->name);
        return target->name ? BW_OK : BW_FAIL_MEMORY(error);
    }
    return BW_OK;
}

/* NULL unless just one class has the name, since some legends fill their gaps with one word. */
static const bw_class *sole_class_named(const bw_metadata *legend, const char *name)
{
    const bw_class *found = NULL;
    int32_t count = 0;
    for (int32_t i = 0; name && i < legend->class_count; i++) {
        if (legend->classes[i].label && bw_same_text(legend->classes[i].name, name)) {
            found = &legend->classes[i];
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

bw_status bw_legends_check(const bw_raster *one, const char *name, const bw_raster *other,
                           const char *other_name, bw_error *error)
{
    for (int32_t i = 0; i < one->metadata.class_count; i++) {
        const bw_class *own = &one->metadata.classes[i];
        const bw_class *twin = sole_class_named(&other->metadata, own->name);
        if (twin && twin->label != own->label &&
            sole_class_named(&one->metadata, own->name) == own) {
            return BW_FAIL(
                error, BW_ERROR_DATA,
                "%s: '%s' is %d here, but %d in %s; number the classes alike, or if only "
                "the names are wrong, give the right ones with --palette",
                name, own->name, own->label, twin->label, other_name);
        }
    }
    return BW_OK;
}

int32_t bw_label_set_index(const bw_label_set *set, int32_t label)
{
    int32_t low = 0, high = set->count;
    while (low < high) {
        const int32_t middle = (low + high) / 2;
        if (set->labels[middle] < label) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool bw_label_set_add(bw_label_set *set, int32_t label)
{
    const int32_t index = bw_label_set_index(set, label);
    if (index < set->count && set->labels[index] == label) {
        return true;
    }
    if (set->count == set->capacity) {
        return false;
    }
    memmove(set->labels + index + 1, set->labels + index,
            (size_t)(set->count - index) * sizeof label);
    set->labels[index] = label;
    set->count++;
    return true;
}
