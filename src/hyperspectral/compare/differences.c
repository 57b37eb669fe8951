/* A map of where two maps differ. */
#include "host/numbers.h"
#include "host/rasters/paging.h"
#include "src/hyperspectral/compare/tally.h"

/* They differ in lightness too, so that they can be told apart without colour vision. */
static const bw_class legend[] = {
    {BW_DIFFERENCE_SAME, "same class", true, {0xbf, 0xdc, 0xef}},
    {BW_DIFFERENCE_OTHER_CLASS, "another class", true, {0xd5, 0x3e, 0x00}},
    {BW_DIFFERENCE_NO_DATA, "no-data in the map", true, {0x33, 0x11, 0x66}},
};

static uint8_t difference(int64_t predicted, int64_t actual)
{
    if (actual == BW_UNLABELLED) {
        return 0;
    }
    if (predicted == BW_UNLABELLED) {
        return BW_DIFFERENCE_NO_DATA;
    }
    return predicted == actual ? BW_DIFFERENCE_SAME : BW_DIFFERENCE_OTHER_CLASS;
}

static bw_status find(const bw_raster *map, const bw_raster *truth, bw_raster *differences,
                      bw_error *error)
{
    bw_label_pair pair;
    BW_TRY(bw_label_pair_open(map, truth, &pair, error));
    BW_TRY(bw_raster_create_within(map->memory, BW_UINT8, map->rows, map->columns, 1, BW_BIP,
                                   differences, error));
    differences->metadata =
        (bw_metadata){.has_no_data = true, .classes = legend, .class_count = BW_COUNT(legend)};
    uint8_t *labels = differences->data;
    for (int64_t first = 0; first < map->rows * map->columns; first += pair.count) {
        BW_TRY(bw_label_pair_read(&pair, first, error));
        for (int64_t i = 0; i < pair.count; i++) {
            labels[first + i] = difference(pair.predicted[i], pair.actual[i]);
        }
        bw_raster_note_touches(differences, 1);
    }
    return bw_raster_copy_georeference(differences, map, error);
}

bw_status bw_compare_differences(const bw_raster *map, const bw_raster *truth,
                                 bw_raster *differences, bw_error *error)
{
    *differences = (bw_raster){0};
    const bw_status status = find(map, truth, differences, error);
    if (status != BW_OK) {
        bw_raster_release(differences);
    }
    return status;
}
