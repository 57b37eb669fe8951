/* What every layer needs to know of a terrain model. */
#ifndef BW_HOST_TERRAIN_H
#define BW_HOST_TERRAIN_H

#include <bandwise/terrain.h>

/* What messages call it. */
static inline const char *bw_terrain_model_name(const bw_terrain_model *model)
{
    return model->name ? model->name : "the model";
}

/* How many weights one output has. */
static inline int64_t bw_terrain_fan_in(const bw_terrain_layer *layer)
{
    return (int64_t)layer->inputs * layer->side * layer->side;
}

/* The place from 0 to size - 1 whose mirror image is at `place`. */
static inline int64_t bw_terrain_mirror(int64_t place, int64_t size)
{
    const int64_t period = size > 1 ? 2 * (size - 1) : 1;
    const int64_t phase = (place < 0 ? -place : place) % period;
    return phase < size ? phase : period - phase;
}

/* `name` is what a message calls the model. */
bw_status bw_terrain_check_sizes(const char *name, const bw_terrain_sizes *sizes, bw_error *error);

#endif
