/* Puts a picture together: one or two panels, then the legend. */
#include "host/numbers.h"
#include "host/rasters/labels.h"
#include "host/rasters/paging.h"
#include "src/hyperspectral/picture/key.h"
#include "src/hyperspectral/picture/scene.h"

#include <bandwise/model.h>

#include <inttypes.h>
#include <string.h>

enum { LEAST_SIDE = 400, PANEL_GAP = 12 };

typedef struct painter {
    const bw_raster *cube, *map;
    const bw_raster *shape; /* whichever there is */
    bw_picture_options options;
    bw_picture_summary summary;
    bw_raster panels[2]; /* of a bw_paint for each pixel; the second may be empty */
    bw_label_set labels; /* for the legend */
    bw_key key;
    bw_arena *scratch;
} painter;

bw_picture_options bw_picture_defaults(void)
{
    return (bw_picture_options){.opacity = 0.5, .legend = true};
}

static bw_status check_options(const bw_picture_options *options, bw_error *error)
{
    const int32_t *bands = options->bands;
    if ((bands[0] || bands[1] || bands[2]) && (bands[0] < 1 || bands[1] < 1 || bands[2] < 1)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "a picture needs three bands, counted from 1");
    }
    if (!(options->opacity >= 0 && options->opacity <= 1)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "the opacity must be from 0 to 1");
    }
    if (options->scale < 0 || options->scale > BW_MAX_PICTURE_SCALE) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "a picture's scale must be from 1 to %d",
                       BW_MAX_PICTURE_SCALE);
    }
    return BW_OK;
}

bw_status bw_picture_check(const bw_picture_options *options, bw_error *error)
{
    const bw_picture_options chosen = options ? *options : bw_picture_defaults();
    BW_TRY(check_options(&chosen, error));
    return chosen.legend ? bw_lettering_check(error) : BW_OK;
}

static bw_status choose_scale(painter *self, bw_error *error)
{
    const int64_t rows = self->shape->rows, columns = self->shape->columns;
    const int64_t enough = bw_divide_up(LEAST_SIDE, bw_max(rows, columns));
    const int64_t scale =
        self->options.scale ? self->options.scale : bw_min(enough, BW_MAX_PICTURE_SCALE);
    if (rows * columns > BW_MAX_PICTURE_PIXELS / (scale * scale)) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: a picture of %" PRId64 " x %" PRId64 " pixels is too large; %s",
                       bw_raster_name(self->shape, "the raster"), rows * scale, columns * scale,
                       scale > 1 ? "use a smaller scale" : "show a part of it");
    }
    self->summary.scale = (int32_t)scale;
    return BW_OK;
}

static void fill(const bw_raster *raster, uint8_t value)
{
    for (int64_t row = 0; row < raster->rows; row++) {
        memset(bw_canvas_pixel(raster, 0, row), value, (size_t)raster->row_stride);
        bw_raster_note_row(raster);
    }
}

static bw_status add_panel(painter *self, int index, bw_error *error)
{
    const bw_raster *shape = self->shape;
    bw_raster *panel = &self->panels[index];
    BW_TRY(bw_raster_create_within(shape->memory, BW_UINT8, shape->rows, shape->columns,
                                   sizeof(bw_paint), BW_BIP, panel, error));
    bw_arena_merge(&self->scratch, &panel->owned);
    fill(panel, 0);
    return BW_OK;
}

static bw_status paint_cube(painter *self, bw_error *error)
{
    bw_picture_summary *summary = &self->summary;
    bw_channels channels;
    BW_TRY(bw_channels_choose(self->cube, &self->options, &self->scratch, &channels, error));
    summary->colours = channels.colours;
    for (int32_t band = 1; band <= self->cube->bands; band++) {
        for (int i = 0; i < BW_CHANNELS; i++) {
            if (channels.weights[band - 1][i] != 0) {
                summary->first_bands[i] = summary->first_bands[i] ? summary->first_bands[i] : band;
                summary->last_bands[i] = band;
            }
        }
    }
    return bw_scene_paint(self->cube, &channels, self->options.balance, &self->panels[0], error);
}

static bw_paint paint_of(const painter *self, int32_t label)
{
    bw_paint paint = {.solid = true};
    bw_legend_colour(&self->map->metadata, label, paint.colour);
    return paint;
}

static bw_status note_label(painter *self, int32_t label, bw_error *error)
{
    if (self->options.legend && !bw_label_set_add(&self->labels, label)) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: a legend holds %d classes, and it has more; use --no-legend",
                       bw_raster_name(self->map, "the map"), BW_MAX_KEY_CLASSES);
    }
    return BW_OK;
}

/* A class is solid wherever nothing lies under it. */
static bw_status paint_map(painter *self, const bw_labels *labels, const bw_raster *panel,
                           bw_error *error)
{
    int64_t values[BW_LABEL_RUN], count = 0, latest = BW_UNLABELLED;
    bw_paint paint = {.solid = true};
    for (int64_t first = 0; first < self->map->rows * self->map->columns; first += count) {
        BW_TRY(bw_labels_read(labels, first, values, &count, error));
        bw_raster_note_touches(panel, 1);
        for (int64_t i = 0; i < count; i++) {
            if (values[i] == BW_UNLABELLED) {
                continue;
            }
            if (values[i] != latest) {
                latest = values[i];
                paint = paint_of(self, (int32_t)latest);
                BW_TRY(note_label(self, (int32_t)latest, error));
            }
            bw_paint *pixel = (bw_paint *)panel->data + first + i;
            for (int channel = 0; channel < BW_CHANNELS; channel++) {
                pixel->colour[channel] = bw_blend(pixel->colour[channel], paint.colour[channel],
                                                  pixel->solid ? self->options.opacity : 1);
            }
            pixel->solid = true;
        }
    }
    return BW_OK;
}

static bool has_gaps(const painter *self, const bw_raster *panel)
{
    for (int64_t i = 0; i < self->shape->rows * self->shape->columns; i++) {
        bw_raster_note_pixel(panel, i);
        if (!((const bw_paint *)panel->data)[i].solid) {
            return true;
        }
    }
    return false;
}

/* Named classes are listed even if absent, so that the pictures of one model match. */
static bw_status list_classes(painter *self, const bw_raster *panel, bw_error *error)
{
    const bw_metadata *legend = &self->map->metadata;
    for (int32_t i = 0; legend->class_count <= BW_MAX_CLASSES && i < legend->class_count; i++) {
        BW_TRY(legend->classes[i].name ? note_label(self, legend->classes[i].label, error) : BW_OK);
    }
    bw_key *key = &self->key;
    key->entries = bw_arena_zeroed(&self->scratch, self->labels.count + 1, sizeof *key->entries);
    if (!key->entries) {
        return BW_FAIL_MEMORY(error);
    }
    for (; key->count < self->labels.count; key->count++) {
        const int32_t label = self->labels.labels[key->count];
        const bw_class *own = bw_legend_find(legend, label);
        const char *text =
            own && own->name ? own->name : bw_arena_format(&self->scratch, "class %d", label);
        if (!text) {
            return BW_FAIL_MEMORY(error);
        }
        key->entries[key->count] = (bw_key_entry){.text = text, .paint = paint_of(self, label)};
    }
    if (has_gaps(self, panel)) {
        const bool overlaid = self->cube && !self->options.beside;
        key->entries[key->count++].text = overlaid ? "no data" : "no class";
    }
    const int64_t scale = self->summary.scale;
    return bw_key_lay_out(key, self->map->columns * scale, self->map->rows * scale, &self->scratch,
                          error);
}

static bw_status add_map(painter *self, bw_error *error)
{
    bw_labels labels;
    BW_TRY(bw_labels_open(self->map, "the map", self->shape, "the cube", &labels, error));
    labels.zero_is_class = bw_legend_find(&self->map->metadata, 0) != NULL;
    const int panel = self->cube && self->options.beside;
    BW_TRY(panel ? add_panel(self, panel, error) : BW_OK);
    BW_TRY(paint_map(self, &labels, &self->panels[panel], error));
    return self->options.legend ? list_classes(self, &self->panels[panel], error) : BW_OK;
}

static void draw_panel(const painter *self, const bw_raster *panel, const bw_raster *picture,
                       int64_t left)
{
    const int64_t scale = self->summary.scale;
    const bw_paint *paints = panel->data;
    for (int64_t row = 0; row < self->shape->rows; row++) {
        for (int64_t column = 0; column < self->shape->columns; column++) {
            bw_canvas_fill(picture,
                           (bw_rectangle){row * scale, left + column * scale, scale, scale},
                           *paints++);
        }
        bw_raster_note_row(panel);
        for (int64_t i = 0; i < scale; i++) {
            bw_raster_note_row(picture);
        }
    }
}

static bw_status keep_place(const painter *self, bw_raster *picture, bw_error *error)
{
    const bool cube_is_placed = self->shape->metadata.georeference.has_transform;
    const bw_raster *source = cube_is_placed || !self->map ? self->shape : self->map;
    if (!source->metadata.georeference.has_transform) {
        return BW_OK;
    }
    BW_TRY(bw_raster_copy_georeference(picture, source, error));
    for (int term = 0; term < 6; term++) {
        picture->metadata.georeference.transform[term] /= term % 3 ? self->summary.scale : 1;
    }
    return BW_OK;
}

static bw_status assemble(const painter *self, bw_raster *picture, bw_error *error)
{
    const int64_t panel_width = self->shape->columns * self->summary.scale;
    const int64_t width = panel_width + (self->panels[1].data ? PANEL_GAP + panel_width : 0);
    const int64_t height = bw_max(self->shape->rows * self->summary.scale, self->key.height);
    BW_TRY(bw_raster_create_within(self->shape->memory, BW_UINT8, height, width + self->key.width,
                                   BW_CHANNELS, BW_BIP, picture, error));
    fill(picture, UINT8_MAX);
    for (int i = 0; i < 2 && self->panels[i].data; i++) {
        draw_panel(self, &self->panels[i], picture, i * (panel_width + PANEL_GAP));
    }
    bw_key_draw(&self->key, picture, width);
    return picture->columns == panel_width ? keep_place(self, picture, error) : BW_OK;
}

static bw_status paint(painter *self, bw_raster *picture, bw_error *error)
{
    BW_TRY(check_options(&self->options, error));
    BW_TRY(bw_raster_check(self->shape, self->cube ? "the cube" : "the map", error));
    BW_TRY(choose_scale(self, error));
    BW_TRY(add_panel(self, 0, error));
    BW_TRY(self->cube ? paint_cube(self, error) : BW_OK);
    BW_TRY(self->map ? add_map(self, error) : BW_OK);
    return assemble(self, picture, error);
}

bw_status bw_picture_paint(const bw_raster *cube, const bw_raster *map,
                           const bw_picture_options *options, bw_raster *picture,
                           bw_picture_summary *summary, bw_error *error)
{
    *picture = (bw_raster){0};
    if (!cube && !map) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "a picture needs a cube or a map");
    }
    int32_t labels[BW_MAX_KEY_CLASSES];
    painter self = {.cube = cube,
                    .map = map,
                    .shape = cube ? cube : map,
                    .options = options ? *options : bw_picture_defaults(),
                    .labels = {.labels = labels, .capacity = BW_COUNT(labels)}};
    const bw_status status = paint(&self, picture, error);
    if (status != BW_OK) {
        bw_raster_release(picture);
    } else if (summary) {
        *summary = self.summary;
    }
    bw_arena_release(&self.scratch);
    return status;
}
