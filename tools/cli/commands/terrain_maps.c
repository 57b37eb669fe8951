/* bandwise terrain classify and bandwise terrain cost */
#include "class_weights.h"
#include "failure.h"
#include "job.h"

#include <inttypes.h>

enum { CLASSES, PROBABILITIES, COSTS, OUTPUTS };

typedef struct mapping_job {
    cli_job job;
    const char *model_path, *paths[OUTPUTS];
    option_list weights_text;
    bw_terrain_map_options options;

    double weights[BW_MAX_CLASSES];
    bw_terrain_model *model;
    bw_raster image;
    bw_terrain_mapper *mapper;
    bw_terrain_maps maps;
} mapping_job;

// clang-format off
#define SHARED_OPTIONS                                                                             \
    {"model", "MODEL", .letter = 'm', FIELD(mapping_job, model_path), .required = true,            \
     .help = "A model from 'bandwise terrain train'"},                                             \
    {"stride", "N", FIELD(mapping_job, options.stride), .minimum = 1,                              \
     .maximum = BW_TERRAIN_MAX_STRIDE, .help = "Map every Nth pixel of every Nth row"},            \
    {"probabilities", "FILE", FIELD(mapping_job, paths[PROBABILITIES]),                            \
     .help = "Also write the probabilities, a band per class"},                                    \
    PAGE_LOCKED_OPTION(mapping_job)
// clang-format on

static const cli_option classify_options[] = {
    {"output", "MAP", .letter = 'o', FIELD(mapping_job, paths[CLASSES]), .required = true,
     .help = "The class map to write: .png, .tif, .hdr, .mat, .npy or .csv"},
    SHARED_OPTIONS,
    {0},
};

static const cli_option cost_options[] = {
    {"output", "COST", .letter = 'o', FIELD(mapping_job, paths[COSTS]), .required = true,
     .help = "The cost map to write: .tif, .hdr, .mat, .npy or .csv"},
    {"weights", "CLASS=W,...", FIELD(mapping_job, weights_text),
     .help = "What each class adds to the cost, by its name, label or colour; 0 for the others. "
             "Negative is easy ground, and inf is impassable (required; may be repeated)"},
    {"unknown-cost", "COST", FIELD(mapping_job, options.unknown_cost), .minimum = 0,
     .maximum = BW_TERRAIN_MAX_WEIGHT, .help = "The cost where no class is seen"},
    {"map", "MAP", FIELD(mapping_job, paths[CLASSES]), .help = "Also write the class map"},
    SHARED_OPTIONS,
    {0},
};

static bw_status check_files(mapping_job *self, operand_list images, bw_error *error)
{
    cli_job *job = &self->job;
    TRY(job_begin(job, images, error));
    TRY(job_protect(job, self->model_path, error));
    TRY(bw_terrain_model_read(self->model_path, &self->model, error));
    const int32_t classes = self->model->sizes.classes;
    if (self->paths[COSTS]) {
        TRY(parse_class_weights(self->weights_text.text, self->model->classes, classes,
                                self->weights, error));
    }
    job->read_options.apply_alpha = true;
    TRY(bw_raster_read(images.values[0], &job->read_options, &self->image, error));
    TRY(bw_terrain_check_units(self->model, &self->image, error));
    for (int i = 0; i < OUTPUTS; i++) {
        TRY(job_reserve(job, self->paths[i], i == CLASSES ? BW_OUTPUT_MAP : BW_OUTPUT_VALUES,
                        error));
    }
    return BW_OK;
}

static bw_status make_maps(mapping_job *self, operand_list images, bw_error *error)
{
    cli_job *job = &self->job;
    TRY(check_files(self, images, error));
    TRY(job_start(job, error));
    TRY(job_place_cube(job, &self->image, error));
    self->options.classes = self->paths[CLASSES] != NULL;
    self->options.probabilities = self->paths[PROBABILITIES] != NULL;
    self->options.weights = self->paths[COSTS] ? self->weights : NULL;
    TRY(bw_terrain_mapper_create(job->context, self->model, &self->image, &self->options,
                                 &self->mapper, error));
    TRY(bw_terrain_maps_create(self->mapper, &self->image, &self->maps, error));
    for (int32_t run = 0; run < job->repeat; run++) {
        TRY(bw_terrain_mapper_run(self->mapper, &self->image, &self->maps, error));
        TRY(job_check_interruption(error));
    }
    const bw_raster *maps[OUTPUTS] = {&self->maps.classes, &self->maps.probabilities,
                                      &self->maps.costs};
    for (int i = 0; i < OUTPUTS; i++) {
        TRY(self->paths[i] ? bw_outputs_write_raster(job->outputs, self->paths[i], maps[i], error)
                           : BW_OK);
    }
    const int chief = self->paths[COSTS] ? COSTS : CLASSES;
    job_summarise(job, self->paths[chief], "%" PRId64 " x %" PRId64 " cells at stride %d",
                  maps[chief]->rows, maps[chief]->columns, self->options.stride);
    return job_commit(job, job->report_path, error);
}

static bw_status run(const cli_command *command, const cli_option *options, int argc, char **argv,
                     bw_error *error)
{
    mapping_job self = {.job = job_defaults(), .options = bw_terrain_map_defaults()};
    option_group groups[] = {{"Options", options, .settings = &self}, job_options(&self.job), {0}};
    const operand_list images = parse_arguments(command, groups, argc, argv);
    if (self.paths[COSTS] && !self.weights_text.text[0]) {
        exit_with_usage_error("%s needs --weights, such as road=-0.5,water=10", command->name);
    }
    const bw_status status = make_maps(&self, images, error);
    bw_terrain_mapper_destroy(self.mapper);
    job_end(&self.job);
    bw_terrain_maps_release(&self.maps);
    bw_raster_release(&self.image);
    bw_terrain_model_destroy(self.model);
    return status;
}

static bw_status run_classify(int argc, char **argv, bw_error *error)
{
    return run(&terrain_classify_command, classify_options, argc, argv, error);
}

static bw_status run_cost(int argc, char **argv, bw_error *error)
{
    return run(&terrain_cost_command, cost_options, argc, argv, error);
}

const cli_command terrain_classify_command = {
    .name = "terrain classify",
    .summary = "Give the pixels of an overhead image a class of terrain",
    .usage = "IMAGE --model MODEL [--stride N] -o MAP",
    .details = "Cell (i, j) of the map is the class of pixel (i x stride, j x stride), from the 29 "
               "x 29 pixels around it. The image is mirrored at its border.",
    .example = "aerial.tif --model terrain.safetensors --stride 4 -o classes.tif",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_classify,
};

const cli_command terrain_cost_command = {
    .name = "terrain cost",
    .summary = "Map what it costs to cross the terrain in an overhead image",
    .usage = "IMAGE --model MODEL --weights CLASS=W,... -o COST",
    .details = "A cell costs as much as unknown terrain, plus each class's weight times its "
               "probability, and at least 0.001. A class whose weight is inf makes a cell "
               "impassable where its probability is over a half. No-data is impassable too.",
    .example = "aerial.tif --model terrain.safetensors --weights road=-0.9,water=inf -o cost.tif",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_cost,
};
