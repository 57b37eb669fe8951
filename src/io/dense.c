#include "src/io/dense.h"

#include "host/rasters/walk.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

/* A batch of lines is gathered in the L2 cache. Within it, a tile's source lines stay in L1 even
 * when their strides are powers of two and so share one cache set. */
enum { BATCH_BYTES = 256 << 10, TILE = 8 };

typedef struct axis {
    int64_t count, stride, file_stride; /* the strides are in bytes */
} axis;

typedef struct array {
    FILE *stream;
    bw_interleave order;
    bw_raster layout;
    int64_t position; /* of the stream, from the array's start */
    bool lost;        /* a seek failed */
    bw_arena *scratch;
} array;

/* Inlined with a constant `size`, so that each memcpy is one move. */
static inline __attribute__((always_inline)) void
gather_sized(char *batch, const char *first, axis lines, axis samples, int64_t size)
{
    for (int64_t start = 0; start < samples.count; start += TILE) {
        const int64_t end = bw_min(start + TILE, samples.count);
        for (int64_t line = 0; line < lines.count; line++) {
            for (int64_t i = start; i < end; i++) {
                memcpy(batch + (line * samples.count + i) * size,
                       first + line * lines.stride + i * samples.stride, (size_t)size);
            }
        }
    }
}

/* Not inlined, or its loops would lack registers. */
static __attribute__((noinline)) void gather(char *batch, const char *first, axis lines,
                                             axis samples, int64_t size)
{
    switch (size) {
    case 1: gather_sized(batch, first, lines, samples, 1); break;
    case 2: gather_sized(batch, first, lines, samples, 2); break;
    case 4: gather_sized(batch, first, lines, samples, 4); break;
    default: gather_sized(batch, first, lines, samples, 8); break;
    }
}

static void put(array *file, int64_t offset, const char *bytes, int64_t count)
{
    if (offset != file->position) {
        file->lost |= fseeko(file->stream, offset - file->position, SEEK_CUR) != 0;
    }
    fwrite(bytes, 1, (size_t)count, file->stream);
    file->position = offset + count;
}

/* `batch` has room for BATCH_BYTES, and for any line. */
static void put_block(array *file, const bw_raster *block, int64_t offset, char *batch)
{
    const int64_t size = (int64_t)bw_sample_size(block->type);
    const bw_raster *layout = &file->layout;
    const axis rows = {block->rows, block->row_stride * size, layout->row_stride * size};
    const axis columns = {block->columns, block->column_stride * size,
                          layout->column_stride * size};
    const axis bands = {block->bands, block->band_stride * size, layout->band_stride * size};
    const axis orders[][3] = {[BW_BIP] = {rows, columns, bands},
                              [BW_BIL] = {rows, bands, columns},
                              [BW_BSQ] = {bands, rows, columns},
                              [BW_COLUMN_MAJOR] = {bands, columns, rows}};
    axis planes = orders[file->order][0], lines = orders[file->order][1];
    const axis samples = orders[file->order][2];
    if (planes.stride == lines.count * lines.stride &&
        planes.file_stride == lines.count * lines.file_stride) {
        lines.count *= planes.count;
        planes.count = 1;
    }
    const int64_t line_bytes = samples.count * size;
    const bool in_order = samples.stride == size && lines.stride == line_bytes;
    const int64_t step = in_order ? lines.count : bw_max(BATCH_BYTES / line_bytes, 1);
    for (int64_t plane = 0; plane < planes.count; plane++) {
        for (int64_t line = 0; line < lines.count && !ferror(file->stream); line += step) {
            const char *first = (char *)block->data + plane * planes.stride + line * lines.stride;
            const axis part = {bw_min(step, lines.count - line), lines.stride, lines.file_stride};
            if (!in_order) {
                gather(batch, first, part, samples, size);
            }
            const int64_t together = lines.file_stride == line_bytes ? part.count : 1;
            for (int64_t i = 0; i < part.count; i += together) {
                put(file, offset + plane * planes.file_stride + (line + i) * lines.file_stride,
                    (in_order ? first : batch) + i * line_bytes, together * line_bytes);
            }
        }
    }
}

static bw_status put_bands(array *file, const bw_raster *bands, int64_t first_band, bool may_seek,
                           bw_error *error)
{
    const int64_t size = (int64_t)bw_sample_size(bands->type);
    const bool by_columns = file->order == BW_COLUMN_MAJOR;
    bw_walk walk;
    BW_TRY(bw_walk_open(&walk, bands,
                        may_seek ? bw_walk_blocks(bands, by_columns)
                                 : bw_walk_strips(bands, by_columns),
                        &file->scratch, error));
    const int64_t longest = bw_max(by_columns ? walk.size.rows : walk.size.columns, bands->bands);
    char *batch = bw_arena_bulk(&file->scratch, bw_max(BATCH_BYTES, longest * size), 1);
    if (!batch) {
        return BW_FAIL_MEMORY(error);
    }
    const bw_raster *layout = &file->layout;
    while (!ferror(file->stream) && !file->lost && bw_walk_read(&walk)) {
        const int64_t start = first_band * layout->band_stride +
                              walk.place.top * layout->row_stride +
                              walk.place.left * layout->column_stride;
        put_block(file, &walk.block, start * size, batch);
    }
    return BW_OK;
}

/* /dev/null takes any seek but stays at 0, so that going back fails. */
static bool has_places(FILE *stream)
{
    struct stat facts;
    return fstat(fileno(stream), &facts) == 0 && S_ISREG(facts.st_mode) &&
           !(fcntl(fileno(stream), F_GETFL) & O_APPEND);
}

/* A paged raster is read once, and its blocks go to their places. A pipe or a device has no places,
 * so it gets planes one by one. */
bw_status bw_dense_write(const char *path, FILE *stream, const bw_raster *raster,
                         bw_interleave order, bw_error *error)
{
    order = raster->bands == 1 && order != BW_COLUMN_MAJOR ? BW_BSQ : order;
    array file = {stream, order,
                  .layout = bw_raster_view(NULL, raster->type, raster->rows, raster->columns,
                                           raster->bands, order)};
    const bool paged = bw_raster_is_paged(raster), planar = order >= BW_BSQ;
    const bool may_seek = paged && has_places(stream);
    const int64_t step = paged && planar && !may_seek ? 1 : raster->bands;
    bw_status status = BW_OK;
    for (int64_t band = 0; band < raster->bands && status == BW_OK; band += step) {
        const bw_raster part =
            bw_raster_part(raster, (bw_rectangle){0, 0, raster->rows, raster->columns}, band, step);
        status = put_bands(&file, &part, band, may_seek, error);
        bw_arena_release(&file.scratch);
    }
    return file.lost ? BW_FAIL_ERRNO(error, path, "cannot write") : status;
}
