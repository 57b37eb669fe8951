/* The options that say how to read a file, which every command that reads one shares. */
#ifndef BW_CLI_READING_H
#define BW_CLI_READING_H

#include "options.h"

/* In the order of bw_pixel_order, ending with NULL. */
extern const char *const pixel_order_names[];

/* Rows for the table of a `type` whose `member` is its bw_read_options. */
// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses): a member's name can't be in parentheses
#define READING_OPTIONS(type, member)                                                              \
    {"no-data", "VALUE", FIELD(type, member.no_data),                                              \
     .help = "The stored value that marks no-data in a cube, in place of any that it declares"},   \
    {"variable", "NAME", FIELD(type, member.variable),                                             \
     .help = "The array to read from a MATLAB, netCDF or HDF file that holds several"},            \
    {"shape", "ROWSxCOLUMNS", FIELD(type, member.shape),                                           \
     .help = "Read a matrix of bands by pixels, or pixels by bands, as an image of this shape"},   \
    {"pixel-order", FIELD(type, member.pixel_order), .choices = pixel_order_names,                 \
     .help = "Whether such a matrix lists the image by rows or by columns; auto takes columns "    \
             "for MATLAB files"}
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

// clang-format off
#define MEMORY_OPTION(type, member)                                                                \
    {"memory", "SIZE", FIELD(type, member),                                                        \
     .help = "The most memory that the data may take, such as 512M (default: most of the "         \
             "machine's); what doesn't fit goes to temporary files under $TMPDIR"}

#define PALETTE_OPTION(type, member)                                                               \
    {"palette", "PALETTE", FIELD(type, member),                                                    \
     .help = "Names and colours for the classes: helicoid, a .csv file of label, name and "        \
             "colour, or a label map"}
// clang-format on

typedef struct label_settings {
    const char *variable;
    option_list unlabelled;
    bw_palette_meaning palette;
    const char *palette_name;
    const char *field, *layer;
} label_settings;

option_group label_options(label_settings *settings);

/* `options` with the settings added. It points into them. */
bw_read_options with_label_settings(bw_read_options options, const label_settings *settings);

/* As bw_label_maps_read_onto(), and says on standard error where features overlap, or
 * a mask's background has become a class. */
bw_status read_label_maps(const char *const *paths, int32_t count, const bw_raster *grids,
                          int32_t grid_count, const bw_read_options *options, bw_raster *maps,
                          bw_error *error);

#endif
