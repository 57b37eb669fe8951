/* Painting on a dense raster of uint8 red, green and blue. */
#ifndef BW_HOST_RASTERS_CANVAS_H
#define BW_HOST_RASTERS_CANVAS_H

#include "host/rasters/rectangle.h"

typedef struct bw_paint {
    uint8_t colour[3];
    bool solid; /* false: there is nothing to show, which is chequered */
} bw_paint;

/* `top` over `under`, with an opacity from 0 to 1. */
static inline uint8_t bw_blend(uint8_t under, uint8_t top, double opacity)
{
    return (uint8_t)(under + (top - under) * opacity + 0.5);
}

static inline uint8_t *bw_canvas_pixel(const bw_raster *canvas, int64_t x, int64_t y)
{
    return (uint8_t *)canvas->data + y * canvas->row_stride + x * canvas->column_stride;
}

static inline void bw_canvas_fill(const bw_raster *canvas, bw_rectangle box, bw_paint paint)
{
    enum { SQUARE = 4, LIGHT = 0xc8, DARK = 0x98 };
    for (int64_t y = box.top; y < box.top + box.rows; y++) {
        for (int64_t x = box.left; x < box.left + box.columns; x++) {
            const uint8_t grey = (x / SQUARE + y / SQUARE) % 2 ? DARK : LIGHT;
            for (int channel = 0; channel < 3; channel++) {
                bw_canvas_pixel(canvas, x, y)[channel] = paint.solid ? paint.colour[channel] : grey;
            }
        }
    }
}

#endif
