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

/* One unit, whose kernel's corner is at `corner` in the first of the maps, each `side` square. */
static double unit(const oracle_terrain_layer *layer, int64_t output, const double *corner,
                   int64_t side)
{
    const double *weight = layer->weights + output * layer->inputs * layer->side * layer->side;
    double sum = layer->biases[output];
    for (int64_t input = 0; input < layer->inputs; input++) {
        for (int64_t y = 0; y < layer->side; y++) {
            for (int64_t x = 0; x < layer->side; x++) {
                sum += *weight++ * corner[(input * side + y) * side + x];
            }
        }
    }
    return 1.7159 * tanh(2 * sum / 3);
}

void oracle_terrain_outputs(const oracle_terrain *network, const double *pattern, double *outputs)
{
    double *maps = NULL;
    int64_t side = ORACLE_PATTERN;
    for (int32_t i = 0; i < ORACLE_TERRAIN_LAYERS; i++) {
        const oracle_terrain_layer *layer = &network->layers[i];
        const int64_t next_side = (side - layer->side) / 2 + 1, area = next_side * next_side;
        double *next = oracle_allocate(layer->outputs * area, sizeof *next);
        for (int64_t j = 0; j < layer->outputs * area; j++) {
            const int64_t y = j % area / next_side, x = j % next_side;
            next[j] = unit(layer, j / area, (maps ? maps : pattern) + 2 * (y * side + x), side);
        }
        free(maps);
        maps = next;
        side = next_side;
    }
    memcpy(outputs, maps, network->layers[ORACLE_TERRAIN_LAYERS - 1].outputs * sizeof *maps);
    free(maps);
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
