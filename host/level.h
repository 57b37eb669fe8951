/* Moved. */
#include "host/rasters/level.h"
