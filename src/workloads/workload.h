/* What `tune` and `bench` run. Both find a job's operations by watching it make its plan.
 *
 * Adding a job (knn_jobs.c is an example):
 *
 * 1. In a file of its own in this folder, write a bw_tune_job for each form of the job, and a
 *    function that makes synthetic input from a recipe and a seed.
 * 2. There too, define `const bw_workload bw_NAME_workloads[]`, ending with {0}. It needs one
 *    BW_BENCH_MAIN, a BW_BENCH_LATENCY, and four BW_BENCH_SIZE that differ from the main one only
 *    in their number of items, so that cost can be fitted against size.
 * 3. Add LIST(NAME) to list.c.
 * 4. Have each new operation call bw_step_count(), which puts its stage on the roofline.
 *
 * A default `bench` shares 100 seconds among all jobs, compiling included. So on two cores a run of
 * a main workload should take 20 to 100 ms, an input under 0.3 s to make, and the sizes no new
 * kernels. Anything larger is BW_BENCH_FULL. */
#ifndef BW_WORKLOADS_WORKLOAD_H
#define BW_WORKLOADS_WORKLOAD_H

#include "host/error.h"

#include <bandwise/context.h>
#include <bandwise/raster.h>

#include <stdlib.h>

#define BW_MAX_TUNE_JOBS 16

typedef struct bw_tune_job {
    const char *name; /* its command's, such as "classify": `bench NAME` runs all of its forms */
    const char *form; /* tells the jobs of one name apart, such as "gaussian" */
    const char *unit; /* what an item is, in the singular: "pixel", "query", "window" */
    const void *options;
    bool (*applies)(const void *input); /* NULL: to every input */
    /* Plans the job and makes room for its results. A miniature takes a few thousand items of the
     * input. Whatever it leaves in `*plan` is destroyed, even after a failure. */
    bw_status (*create)(bw_context *context, const void *options, const void *input, bool miniature,
                        void **plan, bw_error *error);
    /* One whole run, from input in host memory to result in host memory. Each gives the same. */
    bw_status (*run)(void *plan, bw_error *error);
    int64_t (*items)(const void *plan); /* in one run */
    /* Fails, saying how, unless the results are within the job's tolerances of the reference's,
     * which is a plan of the same job and input with the default variants. */
    bw_status (*check)(const void *plan, const void *reference, bw_error *error);
    /* Fails with BW_ERROR_DATA unless the results fit what is known without a device: what the
     * synthetic input was made to hold, or a property of every right answer. It is the only check
     * of the default variants themselves, and must be cheap. */
    bw_status (*verify)(const void *plan, bw_error *error);
    void (*destroy)(void *plan);

    /* Optional: the form that this one is a cheaper alternative to, which must come earlier in the
     * same workload, and the share of the items to which the two give different answers. */
    const char *alternative_to;
    double (*differing_share)(const void *plan, const void *other);
} bw_tune_job;

typedef enum bw_bench_use {
    BW_BENCH_NEVER,
    BW_BENCH_MAIN,    /* with every variant, and on one core too */
    BW_BENCH_SIZE,    /* with the default variants; a full run has the others too */
    BW_BENCH_LATENCY, /* a batch of one: a single pixel, query or picture */
    BW_BENCH_FULL     /* only in a full run */
} bw_bench_use;

typedef struct bw_workload {
    const char *name; /* unique, with the sizes: "480 x 552 x 128 float32 bip, 4 classes" */
    /* What the workloads that differ only in their number of items have in common, such as
     * "128 bands float32 bip, 4 classes". NULL: it is in no such series. */
    const char *series;
    bw_bench_use bench;
    bool untuned; /* `tune` leaves it out */
    bool rare;    /* in `tune` it waits for those that most users run */
    bool own;     /* the user's, so its measurements replace any other's of the same class */
    /* The input of the jobs; with no create_input(), what that is made from. */
    const void *recipe;
    bw_status (*create_input)(const void *recipe, uint64_t seed, void **input, bw_error *error);
    void (*destroy_input)(void *input);
    /* The most valuable first, up to a NULL. An operation is timed in the first job that has it in
     * a shape class, and checked in all that have it. */
    const bw_tune_job *const *jobs;
} bw_workload;

/* The built-in ones, the most valuable first; NULL past the last. */
const bw_workload *bw_workload_at(int32_t index);

static inline bool bw_job_applies(const bw_tune_job *job, const void *input)
{
    return !job->applies || job->applies(input);
}

#endif
