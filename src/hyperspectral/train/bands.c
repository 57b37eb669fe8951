#include "src/hyperspectral/train/bands.h"

#include "host/rasters/raster.h"

static void keep_usable(const bw_raster *cube, bw_band_choice *choice)
{
    int32_t usable[BW_MAX_BANDS], kept = 0;
    const int32_t usable_count = bw_raster_usable_bands(cube, usable);
    for (int32_t i = 0, j = 0; i < choice->count; i++) {
        while (j < usable_count && usable[j] < choice->indices[i]) {
            j++;
        }
        if (j < usable_count && usable[j] == choice->indices[i]) {
            choice->indices[kept++] = usable[j];
        }
    }
    choice->count = kept;
}

static bw_status adopt_wavelengths(const bw_raster *cube, bw_band_choice *choice, bw_error *error)
{
    const double *own = cube->metadata.wavelengths;
    if (!choice->wavelengths) {
        choice->wavelengths = own;
    }
    for (int32_t i = 0; own && i < choice->count; i++) {
        const int32_t band = choice->indices[i];
        const double expected = choice->wavelengths[band];
        if (!bw_raster_band_is_at(cube, band, expected)) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: band %d is at %g nm, but at %g nm in an earlier cube; "
                           "train on cubes with the same bands",
                           bw_raster_name(cube, "a cube"), band + 1, own[band], expected);
        }
    }
    return BW_OK;
}

bw_status bw_bands_choose(const bw_scene *scenes, int32_t scene_count, bw_arena **arena,
                          bw_band_choice *choice, bw_error *error)
{
    const bw_raster *first = scenes[0].cube;
    *choice = (bw_band_choice){.count = (int32_t)first->bands};
    choice->indices = bw_arena_zeroed(arena, choice->count, sizeof *choice->indices);
    if (!choice->indices) {
        return BW_FAIL_MEMORY(error);
    }
    for (int32_t i = 0; i < choice->count; i++) {
        choice->indices[i] = i;
    }
    for (int32_t scene = 0; scene < scene_count; scene++) {
        const bw_raster *cube = scenes[scene].cube;
        const char *name = bw_raster_name(cube, "the cube");
        if (cube->bands != first->bands) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: it has %d bands, but %s has %d; train on cubes with the same bands",
                           name, (int)cube->bands, bw_raster_name(first, "the first cube"),
                           (int)first->bands);
        }
        keep_usable(cube, choice);
        if (choice->count == 0) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: no pixel is valid, since every band is marked bad or is no-data%s",
                           name, scene ? " here or in an earlier cube" : "");
        }
        BW_TRY(adopt_wavelengths(cube, choice, error));
    }
    return BW_OK;
}
