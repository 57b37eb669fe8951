/* A step that reads a cube, region by region, and may sum over its pixels.
 *
 * Kernels sum fixed blocks of pixels in float32 and write a row of `width` floats for each. The
 * rows are added in a fixed order and to at least 48 bits, so a sum is accurate and repeatable. A
 * CPU variant's are added on the host. A portable variant's are added on the device, so the host
 * waits only once in a pass, and the next region is copied while this one is summed. */
#ifndef BW_OPS_COMMON_PASS_H
#define BW_OPS_COMMON_PASS_H

#include "src/ops/common/cube.h"

typedef struct bw_pass {
    bw_step step;
    bw_cube *cube;
    int64_t max_pixels;         /* in a region; a variant's prepare() may lower it */
    const bw_sheet *written[2]; /* by the next run; either may be NULL */

    int64_t width, block_pixels;
    int64_t least_block_pixels, filling_blocks; /* see bw_pass_blocks() */
    bw_buffer *partials;
    float *rows; /* as read from the device */
    double *sums;

    const bw_kernel *add_rows; /* NULL: the host adds them */
    bw_buffer *totals;
    bool has_totals;
    double pixel_flops, pixel_bytes; /* see bw_pass_count() */
} bw_pass;

/* `work` is the number of multiplications for each pixel, by which regions are kept small enough
 * for a GPU's watchdog and for prompt cancellation. */
bw_status bw_pass_create(bw_pass *pass, bw_cube *cube, const bw_operation *operation, int64_t work,
                         bw_error *error);

/* For prepare(): lowers `max_pixels` until a buffer for a region fits the device and the limit. */
void bw_pass_limit(bw_pass *pass, int64_t floats_per_pixel);

/* For prepare(): the kernels will write one row to `partials` for every `block_pixels`. */
bw_status bw_pass_prepare_sums(bw_pass *pass, int64_t width, int64_t block_pixels, bw_error *error);

/* The same for a portable variant, whose blocks have up to `block_pixels`. A small region gets
 * smaller ones, in multiples of `least_block_pixels`, so that it still fills the device. */
bw_status bw_pass_prepare_device_sums(bw_pass *pass, int64_t width, int64_t least_block_pixels,
                                      int64_t block_pixels, bw_error *error);

typedef struct bw_blocks {
    int64_t count, pixels;
} bw_blocks;

/* The blocks for which a region's kernels must write rows. */
bw_blocks bw_pass_blocks(const bw_pass *pass, const bw_region *region);

/* Has each later run call bw_step_count(): with so many operations for each pixel that it visits,
 * and so many bytes beside those of the pixel's own samples. */
void bw_pass_count(bw_pass *pass, double flops, double other_bytes);

/* Launches the variant on every region, as one stage, and leaves any totals in `sums`. A team
 * shares the regions, and each member gets the totals of all. */
bw_status bw_pass_run(bw_pass *pass, bw_lattice lattice, bw_error *error);

/* The same, but each member keeps its own totals. Members may run different variants, so this is
 * for an operation whose variants lay their sums out differently. */
bw_status bw_pass_run_own(bw_pass *pass, bw_lattice lattice, bw_error *error);

/* For a pass with no sums: only some whole lines, which then are its sheets' window. */
bw_status bw_pass_run_lines(bw_pass *pass, bw_rectangle lines, bw_error *error);

/* An operation's shape(): the cube's pixels, bands and layout. The last size is left free. */
bw_shape bw_pass_shape(const bw_step *step);

static inline int64_t bw_region_pixels(const bw_region *region)
{
    return region->lines * region->samples;
}

/* For a portable variant: the most pixels in a block, and in a stage of cl/cube/spectra.cl. */
#define BW_BLOCK_PIXELS 512
#define BW_MAX_STAGE_PIXELS 64

/* For a portable variant: bw_cube_macros() and the size of a stage of cl/cube/spectra.cl. It has as
 * many pixels as the tunable STAGED asks for (32 or 64), or as fit in local memory. */
bw_macros bw_pass_spectra_macros(const bw_pass *pass);

/* For a CPU variant: the pixels that a work-item of cl/cube/tile.cl takes. */
#define BW_CPU_BLOCK_PIXELS 1024

/* For a CPU variant: a kernel over cl/cube/tile.cl, as the first of the step. `macros` extend
 * bw_cube_macros(), or are NULL for just those. */
bw_status bw_pass_cpu_kernel(bw_pass *pass, const char *file, const bw_macros *macros,
                             const char *name, bw_error *error);

static inline int64_t bw_region_cpu_blocks(const bw_region *region)
{
    return bw_divide_up(bw_region_pixels(region), BW_CPU_BLOCK_PIXELS);
}

#endif
