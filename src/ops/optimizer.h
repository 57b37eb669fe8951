/* Adam and the adaptive delta rule, on a flat buffer of parameters. An update is one launch, and
 * needs nothing back from the device. */
#ifndef BW_OPS_OPTIMIZER_H
#define BW_OPS_OPTIMIZER_H

#include "src/ops/common/layers.h"

#include "cl/network/update.h"

/* So many of the latest updates have a record. */
#define BW_UPDATE_RECORDS 1024

typedef enum bw_update_rule {
    /* Its state is two arrays: the gradient's running mean, and that of its square. */
    BW_RULE_ADAM,
    /* For full batches. It judges its previous step by the cost, and keeps it or goes back. Its
     * state is four arrays: the best parameters, those last kept, their gradient, and the step. */
    BW_RULE_DELTA
} bw_update_rule;

typedef struct bw_optimizer {
    bw_step step;
    bw_update_rule rule;
    int64_t count;         /* of parameters: a multiple of BW_LAYER_PITCH_MULTIPLE */
    bw_buffer *parameters; /* for the caller to fill */
    double momentum;       /* starts as 0.9 */
    double rate;           /* Adam's, for the caller to set; it may change between updates */
    int64_t updates;

    int64_t state_count;
    bw_buffer *state, *record_buffer;
    bw_update_record *records;
    const bw_gradient *gradient;
    bw_update update;
    int32_t group_size, item_floats;
} bw_optimizer;

bw_status bw_optimizer_create(bw_optimizer *optimizer, bw_plan *plan, bw_update_rule rule,
                              int64_t count, bw_error *error);

/* Goes on after `updates` of them, from `state_count` floats (zeros at first) and the latest's
 * record. Waits. */
bw_status bw_optimizer_start(bw_optimizer *optimizer, int64_t updates, const float *state,
                             bw_update_record latest, bw_error *error);

/* What stands for the latest record before the first update. */
bw_update_record bw_optimizer_first_record(double rate);

/* Enqueues an update by a gradient that was summed over `samples`. */
bw_status bw_optimizer_enqueue(bw_optimizer *optimizer, const bw_gradient *gradient,
                               int64_t samples, bw_error *error);

/* Counts such an update as made, and describes it for a kernel that makes it on its way. */
bw_update bw_optimizer_advance(bw_optimizer *optimizer, const bw_gradient *gradient,
                               int64_t samples);

/* bw_step_count() for one update. */
void bw_optimizer_count(const bw_optimizer *optimizer);

/* Waits, and fetches the records. The first update is number 1. */
bw_status bw_optimizer_read_records(bw_optimizer *optimizer, bw_error *error);
bw_update_record bw_optimizer_record(const bw_optimizer *optimizer, int64_t update);

#endif
