#include "src/io/dense.h"

#include "host/rasters/walk.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

/* A batch of lines is gathered in the L2 cache. Within it, a tile's source lines stay in L1 even
 * when their strides are powers of two and so share one cache set. Planes that are
 * gathered together get more room, so that their runs are worth a seek. */
enum { BATCH_BYTES = 256 << 10, TILE = 8, PLANES_AT_ONCE = 32, GROUP_BYTES = 4 << 20 };
enum { CACHE_LINE = 64 };

typedef struct axis {
    int64_t count, stride, file_stride; /* the strides are in bytes */
} axis;

typedef struct array {
    FILE *stream;
    bw_interleave order;
    bw_raster layout;
    int64_t position; /* of the stream, from the array's start */
    bool lost;        /* a seek failed */
    bool may_seek;
    char *batch;
    bw_arena *scratch;
} array;

/* Inlined with a constant `size`, so that each memcpy is one move. */
static inline __attribute__((always_inline)) void
gather_sized(char *batch, int64_t pitch, const char *first, axis lines, axis samples, int64_t size)
{
    int64_t start = 0;
    for (; start + TILE <= samples.count; start += TILE) {
        for (int64_t line = 0; line < lines.count; line++) {
            for (int64_t i = 0; i < TILE; i++) {
                memcpy(batch + line * pitch + (start + i) * size,
                       first + line * lines.stride + (start + i) * samples.stride, (size_t)size);
            }
        }
    }
    for (; start < samples.count; start++) {
        for (int64_t line = 0; line < lines.count; line++) {
            memcpy(batch + line * pitch + start * size,
                   first + line * lines.stride + start * samples.stride, (size_t)size);
        }
    }
}

/* Makes lines dense, `pitch` bytes apart. Not inlined, or its loops would lack registers. */
static __attribute__((noinline)) void gather(char *batch, int64_t pitch, const char *first,
                                             axis lines, axis samples, int64_t size)
{
    if (samples.stride == size) {
        for (int64_t line = 0; line < lines.count; line++) {
            memcpy(batch + line * pitch, first + line * lines.stride,
                   (size_t)(samples.count * size));
        }
        return;
    }
    switch (size) {
    case 1: gather_sized(batch, pitch, first, lines, samples, 1); break;
    case 2: gather_sized(batch, pitch, first, lines, samples, 2); break;
    case 4: gather_sized(batch, pitch, first, lines, samples, 4); break;
    default: gather_sized(batch, pitch, first, lines, samples, 8); break;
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

/* A block's axes in the file's order. */
typedef struct stack {
    axis planes, lines, samples;
    int64_t size;
} stack;

static stack stack_of(const array *file, const bw_raster *block)
{
    const int64_t size = (int64_t)bw_sample_size(block->type);
    const bw_raster *layout = &file->layout;
    const axis rows = {block->rows, block->row_stride * size, layout->row_stride * size};
    const axis columns = {block->columns, block->column_stride * size,
                          layout->column_stride * size};
    const axis bands = {block->bands, block->band_stride * size, layout->band_stride * size};
    const stack orders[] = {[BW_BIP] = {rows, columns, bands, size},
                            [BW_BIL] = {rows, bands, columns, size},
                            [BW_BSQ] = {bands, rows, columns, size},
                            [BW_COLUMN_MAJOR] = {bands, columns, rows, size}};
    stack own = orders[file->order];
    if (own.planes.stride == own.lines.count * own.lines.stride &&
        own.planes.file_stride == own.lines.count * own.lines.file_stride) {
        own.lines.count *= own.planes.count;
        own.planes.count = 1;
    }
    return own;
}

/* A plane's pitch in the batch is kept off a power of two, for the cache's sets. */
static void put_part(array *file, const char *first, stack part, int64_t offset, char *batch)
{
    const axis planes = part.planes, lines = part.lines;
    const int64_t line_bytes = part.samples.count * part.size;
    const int64_t pitch = lines.count * line_bytes + CACHE_LINE;
    for (int64_t line = 0; planes.count > 1 && line < lines.count; line++) {
        gather(batch + line * line_bytes, pitch, first + line * lines.stride, planes, part.samples,
               part.size);
    }
    if (batch && planes.count == 1) {
        gather(batch, line_bytes, first, lines, part.samples, part.size);
    }
    const int64_t together = lines.file_stride == line_bytes ? lines.count : 1;
    for (int64_t plane = 0; plane < planes.count; plane++) {
        for (int64_t line = 0; line < lines.count; line += together) {
            put(file, offset + plane * planes.file_stride + line * lines.file_stride,
                (batch ? batch + plane * pitch : first) + line * line_bytes, together * line_bytes);
        }
    }
}

/* Planes that share the block's cache lines are gathered together, if the file can take each at
 * its place. Otherwise every one would read the whole block again. */
static void put_block(array *file, const bw_raster *block, int64_t offset)
{
    const stack all = stack_of(file, block);
    const axis planes = all.planes, lines = all.lines;
    const int64_t line_bytes = all.samples.count * all.size;
    const bool in_order = all.samples.stride == all.size && lines.stride == line_bytes;
    const bool interleaved = planes.stride < bw_min(lines.stride, all.samples.stride);
    const int64_t group =
        file->may_seek && interleaved && !in_order ? bw_min(PLANES_AT_ONCE, planes.count) : 1;
    const int64_t step =
        in_order ? lines.count
                 : bw_max((group > 1 ? GROUP_BYTES / group : BATCH_BYTES) / line_bytes, 1);
    for (int64_t plane = 0; plane < planes.count; plane += group) {
        for (int64_t line = 0; line < lines.count && !ferror(file->stream); line += step) {
            stack part = all;
            part.planes.count = bw_min(group, planes.count - plane);
            part.lines.count = bw_min(step, lines.count - line);
            put_part(file, (char *)block->data + plane * planes.stride + line * lines.stride, part,
                     offset + plane * planes.file_stride + line * lines.file_stride,
                     in_order ? NULL : file->batch);
        }
    }
}

static bw_status put_bands(array *file, const bw_raster *bands, int64_t first_band, bw_error *error)
{
    const int64_t size = (int64_t)bw_sample_size(bands->type);
    const bool by_columns = file->order == BW_COLUMN_MAJOR;
    bw_walk walk;
    BW_TRY(bw_walk_open(&walk, bands,
                        file->may_seek ? bw_walk_blocks(bands, by_columns)
                                       : bw_walk_strips(bands, by_columns),
                        &file->scratch, error));
    const int64_t longest = bw_max(by_columns ? walk.size.rows : walk.size.columns, bands->bands);
    const int64_t room = bw_max(GROUP_BYTES, PLANES_AT_ONCE * longest * size);
    const int64_t block_bytes = walk.size.rows * walk.size.columns * bands->bands * size;
    file->batch = bw_arena_bulk(
        &file->scratch, bw_min(room, block_bytes) + (int64_t)PLANES_AT_ONCE * CACHE_LINE, 1);
    if (!file->batch) {
        return BW_FAIL_MEMORY(error);
    }
    const bw_raster *layout = &file->layout;
    while (!ferror(file->stream) && !file->lost && bw_walk_read(&walk)) {
        const int64_t start = first_band * layout->band_stride +
                              walk.place.top * layout->row_stride +
                              walk.place.left * layout->column_stride;
        put_block(file, &walk.block, start * size);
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
    file.may_seek = has_places(stream);
    const int64_t step = paged && planar && !file.may_seek ? 1 : raster->bands;
    bw_status status = BW_OK;
    for (int64_t band = 0; band < raster->bands && status == BW_OK; band += step) {
        const bw_raster part =
            bw_raster_part(raster, (bw_rectangle){0, 0, raster->rows, raster->columns}, band, step);
        status = put_bands(&file, &part, band, error);
        bw_arena_release(&file.scratch);
    }
    return file.lost ? BW_FAIL_ERRNO(error, path, "cannot write") : status;
}
