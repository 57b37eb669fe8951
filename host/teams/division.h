/* How a job's image is cut into parts, for lack of memory or to share it among a team.
 *
 * A part is some whole lines. Devices take parts from one queue, and a rank has a fixed share of
 * the lines. An image that fits one device is one part, and then none of this costs anything. */
#ifndef BW_HOST_TEAMS_DIVISION_H
#define BW_HOST_TEAMS_DIVISION_H

#include "host/rasters/rectangle.h"
#include "host/teams/team.h"

typedef struct bw_division {
    bw_plan *plan;
    bw_rectangle image;
    bool transposed; /* lines are columns */
    bool whole;      /* there is one part */
    int64_t part_lines;
    int64_t room; /* the pixels that a sheet has on the device; at least a part's */
    bool spills;  /* what the host keeps for each pixel goes to temporary files */
} bw_division;

/* What a job keeps for each pixel in hand, in bytes. */
typedef struct bw_footprint {
    int64_t total;        /* on the device and the host */
    int64_t widest;       /* in one buffer */
    int64_t least_pixels; /* that it must have in hand at once */
} bw_footprint;

typedef bw_status (*bw_tile_visitor)(void *user, bw_rectangle tile, bw_error *error);

/* With room for every pixel. */
bw_division bw_division_of(bw_plan *plan, int64_t rows, int64_t columns, bool transposed);

/* Makes the parts as small as the devices and the memory limit need. Call it before any sheet or
 * pass is made. */
void bw_division_fit(bw_division *division, bw_footprint footprint);

/* The pixels that a rank computes; all of them for a device. */
bw_rectangle bw_division_share(const bw_division *division, int32_t rank);
bw_rectangle bw_division_own_share(const bw_division *division);

/* The most lines in a tile, for a team's devices to end at about the same time. */
int64_t bw_division_fair_lines(const bw_division *division, int64_t lines, int64_t line_pixels);

/* Visits this member's tiles of a size, and then meets the team. */
bw_status bw_division_tiles(const bw_division *division, int64_t rows, int64_t columns,
                            bw_tile_visitor visit, void *user, bw_error *error);

/* The same for its parts. */
bw_status bw_division_parts(const bw_division *division, bw_tile_visitor visit, void *user,
                            bw_error *error);

#endif
