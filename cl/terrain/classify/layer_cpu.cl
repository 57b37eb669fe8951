/* terrain/classify/layer.cl for 16 patterns in a work-item, one in each lane. */
#include "prelude/cpu_lanes.cl"

#define GROUP 1
#define PLACES (16 / LANES)
#include "terrain/classify/layer.cl"
