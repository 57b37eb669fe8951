/* Most maps are bytes, whose pairs can be counted without reading each as a label. */
#include "host/numbers.h"
#include "host/rasters/paging.h"
#include "src/hyperspectral/compare/tally.h"

/* Neighbours count in different copies of the table, so that one doesn't wait for the other. */
enum { COPIES = 4 };

static bool has_rows_of_bytes(const bw_raster *raster)
{
    return raster->type == BW_UINT8 && (raster->column_stride == 1 || raster->columns == 1);
}

static const uint8_t *row_of(const bw_raster *raster, int64_t row)
{
    bw_raster_note_row(raster);
    return (const uint8_t *)raster->data + row * raster->row_stride;
}

static uint8_t highest_of(const bw_raster *raster)
{
    uint8_t highest = 0;
    for (int64_t row = 0; row < raster->rows; row++) {
        const uint8_t *bytes = row_of(raster, row);
        for (int64_t i = 0; i < raster->columns; i++) {
            highest = bytes[i] > highest ? bytes[i] : highest;
        }
    }
    return highest;
}

static void count_row(const uint8_t *restrict actual, const uint8_t *restrict predicted,
                      int64_t count, int64_t side, uint32_t *restrict counts)
{
    int64_t first = 0;
    for (; first + COPIES <= count; first += COPIES) {
        for (int64_t i = 0; i < COPIES; i++) {
            counts[(actual[first + i] * side + predicted[first + i]) * COPIES + i]++;
        }
    }
    for (; first < count; first++) {
        counts[(actual[first] * side + predicted[first]) * COPIES]++;
    }
}

static bw_status read_as_labels(bw_labels labels, int32_t side, int64_t *values, bw_error *error)
{
    uint8_t bytes[UINT8_MAX + 1];
    for (int32_t i = 0; i < side; i++) {
        bytes[i] = (uint8_t)i;
    }
    bw_raster row = bw_raster_view(bytes, BW_UINT8, 1, side, 1, BW_BIP);
    row.metadata = labels.raster->metadata;
    labels.raster = &row;
    return bw_labels_read(&labels, 0, values, &(int64_t){0}, error);
}

bw_status bw_byte_pairs_count(const bw_label_pair *pair, bw_byte_pairs *bytes, bw_arena **arena,
                              bw_error *error)
{
    const bw_raster *map = pair->map.raster, *truth = pair->truth.raster;
    bytes->counts = NULL;
    if (!has_rows_of_bytes(map) || !has_rows_of_bytes(truth)) {
        return BW_OK;
    }
    const int64_t side = bytes->side = (int32_t)bw_max(highest_of(map), highest_of(truth)) + 1;
    uint32_t *counts = bytes->counts = bw_arena_zeroed(arena, side * side * COPIES, sizeof *counts);
    if (!counts) {
        return BW_FAIL_MEMORY(error);
    }
    for (int64_t row = 0; row < map->rows; row++) {
        count_row(row_of(truth, row), row_of(map, row), map->columns, side, counts);
    }
    for (int64_t cell = 0; cell < side * side; cell++) {
        uint32_t sum = 0;
        for (int64_t i = 0; i < COPIES; i++) {
            sum += counts[cell * COPIES + i];
        }
        counts[cell] = sum;
    }
    BW_TRY(read_as_labels(pair->truth, bytes->side, bytes->actual, error));
    return read_as_labels(pair->map, bytes->side, bytes->predicted, error);
}
