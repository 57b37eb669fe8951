/* What the tuner has measured on one device, by operation and shape class. */
#ifndef BW_HOST_TUNING_H
#define BW_HOST_TUNING_H

#include "host/arena.h"
#include "host/variant.h"

/* What is known of one row of an operation. */
typedef struct bw_tuned_row {
    bw_setting setting; /* its best so far */
    int32_t tried;      /* how many of its settings, in the tuner's order */
    double seconds;     /* 0: not measured, or rejected */
} bw_tuned_row;

typedef struct bw_tuned {
    struct bw_tuned *next;
    const bw_operation *operation;
    bw_shape shape;           /* a class */
    const char *workload;     /* what it was measured on */
    const bw_variant *winner; /* NULL: the default */
    bw_tuned_row *rows;       /* one for each of the operation's */
    bool changed;             /* since it was read */
    bool visited;             /* by the bw_tune() that is running */
} bw_tuned;

typedef struct bw_tuning {
    const char *path; /* of the file that keeps it; NULL: none */
    bw_tuned *entries;
    bw_arena *arena;
} bw_tuning;

/* The step's shape with each size rounded up to a power of two. */
bw_shape bw_shape_class(const bw_step *step);

/* The entry of just this class, which is added if it is new. NULL when memory runs out. */
bw_tuned *bw_tuning_entry(bw_tuning *tuning, const bw_operation *operation, const bw_shape *shape);

/* The nearest entry whose measurements hold for this class, or NULL. */
const bw_tuned *bw_tuning_nearest(const bw_tuning *tuning, const bw_operation *operation,
                                  const bw_shape *shape);

#endif
