#include "src/io/pictures/exif.h"

#include "host/rasters/paging.h"

#include <string.h>

enum { ORIENTATION_TAG = 0x112, ENTRY_BYTES = 12, FIRST_TRANSPOSED = 5 };

/* 0 beyond the end. */
static int64_t number_at(const uint8_t *tiff, int64_t size, int64_t offset, int bytes)
{
    int64_t number = 0;
    for (int i = 0; offset + bytes <= size && i < bytes; i++) {
        number = number << 8 | tiff[offset + (tiff[0] == 'M' ? i : bytes - 1 - i)];
    }
    return number;
}

int bw_exif_orientation(const uint8_t *tiff, int64_t size)
{
    const int64_t directory = number_at(tiff, size, 4, 4);
    for (int64_t i = 0; i < number_at(tiff, size, directory, 2); i++) {
        const int64_t entry = directory + 2 + i * ENTRY_BYTES;
        const int64_t value = number_at(tiff, size, entry + 8, 2);
        if (number_at(tiff, size, entry, 2) == ORIENTATION_TAG && value >= 1 && value <= 8) {
            return (int)value;
        }
    }
    return 1;
}

bw_status bw_exif_create_raster(int64_t limit, int orientation, bw_sample_type type, int64_t height,
                                int64_t width, int64_t bands, bw_raster *upright, bw_error *error)
{
    const bool transposed = orientation >= FIRST_TRANSPOSED;
    return bw_raster_create_within(limit, type, transposed ? width : height,
                                   transposed ? height : width, bands, BW_BIP, upright, error);
}

void bw_exif_place_line(int orientation, int64_t y, const uint8_t *line, const bw_raster *upright)
{
    const bool transposed = orientation >= FIRST_TRANSPOSED;
    const bool lines_reversed =
        orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    const bool pixels_reversed = orientation == 2 || orientation == 3 || orientation >= 7;
    const int64_t width = transposed ? upright->rows : upright->columns;
    const int64_t height = transposed ? upright->columns : upright->rows;
    const int64_t pixel = upright->bands * (int64_t)bw_sample_size(upright->type);
    const int64_t row = upright->columns * pixel;
    uint8_t *start = (uint8_t *)upright->data +
                     (lines_reversed ? height - 1 - y : y) * (transposed ? pixel : row);
    const int64_t run = transposed || pixels_reversed ? 1 : width;
    for (int64_t x = 0; x < width; x += run) {
        memcpy(start + (pixels_reversed ? width - 1 - x : x) * (transposed ? row : pixel),
               line + x * pixel, (size_t)(run * pixel));
    }
    /* A line that becomes a column needs the same pages as the one before. */
    if (!transposed) {
        bw_raster_note_row(upright);
    }
}
