/* Moved. */
#include "host/rasters/result.h"
