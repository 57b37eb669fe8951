#include "src/ops/assign.h"

#include "src/linear/vectors.h"
#include "src/ops/list.h"

#include <math.h>
#include <string.h>

/* More than what float32 can lose of a sum of two terms. */
#define SUM_DOUBT 1e-6

/* With so few centres, or values in all of them, measuring each is quicker than skipping some. */
enum { FEW_CENTRES = 32, FEW_VALUES = 1024 };

static bw_status prepare_cpu(bw_step *step, bw_error *error)
{
    bw_assign *assign = (bw_assign *)step;
    bw_sweep *sweep = &assign->sweep;
    if (assign->by_pairs) {
        return bw_sweep_prepare(sweep, "cluster/assign_pairs_cpu.cl", NULL, error);
    }
    const int64_t centres = sweep->size.swept_labels, bands = sweep->view.bands;
    if (bands <= BW_FEW_BANDS && (centres <= FEW_CENTRES || centres * bands <= FEW_VALUES)) {
        return bw_sweep_prepare(sweep, "cluster/assign_few_cpu.cl", NULL, error);
    }
    BW_TRY(BW_PLAN_ARRAY(step->plan, assign->rivals, centres * centres, error));
    BW_TRY(bw_plan_buffer(step->plan, centres * centres, sizeof(bw_rival), &sweep->rivals, error));
    return bw_sweep_prepare(sweep, "cluster/assign_many_cpu.cl", NULL, error);
}

static bw_status prepare_data(bw_step *step, bw_error *error)
{
    bw_assign *assign = (bw_assign *)step;
    bw_macros macros = {""};
    bw_macros_set(&macros, "BY_PAIRS", assign->by_pairs);
    return bw_sweep_prepare(&assign->sweep, "cluster/assign.cl", &macros, error);
}

static const bw_variant variants[] = {
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .prepare = prepare_cpu,
     .launch = bw_sweep_launch},
    {.name = "data",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .default_on = BW_GPU,
     .prepare = prepare_data,
     .launch = bw_sweep_launch,
     .tunables = {{"GROUP", {128, 64}}}},
};

const bw_operation bw_assign_operation = {"assign", variants, BW_COUNT(variants), bw_sweep_shape};

bw_status bw_assign_create(bw_assign *assign, bw_pack *pack, bool by_pairs, int32_t labels,
                           int32_t swept_labels, bw_error *error)
{
    *assign = (bw_assign){.by_pairs = by_pairs};
    bw_plan *plan = pack->pass.step.plan;
    BW_TRY(BW_PLAN_ARRAY(plan, assign->drifts, labels, error));
    BW_TRY(BW_PLAN_ARRAY(plan, assign->credits, labels, error));
    BW_TRY(BW_PLAN_ARRAY(plan, assign->arrivals, labels, error));
    BW_TRY(BW_PLAN_ARRAY(plan, assign->old_centre, pack->pitch, error));
    const bw_sweep_size size = {.labels = labels,
                                .swept_labels = swept_labels,
                                .table_rows = 1,
                                .comparisons = by_pairs ? 2 : swept_labels};
    return bw_sweep_create(&assign->sweep, pack, &bw_assign_operation, size, error);
}

void bw_assign_select(bw_assign *assign, int32_t first, int32_t count, double reach)
{
    bw_sweep *sweep = &assign->sweep;
    assign->scale = bw_sweep_scale(reach * (double)sweep->pack->pass.cube->pixels);
    bw_sweep_select(sweep, first, count);
    for (int32_t label = first; label < first + count; label++) {
        sweep->rules[label].scale = assign->scale;
        sweep->rules[label].pair = label - (label - first) % 2;
        assign->credits[label] = 0;
    }
}

void bw_assign_call(bw_assign *assign, int32_t label, int32_t pair)
{
    assign->sweep.rules[label].limit = -INFINITY;
    assign->sweep.rules[label].pair = pair;
}

void bw_assign_dismiss(bw_assign *assign, int32_t label)
{
    assign->sweep.rules[label].limit = INFINITY;
}

static double squared(double value)
{
    return value * value;
}

/* Of two rows. Several sums, so that the additions don't wait for each other. */
BW_WIDEST static double squared_distance(const float *a, const float *b, int32_t pitch)
{
    double sums[BW_LINE_FLOATS] = {0}, total = 0;
    for (int64_t first = 0; first + BW_COUNT(sums) <= pitch; first += BW_COUNT(sums)) {
        for (int64_t i = 0; i < BW_COUNT(sums); i++) {
            sums[i] += squared((double)a[first + i] - b[first + i]);
        }
    }
    for (int32_t i = 0; i < bw_min(pitch, BW_COUNT(sums)); i++) {
        total += pitch < BW_COUNT(sums) ? squared((double)a[i] - b[i]) : sums[i];
    }
    return total;
}

double bw_assign_separation(const bw_assign *assign, int32_t label, int32_t other)
{
    const bw_sweep *sweep = &assign->sweep;
    return squared_distance(bw_sweep_table(sweep, label), bw_sweep_table(sweep, other),
                            sweep->view.pitch);
}

/* Shell's sort, since qsort() may allocate. */
static void sort_rivals(bw_rival *rivals, int32_t count)
{
    for (int32_t gap = count / 3 + 1; gap > 0; gap = gap > 1 ? gap / 3 + 1 : 0) {
        for (int32_t i = gap; i < count; i++) {
            const bw_rival taken = rivals[i];
            int32_t place = i;
            for (; place >= gap && rivals[place - gap].distance > taken.distance; place -= gap) {
                rivals[place] = rivals[place - gap];
            }
            rivals[place] = taken;
        }
    }
}

static bw_status send_rivals(bw_assign *assign, bw_error *error)
{
    const bw_sweep *sweep = &assign->sweep;
    const int32_t first = sweep->view.first_label, count = sweep->view.label_count;
    for (int32_t i = 0; i < count; i++) {
        bw_rival *list = assign->rivals + (int64_t)i * count;
        for (int32_t j = i + 1; j < count; j++) {
            const float distance = (float)sqrt(bw_assign_separation(assign, first + i, first + j));
            list[j] = (bw_rival){distance, first + j};
            assign->rivals[(int64_t)j * count + i] = (bw_rival){distance, first + i};
        }
        list[i] = list[0];
        list[0] = (bw_rival){0, first + i};
        sort_rivals(list + 1, count - 1);
    }
    return bw_plan_write(sweep->step.plan, sweep->rivals, assign->rivals, (int64_t)count * count,
                         sizeof(bw_rival), error);
}

bw_status bw_assign_run(bw_assign *assign, int32_t mode, bool fresh, bw_error *error)
{
    bw_sweep *sweep = &assign->sweep;
    const int32_t first = sweep->view.first_label;
    for (int32_t label = first; label < first + sweep->view.label_count; label++) {
        assign->arrivals[label] = fresh ? 0 : bw_sweep_extra(sweep, label, BW_TOTAL_ARRIVALS);
    }
    sweep->view.mode = mode;
    if (assign->rivals) {
        BW_TRY(send_rivals(assign, error));
    }
    BW_TRY(bw_sweep_run(sweep, fresh, error));
    /* The least that any variant does: a pixel that arrives has met two centres, and is added. */
    int64_t arrivals = 0;
    for (int32_t label = first; label < first + sweep->view.label_count; label++) {
        arrivals += bw_assign_arrivals(assign, label);
    }
    bw_sweep_count(sweep, arrivals, 3 * (double)bw_min(sweep->view.label_count, 2) + 1);
    return BW_OK;
}

/* Returns how far it went. */
static double move_centre(bw_assign *assign, int32_t label)
{
    if (bw_assign_size(assign, label) == 0 || !assign->sweep.changed[label]) {
        return 0;
    }
    const int64_t *totals = bw_sweep_totals(&assign->sweep, label);
    const double share = 1 / ((double)assign->scale * (double)bw_assign_size(assign, label));
    const int32_t pitch = assign->sweep.view.pitch;
    float *centre = bw_sweep_table(&assign->sweep, label);
    memcpy(assign->old_centre, centre, (size_t)pitch * sizeof *centre);
    for (int32_t i = 0; i < pitch; i++) {
        centre[i] = (float)((double)totals[i] * share);
    }
    return sqrt(squared_distance(centre, assign->old_centre, pitch));
}

/* A margin shrinks by at most the move of the pixel's own centre plus the longest of its rivals'.
 * Instead of taking that from every key, it is added to the label's credit. */
void bw_assign_advance(bw_assign *assign, int32_t first, int32_t count)
{
    double longest = 0, second = 0;
    for (int32_t label = first; label < first + count; label++) {
        const double drift = assign->drifts[label] = move_centre(assign, label);
        second = fmax(second, fmin(longest, drift));
        longest = fmax(longest, drift);
    }
    for (int32_t label = first; label < first + count; label++) {
        const double drift = assign->drifts[label];
        const double credit = assign->credits[label] +=
            drift + (drift == longest ? second : longest);
        assign->sweep.rules[label].credit = (float)credit;
        assign->sweep.rules[label].limit = (float)(-credit * (1 + SUM_DOUBT));
    }
}

int64_t bw_assign_size(const bw_assign *assign, int32_t label)
{
    return bw_sweep_extra(&assign->sweep, label, BW_TOTAL_PIXELS);
}

int64_t bw_assign_arrivals(const bw_assign *assign, int32_t label)
{
    return bw_sweep_extra(&assign->sweep, label, BW_TOTAL_ARRIVALS) - assign->arrivals[label];
}

double bw_assign_mean(const bw_assign *assign, int32_t label, int32_t band)
{
    return (double)bw_sweep_totals(&assign->sweep, label)[band] /
           ((double)assign->scale * (double)bw_assign_size(assign, label));
}
