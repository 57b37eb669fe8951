#include "src/hyperspectral/classify/vote.h"

#include "cl/winner.h"
#include "host/rasters/paging.h"
#include "host/rasters/raster.h"

#include <string.h>

enum { MIXED_CLASSES = 3, CHANNELS = 3 };

bw_status bw_vote_create(bw_vote *vote, bw_cube *cube, const bw_legend *legend,
                         const bw_classify_options *options, bw_error *error)
{
    *vote = (bw_vote){.legend = legend, .relabels = options->vote, .paints = options->density};
    vote->counts = (bw_vote_counts){.class_count = legend->count,
                                    .classes = legend->classes,
                                    .before = vote->before,
                                    .after = vote->after};
    if ((!vote->relabels && !vote->paints) || !bw_team_leads(cube->source.plan)) {
        return BW_OK;
    }
    BW_TRY(bw_partition_create(&vote->partition, cube, &options->clustering, error));
    return BW_PLAN_ARRAY(cube->source.plan, vote->tallies,
                         (options->clustering.clusters + 1) * (int64_t)legend->count, error);
}

/* Clustering returns to the same pixels hundreds of times, so a team's leader does it alone. */
bw_status bw_vote_cluster(bw_vote *vote, const char *name, const double *typical, bw_error *error)
{
    if (!vote->tallies) {
        return BW_OK;
    }
    bw_plan *plan = vote->partition.cube->source.plan;
    bw_ranks *team = plan->team;
    plan->team = NULL;
    const bw_status status = bw_partition_run(&vote->partition, name, typical, error);
    plan->team = team;
    return status;
}

static int64_t *tally_of(const bw_vote *vote, int64_t cluster)
{
    return vote->tallies + cluster * vote->legend->count;
}

/* Of equal counts the first plane, which has the lowest label. */
static int32_t most_frequent(const int64_t *tally, int32_t classes)
{
    int32_t best = 0;
    for (int32_t plane = 1; plane < classes; plane++) {
        best = tally[plane] > tally[best] ? plane : best;
    }
    return best;
}

static void mix_colour(const bw_legend *legend, const int64_t *tally, uint8_t mixed[CHANNELS])
{
    const bw_metadata described = {.classes = legend->classes, .class_count = legend->count};
    int64_t left[BW_MAX_CLASSES] = {0}, sums[CHANNELS] = {0}, pixels = 0;
    for (int32_t plane = 0; plane < legend->count; plane++) {
        pixels += left[plane] = tally[plane];
    }
    for (int i = 0; i < MIXED_CLASSES; i++) {
        const int32_t plane = most_frequent(left, legend->count);
        uint8_t colour[CHANNELS];
        bw_legend_colour(&described, legend->classes[plane].label, colour);
        for (int channel = 0; channel < CHANNELS; channel++) {
            sums[channel] += left[plane] * colour[channel];
        }
        left[plane] = 0;
    }
    for (int channel = 0; channel < CHANNELS; channel++) {
        mixed[channel] = (uint8_t)((sums[channel] + pixels / 2) / bw_max(pixels, 1));
    }
}

/* What the visits of bw_vote_apply() share. */
typedef struct ballot {
    bw_vote *vote;
    const bw_raster *winners, *density;
    uint8_t colours[BW_MAX_CLUSTERS + 1][CHANNELS], majorities[BW_MAX_CLUSTERS + 1];
} ballot;

static void choose_colours(const bw_vote *vote, uint8_t colours[][CHANNELS])
{
    const bw_partition *partition = &vote->partition;
    const bw_legend *legend = vote->legend;
    const bw_metadata described = {.classes = legend->classes,
                                   .class_count = legend->count,
                                   .has_no_data = true,
                                   .no_data = legend->no_data};
    bw_legend_colour(&described, legend->no_data, colours[0]);
    for (int32_t cluster = 1; cluster <= partition->fit.clusters; cluster++) {
        mix_colour(vote->legend, tally_of(vote, cluster), colours[cluster]);
    }
}

static void find_majorities(bw_vote *vote, uint8_t *majorities)
{
    const bw_partition *partition = &vote->partition;
    const int32_t classes = vote->legend->count;
    majorities[0] = BW_NO_WINNER;
    memset(vote->before, 0, sizeof vote->before);
    memset(vote->after, 0, sizeof vote->after);
    vote->counts.clusters = partition->fit.clusters;
    for (int32_t cluster = 1; cluster <= partition->fit.clusters; cluster++) {
        const int64_t *tally = tally_of(vote, cluster);
        majorities[cluster] = (uint8_t)most_frequent(tally, classes);
        for (int32_t plane = 0; plane < classes; plane++) {
            vote->before[plane] += tally[plane];
            vote->after[majorities[cluster]] += tally[plane];
        }
    }
}

static void count_rows(void *user, bw_rectangle rows, const uint16_t *members)
{
    const ballot *state = user;
    const bw_raster part = bw_raster_part(state->winners, rows, 0, 1);
    const uint8_t *winners = part.data;
    for (int64_t pixel = 0; pixel < bw_area(rows); pixel++) {
        if (winners[pixel] != BW_NO_WINNER) {
            tally_of(state->vote, members[pixel])[winners[pixel]]++;
        }
    }
    bw_raster_rest(&part);
}

static void apply_to_rows(void *user, bw_rectangle rows, const uint16_t *members)
{
    const ballot *state = user;
    for (int channel = 0; state->vote->paints && channel < CHANNELS; channel++) {
        const bw_raster plane = bw_raster_part(state->density, rows, channel, 1);
        for (int64_t pixel = 0; pixel < bw_area(rows); pixel++) {
            ((uint8_t *)plane.data)[pixel] = state->colours[members[pixel]][channel];
        }
        bw_raster_rest(&plane);
    }
    const bw_raster part = bw_raster_part(state->winners, rows, 0, 1);
    uint8_t *winners = part.data;
    for (int64_t pixel = 0; state->vote->relabels && pixel < bw_area(rows); pixel++) {
        if (winners[pixel] != BW_NO_WINNER) {
            winners[pixel] = state->majorities[members[pixel]];
        }
    }
    bw_raster_rest(&part);
}

bw_status bw_vote_apply(bw_vote *vote, const bw_raster *winners, const bw_raster *density,
                        bw_error *error)
{
    if (!vote->tallies) {
        return BW_OK;
    }
    bw_partition *partition = &vote->partition;
    ballot state = {vote, winners, .density = density};
    memset(vote->tallies, 0,
           (size_t)(partition->fit.clusters + 1) * (size_t)vote->legend->count * sizeof(int64_t));
    BW_TRY(bw_partition_visit(partition, count_rows, &state, error));
    if (vote->paints) {
        choose_colours(vote, state.colours);
    }
    if (vote->relabels) {
        find_majorities(vote, state.majorities);
    }
    return bw_partition_visit(partition, apply_to_rows, &state, error);
}
