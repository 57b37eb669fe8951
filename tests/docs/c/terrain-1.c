/* The statements in docs/terrain.md, on an image with a dark and a light half. */
#include <bandwise/bandwise.h>

#include <stdio.h>
#include <string.h>

enum { SIDE = 145 };

int main(void)
{
    static uint8_t colours[SIDE][SIDE][3], classes[SIDE][SIDE];
    memset(colours, 200, sizeof colours / 2);
    classes[20][20] = 1;
    classes[120][120] = 2;
    const bw_raster image = bw_raster_view(colours, BW_UINT8, SIDE, SIDE, 3, BW_BIP);
    const bw_raster labels = bw_raster_view(classes, BW_UINT8, SIDE, SIDE, 1, BW_BIP);
    bw_error error = {0};
    bw_context *context = NULL;
    if (!bw_context_create(NULL, &context, &error)) {
#include "block.c"
    }
    fputs(error.message, stderr);
    return error.status != BW_OK;
}
