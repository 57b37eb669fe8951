/* The colours of classes, for files and for the pictures that jobs paint. */
#include "host/numbers.h"
#include "host/rasters/raster.h"
#include "host/text.h"

#include <string.h>

bool bw_legend_is_blank(const bw_metadata *metadata, int32_t label)
{
    return label == 0 || (metadata->has_no_data && label == metadata->no_data);
}

bool bw_class_is_from_mask(const bw_class *own)
{
    char name[8];
    snprintf(name, sizeof name, "#%02X%02X%02X", own->colour[0], own->colour[1], own->colour[2]);
    return own->has_colour && bw_same_text(own->name, name);
}

bool bw_palette_entry_is_blank(const bw_class *entry, int opacity)
{
    const uint8_t *colour = entry->colour;
    return entry->label == 0 && (opacity == 0 || (colour[0] | colour[1] | colour[2]) == 0);
}

static uint32_t default_colour(int32_t label)
{
    /* For labels -1 to 24. Labels 1 to 3 are green, red and blue, as in HELICoiD's maps. */
    static const uint32_t palette[] = {
        0xc04000, 0xd8d8d8, 0x20b040, 0xe02020, 0x2050e0, 0xffe020, 0x9020b0, 0x40e0f0, 0xff8820,
        0xf040e0, 0xb0f040, 0xffb8d0, 0x208888, 0xc0a0ff, 0x906020, 0xfff8c0, 0x800018, 0xa0ffc8,
        0x888800, 0x101880, 0x808080, 0x005820, 0x60a0ff, 0xe0b080, 0xff6078, 0x504060,
    };
    if (label >= -1 && label < BW_COUNT(palette) - 1) {
        return palette[label + 1];
    }
    uint64_t state = (uint32_t)label;
    return (uint32_t)bw_random_next(&state) | 0x202020; /* clear of no-data's black */
}

static bool has_class_like(const bw_metadata *metadata, int grey)
{
    enum { NEAR = 48 };
    for (int32_t i = 0; i < metadata->class_count; i++) {
        const uint8_t *colour = metadata->classes[i].colour;
        if (metadata->classes[i].has_colour && abs(colour[0] - grey) < NEAR &&
            abs(colour[1] - grey) < NEAR && abs(colour[2] - grey) < NEAR) {
            return true;
        }
    }
    return false;
}

/* Black, unless a class is, as HELICoiD's background is: then white, or failing that grey. */
static uint32_t blank_colour(const bw_metadata *metadata)
{
    return !has_class_like(metadata, 0)           ? 0
           : !has_class_like(metadata, UINT8_MAX) ? 0xffffff
                                                  : 0x989898;
}

void bw_legend_colour(const bw_metadata *metadata, int32_t label, uint8_t colour[3])
{
    const bw_class *entry = bw_legend_find(metadata, label);
    if (entry && entry->has_colour) {
        memcpy(colour, entry->colour, sizeof entry->colour);
        return;
    }
    const bool blank = !entry && bw_legend_is_blank(metadata, label);
    const uint32_t packed = blank ? blank_colour(metadata) : default_colour(label);
    for (int i = 0; i < 3; i++) {
        colour[i] = (uint8_t)(packed >> (16 - 8 * i));
    }
}
