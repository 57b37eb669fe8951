/* The file FILE.aux.xml, from which GDAL takes what a raster's own format has no place for. */
#ifndef BW_IO_SIDE_CAR_H
#define BW_IO_SIDE_CAR_H

#include "src/io/formats.h"

bool bw_side_car_is_needed(bw_side_car kind, const bw_raster *raster);
void bw_side_car_write(FILE *stream, bw_side_car kind, const bw_raster *raster);

#endif
