/* Moved. */
#include "host/rasters/raster.h"
