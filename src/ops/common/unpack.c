#include "src/ops/common/unpack.h"

enum { CPU_ITEM_PIXELS = 256, GROUP_PIXELS = 32, GROUP_SIZE = 128, LEAST_PIXELS = 2048 };

/* Small enough to stay in a CPU's last cache level between the two kernels, and large enough to
 * fill a big GPU. */
#define CPU_MATRIX_FLOATS (INT64_C(2) << 20)
#define GPU_MATRIX_FLOATS (INT64_C(8) << 20)

static bool on_gpu(const bw_pass *pass)
{
    return bw_step_device(&pass->step)->device_class == BW_DEVICE_GPU;
}

/* A `data` variant is the same kernels on every device, so that devices can be compared. */
bw_status bw_unpacked_choose_kernel(bw_unpacked *unpacked, const bw_pass *pass, bw_error *error)
{
    const bool portable = on_gpu(pass) || pass->step.variant->strategy == BW_DATA;
    unpacked->group_size = portable ? GROUP_SIZE : 1;
    unpacked->group_pixels = portable ? GROUP_PIXELS : CPU_ITEM_PIXELS;
    bw_macros macros = bw_cube_macros(pass->cube);
    bw_macros_set(&macros, "MOST_LANES", 16);
    bw_macros_set(&macros, "GROUP", unpacked->group_size);
    bw_macros_set(&macros, portable ? "STAGE_PIXELS" : "UNPACK_PIXELS", unpacked->group_pixels);
    return bw_kernel_get(pass->step.plan->context,
                         portable ? "cube/unpack.cl" : "cube/unpack_cpu.cl", macros.text, "unpack",
                         &unpacked->kernel, error);
}

bw_status bw_unpacked_create(bw_unpacked *unpacked, bw_pass *pass, int64_t block_pixels,
                             int64_t row_multiple, bw_error *error)
{
    const int64_t rows = bw_round_up(pass->cube->bands + 1, row_multiple);
    const int64_t floats = on_gpu(pass) ? GPU_MATRIX_FLOATS : CPU_MATRIX_FLOATS;
    pass->max_pixels =
        bw_min(pass->max_pixels, bw_round_up(bw_max(floats / rows, 1), LEAST_PIXELS));
    bw_pass_limit(pass, rows);
    unpacked->block_pixels = block_pixels ? block_pixels : bw_round_up(pass->max_pixels, 32);
    unpacked->pitch = bw_unpacked_pitch(unpacked->block_pixels);
    unpacked->block_stride = rows * unpacked->pitch;
    const int64_t blocks = bw_divide_up(pass->max_pixels, unpacked->block_pixels);
    BW_TRY(bw_plan_buffer(pass->step.plan, blocks * unpacked->block_stride, sizeof(float),
                          &unpacked->matrix, error));
    unpacked->offset = 0;
    return bw_unpacked_choose_kernel(unpacked, pass, error);
}

bw_status bw_unpacked_fill(const bw_unpacked *unpacked, const bw_pass *pass,
                           const bw_region *region, bw_error *error)
{
    const bw_cube_view view = bw_cube_view_of(pass->cube, region);
    return BW_LAUNCH(&pass->step, unpacked->kernel,
                     bw_divide_up(view.pixels, unpacked->group_pixels), unpacked->group_size, error,
                     BW_CUBE_ARGUMENTS(pass->cube, region, view), BW_BUFFER(unpacked->matrix),
                     BW_INT(unpacked->block_pixels), BW_INT(unpacked->pitch),
                     BW_INT(unpacked->block_stride), BW_LONG(unpacked->offset));
}
