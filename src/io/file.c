#include "src/io/file.h"

#include "host/numbers.h"
#include "host/rasters/paging.h"
#include "src/io/outputs/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static bw_status inspect(bw_file *source, bw_error *error)
{
    struct stat facts;
    if (fstat(source->descriptor, &facts) != 0) {
        return BW_FAIL_ERRNO(error, source->path, "cannot read");
    }
    if (!S_ISREG(facts.st_mode)) {
        return BW_FAIL(error, BW_ERROR_FILE, "%s: it is a %s; name a file", source->path,
                       S_ISDIR(facts.st_mode) ? "folder" : "pipe or a device");
    }
    if (facts.st_size == 0) {
        return BW_FAIL(error, BW_ERROR_FORMAT, "%s: the file is empty", source->path);
    }
    source->size = facts.st_size;
    return bw_file_read(source, 0, bw_min(source->size, sizeof source->head - 1), source->head,
                        error);
}

bw_status bw_file_open(const char *path, bw_file *source, bw_error *error)
{
    if (!path || !*path) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "an input has no file name");
    }
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    *source = (bw_file){.path = path, .descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (source->descriptor < 0) {
        return BW_FAIL_ERRNO(error, path, "cannot open");
    }
    const bw_status status = inspect(source, error);
    if (status != BW_OK) {
        bw_file_close(source);
    }
    return status;
}

void bw_file_close(bw_file *source)
{
    close(source->descriptor);
    source->descriptor = -1;
}

static bw_status fail_short(const bw_file *source, const char *verb, int64_t found, uint64_t needed,
                            bw_error *error)
{
    return BW_FAIL(error, BW_ERROR_FORMAT,
                   "%s: truncated: it %s %" PRId64 " bytes but its header needs %" PRIu64
                   "; copy the file again or correct the header",
                   source->path, verb, found, needed);
}

bw_status bw_file_require(const bw_file *source, int64_t offset, int64_t count, bw_error *error)
{
    const uint64_t end = (uint64_t)offset + (uint64_t)count;
    return end <= (uint64_t)source->size ? BW_OK
                                         : fail_short(source, "has", source->size, end, error);
}

bw_status bw_file_read(const bw_file *source, int64_t offset, int64_t count, void *bytes,
                       bw_error *error)
{
    BW_TRY(bw_file_require(source, offset, count, error));
    for (int64_t done = 0; done < count;) {
        const ssize_t got =
            pread(source->descriptor, (char *)bytes + done, (size_t)(count - done), offset + done);
        if (got == 0) {
            return fail_short(source, "shrank to", offset + done, offset + count, error);
        }
        if (got < 0 && errno != EINTR) {
            return BW_FAIL_ERRNO(error, source->path, "cannot read");
        }
        done += bw_max(got, 0);
    }
    return BW_OK;
}

static bw_status fail_memory(const char *path, int64_t bytes, bw_error *error)
{
    return BW_FAIL(error, BW_ERROR_MEMORY, "%s: out of memory for its %" PRId64 " bytes", path,
                   bytes);
}

bw_status bw_file_decode(const bw_file *source, int64_t offset, int64_t count, const char *encoding,
                         bw_arena **arena, char **text, size_t *length, bw_error *error)
{
    BW_TRY(bw_file_require(source, offset, count, error));
    size_t left = (size_t)count, room = left + left / 2;
    char *bytes = bw_arena_zeroed(arena, count + 1, 1);
    char *end = *text = encoding ? bw_arena_zeroed(arena, (int64_t)room + 1, 1) : bytes;
    if (!bytes || !end) {
        return fail_memory(source->path, count, error);
    }
    BW_TRY(bw_file_read(source, offset, count, bytes, error));
    if (encoding) {
        iconv_t converter = iconv_open("UTF-8", encoding);
        if ((intptr_t)converter != -1) {
            iconv(converter, &bytes, &left, &end, &room);
            iconv_close(converter);
        }
        if (left > 0) {
            return BW_FAIL(error, BW_ERROR_FORMAT,
                           "%s: cannot read it as %s; save it as UTF-8 text", source->path,
                           encoding);
        }
    }
    *length = encoding ? (size_t)(end - *text) : left;
    return BW_OK;
}

bw_status bw_file_encoded_text(const bw_file *source, int64_t offset, int64_t count,
                               const char *encoding, bw_arena **arena, char **text, bw_error *error)
{
    size_t length = 0;
    BW_TRY(bw_file_decode(source, offset, count, encoding, arena, text, &length, error));
    if (strlen(*text) < length) {
        return BW_FAIL(error, BW_ERROR_FORMAT,
                       "%s: damaged: there is a zero byte in its text, at offset %" PRId64,
                       source->path, offset + (int64_t)strlen(*text));
    }
    return BW_OK;
}

bw_status bw_file_text(const bw_file *source, int64_t offset, int64_t count, bw_arena **arena,
                       char **text, bw_error *error)
{
    return bw_file_encoded_text(source, offset, count, NULL, arena, text, error);
}

bw_status bw_file_allocate(const char *path, int64_t limit, bw_raster *raster, bw_error *error)
{
    const int64_t bytes = bw_raster_bytes(raster);
    if (bw_memory_is_short(bytes, limit)) {
        return bw_raster_allocate(raster, true, bw_memory_limit(limit), error);
    }
    raster->data = bw_arena_bulk(&raster->owned, bytes, 1);
    return raster->data ? BW_OK : fail_memory(path, bytes, error);
}

bw_status bw_file_check_whole(const bw_file *source, const char *what, int64_t bytes, int64_t limit,
                              const char *remedy, bw_error *error)
{
    if (bw_memory_is_short(bytes, limit) && bytes > bw_memory_limit(limit)) {
        return BW_FAIL(
            error, BW_ERROR_MEMORY,
            "%s: %s can only be read whole, and its %.1f MB are past the memory limit of "
            "%.1f MB; raise --memory, or %s",
            source->path, what, (double)bytes / 1e6, (double)bw_memory_limit(limit) / 1e6, remedy);
    }
    return BW_OK;
}

static bw_status map_samples(const bw_file *source, int64_t offset, int64_t limit,
                             bw_raster *raster, bw_error *error)
{
    const size_t size = (size_t)(offset + bw_raster_bytes(raster));
    char *start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, source->descriptor, 0);
    if (start == MAP_FAILED) {
        return BW_FAIL_ERRNO(error, source->path, "cannot map");
    }
    if (!bw_arena_adopt_mapping(&raster->owned, start, size)) {
        return BW_FAIL_MEMORY(error);
    }
    raster->data = start + offset;
    const bool is_large = bw_memory_is_short((int64_t)size / 2, limit);
    return is_large ? bw_raster_page(raster, start, (int64_t)size, bw_memory_limit(limit), error)
                    : BW_OK;
}

bw_status bw_file_samples(const bw_file *source, int64_t offset, const bw_read_options *options,
                          bw_raster *raster, bw_error *error)
{
    const int64_t bytes = bw_raster_bytes(raster);
    BW_TRY(bw_file_require(source, offset, bytes, error));
    if (options->map && offset % (int64_t)bw_sample_size(raster->type) == 0) {
        BW_TRY(options->outputs ? bw_outputs_note_mapping(options->outputs, source, error) : BW_OK);
        return map_samples(source, offset, options->memory, raster, error);
    }
    if (options->metadata_only) {
        return BW_OK;
    }
    BW_TRY(bw_file_allocate(source->path, options->memory, raster, error));
    const int64_t step = bw_min(bw_raster_allowance(raster), bytes);
    for (int64_t done = 0; done < bytes; done += step) {
        char *piece = (char *)raster->data + done;
        BW_TRY(bw_file_read(source, offset + done, bw_min(step, bytes - done), piece, error));
        bw_raster_rest_bytes(raster, piece, step);
    }
    return BW_OK;
}

/* Returns how many bytes there were. They are dropped if the raster has no samples. */
static int64_t unpack(gzFile stream, const bw_raster *raster, int64_t count)
{
    char dropped[4096], *bytes = raster->data;
    const int64_t most =
        bytes ? bw_min(bw_raster_allowance(raster), 1 << 30) : (int64_t)sizeof dropped;
    int64_t done = 0;
    for (int got = 1; got > 0 && done < count; done += bw_max(got, 0)) {
        char *piece = bytes ? bytes + done : dropped;
        got = gzread(stream, piece, (unsigned)bw_min(count - done, most));
        bw_raster_rest_bytes(raster, piece, most);
    }
    return done;
}

bw_status bw_file_gzip_samples(const bw_file *source, int64_t offset,
                               const bw_read_options *options, bw_raster *raster, bw_error *error)
{
    const int64_t bytes = bw_raster_bytes(raster);
    const uint64_t needed = (uint64_t)offset + (uint64_t)bytes;
    if (needed / BW_MAX_INFLATION > (uint64_t)source->size) {
        return fail_short(source, "unpacks to at most", source->size * BW_MAX_INFLATION, needed,
                          error);
    }
    BW_TRY(options->metadata_only ? BW_OK
                                  : bw_file_allocate(source->path, options->memory, raster, error));
    gzFile stream = gzopen(source->path, "rbe");
    if (!stream) {
        return BW_FAIL_ERRNO(error, source->path, "cannot open");
    }
    const bw_raster nowhere = {0};
    int64_t found = unpack(stream, &nowhere, offset);
    found += unpack(stream, raster, bytes);
    unpack(stream, &nowhere, INT64_MAX); /* the checksum comes last */
    int fault = Z_OK;
    gzerror(stream, &fault);
    gzclose(stream);
    if ((uint64_t)found < needed && (fault == Z_OK || fault == Z_BUF_ERROR)) {
        return fail_short(source, "unpacks to", found, needed, error);
    }
    if (fault != Z_OK) {
        return BW_FAIL(error, BW_ERROR_FORMAT, "%s: cannot unpack: %s; copy the file again",
                       source->path, fault == Z_BUF_ERROR ? "it is truncated" : zError(fault));
    }
    return BW_OK;
}
