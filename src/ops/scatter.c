#include "src/ops/scatter.h"

#include "src/ops/list.h"

#include <math.h>

/* A bound this many times the trace leaves the terms too few bits. Each new try gains at least 28,
 * and these tries span the range in which the means themselves have any accuracy. */
#define LOOSENESS 65536.0
enum { TRIES = 3 };

static bw_status prepare(bw_step *step, bw_error *error)
{
    const bool by_task = step->variant->strategy == BW_TASK;
    return bw_sweep_prepare((bw_sweep *)step,
                            by_task ? "cluster/scatter_cpu.cl" : "cluster/scatter.cl", NULL, error);
}

static const bw_variant variants[] = {
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .prepare = prepare,
     .launch = bw_sweep_launch},
    {.name = "data",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .default_on = BW_GPU,
     .prepare = prepare,
     .launch = bw_sweep_launch,
     .tunables = {{"GROUP", {128, 64}}}},
};

const bw_operation bw_scatter_operation = {"scatter", variants, BW_COUNT(variants), bw_sweep_shape};

bw_status bw_scatter_create(bw_scatter *scatter, bw_pack *pack, int32_t labels,
                            int32_t swept_labels, bw_error *error)
{
    BW_TRY(BW_PLAN_ARRAY(pack->pass.step.plan, scatter->bounds, labels, error));
    const bw_sweep_size size = {
        .labels = labels, .swept_labels = swept_labels, .table_rows = 2, .comparisons = 2};
    return bw_sweep_create(&scatter->sweep, pack, &bw_scatter_operation, size, error);
}

void bw_scatter_select(bw_scatter *scatter, int32_t first, int32_t count)
{
    bw_sweep_select(&scatter->sweep, first, count);
    scatter->pixels = 0;
    for (int32_t label = first; label < first + count; label++) {
        scatter->bounds[label] = 0;
    }
}

static void set_bound(bw_scatter *scatter, int32_t label, double bound)
{
    scatter->bounds[label] = bound;
    scatter->sweep.rules[label] = (bw_rule){.limit = -INFINITY, .scale = bw_sweep_scale(bound)};
}

void bw_scatter_want(bw_scatter *scatter, int32_t label, int64_t pixels, const double *mean,
                     const double *axis, double bound)
{
    const bw_pack *pack = scatter->sweep.pack;
    float *rows = bw_sweep_table(&scatter->sweep, label);
    for (int32_t band = 0; band < pack->pass.cube->bands; band++) {
        rows[band] = (float)mean[band];
        rows[pack->pitch + band] = (float)axis[band];
    }
    set_bound(scatter, label, bound);
    scatter->pixels += pixels;
}

static double trace_of(const bw_sweep *sweep, int32_t label)
{
    return (double)bw_sweep_extra(sweep, label, BW_TOTAL_SQUARES) / sweep->rules[label].scale;
}

/* Calls only the labels whose bounds were loose, and says whether any was. Each pixel may have lost
 * one unit of its term. */
static bool tighten_bounds(bw_scatter *scatter)
{
    bw_sweep *sweep = &scatter->sweep;
    const double pixels = (double)sweep->pack->pass.cube->pixels;
    const int32_t first = sweep->view.first_label;
    bool loose = false;
    for (int32_t label = first; label < first + sweep->view.label_count; label++) {
        const double bound = scatter->bounds[label];
        if (bound > 0 && bound > LOOSENESS * trace_of(sweep, label)) {
            set_bound(scatter, label, trace_of(sweep, label) + pixels / sweep->rules[label].scale);
            bw_sweep_clear(sweep, label);
            loose = true;
        } else {
            sweep->rules[label].limit = INFINITY;
        }
    }
    return loose;
}

bw_status bw_scatter_run(bw_scatter *scatter, bw_error *error)
{
    for (int tries = 0; tries == 0 || (tries < TRIES && tighten_bounds(scatter)); tries++) {
        BW_TRY(bw_sweep_run(&scatter->sweep, tries == 0, error));
    }
    /* A deviation, and its products with the axis, itself and the weight. */
    bw_sweep_count(&scatter->sweep, scatter->pixels, 7);
    return BW_OK;
}

double bw_scatter_result(const bw_scatter *scatter, int32_t label, double *product)
{
    const bw_sweep *sweep = &scatter->sweep;
    const int64_t *totals = bw_sweep_totals(sweep, label);
    for (int32_t band = 0; band < sweep->pack->pass.cube->bands; band++) {
        product[band] = (double)totals[band] / sweep->rules[label].scale;
    }
    return trace_of(sweep, label);
}
