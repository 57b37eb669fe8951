#include <bandwise/terrain_maps.h>

#include "host/job.h"
#include "host/rasters/legend.h"
#include "host/rasters/raster.h"
#include "host/rasters/result.h"
#include "host/rasters/walk.h"
#include "src/ops/terrain.h"

#include <inttypes.h>
#include <math.h>

struct bw_terrain_mapper {
    bw_plan plan;
    bw_cube cube;
    bw_terrain terrain;
    bw_legend legend;
    bw_raster winners; /* zeroed: no classes are wanted */
    bool probabilities, costs;
};

typedef struct order {
    const bw_raster *image;
    const bw_terrain_model *model; /* of a plan */
    const bw_terrain_map_options *options;
    const bw_terrain_maps *maps; /* of a run */
} order;

bw_terrain_map_options bw_terrain_map_defaults(void)
{
    return (bw_terrain_map_options){.stride = 1, .classes = true, .unknown_cost = 1};
}

static bw_status check_options(const bw_terrain_map_options *options, const bw_terrain_model *model,
                               bw_error *error)
{
    if (options->stride < 1 || options->stride > BW_TERRAIN_MAX_STRIDE) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "the stride must be from 1 to %d, not %d",
                       BW_TERRAIN_MAX_STRIDE, options->stride);
    }
    if (!(options->unknown_cost >= 0 && options->unknown_cost <= BW_TERRAIN_MAX_WEIGHT)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT,
                       "the cost of unknown terrain must be from 0 to %g, not %g",
                       BW_TERRAIN_MAX_WEIGHT, options->unknown_cost);
    }
    for (int32_t i = 0; options->weights && i < model->sizes.classes; i++) {
        const double weight = options->weights[i];
        if (!(fabs(weight) <= BW_TERRAIN_MAX_WEIGHT || weight == INFINITY)) {
            return BW_FAIL(error, BW_ERROR_ARGUMENT,
                           "the weight of class %d must be from %g to %g, or inf, not %g",
                           model->classes[i].label, -BW_TERRAIN_MAX_WEIGHT, BW_TERRAIN_MAX_WEIGHT,
                           weight);
        }
    }
    return BW_OK;
}

static bw_status plan_image(bw_terrain_mapper *mapper, const bw_terrain_model *model,
                            const bw_raster *image, bw_error *error)
{
    BW_TRY(bw_raster_check(image, "the image", error));
    if (image->bands != model->sizes.channels) {
        return BW_FAIL(
            error, BW_ERROR_DATA,
            "%s has %" PRId64
            " band%s, but %s reads %d: give an image with the bands that it was trained on",
            bw_raster_name(image, "the image"), image->bands, image->bands == 1 ? "" : "s",
            bw_terrain_model_name(model), model->sizes.channels);
    }
    static const int32_t bands[BW_TERRAIN_MAX_CHANNELS] = {0, 1, 2, 3};
    return bw_cube_create_supplied(&mapper->cube, &mapper->plan, image, bands,
                                   model->sizes.channels, (bw_supply){.read_once = true}, error);
}

static bw_status prepare(void *job, const void *arguments, bw_error *error)
{
    bw_terrain_mapper *mapper = job;
    const order *given = arguments;
    const bw_terrain_model *model = given->model;
    const bw_terrain_map_options *options = given->options;
    bw_terrain *terrain = &mapper->terrain;
    BW_TRY(bw_terrain_model_check(model, error));
    BW_TRY(check_options(options, model, error));
    BW_TRY(plan_image(mapper, model, given->image, error));
    BW_TRY(bw_legend_create(&mapper->legend, model->classes, model->sizes.classes,
                            &mapper->plan.arena, error));
    BW_TRY(bw_terrain_create(terrain, &mapper->cube, model, options->stride, error));
    if (options->classes) {
        mapper->winners =
            bw_raster_view(NULL, BW_UINT8, terrain->rows, terrain->columns, 1, BW_BSQ);
        BW_TRY(bw_plan_raster(&mapper->plan, &mapper->winners, error));
    }
    mapper->probabilities = options->probabilities;
    mapper->costs = options->weights != NULL;
    return mapper->costs ? bw_terrain_set_costs(terrain, options->weights, options->unknown_cost,
                                                BW_TERRAIN_LEAST_COST, error)
                         : BW_OK;
}

bw_status bw_terrain_mapper_create(bw_context *context, const bw_terrain_model *model,
                                   const bw_raster *image, const bw_terrain_map_options *options,
                                   bw_terrain_mapper **mapper, bw_error *error)
{
    const bw_terrain_map_options defaults = bw_terrain_map_defaults();
    return bw_job_create(context, sizeof **mapper, false, prepare,
                         &(order){image, .model = model, .options = options ? options : &defaults},
                         (void *)mapper, error);
}

/* The size and place of the image's maps. */
static bw_raster grid_of(const bw_terrain *terrain, const bw_raster *image)
{
    bw_raster grid = {.rows = terrain->rows,
                      .columns = terrain->columns,
                      .metadata.georeference = image->metadata.georeference};
    const double margin = (terrain->stride - 1) / 2.0;
    for (int axis = 0; axis < 6; axis += 3) {
        double *terms = grid.metadata.georeference.transform + axis;
        terms[0] -= margin * (terms[1] + terms[2]);
        terms[1] *= terrain->stride;
        terms[2] *= terrain->stride;
    }
    return grid;
}

static bw_status create_maps(const bw_terrain_mapper *mapper, const bw_raster *image,
                             bw_terrain_maps *maps, bw_error *error)
{
    BW_TRY(bw_cube_check_frame(&mapper->cube, image, error));
    const bw_legend *legend = &mapper->legend;
    const bw_raster grid = grid_of(&mapper->terrain, image);
    if (mapper->winners.data) {
        BW_TRY(bw_result_create(mapper->plan.context, &grid, legend->type, 1, NULL, &maps->classes,
                                error));
        BW_TRY(bw_legend_describe_map(legend, &maps->classes, error));
    }
    if (mapper->probabilities) {
        BW_TRY(bw_result_create(mapper->plan.context, &grid, BW_FLOAT32, legend->count, NULL,
                                &maps->probabilities, error));
        BW_TRY(bw_legend_name_bands(legend, &maps->probabilities, error));
    }
    return mapper->costs ? bw_result_create(mapper->plan.context, &grid, BW_FLOAT32, 1, NULL,
                                            &maps->costs, error)
                         : BW_OK;
}

bw_status bw_terrain_maps_create(const bw_terrain_mapper *mapper, const bw_raster *image,
                                 bw_terrain_maps *maps, bw_error *error)
{
    *maps = (bw_terrain_maps){0};
    const bw_status status = create_maps(mapper, image, maps, error);
    if (status != BW_OK) {
        bw_terrain_maps_release(maps);
    }
    return status;
}

static bw_status check_maps(const bw_terrain_mapper *mapper, const bw_raster *image,
                            const bw_terrain_maps *maps, bw_error *error)
{
    const bw_legend *legend = &mapper->legend;
    const bw_raster grid = grid_of(&mapper->terrain, image);
    BW_TRY(mapper->winners.data
               ? bw_result_check(&maps->classes, "the classes", &grid, legend->type, 1, error)
               : BW_OK);
    BW_TRY(mapper->probabilities ? bw_result_check(&maps->probabilities, "the probabilities", &grid,
                                                   BW_FLOAT32, legend->count, error)
                                 : BW_OK);
    return mapper->costs ? bw_result_check(&maps->costs, "the costs", &grid, BW_FLOAT32, 1, error)
                         : BW_OK;
}

static void label_cells(const bw_terrain_mapper *mapper, const bw_raster *classes)
{
    const bw_rectangle map = {0, 0, classes->rows, classes->columns};
    const int64_t height = bw_walk_strips(classes, false).rows;
    for (int64_t i = 0; i < bw_tile_count(map, height, map.columns); i++) {
        const bw_rectangle rows = bw_tile(map, height, map.columns, i);
        const bw_raster winners = bw_raster_part(&mapper->winners, rows, 0, 1);
        const bw_raster labels = bw_raster_part(classes, rows, 0, 1);
        bw_legend_apply(&mapper->legend, winners.data, &labels);
        bw_raster_rest(&winners);
        bw_raster_rest(&labels);
    }
}

static bw_status compute(void *job, const void *arguments, bw_error *error)
{
    bw_terrain_mapper *mapper = job;
    const order *given = arguments;
    const bw_terrain_maps *maps = given->maps;
    const bw_raster none = {0};
    const bw_terrain_results results = {mapper->winners,
                                        mapper->probabilities ? maps->probabilities : none,
                                        mapper->costs ? maps->costs : none};
    BW_TRY(bw_source_attach(&mapper->cube.source, *given->image, error));
    BW_TRY(bw_terrain_run(&mapper->terrain, &results, error));
    if (mapper->winners.data) {
        label_cells(mapper, &maps->classes);
    }
    return BW_OK;
}

static void detach(void *job)
{
    bw_source_detach(&((bw_terrain_mapper *)job)->cube.source);
}

bw_status bw_terrain_mapper_run(bw_terrain_mapper *mapper, const bw_raster *image,
                                const bw_terrain_maps *maps, bw_error *error)
{
    BW_TRY(bw_cube_check_frame(&mapper->cube, image, error));
    BW_TRY(check_maps(mapper, image, maps, error));
    return bw_job_run(mapper, compute, detach, &(order){image, .maps = maps}, error);
}

void bw_terrain_maps_release(bw_terrain_maps *maps)
{
    if (maps) {
        bw_raster_release(&maps->classes);
        bw_raster_release(&maps->probabilities);
        bw_raster_release(&maps->costs);
    }
}

void bw_terrain_mapper_destroy(bw_terrain_mapper *mapper)
{
    bw_job_destroy(mapper);
}
