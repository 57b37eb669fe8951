/* A work-item takes one pixel's column of the library's product to where products.cl would have put
 * it. `validity` has the unpacked matrix's last row. `products` may be `dots` itself. */
#include "cube/pixels.cl"

KERNEL(GROUP)
place_products(const bw_cube_view view, const __global float *validity, int validity_offset,
               const __global float *dots, int pitch, const __global float *shifts, int count,
               __global float *products, long plane)
{
    const int pixel = group_index() * GROUP + item_index();
    if (pixel >= view.pixels) {
        return;
    }
    const bool valid = validity[validity_offset + pixel] != 0.0f;
    const long place = pixel_place(view, pixel);
    for (int row = 0; row < count; row++) {
        products[row * plane + place] =
            valid ? shifted_product(dots[row * pitch + pixel], shifts, row) : NAN;
    }
}
