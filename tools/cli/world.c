#include "world.h"

#include "failure.h"
#include "hash.h"

#include <inttypes.h>
#include <string.h>

static bw_status combine(bw_ranks *ranks, bw_combination how, double *values, int count,
                         bw_error *error)
{
    if (ranks->count == 1) {
        return BW_OK;
    }
    TRY(bw_ranks_agree(ranks, BW_OK, error));
    return ranks->combine(ranks->user, how, values, count, error);
}

static bw_status compare_hashes(bw_ranks *ranks, uint64_t hash, bool *same, bw_error *error)
{
    double extremes[] = {(double)(hash >> 11), -(double)(hash >> 11)};
    TRY(combine(ranks, BW_COMBINE_MAXIMUM, extremes, 2, error));
    *same = extremes[0] == -extremes[1];
    return BW_OK;
}

bw_status world_begin(bw_world *world, cli_job *job, int argc, char **argv, bw_error *error)
{
    TRY(bw_world_join(world, error));
    job->context_options.local_ranks = world->local_ranks;
    job->context_options.local_rank = world->local_rank;
    uint64_t hash = EMPTY_HASH;
    for (int i = 0; i < argc; i++) {
        hash = hash_text(hash, argv[i]);
    }
    bool same = true;
    TRY(compare_hashes(&world->ranks, hash, &same, error));
    if (!same) {
        world->ranks = (bw_ranks){.count = 1};
    }
    return BW_OK;
}

bw_status world_add(bw_world *world, int *count, bw_error *error)
{
    double sum = *count;
    TRY(combine(&world->ranks, BW_COMBINE_SUM, &sum, 1, error));
    *count = (int)sum;
    return BW_OK;
}

bw_status world_share_cube(bw_world *world, cli_job *job, const bw_raster *cube, bw_error *error)
{
    job->context_options.ranks = &world->ranks;
    job->progress = progress_start(job->quiet |= world->ranks.rank > 0);
    char facts[128];
    snprintf(facts, sizeof facts, "%" PRId64 " %" PRId64 " %" PRId64 " %s %s", cube->rows,
             cube->columns, cube->bands, bw_sample_type_name(cube->type),
             bw_raster_interleave_name(cube));
    bool same = true;
    TRY(compare_hashes(&world->ranks, hash_bytes(EMPTY_HASH, facts, strlen(facts)), &same, error));
    return same ? BW_OK
                : FAIL(error, BW_ERROR_DATA,
                       "%s is not the same file on every rank; put it on a shared file system",
                       cube->name);
}

bw_status world_end(bw_world *world, const cli_job *job, bw_status status, bw_error *error)
{
    /* If another rank has died, this one will be killed while it waits here. */
    if (job->outputs) {
        bw_outputs_discard(job->outputs);
    }
    if (world->ranks.count > 1) {
        status = bw_ranks_agree(&world->ranks, status, error);
    }
    bw_world_leave(world);
    return world->ranks.rank == 0 ? status : BW_OK;
}
