/* Codes, restored values and their errors against float64. */
#include "src/ops/codec.h"

#include "host/context.h"
#include "tests/ops/cube_cases.h"
#include "tests/oracles/network.h"

#include <math.h>
#include <string.h>

typedef enum role { ENCODES, MEASURES, DECODES } role;

typedef struct codec_case {
    cube_case cube;
    role role;
    int32_t hidden;
    bool windowed; /* the device can't write the result in place */
} codec_case;

/* Few formats, since each is a compilation. */
#define CUBE(rows, columns, bands, traits)                                                         \
    {                                                                                              \
        rows, columns, bands, BW_FLOAT32, BW_BIP, traits                                           \
    }
#define CODES(rows, columns, bands, order, traits)                                                 \
    {                                                                                              \
        rows, columns, bands, BW_UINT16, order, NO_DATA | (traits)                                 \
    }

static const codec_case cases[] = {
    {{{"one pixel", FULL | TINY}, CUBE(1, 1, 2, 0), 1}, MEASURES, 1, false},
    {{{"the paper's network", FULL | TUNED}, CUBE(23, 41, 103, HOLES), 10}, MEASURES, 68, false},
    {{{"only codes", FULL}, CUBE(32, 32, 61, SUBSET | GAINS), 7}, ENCODES, 33, false},
    {{{"many blocks", FULL}, CUBE(431, 337, 3, HOLES | WINDOW), 2}, MEASURES, 2, false},
    {{{"no valid pixel", FULL}, CUBE(19, 61, 19, EMPTY), 2}, MEASURES, 5, false},
    {{{"a long row", FULL}, CUBE(1, 2311, 9, HOLES | COPIED), 3}, ENCODES, 6, true},
    {{{"restored", FULL}, CODES(29, 47, 10, BW_BSQ, HOLES), 45}, DECODES, 50, false},
    {{{"by columns", FULL}, CODES(61, 37, 4, BW_COLUMN_MAJOR, HOLES), 9}, DECODES, 7, false},
    {{{"in strips", FULL}, CODES(61, 37, 4, BW_COLUMN_MAJOR, HOLES | STREAMED), 9},
     DECODES,
     7,
     true},
    {{{"several groups", TINY}, CODES(7, 23, 2, BW_BSQ, HOLES), 3}, DECODES, 2, false},
};

#define LOW (-3.0)
#define HIGH 5.0

typedef struct problem {
    const codec_case *which;
    scene made;
    oracle_stack stack;
    double *parameters;
    bw_codec codec;
    bw_codec_call call;
} problem;

/* A decoder leaves out every fifth plane. */
static bw_status create_codec(trial *test, problem *posed, bw_codec_size *size)
{
    const int32_t outputs = posed->which->cube.outputs;
    int32_t *planes = fixture_array(&test->plan.arena, outputs, sizeof *planes);
    for (int32_t i = 0; i < outputs; i++) {
        planes[i] = size->decodes ? i + i / 4 : i;
    }
    size->planes = planes;
    size->plane_count = planes[outputs - 1] + 1;
    bw_device_info *device = &test->plan.context->info;
    const bool shares = device->shares_host_memory;
    device->shares_host_memory &= !posed->which->windowed;
    const bw_status status = bw_codec_create(&posed->codec, &test->cube, size, test->error);
    device->shares_host_memory = shares;
    /* Several regions, the last of which is short. */
    bw_pass *pass = &posed->codec.pass;
    pass->max_pixels = bw_min(pass->max_pixels, posed->which->windowed ? 1000 : INT64_MAX);
    return status;
}

static bw_status draw_network(trial *test, problem *posed)
{
    const codec_case *which = posed->which;
    const int32_t bands = posed->made.pixels.bands;
    posed->stack = (oracle_stack){which->role == MEASURES ? 4 : 2,
                                  {bands, which->hidden, which->cube.outputs, which->hidden, bands},
                                  false};
    const oracle_stack *stack = &posed->stack;
    bw_codec_size size = {.stack = {.count = stack->layers}, .decodes = which->role == DECODES};
    int64_t count = 0;
    for (int32_t i = 0; i < stack->layers; i++) {
        size.stack.layers[i] = bw_layer_append(stack->sizes[i], stack->sizes[i + 1], &count);
    }
    double *flat = trial_doubles(test, count), *next = trial_doubles(test, count);
    posed->parameters = next;
    for (const bw_layer *layer = size.stack.layers; layer < size.stack.layers + stack->layers;
         layer++) {
        for (int32_t i = 0; i < layer->outputs * layer->pitch; i++) {
            if (i % layer->pitch <= layer->inputs) {
                flat[layer->offset + i] = *next++ =
                    (float)(3 * random_signed(&test->random) / sqrt(layer->inputs));
            }
        }
    }
    BW_TRY(trial_input(test, flat, count, &posed->call.parameters));
    return create_codec(test, posed, &size);
}

/* `outputs` is NULL for an invalid pixel. */
static bw_status expect_pixel(trial *test, const problem *posed, int64_t pixel,
                              const double *outputs)
{
    const bw_raster *result = &posed->call.result;
    const bw_codec_size *size = &posed->codec.size;
    for (int32_t plane = 0, used = 0; plane < size->plane_count; plane++) {
        const bool has_output = size->planes[used] == plane;
        const double output = outputs && has_output ? outputs[used] : NAN;
        const double code = outputs ? fmax(BW_CODE_STEPS * output, 1) : 0;
        used += has_output;
        BW_TRY(expect_near(
            test, "result", pixel,
            bw_raster_sample(result, pixel / result->columns, pixel % result->columns, plane),
            size->decodes ? LOW + (HIGH - LOW) * output : code, size->decodes ? 3e-5 : 0.7));
    }
    return BW_OK;
}

static bw_status expect_results(trial *test, const problem *posed, double scale)
{
    const oracle_pixels *pixels = &posed->made.pixels;
    oracle_stack half = posed->stack;
    half.layers = BW_CODEC_LAYERS;
    double *inputs = trial_doubles(test, pixels->bands), valid = 0, squares = 0;
    double *outputs = trial_doubles(test, half.sizes[half.layers]);
    for (int64_t pixel = 0; pixel < pixels->count; pixel++) {
        if (!oracle_is_valid(pixels, pixel)) {
            BW_TRY(expect_pixel(test, posed, pixel, NULL));
            continue;
        }
        valid++;
        double largest = 0;
        for (int32_t band = 0; band < pixels->bands; band++) {
            inputs[band] =
                (pixels->values[pixel * pixels->bands + band] - test->cube.centre[band]) * scale;
            largest = fmax(largest, fabs(inputs[band]));
        }
        squares += posed->which->role == ENCODES ? largest * largest : 0;
        if (posed->which->role == MEASURES) {
            squares +=
                2 * oracle_stack_cost(&posed->stack, posed->parameters, inputs, inputs, 1, NULL);
        }
        oracle_stack_outputs(&half, posed->parameters, inputs, 1, outputs);
        BW_TRY(expect_pixel(test, posed, pixel, outputs));
    }
    BW_TRY(expect_near(test, "valid pixels", 0, posed->codec.valid_pixels, valid, 0));
    return expect_near(test, "squares", 0, posed->codec.squared_errors, squares, 1e-5 * squares);
}

static bw_status run(trial *test, const void *description)
{
    problem posed = {.which = description, .call = {.low = LOW, .high = HIGH}};
    BW_TRY(cube_case_open(test, &posed.which->cube, &posed.made));
    double spread = 0;
    for (int32_t band = 0; band < posed.made.pixels.bands; band++) {
        spread = fmax(spread, posed.made.spread[band]);
    }
    BW_TRY(bw_cube_centre_scaled(&test->cube, posed.made.level, 1 / spread, test->error));
    BW_TRY(draw_network(test, &posed));
    const bw_raster *cube = &posed.made.raster;
    bw_raster *result = &posed.call.result;
    posed.call.lines = (bw_rectangle){0, 0, cube->rows, cube->columns};
    *result = bw_raster_view(NULL, posed.codec.size.decodes ? BW_FLOAT32 : BW_UINT16, cube->rows,
                             cube->columns, posed.codec.size.plane_count, BW_BSQ);
    const int64_t bytes = bw_area(posed.call.lines) * result->bands * (int64_t)sizeof(float);
    result->data = fixture_array(&test->plan.arena, bytes, 1);
    /* The second run proves that the first left the plan ready. */
    for (int32_t turn = test->once; turn < 2; turn++) {
        memset(result->data, 0x55, (size_t)bytes);
        posed.codec.valid_pixels = posed.codec.squared_errors = 0;
        BW_TRY(bw_codec_run(&posed.codec, &posed.call, test->error));
    }
    return expect_results(test, &posed, 1 / spread);
}

static const case_list list = CASE_LIST(cases);
const check codec_check = {"codec", run, {&list}};
