/* The ranks of an Open MPI run. MPI ends the whole run on any error of its own, as it does when a
 * rank dies, so these can't fail. */
#include "host/teams/world.h"

#include <mpi.h>

/* MPI_Allreduce() may round differently on each rank. */
static bw_status combine(void *user, bw_combination how, double *values, int64_t count,
                         bw_error *error)
{
    (void)error;
    const bool root = ((const bw_ranks *)user)->rank == 0;
    MPI_Reduce(root ? MPI_IN_PLACE : values, values, (int)count, MPI_DOUBLE,
               how == BW_COMBINE_SUM ? MPI_SUM : MPI_MAX, 0, MPI_COMM_WORLD);
    MPI_Bcast(values, (int)count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    return BW_OK;
}

static int partner(const bw_transfer *transfer)
{
    return transfer->rank == BW_NO_RANK ? MPI_PROC_NULL : transfer->rank;
}

static bw_status exchange(void *user, const bw_transfer *sent, const bw_transfer *received,
                          bw_error *error)
{
    (void)user;
    (void)error;
    MPI_Sendrecv(sent->bytes, (int)sent->size, MPI_BYTE, partner(sent), 0, received->bytes,
                 (int)received->size, MPI_BYTE, partner(received), 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    return BW_OK;
}

static bw_status join(bw_world *world, bw_error *error)
{
    (void)error;
    int threading = 0;
    /* Drivers have threads of their own, which never call MPI. */
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    world->ranks = (bw_ranks){.combine = combine, .exchange = exchange, .user = &world->ranks};
    MPI_Comm_rank(MPI_COMM_WORLD, &world->ranks.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world->ranks.count);
    MPI_Comm machine = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &world->local_rank);
    MPI_Comm_size(machine, &world->local_ranks);
    MPI_Comm_free(&machine);
    return BW_OK;
}

static void leave(void)
{
    MPI_Finalize();
}

BW_API const bw_mpi_module bw_module = {BW_VERSION, join, leave};
