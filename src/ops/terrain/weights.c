/* A layer's weights in the order in which kernels read them. */
#include "src/ops/terrain/variants.h"

#include <math.h>

enum { POINTS = BW_WINOGRAD_POINTS };

/* How much each tap of a kernel counts at each point. The last point is infinity. */
static void weigh_points(double shares[POINTS][BW_KERNEL_SIDE])
{
    static const double points[POINTS - 1] = {0, 1, -1, 2, -2, 0.5, -0.5};
    for (int32_t point = 0; point < POINTS - 1; point++) {
        double divisor = 1;
        for (int32_t other = 0; other < POINTS - 1; other++) {
            divisor *= other == point ? 1 : points[point] - points[other];
        }
        for (int32_t tap = 0; tap < BW_KERNEL_SIDE; tap++) {
            shares[point][tap] = pow(points[point], tap) / divisor;
        }
    }
    shares[POINTS - 1][BW_KERNEL_SIDE - 1] = 1;
}

static float at_point(const float *kernel, const double *down, const double *across)
{
    double sum = 0;
    for (int32_t y = 0; y < BW_KERNEL_SIDE; y++) {
        for (int32_t x = 0; x < BW_KERNEL_SIDE; x++) {
            sum += kernel[y * BW_KERNEL_SIDE + x] * down[y] * across[x];
        }
    }
    return (float)sum;
}

bw_status bw_terrain_pack(bw_terrain *terrain, int32_t layer, int32_t chunk, bool winograd,
                          bw_error *error)
{
    const bw_terrain_layer *from = &terrain->model->layers[layer];
    const int64_t area = (int64_t)from->side * from->side;
    const int64_t taps = winograd ? (int64_t)POINTS * POINTS : area, rows = 1 + taps * from->inputs;
    const int64_t count = bw_round_up(from->outputs, chunk) * rows;
    float *packed = calloc((size_t)count, sizeof *packed);
    if (!packed) {
        return BW_FAIL_MEMORY(error);
    }
    double shares[POINTS][BW_KERNEL_SIDE] = {{0}};
    weigh_points(shares);
    for (int64_t unit = 0; unit < from->outputs; unit++) {
        float *column = packed + unit / chunk * chunk * rows + unit % chunk;
        column[0] = from->biases[unit];
        for (int64_t row = 0; row < rows - 1; row++) {
            const int64_t tap = row / from->inputs;
            const float *kernel = from->weights + (unit * from->inputs + row % from->inputs) * area;
            column[(1 + row) * chunk] =
                winograd ? at_point(kernel, shares[tap / POINTS], shares[tap % POINTS])
                         : kernel[tap];
        }
    }
    const bw_status status = bw_plan_table(terrain->step.plan, packed, count, sizeof *packed,
                                           &terrain->weights[layer], error);
    free(packed);
    return status;
}
