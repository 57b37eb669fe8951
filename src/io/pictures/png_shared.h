/* What the PNG reader and writer share. */
#ifndef BW_IO_PNG_SHARED_H
#define BW_IO_PNG_SHARED_H

#include "src/io/formats.h"

#include <png.h>

/* The text chunk that holds the metadata, as JSON. */
#define BW_PNG_KEYWORD "bandwise"

/* libpng's own handler would print. */
void bw_png_ignore_warning(png_structp png, png_const_charp message);

/* Sets the bool at its memory pointer if it fails. libpng would go on without a text chunk that it
 * has no room for, or blame the file. */
png_voidp bw_png_allocate(png_structp png, png_alloc_size_t size);

bw_status bw_png_write(const bw_sink *sink, const bw_raster *raster, bw_error *error);

#endif
