/* A cube as operations read it: the bands in use, each as its distance from a centre. */
#ifndef BW_OPS_COMMON_CUBE_H
#define BW_OPS_COMMON_CUBE_H

#include "cl/cube/view.h"
#include "host/source.h"
#include "host/step.h"
#include "host/teams/sheet.h"

/* Kernels index a region's pixels with an int. */
#define BW_MAX_REGION_PIXELS (INT64_C(1) << 24)

typedef struct bw_cube {
    bw_source source;
    bw_raster layout; /* the size, type and strides that were planned for; no data */
    double no_data;   /* as stored; NaN: none */
    int64_t pixels;
    int32_t bands; /* in use */
    int32_t *band_indices;
    double *gains, *offsets;

    /* What kernels subtract, after gain and offset: bw_cube_centre()'s, as rounding left it. */
    double *centre;
    /* One byte for each pixel, or NULL. Pixels that are not 0 here enter no sum. */
    const bw_sheet *excluded;
    int64_t plane; /* the pixels of the part in hand, which is how far apart a sheet's planes are */

    float *terms;
    bw_buffer *index_buffer, *term_buffer;
} bw_cube;

/* Plans for the listed bands of rasters like this one. Set a centre before the first pass. */
bw_status bw_cube_create(bw_cube *cube, bw_plan *plan, const bw_raster *raster,
                         const int32_t *band_indices, int32_t bands, bw_error *error);

/* The same for a cube that is computed on the device, or is read only once. */
bw_status bw_cube_create_supplied(bw_cube *cube, bw_plan *plan, const bw_raster *raster,
                                  const int32_t *band_indices, int32_t bands, bw_supply supply,
                                  bw_error *error);

/* Refuses a raster with more pixels than an int counts. */
bw_status bw_cube_check_pixels(const bw_raster *raster, bw_error *error);

/* The refusal of a raster that a plan doesn't accept. */
bw_status bw_cube_refuse_frame(const bw_raster *raster, bw_error *error);

/* Whether the plan can read this raster. */
bool bw_cube_accepts(const bw_cube *cube, const bw_raster *raster);

/* Refuses a raster that is malformed or that the plan can't read. */
bw_status bw_cube_check_frame(const bw_cube *cube, const bw_raster *raster, bw_error *error);

/* Plans for all of a raster's usable bands, and refuses one that is malformed or has none. */
bw_status bw_cube_create_usable(bw_cube *cube, bw_plan *plan, const bw_raster *raster,
                                bw_error *error);

/* The failures for a raster with no valid pixel, and for one whose squares overflow. */
bw_status bw_cube_refuse_empty(const bw_raster *raster, bw_error *error);
bw_status bw_cube_refuse_range(const char *name, bw_error *error);

bw_status bw_cube_centre(bw_cube *cube, const double *centre, bw_error *error);

/* The same, but kernels see the distances times `scale`. */
bw_status bw_cube_centre_scaled(bw_cube *cube, const double *centre, double scale, bw_error *error);

/* Kernels should see a cube that is too faint so many times as large. */
#define BW_MAGNIFICATION 0x1p80

/* Whether squared distances of about this size, from a spectrum, may lose digits in float32. */
bool bw_cube_is_too_faint(const bw_cube *cube, const double *spectrum, double squared_distance);

/* Changes the unit of a cube and of a spectrum by a power of two, which rounds nothing. Kernels see
 * the change from the next centre on. */
void bw_cube_magnify(bw_cube *cube, double *spectrum, double factor);

/* The macros that cl/cube/ needs. */
bw_macros bw_cube_macros(const bw_cube *cube);

bw_cube_view bw_cube_view_of(const bw_cube *cube, const bw_region *region);

/* The arguments for a kernel's CUBE_PARAMETERS; `view` is a variable. */
#define BW_CUBE_ARGUMENTS(cube, region, view)                                                      \
    BW_BUFFER((region)->buffer), BW_BUFFER((cube)->index_buffer), BW_BUFFER((cube)->term_buffer),  \
        BW_BUFFER(bw_sheet_buffer((cube)->excluded)), BW_STRUCT(view)

#endif
