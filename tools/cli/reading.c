#include "reading.h"

#include "failure.h"

#include <inttypes.h>
#include <stdlib.h>

const char *const pixel_order_names[] = {[BW_PIXELS_AUTO] = "auto",
                                         [BW_PIXELS_BY_ROWS] = "rows",
                                         [BW_PIXELS_BY_COLUMNS] = "columns",
                                         NULL};

static const char *const palette_names[] = {[BW_PALETTE_AUTO] = "auto",
                                            [BW_PALETTE_INDICES] = "indices",
                                            [BW_PALETTE_COLOURS] = "colours",
                                            NULL};

static const cli_option options_for_labels[] = {
    PALETTE_OPTION(label_settings, palette_name),
    {"unlabelled", "COLOUR", FIELD(label_settings, unlabelled),
     .help = "A colour of a mask that is not a class, as RRGGBB, black or white, or none; may be "
             "repeated"},
    {"indexed-labels", FIELD(label_settings, palette), .choices = palette_names,
     .help = "Which are the classes in another program's indexed picture; auto takes indices if "
             "the first is black and the files agree"},
    {"labels-variable", "NAME", FIELD(label_settings, variable),
     .help = "The label map to read from a file that holds several"},
    {"label-field", "NAME", FIELD(label_settings, field),
     .help = "The field of a vector file that holds each feature's label or class name"},
    {"label-layer", "NAME", FIELD(label_settings, layer),
     .help = "The layer to read from a vector file that has several"},
    {0},
};

option_group label_options(label_settings *settings)
{
    return (option_group){"Reading label maps", options_for_labels, .settings = settings};
}

bw_read_options with_label_settings(bw_read_options options, const label_settings *settings)
{
    options.labels_variable = settings->variable;
    options.unlabelled = settings->unlabelled.text;
    options.palette = settings->palette;
    options.palette_name = settings->palette_name;
    options.label_field = settings->field;
    options.label_layer = settings->layer;
    return options;
}

bw_status read_label_maps(const char *const *paths, int32_t count, const bw_raster *grids,
                          int32_t grid_count, const bw_read_options *options, bw_raster *maps,
                          bw_error *error)
{
    bw_vector_facts *facts = calloc(count, sizeof *facts);
    if (!facts) {
        return FAIL_MEMORY(error);
    }
    const bw_status status =
        bw_label_maps_read_onto(paths, count, grids, grid_count, options, maps, facts, error);
    for (int32_t i = 0; status == BW_OK && i < count; i++) {
        if (facts[i].contested_pixels) {
            fprintf(stderr,
                    "bandwise: %s: features with different labels overlap on %" PRId64
                    " of the pixels, which take the label of the last in the file\n",
                    PRINTABLE(paths[i]), facts[i].contested_pixels);
        }
    }
    free(facts);
    return status;
}
