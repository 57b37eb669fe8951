#include "src/hyperspectral/calibrate/lighting.h"

#include "host/context.h"
#include "host/rasters/walk.h"
#include "src/hyperspectral/calibrate/placement.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { RUN = 512, STRIP_FLOATS = 1 << 20, BUFFER_FLOATS = 1 << 23 };

/* Some samples of a band, along a row or down a column. */
typedef struct stretch {
    int64_t row, column, count;
    int32_t band;
    bool down;
} stretch;

/* Gives values after gain and offset, NaN for invalid ones. `peak` may be NULL. */
static void read_values(const bw_raster *raster, stretch part, double saturation, bw_peak *peak,
                        double *values)
{
    bw_raster_read_run(raster, bw_raster_index(raster, part.row, part.column, part.band),
                       part.down ? raster->row_stride : raster->column_stride, part.count, values);
    const double no_data = bw_raster_no_data(raster);
    const double gain = bw_raster_gain(raster, part.band);
    const double offset = bw_raster_offset(raster, part.band);
    bw_peak seen = peak ? *peak : (bw_peak){INFINITY, 0};
    for (int64_t i = 0; i < part.count; i++) {
        const bool measured = fabs(values[i]) <= FLT_MAX && values[i] != no_data;
        const double limited = values[i] < saturation ? values[i] : saturation;
        if (measured && limited >= seen.value) {
            seen = (bw_peak){limited, limited == seen.value ? seen.count + 1 : 1};
        }
        values[i] = measured && limited < saturation ? values[i] * gain + offset : NAN;
    }
    if (peak) {
        *peak = seen;
    }
}

/* Means are bands × columns. Invalid samples are left out of them. */
static void add_rows(const bw_reference *reference, const bw_raster *raster, double saturation,
                     double *means, int32_t *counts)
{
    double values[RUN];
    for (int64_t row = 0; row < raster->rows; row++) {
        for (int32_t band = 0; band < raster->bands; band++) {
            for (int64_t column = 0; column < raster->columns; column += RUN) {
                const stretch part = {row, column, bw_min(RUN, raster->columns - column), band,
                                      false};
                const int64_t first = band * raster->columns + column;
                read_values(raster, part, saturation, &reference->peaks[band], values);
                for (int64_t i = 0; i < part.count; i++) {
                    means[first + i] += isnan(values[i]) ? 0 : values[i];
                    counts[first + i] += !isnan(values[i]);
                }
            }
        }
    }
}

static bw_status average_rows(const bw_reference *reference, double saturation, double *means,
                              int32_t *counts, bw_arena **arena, bw_error *error)
{
    const bw_raster *raster = &reference->view;
    bw_walk walk;
    BW_TRY(bw_walk_open(&walk, raster, bw_walk_strips(raster, false), arena, error));
    while (bw_walk_read(&walk)) {
        add_rows(reference, &walk.block, saturation, means, counts);
    }
    for (int64_t i = 0; i < raster->bands * raster->columns; i++) {
        means[i] = counts[i] ? means[i] / counts[i] : NAN;
    }
    return BW_OK;
}

static bool has_gains(const bw_raster *raster)
{
    return raster->metadata.gains || raster->metadata.offsets;
}

static bw_status open_reference(bw_reference *reference, const bw_raster *raster, int64_t column,
                                const bw_raster *capture, double saturation, bw_arena **arena,
                                bw_error *error)
{
    *reference =
        (bw_reference){.view = *raster,
                       .averaged = raster->rows != capture->rows,
                       .band_samples = raster->rows * capture->columns,
                       .peaks = bw_arena_zeroed(arena, raster->bands, sizeof *reference->peaks)};
    reference->has_counts = (raster->type == BW_UINT8 || raster->type == BW_UINT16) &&
                            !has_gains(raster) && (!reference->averaged || raster->rows == 1);
    bw_raster *view = &reference->view;
    view->data = (char *)raster->data +
                 column * raster->column_stride * (int64_t)bw_sample_size(raster->type);
    view->columns = capture->columns;
    const int64_t size = reference->averaged ? view->columns * view->bands : 0;
    double *means = bw_arena_zeroed(arena, size, sizeof *means);
    int32_t *counts = bw_arena_zeroed(arena, size, sizeof *counts);
    if (!reference->peaks || !means || !counts) {
        return BW_FAIL_MEMORY(error);
    }
    if (reference->averaged) {
        BW_TRY(average_rows(reference, saturation, means, counts, arena, error));
        *view =
            bw_raster_view(means, BW_FLOAT64, capture->rows, view->columns, view->bands, BW_BIL);
        view->row_stride = 0;
        view->metadata.bad_bands = raster->metadata.bad_bands;
    }
    return BW_OK;
}

bw_status bw_lighting_open(bw_lighting *lighting, const bw_references *references,
                           const bw_raster *capture, double saturation, bw_arena **arena,
                           bw_error *error)
{
    const bw_raster *white = references->white, *dark = references->dark;
    *lighting = (bw_lighting){.given = white || dark,
                              .saturation = saturation > 0 ? (float)saturation : INFINITY};
    if (!lighting->given) {
        return BW_OK;
    }
    if (!white || !dark) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "reflectance needs both a white and a dark reference");
    }
    static const char white_role[] = "the white reference", dark_role[] = "the dark reference";
    int64_t white_column = 0, dark_column = 0;
    BW_TRY(bw_raster_check(white, white_role, error));
    BW_TRY(bw_raster_check(dark, dark_role, error));
    BW_TRY(bw_reference_place(references, white, white_role, capture, &white_column, error));
    BW_TRY(bw_reference_place(references, dark, dark_role, capture, &dark_column, error));
    lighting->georeferenced =
        !references->has_column_offset && bw_max(white->columns, dark->columns) > capture->columns;
    BW_TRY(open_reference(&lighting->white, white, white_column, capture, lighting->saturation,
                          arena, error));
    return open_reference(&lighting->dark, dark, dark_column, capture, lighting->saturation, arena,
                          error);
}

static void read_reference(const bw_lighting *lighting, const bw_reference *reference, stretch part,
                           bool counting, double *values)
{
    read_values(&reference->view, part, reference->averaged ? INFINITY : lighting->saturation,
                counting && !reference->averaged ? &reference->peaks[part.band] : NULL, values);
}

/* Without references, white is 1 and dark is 0. */
static void read_both(const bw_lighting *lighting, stretch part, bool counting, double *white,
                      double *dark)
{
    if (lighting->given) {
        read_reference(lighting, &lighting->white, part, counting, white);
        read_reference(lighting, &lighting->dark, part, counting, dark);
        return;
    }
    for (int64_t i = 0; i < part.count; i++) {
        white[i] = 1;
        dark[i] = 0;
    }
}

static bool varies_by_row(const bw_lighting *lighting)
{
    return lighting->given && !(lighting->white.averaged && lighting->dark.averaged);
}

bool bw_lighting_reaches(const bw_lighting *lighting, int32_t band)
{
    if (!lighting->given) {
        return true;
    }
    const bw_raster *view = &lighting->white.view;
    if (bw_raster_band_is_bad(view, band) || bw_raster_band_is_bad(&lighting->dark.view, band)) {
        return false;
    }
    const int64_t pixels = view->columns * (varies_by_row(lighting) ? view->rows : 1);
    for (int64_t pixel = 0; pixel < pixels; pixel++) {
        const stretch part = {pixel / view->columns, pixel % view->columns, 1, band, false};
        double white = 0, dark = 0;
        read_both(lighting, part, false, &white, &dark);
        if (white > dark) {
            return true;
        }
    }
    return false;
}

typedef struct table_writer {
    bw_lighting lighting; /* of the lines in hand */
    const bw_raster *capture;
    const bw_cube *cube;
    int64_t lines, samples; /* 1 where the references don't vary */
    bw_table_strides strides;
    bool packed;
    int64_t unlit;
    int64_t strip_lines;
    bw_walk white, dark;
    bw_arena *scratch;
} table_writer;

/* One band of one of the lines in hand. */
static void fill_band(table_writer *writer, int64_t line, int32_t band, float *row)
{
    const bool down = writer->cube->source.transposed;
    const double stated_gain = bw_raster_gain(writer->capture, band);
    /* The table can't divide by a gain of 0, but one that is tiny has the same effect. */
    const double gain = stated_gain != 0 ? stated_gain : 0x1p-80;
    const double offset = bw_raster_offset(writer->capture, band);
    double white[RUN], dark[RUN];
    for (int64_t first = 0; first < writer->samples; first += RUN) {
        const stretch part = {down ? first : line, down ? line : first,
                              bw_min(RUN, writer->samples - first), band, down};
        read_both(&writer->lighting, part, true, white, dark);
        for (int64_t i = 0; i < part.count; i++) {
            float *entry =
                row + (first + i) / BW_TABLE_SAMPLES * writer->strides.block + i % BW_TABLE_SAMPLES;
            const bool lit = white[i] > dark[i];
            if (writer->packed) {
                const uint32_t word =
                    lit ? (uint32_t)(white[i] - dark[i]) << 16 | (uint32_t)dark[i] : 0;
                memcpy(entry, &word, sizeof word);
            } else {
                entry[0] = (float)((dark[i] - offset) / gain);
                entry[BW_TABLE_SAMPLES] = lit ? (float)(gain / (white[i] - dark[i])) : NAN;
            }
            writer->unlit += !lit;
        }
    }
    for (int64_t i = 1; writer->samples == 1 && i < BW_TABLE_SAMPLES; i++) {
        for (int64_t half = 0; half < writer->strides.block; half += BW_TABLE_SAMPLES) {
            memcpy(row + half + i, row + half, sizeof *row);
        }
    }
}

static bw_rectangle rectangle_of(const table_writer *writer, int64_t first, int64_t lines)
{
    return writer->cube->source.transposed ? (bw_rectangle){0, first, writer->samples, lines}
                                           : (bw_rectangle){first, 0, lines, writer->samples};
}

static void fill_strip(table_writer *writer, int64_t first, int64_t lines, float *strip)
{
    if (writer->lighting.given) {
        bw_walk_read_at(&writer->white, rectangle_of(writer, first, lines));
        bw_walk_read_at(&writer->dark, rectangle_of(writer, first, lines));
        writer->lighting.white.view = writer->white.block;
        writer->lighting.dark.view = writer->dark.block;
    }
    for (int64_t line = 0; line < lines; line++) {
        for (int64_t i = 0; i < writer->cube->bands; i++) {
            fill_band(writer, line, writer->cube->band_indices[i],
                      strip + line * writer->strides.line + i * writer->strides.band);
        }
    }
}

static bw_status keep_strip(bw_context *context, const bw_reflectance_table *table, size_t offset,
                            float *strip, size_t bytes, bw_error *error)
{
    if (table->host.data) {
        char *place = memcpy((char *)table->host.data + offset, strip, bytes);
        bw_raster_rest_bytes(&table->host, place, (int64_t)bytes);
        return BW_OK;
    }
    const bw_copy copy = {strip, table->buffer, true, offset, bytes, 1, bytes, bytes};
    BW_TRY(context->backend->copy(context->device, BW_QUEUE_COMPUTE, &copy, error));
    return bw_context_wait(context, error);
}

/* A few lines at a time, since full-size references make a table that is larger than the cube. */
static bw_status write_table(table_writer *writer, const bw_reflectance_table *table,
                             bw_error *error)
{
    bw_context *context = writer->cube->source.plan->context;
    const size_t line_bytes = (size_t)writer->strides.line * sizeof(float);
    float *strip = bw_arena_zeroed(&writer->scratch, writer->strip_lines, line_bytes);
    if (!strip) {
        return BW_FAIL_MEMORY(error);
    }
    if (writer->lighting.given) {
        const bw_rectangle most = rectangle_of(writer, 0, writer->strip_lines);
        const bw_block_size size = {most.rows, most.columns};
        BW_TRY(bw_walk_open(&writer->white, &writer->lighting.white.view, size, &writer->scratch,
                            error));
        BW_TRY(bw_walk_open(&writer->dark, &writer->lighting.dark.view, size, &writer->scratch,
                            error));
    }
    for (int64_t first = 0; first < writer->lines; first += writer->strip_lines) {
        const int64_t lines = bw_min(writer->strip_lines, writer->lines - first);
        BW_TRY(bw_progress_report(context, "reading the references",
                                  (double)first / (double)writer->lines, error));
        fill_strip(writer, first, lines, strip);
        BW_TRY(keep_strip(context, table, (size_t)first * line_bytes, strip,
                          (size_t)lines * line_bytes, error));
    }
    return BW_OK;
}

/* A table that would take over a quarter of the device's room stays on the host. */
static bw_status place_table(const table_writer *writer, bw_reflectance_table *table,
                             bw_error *error)
{
    bw_plan *plan = writer->cube->source.plan;
    const int64_t room =
        bw_min(plan->context->info.max_allocation, bw_context_room(plan->context) / 4);
    const int64_t line = writer->strides.line, fitting = room / (int64_t)sizeof(float) / line;
    table->buffer_lines = writer->lines;
    if (writer->lines > bw_max(fitting, 1)) {
        table->buffer_lines = bw_clamp(bw_min(fitting / 2, BUFFER_FLOATS / line), 1, writer->lines);
        table->host = bw_raster_view(NULL, BW_FLOAT32, writer->lines, line, 1, BW_BSQ);
        BW_TRY(bw_plan_raster(plan, &table->host, error));
    }
    return bw_plan_buffer(plan, table->buffer_lines * line, sizeof(float), &table->buffer, error);
}

bw_status bw_lighting_table(const bw_lighting *lighting, const bw_raster *capture,
                            const bw_cube *cube, bw_reflectance_table *table, int64_t *unlit,
                            bw_error *error)
{
    const bool down = cube->source.transposed;
    const int64_t rows = varies_by_row(lighting) ? capture->rows : 1;
    const int64_t columns = lighting->given ? capture->columns : 1;
    table_writer writer = {*lighting, capture, cube, .lines = down ? columns : rows,
                           .samples = down ? rows : columns};
    bw_table_strides *strides = &writer.strides;
    writer.packed = lighting->white.has_counts && lighting->dark.has_counts && !has_gains(capture);
    strides->block = writer.packed ? BW_TABLE_SAMPLES : BW_TABLE_BLOCK;
    strides->band = bw_divide_up(writer.samples, BW_TABLE_SAMPLES) * strides->block;
    strides->line = bw_round_up(cube->bands, BW_TABLE_BAND_PADDING) * strides->band;
    *table = (bw_reflectance_table){.strides = {writer.lines > 1 ? strides->line : 0, strides->band,
                                                writer.samples > 1 ? strides->block : 0},
                                    .packed = writer.packed};
    BW_TRY(place_table(&writer, table, error));
    writer.strip_lines = bw_clamp(STRIP_FLOATS / strides->line, 1, table->buffer_lines);
    const bw_status status = write_table(&writer, table, error);
    bw_arena_release(&writer.scratch);
    *unlit += writer.unlit * (cube->pixels / (rows * columns));
    return status;
}
