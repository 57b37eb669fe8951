#include "src/hyperspectral/picture/key.h"

#include "host/numbers.h"

enum {
    SMALLEST_LETTERS = 14,
    LARGEST_LETTERS = 256,
    LETTERS_IN_HEIGHT = 32,
    LONGEST_NAME = 24, /* in letter sizes, which is some 45 letters */
    FEWEST_ROWS = 8,
    INK = 0x20
};

static int32_t line_height(const bw_key *key)
{
    return key->size * 7 / 4;
}

/* From a column's left edge: a margin, the swatch and a gap. */
static int32_t text_indent(const bw_key *key)
{
    return key->size * 11 / 4;
}

bw_status bw_key_lay_out(bw_key *key, int64_t panel_width, int64_t panel_height, bw_arena **arena,
                         bw_error *error)
{
    /* A long strip is looked at a part at a time, so its width sets the size. */
    const int64_t seen = bw_min(panel_height, 2 * panel_width);
    key->size = (int32_t)bw_clamp(seen / LETTERS_IN_HEIGHT, SMALLEST_LETTERS, LARGEST_LETTERS);
    for (int32_t i = 0; i < key->count; i++) {
        bw_key_entry *entry = &key->entries[i];
        BW_TRY(bw_lettering_set(entry->text, key->size, key->size * LONGEST_NAME, line_height(key),
                                arena, &entry->lettering, error));
        key->column_width = bw_max(key->column_width, text_indent(key) + entry->lettering.width);
    }
    const int64_t most_rows = bw_max((panel_height - key->size) / line_height(key), FEWEST_ROWS);
    const int64_t columns = bw_max(bw_divide_up(key->count, most_rows), 1);
    key->rows = (int32_t)bw_divide_up(key->count, columns);
    key->width = columns * key->column_width + key->size;
    key->height = (int64_t)key->rows * line_height(key) + key->size;
    return BW_OK;
}

static void draw_text(const bw_lettering *text, const bw_raster *canvas, int64_t left, int64_t top)
{
    for (int64_t y = 0; y < text->height; y++) {
        for (int64_t x = 0; x < text->width; x++) {
            uint8_t *pixel = bw_canvas_pixel(canvas, left + x, top + y);
            pixel[0] = pixel[1] = pixel[2] =
                bw_blend(UINT8_MAX, INK, text->cover[y * text->stride + x] / (double)UINT8_MAX);
        }
    }
}

void bw_key_draw(const bw_key *key, const bw_raster *canvas, int64_t left)
{
    const int64_t side = key->size * 5 / 4, edge = key->size / SMALLEST_LETTERS;
    for (int32_t i = 0; i < key->count; i++) {
        const int64_t x = left + i / key->rows * key->column_width;
        const int64_t y = key->size / 2 + (int64_t)(i % key->rows) * line_height(key);
        const bw_rectangle frame = {y + (line_height(key) - side) / 2, x + key->size, side, side};
        const bw_rectangle swatch = {frame.top + edge, frame.left + edge, side - 2 * edge,
                                     side - 2 * edge};
        bw_canvas_fill(canvas, frame, (bw_paint){{0x60, 0x60, 0x60}, true});
        bw_canvas_fill(canvas, swatch, key->entries[i].paint);
        draw_text(&key->entries[i].lettering, canvas, x + text_indent(key), y);
    }
}
