/* Which pixels and bands are the references', and what their labels mean. */
#include "host/rasters/labels.h"
#include "host/rasters/raster.h"
#include "src/knn/plan.h"

#include <inttypes.h>
#include <math.h>

/* Counts the labelled pixels, and lists them if there is room. */
static bw_status list_labelled(bw_roster *roster, const bw_labels *labels, int64_t *found,
                               bw_error *error)
{
    int64_t values[BW_LABEL_RUN], run = 0;
    *found = 0;
    for (int64_t first = 0; first < roster->rows * roster->columns; first += run) {
        BW_TRY(bw_labels_read(labels, first, values, &run, error));
        for (int64_t i = 0; i < run; i++) {
            if (values[i] != BW_UNLABELLED && roster->pixels) {
                roster->pixels[*found] = first + i;
                roster->class_indices[*found] = (int32_t)values[i];
            }
            *found += values[i] != BW_UNLABELLED;
        }
    }
    return BW_OK;
}

/* Turns the labels in `class_indices` into places in the legend. */
static bw_status list_classes(bw_knn *knn, const bw_raster *labels, bw_error *error)
{
    bw_roster *roster = &knn->roster;
    bw_label_set set = {.capacity = roster->count};
    BW_TRY(BW_PLAN_ARRAY(&knn->plan, set.labels, set.capacity, error));
    for (int32_t i = 0; i < roster->count; i++) {
        bw_label_set_add(&set, roster->class_indices[i]);
    }
    for (int32_t i = 0; i < roster->count; i++) {
        roster->class_indices[i] = bw_label_set_index(&set, roster->class_indices[i]);
    }
    bw_class *classes = NULL;
    BW_TRY(BW_PLAN_ARRAY(&knn->plan, classes, set.count, error));
    for (int32_t i = 0; i < set.count; i++) {
        classes[i].label = set.labels[i];
        BW_TRY(bw_legend_describe(labels, &classes[i], &knn->plan.arena, error));
    }
    knn->facts.classes = set.count;
    return bw_legend_create(&roster->legend, classes, set.count, &knn->plan.arena, error);
}

static bw_status check_count(const bw_knn *knn, const char *name, int64_t count, bw_error *error)
{
    if (count > BW_KNN_MAX_REFERENCES) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: %" PRId64 " references are past the limit of %d; use a sample of them",
                       name, count, BW_KNN_MAX_REFERENCES);
    }
    if (count < knn->options.k) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s: k is %d, but there are only %d references; %s",
                       name, knn->options.k, (int)count,
                       count ? "choose a smaller k" : "label some, since 0 means unlabelled");
    }
    return BW_OK;
}

static bw_status list_pixels(bw_knn *knn, const bw_raster *references, const bw_raster *map,
                             bw_error *error)
{
    bw_roster *roster = &knn->roster;
    bw_labels labels = {.name = bw_raster_name(references, "the references")};
    int64_t count = roster->rows * roster->columns;
    if (map) {
        BW_TRY(bw_labels_open(map, "the labels", references, "the references", &labels, error));
        labels.zero_is_class = bw_legend_find(&map->metadata, 0) && !isnan(bw_raster_no_data(map));
        BW_TRY(list_labelled(roster, &labels, &count, error));
    }
    BW_TRY(check_count(knn, labels.name, count, error));
    roster->count = (int32_t)count;
    BW_TRY(BW_PLAN_ARRAY(&knn->plan, roster->pixels, count, error));
    if (!map) {
        for (int64_t i = 0; i < count; i++) {
            roster->pixels[i] = i;
        }
        return BW_OK;
    }
    BW_TRY(BW_PLAN_ARRAY(&knn->plan, roster->class_indices, count, error));
    BW_TRY(list_labelled(roster, &labels, &count, error));
    return list_classes(knn, map, error);
}

bw_status bw_roster_create(bw_knn *knn, const bw_raster *references, const bw_raster *labels,
                           bw_error *error)
{
    bw_roster *roster = &knn->roster;
    BW_TRY(bw_raster_check(references, "the references", error));
    *roster = (bw_roster){
        .rows = references->rows, .columns = references->columns, .bands = references->bands};
    BW_TRY(BW_PLAN_ARRAY(&knn->plan, roster->band_indices, roster->bands, error));
    knn->facts.features = bw_raster_usable_bands(references, roster->band_indices);
    if (knn->facts.features == 0) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s: every band is marked bad or holds only no-data",
                       bw_raster_name(references, "the references"));
    }
    if (!BW_ARENA_KEEP(&knn->plan.arena, references->metadata.wavelengths, roster->bands,
                       roster->wavelengths)) {
        return BW_FAIL_MEMORY(error);
    }
    return list_pixels(knn, references, labels, error);
}

bw_status bw_roster_check_bands(const bw_knn *knn, const bw_raster *raster, const char *role,
                                bw_error *error)
{
    const bw_roster *roster = &knn->roster;
    BW_TRY(bw_raster_check(raster, role, error));
    const char *name = bw_raster_name(raster, role);
    if (raster->bands != roster->bands) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: it has %d bands or features, but the references have %d; give both the "
                       "same",
                       name, (int)raster->bands, (int)roster->bands);
    }
    for (int32_t i = 0; i < knn->facts.features; i++) {
        const int32_t band = roster->band_indices[i];
        if (bw_raster_band_is_bad(raster, band)) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: band %d is marked bad; mark it so in the references too", name,
                           band + 1);
        }
        if (roster->wavelengths && raster->metadata.wavelengths &&
            !bw_raster_band_is_at(raster, band, roster->wavelengths[band])) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: band %d is at %g nm, but the references' is at %g nm; use "
                           "references from the same camera",
                           name, band + 1, raster->metadata.wavelengths[band],
                           roster->wavelengths[band]);
        }
    }
    return BW_OK;
}

bool bw_knn_read_point(const bw_knn *knn, int64_t pixel, const bw_points *points, int64_t point)
{
    const bw_raster *input = knn->input;
    const int32_t features = knn->facts.features;
    if (!bw_raster_read_pixel(input, pixel / input->columns, pixel % input->columns,
                              knn->roster.band_indices, features,
                              points->values + point * features)) {
        return false;
    }
    bw_points_measure(points, &knn->space, point, point + 1);
    return true;
}

void bw_knn_read_points(const bw_knn *knn, int64_t pixel, int32_t count, const bw_points *points,
                        int64_t point, bool *valid)
{
    const int32_t features = knn->facts.features;
    bw_raster_read_pixels(knn->input, pixel, count, knn->roster.band_indices, features,
                          points->values + point * features, valid);
    bw_points_measure(points, &knn->space, point, point + count);
}
