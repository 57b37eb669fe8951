/* Single pixels and samples of a region, in the portable dialect. */
#include "cube/samples.cl"

/* Where a pixel of the region starts in `stored`. */
HELPER long pixel_offset(const bw_cube_view view, int pixel)
{
    const int line = (int)((uint)pixel / (uint)view.samples);
    return view.offset + line * view.line_stride +
           (pixel - line * view.samples) * view.sample_stride;
}

/* Its row-major index in the whole image. */
HELPER long pixel_place(const bw_cube_view view, int pixel)
{
    const int line = (int)((uint)pixel / (uint)view.samples);
    return view.place + line * view.line_places +
           (pixel - line * view.samples) * view.sample_places;
}

HELPER bool pixel_excluded(int pixel, CUBE_PARAMETERS)
{
    return excluded && excluded[pixel_place(view, pixel)];
}

/* One of the bands in use, of the pixel that starts at `offset`. */
HELPER float pixel_value(long offset, int band, CUBE_PARAMETERS)
{
    return sample_value(stored[offset + band_indices[band] * view.band_stride], terms[band],
                        terms[view.bands + band], view);
}

HELPER bool is_measured(float value)
{
    return fabs(value) <= FLT_MAX;
}

/* A valid pixel's product with a row. One without a shift goes on to an SVM, where NaN would mean
 * no-data; a score that overflowed is left to show that. */
HELPER float shifted_product(float product, const __global float *shifts, int row)
{
    return shifts ? product - shifts[row] : lanes_finite(product);
}
