/* Finds the classes, and the tiles that have labels. */
#include "host/context.h"
#include "host/numbers.h"
#include "host/rasters/labels.h"
#include "src/terrain/train/atlas.h"

#include <inttypes.h>

enum { MOST_TILES = 1800, DEVICE_SHARE = 4 };

static bw_status check_image(const bw_atlas *atlas, const bw_raster *image, bw_error *error)
{
    BW_TRY(bw_raster_check(image, "the image", error));
    const char *name = bw_raster_name(image, "the image");
    if (image->bands < 3 || image->bands > BW_TERRAIN_MAX_CHANNELS) {
        return BW_FAIL(
            error, BW_ERROR_DATA, "%s: a terrain image has 3 or 4 bands, not %" PRId64 "; %s", name,
            image->bands,
            image->bands < 3 ? "check the order of the files"
                             : "choose three with bandwise view --bands R,G,B --scale 1");
    }
    const bw_raster *first = atlas->scenes->cube;
    if (image->bands != first->bands) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: it has %" PRId64 " bands, but %s has %" PRId64 "; give images alike",
                       name, image->bands, bw_raster_name(first, "the first image"), first->bands);
    }
    return BW_OK;
}

static bw_status find_class(bw_atlas *atlas, const bw_labels *labels, int64_t label, int32_t *index,
                            bw_error *error)
{
    *index = 0;
    while (*index < atlas->class_count && atlas->classes[*index].label != label) {
        ++*index;
    }
    if (*index == BW_MAX_CLASSES) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s: a model has at most %d classes; merge some",
                       labels->name, BW_MAX_CLASSES);
    }
    atlas->classes[*index].label = (int32_t)label;
    atlas->class_count += *index == atlas->class_count;
    return BW_OK;
}

/* `tiles` has one for every part of the scene, row by row. */
static bw_status survey_labels(bw_atlas *atlas, bw_context *context, const bw_labels *labels,
                               bw_atlas_tile *tiles, bw_error *error)
{
    const int64_t columns = labels->raster->columns, pixels = labels->raster->rows * columns;
    int64_t values[BW_LABEL_RUN], count = 0, latest = BW_UNLABELLED;
    int32_t index = 0;
    for (int64_t first = 0; first < pixels; first += count) {
        BW_TRY(bw_labels_read(labels, first, values, &count, error));
        BW_TRY(
            bw_progress_report(context, "reading labels", (double)first / (double)pixels, error));
        bw_atlas_tile *row =
            tiles + first / columns / BW_ATLAS_CORE * bw_divide_up(columns, BW_ATLAS_CORE);
        for (int64_t i = 0, column = first % columns; i < count; i++, column++) {
            if (values[i] == BW_UNLABELLED) {
                continue;
            }
            if (values[i] != latest) {
                latest = values[i];
                BW_TRY(find_class(atlas, labels, latest, &index, error));
            }
            row[column / BW_ATLAS_CORE].classes |= UINT64_C(1) << index;
            row[column / BW_ATLAS_CORE].pixels++;
        }
    }
    return BW_OK;
}

static int64_t tiles_of(const bw_raster *image)
{
    return bw_divide_up(image->rows, BW_ATLAS_CORE) * bw_divide_up(image->columns, BW_ATLAS_CORE);
}

/* Appends the scene's labelled tiles. */
static bw_status survey_scene(bw_atlas *atlas, bw_context *context, int32_t index, bw_error *error)
{
    const bw_scene *scene = &atlas->scenes[index];
    bw_labels labels;
    BW_TRY(bw_labels_open(scene->labels, "the labels", scene->cube, "the image", &labels, error));
    for (const bw_scene *other = atlas->scenes; other < scene; other++) {
        BW_TRY(bw_legends_check(scene->labels, labels.name, other->labels,
                                bw_raster_name(other->labels, "earlier labels"), error));
    }
    const int64_t earlier = atlas->tile_count,
                  across = bw_divide_up(scene->cube->columns, BW_ATLAS_CORE);
    bw_atlas_tile *tiles = atlas->tiles + earlier;
    BW_TRY(survey_labels(atlas, context, &labels, tiles, error));
    for (int64_t i = 0; i < tiles_of(scene->cube); i++) {
        const bw_atlas_tile tile = {index, (int32_t)(i / across * BW_ATLAS_CORE),
                                    (int32_t)(i % across * BW_ATLAS_CORE), tiles[i].pixels,
                                    tiles[i].classes};
        tiles[i] = (bw_atlas_tile){0};
        if (tile.pixels) {
            atlas->tiles[atlas->tile_count++] = tile;
            atlas->labelled_pixels += tile.pixels;
        }
    }
    return atlas->tile_count > earlier
               ? BW_OK
               : BW_FAIL(error, BW_ERROR_DATA, "%s: no pixel is labelled; 0 means unlabelled",
                         labels.name);
}

static void swap_tiles(bw_atlas_tile *one, bw_atlas_tile *other)
{
    const bw_atlas_tile kept = *one;
    *one = *other;
    *other = kept;
}

int64_t bw_atlas_choose(bw_atlas_tile *tiles, int64_t count, int64_t most, int32_t classes,
                        uint64_t seed)
{
    if (count <= most) {
        return count;
    }
    for (int64_t i = count - 1; i > 0; i--) {
        swap_tiles(&tiles[i], &tiles[bw_random_next(&seed) % (uint64_t)(i + 1)]);
    }
    uint64_t exhausted = 0;
    for (int64_t chosen = 0, turn = 0; chosen < most; turn++) {
        const uint64_t bit = UINT64_C(1) << (turn % classes);
        int64_t next = exhausted & bit ? count : chosen;
        while (next < count && !(tiles[next].classes & bit)) {
            next++;
        }
        if (next < count) {
            swap_tiles(&tiles[chosen++], &tiles[next]);
        } else {
            exhausted |= bit;
        }
    }
    return most;
}

static bw_status make_room(bw_atlas *atlas, bw_plan *plan, uint64_t seed, bw_error *error)
{
    const bw_device_info *device = &plan->context->info;
    const int64_t bytes = bw_min(device->max_allocation, device->memory / DEVICE_SHARE);
    const int64_t tile_bytes = (int64_t)sizeof(float) * BW_ATLAS_TILE * atlas->channels;
    const int64_t most =
        bw_clamp(bytes / tile_bytes - atlas->kept_count, atlas->class_count, MOST_TILES);
    atlas->tile_count =
        bw_atlas_choose(atlas->tiles, atlas->tile_count, most, atlas->class_count, seed);
    const int64_t tiles = atlas->tile_count + atlas->kept_count;
    int64_t pixels = atlas->kept_count * BW_ATLAS_CORE * BW_ATLAS_CORE;
    for (int64_t i = 0; i < atlas->tile_count; i++) {
        pixels += atlas->tiles[i].pixels;
    }
    BW_TRY(BW_PLAN_ARRAY(plan, atlas->values, bw_atlas_floats(atlas), error));
    BW_TRY(BW_PLAN_ARRAY(plan, atlas->labels, tiles * BW_ATLAS_TILE, error));
    BW_TRY(BW_PLAN_ARRAY(plan, atlas->roles, tiles * BW_ATLAS_TILE, error));
    BW_TRY(BW_PLAN_ARRAY(plan, atlas->candidates, tiles, error));
    return BW_PLAN_ARRAY(plan, atlas->corners, pixels, error);
}

bw_status bw_atlas_create(bw_atlas *atlas, bw_plan *plan, const bw_scene *scenes, int32_t count,
                          int32_t kept_count, uint64_t seed, bw_error *error)
{
    *atlas = (bw_atlas){.scenes = scenes, .scene_count = count, .kept_count = kept_count};
    int64_t tiles = 0;
    for (int32_t i = 0; i < count; i++) {
        BW_TRY(check_image(atlas, scenes[i].cube, error));
        tiles += tiles_of(scenes[i].cube);
    }
    atlas->channels = (int32_t)scenes->cube->bands;
    BW_TRY(BW_PLAN_ARRAY(plan, atlas->tiles, tiles, error));
    for (int32_t i = 0; i < count; i++) {
        BW_TRY(survey_scene(atlas, plan->context, i, error));
    }
    for (int32_t i = 0; i < count * atlas->class_count; i++) {
        BW_TRY(bw_legend_describe(scenes[i % count].labels, &atlas->classes[i / count],
                                  &plan->arena, error));
    }
    return make_room(atlas, plan, seed, error);
}
