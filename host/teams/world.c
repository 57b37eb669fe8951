#include "host/teams/world.h"

#include "host/loader.h"

#include <stdlib.h>
#include <string.h>

bw_status bw_world_join(bw_world *world, bw_error *error)
{
    *world = (bw_world){.ranks.count = 1, .local_ranks = 1};
    const char *size = getenv("OMPI_COMM_WORLD_SIZE");
    if (!size || strcmp(size, "1") == 0) {
        return BW_OK;
    }
    const void *table = NULL;
    bw_error absence;
    if (bw_module_load("mpi", &table, &absence) != BW_OK) {
        return BW_FAIL(
            error, BW_ERROR_DEVICE,
            "mpirun needs bandwise's MPI module: install libopenmpi-dev and build again (%s)",
            absence.message);
    }
    BW_TRY(((const bw_mpi_module *)table)->join(world, error));
    world->module = table;
    return BW_OK;
}

void bw_world_leave(bw_world *world)
{
    if (world->module) {
        ((const bw_mpi_module *)world->module)->leave();
    }
    world->module = NULL;
}
