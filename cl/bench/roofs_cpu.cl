/* The roofs on vectors, in work-groups of one item. */
#include "prelude/cpu_lanes.cl"

#include "bench/roofs.cl"
