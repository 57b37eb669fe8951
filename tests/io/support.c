#include "tests/io/support.h"

#include "host/rasters/walk.h"

#include <arpa/inet.h>
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <sys/socket.h>
#include <unistd.h>

bw_error fault;

int enter_folder(void **state)
{
    (void)state;
    char name[] = "files-XXXXXX";
    return mkdtemp(name) ? chdir(name) : -1;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts;
    (void)kind;
    (void)place;
    return remove(path);
}

int leave_folder(void **state)
{
    (void)state;
    char folder[PATH_MAX];
    if (!getcwd(folder, sizeof folder) || chdir("..") != 0) {
        return -1;
    }
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void succeeds(bw_status status)
{
    if (status != BW_OK) {
        fail_msg("%s", fault.message);
    }
}

void fails_with(bw_status status, bw_status expected, const char *words)
{
    if (status != expected || !strstr(fault.message, words)) {
        fail_msg("expected status %d with \"%s\", got %d with \"%s\"", expected, words, status,
                 status == BW_OK ? "" : fault.message);
    }
}

void raster_is_refused(const char *path, bw_status expected, const char *words)
{
    bw_raster raster;
    fails_with(bw_raster_read(path, NULL, &raster, &fault), expected, words);
    assert_null(raster.owned);
}

void model_is_refused(const char *path, bw_status expected, const char *words)
{
    bw_model *model = NULL;
    fails_with(bw_model_read(path, &model, &fault), expected, words);
    assert_null(model);
}

void write_bytes(const char *path, const void *bytes, size_t count)
{
    remove(path); /* some file systems flush a file that is truncated and rewritten */
    FILE *stream = fopen(path, "wb");
    assert_non_null(stream);
    assert_int_equal(fwrite(bytes, 1, count, stream), count);
    assert_int_equal(fclose(stream), 0);
}

void write_text(const char *path, const char *format, ...)
{
    char *text = NULL;
    va_list values;
    va_start(values, format);
    const int length = vasprintf(&text, format, values);
    va_end(values);
    assert_true(length >= 0);
    write_bytes(path, text, (size_t)length);
    free(text);
}

file_bytes read_bytes(const char *path)
{
    file_bytes file = {.count = 0};
    FILE *stream = fopen(path, "rb");
    assert_non_null(stream);
    file.count = fread(file.bytes, 1, sizeof file.bytes - 1, stream);
    assert_true(feof(stream));
    fclose(stream);
    return file;
}

void assert_same_files(const char *path, const char *other)
{
    FILE *streams[] = {fopen(path, "rb"), fopen(other, "rb")};
    assert_true(streams[0] && streams[1]);
    char blocks[2][4096];
    for (size_t size = 1; size > 0;) {
        size = fread(blocks[0], 1, sizeof *blocks, streams[0]);
        assert_int_equal(fread(blocks[1], 1, sizeof *blocks, streams[1]), size);
        assert_memory_equal(blocks[0], blocks[1], size);
    }
    fclose(streams[0]);
    fclose(streams[1]);
}

void patch_file(const char *path, const char *old, const char *replacement)
{
    file_bytes file = read_bytes(path);
    const size_t length = strlen(old);
    char *place = memmem(file.bytes, file.count, old, length);
    assert_non_null(place);
    assert_int_equal(strlen(replacement), length);
    for (size_t i = 0; place && i < length; i++) {
        place[i] = replacement[i];
    }
    write_bytes(path, file.bytes, file.count);
}

int count_files(void)
{
    glob_t found;
    assert_int_equal(glob("*", GLOB_PERIOD, NULL, &found), 0);
    const int count = (int)found.gl_pathc - 2; /* "." and ".." */
    globfree(&found);
    return count;
}

int listen_on_loopback(int *port)
{
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    assert_true(bind(listener, (struct sockaddr *)&address, size) == 0 && listen(listener, 8) == 0);
    assert_int_equal(getsockname(listener, (struct sockaddr *)&address, &size), 0);
    *port = ntohs(address.sin_port);
    return listener;
}

void assert_nobody_called(int listener)
{
    assert_int_equal(accept(listener, NULL, NULL), -1);
    close(listener);
}

bw_raster read_raster(const char *path)
{
    bw_raster raster;
    succeeds(bw_raster_read(path, NULL, &raster, &fault));
    assert_string_equal(raster.name, path);
    return raster;
}

bw_raster patterned_raster(bw_sample_type type, int64_t rows, int64_t columns, int64_t bands,
                           bw_interleave interleave)
{
    bw_raster raster;
    succeeds(bw_raster_create(type, rows, columns, bands, interleave, &raster, &fault));
    const size_t size = bw_sample_size(type);
    for (int64_t i = 0; i < rows * columns * bands; i++) {
        const int64_t value = i * 37 % 251 - 100;
        const float single = (float)value;
        const double wide = (double)value;
        const uint16_t half = (uint16_t)(0x6400 + 100 + value);
        const void *bits = type == BW_FLOAT32   ? (const void *)&single
                           : type == BW_FLOAT64 ? (const void *)&wide
                           : type == BW_FLOAT16 ? (const void *)&half
                                                : (const void *)&value;
        memcpy((char *)raster.data + i * size, bits, size);
    }
    return raster;
}

void assert_same_samples(const bw_raster *actual, const bw_raster *expected)
{
    assert_int_equal(actual->rows, expected->rows);
    assert_int_equal(actual->columns, expected->columns);
    assert_int_equal(actual->bands, expected->bands);
    for (int64_t row = 0; row < actual->rows; row++) {
        for (int64_t column = 0; column < actual->columns; column++) {
            for (int64_t band = 0; band < actual->bands; band++) {
                assert_true(bw_raster_sample(actual, row, column, band) ==
                            bw_raster_sample(expected, row, column, band));
            }
        }
    }
}

bw_raster paged_copy(const bw_raster *raster, int64_t limit)
{
    bw_raster copy = *raster;
    copy.owned = NULL;
    copy.memory = limit;
    succeeds(bw_raster_allocate(&copy, true, limit, &fault));
    bw_raster_copy(raster, &copy);
    return copy;
}

void assert_reads_paged(const char *path, const bw_raster *expected)
{
    static const int64_t limits[] = {1, 9000};
    for (int32_t i = 0; i < BW_COUNT(limits); i++) {
        bw_raster read;
        succeeds(bw_raster_read(path, &(bw_read_options){.memory = limits[i]}, &read, &fault));
        assert_true(bw_raster_is_paged(&read));
        assert_same_samples(&read, expected);
        bw_raster_release(&read);
    }
}
