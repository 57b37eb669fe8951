/* The sizes at which an image is searched. */
#ifndef BW_FACES_LAYERS_H
#define BW_FACES_LAYERS_H

#include "src/ops/cascade.h"
#include "src/ops/pyramid.h"

/* Lists the layers and makes room for the planes that they need, all in `frame`. An image in which
 * no window fits has none. */
bw_status bw_face_layers_create(bw_plan *frame, const bw_raster *image, const bw_cascade *cascade,
                                const bw_face_options *options, bw_pyramid *pyramid,
                                bw_face_layer_list *list, bw_error *error);

/* The box in the image of a window at this corner of a layer. */
bw_face bw_face_layer_box(const bw_cascade *cascade, float scale, int32_t x, int32_t y);

#endif
