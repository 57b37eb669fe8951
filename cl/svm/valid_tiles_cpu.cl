/* Gives a work-item its BLOCK_PIXELS as tiles of valid pixels, so that no-data costs little more
 * than its reading. A tile with few invalid pixels is used as it is. The others' valid pixels are
 * packed side by side, which changes no result. */
#include "svm/vector_outputs_cpu.cl"

#define FEW_INVALID (TILE_PIXELS / 8)

typedef struct {
    tile loaded, packed;
    int next, end; /* in the region */
    int lane;      /* of `loaded`, from which packing goes on */
    int filled;    /* pixels of `packed` */
    bool in_margin;
} valid_tiles;

HELPER void valid_tiles_begin(valid_tiles *own, const bw_cube_view view)
{
    own->next = group_index() * BLOCK_PIXELS;
    own->end = min(own->next + BLOCK_PIXELS, view.pixels);
    own->lane = TILE_PIXELS;
    own->filled = 0;
    own->in_margin = false;
}

/* Most invalid pixels are invalid throughout, so in a margin one band tells. */
HELPER bool first_band_is_blank(tile *pixels, int first, CUBE_PARAMETERS)
{
    lanes_mask valid = 0;
    locate_tile(pixels->vectors, first, view);
#pragma nounroll
    for (int v = 0; v < TILE_VECTORS; v++) {
        pixels->vectors[v].valid = convert_bands(pixels, v, 0, 1, CUBE_ARGUMENTS) == 0.0f;
        valid |= pixels->vectors[v].valid;
    }
    return !lanes_any(valid);
}

/* Loads the next tile, and returns how many of its pixels are valid. */
HELPER int load_next(valid_tiles *own, CUBE_PARAMETERS)
{
    if (!own->in_margin || !first_band_is_blank(&own->loaded, own->next, CUBE_ARGUMENTS)) {
        tile_load(&own->loaded, own->next, CUBE_ARGUMENTS);
    }
    own->next += TILE_PIXELS;
    lanes_int count = 0;
#pragma unroll
    for (int v = 0; v < TILE_VECTORS; v++) {
        count -= own->loaded.vectors[v].valid;
    }
    const int valid = (int)lanes_sum(to_lanes(count));
    own->in_margin = valid == 0;
    return valid;
}

/* Moves valid pixels from one vector of `loaded` to one of `packed`, until either ends. */
HELPER void pack_some(valid_tiles *own, int bands)
{
    const int from = own->lane / LANES, to = own->filled / LANES, start = own->filled % LANES;
    const tile_vector *source = &own->loaded.vectors[from];
    tile_vector *target = &own->packed.vectors[to];
    const lanes_array valid = {.all_int = source->valid};
    lanes_array chosen = {.all_int = 0};
    int lane = own->lane % LANES, slot = start;
#pragma nounroll
    for (; lane < LANES && slot < LANES; lane++) {
        chosen.lane_int[slot] = lane;
        target->places[slot] = source->places[lane];
        slot -= valid.lane_int[lane];
    }
    own->lane = from * LANES + lane;
    own->filled = to * LANES + slot;
    const lanes_mask earlier = LANE_NUMBERS < start;
#pragma nounroll
    for (int band = 0; slot > start && band < bands; band++) {
        lanes *values = &own->packed.values[band][to];
        const lanes added = lanes_choose(own->loaded.values[band][from], chosen.all_int);
        *values = lanes_select(earlier, *values, added);
    }
}

HELPER tile *close_packed(valid_tiles *own, int bands)
{
    tile *packed = &own->packed;
#pragma nounroll
    for (int v = 0; v < TILE_VECTORS; v++) {
        tile_vector *vector = &packed->vectors[v];
        vector->count = clamp(own->filled - v * LANES, 0, LANES);
        vector->valid = LANE_NUMBERS < vector->count;
        vector->places_run = false;
        tile_keep(packed, v, vector->valid, bands);
    }
    packed->ahead = own->loaded.ahead;
    own->filled = 0;
    return packed;
}

/* Returns null after the last. It writes the results of the invalid pixels that it leaves out. */
HELPER tile *next_valid_tile(valid_tiles *own, CUBE_PARAMETERS, OUTPUT_PARAMETERS)
{
    while (own->filled < TILE_PIXELS && (own->lane < TILE_PIXELS || own->next < own->end)) {
        if (own->lane < TILE_PIXELS) {
            pack_some(own, view.bands);
            continue;
        }
        const int valid = load_next(own, CUBE_ARGUMENTS);
        if (valid >= TILE_PIXELS - FEW_INVALID) {
            return &own->loaded;
        }
        /* The valid pixels' own results come later, and replace these. */
#pragma nounroll
        for (int v = 0; v < TILE_VECTORS; v++) {
            lanes nothing[CLASSES] = {0.0f};
            write_vector(&own->loaded.vectors[v], nothing, OUTPUT_ARGUMENTS);
        }
        own->lane = valid ? 0 : TILE_PIXELS;
    }
    return own->filled ? close_packed(own, view.bands) : 0;
}
