/* A capture's references, and the table by which the device makes reflectances of its samples. */
#ifndef BW_CALIBRATE_LIGHTING_H
#define BW_CALIBRATE_LIGHTING_H

#include "src/ops/calibrate.h"

#include <bandwise/calibrate.h>

/* A band's highest stored value, or the saturation if that is lower, and how many are at it. */
typedef struct bw_peak {
    double value;
    int64_t count;
} bw_peak;

typedef struct bw_reference {
    bw_raster view; /* of the capture's size; its rows are all the same one if it was averaged */
    bool averaged;
    bool has_counts; /* whole numbers that fit 16 bits, even so */
    int64_t band_samples;
    bw_peak *peaks; /* of the bands that have been read */
} bw_reference;

typedef struct bw_lighting {
    bool given;
    bool georeferenced; /* the column offset followed from that */
    double saturation;  /* infinite: none */
    bw_reference white, dark;
} bw_lighting;

/* Checks the references, which may be none, against the capture, and averages those that need it.
 */
bw_status bw_lighting_open(bw_lighting *lighting, const bw_references *references,
                           const bw_raster *capture, double saturation, bw_arena **arena,
                           bw_error *error);

/* Whether white is above dark anywhere in a band. True without references. */
bool bw_lighting_reaches(const bw_lighting *lighting, int32_t band);

/* Makes the table for the cube's bands, which also applies the capture's gains and offsets. Adds
 * the number of samples where white is not above dark to `unlit`. */
bw_status bw_lighting_table(const bw_lighting *lighting, const bw_raster *capture,
                            const bw_cube *cube, bw_reflectance_table *table, int64_t *unlit,
                            bw_error *error);

#endif
