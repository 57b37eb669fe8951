#include "pairs.h"

#include "failure.h"
#include "reading.h"

#include <stdlib.h>

/* `paths` has every first file, and then every second one. */
static bw_status read_sides(const char *const *paths, const bw_read_options *options,
                            raster_pairs *pairs, bw_error *error)
{
    const int32_t cubes = options->role == BW_READ_LABELS ? 0 : pairs->count;
    for (int32_t i = 0; i < cubes; i++) {
        TRY(bw_raster_read(paths[i], options, &pairs->first[i], error));
    }
    return read_label_maps(paths + cubes, 2 * pairs->count - cubes, pairs->first, pairs->count,
                           options, pairs->first + cubes, error);
}

bw_status read_pairs(operand_list paths, const bw_read_options *options, raster_pairs *pairs,
                     bw_error *error)
{
    *pairs = (raster_pairs){.first = calloc(paths.count, sizeof(bw_raster)),
                            .scenes = calloc(paths.count / 2, sizeof(bw_scene))};
    const char **sides = calloc(paths.count, sizeof *sides);
    if (!pairs->first || !pairs->scenes || !sides) {
        free(sides);
        return FAIL_MEMORY(error);
    }
    pairs->count = paths.count / 2;
    pairs->second = pairs->first + pairs->count;
    for (int64_t i = 0; i < pairs->count; i++) {
        sides[i] = paths.values[2 * i];
        sides[pairs->count + i] = paths.values[2 * i + 1];
        pairs->scenes[i] = (bw_scene){.cube = &pairs->first[i], .labels = &pairs->second[i]};
    }
    const bw_status status = read_sides(sides, options, pairs, error);
    free(sides);
    return status;
}

void release_pairs(raster_pairs *pairs)
{
    for (int32_t i = 0; i < pairs->count; i++) {
        bw_raster_release(&pairs->first[i]);
        bw_raster_release(&pairs->second[i]);
    }
    free(pairs->first);
    free(pairs->scenes);
}
