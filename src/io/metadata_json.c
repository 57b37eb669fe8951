#include "src/io/metadata_json.h"

#include "src/io/json.h"
#include "src/io/labels/legend.h"

#include <math.h>
#include <string.h>

enum { FORMAT_VERSION = 1, TRANSFORM_TERMS = 6 };

bool bw_metadata_is_empty(const bw_metadata *metadata)
{
    const bw_georeference *place = &metadata->georeference;
    return !(metadata->has_no_data && isfinite(metadata->no_data)) && !metadata->gains &&
           !metadata->offsets && !metadata->bad_bands && !metadata->wavelengths &&
           !metadata->band_names && !metadata->class_count && !place->has_transform &&
           !place->coordinate_system && !place->map_info && !metadata->preprocessing;
}

/* These return non-zero on failure, as Jansson does. */

static int put_numbers(json_t *object, const char *key, const double *numbers, int64_t count)
{
    if (!numbers) {
        return 0;
    }
    json_t *list = json_array();
    int failed = 0;
    for (int64_t i = 0; i < count; i++) {
        failed |= json_array_append_new(list, json_real(numbers[i]));
    }
    return failed | json_object_set_new(object, key, list);
}

static int put_text(json_t *object, const char *key, const char *text)
{
    return text ? json_object_set_new(object, key, bw_json_text(text)) : 0;
}

static int put_bands(json_t *object, const bw_metadata *metadata, int64_t bands)
{
    int failed = put_numbers(object, "wavelengths", metadata->wavelengths, bands) |
                 put_numbers(object, "gains", metadata->gains, bands) |
                 put_numbers(object, "offsets", metadata->offsets, bands);
    if (metadata->bad_bands) {
        json_t *list = json_array();
        for (int64_t i = 0; i < bands; i++) {
            failed |= json_array_append_new(list, json_boolean(metadata->bad_bands[i]));
        }
        failed |= json_object_set_new(object, "bad_bands", list);
    }
    if (metadata->band_names) {
        json_t *list = json_array();
        for (int64_t i = 0; i < bands; i++) {
            const char *name = metadata->band_names[i];
            failed |= json_array_append_new(list, bw_json_text(name ? name : ""));
        }
        failed |= json_object_set_new(object, "band_names", list);
    }
    return failed;
}

json_t *bw_metadata_to_json(const bw_metadata *metadata, int64_t bands)
{
    const bw_georeference *place = &metadata->georeference;
    json_t *object = json_pack("{s:i}", "format_version", FORMAT_VERSION);
    int failed = !object;
    if (metadata->class_count) {
        failed |= json_object_set_new(object, "classes",
                                      bw_legend_to_json(metadata->classes, metadata->class_count));
    }
    if (metadata->palette_only) {
        failed |= json_object_set_new(object, "palette_only", json_true());
    }
    if (metadata->has_no_data && isfinite(metadata->no_data)) {
        failed |= json_object_set_new(object, "no_data", json_real(metadata->no_data));
    }
    failed |= put_bands(object, metadata, bands);
    failed |= put_numbers(object, "transform", place->has_transform ? place->transform : NULL,
                          TRANSFORM_TERMS);
    failed |= put_text(object, "coordinate_system", place->coordinate_system);
    failed |= put_text(object, "map_info", place->map_info);
    failed |= put_text(object, "projection_info", place->projection_info);
    failed |= put_text(object, "preprocessing", metadata->preprocessing);
    if (failed) {
        json_decref(object);
    }
    return failed ? NULL : object;
}

char *bw_metadata_dump(json_t *object)
{
    char *text = bw_json_dump(object, JSON_COMPACT | JSON_ENSURE_ASCII);
    json_decref(object);
    return text;
}

bw_status bw_metadata_fail_damaged(const char *path, bw_error *error)
{
    return BW_FAIL(error, BW_ERROR_FORMAT,
                   "%s: its legend or other metadata is damaged or from a newer bandwise; write "
                   "the file again",
                   path);
}

typedef struct reader {
    const char *path;
    json_t *object;
    bw_raster *raster;
    bw_error *error;
} reader;

/* Allocates for the list under `key`; `items` is NULL if there is none. A list of another length is
 * passed over, since programs that select bands copy the text unchanged. */
static bw_status open_list(const reader *state, const char *key, int64_t count, size_t size,
                           json_t **list, void **items)
{
    *list = json_object_get(state->object, key);
    const bool fits = (int64_t)json_array_size(*list) == count;
    *items = fits ? bw_arena_zeroed(&state->raster->owned, count, size) : NULL;
    return !fits || *items ? BW_OK : BW_FAIL_MEMORY(state->error);
}

static bw_status get_numbers(const reader *state, const char *key, int64_t count,
                             const double **numbers)
{
    json_t *list = NULL;
    void *items = NULL;
    BW_TRY(open_list(state, key, count, sizeof **numbers, &list, &items));
    for (int64_t i = 0; items && i < count; i++) {
        if (json_unpack(json_array_get(list, (size_t)i), "F", (double *)items + i)) {
            return bw_metadata_fail_damaged(state->path, state->error);
        }
        *numbers = items;
    }
    return BW_OK;
}

static bw_status get_text(const reader *state, const json_t *value, const char **text)
{
    if (!json_is_string(value)) {
        return BW_OK;
    }
    *text = bw_arena_format(&state->raster->owned, "%s", json_string_value(value));
    return *text ? BW_OK : BW_FAIL_MEMORY(state->error);
}

static bw_status get_bands(const reader *state, int64_t bands, bw_metadata *metadata)
{
    BW_TRY(get_numbers(state, "wavelengths", bands, &metadata->wavelengths));
    BW_TRY(get_numbers(state, "gains", bands, &metadata->gains));
    BW_TRY(get_numbers(state, "offsets", bands, &metadata->offsets));
    json_t *list = NULL;
    void *items = NULL;
    BW_TRY(open_list(state, "bad_bands", bands, sizeof(bool), &list, &items));
    for (int64_t i = 0; items && i < bands; i++) {
        ((bool *)items)[i] = json_is_true(json_array_get(list, (size_t)i));
        metadata->bad_bands = items;
    }
    BW_TRY(open_list(state, "band_names", bands, sizeof(char *), &list, &items));
    for (int64_t i = 0; items && i < bands; i++) {
        BW_TRY(get_text(state, json_array_get(list, (size_t)i), (const char **)items + i));
        metadata->band_names = items;
    }
    return BW_OK;
}

static bw_status get_place(const reader *state, bw_georeference *place)
{
    const double *transform = NULL;
    BW_TRY(get_numbers(state, "transform", TRANSFORM_TERMS, &transform));
    if (transform) {
        place->has_transform = true;
        memcpy(place->transform, transform, sizeof place->transform);
    }
    json_t *object = state->object;
    BW_TRY(get_text(state, json_object_get(object, "map_info"), &place->map_info));
    BW_TRY(get_text(state, json_object_get(object, "projection_info"), &place->projection_info));
    return get_text(state, json_object_get(object, "coordinate_system"), &place->coordinate_system);
}

static bw_status get_legend(const reader *state, json_t *list, bw_metadata *metadata)
{
    bw_arena **arena = &state->raster->owned;
    const int32_t count = (int32_t)json_array_size(list);
    bw_class *classes = bw_arena_zeroed(arena, count, sizeof *classes);
    if (!classes) {
        return BW_FAIL_MEMORY(state->error);
    }
    BW_TRY(bw_legend_from_json(state->path, list, arena, classes, state->error));
    if (!bw_legend_sort(classes, count)) {
        return bw_metadata_fail_damaged(state->path, state->error);
    }
    metadata->classes = classes;
    metadata->class_count = count;
    metadata->palette_only = json_is_true(json_object_get(state->object, "palette_only"));
    return BW_OK;
}

bw_status bw_metadata_from_json(const char *path, json_t *object, bw_raster *raster,
                                bw_error *error)
{
    const reader state = {path, object, raster, error};
    bw_metadata *metadata = &raster->metadata;
    json_t *classes = json_object_get(object, "classes");
    json_t *no_data = json_object_get(object, "no_data");
    if (json_integer_value(json_object_get(object, "format_version")) != FORMAT_VERSION ||
        (classes && !json_array_size(classes)) || (no_data && !json_is_number(no_data))) {
        return bw_metadata_fail_damaged(path, error);
    }
    if (no_data) {
        metadata->has_no_data = true;
        metadata->no_data = json_number_value(no_data);
    }
    BW_TRY(get_bands(&state, raster->bands, metadata));
    BW_TRY(get_place(&state, &metadata->georeference));
    BW_TRY(get_text(&state, json_object_get(object, "preprocessing"), &metadata->preprocessing));
    return classes && raster->bands == 1 ? get_legend(&state, classes, metadata) : BW_OK;
}

bw_status bw_metadata_from_text(const char *path, const char *text, bw_raster *raster,
                                bw_error *error)
{
    json_t *object = NULL;
    BW_TRY(bw_json_parse(text, 0, &object, NULL, error));
    const bw_status status = bw_metadata_from_json(path, object, raster, error);
    json_decref(object);
    return status;
}
