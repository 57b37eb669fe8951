/* Several processes that share one scene, such as the ranks of an MPI program.
 *
 * The library links no MPI. A bw_ranks is two functions, which the caller writes or takes from
 * bw_world_join(), and gives to the context in its options. Every rank then makes the same calls on
 * the same cube, of which it reads only its own rows, and the results are complete on rank 0.
 * Classifiers and PCA work so; any other job runs whole in each process. */
#ifndef BANDWISE_RANKS_H
#define BANDWISE_RANKS_H

#include <bandwise/status.h>

#include <stdbool.h>
#include <stdint.h>

#define BW_NO_RANK (-1)

typedef enum bw_combination { BW_COMBINE_SUM, BW_COMBINE_MAXIMUM } bw_combination;

typedef struct bw_transfer {
    int32_t rank; /* at the other end; BW_NO_RANK: nothing goes this way */
    void *bytes;
    int64_t size;
} bw_transfer;

/* If either function fails, the job fails with that error and calls neither again. The function
 * must then see to it that the other ranks' calls fail too, rather than wait. */
typedef struct bw_ranks {
    int32_t rank, count;
    /* Replaces the values with their combination over all ranks, with the same bits on each. */
    bw_status (*combine)(void *user, bw_combination how, double *values, int64_t count,
                         bw_error *error);
    /* Sends and receives at once, as MPI_Sendrecv does. */
    bw_status (*exchange)(void *user, const bw_transfer *sent, const bw_transfer *received,
                          bw_error *error);
    void *user;
    bool failure_known; /* the library's; start it as false */
} bw_ranks;

/* If any rank's `status` is a failure, gives all of them that of the lowest such rank, with its
 * message. The library's own calls fail on all ranks together. A rank that fails in between must
 * come here, or the others would wait for it for ever, so let every rank end its work with this. */
BW_API bw_status bw_ranks_agree(bw_ranks *ranks, bw_status status, bw_error *error);

/* The processes that Open MPI's mpirun has started, for a program that has no MPI of its own. */
typedef struct bw_world {
    bw_ranks ranks;
    int32_t local_ranks, local_rank; /* on this machine, as a context's options take them */
    const void *module;
} bw_world;

/* Starts MPI, once in a process; `world` must then stay where it is. Outside mpirun it loads
 * nothing, and gives a world of one rank. */
BW_API bw_status bw_world_join(bw_world *world, bw_error *error);
BW_API void bw_world_leave(bw_world *world);

#endif
