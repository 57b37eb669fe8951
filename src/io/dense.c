/* Workers each gather a piece of the array in their own cache, and write it at its place. Linux
 * lets one at a time write to a file, so the others gather meanwhile. */
#include "src/io/dense.h"

#include "host/rasters/transpose.h"
#include "host/rasters/walk.h"
#include "host/tasks.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

/* The file cache takes a write in pages as large as its length and its place allow, and small ones
 * cost up to three times as much. So pieces are powers of two, and start at their multiples. */
enum { LEAST_PIECE_BYTES = 512 << 10, MOST_PIECE_BYTES = 8 << 20 };
/* Where planes are gathered together, a write has about this many bytes. */
enum { PLANE_RUN_BYTES = 1 << 20 };
enum { MOST_WORKERS = 4, BYTES_PER_WORKER = 1 << 20, LEAST_RESERVED_BYTES = 256 << 10 };
enum { VECTOR = 16, CACHE_LINE = 64, CACHED_BYTES = 16 << 20 };

enum { PLANES, LINES, SAMPLES, AXES };

typedef struct array {
    FILE *stream;
    bw_interleave order;
    bw_raster layout;
    bool has_places;
    int64_t start;     /* in the file, if it has places */
    bool stores_early; /* see take_room() */
    int32_t workers;
    atomic_int cause; /* the errno of a failed write */
    char *room;
    int64_t room_bytes;
    bw_arena *scratch;
} array;

/* A block's samples are numbered in the file's order. A piece is a range of those numbers, or the
 * same range of each of a group of planes. */
typedef struct block {
    array *file;
    const char *data;
    int64_t size, offset;
    bw_axis axes[AXES];  /* to the file */
    int64_t steps[AXES]; /* of the numbers */
    int64_t run;         /* samples that follow each other in the file */
    bool in_order;       /* a run needs no gathering */

    int64_t group;        /* 1: ranges cross planes */
    int64_t whole, range; /* the samples that are divided into ranges, and the most in one */
    int64_t lack;         /* how many fewer the first range has */
    int64_t groups, ranges;
    int64_t pitch; /* of planes in a worker's room, in bytes */
} block;

static int64_t index_along(const block *self, int64_t number, int axis)
{
    return number / self->steps[axis] % self->axes[axis].count;
}

static int64_t place_of(const block *self, int64_t number, bool in_file)
{
    int64_t place = 0;
    for (int axis = 0; axis < AXES; axis++) {
        const bw_axis *own = &self->axes[axis];
        place += index_along(self, number, axis) * (in_file ? own->to : own->from);
    }
    return place;
}

/* A range is at most five boxes: the rest of a line and of a plane, planes, lines and samples. */
static void gather(const block *self, int64_t first, int64_t end, int64_t planes, char *room)
{
    for (int64_t number = first; number < end;) {
        int outer = self->group > 1 ? LINES : PLANES;
        while (outer < SAMPLES &&
               (number % self->steps[outer] || end - number < self->steps[outer])) {
            outer++;
        }
        bw_axis box[AXES];
        for (int axis = 0; axis < AXES; axis++) {
            box[axis] = (bw_axis){axis < outer ? 1 : self->axes[axis].count, self->axes[axis].from,
                                  self->steps[axis] * self->size};
        }
        box[outer].count = bw_min(box[outer].count - index_along(self, number, outer),
                                  (end - number) / self->steps[outer]);
        if (self->group > 1) {
            box[PLANES] = (bw_axis){planes, box[PLANES].from, self->pitch};
        }
        bw_transpose(self->data + place_of(self, number, false),
                     room + (number - first) * self->size, box, self->size);
        number += box[outer].count * self->steps[outer];
    }
}

static void put(array *file, int64_t offset, const char *bytes, int64_t count)
{
    if (!file->has_places) {
        if (fwrite(bytes, 1, (size_t)count, file->stream) < (size_t)count) {
            file->cause = errno;
        }
        return;
    }
    for (int64_t done = 0; done < count && !file->cause;) {
        const ssize_t written =
            pwrite(fileno(file->stream), bytes + done, (size_t)(count - done), offset + done);
        if (written <= 0 && (written == 0 || errno != EINTR)) {
            file->cause = written ? errno : ENOSPC;
        }
        done += bw_max(written, 0);
    }
    /* Only whole pages, lest a neighbour's write make one be stored twice. */
    const int64_t first = bw_round_up(offset, LEAST_PIECE_BYTES);
    const int64_t end = (offset + count) / LEAST_PIECE_BYTES * LEAST_PIECE_BYTES;
    if (file->stores_early && first < end) {
        sync_file_range(fileno(file->stream), first, end - first, SYNC_FILE_RANGE_WRITE);
    }
}

static void put_range(const block *self, int64_t first, int64_t end, const char *room)
{
    for (int64_t number = first, count = 0; number < end && !self->file->cause; number += count) {
        count = bw_min(end - number, self->run - number % self->run);
        put(self->file, self->offset + place_of(self, number, true),
            room ? room + (number - first) * self->size
                 : self->data + place_of(self, number, false),
            count * self->size);
    }
}

static void put_piece(void *shared, int32_t piece, int32_t worker)
{
    const block *self = shared;
    if (self->file->cause) {
        return;
    }
    const int64_t plane = piece / self->ranges * self->group, origin = plane * self->steps[PLANES];
    const int64_t planes = bw_min(self->group, self->axes[PLANES].count - plane);
    const int64_t start = piece % self->ranges * self->range - self->lack;
    const int64_t first = origin + bw_max(start, 0);
    const int64_t end = origin + bw_min(start + self->range, self->whole);
    char *room = self->in_order ? NULL : self->file->room + worker * self->group * self->pitch;
    if (room) {
        gather(self, first, end, planes, room);
    }
    if (self->range == self->whole) {
        put_range(self, first, first + planes * self->whole, room);
        return;
    }
    for (int64_t i = 0; i < planes; i++) {
        put_range(self, first + i * self->whole, end + i * self->whole,
                  room ? room + i * self->pitch : NULL);
    }
}

static block block_of(array *file, const bw_raster *raster, int64_t offset)
{
    const int64_t size = (int64_t)bw_sample_size(raster->type);
    const bw_raster *layout = &file->layout;
    const bw_axis rows = {raster->rows, raster->row_stride * size, layout->row_stride * size};
    const bw_axis columns = {raster->columns, raster->column_stride * size,
                             layout->column_stride * size};
    const bw_axis bands = {raster->bands, raster->band_stride * size, layout->band_stride * size};
    const bw_axis orders[][AXES] = {[BW_BIP] = {rows, columns, bands},
                                    [BW_BIL] = {rows, bands, columns},
                                    [BW_BSQ] = {bands, rows, columns},
                                    [BW_COLUMN_MAJOR] = {bands, columns, rows}};
    block self = {file, raster->data, size, offset, .run = 1, .in_order = true, .whole = 1};
    for (int axis = SAMPLES; axis >= PLANES; axis--) {
        const bw_axis own = self.axes[axis] = orders[file->order][axis];
        self.steps[axis] = self.whole;
        if (self.run == self.whole && own.to == self.run * size) {
            self.run *= own.count;
            self.in_order &= own.count == 1 || own.from == own.to;
        }
        self.whole *= own.count;
    }
    return self;
}

/* The axis along which the source's samples are nearest. */
static int nearest_axis(const block *self)
{
    int nearest = SAMPLES;
    for (int axis = LINES; axis >= PLANES; axis--) {
        const bw_axis *own = &self->axes[axis], *best = &self->axes[nearest];
        nearest = own->count > 1 && (best->count == 1 || own->from < best->from) ? axis : nearest;
    }
    return nearest;
}

/* A piece takes enough of the lines or planes that share the source's cache lines to use those up,
 * or each would read the whole block again. That costs little if the block stays in the cache, and
 * then smaller pieces keep more workers busy. */
static void divide(block *self)
{
    const int64_t size = self->size;
    const int nearest = self->in_order ? SAMPLES : nearest_axis(self);
    const int64_t count = self->axes[nearest].count, step_bytes = self->steps[nearest] * size;
    const int64_t shared_bytes = self->whole * size <= CACHED_BYTES ? VECTOR : CACHE_LINE;
    const int64_t sharing = bw_min(shared_bytes / size, count);
    const int64_t wanted = bw_power_of_two(sharing * step_bytes);
    self->group = self->groups = 1;
    if (nearest == PLANES && wanted > LEAST_PIECE_BYTES / 8 && self->file->has_places) {
        const int64_t enough = bw_divide_up(PLANE_RUN_BYTES, step_bytes);
        self->group = bw_min(bw_round_up(enough, sharing), count);
        self->groups = bw_divide_up(count, self->group);
        self->whole = self->steps[PLANES];
        const int64_t longest = bw_min(MOST_PIECE_BYTES / self->group, PLANE_RUN_BYTES) / size;
        self->range = bw_divide_up(self->whole, bw_divide_up(self->whole, longest));
    } else {
        const int64_t piece = bw_clamp(wanted, LEAST_PIECE_BYTES, MOST_PIECE_BYTES) / size;
        self->range = bw_min(piece, self->whole);
        self->lack = piece < self->whole ? self->offset / size % piece : 0;
    }
    self->ranges = bw_divide_up(self->lack + self->whole, self->range);
    /* Off a power of two, for the cache's sets. */
    self->pitch = self->range * size + (self->range < self->whole ? CACHE_LINE : 0);
}

static bw_status put_block(array *file, const bw_raster *raster, int64_t offset, bw_error *error)
{
    block self = block_of(file, raster, offset);
    divide(&self);
    const int64_t pieces = self.groups * self.ranges;
    const int64_t useful = self.in_order ? 1 : bw_raster_bytes(raster) / BYTES_PER_WORKER;
    const int64_t workers = bw_clamp(bw_min(useful, pieces), 1, file->workers);
    const int64_t needed = self.in_order ? 0 : workers * self.group * self.pitch;
    if (needed > file->room_bytes) {
        file->room = bw_arena_bulk(&file->scratch, needed, 1);
        file->room_bytes = needed;
        BW_TRY(file->room ? BW_OK : BW_FAIL_MEMORY(error));
    }
    const bw_tasks tasks = {put_piece, &self, (int32_t)pieces, .workers = (int32_t)workers};
    return bw_tasks_run(NULL, NULL, &tasks, error);
}

static bw_status put_bands(array *file, const bw_raster *bands, int64_t first_band, bw_error *error)
{
    const int64_t size = (int64_t)bw_sample_size(bands->type);
    const bool by_columns = file->order == BW_COLUMN_MAJOR;
    bw_walk walk;
    BW_TRY(bw_walk_open(&walk, bands,
                        file->has_places ? bw_walk_blocks(bands, by_columns)
                                         : bw_walk_strips(bands, by_columns),
                        &file->scratch, error));
    while (!file->cause && bw_walk_read(&walk)) {
        const int64_t first =
            bw_raster_index(&file->layout, walk.place.top, walk.place.left, first_band);
        BW_TRY(put_block(file, &walk.block, file->start + first * size, error));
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

/* On ext4, taking the room at once spares finding it for each page. The size still grows only as
 * the file is written. But ext4 then no longer starts to store a file as it replaces another, which
 * is why a power cut seldom takes both. So that is done here. */
static void take_room(array *file, int64_t bytes, bool replaces)
{
    struct statfs system;
    if (fstatfs(fileno(file->stream), &system) == 0 && system.f_type == EXT4_SUPER_MAGIC) {
        const bool refused =
            fallocate(fileno(file->stream), FALLOC_FL_KEEP_SIZE, file->start, bytes) != 0;
        file->cause = refused && errno == ENOSPC ? ENOSPC : 0;
        file->stores_early = replaces;
    }
}

static void begin_places(array *file, const bw_sink *sink, int64_t bytes)
{
    file->start = fflush(file->stream) == 0 ? ftello(file->stream) : -1;
    if (file->start < 0) {
        file->cause = errno;
    } else if (bytes >= LEAST_RESERVED_BYTES) {
        file->workers = (int32_t)bw_min(bw_usable_cores(sink->threads), MOST_WORKERS);
        take_room(file, bytes, sink->replaces);
    }
}

static void end_places(array *file, int64_t bytes)
{
    if (fseeko(file->stream, file->start + bytes, SEEK_SET) != 0) {
        file->cause = errno;
    } else if (file->stores_early) {
        sync_file_range(fileno(file->stream), 0, 0, SYNC_FILE_RANGE_WRITE);
    }
}

/* A paged raster is read once, and its blocks go to their places. A pipe or a device has no places,
 * so it gets planes one by one. */
bw_status bw_dense_write(const bw_sink *sink, FILE *stream, const bw_raster *raster,
                         bw_interleave order, bw_error *error)
{
    order = raster->bands == 1 && order != BW_COLUMN_MAJOR ? BW_BSQ : order;
    array file = {
        stream, order,
        bw_raster_view(NULL, raster->type, raster->rows, raster->columns, raster->bands, order),
        has_places(stream), .workers = 1};
    if (file.has_places) {
        begin_places(&file, sink, bw_raster_bytes(raster));
    }
    const bool paged = bw_raster_is_paged(raster), planar = order >= BW_BSQ;
    const int64_t step = paged && planar && !file.has_places ? 1 : raster->bands;
    bw_status status = BW_OK;
    for (int64_t band = 0; band < raster->bands && status == BW_OK; band += step) {
        const bw_raster part =
            bw_raster_part(raster, (bw_rectangle){0, 0, raster->rows, raster->columns}, band, step);
        status = put_bands(&file, &part, band, error);
        bw_arena_release(&file.scratch);
        file.room_bytes = 0;
    }
    if (status == BW_OK && file.has_places && !file.cause) {
        end_places(&file, bw_raster_bytes(raster));
    }
    errno = file.cause;
    return file.cause ? BW_FAIL_ERRNO(error, sink->path, "cannot write") : status;
}
