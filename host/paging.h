/* Moved. */
#include "host/rasters/paging.h"
