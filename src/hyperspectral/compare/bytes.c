/* Most maps hold only values that fit a byte, whose pairs can be counted without reading each as a
 * label. Each worker has a table that grows with the highest byte that it meets. */
#include "host/numbers.h"
#include "host/rasters/paging.h"
#include "host/tasks.h"
#include "src/hyperspectral/compare/tally.h"
#include "src/linear/vectors.h"

enum { RUN = 2048, TASK_PIXELS = 32 * RUN, PIXELS_PER_WORKER = 4 * TASK_PIXELS, MOST_WORKERS = 8 };
/* Neighbours count in different copies of the table, so that one doesn't wait for the other. */
enum { MOST_COPIES = 8 };
/* Searching a larger table costs more than reading the pixels as labels. */
enum { MOST_CELLS_PER_PIXEL = 16 };

typedef struct table {
    uint32_t *counts; /* copies × side × side; to free() */
    int32_t side, copies;
} table;

typedef struct counting {
    bw_raster maps[2]; /* the truth and the map, as rows that are as long as their strides allow */
    int64_t pixels;
    table tables[MOST_WORKERS];
    atomic_bool unfit, out_of_memory;
} counting;

static void absorb(const table *sum, const table *part)
{
    const uint32_t *restrict line = part->counts;
    for (int32_t copy = 0; copy < part->copies; copy++) {
        /* Tables of one side are added as one line, which runs on vectors. */
        const int64_t lines = sum->side == part->side ? 1 : part->side;
        const int64_t length = (int64_t)part->side * part->side / lines;
        for (int64_t row = 0; row < lines; row++, line += length) {
            uint32_t *restrict total = sum->counts + row * sum->side;
            for (int64_t i = 0; i < length; i++) {
                total[i] += line[i];
            }
        }
    }
}

static bool grow(counting *self, table *own, int32_t side)
{
    const int64_t cells = (int64_t)side * side;
    if (cells > self->pixels * MOST_CELLS_PER_PIXEL) {
        self->unfit = true;
        return false;
    }
    table larger = {.side = side, .copies = MOST_COPIES};
    while (larger.copies > 1 && larger.copies * cells > bw_min(2 * self->pixels, UINT16_MAX + 1)) {
        larger.copies /= 2;
    }
    larger.counts = calloc((size_t)(larger.copies * cells), sizeof *larger.counts);
    if (!larger.counts) {
        self->out_of_memory = true;
        return false;
    }
    absorb(&larger, own);
    free(own->counts);
    *own = larger;
    return true;
}

#define NARROW_EACH(type, stride)                                                                  \
    for (int64_t i = 0; i < count; i++) {                                                          \
        const type value = ((const type *)raster->data)[first + i * (stride)], most = UINT8_MAX;   \
        room[i] = (uint8_t)(value >= 1 && value <= most ? value : 0);                              \
        changed |= (type)room[i] != value;                                                         \
    }                                                                                              \
    break
#define NARROW(type)                                                                               \
    if (stride == 1) { /* so plain that it runs on vectors */                                      \
        NARROW_EACH(type, 1);                                                                      \
    }                                                                                              \
    NARROW_EACH(type, stride)

/* NULL if a sample is no byte. A negative integer is read as a large one. */
BW_WIDE static const uint8_t *bytes_of(const bw_raster *raster, int64_t first, int64_t count,
                                       uint8_t *restrict room)
{
    const int64_t stride = raster->column_stride;
    int changed = 0;
    switch (raster->type) {
    case BW_UINT8:
    case BW_INT8:
        if (stride == 1) {
            return (const uint8_t *)raster->data + first;
        }
        NARROW_EACH(uint8_t, stride);
    case BW_UINT16:
    case BW_INT16: NARROW(uint16_t);
    case BW_UINT32:
    case BW_INT32: NARROW(uint32_t);
    case BW_UINT64:
    case BW_INT64: NARROW(uint64_t);
    case BW_FLOAT32: NARROW(float);
    case BW_FLOAT64: NARROW(double);
    case BW_FLOAT16: return NULL;
    }
    return changed ? NULL : room;
}

BW_WIDE static uint8_t highest_of(const uint8_t *one, const uint8_t *other, int64_t count)
{
    uint8_t highest = 0;
    for (int64_t i = 0; i < count; i++) {
        const uint8_t higher = one[i] > other[i] ? one[i] : other[i];
        highest = higher > highest ? higher : highest;
    }
    return highest;
}

/* The cells are found on vectors, which leaves a pixel one load and one increment. */
BW_WIDE static void count_run(const uint8_t *actual, const uint8_t *predicted, int32_t count,
                              table own)
{
    const uint16_t side = (uint16_t)own.side, last_copy = (uint16_t)(own.copies - 1);
    uint16_t cells[RUN], place = 0;
    for (int32_t i = 0; i < count; i++, place++) {
        const uint16_t row = (uint16_t)((place & last_copy) * side + actual[i]);
        cells[i] = (uint16_t)(row * side + predicted[i]);
    }
    int32_t first = 0;
    for (; first + MOST_COPIES <= count; first += MOST_COPIES) {
        for (int32_t i = 0; i < MOST_COPIES; i++) {
            own.counts[cells[first + i]]++;
        }
    }
    for (; first < count; first++) {
        own.counts[cells[first]]++;
    }
}

static void count_task(void *shared, int32_t task, int32_t worker)
{
    counting *self = shared;
    table *own = &self->tables[worker];
    const int64_t columns = self->maps[0].columns, start = (int64_t)task * TASK_PIXELS;
    const int64_t end = bw_min(start + TASK_PIXELS, self->pixels);
    int64_t row = start / columns, column = start % columns;
    for (int64_t pixel = start; pixel < end && !self->unfit && !self->out_of_memory;) {
        const int64_t count = bw_min(bw_min(RUN, end - pixel), columns - column);
        uint8_t room[2][RUN];
        const uint8_t *bytes[2];
        for (int i = 0; i < 2; i++) {
            const bw_raster *map = &self->maps[i];
            bw_raster_note_touches(map, 1 + count * map->column_stride / 16384);
            bytes[i] = bytes_of(map, bw_raster_index(map, row, column, 0), count, room[i]);
        }
        if (!bytes[0] || !bytes[1]) {
            self->unfit = true;
            return;
        }
        const int32_t side = highest_of(bytes[0], bytes[1], count) + 1;
        if (side <= own->side || grow(self, own, side)) {
            count_run(bytes[0], bytes[1], (int32_t)count, *own);
        }
        pixel += count;
        column = column + count < columns ? column + count : 0;
        row += column == 0;
    }
}

/* Pixels may be counted in any order. */
static void lengthen_rows(bw_raster maps[2])
{
    const bool turn = maps[0].columns == 1 ||
                      (bw_raster_lies_by_columns(&maps[0]) && bw_raster_lies_by_columns(&maps[1]));
    bool join = true;
    for (bw_raster *map = maps; map < maps + 2; map++) {
        if (turn) {
            const int64_t rows = map->rows, row_stride = map->row_stride;
            map->rows = map->columns;
            map->row_stride = map->column_stride;
            map->columns = rows;
            map->column_stride = row_stride;
        }
        join &= map->row_stride == map->columns * map->column_stride;
    }
    for (bw_raster *map = maps; join && map < maps + 2; map++) {
        map->columns *= map->rows;
        map->rows = 1;
    }
}

static bw_status read_as_labels(bw_labels labels, int32_t side, int64_t *values, bw_error *error)
{
    uint8_t bytes[UINT8_MAX + 1];
    for (int32_t i = 0; i < side; i++) {
        bytes[i] = (uint8_t)i;
    }
    const bw_sample_type type = labels.raster->type == BW_INT8 ? BW_INT8 : BW_UINT8;
    bw_raster row = bw_raster_view(bytes, type, 1, side, 1, BW_BIP);
    row.metadata.no_data = bw_raster_no_data(labels.raster);
    row.metadata.has_no_data = true;
    labels.raster = &row;
    return bw_labels_read(&labels, 0, values, &(int64_t){0}, error);
}

static bw_status sum_tables(const counting *self, const bw_label_pair *pair, bw_byte_pairs *bytes,
                            bw_arena **arena, bw_error *error)
{
    table sum = {.copies = 1};
    for (int32_t i = 0; i < MOST_WORKERS; i++) {
        sum.side = (int32_t)bw_max(sum.side, self->tables[i].side);
    }
    if (!self->out_of_memory) {
        sum.counts = bw_arena_zeroed(arena, (int64_t)sum.side * sum.side, sizeof *sum.counts);
    }
    if (!sum.counts) {
        return BW_FAIL_MEMORY(error);
    }
    for (int32_t i = 0; i < MOST_WORKERS; i++) {
        absorb(&sum, &self->tables[i]);
    }
    bytes->counts = sum.counts;
    bytes->side = sum.side;
    BW_TRY(read_as_labels(pair->truth, sum.side, bytes->actual, error));
    return read_as_labels(pair->map, sum.side, bytes->predicted, error);
}

bw_status bw_byte_pairs_count(const bw_label_pair *pair, int32_t threads, bw_byte_pairs *bytes,
                              bw_arena **arena, bw_error *error)
{
    const bw_raster *map = pair->map.raster, *truth = pair->truth.raster;
    counting self = {{*truth, *map}, .pixels = map->rows * map->columns};
    bytes->counts = NULL;
    if (self.pixels > UINT32_MAX || map->byte_swapped || truth->byte_swapped) {
        return BW_OK;
    }
    lengthen_rows(self.maps);
    const int64_t useful = bw_min(self.pixels / PIXELS_PER_WORKER, MOST_WORKERS);
    const bw_tasks tasks = {count_task, &self, (int32_t)bw_divide_up(self.pixels, TASK_PIXELS),
                            .workers =
                                useful > 1 ? (int32_t)bw_min(useful, bw_usable_cores(threads)) : 1};
    bw_status status = bw_tasks_run(NULL, NULL, &tasks, error);
    if (status == BW_OK && (self.out_of_memory || !self.unfit)) {
        status = sum_tables(&self, pair, bytes, arena, error);
    }
    for (int32_t i = 0; i < MOST_WORKERS; i++) {
        free(self.tables[i].counts);
    }
    return status;
}
