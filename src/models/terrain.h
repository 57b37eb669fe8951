/* What every layer needs to know of a terrain model. */
#ifndef BW_MODELS_TERRAIN_H
#define BW_MODELS_TERRAIN_H

#include <bandwise/terrain.h>

/* What messages call it. */
static inline const char *bw_terrain_model_name(const bw_terrain_model *model)
{
    return model->name ? model->name : "the model";
}

/* How many maps or units a layer reads, which the one before it writes. */
static inline int32_t bw_terrain_width(const bw_terrain_sizes *sizes, int32_t layer)
{
    const int32_t widths[] = {sizes->channels, sizes->first_maps, sizes->second_maps, sizes->hidden,
                              sizes->classes};
    return widths[layer];
}

/* How many weights one output has. */
static inline int64_t bw_terrain_fan_in(const bw_terrain_layer *layer)
{
    return (int64_t)layer->inputs * layer->side * layer->side;
}

/* How many numbers one kept tile has. */
static inline int64_t bw_terrain_kept_length(const bw_terrain_model *model)
{
    return (int64_t)BW_TERRAIN_KEPT_SIDE * BW_TERRAIN_KEPT_SIDE * (model->sizes.channels + 1);
}

/* The place from 0 to size - 1 whose mirror image is at `place`. */
static inline int64_t bw_terrain_mirror(int64_t place, int64_t size)
{
    const int64_t period = size > 1 ? 2 * (size - 1) : 1;
    const int64_t phase = (place < 0 ? -place : place) % period;
    return phase < size ? phase : period - phase;
}

/* Gives the model so many kept tiles, with no labels. */
bw_status bw_terrain_allocate_kept(bw_terrain_model *model, int32_t count, bw_error *error);

/* `name` is what a message calls the model. */
bw_status bw_terrain_check_sizes(const char *name, const bw_terrain_sizes *sizes, bw_error *error);

#endif
