/* One NIPALS iteration in one read of the cube. A work-item takes BLOCK_PIXELS pixels x, scores
 * each as t = x · axis - shift, and writes each band's sum of t x. With `moments` it goes on to
 * write each band's sum of x, the sum of all squares and the number of pixels. `scores` may be
 * null. `axis` is followed by itself over HEADROOM. */
#include "cube/planes_cpu.cl"
#include "pca/tile_sums_cpu.cl"

/* For each band, with a pixel in each lane; or for each vector of bands, as spectrum_weights. */
typedef struct {
    lanes products[BAND_ROOM], sums[BAND_ROOM];
} band_totals;

/* Writes a tile's scores, and then zeroes those of the pixels that aren't counted. */
HELPER void finish_scores(const tile *pixels, lanes *score, float shift, __global float *scores)
{
#pragma nounroll
    for (int v = 0; v < TILE_VECTORS; v++) {
        if (scores) {
            tile_store(&pixels->vectors[v], scores, score[v] - shift);
        }
        score[v] = lanes_select(pixels->vectors[v].counted, score[v] - shift, lanes_of(0.0f));
    }
}

/* The same for products that were found, over HEADROOM, without loading the tile. */
HELPER void finish_dots(tile *pixels, lanes (*dots)[TILE_VECTORS], float shift,
                        const __global uchar *excluded, __global float *scores)
{
    validate_by_dots(pixels->vectors, dots, 1);
#pragma nounroll
    for (int v = 0; v < TILE_VECTORS; v++) {
        tile_vector *vector = &pixels->vectors[v];
        lanes_array counted = {.all_int = vector->valid};
#pragma nounroll
        for (int lane = 0; excluded && lane < LANES; lane++) {
            counted.lane_int[lane] &= -!excluded[vector->places[lane]];
        }
        vector->counted = counted.all_int;
        dots[0][v] *= HEADROOM;
    }
    finish_scores(pixels, dots[0], shift, scores);
}

/* Returns the tile's squares. */
HELPER lanes add_tile(const tile *pixels, const lanes *score, int bands, bool moments,
                      band_totals *totals)
{
    lanes squares = 0.0f;
#pragma nounroll
    for (int band = 0; band < bands; band++) {
        totals->products[band] += band_product(pixels->values[band], score);
        if (moments) {
            totals->sums[band] += band_total(pixels->values[band]);
            squares += band_product(pixels->values[band], pixels->values[band]);
        }
    }
    return squares;
}

/* The pixels of a tile that count. */
typedef struct {
    long offsets[TILE_PIXELS];
    float scores[TILE_PIXELS];
    int count;
} spectrum_list;

HELPER void list_counted(const tile_vector *vectors, const lanes *score, spectrum_list *list)
{
    long count = 0;
#pragma nounroll
    for (int v = 0; v < TILE_VECTORS; v++) {
        const lanes_array counted = {.all_int = vectors[v].counted}, scores = {score[v]};
#pragma unroll
        for (int lane = 0; lane < LANES; lane++) {
            list->offsets[count] = vectors[v].offsets[lane];
            list->scores[count] = scores.lane[lane];
            count -= counted.lane_int[lane];
        }
    }
    list->count = count;
}

/* As add_tile(), reading the pixels again from the cache. It takes two vectors of bands at once. */
HELPER lanes add_spectra(const spectrum_list *list, const bool moments, band_totals *totals,
                         CUBE_PARAMETERS)
{
    lanes all_squares = 0.0f;
#pragma nounroll
    for (int wanted = 0; wanted < view.bands; wanted += 2 * LANES) {
        const int bands[2] = {min(wanted, view.bands - LANES),
                              min(wanted + LANES, view.bands - LANES)};
        const __global STORED *start = stored + band_indices[0];
        lanes products[2] = {0.0f, 0.0f}, sums[2] = {0.0f, 0.0f}, squares[2] = {0.0f, 0.0f};
#pragma unroll 2
        for (int p = 0; p < list->count; p++) {
#pragma unroll
            for (int i = 0; i < 2; i++) {
                const lanes value = sample_value(load_run(start + bands[i] + list->offsets[p]),
                                                 lanes_load(terms + bands[i]),
                                                 lanes_load(terms + view.bands + bands[i]), view);
                products[i] += value * list->scores[p];
                sums[i] += moments ? value : 0.0f;
                squares[i] += moments ? value * value : 0.0f;
            }
        }
#pragma unroll
        for (int i = 0; i < 2; i++) {
            totals->products[wanted / LANES + i] += products[i];
            totals->sums[wanted / LANES + i] += sums[i];
            all_squares += lanes_select(bands[i] + LANE_NUMBERS >= wanted + i * LANES, squares[i],
                                        lanes_of(0.0f));
        }
    }
    return all_squares;
}

/* As add_tile(), for a whole block that is a run in every band. */
HELPER lanes add_planes(const lanes *score, const lanes_mask *counted, const bool moments,
                        band_totals *totals, CUBE_PARAMETERS)
{
    lanes all_squares = 0.0f;
#pragma nounroll
    for (int band = 0; band < view.bands; band++) {
        const __global STORED *run = stored + view.offset + group_index() * BLOCK_PIXELS +
                                     band_indices[band] * view.band_stride;
        lanes products[2] = {0.0f, 0.0f}, sums[2] = {0.0f, 0.0f}, squares[2] = {0.0f, 0.0f};
#pragma unroll 8
        for (int i = 0; i < BLOCK_PIXELS / LANES; i++) {
            const lanes measured = sample_value(load_run(run + i * LANES), terms[band],
                                                terms[view.bands + band], view);
            const lanes value = bits_as_lanes(lanes_as_int(measured) & counted[i]);
            products[i % 2] += value * score[i];
            sums[i % 2] += moments ? value : 0.0f;
            squares[i % 2] += moments ? value * value : 0.0f;
        }
        totals->products[band] = products[0] + products[1];
        totals->sums[band] = sums[0] + sums[1];
        all_squares += squares[0] + squares[1];
    }
    return all_squares;
}

/* What the three ways of reading a block are given, and what they add to. */
typedef struct {
    const __global float *axis;
    float shift;
    bool moments;
    __global float *scores;
    lanes squares, count;
} iteration;

HELPER void by_tiles(iteration *pass, tile *pixels, band_totals *totals, CUBE_PARAMETERS)
{
    FOR_EACH_TILE (first, BLOCK_PIXELS) {
        lanes score[1][TILE_VECTORS];
        tile_load(pixels, first, CUBE_ARGUMENTS);
        tile_dots(pixels, pass->axis, 1, view.bands, band_indices, score);
        finish_scores(pixels, score[0], pass->shift, pass->scores);
        pass->count += tile_keep_counted(pixels, view.bands);
        pass->squares += add_tile(pixels, score[0], view.bands, pass->moments, totals);
    }
}

HELPER void by_spectra(iteration *pass, tile *pixels, band_totals *totals, CUBE_PARAMETERS)
{
    spectrum_weights weights;
    arrange_weights(&weights, pass->axis + view.bands, 1, CUBE_ARGUMENTS);
    FOR_EACH_TILE (first, BLOCK_PIXELS) {
        lanes score[1][TILE_VECTORS];
        spectrum_list list;
        locate_tile(pixels->vectors, first, view);
        spectrum_dots(pixels->vectors, &weights, 1, score, CUBE_ARGUMENTS);
        finish_dots(pixels, score, pass->shift, excluded, pass->scores);
        list_counted(pixels->vectors, score[0], &list);
        pass->count.s0 += list.count;
        pass->squares += pass->moments ? add_spectra(&list, true, totals, CUBE_ARGUMENTS)
                                       : add_spectra(&list, false, totals, CUBE_ARGUMENTS);
    }
}

HELPER void by_planes(iteration *pass, tile *pixels, band_totals *totals, CUBE_PARAMETERS)
{
    lanes score[BLOCK_TILES][TILE_VECTORS];
    lanes_mask counted[BLOCK_PIXELS / LANES];
    plane_dots(group_index() * BLOCK_PIXELS, pass->axis + view.bands, 1, score, CUBE_ARGUMENTS);
    FOR_EACH_TILE (first, BLOCK_PIXELS) {
        const int within = first % BLOCK_PIXELS;
        locate_tile(pixels->vectors, first, view);
        finish_dots(pixels, score + within / TILE_PIXELS, pass->shift, excluded, pass->scores);
        for (int v = 0; v < TILE_VECTORS; v++) {
            counted[within / LANES + v] = pixels->vectors[v].counted;
            pass->count -= to_lanes(pixels->vectors[v].counted);
        }
    }
    pass->squares = pass->moments ? add_planes(score[0], counted, true, totals, CUBE_ARGUMENTS)
                                  : add_planes(score[0], counted, false, totals, CUBE_ARGUMENTS);
}

HELPER void write_totals(const lanes *totals, bool of_spectra, int bands, __global float *row)
{
#pragma nounroll
    for (int band = 0; band < bands; band += of_spectra ? LANES : 1) {
        if (of_spectra) {
            lanes_store(row + min(band, bands - LANES), totals[band / LANES]);
        } else {
            row[band] = lanes_sum(totals[band]);
        }
    }
}

KERNEL(1)
iterate(CUBE_PARAMETERS, const __global float *restrict axis, float shift, int moments,
        __global float *restrict scores, __global float *restrict partials)
{
    tile pixels;
    band_totals totals;
    iteration pass = {axis, shift, moments, scores};
    const bool of_spectra = spectra_are_runs(band_indices, view.bands);
    for (int i = 0; i < (of_spectra ? view.bands / LANES + 2 : view.bands); i++) {
        totals.products[i] = totals.sums[i] = 0.0f;
    }
    if (of_spectra) {
        by_spectra(&pass, &pixels, &totals, CUBE_ARGUMENTS);
    } else if (block_is_runs(group_index() * BLOCK_PIXELS, view)) {
        by_planes(&pass, &pixels, &totals, CUBE_ARGUMENTS);
    } else {
        by_tiles(&pass, &pixels, &totals, CUBE_ARGUMENTS);
    }
    partials += group_index() * (2 * view.bands + 2);
    write_totals(totals.products, of_spectra, view.bands, partials);
    write_totals(totals.sums, of_spectra, view.bands, partials + view.bands);
    partials[2 * view.bands] = lanes_sum(pass.squares);
    partials[2 * view.bands + 1] = lanes_sum(pass.count);
}
