/* A cube's pixels in the colours of a screen. */
#ifndef BW_HYPERSPECTRAL_PICTURE_SCENE_H
#define BW_HYPERSPECTRAL_PICTURE_SCENE_H

#include "host/rasters/canvas.h"
#include "src/hyperspectral/picture/channels.h"

/* Fills a dense raster whose pixels are each a bw_paint. */
bw_status bw_scene_paint(const bw_raster *cube, const bw_channels *channels, bool balance,
                         const bw_raster *paints, bw_error *error);

#endif
