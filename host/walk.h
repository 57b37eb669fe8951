/* Moved. */
#include "host/rasters/walk.h"
