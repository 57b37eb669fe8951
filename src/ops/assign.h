/* Lloyd's algorithm on packed pixels: each takes the label of its nearest centre, of equal ones the
 * lowest, and each centre moves to its pixels' mean.
 *
 * A pixel remembers by what margin its centre was nearer than the runner-up. Until the centres have
 * moved that far its label can't change, so it isn't read (Hamerly's bound). */
#ifndef BW_OPS_ASSIGN_H
#define BW_OPS_ASSIGN_H

#include "src/ops/common/sweep.h"

/* A label's row of the sweep's table is its centre. */
typedef struct bw_assign {
    bw_sweep sweep;
    bool by_pairs; /* a pixel chooses between two centres that its label names, not among all */
    float scale;
    bw_rival *rivals;         /* a list for each centre, if the variant goes by those */
    double *drifts, *credits; /* by label: its centre's latest move, and what all have cost it */
    int64_t *arrivals;        /* by label: the total that the latest sweep started from */
    float *old_centre;        /* scratch */
} bw_assign;

/* `labels` and `swept_labels` are as in bw_sweep_size. */
bw_status bw_assign_create(bw_assign *assign, bw_pack *pack, bool by_pairs, int32_t labels,
                           int32_t swept_labels, bw_error *error);

/* Turns to `count` centres from label `first` on, which the caller fills in. `reach` is at least
 * the length of any pixel. */
void bw_assign_select(bw_assign *assign, int32_t first, int32_t count, double reach);

/* Has the next sweep visit every pixel of a label. With pairs they will choose between `pair` and
 * the label after it. */
void bw_assign_call(bw_assign *assign, int32_t label, int32_t pair);

/* Sweeps in one of the BW_ASSIGN_ modes; only margins come with means. A `fresh` sweep must visit
 * every pixel of its centres. */
bw_status bw_assign_run(bw_assign *assign, int32_t mode, bool fresh, bw_error *error);

/* After a sweep that left margins, moves `count` centres that are rivals to their means, and has
 * the next sweep visit the pixels that this puts in doubt. A centre without pixels stays. */
void bw_assign_advance(bw_assign *assign, int32_t first, int32_t count);

/* Has later sweeps pass over the pixels of a label. */
void bw_assign_dismiss(bw_assign *assign, int32_t label);

/* The squared distance between two centres. */
double bw_assign_separation(const bw_assign *assign, int32_t label, int32_t other);

int64_t bw_assign_size(const bw_assign *assign, int32_t label);

/* How many pixels the label gained in the latest sweep. */
int64_t bw_assign_arrivals(const bw_assign *assign, int32_t label);

/* One band of a label's mean, less the cube's centre. The label must have pixels. */
double bw_assign_mean(const bw_assign *assign, int32_t label, int32_t band);

#endif
