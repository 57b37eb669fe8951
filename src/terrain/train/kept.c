/* Moves tiles between the atlas and a model, which keeps some so that resuming can show them again.
 */
#include "host/numbers.h"
#include "src/models/terrain.h"
#include "src/terrain/train/atlas.h"

#include <math.h>

_Static_assert(BW_TERRAIN_KEPT_SIDE == BW_ATLAS_SIDE, "stored models have tiles of another size");

static int16_t quantised(float value)
{
    return (int16_t)lrintf(fmaxf(-INT16_MAX, fminf(value * BW_TERRAIN_KEPT_UNIT, INT16_MAX)));
}

static bool same_pixels(const bw_atlas *atlas, int64_t tile, const int16_t *kept)
{
    const float *value = atlas->values + tile * BW_ATLAS_TILE * atlas->channels;
    for (int64_t i = 0; i < BW_ATLAS_TILE; i++, kept++) {
        for (int32_t channel = 0; channel < atlas->channels; channel++) {
            if (quantised(*value++) != *kept++) {
                return false;
            }
        }
    }
    return true;
}

/* The fresh tile that shows the same ground, or else the kept tile's own place. */
static int64_t home_of(const bw_atlas *atlas, int64_t place, const int16_t *kept)
{
    for (int64_t tile = 0; tile < atlas->tile_count; tile++) {
        if (same_pixels(atlas, tile, kept)) {
            return tile;
        }
    }
    return place;
}

static bw_status recall_tile(bw_atlas *atlas, const bw_terrain_model *resumed, int64_t index,
                             bw_error *error)
{
    const int16_t *kept = resumed->kept + index * bw_terrain_kept_length(resumed);
    const int64_t place = atlas->tile_count + index, home = home_of(atlas, place, kept);
    float *value = atlas->values + place * BW_ATLAS_TILE * atlas->channels;
    for (int64_t i = 0; i < BW_ATLAS_TILE; i++) {
        for (int32_t channel = 0; channel < atlas->channels; channel++) {
            *value++ = (float)*kept++ / BW_TERRAIN_KEPT_UNIT;
        }
        atlas->labels[place * BW_ATLAS_TILE + i] = BW_NO_OUTPUT;
        const int mark = *kept++;
        if (abs(mark) > resumed->sizes.classes) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: damaged: its kept tiles have a class that it lacks; copy it again",
                           bw_terrain_model_name(resumed));
        }
        const int64_t pixel = home * BW_ATLAS_TILE + i;
        if (mark && atlas->labels[pixel] == BW_NO_OUTPUT) {
            atlas->labels[pixel] = atlas->resumed_outputs[abs(mark) - 1];
            atlas->roles[pixel] = mark > 0 ? BW_KEPT_CENTRE : BW_NO_CENTRE;
        }
    }
    return BW_OK;
}

bw_status bw_atlas_recall(bw_atlas *atlas, const bw_terrain_model *resumed, bw_error *error)
{
    for (int64_t i = 0; i < atlas->kept_count; i++) {
        BW_TRY(recall_tile(atlas, resumed, i, error));
    }
    bw_atlas_list_corners(atlas);
    return BW_OK;
}

static void keep_tile(const bw_atlas *atlas, int64_t tile, int16_t *kept)
{
    for (int64_t i = tile * BW_ATLAS_TILE; i < (tile + 1) * BW_ATLAS_TILE; i++) {
        for (int32_t channel = 0; channel < atlas->channels; channel++) {
            *kept++ = quantised(atlas->values[i * atlas->channels + channel]);
        }
        const int mark = atlas->labels[i] == BW_NO_OUTPUT ? 0 : atlas->labels[i] + 1;
        *kept++ = (int16_t)(atlas->roles[i] == BW_NO_CENTRE ? -mark : mark);
    }
}

void bw_atlas_keep(const bw_atlas *atlas, int64_t most, uint64_t seed, bw_terrain_model *model)
{
    bw_atlas_tile *tiles = atlas->candidates;
    const int64_t all = atlas->tile_count + atlas->kept_count;
    for (int64_t i = 0; i < all; i++) {
        tiles[i] = (bw_atlas_tile){.row = (int32_t)i};
    }
    for (int32_t output = 0; output < model->sizes.classes; output++) {
        for (int64_t i = atlas->starts[output]; i < atlas->starts[output + 1]; i++) {
            tiles[atlas->corners[i] / BW_ATLAS_TILE].classes |= UINT64_C(1) << output;
        }
    }
    int64_t count = 0;
    for (int64_t i = 0; i < all; i++) {
        tiles[count] = tiles[i];
        count += tiles[i].classes != 0;
    }
    model->kept_count = (int32_t)bw_atlas_choose(tiles, count, most, model->sizes.classes, seed);
    for (int64_t i = 0; i < model->kept_count; i++) {
        keep_tile(atlas, tiles[i].row, model->kept + i * bw_terrain_kept_length(model));
    }
}
