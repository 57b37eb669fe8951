/* The planes that a cascade scans. A work-group makes a line of pixels, or of blocks. */
#include "faces/layers.h"

HELPER int sample_at(const __global uchar *image, int64_t place, const bool deep, int high_byte,
                     int shift)
{
    return deep ? (image[2 * place + high_byte] << 8 | image[2 * place + 1 - high_byte]) >> shift
                : image[place];
}

HELPER void grey_line(const __global uchar *restrict image, int64_t first, int samples,
                      int64_t sample_stride, int64_t band_stride, const bool colour,
                      const bool deep, int high_byte, int shift, __global uchar *restrict grey,
                      int64_t grey_stride)
{
    for (int sample = item_index(); sample < samples; sample += GROUP) {
        const int64_t place = first + sample * sample_stride;
        int value = sample_at(image, place, deep, high_byte, shift);
        if (colour) {
            /* Rec. 601's luma, in 15 bits as OpenCV has it. */
            value = 9798 * value +
                    19235 * sample_at(image, place + band_stride, deep, high_byte, shift) +
                    3735 * sample_at(image, place + 2 * band_stride, deep, high_byte, shift);
            value = (value + (1 << 14)) >> 15;
        }
        grey[sample * grey_stride] = (uchar)value;
    }
}

/* `high_byte` is -1 for samples of 8 bits. Those of 16 lose their `shift` low bits. */
KERNEL(GROUP)
make_grey(const __global uchar *image, int64_t offset, int64_t line_stride, int64_t sample_stride,
          int64_t band_stride, int samples, int colour, int high_byte, int shift,
          __global uchar *pyramid, int64_t place, int64_t line_places, int64_t sample_places)
{
    const int64_t first = offset + group_index() * line_stride;
    __global uchar *grey = pyramid + place + group_index() * line_places;
    const bool plain = high_byte < 0 && sample_places == 1;
    /* With constant strides the usual layouts become vector code on a CPU. */
    if (plain && !colour && sample_stride == 1) {
        grey_line(image, first, samples, 1, 0, false, false, 0, 0, grey, 1);
    } else if (plain && colour && sample_stride == 3 && band_stride == 1) {
        grey_line(image, first, samples, 3, 1, true, false, 0, 0, grey, 1);
    } else {
        grey_line(image, first, samples, sample_stride, band_stride, colour != 0, high_byte >= 0,
                  high_byte, shift, grey, sample_places);
    }
}

/* How much of source pixel `from` lies in pixel `to`, when 8 become `side`. These sum to 8. */
HELPER int overlap(int from, int to, int side)
{
    return max(min(side * (from + 1), 8 * (to + 1)) - max(side * from, 8 * to), 0);
}

/* Pixel `to` of a block's row or column covers at most three of the source's. */
HELPER int covered_sum(const int *values, int stride, int to, int side)
{
    int sum = 0;
#pragma unroll
    for (int i = 0; i < 3; i++) {
        const int from = 8 * to / side + i;
        sum += from < 8 ? overlap(from, to, side) * values[from * stride] : 0;
    }
    return sum;
}

HELPER void reduce_block(__global uchar *pyramid, bw_plane from, bw_plane to, int block_x,
                         int block_y, const int side)
{
    int narrowed[8 * 7];
#pragma unroll
    for (int y = 0; y < 8; y++) {
        const __global uchar *row =
            pyramid + from.offset + (int64_t)min(8 * block_y + y, from.height - 1) * from.width;
        int pixels[8];
#pragma unroll
        for (int x = 0; x < 8; x++) {
            pixels[x] = row[min(8 * block_x + x, from.width - 1)];
        }
#pragma unroll
        for (int x = 0; x < side; x++) {
            narrowed[y * 7 + x] = covered_sum(pixels, 1, x, side);
        }
    }
#pragma unroll
    for (int y = 0; y < side; y++) {
        __global uchar *row = pyramid + to.offset + (int64_t)(side * block_y + y) * to.width;
#pragma unroll
        for (int x = 0; x < side; x++) {
            if (side * block_y + y < to.height && side * block_x + x < to.width) {
                row[side * block_x + x] =
                    (uchar)((covered_sum(narrowed + x, 7, y, side) + 32) / 64);
            }
        }
    }
}

/* A work-item averages blocks of 8 × 8 pixels down to `side` × `side`, by area. */
KERNEL(GROUP) reduce(__global uchar *pyramid, bw_plane from, bw_plane to, int side)
{
    for (int block = item_index(); block * side < to.width; block += GROUP) {
        switch (side) {
        case 7: reduce_block(pyramid, from, to, block, group_index(), 7); break;
        case 6: reduce_block(pyramid, from, to, block, group_index(), 6); break;
        case 5: reduce_block(pyramid, from, to, block, group_index(), 5); break;
        default: reduce_block(pyramid, from, to, block, group_index(), 4); break;
        }
    }
}
