#include "src/ops/optimizer.h"

#include "host/context.h"
#include "src/ops/list.h"

#include <float.h>
#include <math.h>

enum { CPU_ITEM_FLOATS = 4096, GROUP = 128 };

#define ADAM_EPSILON 1e-8

static bw_status prepare(bw_step *step, bw_error *error)
{
    bw_optimizer *optimizer = (bw_optimizer *)step;
    const bool vectors = step->variant->runs_on == BW_CPU;
    optimizer->group_size = vectors ? 1 : GROUP;
    optimizer->item_floats = vectors ? CPU_ITEM_FLOATS : 1;
    bw_macros macros = {""};
    bw_macros_set(&macros, "GROUP", optimizer->group_size);
    bw_macros_set(&macros, "ITEM_FLOATS", optimizer->item_floats);
    return bw_step_kernel(step, vectors ? "network/optimizer_cpu.cl" : "network/optimizer.cl",
                          &macros, optimizer->rule == BW_RULE_ADAM ? "adam" : "delta",
                          &step->kernels[0], error);
}

static bw_status launch(bw_step *step, const bw_region *region, bw_error *error)
{
    (void)region;
    const bw_optimizer *optimizer = (bw_optimizer *)step;
    const bw_gradient *gradient = optimizer->gradient;
    const int64_t group_floats = (int64_t)optimizer->group_size * optimizer->item_floats;
    return BW_LAUNCH(step, step->kernels[0], bw_divide_up(optimizer->count, group_floats),
                     optimizer->group_size, error, BW_STRUCT(optimizer->update),
                     BW_BUFFER(optimizer->parameters), BW_BUFFER(optimizer->state),
                     BW_BUFFER(gradient->sums), BW_BUFFER(gradient->costs),
                     BW_BUFFER(optimizer->record_buffer));
}

static const bw_variant variants[] = {
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .prepare = prepare,
     .launch = launch,
     .tunables = {{"MOST_LANES", {16}}}},
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_GPU,
     .default_on = BW_GPU,
     .prepare = prepare,
     .launch = launch},
};

const bw_operation bw_optimizer_operation = {"optimizer", variants, BW_COUNT(variants), NULL};

bw_status bw_optimizer_create(bw_optimizer *optimizer, bw_plan *plan, bw_update_rule rule,
                              int64_t count, bw_error *error)
{
    *optimizer = (bw_optimizer){.rule = rule,
                                .count = count,
                                .momentum = 0.9,
                                .state_count = (rule == BW_RULE_ADAM ? 2 : 4) * count};
    BW_TRY(BW_PLAN_ARRAY(plan, optimizer->records, BW_UPDATE_RECORDS, error));
    BW_TRY(bw_plan_buffer(plan, count, sizeof(float), &optimizer->parameters, error));
    BW_TRY(bw_plan_buffer(plan, optimizer->state_count, sizeof(float), &optimizer->state, error));
    BW_TRY(bw_plan_buffer(plan, BW_UPDATE_RECORDS, sizeof(bw_update_record),
                          &optimizer->record_buffer, error));
    return bw_step_create(&optimizer->step, plan, &bw_optimizer_operation, error);
}

bw_status bw_optimizer_start(bw_optimizer *optimizer, int64_t updates, const float *state,
                             bw_update_record latest, bw_error *error)
{
    bw_plan *plan = optimizer->step.plan;
    optimizer->updates = updates;
    optimizer->records[updates % BW_UPDATE_RECORDS] = latest;
    BW_TRY(
        bw_plan_write(plan, optimizer->state, state, optimizer->state_count, sizeof *state, error));
    BW_TRY(bw_plan_write(plan, optimizer->record_buffer, optimizer->records, BW_UPDATE_RECORDS,
                         sizeof latest, error));
    return bw_context_wait(plan->context, error);
}

bw_update_record bw_optimizer_first_record(double rate)
{
    return (bw_update_record){FLT_MAX, (float)rate, FLT_MAX, FLT_MAX};
}

bw_update bw_optimizer_advance(bw_optimizer *optimizer, const bw_gradient *gradient,
                               int64_t samples)
{
    optimizer->updates++;
    const double number = (double)optimizer->updates;
    const double root = sqrt(1 - pow(BW_ADAM_SQUARE_DECAY, number));
    return (bw_update){.count = (int32_t)optimizer->count,
                       .parts = gradient->parts,
                       .cost_parts = gradient->cost_parts,
                       .record = (int32_t)(optimizer->updates % BW_UPDATE_RECORDS),
                       .previous_record = (int32_t)((optimizer->updates - 1) % BW_UPDATE_RECORDS),
                       .scale = (float)(1 / (double)samples),
                       .momentum = (float)optimizer->momentum,
                       .rate = (float)optimizer->rate,
                       .step =
                           (float)(optimizer->rate * root / (1 - pow(optimizer->momentum, number))),
                       .epsilon = (float)(ADAM_EPSILON * root)};
}

bw_status bw_optimizer_enqueue(bw_optimizer *optimizer, const bw_gradient *gradient,
                               int64_t samples, bw_error *error)
{
    optimizer->gradient = gradient;
    optimizer->update = bw_optimizer_advance(optimizer, gradient, samples);
    return optimizer->step.variant->launch(&optimizer->step, NULL, error);
}

void bw_optimizer_count(const bw_optimizer *optimizer)
{
    const double count = (double)optimizer->count, state = (double)optimizer->state_count;
    bw_step_count(&optimizer->step, (optimizer->rule == BW_RULE_ADAM ? 13 : 5) * count,
                  sizeof(float) * (3 * count + 2 * state));
}

bw_status bw_optimizer_read_records(bw_optimizer *optimizer, bw_error *error)
{
    return bw_plan_read(optimizer->step.plan, optimizer->record_buffer, optimizer->records,
                        BW_UPDATE_RECORDS, sizeof *optimizer->records, error);
}

bw_update_record bw_optimizer_record(const bw_optimizer *optimizer, int64_t update)
{
    return optimizer->records[update % BW_UPDATE_RECORDS];
}
