#include "src/terrain/train/atlas.h"

#include "host/numbers.h"
#include "host/rasters/raster.h"
#include "host/timing.h"
#include "src/models/terrain.h"

#include <math.h>
#include <string.h>

enum { CENTRE = BW_ATLAS_MARGIN * BW_ATLAS_SIDE + BW_ATLAS_MARGIN };

/* How many of a tile's rows or columns its patterns reach, where an image has `size`. */
static int64_t extent(int64_t first, int64_t size)
{
    return bw_min(size - first, BW_ATLAS_CORE) + INT64_C(2) * BW_ATLAS_MARGIN;
}

/* One band of one of a tile's rows, as stored and mirrored. No-data is NaN. */
static void read_row(const bw_raster *raster, const bw_atlas_tile *tile, int64_t row, int64_t band,
                     double *stored)
{
    const int64_t left = tile->column - BW_ATLAS_MARGIN,
                  width = extent(tile->column, raster->columns);
    const int64_t first = bw_max(left, 0), end = bw_min(left + width, raster->columns);
    const int64_t source = bw_terrain_mirror(tile->row - BW_ATLAS_MARGIN + row, raster->rows);
    const double no_data = bw_raster_no_data(raster);
    bw_raster_read_run(raster, bw_raster_index(raster, source, first, band), raster->column_stride,
                       end - first, stored + first - left);
    for (int64_t i = 0; i < width; i++) {
        const bool inside = left + i >= first && left + i < end;
        const double value =
            stored[inside ? i : bw_terrain_mirror(left + i, raster->columns) - left];
        stored[i] = value == no_data ? NAN : value;
    }
}

static uint8_t output_of(const bw_atlas *atlas, double label)
{
    for (int32_t i = 0; i < atlas->class_count; i++) {
        if (atlas->classes[i].label == label) {
            return atlas->outputs[i];
        }
    }
    return BW_NO_OUTPUT;
}

static void fill_row(const bw_atlas *atlas, const bw_atlas_tile *tile, int64_t row, float *values,
                     uint8_t *labels)
{
    const bw_scene *scene = &atlas->scenes[tile->scene];
    const int64_t channels = atlas->channels;
    const int64_t width =
        row < extent(tile->row, scene->cube->rows) ? extent(tile->column, scene->cube->columns) : 0;
    double stored[BW_TERRAIN_MAX_CHANNELS + 1][BW_ATLAS_SIDE];
    for (int64_t band = 0; width && band <= channels; band++) {
        read_row(band < channels ? scene->cube : scene->labels, tile, row,
                 band < channels ? band : 0, stored[band]);
    }
    for (int64_t i = 0; i < BW_ATLAS_SIDE; i++, values += channels) {
        bool valid = i < width;
        for (int64_t band = 0; valid && band < channels; band++) {
            values[band] = (float)(stored[band][i] * bw_raster_gain(scene->cube, band) +
                                   bw_raster_offset(scene->cube, band));
            valid = isfinite(values[band]);
        }
        for (int64_t band = 0; !valid && band < channels; band++) {
            values[band] = NAN;
        }
        labels[i] = valid ? output_of(atlas, stored[channels][i]) : BW_NO_OUTPUT;
    }
}

/* Counts each output's corners that have this role in `next`, and lists them from there on if
 * `corners` isn't NULL. */
static void find_corners(const bw_atlas *atlas, uint8_t role, int64_t *next, int32_t *corners)
{
    for (int64_t i = 0; i < atlas->tile_count + atlas->kept_count; i++) {
        for (int64_t row = 0; row < BW_ATLAS_CORE; row++) {
            for (int64_t column = 0; column < BW_ATLAS_CORE; column++) {
                const int64_t corner = i * BW_ATLAS_TILE + row * BW_ATLAS_SIDE + column;
                if (atlas->roles[corner + CENTRE] == role) {
                    const int64_t place = next[atlas->labels[corner + CENTRE]]++;
                    if (corners) {
                        corners[place] = (int32_t)corner;
                    }
                }
            }
        }
    }
}

void bw_atlas_list_corners(bw_atlas *atlas)
{
    int64_t next[BW_MAX_CLASSES] = {0};
    find_corners(atlas, BW_FRESH_CENTRE, next, NULL);
    memcpy(atlas->fresh, next, sizeof next);
    find_corners(atlas, BW_KEPT_CENTRE, next, NULL);
    for (int32_t output = 0; output < BW_MAX_CLASSES; output++) {
        atlas->starts[output + 1] = atlas->starts[output] + next[output];
    }
    memcpy(next, atlas->starts, sizeof next);
    find_corners(atlas, BW_FRESH_CENTRE, next, atlas->corners);
    find_corners(atlas, BW_KEPT_CENTRE, next, atlas->corners);
}

static void mark_centres(const bw_atlas *atlas, int64_t index)
{
    const bw_atlas_tile *tile = &atlas->tiles[index];
    const bw_raster *image = atlas->scenes[tile->scene].cube;
    for (int64_t row = 0; row < bw_min(image->rows - tile->row, BW_ATLAS_CORE); row++) {
        const int64_t first = index * BW_ATLAS_TILE + CENTRE + row * BW_ATLAS_SIDE;
        const int64_t end = first + bw_min(image->columns - tile->column, BW_ATLAS_CORE);
        for (int64_t i = first; i < end; i++) {
            atlas->roles[i] = atlas->labels[i] == BW_NO_OUTPUT ? BW_NO_CENTRE : BW_FRESH_CENTRE;
        }
    }
}

bw_status bw_atlas_fill(bw_atlas *atlas, bw_context *context, bw_error *error)
{
    memset(atlas->roles, BW_NO_CENTRE, (size_t)(bw_atlas_floats(atlas) / atlas->channels));
    for (int64_t i = 0; i < atlas->tile_count; i++) {
        BW_TRY(bw_progress_report(context, "reading images", (double)i / (double)atlas->tile_count,
                                  error));
        for (int64_t row = 0; row < BW_ATLAS_SIDE; row++) {
            const int64_t first = i * BW_ATLAS_TILE + row * BW_ATLAS_SIDE;
            fill_row(atlas, &atlas->tiles[i], row, atlas->values + first * atlas->channels,
                     atlas->labels + first);
        }
        mark_centres(atlas, i);
    }
    bw_atlas_list_corners(atlas);
    return BW_OK;
}

/* Sums are taken from one valid pixel, so a constant channel has a variance of exactly 0. */
void bw_atlas_measure(const bw_atlas *atlas, bw_terrain_model *model)
{
    const int64_t channels = atlas->channels, floats = bw_atlas_floats(atlas);
    for (int64_t channel = 0; channel < channels; channel++) {
        const double origin = atlas->values[(*atlas->corners + CENTRE) * channels + channel];
        double count = 0, sum = 0, squares = 0;
        for (int64_t i = channel; i < floats; i += channels) {
            if (!isnan(atlas->values[i])) {
                count++;
                sum += atlas->values[i] - origin;
                squares += (atlas->values[i] - origin) * (atlas->values[i] - origin);
            }
        }
        const double mean = sum / count;
        const float scale = (float)(1 / sqrt(squares / count - mean * mean));
        model->centre[channel] = (float)(origin + mean);
        model->scale[channel] = isfinite(scale) ? scale : 0;
    }
}

void bw_atlas_scale(bw_atlas *atlas, const bw_terrain_model *model)
{
    for (float *pixel = atlas->values; pixel < atlas->values + bw_atlas_floats(atlas);
         pixel += atlas->channels) {
        for (int32_t i = 0; i < atlas->channels; i++) {
            pixel[i] = isnan(pixel[i]) ? 0 : (pixel[i] - model->centre[i]) * model->scale[i];
        }
    }
}

uint64_t bw_atlas_present(const bw_atlas *atlas, int32_t corner)
{
    const uint8_t *labels = atlas->labels + corner;
    uint64_t present = 0;
    for (int64_t row = 0; row < BW_TERRAIN_PATTERN; row++) {
        for (int64_t column = 0; column < BW_TERRAIN_PATTERN; column++) {
            const uint8_t output = labels[row * BW_ATLAS_SIDE + column];
            present |= (uint64_t)(output != BW_NO_OUTPUT) << (output % BW_NO_OUTPUT);
        }
    }
    return present;
}
