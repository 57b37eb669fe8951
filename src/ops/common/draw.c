#include "src/ops/common/draw.h"

#include "host/timing.h"

#include <math.h>

enum { GROUP = 32 };

bw_status bw_draw_create(bw_draw *draw, bw_pack *pack, bw_error *error)
{
    *draw =
        (bw_draw){.pack = pack, .run_count = bw_divide_up(pack->pass.cube->pixels, BW_RUN_PIXELS)};
    bw_plan *plan = pack->pass.step.plan;
    BW_TRY(BW_PLAN_ARRAY(plan, draw->runs, draw->run_count, error));
    BW_TRY(bw_plan_buffer(plan, bw_divide_up(pack->span, BW_RUN_PIXELS), sizeof *draw->runs,
                          &draw->run_buffer, error));
    bw_macros macros = {""};
    bw_macros_set(&macros, "GROUP", GROUP);
    return bw_kernel_get(plan->context, "cluster/runs.cl", macros.text, "sum_runs", &draw->kernel,
                         error);
}

static bw_status sum_runs(bw_draw *draw, int64_t first, int64_t pixels, bw_error *error)
{
    bw_pack *pack = draw->pack;
    const int64_t runs = bw_divide_up(pixels, BW_RUN_PIXELS);
    BW_TRY(bw_pack_load_marks(pack, first, pixels, error));
    BW_TRY(BW_LAUNCH(&pack->pass.step, draw->kernel, bw_divide_up(runs, GROUP), GROUP, error,
                     BW_BUFFER(pack->labels), BW_BUFFER(pack->keys), BW_INT(pixels),
                     BW_BUFFER(draw->run_buffer)));
    return bw_plan_read(pack->pass.step.plan, draw->run_buffer, draw->runs + first / BW_RUN_PIXELS,
                        runs, sizeof *draw->runs, error);
}

static bw_status survey(bw_draw *draw, bw_error *error)
{
    const int64_t pixels = draw->pack->pass.cube->pixels, span = draw->pack->span;
    for (int64_t first = 0; first < pixels; first += span) {
        BW_TRY(sum_runs(draw, first, bw_min(span, pixels - first), error));
    }
    draw->valid_pixels = 0;
    draw->sum = draw->greatest = 0;
    for (const bw_run_keys *run = draw->runs; run < draw->runs + draw->run_count; run++) {
        draw->valid_pixels += run->valid_pixels;
        draw->sum += run->sum;
        draw->greatest = fmax(draw->greatest, run->greatest);
    }
    return BW_OK;
}

bw_status bw_draw_survey(bw_draw *draw, bw_error *error)
{
    bw_context *context = draw->pack->pass.step.plan->context;
    bw_stage_begin(context, "survey", "task");
    return bw_stage_end(context, survey(draw, error), error);
}

/* The run in which `*target` falls, which is left as a position in that run. Rounding may take it
 * past the end, and then it is the last run that has any odds. */
static int64_t locate(bw_odds odds, const bw_run_keys *runs, int64_t count, double *target)
{
    int64_t found = 0;
    double rest = *target;
    for (int64_t i = 0; i < count && rest >= 0; i++) {
        const double share = odds == BW_ODDS_EVEN ? (double)runs[i].valid_pixels : runs[i].sum;
        if (share > 0) {
            found = i;
            *target = rest;
            rest -= share;
        }
    }
    return found;
}

bw_status bw_draw_pixel(bw_draw *draw, bw_odds odds, double fraction, bw_drawn *drawn,
                        bw_error *error)
{
    bw_pack *pack = draw->pack;
    double target = fraction * (odds == BW_ODDS_EVEN ? (double)draw->valid_pixels : draw->sum);
    const int64_t first = locate(odds, draw->runs, draw->run_count, &target) * BW_RUN_PIXELS;
    const int64_t count = bw_min(pack->pass.cube->pixels - first, BW_RUN_PIXELS);

    uint16_t labels[BW_RUN_PIXELS];
    float keys[BW_RUN_PIXELS];
    bw_run_keys singles[BW_RUN_PIXELS];
    BW_TRY(bw_pack_read_marks(pack, first, count, labels, keys, error));
    for (int64_t i = 0; i < count; i++) {
        singles[i] = (bw_run_keys){keys[i], keys[i], labels[i] != BW_NO_LABEL};
    }
    const int64_t index = locate(odds, singles, count, &target);
    *drawn = (bw_drawn){first + index, keys[index]};
    return BW_OK;
}
