/* What the file tests share. Each test runs in an empty folder of its own. */
#ifndef BW_TESTS_IO_SUPPORT_H
#define BW_TESTS_IO_SUPPORT_H

#include "host/numbers.h"
#include "tests/checks.h"

#include <bandwise/files.h>

#include <stdio.h>

int enter_folder(void **state);
int leave_folder(void **state);
#define TEST(function) cmocka_unit_test_setup_teardown(function, enter_folder, leave_folder)

/* For the calls under test to fill. */
extern bw_error fault;

/* Fails the test, with the message, unless the call succeeded. */
void succeeds(bw_status status);

/* Checks the status, and that the message holds `words`. */
void fails_with(bw_status status, bw_status expected, const char *words);
void raster_is_refused(const char *path, bw_status expected, const char *words);
void model_is_refused(const char *path, bw_status expected, const char *words);

void write_bytes(const char *path, const void *bytes, size_t count);
void write_text(const char *path, const char *format, ...) __attribute__((format(printf, 2, 3)));

typedef struct file_bytes {
    char bytes[1 << 14]; /* followed by a zero */
    size_t count;
} file_bytes;
file_bytes read_bytes(const char *path);
void assert_same_files(const char *path, const char *other);

/* Overwrites the first `old` with `replacement`, which has the same length. */
void patch_file(const char *path, const char *old, const char *replacement);

/* In the test's folder, hidden ones included. */
int count_files(void);

/* A socket of the test's own, to show that no file makes a reader connect. The check closes it. */
int listen_on_loopback(int *port);
void assert_nobody_called(int listener);

bw_raster read_raster(const char *path);

/* A dense raster of whole numbers that differ between neighbours along every axis. */
bw_raster patterned_raster(bw_sample_type type, int64_t rows, int64_t columns, int64_t bands,
                           bw_interleave interleave);
void assert_same_samples(const bw_raster *actual, const bw_raster *expected);

/* A copy of a dense raster in a temporary file. It borrows the metadata. */
bw_raster paged_copy(const bw_raster *raster, int64_t limit);

/* Under limits that make a raster of a few kilobytes a paged one. */
void assert_reads_paged(const char *path, const bw_raster *expected);

#endif
