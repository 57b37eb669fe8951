/* Rows go four at a time, which shares the loads of the vector and keeps four sums in flight. A
 * short last group repeats its last row. */
#include "src/hyperspectral/train/spectra.h"

#include "host/numbers.h"

#include <bandwise/raster.h>

#include <string.h>

enum { GROUP = 4, BLOCK = 256 /* rows that are summed in float32 before going into a double */ };

BW_INLINED void project_group(const float *const *rows, int32_t width, const float *vector,
                              float *products)
{
    bw_lanes a = {0}, b = {0}, c = {0}, d = {0};
    for (int32_t i = 0; i < width; i += BW_LANES) {
        const bw_lanes shared = BW_LANES_AT(vector, i);
        a += shared * BW_LANES_AT(rows[0], i);
        b += shared * BW_LANES_AT(rows[1], i);
        c += shared * BW_LANES_AT(rows[2], i);
        d += shared * BW_LANES_AT(rows[3], i);
    }
    products[0] = BW_LANES_SUM(a);
    products[1] = BW_LANES_SUM(b);
    products[2] = BW_LANES_SUM(c);
    products[3] = BW_LANES_SUM(d);
}

BW_INLINED void accumulate_group(const float *const *rows, int32_t width, const float *factors,
                                 float *sum)
{
    const float a = factors[0], b = factors[1], c = factors[2], d = factors[3];
    for (int32_t i = 0; i < width; i += BW_LANES) {
        *(bw_unaligned_lanes *)(sum + i) +=
            (a * BW_LANES_AT(rows[0], i) + b * BW_LANES_AT(rows[1], i)) +
            (c * BW_LANES_AT(rows[2], i) + d * BW_LANES_AT(rows[3], i));
    }
}

/* One pass over the rows. A row's factor is its product with `vector`, plus `offset`, unless
 * `factors` gives it. It goes to `products`, or weighs the row in `sum`. */
typedef struct pass {
    const double *vector, *factors;
    double offset;
    double *products, *sum;
} pass;

BW_INLINED void sweep_group(const bw_spectra *spectra, const pass *task, int64_t first,
                            const float *vector, float *sum)
{
    const int64_t size = bw_min(GROUP, spectra->count - first);
    const float *rows[GROUP];
    float products[GROUP] = {0}, factors[GROUP];
    for (int64_t i = 0; i < GROUP; i++) {
        rows[i] = spectra->rows[first + bw_min(i, size - 1)];
    }
    if (task->vector) {
        project_group(rows, spectra->width, vector, products);
    }
    for (int64_t i = 0; i < GROUP; i++) {
        double factor = 0;
        if (i < size) {
            factor = task->factors ? task->factors[first + i] : products[i] + task->offset;
            if (task->products) {
                task->products[first + i] = factor;
            }
        }
        factors[i] = (float)factor;
    }
    if (task->sum) {
        accumulate_group(rows, spectra->width, factors, sum);
    }
}

BW_WIDE static void sweep(const bw_spectra *spectra, const pass *task)
{
    _Alignas(32) float vector[BW_MAX_BANDS], sum[BW_MAX_BANDS];
    const int32_t width = spectra->width;
    for (int32_t i = 0; task->vector && i < width; i++) {
        vector[i] = (float)task->vector[i];
    }
    for (int64_t block = 0; block < spectra->count; block += BLOCK) {
        memset(sum, 0, (size_t)width * sizeof *sum);
        for (int64_t first = block; first < bw_min(block + BLOCK, spectra->count); first += GROUP) {
            sweep_group(spectra, task, first, vector, sum);
        }
        for (int32_t i = 0; task->sum && i < width; i++) {
            task->sum[i] += sum[i];
        }
    }
}

void bw_spectra_project(const bw_spectra *spectra, const double *vector, double offset,
                        double *products)
{
    sweep(spectra, &(pass){.vector = vector, .offset = offset, .products = products});
}

void bw_spectra_accumulate(const bw_spectra *spectra, const double *factors, double *sum)
{
    sweep(spectra, &(pass){.factors = factors, .sum = sum});
}

void bw_spectra_scatter(const bw_spectra *spectra, const double *vector, double offset, double *sum)
{
    sweep(spectra, &(pass){.vector = vector, .offset = offset, .sum = sum});
}
