/* The table that the MPI module exports as `bw_module`. */
#ifndef BW_HOST_TEAMS_WORLD_H
#define BW_HOST_TEAMS_WORLD_H

#include "host/error.h"

#include <bandwise/ranks.h>

typedef struct bw_mpi_module {
    const char *version; /* of the bandwise that it was built with */
    bw_status (*join)(bw_world *world, bw_error *error);
    void (*leave)(void);
} bw_mpi_module;

#endif
