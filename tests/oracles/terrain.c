#include "terrain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int64_t reflect(int64_t place, int64_t size)
{
    while (size > 1 && (place < 0 || place >= size)) {
        place = place < 0 ? -place : 2 * (size - 1) - place;
    }
    return size > 1 ? place : 0;
}

void oracle_terrain_pattern(const oracle_terrain *network, const oracle_pixels *image,
                            int64_t columns, int64_t row, int64_t column, double *pattern)
{
    const int64_t rows = image->count / columns, reach = ORACLE_PATTERN / 2;
    for (int32_t band = 0; band < image->bands; band++) {
        for (int64_t y = row - reach; y <= row + reach; y++) {
            for (int64_t x = column - reach; x <= column + reach; x++) {
                const int64_t pixel = reflect(y, rows) * columns + reflect(x, columns);
                const double value = image->values[pixel * image->bands + band];
                *pattern++ = oracle_is_valid(image, pixel)
                                 ? (value - network->centre[band]) * network->scale[band]
                                 : 0;
            }
        }
    }
}

/* The values that enter or leave a layer, and the cost's derivatives by them. */
typedef struct level {
    int64_t side;
    double *values, *pulls;
} level;

static level new_level(int64_t maps, int64_t side)
{
    return (level){side, oracle_allocate(maps * side * side, sizeof(double)),
                   oracle_allocate(maps * side * side, sizeof(double))};
}

static int64_t fan_in(const oracle_terrain_layer *layer)
{
    return (int64_t)layer->inputs * layer->side * layer->side;
}

/* Which value below meets a unit's weight. Units and weights both go by map, row and column. */
static int64_t source(const oracle_terrain_layer *layer, const level *below, int64_t unit,
                      int64_t weight)
{
    const int64_t side = below[1].side, kernel = layer->side;
    const int64_t row = 2 * (unit / side % side) + weight / kernel % kernel;
    const int64_t column = 2 * (unit % side) + weight % kernel;
    return (weight / (kernel * kernel) * below->side + row) * below->side + column;
}

static void feed(const oracle_terrain *network, const double *pattern, level *below)
{
    *below = new_level(network->layers->inputs, ORACLE_PATTERN);
    memcpy(below->values, pattern,
           sizeof *pattern * network->layers->inputs * ORACLE_PATTERN * ORACLE_PATTERN);
    for (int32_t i = 0; i < ORACLE_TERRAIN_LAYERS; i++, below++) {
        const oracle_terrain_layer *layer = &network->layers[i];
        const int64_t side = (below->side - layer->side) / 2 + 1;
        below[1] = new_level(layer->outputs, side);
        for (int64_t unit = 0; unit < layer->outputs * side * side; unit++) {
            const double *weight = layer->weights + unit / (side * side) * fan_in(layer);
            double sum = layer->biases[unit / (side * side)];
            for (int64_t map = 0; map < layer->inputs; map++) {
                const double *corner =
                    below->values + source(layer, below, unit, map * layer->side * layer->side);
                for (int64_t y = 0; y < layer->side; y++, weight += layer->side) {
                    sum += oracle_dot(weight, corner + y * below->side, layer->side);
                }
            }
            below[1].values[unit] = 1.7159 * tanh(2 * sum / 3);
        }
    }
}

static void release_levels(level *levels)
{
    for (int32_t i = 0; i <= ORACLE_TERRAIN_LAYERS; i++) {
        free(levels[i].values);
        free(levels[i].pulls);
    }
}

void oracle_terrain_outputs(const oracle_terrain *network, const double *pattern, double *outputs)
{
    level levels[ORACLE_TERRAIN_LAYERS + 1];
    feed(network, pattern, levels);
    memcpy(outputs, levels[ORACLE_TERRAIN_LAYERS].values,
           network->layers[ORACLE_TERRAIN_LAYERS - 1].outputs * sizeof *outputs);
    release_levels(levels);
}

static void propagate(const oracle_terrain_layer *layer, level *below,
                      oracle_terrain_layer *gradient)
{
    const level *above = below + 1;
    const int64_t area = above->side * above->side;
    for (int64_t unit = 0; unit < layer->outputs * area; unit++) {
        const double slope = 1.7159 * 2 / 3 * (1 - pow(above->values[unit] / 1.7159, 2));
        const double error = above->pulls[unit] * slope;
        gradient->biases[unit / area] += error;
        for (int64_t i = 0, first = unit / area * fan_in(layer); i < fan_in(layer); i++) {
            const int64_t at = source(layer, below, unit, i);
            gradient->weights[first + i] += error * below->values[at];
            below->pulls[at] += error * layer->weights[first + i];
        }
    }
}

double oracle_terrain_cost(const oracle_terrain *network, const double *pattern,
                           const double *targets, oracle_terrain *gradient)
{
    level levels[ORACLE_TERRAIN_LAYERS + 1], *top = &levels[ORACLE_TERRAIN_LAYERS];
    double cost = 0;
    feed(network, pattern, levels);
    for (int32_t i = 0; i < network->layers[ORACLE_TERRAIN_LAYERS - 1].outputs; i++) {
        top->pulls[i] = top->values[i] - targets[i];
        cost += top->pulls[i] * top->pulls[i] / 2;
    }
    for (int32_t i = ORACLE_TERRAIN_LAYERS - 1; gradient && i >= 0; i--) {
        propagate(&network->layers[i], &levels[i], &gradient->layers[i]);
    }
    release_levels(levels);
    return cost;
}

double oracle_terrain_probability(double output, double threshold)
{
    const double probability = output < threshold
                                   ? 0.5 * (output + 1) / (threshold + 1)
                                   : 0.5 + 0.5 * (output - threshold) / (1 - threshold);
    return fmin(fmax(probability, 0), 1);
}

void oracle_terrain_release(oracle_terrain *network)
{
    for (int32_t i = 0; i < ORACLE_TERRAIN_LAYERS; i++) {
        free(network->layers[i].weights);
        free(network->layers[i].biases);
    }
}
