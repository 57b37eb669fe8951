#include "src/hyperspectral/train/pixels.h"
#include "host/text.h"

#include "host/rasters/labels.h"
#include "host/rasters/paging.h"

#include <math.h>
#include <stdlib.h>

void bw_scenes_blame(const bw_scene *scenes, int32_t scene_count, const char *fault,
                     bw_error *error)
{
    bw_error_set(error, BW_ERROR_DATA, "%s%s: %s", bw_raster_name(scenes[0].labels, "the labels"),
                 scene_count > 1 ? " and the other label maps" : "", fault);
}

static bw_status find_group(const bw_scene *scenes, int32_t scene, int32_t *group, bw_error *error)
{
    if (!scenes[scene].group != !scenes[0].group) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "%s has no group; name one for every scene or none",
                       bw_raster_name(scenes[scenes[0].group ? scene : 0].cube, "a cube"));
    }
    for (*group = 0; !bw_same_text(scenes[*group].group, scenes[scene].group);) {
        ++*group;
    }
    return BW_OK;
}

/* Counts a scene's labelled pixels, and lists them too if the list has its array. */
static bw_status scan(const bw_scene *scenes, int32_t scene, bw_label_set *classes,
                      bw_pixel_list *list, bw_error *error)
{
    bw_labels labels;
    BW_TRY(bw_labels_open(scenes[scene].labels, "the labels", scenes[scene].cube, "the cube",
                          &labels, error));
    int32_t group = 0;
    BW_TRY(find_group(scenes, scene, &group, error));
    const int64_t columns = labels.raster->columns;
    int64_t run[BW_LABEL_RUN];
    for (int64_t first = 0, count = 0; first < labels.raster->rows * columns; first += count) {
        BW_TRY(bw_labels_read(&labels, first, run, &count, error));
        for (int64_t i = 0; i < count; i++) {
            if (run[i] == BW_UNLABELLED) {
                continue;
            }
            if (!bw_label_set_add(classes, (int32_t)run[i])) {
                return BW_FAIL(error, BW_ERROR_DATA,
                               "%s: over %d classes, which is a model's limit; merge some",
                               labels.name, BW_MAX_CLASSES);
            }
            if (list->count == INT32_MAX) {
                return BW_FAIL(error, BW_ERROR_DATA,
                               "%s: over 2^31 - 1 labelled pixels; label a sample", labels.name);
            }
            if (list->pixels) {
                list->pixels[list->count] = (bw_labelled_pixel){
                    .scene = scene,
                    .row = (int32_t)(first / columns),
                    .column = (int32_t)(first % columns + i),
                    .group = group,
                    .label = (int32_t)run[i],
                    .region = list->count,
                };
            }
            list->count++;
        }
    }
    return BW_OK;
}

/* While regions are being joined, `region` is the parent in a union-find forest. */
static int32_t find_root(bw_labelled_pixel *pixels, int32_t index)
{
    while (pixels[index].region != index) {
        index = pixels[index].region = pixels[pixels[index].region].region;
    }
    return index;
}

static void join_if_touching(bw_labelled_pixel *pixels, int32_t earlier, int32_t later)
{
    const bw_labelled_pixel *a = &pixels[earlier], *b = &pixels[later];
    if (a->scene == b->scene && a->label == b->label && b->row - a->row <= 1 &&
        b->column - a->column <= 1 && a->column - b->column <= 1) {
        const int32_t root = find_root(pixels, earlier);
        pixels[find_root(pixels, later)].region = root;
    }
}

static bool precedes_upper_left(const bw_labelled_pixel *a, const bw_labelled_pixel *b)
{
    if (a->scene != b->scene) {
        return true;
    }
    return a->row != b->row - 1 ? a->row < b->row - 1 : a->column < b->column - 1;
}

static void find_regions(const bw_pixel_list *list)
{
    bw_labelled_pixel *pixels = list->pixels;
    for (int32_t i = 1, above = 0; i < list->count; i++) {
        while (precedes_upper_left(&pixels[above], &pixels[i])) {
            above++;
        }
        for (int32_t j = above; j < i && j - above < 3; j++) {
            join_if_touching(pixels, j, i);
        }
        join_if_touching(pixels, i - 1, i);
    }
    for (int32_t i = 0; i < list->count; i++) {
        pixels[i].region = find_root(pixels, i);
    }
}

static bw_status check_legend(const bw_scene *scenes, int32_t scene, bw_error *error)
{
    const bw_raster *own = scenes[scene].labels;
    for (const bw_scene *earlier = scenes; earlier < scenes + scene; earlier++) {
        BW_TRY(bw_legends_check(own, bw_raster_name(own, "the labels"), earlier->labels,
                                bw_raster_name(earlier->labels, "an earlier scene's"), error));
    }
    return BW_OK;
}

bw_status bw_pixel_list_create(const bw_scene *scenes, int32_t scene_count, bw_arena **arena,
                               bw_pixel_list *list, bw_error *error)
{
    int32_t labels[BW_MAX_CLASSES];
    bw_label_set classes = {.labels = labels, .capacity = BW_MAX_CLASSES};
    bw_pixel_list counted = {0};
    for (int32_t scene = 0; scene < scene_count; scene++) {
        const int32_t before = counted.count;
        BW_TRY(scan(scenes, scene, &classes, &counted, error));
        BW_TRY(check_legend(scenes, scene, error));
        if (counted.count == before) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: no pixel is labelled; mark classes with whole numbers other than 0",
                           bw_raster_name(scenes[scene].labels, "the labels"));
        }
    }
    *list = (bw_pixel_list){.pixels = bw_arena_zeroed(arena, counted.count, sizeof *list->pixels)};
    if (!list->pixels) {
        return BW_FAIL_MEMORY(error);
    }
    for (int32_t scene = 0; scene < scene_count; scene++) {
        BW_TRY(scan(scenes, scene, &classes, list, error));
    }
    find_regions(list);
    return BW_OK;
}

static bool same_spectrum(const bw_raster *one, const bw_raster *other, int64_t row, int64_t column)
{
    bw_raster_note_touches(one, one->bands);
    bw_raster_note_touches(other, one->bands);
    for (int64_t band = 0; band < one->bands; band++) {
        const double a = bw_raster_sample(one, row, column, band);
        const double b = bw_raster_sample(other, row, column, band);
        if (a != b && !(isnan(a) && isnan(b))) {
            return false;
        }
    }
    return true;
}

/* At the labelled pixels from `first` to `end`, and at some that are spread over the scene. */
static bool same_cube(const bw_raster *one, const bw_raster *other, const bw_labelled_pixel *first,
                      const bw_labelled_pixel *end)
{
    enum { PROBES = 257 };
    bool same =
        one->rows == other->rows && one->columns == other->columns && one->bands == other->bands;
    for (; same && first < end; first++) {
        same = same_spectrum(one, other, first->row, first->column);
    }
    for (int64_t i = 0; same && i < PROBES; i++) {
        const int64_t pixel = one->rows * one->columns * i / PROBES;
        same = same_spectrum(one, other, pixel / one->columns, pixel % one->columns);
    }
    return same;
}

static int compare_places(const void *left, const void *right)
{
    const bw_labelled_pixel *a = left, *b = right;
    return a->scene != b->scene ? a->scene - b->scene
           : a->row != b->row   ? a->row - b->row
                                : a->column - b->column;
}

static bool labels_any(const bw_pixel_list *list, int32_t scene, const bw_labelled_pixel *first,
                       const bw_labelled_pixel *end)
{
    bool found = false;
    for (; !found && first < end; first++) {
        const bw_labelled_pixel place = {
            .scene = scene, .row = first->row, .column = first->column};
        found = bsearch(&place, list->pixels, (size_t)list->count, sizeof place, compare_places);
    }
    return found;
}

bw_status bw_scenes_check_distinct(const bw_scene *scenes, const bw_pixel_list *list,
                                   bw_error *error)
{
    const bw_labelled_pixel *first = list->pixels, *end = first;
    for (; first < list->pixels + list->count; first = end) {
        while (end < list->pixels + list->count && end->scene == first->scene) {
            end++;
        }
        const bw_raster *cube = scenes[first->scene].cube;
        for (int32_t earlier = 0; earlier < first->scene; earlier++) {
            if (same_cube(cube, scenes[earlier].cube, first, end) &&
                labels_any(list, earlier, first, end)) {
                return BW_FAIL(error, BW_ERROR_DATA,
                               "%s: scenes %d and %d are the same cube and label some of the same "
                               "pixels; give each cube once",
                               bw_raster_name(cube, "a cube"), earlier + 1, first->scene + 1);
            }
        }
    }
    return BW_OK;
}
