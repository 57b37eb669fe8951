#include "src/ops/common/probe.h"

#include "host/rasters/level.h"
#include "host/rasters/raster.h"

#include <string.h>

/* A small frame gets fewer, or looking would take as long as computing. */
enum { LEAST_PROBES = 32, PROBES = 100, PIXELS_PER_PROBE = 64 };

bw_status bw_probe_create(bw_probe *probe, const bw_cube *cube, bw_error *error)
{
    return BW_PLAN_ARRAY(cube->source.plan, probe->typical, cube->bands, error);
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    while (b) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

int64_t bw_scattering_step(int64_t pixels)
{
    int64_t step = (int64_t)(0.6180339887498949 * (double)pixels) + 1;
    while (common_divisor(step, pixels) != 1) {
        step++;
    }
    return step % pixels;
}

static bool read_pixel(bw_probe *probe, const bw_raster *raster, const int32_t *bands,
                       int32_t count, int64_t place)
{
    return bw_raster_read_pixel(raster, place / raster->columns, place % raster->columns, bands,
                                count, probe->typical);
}

void bw_probe_bands(bw_probe *probe, const bw_raster *raster, const int32_t *bands, int32_t count)
{
    const int64_t pixels = raster->rows * raster->columns;
    const int64_t wanted = bw_clamp(pixels / PIXELS_PER_PROBE, LEAST_PROBES, PROBES);
    double levels[PROBES], sorted[PROBES];
    int64_t places[PROBES], found = 0;
    const int64_t step = bw_scattering_step(pixels);
    for (int64_t tried = 1; tried <= pixels && found < wanted; tried++) {
        places[found] = tried * step % pixels;
        if (read_pixel(probe, raster, bands, count, places[found])) {
            levels[found++] = bw_pixel_level(probe->typical, count);
        }
    }
    memcpy(sorted, levels, (size_t)found * sizeof *sorted);
    probe->any_valid = found > 0;
    probe->level = bw_overall_level(sorted, found);
    if (!probe->any_valid) {
        memset(probe->typical, 0, (size_t)count * sizeof *probe->typical);
    }
    for (int64_t i = 0; i < found; i++) {
        if (levels[i] == sorted[(found - 1) / 2]) {
            read_pixel(probe, raster, bands, count, places[i]);
            break;
        }
    }
}

void bw_probe_run(bw_probe *probe, const bw_cube *cube, const bw_raster *raster)
{
    bw_probe_bands(probe, raster, cube->band_indices, cube->bands);
}
