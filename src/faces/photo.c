#include "src/faces/photo.h"

#include "host/numbers.h"
#include "host/rasters/canvas.h"
#include "host/rasters/raster.h"

#include <inttypes.h>
#include <string.h>

enum { RAW_BITS = 14, CHANNELS = 3 };

bw_status bw_photo_check(const bw_raster *image, bw_error *error)
{
    BW_TRY(bw_raster_check(image, "the image", error));
    const char *name = bw_raster_name(image, "the image");
    if ((image->type != BW_UINT8 && image->type != BW_UINT16) || image->bands > CHANNELS + 1) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s has %" PRId64 " band%s of %s, and a photograph has 1 to 4 of uint8 or "
                       "uint16; 'bandwise view' makes one",
                       name, image->bands, image->bands == 1 ? "" : "s",
                       bw_sample_type_name(image->type));
    }
    if (bw_max(image->rows, image->columns) > BW_MAX_FACE_SIDE) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s has a side of more than %d pixels; cut it up",
                       name, BW_MAX_FACE_SIDE);
    }
    return BW_OK;
}

/* The sample that gives a pixel its red, green or blue. */
static unsigned channel_at(const bw_raster *image, int64_t row, int64_t column, int channel)
{
    const int64_t place =
        bw_raster_index(image, row, column, image->bands < CHANNELS ? 0 : channel);
    if (image->type == BW_UINT8) {
        return ((const uint8_t *)image->data)[place];
    }
    const uint16_t stored = ((const uint16_t *)image->data)[place];
    return image->byte_swapped ? __builtin_bswap16(stored) : stored;
}

int32_t bw_photo_shift(const bw_raster *image)
{
    unsigned bits = UINT8_MAX;
    for (int64_t row = 0; image->type == BW_UINT16 && row < image->rows; row++) {
        for (int64_t column = 0; column < image->columns; column++) {
            for (int channel = 0; channel < CHANNELS; channel++) {
                bits |= channel_at(image, row, column, channel);
            }
        }
        if (bits >> RAW_BITS) {
            return 8;
        }
    }
    return __builtin_clz(UINT8_MAX) - __builtin_clz(bits);
}

/* Lines lie inside the box, and are thick enough to see in the whole picture. */
static void outline(const bw_raster *picture, const bw_face *box)
{
    static const uint8_t green[CHANNELS] = {0, 255, 0};
    const int64_t thickness = bw_clamp(bw_max(picture->rows, picture->columns) / 500, 1,
                                       bw_max(bw_min(box->width, box->height) / 12, 1));
    const int64_t right = (int64_t)box->x + box->width, bottom = (int64_t)box->y + box->height;
    for (int64_t y = bw_max(box->y, 0); y < bw_min(bottom, picture->rows); y++) {
        const bool edge = y < box->y + thickness || y >= bottom - thickness;
        for (int64_t x = bw_max(box->x, 0); x < bw_min(right, picture->columns); x++) {
            if (edge || x < box->x + thickness || x >= right - thickness) {
                memcpy(bw_canvas_pixel(picture, x, y), green, CHANNELS);
            }
        }
    }
}

bw_status bw_faces_draw(const bw_raster *image, bw_face_list found, bw_raster *picture,
                        bw_error *error)
{
    *picture = (bw_raster){0};
    BW_TRY(bw_photo_check(image, error));
    BW_TRY(
        bw_raster_create(BW_UINT8, image->rows, image->columns, CHANNELS, BW_BIP, picture, error));
    const int32_t shift = bw_photo_shift(image);
    uint8_t *sample = picture->data;
    for (int64_t row = 0; row < image->rows; row++) {
        for (int64_t column = 0; column < image->columns; column++) {
            for (int channel = 0; channel < CHANNELS; channel++) {
                *sample++ = (uint8_t)(channel_at(image, row, column, channel) >> shift);
            }
        }
    }
    for (int32_t i = 0; i < found.count; i++) {
        outline(picture, &found.faces[i]);
    }
    return BW_OK;
}
