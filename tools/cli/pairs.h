/* Operands that come in pairs: cubes with their labels, or maps with their truths. */
#ifndef BW_CLI_PAIRS_H
#define BW_CLI_PAIRS_H

#include "options.h"

#include <bandwise/train.h>

typedef struct raster_pairs {
    bw_raster *first, *second;
    bw_scene *scenes; /* the same, pair by pair */
    int32_t count;
} raster_pairs;

/* The first of each pair has the role in `options`, and the second is a label map. Release `pairs`
 * whether or not this succeeds. */
bw_status read_pairs(operand_list paths, const bw_read_options *options, raster_pairs *pairs,
                     bw_error *error);

/* Accepts zeroed pairs. */
void release_pairs(raster_pairs *pairs);

#endif
