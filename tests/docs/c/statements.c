/* The surroundings of a block of statements from the manual: the variables that it may take for
 * granted. Such a block ignores each call's status, so a failure is found in `error` afterwards. */
#include <bandwise/bandwise.h>

#include <stdio.h>

static void solve(void)
{
}

int main(void)
{
    bw_error error = {0};
    bw_context *context = NULL;
    bw_model *model = NULL;
    bw_raster cube, map, truth;
    if (!bw_context_create(NULL, &context, &error) &&
        !bw_model_read("model.safetensors", &model, &error) &&
        !bw_raster_read("cube.hdr", NULL, &cube, &error) &&
        !bw_raster_read("map.png", NULL, &map, &error) &&
        !bw_raster_read("truth.png", NULL, &truth, &error)) {
        /* The cube as a table of points. */
        float *values = cube.data;
        const int64_t count = cube.rows * cube.columns, features = cube.bands;
        const bw_raster queries = bw_raster_view(values, BW_FLOAT32, 16, 1, features, BW_BIP);
#include "block.c"
    }
    fputs(error.message, stderr);
    return error.status != BW_OK;
}
