/* From the windows that passed to one box for each face, by the rules of OpenCV's
 * groupRectangles(). */
#ifndef BW_FACES_GROUPING_H
#define BW_FACES_GROUPING_H

#include "host/plan.h"

#include <bandwise/faces.h>

typedef struct bw_grouping {
    bw_face *boxes; /* the windows before a run, and the faces after it */
    int32_t count;
    int32_t *parents;
    struct bw_group *groups;
} bw_grouping;

bw_status bw_grouping_create(bw_grouping *grouping, bw_plan *plan, int32_t room, bw_error *error);

/* The result is sorted, lies inside the image, and doesn't depend on the order of the windows. */
bw_status bw_grouping_run(bw_grouping *grouping, bw_context *context,
                          const bw_face_options *options, const bw_raster *image, bw_error *error);

#endif
