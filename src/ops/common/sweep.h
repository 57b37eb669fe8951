/* A step that visits the packed pixels that their labels' rules call for, and sums by label.
 *
 * Terms are scaled to 64-bit integers. Their sums are exact, so a pixel can be taken out of one
 * again, and neither the order of the pixels nor the number of cores changes a result. */
#ifndef BW_OPS_COMMON_SWEEP_H
#define BW_OPS_COMMON_SWEEP_H

#include "src/ops/pack.h"

typedef struct bw_sweep_size {
    int32_t labels;       /* all that pixels may have, BW_NO_LABEL included */
    int32_t swept_labels; /* the most in one sweep */
    int32_t table_rows;   /* for each of those */
    int32_t comparisons;  /* the rows of the table that a pixel meets */
} bw_sweep_size;

typedef struct bw_sweep {
    bw_step step;
    bw_pack *pack;
    bw_sweep_size size;
    int32_t group_size, block_pixels; /* no blocks: a work-item for each copy of the totals */

    /* What the next sweep is told. The caller sets the view's mode. */
    bw_sweep_view view;
    bw_rule *rules;
    float *table;
    bw_buffer *rivals; /* or NULL */

    int64_t *copies, *totals; /* as they were read, and added up */
    bool *changed;            /* by label: whether the latest sweep was fresh or moved its pixels */
    bool any_cleared;
    bw_buffer *rule_buffer, *table_buffer, *total_buffer;
} bw_sweep;

bw_status bw_sweep_create(bw_sweep *sweep, bw_pack *pack, const bw_operation *operation,
                          bw_sweep_size size, bw_error *error);

/* For a variant's prepare(): the kernel of a file over cl/cluster/sweep_cpu.cl, or else over
 * sweep_data.cl if the variant has a GROUP to tune. `macros` may be NULL. */
bw_status bw_sweep_prepare(bw_sweep *sweep, const char *file, const bw_macros *macros,
                           bw_error *error);

bw_status bw_sweep_launch(bw_step *step, const bw_region *region, bw_error *error);
bw_shape bw_sweep_shape(const bw_step *step);

/* Turns to `count` labels from `first` on, and makes every rule pass over all pixels. */
void bw_sweep_select(bw_sweep *sweep, int32_t first, int32_t count);

/* Has the next sweep start one label's totals from 0, although it isn't fresh. */
void bw_sweep_clear(bw_sweep *sweep, int32_t label);

/* Unless it is `fresh`, it adds to the totals of the sweep before, which had the same labels. */
bw_status bw_sweep_run(bw_sweep *sweep, bool fresh, bw_error *error);

/* bw_step_count() for a sweep that has visited `pixels`, with `flops` for each of their bands. */
void bw_sweep_count(const bw_sweep *sweep, int64_t pixels, double flops);

/* A rule's scale for terms whose magnitudes add up to at most `bound`. */
float bw_sweep_scale(double bound);

static inline float *bw_sweep_table(const bw_sweep *sweep, int32_t label)
{
    const int64_t index = label - sweep->view.first_label;
    return sweep->table + index * sweep->size.table_rows * sweep->view.pitch;
}

static inline const int64_t *bw_sweep_totals(const bw_sweep *sweep, int32_t label)
{
    const int64_t index = label - sweep->view.first_label;
    return sweep->totals + index * (sweep->view.pitch + BW_TOTAL_EXTRAS);
}

/* One of the BW_TOTAL_ counts that follow a label's row. */
static inline int64_t bw_sweep_extra(const bw_sweep *sweep, int32_t label, int32_t which)
{
    return bw_sweep_totals(sweep, label)[sweep->view.pitch + which];
}

#endif
