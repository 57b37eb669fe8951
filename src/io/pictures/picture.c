#include "src/io/pictures/picture.h"

#include "host/arena.h"
#include "host/rasters/paging.h"
#include "src/io/file.h"
#include "src/io/labels/legend.h"
#include "src/io/recast.h"

#include <math.h>
#include <string.h>

bw_status bw_picture_samples(const char *path, const bw_raster *raster, bool deep,
                             bw_raster *picture, bw_error *error)
{
    bw_status status = BW_ERROR_DATA;
    if (!deep || raster->type != BW_UINT16) {
        status = bw_raster_recast(raster, (bw_recast){.type = BW_UINT8}, picture, error);
    }
    if (deep && status == BW_ERROR_DATA) {
        status = bw_raster_recast(raster, (bw_recast){.type = BW_UINT16}, picture, error);
    }
    if (status == BW_ERROR_DATA) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: this format holds only whole numbers from 0 to %d, and these %s values "
                       "are not; write .tif, .hdr or .npy",
                       path, deep ? UINT16_MAX : UINT8_MAX, bw_sample_type_name(raster->type));
    }
    return status;
}

bw_status bw_picture_expand_palette(bw_raster *picture, bw_error *error)
{
    if (!picture->metadata.palette_only || picture->type != BW_UINT8) {
        return BW_OK;
    }
    uint8_t palette[UINT8_MAX + 1][3];
    for (int32_t index = 0; index <= UINT8_MAX; index++) {
        bw_legend_colour(&picture->metadata, index, palette[index]);
    }
    bw_raster colours;
    BW_TRY(bw_raster_create_within(picture->memory, BW_UINT8, picture->rows, picture->columns, 3,
                                   BW_BIP, &colours, error));
    uint8_t *pixel = colours.data;
    for (int64_t row = 0; row < picture->rows; row++) {
        const uint8_t *indices = (uint8_t *)picture->data + row * picture->row_stride;
        for (int64_t column = 0; column < picture->columns; column++) {
            pixel =
                mempcpy(pixel, palette[indices[column * picture->column_stride]], sizeof *palette);
        }
        bw_raster_note_row(picture);
        bw_raster_note_row(&colours);
    }
    colours.name = picture->name;
    colours.metadata.georeference = picture->metadata.georeference;
    bw_arena_merge(&colours.owned, &picture->owned);
    *picture = colours;
    return BW_OK;
}

static void read_line(const bw_raster *picture, int64_t row, int64_t band, double *line)
{
    bw_raster_read_run(picture, bw_raster_index(picture, row, 0, band), picture->column_stride,
                       picture->columns, line);
}

/* The last band's values for a pixel that is opaque, and that is least so. Full opacity is 0 if the
 * band is no mask. Programs write 255 or 65535 for it, whatever the type. */
typedef struct opacity {
    double full, least;
} opacity;

static opacity survey_alpha(const bw_raster *picture, double *line)
{
    int64_t shown = 0, bytes = 0, words = 0;
    double least = INFINITY;
    for (int64_t row = 0; row < picture->rows; row++) {
        read_line(picture, row, picture->bands - 1, line);
        for (int64_t i = 0; i < picture->columns; i++) {
            shown += line[i] > 0;
            bytes += line[i] == UINT8_MAX;
            words += line[i] == UINT16_MAX;
            least = line[i] >= least ? least : line[i] > 0 ? line[i] : 0;
        }
    }
    return (opacity){2 * bytes >= shown ? UINT8_MAX : 2 * words >= shown ? UINT16_MAX : 0, least};
}

/* `lines` has room for two. */
static bw_status blank_out(const char *path, bw_raster *picture, double limit, double *lines,
                           bw_error *error)
{
    const int64_t columns = picture->columns, bands = picture->bands - 1;
    bw_raster plain = bw_raster_view(NULL, BW_FLOAT32, picture->rows, columns, bands, BW_BIP);
    plain.memory = picture->memory;
    BW_TRY(bw_file_allocate(path, plain.memory, &plain, error));
    const double no_data = bw_raster_no_data(picture);
    for (int64_t row = 0; row < picture->rows; row++) {
        float *pixels = (float *)plain.data + row * plain.row_stride;
        read_line(picture, row, bands, lines + columns);
        for (int64_t band = 0; band < bands; band++) {
            read_line(picture, row, band, lines);
            for (int64_t i = 0; i < columns; i++) {
                const bool shown = lines[columns + i] >= limit && lines[i] != no_data;
                pixels[i * bands + band] = shown ? (float)lines[i] : NAN;
            }
        }
        bw_raster_note_row(&plain);
    }
    plain.metadata = picture->metadata;
    plain.metadata.has_no_data = false;
    bw_arena_merge(&plain.owned, &picture->owned);
    *picture = plain;
    return BW_OK;
}

bw_status bw_picture_apply_alpha(const char *path, bw_raster *picture, bw_error *error)
{
    if (!picture->metadata.has_alpha || picture->bands < 2) {
        return BW_OK;
    }
    double *lines = bw_arena_zeroed(&picture->owned, 2 * picture->columns, sizeof *lines);
    if (!lines) {
        return BW_FAIL_MEMORY(error);
    }
    const opacity alpha = survey_alpha(picture, lines);
    picture->metadata.has_alpha = alpha.full == 0;
    if (alpha.least < alpha.full / 2) {
        return blank_out(path, picture, alpha.full / 2, lines, error);
    }
    picture->bands -= alpha.full > 0;
    return BW_OK;
}

bw_status bw_picture_translate(bw_raster *indexed, const int32_t *labels, bw_error *error)
{
    bw_raster map;
    BW_TRY(bw_raster_create_within(indexed->memory, BW_INT32, indexed->rows, indexed->columns, 1,
                                   BW_BSQ, &map, error));
    for (int64_t i = 0; i < map.rows * map.columns; i++) {
        ((int32_t *)map.data)[i] = labels[((const uint8_t *)indexed->data)[i]];
        bw_raster_note_pixel(indexed, i);
        bw_raster_note_pixel(&map, i);
    }
    bw_raster_rest(indexed);
    map.name = indexed->name;
    map.metadata = indexed->metadata;
    bw_arena_merge(&map.owned, &indexed->owned);
    *indexed = map;
    return BW_OK;
}
