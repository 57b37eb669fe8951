/* A stack of dense layers: its cost, or its cost and gradient. */
#ifndef BW_OPS_DENSE_H
#define BW_OPS_DENSE_H

#include "src/ops/optimizer.h"

/* Rows of samples have room for a multiple of this. For a gradient, the inputs there are finite. */
#define BW_SAMPLE_MULTIPLE 32

/* A column for each sample, in blocks of the step's `block`. */
typedef struct bw_samples {
    bw_buffer *buffer;
    bw_columns columns;
} bw_samples;

typedef struct bw_dense_size {
    bw_stack stack;
    int32_t activation;
    int64_t parameter_count; /* of the flat buffer */
    int64_t batch;           /* the usual number of samples in a call */
} bw_dense_size;

typedef enum bw_dense_goal {
    BW_DENSE_COST,    /* with `ends` as the targets, which may be the inputs */
    BW_DENSE_GRADIENT /* and the cost */
} bw_dense_goal;

typedef struct bw_dense_call {
    bw_dense_goal goal;
    bw_buffer *parameters;
    bw_samples inputs, ends; /* the inputs have their row of ones */
    int64_t count;
    bool adds; /* to the gradient and cost of the call before */
    /* Only if the step `takes_windows`, for gradients within `launch_samples`; or NULL. The window
     * must last until the device has been waited for. */
    const bw_batches *window;
    const bw_optimizer *adam;
} bw_dense_call;

typedef struct bw_dense {
    bw_step step;
    bw_dense_size size;
    int64_t block; /* it divides a batch that is a power of two and at least BW_SAMPLE_MULTIPLE */
    int64_t launch_samples;
    bool takes_windows;
    bw_gradient gradient;

    bw_dense_call call;
    bw_buffer *scratch, *window;
    bw_layers layers;
} bw_dense;

bw_status bw_dense_create(bw_dense *dense, bw_plan *plan, const bw_dense_size *size,
                          bw_error *error);

/* The samples, in whole blocks, of about a launch's worth of work. */
int64_t bw_dense_piece(const bw_dense *dense);

/* Only enqueues, so that many calls make one stage. */
bw_status bw_dense_enqueue(bw_dense *dense, const bw_dense_call *call, bw_error *error);

/* Waits, and adds up the parts of the latest cost. */
bw_status bw_dense_read_cost(bw_dense *dense, double *cost, bw_error *error);

#endif
