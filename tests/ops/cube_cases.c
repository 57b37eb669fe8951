#include "tests/ops/cube_cases.h"

#include "tests/ops/pose.h"

static const cube_case shapes[] = {
    {{"one pixel", FULL | TINY}, {1, 1, 5, BW_FLOAT32, BW_BSQ, 0}, 1},
    {{"one row", FULL}, {1, 2311, 9, BW_FLOAT32, BW_BIP, HOLES}, 2},
    {{"one column", FULL}, {1031, 1, 8, BW_FLOAT32, BW_BIP, HOLES | COPIED}, 3},
    {{"one band", FULL}, {37, 41, 1, BW_FLOAT32, BW_BSQ, HOLES}, 1},
    {{"129 bands", FULL | TUNED}, {53, 83, 129, BW_FLOAT32, BW_BIP, HOLES | TWINS}, 7},
    {{"round sizes", FULL}, {32, 64, 128, BW_FLOAT32, BW_BIP, 0}, 4},
    {{"no valid pixel", FULL}, {19, 61, 7, BW_FLOAT32, BW_BIP, EMPTY}, 2},
    {{"many blocks", FULL}, {211, 307, 11, BW_FLOAT32, BW_BSQ, OFFSET | HOLES | EXCLUSIONS}, 3},
    {{"some bands of a window", FULL},
     {29, 47, 43, BW_FLOAT32, BW_BIP, SUBSET | GAINS | WINDOW | HOLES | EXCLUSIONS | STREAMED},
     17},
    {{"raw counts by line", FULL},
     {43, 59, 31, BW_UINT16, BW_BIL, NO_DATA | HOLES | OFFSET | TWINS | STREAMED},
     5},
    {{"planes in strips", FULL},
     {47, 53, 17, BW_UINT16, BW_BSQ, ZERO_NO_DATA | HOLES | SUBSET | WINDOW | STREAMED},
     2},
    {{"column-major", FULL},
     {61, 37, 13, BW_UINT16, BW_COLUMN_MAJOR, NO_DATA | HOLES | GAINS | EXCLUSIONS | COPIED},
     3},
    {{"263 bands", DEFAULT}, {23, 29, 263, BW_FLOAT32, BW_BIP, HOLES | GAINS | EXCLUSIONS}, 3},
    {{"264 bands", DEFAULT}, {23, 29, 264, BW_FLOAT32, BW_BIP, HOLES}, 2},
    {{"1031 bands", FULL}, {7, 11, 1031, BW_FLOAT32, BW_BIP, HOLES}, 2},
    {{"4096 bands", DEFAULT}, {3, 5, 4096, BW_FLOAT32, BW_BIP, HOLES}, 1},

    {{"several groups", TINY}, {37, 59, 3, BW_FLOAT32, BW_BIP, HOLES | EXCLUSIONS}, 2},
    {{"several tiles of bands", TINY}, {5, 9, 71, BW_FLOAT32, BW_BIP, HOLES | SUBSET}, 5},
    {{"counts in strips", TINY},
     {7, 43, 6, BW_UINT16, BW_BIL, NO_DATA | HOLES | OFFSET | GAINS | STREAMED},
     1},
};

#define FORMAT(uses, type, interleave, traits)                                                     \
    {                                                                                              \
        {#type " " #interleave " " #traits, uses}, {11, 29, 19, type, interleave, traits}, 4       \
    }

static const cube_case formats[] = {
    FORMAT(DEFAULT, BW_UINT8, BW_BIP, NO_DATA | HOLES),
    FORMAT(DEFAULT, BW_UINT8, BW_BIP, NO_DATA | HOLES | SWAPPED),
    FORMAT(DEFAULT, BW_INT8, BW_BSQ, NO_DATA | HOLES),
    FORMAT(DEFAULT, BW_UINT16, BW_BIP, SWAPPED),
    FORMAT(DEFAULT, BW_INT16, BW_BIP, NO_DATA | HOLES),
    FORMAT(DEFAULT, BW_INT16, BW_BIL, NO_DATA | HOLES | SWAPPED),
    FORMAT(DEFAULT, BW_UINT32, BW_BSQ, NO_DATA | HOLES),
    FORMAT(DEFAULT, BW_UINT32, BW_BIP, OFFSET | SWAPPED),
    FORMAT(DEFAULT, BW_INT32, BW_BIP, NO_DATA | HOLES),
    FORMAT(DEFAULT, BW_INT32, BW_BIP, NO_DATA | HOLES | OFFSET),
    FORMAT(DEFAULT, BW_INT32, BW_COLUMN_MAJOR, SWAPPED),
    FORMAT(DEFAULT, BW_UINT64, BW_BIP, NO_DATA | HOLES),
    FORMAT(DEFAULT, BW_UINT64, BW_BIL, OFFSET | SWAPPED),
    FORMAT(DEFAULT, BW_INT64, BW_BSQ, OFFSET),
    FORMAT(DEFAULT, BW_INT64, BW_BIP, NO_DATA | HOLES | SWAPPED),
    FORMAT(DEFAULT, BW_FLOAT16, BW_BIP, NO_DATA | HOLES),
    FORMAT(DEFAULT, BW_FLOAT16, BW_BIP, ZERO_NO_DATA | HOLES | OFFSET),
    FORMAT(DEFAULT, BW_FLOAT16, BW_BSQ, HOLES | SWAPPED),
    FORMAT(DEFAULT, BW_FLOAT32, BW_BIL, NO_DATA | HOLES | SWAPPED),
    FORMAT(DEFAULT, BW_FLOAT32, BW_BIL, ZERO_NO_DATA | HOLES | SWAPPED),
    FORMAT(DEFAULT, BW_FLOAT64, BW_COLUMN_MAJOR, HOLES | OFFSET),
    FORMAT(DEFAULT | TINY, BW_FLOAT64, BW_BIP, NO_DATA | HOLES | SWAPPED),
    FORMAT(DEFAULT, BW_FLOAT64, BW_BIP, ZERO_NO_DATA | HOLES | SWAPPED),
};

const case_list cube_shapes = CASE_LIST(shapes), cube_formats = CASE_LIST(formats);

static bw_status exclude_some(trial *test, oracle_pixels *pixels)
{
    pixels->excluded = fixture_array(&test->plan.arena, pixels->count, 1);
    for (int64_t pixel = 0; pixel < pixels->count; pixel++) {
        pixels->excluded[pixel] = bw_random_next(&test->random) % 7 == 0;
    }
    bw_sheet *sheet = fixture_array(&test->plan.arena, 1, sizeof *sheet);
    test->cube.excluded = sheet;
    return bw_plan_table(&test->plan, pixels->excluded, pixels->count, 1, &sheet->buffer,
                         test->error);
}

bw_status cube_case_open(trial *test, const cube_case *description, scene *made)
{
    const unsigned traits = description->shape.traits;
    *made = scene_create(&description->shape, &test->random, &test->plan.arena);

    bw_context *context = test->plan.context;
    const bw_device_info device = context->info;
    const bw_residence residence = traits & STREAMED ? BW_STREAMED
                                   : traits & COPIED ? BW_RESIDENT
                                                     : BW_IN_PLACE;
    context->info = pose_for_residence(device, &made->raster, residence);
    const bw_status status = bw_cube_create(&test->cube, &test->plan, &made->raster,
                                            made->band_indices, made->pixels.bands, test->error);
    context->info = device;
    BW_TRY(status);
    if (residence != BW_IN_PLACE) {
        BW_TRY(expect_near(test, "residence", 0, test->cube.source.residence, residence, 0));
    }
    if (traits & EXCLUSIONS) {
        BW_TRY(exclude_some(test, &made->pixels));
    }
    BW_TRY(bw_source_attach(&test->cube.source, made->raster, test->error));
    return bw_cube_centre(&test->cube, made->level, test->error);
}
