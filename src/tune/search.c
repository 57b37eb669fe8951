#include "src/tune/search.h"

#include "host/context.h"

#include <math.h>
#include <string.h>

/* Tunables seldom make up a gap wider than the first. Within the second, a variant that has just
 * improved meets the winner again. */
static const double contending_ratio = 2, rematch_ratio = 1.3;

enum { NEVER = BW_TUNED_FULLY + 1 };

static bw_tuned_row *row_of(const bw_tuned *entry, const bw_variant *variant)
{
    return &entry->rows[variant - entry->operation->variants];
}

static bool same_setting(const bw_setting *one, const bw_setting *other)
{
    return one->variant == other->variant && one->gemm == other->gemm &&
           memcmp(one->tunables, other->tunables, sizeof one->tunables) == 0;
}

/* A row's settings in order: its best itself, then that with each set of GEMM parameters, then with
 * each candidate of each tunable. False past the last. */
static bool setting_at(const bw_context *context, const bw_tuned_row *row, int32_t place,
                       bw_setting *setting)
{
    *setting = row->setting;
    if (place-- == 0) {
        return true;
    }
    const bw_variant *variant = setting->variant;
    for (int32_t set = 0; variant->strategy == BW_BLAS && bw_gemm_set_name(context, set); set++) {
        if (place-- == 0) {
            setting->gemm = set;
            return true;
        }
    }
    for (int32_t i = 0; i < BW_MAX_TUNABLES; i++) {
        const int32_t *candidates = variant->tunables[i].candidates;
        for (int32_t candidate = 0; candidate < BW_MAX_CANDIDATES && candidates[candidate];
             candidate++) {
            if (place-- == 0) {
                setting->tunables[i] = candidates[candidate];
                return true;
            }
        }
    }
    return false;
}

/* On a CPU, kernels written for GPUs are slow to compile, and mostly many times slower to run. */
static bool is_unlikely(const bw_variant *variant, const bw_device_info *device)
{
    return device->device_class == BW_DEVICE_CPU && (variant->runs_on & BW_GPU) &&
           !(variant->default_on & BW_CPU) && variant->strategy != BW_BLAS;
}

/* The depth at which a row has something to try. */
static int due_at(const bw_context *context, const bw_tuned *entry, const bw_tuned_row *row)
{
    const bw_variant *variant = row->setting.variant;
    bw_setting next;
    if (!bw_variant_runs_on(variant, &context->info) ||
        !setting_at(context, row, row->tried, &next)) {
        return NEVER;
    }
    if (row->tried == 0) {
        return is_unlikely(variant, &context->info) && variant != entry->winner ? BW_TUNED_VARIANTS
                                                                                : BW_TUNED_LIKELY;
    }
    const double best = row_of(entry, entry->winner)->seconds;
    if (row->seconds == 0) {
        return NEVER;
    }
    if (row->seconds <= contending_ratio * best) {
        return BW_TUNED_LIKELY;
    }
    if (variant->strategy == BW_BLAS) {
        return BW_TUNED_GEMM; /* however slow: its parameters can be worth a factor of ten */
    }
    return row->seconds > bw_too_slow_seconds(best) ? NEVER : BW_TUNED_FULLY;
}

/* Of the rows due by `depth`: any that has yet to meet the winner, else the fastest. */
static bw_tuned_row *next_row(const bw_context *context, const bw_tuned *entry, int depth)
{
    bw_tuned_row *next = NULL;
    for (int32_t i = 0; i < entry->operation->variant_count; i++) {
        bw_tuned_row *row = &entry->rows[i];
        if (due_at(context, entry, row) > depth) {
            continue;
        }
        if (row->tried == 0) {
            return row;
        }
        next = next && next->seconds <= row->seconds ? next : row;
    }
    return next;
}

bw_tune_depth bw_search_depth(const bw_context *context, const bw_tuned *entry)
{
    bw_tune_depth depth = BW_TUNED_PARTLY;
    while (entry->winner && depth < BW_TUNED_FULLY && !next_row(context, entry, (int)depth + 1)) {
        depth++;
    }
    return depth;
}

void bw_search_reopen(bw_tuned *entry)
{
    for (int32_t i = 0; i < entry->operation->variant_count; i++) {
        entry->rows[i].tried = 0;
    }
}

/* The machine's speed drifts, so a candidate's time is kept in proportion to its rival's. */
static double candidate_seconds(const bw_finding *finding, bw_tuned_row *rival)
{
    if (finding->rival.seconds == 0) {
        return finding->candidate.seconds;
    }
    rival->seconds = fmin(rival->seconds, finding->rival.seconds);
    return rival->seconds * finding->candidate.seconds / finding->rival.seconds;
}

static bw_status meet_winner(bw_venue *venue, bw_tuned *entry, bw_tuned_row *row,
                             bw_outcome *outcome, bw_error *error)
{
    bw_tuned_row *winner = row_of(entry, entry->winner);
    BW_TRY(bw_contest(venue, entry->operation, &row->setting, &winner->setting, outcome, error));
    row->seconds = candidate_seconds(&outcome->finding, winner);
    if (outcome->finding.verdict == BW_FASTER) {
        entry->winner = row->setting.variant;
    } else if (outcome->finding.verdict == BW_REJECTED) {
        row->setting = bw_setting_default(row->setting.variant);
    }
    return BW_OK;
}

/* A fault can leave a device unusable, which must not count against every later candidate. */
static bw_status announce(bw_venue *venue, const bw_outcome *outcome, bw_error *error)
{
    BW_TRY(bw_outcome_announce(venue, outcome, error));
    const bool failed = outcome->finding.verdict == BW_REJECTED && !outcome->unsuited &&
                        outcome->reason.status != BW_ERROR_DATA;
    return failed ? bw_trial_run(venue->tuner, &venue->reference, error) : BW_OK;
}

static bw_status introduce(bw_venue *venue, bw_tuned *entry, bw_tuned_row *row, bw_error *error)
{
    bw_outcome outcome;
    BW_TRY(meet_winner(venue, entry, row, &outcome, error));
    row->tried++;
    return announce(venue, &outcome, error);
}

/* The row changes only once both contests are over, so that a stop between them skips neither. */
static bw_status vary(bw_venue *venue, bw_tuned *entry, bw_tuned_row *row,
                      const bw_setting *setting, bw_error *error)
{
    bw_outcome outcome, rematch;
    BW_TRY(bw_contest(venue, entry->operation, setting, &row->setting, &outcome, error));
    bw_tuned_row varied = {*setting, row->tried, candidate_seconds(&outcome.finding, row)};
    const bool improved = outcome.finding.verdict == BW_FASTER;
    const bool challenges = improved && setting->variant != entry->winner &&
                            varied.seconds < rematch_ratio * row_of(entry, entry->winner)->seconds;
    if (challenges) {
        BW_TRY(meet_winner(venue, entry, &varied, &rematch, error));
    }
    if (improved && varied.seconds > 0) {
        *row = varied;
    }
    row->tried++;
    BW_TRY(announce(venue, &outcome, error));
    return challenges ? announce(venue, &rematch, error) : BW_OK;
}

static void crown_default(bw_tuned *entry, const bw_trial_step *step)
{
    bw_search_reopen(entry);
    entry->winner = step->by_default.variant;
    *row_of(entry, entry->winner) = (bw_tuned_row){step->by_default, 1, step->seconds};
}

/* A saved winner was checked on other data, or with other kernels, so it is checked again. */
static bw_status find_winner(bw_venue *venue, bw_tuned *entry, bw_error *error)
{
    const bw_trial_step *step = bw_trial_step_of(&venue->reference, entry->operation);
    if (!entry->winner) {
        crown_default(entry, step);
    }
    bw_tuned_row *winner = row_of(entry, entry->winner);
    if (winner->tried == 0) {
        *winner = (bw_tuned_row){winner->setting, 1, step->seconds};
    }
    if (same_setting(&winner->setting, &step->by_default)) {
        return BW_OK;
    }
    bw_outcome outcome;
    BW_TRY(bw_contest(venue, entry->operation, &winner->setting, NULL, &outcome, error));
    if (outcome.finding.verdict == BW_NOT_FASTER) {
        return BW_OK;
    }
    *winner = (bw_tuned_row){.setting = bw_setting_default(entry->winner)};
    crown_default(entry, step);
    return announce(venue, &outcome, error);
}

bw_status bw_search(bw_venue *venue, bw_tuned *entry, bw_tune_depth depth, bw_error *error)
{
    const bw_context *context = venue->tuner->context;
    entry->changed = true;
    BW_TRY(find_winner(venue, entry, error));
    for (bw_tuned_row *row = NULL; (row = next_row(context, entry, (int)depth));) {
        bw_setting setting;
        setting_at(context, row, row->tried, &setting);
        if (row->tried == 0) {
            BW_TRY(introduce(venue, entry, row, error));
        } else if (same_setting(&setting, &row->setting)) {
            row->tried++;
        } else {
            BW_TRY(vary(venue, entry, row, &setting, error));
        }
    }
    return BW_OK;
}
