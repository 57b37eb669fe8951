#include "src/ops/common/sweep.h"

#include "src/linear/vectors.h"

#include <math.h>
#include <string.h>

/* A CPU needs a copy of the totals for each work-item. A GPU's few only spread its atomics. */
enum { CPU_COPIES_PER_CORE = 2, CPU_LEAST_PIXELS = 2048, GPU_COPIES = 4, PIXELS_PER_ITEM = 4 };
#define MOST_TOTALS (INT64_C(4) << 20)

static int64_t total_count(const bw_sweep *sweep, int64_t labels)
{
    return labels * (sweep->view.pitch + BW_TOTAL_EXTRAS);
}

bw_status bw_sweep_prepare(bw_sweep *sweep, const char *file, const bw_macros *macros,
                           bw_error *error)
{
    bw_step *step = &sweep->step;
    const int32_t group = bw_step_tunable(step, "GROUP"), pitch = sweep->view.pitch;
    const int64_t wanted =
        group ? GPU_COPIES
              : bw_min(CPU_COPIES_PER_CORE * (int64_t)bw_step_device(step)->compute_units,
                       bw_divide_up(sweep->pack->pass.cube->pixels, CPU_LEAST_PIXELS));
    sweep->view.copies =
        (int32_t)bw_clamp(MOST_TOTALS / total_count(sweep, sweep->size.swept_labels), 1, wanted);
    sweep->group_size = group ? group : 1;
    sweep->block_pixels = group * PIXELS_PER_ITEM;
    bw_macros all = macros ? *macros : (bw_macros){""};
    bw_macros_set(&all, "MOST_LANES", 16);
    bw_macros_set(&all, "SHORT_PITCH", !group && pitch < BW_LINE_FLOATS ? pitch : 0);
    bw_macros_set(&all, "TABLE_ROWS", sweep->size.table_rows);
    bw_macros_set(&all, "BLOCK_PIXELS", sweep->block_pixels);
    return bw_step_kernel(step, file, &all, "sweep", &step->kernels[0], error);
}

bw_status bw_sweep_create(bw_sweep *sweep, bw_pack *pack, const bw_operation *operation,
                          bw_sweep_size size, bw_error *error)
{
    *sweep = (bw_sweep){.pack = pack,
                        .size = size,
                        .view = {.bands = pack->pass.cube->bands, .pitch = pack->pitch}};
    bw_plan *plan = pack->pass.step.plan;
    BW_TRY(bw_step_create(&sweep->step, plan, operation, error));
    const int64_t floats = (int64_t)size.swept_labels * size.table_rows * pack->pitch;
    const int64_t totals = total_count(sweep, size.swept_labels);
    BW_TRY(BW_PLAN_ARRAY(plan, sweep->totals, totals, error));
    BW_TRY(BW_PLAN_ARRAY(plan, sweep->changed, size.labels, error));
    BW_TRY(bw_plan_mirrored_buffer(plan, size.labels, sizeof(bw_rule), (void *)&sweep->rules,
                                   &sweep->rule_buffer, error));
    BW_TRY(bw_plan_mirrored_buffer(plan, floats, sizeof(float), (void *)&sweep->table,
                                   &sweep->table_buffer, error));
    return bw_plan_mirrored_buffer(plan, sweep->view.copies * totals, sizeof(int64_t),
                                   (void *)&sweep->copies, &sweep->total_buffer, error);
}

bw_status bw_sweep_launch(bw_step *step, const bw_region *region, bw_error *error)
{
    const bw_sweep *sweep = (bw_sweep *)step;
    bw_sweep_view view = sweep->view;
    view.first_row = (int32_t)region->offset;
    view.pixels = (int32_t)region->samples;
    const int64_t groups =
        sweep->block_pixels ? bw_divide_up(view.pixels, sweep->block_pixels) : view.copies;
    return BW_LAUNCH(step, step->kernels[0], groups, sweep->group_size, error,
                     BW_BUFFER(region->buffer), BW_BUFFER(sweep->pack->labels),
                     BW_BUFFER(sweep->pack->keys), BW_BUFFER(sweep->rule_buffer),
                     BW_BUFFER(sweep->table_buffer), BW_BUFFER(sweep->rivals),
                     BW_BUFFER(sweep->total_buffer), BW_STRUCT(view));
}

bw_shape bw_sweep_shape(const bw_step *step)
{
    const bw_sweep *sweep = (const bw_sweep *)step;
    const bw_cube *cube = sweep->pack->pass.cube;
    return (bw_shape){{{"pixels", cube->pixels},
                       {"bands", cube->bands},
                       {"comparisons", sweep->size.comparisons}}};
}

void bw_sweep_select(bw_sweep *sweep, int32_t first, int32_t count)
{
    sweep->view.first_label = first;
    sweep->view.label_count = count;
    for (int32_t label = 0; label < sweep->size.labels; label++) {
        sweep->rules[label] = (bw_rule){.limit = INFINITY};
    }
}

void bw_sweep_clear(bw_sweep *sweep, int32_t label)
{
    const bw_sweep_view *view = &sweep->view;
    for (int64_t copy = 0; copy < view->copies; copy++) {
        const int64_t row = copy * view->label_count + label - view->first_label;
        memset(sweep->copies + total_count(sweep, row), 0,
               (size_t)total_count(sweep, 1) * sizeof(int64_t));
    }
    sweep->any_cleared = true;
}

/* One copy may lose pixels that another gained, and a GPU's copies wrap, so these sums may too. */
BW_WIDE static void add_copies(const bw_sweep *sweep, int64_t first, int64_t count,
                               int64_t *restrict sums)
{
    const int64_t stride = total_count(sweep, sweep->view.label_count);
    memcpy(sums, sweep->copies + first, (size_t)count * sizeof *sums);
    for (int64_t copy = 1; copy < sweep->view.copies; copy++) {
        const int64_t *terms = sweep->copies + copy * stride + first;
        for (int64_t i = 0; i < count; i++) {
            sums[i] = (int64_t)((uint64_t)sums[i] + (uint64_t)terms[i]);
        }
    }
}

/* A label's row is as it was if its counts are. */
static void update_totals(bw_sweep *sweep)
{
    const bw_sweep_view *view = &sweep->view;
    for (int32_t i = 0; i < view->label_count; i++) {
        const int64_t first = total_count(sweep, i);
        int64_t *totals = sweep->totals + first, extras[BW_TOTAL_EXTRAS];
        add_copies(sweep, first + view->pitch, BW_TOTAL_EXTRAS, extras);
        const bool changed =
            sweep->any_cleared || memcmp(extras, totals + view->pitch, sizeof extras) != 0;
        sweep->changed[view->first_label + i] = changed;
        if (changed) {
            add_copies(sweep, first, total_count(sweep, 1), totals);
        }
    }
}

static bw_status run(bw_sweep *sweep, bw_error *error)
{
    bw_plan *plan = sweep->step.plan;
    const bw_sweep_view *view = &sweep->view;
    const int64_t all = view->copies * total_count(sweep, view->label_count);
    BW_TRY(bw_plan_write(plan, sweep->rule_buffer, sweep->rules, sweep->size.labels,
                         sizeof(bw_rule), error));
    BW_TRY(bw_plan_write(plan, sweep->table_buffer, sweep->table,
                         (int64_t)view->label_count * sweep->size.table_rows * view->pitch,
                         sizeof(float), error));
    for (int32_t i = 0; view->fresh && i < view->label_count; i++) {
        bw_sweep_clear(sweep, view->first_label + i);
    }
    if (sweep->any_cleared) {
        BW_TRY(
            bw_plan_write(plan, sweep->total_buffer, sweep->copies, all, sizeof(int64_t), error));
    }
    /* Reading a float and adding it to a total take as long as many multiplications. */
    const int64_t work = (2 * (int64_t)sweep->size.comparisons + 32) * view->pitch;
    BW_TRY(bw_pack_walk(sweep->pack, sweep->step.operation->name,
                        bw_min(BW_LAUNCH_WORK / work, BW_MAX_REGION_PIXELS), bw_step_visit, sweep,
                        error));
    BW_TRY(bw_plan_read(plan, sweep->total_buffer, sweep->copies, all, sizeof(int64_t), error));
    update_totals(sweep);
    sweep->any_cleared = false;
    return BW_OK;
}

bw_status bw_sweep_run(bw_sweep *sweep, bool fresh, bw_error *error)
{
    sweep->view.fresh = fresh;
    bw_step_begin(&sweep->step);
    return bw_step_end(&sweep->step, run(sweep, error), error);
}

void bw_sweep_count(const bw_sweep *sweep, int64_t pixels, double flops)
{
    const bw_cube *cube = sweep->pack->pass.cube;
    const double values = (double)pixels * cube->bands;
    const double labels_and_keys = (double)cube->pixels * (sizeof(uint16_t) + sizeof(float));
    bw_step_count(&sweep->step, flops * values, sizeof(float) * values + labels_and_keys);
}

float bw_sweep_scale(double bound)
{
    /* Three bits are left for rounding in the bound, and the scale must be a float itself. */
    return ldexpf(1, bound > 0 ? (int)bw_min(59 - ilogb(bound), 120) : 0);
}
