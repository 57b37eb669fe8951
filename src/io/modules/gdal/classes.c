/* The legend of a dataset with one band: bandwise's own, else its category names and palette. */
#include "host/numbers.h"
#include "src/io/labels/legend.h"
#include "src/io/metadata_json.h"
#include "src/io/modules/gdal/gdal_module.h"

#include <string.h>

/* A palette has an entry for every value of its type, so only those in use count as classes. */
static void mark_used(const bw_raster *raster, int32_t count, bool *used)
{
    enum { RUN = 1024 };
    const int64_t pixels = raster->rows * raster->columns;
    double run[RUN];
    for (int64_t i = 0; i < pixels; i++) {
        if (i % RUN == 0) {
            bw_raster_read_run(raster, i, 1, bw_min(RUN, pixels - i), run);
        }
        if (run[i % RUN] >= 0 && run[i % RUN] < count) {
            used[(int32_t)run[i % RUN]] = true;
        }
    }
}

static bool is_picture(GDALDatasetH dataset)
{
    const char *driver = GDALGetDriverShortName(GDALGetDatasetDriver(dataset));
    return EQUAL(driver, "GIF") || EQUAL(driver, "BMP") || EQUAL(driver, "TGA");
}

static bw_status read_table(GDALDatasetH dataset, bw_raster *raster, bw_error *error)
{
    bw_metadata *metadata = &raster->metadata;
    GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
    char **names = GDALGetRasterCategoryNames(band);
    GDALColorTableH palette = GDALGetRasterColorTable(band);
    const int32_t named = CSLCount(names), coloured = palette ? GDALGetColorEntryCount(palette) : 0;
    const int32_t count = (int32_t)bw_max(named, coloured);
    bool *used = bw_arena_zeroed(&raster->owned, count, sizeof *used);
    bw_class *classes = bw_arena_zeroed(&raster->owned, count, sizeof *classes);
    if (!used || !classes) {
        return BW_FAIL_MEMORY(error);
    }
    if (palette) {
        mark_used(raster, coloured, used);
    }
    metadata->palette_only = palette && is_picture(dataset);
    for (int32_t label = 0; label < count; label++) {
        const char *name = label < named && *names[label] ? names[label] : NULL;
        GDALColorEntry colour = {0};
        bw_class entry = {.label = label};
        entry.has_colour = label < coloured && GDALGetColorEntryAsRGB(palette, label, &colour);
        memcpy(entry.colour,
               (uint8_t[]){(uint8_t)colour.c1, (uint8_t)colour.c2, (uint8_t)colour.c3},
               sizeof entry.colour);
        const bool blank = metadata->palette_only ? bw_palette_entry_is_blank(&entry, colour.c4)
                                                  : bw_legend_is_blank(metadata, label);
        if (blank || !(name || used[label])) {
            continue;
        }
        if (name && !(entry.name = bw_arena_format(&raster->owned, "%s", name))) {
            return BW_FAIL_MEMORY(error);
        }
        classes[metadata->class_count++] = entry;
        metadata->classes = classes;
    }
    return BW_OK;
}

bw_status bw_gdal_read_legend(const char *path, GDALDatasetH dataset, bw_raster *raster,
                              bw_error *error)
{
    const char *own = GDALGetMetadataItem(dataset, BW_GDAL_LEGEND_KEY, NULL);
    return own ? bw_metadata_from_text(path, own, raster, error)
               : read_table(dataset, raster, error);
}
