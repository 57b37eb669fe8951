/* A command under mpirun. */
#ifndef BW_CLI_WORLD_H
#define BW_CLI_WORLD_H

#include "job.h"

/* Joins the other ranks, if there are any, and gives the job its turn among this machine's devices.
 * Ranks that were given different arguments each work alone. */
bw_status world_begin(bw_world *world, cli_job *job, int argc, char **argv, bw_error *error);

/* Adds up a count over all ranks. */
bw_status world_add(bw_world *world, int *count, bw_error *error);

/* Has the ranks share a cube, unless they see different ones. Call it before the device opens. */
bw_status world_share_cube(bw_world *world, cli_job *job, const bw_raster *cube, bw_error *error);

/* Leaves. A failure of any rank comes back on rank 0 alone, so that it is printed once. */
bw_status world_end(bw_world *world, const cli_job *job, bw_status status, bw_error *error);

#endif
