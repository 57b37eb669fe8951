#include "src/ops/common/products.h"

enum { DATA_TILE_PIXELS = 128, DATA_ITEM_PIXELS = 4, PLACE_GROUP = 128, LEAST_PIXELS = 32 };

/* Enough to fill a large GPU, and to stay in its cache until they are read. */
#define DOT_FLOATS (INT64_C(4) << 20)

/* Where products go, by the places of `region`. `rows` of the library's are moved there. */
typedef struct target {
    bw_region region;
    bw_buffer *shifts, *planes;
    int64_t plane;
    int32_t rows;
} target;

static bool by_library(const bw_products *products)
{
    return products->pass->step.variant->strategy == BW_BLAS;
}

static bw_status prepare_tiles(bw_products *products, bw_error *error)
{
    const bw_step *step = &products->pass->step;
    const bool by_task = step->variant->strategy == BW_TASK;
    const int32_t item_pixels = by_task ? 1 : DATA_ITEM_PIXELS;
    products->group_size = bw_step_tunable(step, "GROUP");
    products->tile_pixels = by_task ? products->group_size : DATA_TILE_PIXELS;
    const int32_t row_items = products->group_size * item_pixels / products->tile_pixels;
    /* Powers of two, so that few counts mean a new compilation. */
    int32_t item_rows = 1;
    while (item_rows * row_items < products->count && item_rows * item_pixels < BW_TASK_ROWS) {
        item_rows *= 2;
    }
    products->tile_rows = item_rows * row_items;
    bw_macros macros = bw_cube_macros(products->pass->cube);
    bw_macros_set(&macros, "STAGE_PIXELS", products->tile_pixels);
    bw_macros_set(&macros, "ITEM_PIXELS", item_pixels);
    bw_macros_set(&macros, "ITEM_ROWS", item_rows);
    return bw_step_kernel(step, "cube/products.cl", &macros, "multiply", &products->kernel, error);
}

static bw_status prepare_library(bw_products *products, bw_error *error)
{
    bw_pass *pass = products->pass;
    BW_TRY(bw_unpacked_create(&products->unpacked, pass, 0, 1, error));
    bw_macros macros = bw_cube_macros(pass->cube);
    bw_macros_set(&macros, "GROUP", PLACE_GROUP);
    return bw_step_kernel(&pass->step, "cube/place_products.cl", &macros, "place_products",
                          &products->kernel, error);
}

bw_status bw_products_create(bw_products *products, bw_pass *pass, bw_buffer *matrix, int32_t count,
                             bool for_dots, bw_error *error)
{
    *products = (bw_products){.pass = pass, .matrix = matrix, .count = count};
    if (!for_dots && !by_library(products)) {
        return prepare_tiles(products, error);
    }
    pass->max_pixels = bw_min(pass->max_pixels, bw_max(DOT_FLOATS / count, LEAST_PIXELS));
    bw_pass_limit(pass, count);
    BW_TRY(by_library(products) ? prepare_library(products, error)
                                : prepare_tiles(products, error));
    products->pitch = bw_unpacked_pitch(bw_round_up(pass->max_pixels, 32));
    return bw_plan_buffer(pass->step.plan, count * products->pitch, sizeof(float), &products->dots,
                          error);
}

static bw_status launch_library(const bw_products *products, const target *to, bw_error *error)
{
    const bw_pass *pass = products->pass;
    const bw_unpacked *unpacked = &products->unpacked;
    const int64_t bands = pass->cube->bands;
    const bw_cube_view view = bw_cube_view_of(pass->cube, &to->region);
    const bw_gemm gemm = {.rows = products->count,
                          .columns = bw_round_up(view.pixels, 32),
                          .depth = bands,
                          .left = {.buffer = products->matrix, .pitch = bands},
                          .right = {.buffer = unpacked->matrix, .pitch = unpacked->pitch},
                          .product = {.buffer = products->dots, .pitch = products->pitch}};
    BW_TRY(bw_unpacked_fill(unpacked, pass, &to->region, error));
    BW_TRY(bw_step_gemm(&pass->step, &gemm, error));
    return BW_LAUNCH(&pass->step, products->kernel, bw_divide_up(view.pixels, PLACE_GROUP),
                     PLACE_GROUP, error, BW_STRUCT(view), BW_BUFFER(unpacked->matrix),
                     BW_INT(bands * unpacked->pitch), BW_BUFFER(products->dots),
                     BW_INT(products->pitch), BW_BUFFER(to->shifts), BW_INT(to->rows),
                     BW_BUFFER(to->planes), BW_LONG(to->plane));
}

static bw_status launch_tiles(const bw_products *products, const target *to, bw_error *error)
{
    const bw_pass *pass = products->pass;
    const bw_cube_view view = bw_cube_view_of(pass->cube, &to->region);
    const int64_t tiles = bw_divide_up(view.pixels, products->tile_pixels) *
                          bw_divide_up(products->count, products->tile_rows);
    return BW_LAUNCH(&pass->step, products->kernel, tiles, products->group_size, error,
                     BW_CUBE_ARGUMENTS(pass->cube, &to->region, view), BW_BUFFER(products->matrix),
                     BW_BUFFER(to->shifts), BW_INT(products->count), BW_BUFFER(to->planes),
                     BW_LONG(to->plane));
}

static bw_status launch(const bw_products *products, const target *to, bw_error *error)
{
    /* Nothing is summed over pixels here, so none is excluded. */
    bw_cube *cube = products->pass->cube;
    const bw_sheet *excluded = cube->excluded;
    cube->excluded = NULL;
    const bw_status status = by_library(products) ? launch_library(products, to, error)
                                                  : launch_tiles(products, to, error);
    cube->excluded = excluded;
    return status;
}

bw_status bw_products_to_planes(const bw_products *products, const bw_region *region,
                                bw_buffer *shifts, bw_buffer *planes, bw_error *error)
{
    const target to = {*region, shifts, planes, products->pass->cube->plane, products->count};
    return launch(products, &to, error);
}

bw_status bw_products_to_dots(const bw_products *products, const bw_region *region, bw_error *error)
{
    /* The library's other rows are where they belong already. */
    target to = {*region, NULL, products->dots, products->pitch, 1};
    to.region.place = 0;
    to.region.line_places = region->samples;
    to.region.sample_places = 1;
    return launch(products, &to, error);
}
