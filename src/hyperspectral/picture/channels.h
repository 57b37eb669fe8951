/* Red, green and blue as weighted sums of a cube's bands. */
#ifndef BW_HYPERSPECTRAL_PICTURE_CHANNELS_H
#define BW_HYPERSPECTRAL_PICTURE_CHANNELS_H

#include "host/rasters/raster.h"

#include <bandwise/picture.h>

#define BW_CHANNELS 3

typedef struct bw_channels {
    bw_picture_colours colours;
    double (*weights)[BW_CHANNELS]; /* for each band's stored values */
    double offsets[BW_CHANNELS];
} bw_channels;

static inline bool bw_channels_use(const bw_channels *channels, int64_t band)
{
    const double *weights = channels->weights[band];
    return weights[0] != 0 || weights[1] != 0 || weights[2] != 0;
}

bw_status bw_channels_choose(const bw_raster *cube, const bw_picture_options *options,
                             bw_arena **arena, bw_channels *channels, bw_error *error);

#endif
