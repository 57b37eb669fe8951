/* What the two forms of a benchmark's results share. */
#ifndef BW_IO_BENCH_FILE_H
#define BW_IO_BENCH_FILE_H

#include "src/io/formats.h"

#include <bandwise/bench.h>

/* In the order of their enums, ending with NULL. */
extern const char *const bw_bench_kind_names[], *const bw_bench_verdict_names[];

/* A bw_serialiser for checked bw_bench_results. */
bw_status bw_bench_csv_serialise(const bw_sink *sink, const void *subject, bw_error *error);

#endif
