/* Every variant gives the oracle's probabilities, which it finds a pattern at a time. */
#include "src/ops/terrain.h"

#include "cl/winner.h"
#include "host/context.h"
#include "tests/ops/trial.h"
#include "tests/terrain_maps.h"

#include <math.h>
#include <string.h>

#define TOLERANCE 1e-4

/* Beyond so many cells, the oracle takes a random share. */
enum { CHECKED_CELLS = 3000 };

typedef struct terrain_case { /* NOLINT(*.Padding): the name reads best first */
    test_case head;
    scene_shape image;
    int32_t stride;
    const bw_terrain_sizes *sizes;
    bool cramped; /* the device has little memory, so tiles are small */
} terrain_case;

static const bw_terrain_sizes published = {0, 6, 50, 100, 6}, odd = {0, 7, 11, 23, 3},
                              least = {0, 1, 2, 3, 2}, most = {0, 32, 128, 512, 64};

#define RGB(rows, columns)                                                                         \
    {                                                                                              \
        rows, columns, 3, BW_UINT8, BW_BIP, 0                                                      \
    }
#define FOUR(rows, columns, interleave)                                                            \
    {                                                                                              \
        rows, columns, 4, BW_FLOAT32, interleave, NO_DATA | HOLES | GAINS | WINDOW                 \
    }

static const terrain_case cases[] = {
    {{"published network", FULL | TUNED}, RGB(19, 37), 1, &published, false},
    {{"stride 2", FULL}, RGB(21, 33), 2, &published, false},
    {{"stride 4", FULL}, RGB(30, 139), 4, &published, false},
    {{"one pixel", FULL}, RGB(1, 1), 1, &published, false},
    {{"one row", FULL}, RGB(1, 9), 1, &published, false},
    {{"two columns", FULL}, RGB(11, 2), 2, &published, false},
    {{"stride past the image", FULL}, RGB(40, 50), 5000, &published, false},
    {{"stride 3, holes", FULL}, FOUR(50, 143, BW_BSQ), 3, &odd, false},
    {{"stride 12", FULL}, FOUR(61, 150, BW_BSQ), 12, &odd, false},
    {{"wide, in several tiles", FULL}, FOUR(30, 4200, BW_BSQ), 21, &odd, false},
    {{"by columns, in several tiles", FULL}, FOUR(2100, 60, BW_COLUMN_MAJOR), 10, &odd, false},
    {{"many patches", DEFAULT}, FOUR(281, 150, BW_BSQ), 1, &odd, false},
    {{"little memory", DEFAULT}, FOUR(300, 330, BW_BSQ), 2, &odd, true},
    {{"stride 8", DEFAULT}, FOUR(300, 270, BW_BSQ), 8, &odd, false},
    {{"counts with an offset", DEFAULT},
     {17, 18, 4, BW_INT32, BW_BIL, SWAPPED | OFFSET},
     1,
     &odd,
     false},
    {{"largest network", DEFAULT}, RGB(9, 22), 4, &most, false},
    {{"largest network, apart", DEFAULT}, RGB(9, 22), 5, &most, false},
    {{"small map, holes", DEFAULT}, FOUR(45, 70, BW_BSQ), 4, &odd, false},
    {{"least network", TINY}, {2, 3, 4, BW_UINT16, BW_BIP, NO_DATA | HOLES}, 2, &least, false},
};

/* Class 0 is impassable, and the last so easy that some costs reach the floor. */
static double weight_of(int32_t class, int32_t classes)
{
    return class == 0 ? INFINITY : class == classes - 1 ? -2 : 1.0 / classes;
}

#define UNKNOWN_COST 1.25
#define LEAST_COST 0.01

static bw_status check_cell(trial *test, const bw_terrain_model *model,
                            const bw_terrain_results *results, int64_t cell, int64_t cells,
                            const double *outputs)
{
    const uint8_t *winners = results->winners.data;
    const float *probabilities = results->probabilities.data, *costs = results->costs.data;
    const int32_t classes = model->sizes.classes, winner = winners[cell];
    double cost = UNKNOWN_COST, greatest = -INFINITY;
    for (int32_t i = 0; i < classes; i++) {
        const double actual = probabilities[i * cells + cell];
        const double expected =
            outputs ? oracle_terrain_probability(outputs[i], model->thresholds[i]) : NAN;
        BW_TRY(expect_near(test, "probability", i * cells + cell, actual, expected, TOLERANCE));
        cost += i > 0 ? weight_of(i, classes) * expected : actual > 0.5 ? INFINITY : 0;
        greatest = outputs ? fmax(greatest, outputs[i]) : NAN;
    }
    if (!outputs) {
        BW_TRY(expect_near(test, "winner", cell, winner, BW_NO_WINNER, 0));
        return expect_near(test, "cost", cell, costs[cell], NAN, 0);
    }
    BW_TRY(expect_near(test, "winner's output", cell, winner < classes ? outputs[winner] : NAN,
                       greatest, TOLERANCE));
    return isinf(cost)
               ? expect_near(test, "impassable", cell, costs[cell] == INFINITY, 1, 0)
               : expect_near(test, "cost", cell, costs[cell], fmax(cost, LEAST_COST), TOLERANCE);
}

typedef struct answer {
    int64_t cell;
    double *outputs; /* NULL: no-data */
} answer;

/* A list that ends with a cell of -1. The seed gives every variant the same scene and model, and
 * the oracle is slower than any of them, so each case is worked out once. */
static const answer *answers_for(trial *test, const terrain_case *which, const scene *made,
                                 const bw_terrain_model *model, const bw_terrain *terrain)
{
    static bw_arena *lasting;
    static answer *lists[BW_COUNT(cases)];
    if (lists[which - cases]) {
        return lists[which - cases];
    }
    const int64_t cells = terrain->rows * terrain->columns;
    answer *next = lists[which - cases] = fixture_array(&lasting, cells + 1, sizeof *next);
    oracle_terrain network = terrain_oracle_of(model);
    for (int64_t cell = 0; cell < cells; cell++) {
        if (bw_random_unit(&test->random) * (double)cells < CHECKED_CELLS) {
            double *outputs = fixture_array(&lasting, model->sizes.classes, sizeof *outputs);
            const bool valid =
                scene_terrain_outputs(made, &network, cell / terrain->columns * terrain->stride,
                                      cell % terrain->columns * terrain->stride, outputs);
            *next++ = (answer){cell, valid ? outputs : NULL};
        }
    }
    next->cell = -1;
    oracle_terrain_release(&network);
    return lists[which - cases];
}

static bw_status classify(trial *test, const terrain_case *which, const scene *made,
                          const bw_terrain_model *model)
{
    const int32_t classes = model->sizes.classes;
    bw_terrain terrain;
    BW_TRY(bw_cube_create_supplied(&test->cube, &test->plan, &made->raster, made->band_indices,
                                   made->pixels.bands, (bw_supply){.read_once = true},
                                   test->error));
    BW_TRY(bw_terrain_create(&terrain, &test->cube, model, which->stride, test->error));
    double weights[BW_MAX_CLASSES];
    for (int32_t i = 0; i < classes; i++) {
        weights[i] = weight_of(i, classes);
    }
    BW_TRY(bw_terrain_set_costs(&terrain, weights, UNKNOWN_COST, LEAST_COST, test->error));
    const int64_t cells = terrain.rows * terrain.columns;
    bw_arena **arena = &test->plan.arena;
    const bw_terrain_results results = {
        bw_raster_view(fixture_array(arena, cells, 1), BW_UINT8, terrain.rows, terrain.columns, 1,
                       BW_BSQ),
        bw_raster_view(fixture_array(arena, cells * classes, sizeof(float)), BW_FLOAT32,
                       terrain.rows, terrain.columns, classes, BW_BSQ),
        bw_raster_view(fixture_array(arena, cells, sizeof(float)), BW_FLOAT32, terrain.rows,
                       terrain.columns, 1, BW_BSQ)};
    BW_TRY(bw_source_attach(&test->cube.source, made->raster, test->error));
    BW_TRY(bw_terrain_run(&terrain, &results, test->error));
    BW_TRY(expect_near(test, "whether tiles are small", 0,
                       which->cramped && terrain.largest.rows == terrain.rows, false, 0));
    for (const answer *own = answers_for(test, which, made, model, &terrain); own->cell >= 0;
         own++) {
        BW_TRY(check_cell(test, model, &results, own->cell, cells, own->outputs));
    }
    return BW_OK;
}

static bw_status run(trial *test, const void *description)
{
    const terrain_case *which = description;
    const scene made = scene_create(&which->image, &test->random, &test->plan.arena);
    bw_terrain_model *model = NULL;
    BW_TRY(scene_terrain_model(&made, *which->sizes, &test->random, &model, test->error));
    bw_device_info *device = &test->plan.context->info;
    const bw_device_info whole = *device;
    if (which->cramped) {
        device->memory = 4 << 20;
        device->shares_host_memory = false;
    }
    const bw_status status = classify(test, which, &made, model);
    *device = whole;
    bw_terrain_model_destroy(model);
    return status;
}

static const case_list list = CASE_LIST(cases);
const check terrain_check = {"terrain", run, {&list}};
