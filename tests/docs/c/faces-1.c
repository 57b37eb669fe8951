/* The statements in docs/faces.md, with a camera that gives two frames of a portrait. */
#include <bandwise/bandwise.h>

#include <stdio.h>

enum { ROWS = 480, COLUMNS = 640, BANDS = 3, FRAMES = 2 };

static bw_raster portrait;
static int frames, faces_seen;

static bool next_frame(uint8_t pixels[ROWS][COLUMNS][BANDS])
{
    for (int i = 0; i < ROWS * portrait.columns * BANDS; i++) {
        const int row = i / BANDS / portrait.columns, column = i / BANDS % portrait.columns;
        pixels[row][column][i % BANDS] = bw_raster_sample(&portrait, row, column, i % BANDS);
    }
    return frames++ < FRAMES;
}

static void use(const bw_face *faces, int count)
{
    faces_seen += count;
}

int main(void)
{
    static uint8_t pixels[ROWS][COLUMNS][BANDS];
    bw_error error = {0};
    bw_context *context = NULL;
    if (!bw_context_create(NULL, &context, &error) &&
        !bw_raster_read("photo.jpg", NULL, &portrait, &error)) {
#include "block.c"
    }
    fputs(error.message, stderr);
    return error.status != BW_OK || faces_seen < FRAMES;
}
