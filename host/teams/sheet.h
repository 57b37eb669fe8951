/* Planes of values for each pixel, such as probabilities, that kernels write and later read.
 *
 * If the image is one part they stay on the device. Otherwise they lie in a raster on the host, and
 * the buffer has one window of them at a time. Either way its planes are dense and row-major, and
 * as far apart as it has pixels, so kernels can't tell. Each function accepts a NULL sheet. */
#ifndef BW_HOST_TEAMS_SHEET_H
#define BW_HOST_TEAMS_SHEET_H

#include "host/teams/division.h"

typedef struct bw_sheet {
    bw_buffer *buffer;
    bw_raster host; /* dense planes of the image's size */
} bw_sheet;

typedef enum bw_keeping {
    BW_FOR_KERNELS, /* it has a raster on the host only if the image is divided */
    BW_FOR_HOST,    /* it always has one */
    BW_FOR_CALLER   /* the job sets `host` before each run: to a result, or zeroed for none */
} bw_keeping;

/* A team's devices share the host's raster, so they must make their sheets in the same order. */
bw_status bw_sheet_create(bw_sheet *sheet, const bw_division *division, bw_sample_type type,
                          int64_t planes, bw_keeping keeping, bw_error *error);

static inline bw_buffer *bw_sheet_buffer(const bw_sheet *sheet)
{
    return sheet ? sheet->buffer : NULL;
}

/* Brings a window to the device. */
bw_status bw_sheet_load(const bw_sheet *sheet, const bw_division *division, bw_rectangle window,
                        bw_error *error);

/* Keeps the pixels of `core`, of the window that the device has. */
bw_status bw_sheet_save(const bw_sheet *sheet, const bw_division *division, bw_rectangle window,
                        bw_rectangle core, bw_error *error);

/* Gives a rank what the others have of the pixels that it needs. All members call it. */
bw_status bw_sheet_fetch(const bw_sheet *sheet, const bw_division *division, bw_rectangle need,
                         bw_error *error);

/* Makes the host's raster complete for the team's leader. All members call it. */
bw_status bw_sheet_collect(const bw_sheet *sheet, const bw_division *division, bw_error *error);

#endif
