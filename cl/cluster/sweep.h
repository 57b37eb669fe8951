/* What clustering's kernels are told. The host includes this file too.
 *
 * They read a packed matrix with a row of `pitch` floats for each pixel, padded with zeros. Each
 * pixel also has a label and a key, by which a sweep passes over most rows without reading them. */
#ifndef BW_CL_CLUSTER_SWEEP_H
#define BW_CL_CLUSTER_SWEEP_H

#ifndef KERNEL
#include <stdint.h>
#endif

/* A pitch is a multiple of a cache line, or else a half or a quarter of one. */
#define BW_LINE_FLOATS 16
#define BW_LEAST_PITCH 4

/* With at most so many bands, a CPU may put pixels in its lanes. */
#define BW_FEW_BANDS 256

/* An invalid pixel's label. Its key is 0. */
#define BW_NO_LABEL 0

/* A label's totals are 64-bit integers: one for each float of a row, and then these. */
#define BW_TOTAL_PIXELS 0
#define BW_TOTAL_ARRIVALS 1
#define BW_TOTAL_SQUARES 2
#define BW_TOTAL_EXTRAS 8

/* What assigning leaves as a pixel's key. */
#define BW_ASSIGN_MARGINS 0   /* minus (its margin over the runner-up + its label's credit) */
#define BW_ASSIGN_DISTANCES 1 /* its squared distance from its centre; totals then only count */

/* How a sweep treats the pixels of one label. */
typedef struct bw_rule {
    float limit;  /* it visits those whose key is at least this */
    float credit; /* see BW_ASSIGN_MARGINS */
    float scale;  /* a power of two, from terms to the integers of this label's totals */
    int32_t pair; /* the first of the two labels that they choose between, if sweeps go by pairs */
} bw_rule;

/* An entry in a centre's list of all centres: itself, and then the others from near to far. */
typedef struct bw_rival {
    float distance;
    int32_t label;
} bw_rival;

typedef struct bw_sweep_view {
    int32_t first_row, pixels; /* of this launch */
    int32_t bands, pitch;
    int32_t first_label, label_count; /* those that have rows in the table, and totals */
    int32_t copies;                   /* of the totals, which the host adds */
    int32_t mode;
    int32_t fresh; /* the totals start from 0, so every pixel that is visited counts as arriving */
} bw_sweep_view;

/* The pixels in a run of cl/cluster/runs.cl. */
#define BW_RUN_PIXELS 256

typedef struct bw_run_keys {
    float sum, greatest;
    int32_t valid_pixels;
} bw_run_keys;

#endif
