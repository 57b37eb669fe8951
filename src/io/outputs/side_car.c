#include "src/io/outputs/side_car.h"

#include "src/io/labels/legend.h"
#include "src/io/text.h"

#include <math.h>

/* Only these types can have a palette, and category names are indexed as a palette is. */
static bool has_palette(const bw_raster *map)
{
    const bw_metadata *metadata = &map->metadata;
    return (map->type == BW_UINT8 || map->type == BW_UINT16) && metadata->classes[0].label >= 0 &&
           metadata->classes[metadata->class_count - 1].label <= UINT16_MAX;
}

bool bw_side_car_is_needed(bw_side_car kind, const bw_raster *raster)
{
    if (kind == BW_SIDE_CAR_PLACE) {
        return raster->metadata.georeference.has_transform;
    }
    if (kind != BW_SIDE_CAR_NAMES || !bw_legend_is_map(raster)) {
        return false;
    }
    bool named = false;
    for (int32_t i = 0; i < raster->metadata.class_count; i++) {
        named |= raster->metadata.classes[i].name != NULL;
    }
    return named || !has_palette(raster);
}

static void put_element(FILE *stream, const char *tag, const char *text)
{
    fprintf(stream, "<%s>", tag);
    for (const unsigned char *at = (const unsigned char *)text; at && *at; at++) {
        switch (*at) {
        case '&': fputs("&amp;", stream); break;
        case '<': fputs("&lt;", stream); break;
        case '>': fputs("&gt;", stream); break;
        default: fputc(*at < ' ' ? ' ' : *at, stream); break;
        }
    }
    fprintf(stream, "</%s>\n", tag);
}

static void put_categories(FILE *stream, const bw_metadata *metadata)
{
    fputs("<CategoryNames>\n", stream);
    for (int32_t label = 0, i = 0; i < metadata->class_count; label++) {
        const bw_class *entry = &metadata->classes[i];
        put_element(stream, "Category", entry->label == label ? entry->name : NULL);
        i += entry->label <= label;
    }
    fputs("</CategoryNames>\n", stream);
}

static void put_attribute_table(FILE *stream, const bw_metadata *metadata)
{
    /* With GDAL's codes for a column's type and its use. */
    static const struct {
        const char *name;
        int type, usage;
    } fields[] = {{"Value", 0, 5}, {"Name", 2, 2}, {"Red", 0, 6}, {"Green", 0, 7}, {"Blue", 0, 8}};
    fputs("<GDALRasterAttributeTable tableType=\"thematic\">\n", stream);
    for (int i = 0; i < (int)(sizeof fields / sizeof *fields); i++) {
        fprintf(stream,
                "<FieldDefn index=\"%d\"><Name>%s</Name><Type>%d</Type><Usage>%d</Usage>"
                "</FieldDefn>\n",
                i, fields[i].name, fields[i].type, fields[i].usage);
    }
    for (int32_t i = 0; i < metadata->class_count; i++) {
        const bw_class *entry = &metadata->classes[i];
        uint8_t colour[3];
        bw_legend_colour(metadata, entry->label, colour);
        fprintf(stream, "<Row index=\"%d\"><F>%d</F>", i, entry->label);
        put_element(stream, "F", entry->name);
        fprintf(stream, "<F>%d</F><F>%d</F><F>%d</F></Row>\n", colour[0], colour[1], colour[2]);
    }
    fputs("</GDALRasterAttributeTable>\n", stream);
}

static void put_place(FILE *stream, const bw_georeference *place)
{
    if (place->coordinate_system) {
        put_element(stream, "SRS", place->coordinate_system);
    }
    for (int i = 0; i < 6; i++) {
        fprintf(stream, "%s%s", i ? ", " : "<GeoTransform>",
                bw_text_from_number(place->transform[i]).text);
    }
    fputs("</GeoTransform>\n", stream);
}

void bw_side_car_write(FILE *stream, bw_side_car kind, const bw_raster *raster)
{
    const bw_metadata *metadata = &raster->metadata;
    const bool is_map = bw_legend_is_map(raster);
    fputs("<PAMDataset>\n", stream);
    if (kind == BW_SIDE_CAR_PLACE) {
        put_place(stream, &metadata->georeference);
    }
    fputs("<PAMRasterBand band=\"1\">\n", stream);
    if (is_map && kind == BW_SIDE_CAR_PLACE && bw_raster_no_data(raster) == 0) {
        put_element(stream, "NoDataValue", "0");
    }
    if (is_map && has_palette(raster)) {
        put_categories(stream, metadata);
    } else if (is_map) {
        put_attribute_table(stream, metadata);
    }
    fputs("</PAMRasterBand>\n</PAMDataset>\n", stream);
}
