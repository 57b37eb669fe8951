/* Each step raises the coefficient of highest gradient and lowers the one that then gains most
 * (Fan, Chen and Lin, JMLR 6, 2005). Both searches run in vector lanes over arrays padded to whole
 * ones. */
#include "src/hyperspectral/train/smo.h"

#include "host/numbers.h"
#include "src/hyperspectral/train/rbf_kernel.h"
#include "src/linear/vectors.h"

#include <math.h>
#include <string.h>

enum { MAX_STEPS = 50000 };

/* Stands for the curvature between two equal spectra, which is 0. */
#define LEAST_CURVATURE 1e-7F

/* The greatest of some values so far in each lane, and where each was. */
typedef struct contest {
    bw_lanes best;
    bw_int_lanes place, next;
} contest;

BW_INLINED void start_contest(contest *so_far)
{
    *so_far = (contest){.best = (bw_lanes){0} - INFINITY, .next = {0, 1, 2, 3, 4, 5, 6, 7}};
}

BW_INLINED void enter(contest *so_far, const bw_lanes *values)
{
    const bw_int_lanes better = *values > so_far->best;
    so_far->best = (bw_lanes)BW_LANES_CHOOSE(better, *values, so_far->best);
    so_far->place = BW_LANES_CHOOSE(better, so_far->next, so_far->place);
    so_far->next += BW_LANES;
}

BW_INLINED int32_t winner(const contest *so_far, float *best)
{
    int32_t lane = 0;
    for (int32_t other = 1; other < BW_LANES; other++) {
        lane = so_far->best[other] > so_far->best[lane] ? other : lane;
    }
    *best = so_far->best[lane];
    return so_far->place[lane];
}

static int64_t padded(int64_t count)
{
    return bw_round_up(count, BW_LANES);
}

bool bw_smo_create(bw_smo *smo, int32_t capacity, int32_t width, bw_arena **arena)
{
    const int64_t room = padded(capacity);
    float *floats = bw_arena_zeroed(arena, 4 * room, sizeof *floats);
    double *doubles = bw_arena_zeroed(arena, 2 * room, sizeof *doubles);
    const float **spectra = bw_arena_zeroed(arena, room, sizeof *spectra);
    float *rows = bw_arena_bulk(arena, room * room, sizeof *rows);
    bool *known = bw_arena_zeroed(arena, room, sizeof *known);
    if (!floats || !doubles || !spectra || !rows || !known) {
        return false;
    }
    *smo = (bw_smo){.set = {{spectra, 0, width}, floats, floats + room, doubles, doubles + room},
                    .rows = rows,
                    .known = known,
                    .can_rise = floats + 2 * room,
                    .can_fall = floats + 3 * room};
    return true;
}

void bw_smo_forget(bw_smo *smo, double gamma)
{
    smo->gamma = gamma;
    memset(smo->known, 0, (size_t)smo->set.spectra.count * sizeof *smo->known);
}

static float *row_of(bw_smo *smo, int32_t index)
{
    const bw_spectra *spectra = &smo->set.spectra;
    const int64_t room = padded(spectra->count);
    float *row = smo->rows + index * room;
    if (!smo->known[index]) {
        smo->known[index] = true;
        bw_rbf_values(spectra, smo->set.squares, spectra->rows[index], smo->gamma, row);
        row[index] = 1;
        memset(row + spectra->count, 0, (size_t)(room - spectra->count) * sizeof *row);
    }
    return row;
}

static void note_freedom(bw_smo *smo, int32_t index)
{
    const bool real = index < smo->set.spectra.count;
    const double coefficient = smo->set.coefficients[index], limit = smo->set.limits[index];
    smo->can_rise[index] = real && bw_can_rise(coefficient, limit) ? 0 : -INFINITY;
    smo->can_fall[index] = real && bw_can_fall(coefficient, limit) ? 0 : INFINITY;
}

/* Takes `step` times the difference of two rows from the gradients, and finds the next to raise. */
BW_INLINED int32_t update(bw_smo *smo, float step, float *raised, float *lowered, float *highest)
{
    contest rising;
    start_contest(&rising);
    for (int32_t i = 0; i < smo->set.spectra.count; i += BW_LANES) {
        BW_LANES_AT(smo->set.gradients, i) -=
            step * (BW_LANES_AT(raised, i) - BW_LANES_AT(lowered, i));
        const bw_lanes open = BW_LANES_AT(smo->set.gradients, i) + BW_LANES_AT(smo->can_rise, i);
        enter(&rising, &open);
    }
    return winner(&rising, highest);
}

/* The partner that gains most; `widest` is the largest gap in gradient to any. */
BW_INLINED int32_t find_partner(const bw_smo *smo, float *row, float highest, float *widest)
{
    contest gaining, gaps;
    start_contest(&gaining);
    start_contest(&gaps);
    for (int32_t i = 0; i < smo->set.spectra.count; i += BW_LANES) {
        const bw_lanes gap =
            highest - (BW_LANES_AT(smo->set.gradients, i) + BW_LANES_AT(smo->can_fall, i));
        const bw_lanes gain =
            (bw_lanes)((gap > 0) &
                       (bw_int_lanes)(gap * gap / (1 - BW_LANES_AT(row, i) + LEAST_CURVATURE)));
        enter(&gaining, &gain);
        enter(&gaps, &gap);
    }
    float unused = 0;
    winner(&gaps, widest);
    return winner(&gaining, &unused);
}

/* Moves two coefficients as far as gains and fits, and lands exactly on a bound that stops them. */
static double take_step(bw_smo *smo, int32_t up, int32_t down, float between)
{
    const bw_smo_set *set = &smo->set;
    double *coefficients = set->coefficients;
    const double ceiling = fmax(set->limits[up], 0), floor = fmin(set->limits[down], 0);
    const double headroom = ceiling - coefficients[up], footroom = coefficients[down] - floor;
    const double best =
        (set->gradients[up] - set->gradients[down]) / (2.0 * (1 - between + LEAST_CURVATURE));
    const double step = fmin(best, fmin(headroom, footroom));
    coefficients[up] = step == headroom ? ceiling : coefficients[up] + step;
    coefficients[down] = step == footroom ? floor : coefficients[down] - step;
    note_freedom(smo, up);
    note_freedom(smo, down);
    return step;
}

BW_WIDE static void iterate(bw_smo *smo, double tolerance)
{
    float highest = 0, widest = 0;
    int32_t up = update(smo, 0, smo->set.squares, smo->set.squares, &highest);
    for (int32_t steps = 0; steps < MAX_STEPS && isfinite(highest); steps++) {
        float *raised = row_of(smo, up);
        const int32_t down = find_partner(smo, raised, highest, &widest);
        if (!(widest > tolerance)) {
            break;
        }
        const double step = take_step(smo, up, down, raised[down]);
        up = update(smo, (float)step, raised, row_of(smo, down), &highest);
    }
}

void bw_smo_run(bw_smo *smo, double tolerance)
{
    for (int32_t i = 0; i < padded(smo->set.spectra.count); i++) {
        note_freedom(smo, i);
    }
    iterate(smo, tolerance);
}
