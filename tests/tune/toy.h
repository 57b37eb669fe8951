/* A made-up device, operation and job, whose times are stated rather than measured. */
#ifndef BW_TESTS_TUNE_TOY_H
#define BW_TESTS_TUNE_TOY_H

#include "host/context.h"
#include "host/step.h"
#include "src/tune/tune.h"
#include "tests/io/support.h"

/* The operation "toy" has these rows. With their default tunables they take, in seconds:
 *
 *     task     100   the default; WIDTH 4, 8 or 16 and DEPTH 1 or 2: 60 at best, with 8 and 2
 *     data     110   GROUP 64 or 128: 40 with 128. It suits up to 100 bands
 *     other     90   also of the data strategy
 *     blas     300   GEMM sets "plain" and "tiled": 250 with the second
 *     wrong      1   but its answer is wrong
 *     broken         it doesn't build
 *     crawl  10000
 *     gpu            it runs only on GPUs */
enum { TOY_TASK, TOY_DATA, TOY_OTHER, TOY_BLAS, TOY_WRONG, TOY_BROKEN, TOY_CRAWL, TOY_GPU };

extern const bw_operation toy_operation;

/* How the toy behaves. toy_open() resets it. */
typedef struct toy_world {
    bool gemm_missing;
    bool best_is_wrong;   /* data with GROUP=128 */
    bool fault_is_sticky; /* after "broken", nothing runs */
    bool device_lost;
    int32_t whole_crawls; /* counts runs of "crawl" on more than a miniature */
} toy_world;

extern toy_world toy;

typedef struct toy_input {
    int64_t pixels;
    int32_t bands;
} toy_input;

#define TOY_FILE "tuning.json"

/* A context that has read TOY_FILE. `forced` is as bw_context_options.variants. */
bw_context *toy_open(const char *device_name, const char *forced);

/* Runs the toy, and gives its stage from the report as "choice variant TUNABLE=value gemm". The
 * text lasts until the next call. */
const char *toy_choice(bw_context *context, int64_t pixels, int32_t bands);

/* For `input`, which must outlive it. */
bw_workload toy_workload(const toy_input *input);

/* Tunes fully on one input. */
bw_tune_summary toy_tune(bw_context *context, int64_t pixels, int32_t bands);

#endif
