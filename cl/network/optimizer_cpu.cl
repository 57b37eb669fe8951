/* The same rules on vectors. */
#include "prelude/cpu_lanes.cl"

#include "network/optimizer.cl"
