/* One update of a flat buffer of parameters. */
#ifndef BW_CL_NETWORK_UPDATE_H
#define BW_CL_NETWORK_UPDATE_H

#ifndef KERNEL
#include <stdint.h>
#endif

/* The delta rule keeps a step that raises the cost by up to this factor. */
#define BW_DELTA_TOLERANCE 1.04f
#define BW_DELTA_RAISE 1.05f
#define BW_DELTA_LOWER 0.7f

#define BW_ADAM_SQUARE_DECAY 0.999f

/* What an update found. */
typedef struct bw_update_record {
    float cost; /* for each sample, of the parameters before it */
    float rate;
    float kept_cost, least_cost; /* the delta rule's: of its last kept step, and of its best */
} bw_update_record;

typedef struct bw_update {
    int32_t count, parts, cost_parts;
    int32_t record, previous_record;
    float scale; /* of the gradient and the cost: one over the samples */
    float momentum;
    float rate, step, epsilon; /* Adam's; the last two include its corrections for bias */
} bw_update;

#define BW_MAX_BATCHES 16
#define BW_MAX_BATCH_PARTS 64

/* Several batches in one launch on a CPU, with an update by Adam between each two. */
typedef struct bw_batches {
    int32_t count;
    int32_t blocks[BW_MAX_BATCHES]; /* where each starts */
    bw_update updates[BW_MAX_BATCHES];
    /* Zeros at first: the turns for which each part has been taken, and all parts done so far. */
    int32_t taken[BW_MAX_BATCH_PARTS], done;
} bw_batches;

#endif
