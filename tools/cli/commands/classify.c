/* bandwise classify */
#include "clustering.h"
#include "failure.h"
#include "job.h"
#include "painting.h"
#include "pattern.h"
#include "reading.h"
#include "scenes.h"
#include "stamp.h"
#include "world.h"

#include <inttypes.h>
#include <string.h>

/* The files that each cube gives rise to. */
enum {
    OUTPUT_MAP,
    OUTPUT_PROBABILITIES,
    OUTPUT_GUIDE,
    OUTPUT_CONFIDENCE,
    OUTPUT_DENSITY,
    OUTPUT_PICTURE,
    OUTPUT_REPORT,
    OUTPUT_COUNT
};

static const bw_output_kind output_kinds[OUTPUT_COUNT] = {
    BW_OUTPUT_MAP,     BW_OUTPUT_VALUES,  BW_OUTPUT_VALUES,  BW_OUTPUT_VALUES,
    BW_OUTPUT_PICTURE, BW_OUTPUT_PICTURE, BW_OUTPUT_DOCUMENT};

typedef struct classify_job {
    cli_job job;
    const char *model_path, *palette_name;
    output_set outputs;
    bw_classify_options options;
    cli_preprocessing preprocessing;
    cli_scenes scenes;
    picture_settings picture;
    bool mosaic, skip_done;

    bw_world world;
    uint64_t common_stamp;
    bw_model *model;
    bw_shared_guide shared_guide;
    bw_classifier *classifier;

    /* Of the cube in hand. */
    char reference_paths[2][PATH_MAX]; /* white and dark, or empty */
    uint64_t stamp;
    bw_raster cube;
    cli_references references;
    bool new_references; /* since the plan was made */
    bw_classification result;
} classify_job;

const char *const filter_names[] = {
    [BW_FILTER_KNN] = "knn", [BW_FILTER_GAUSSIAN] = "gaussian", [BW_FILTER_NONE] = "none", NULL};
static const char *const space_names[] = {
    [BW_KNN_NORMALISED] = "normalised", [BW_KNN_PIXELS] = "pixels", NULL};
static const char *const border_names[] = {
    [BW_BORDER_REPLICATE] = "replicate", [BW_BORDER_MIRROR] = "mirror", NULL};

static const cli_option classify_options[] = {
    {"model", "MODEL", .letter = 'm', FIELD(classify_job, model_path), .required = true,
     .help = "A model from 'bandwise train', or a LIBSVM model file"},
    {"output", "MAP", .letter = 'o', FIELD(classify_job, outputs.patterns[OUTPUT_MAP]),
     .required = true, .help = "The class map to write: .png, .tif, .hdr, .mat, .npy or .csv"},
    {"filter", FIELD(classify_job, options.filter), .choices = filter_names,
     .help = "The spatial filter (default: the one whose options are given, else the model's)"},
    {"probabilities", "FILE", FIELD(classify_job, outputs.patterns[OUTPUT_PROBABILITIES]),
     .help = "Also write the filtered probabilities, a band per class"},
    {"confidence", "FILE", FIELD(classify_job, outputs.patterns[OUTPUT_CONFIDENCE]),
     .help = "Also write each pixel's filtered probability of its class in the map"},
    {"min-confidence", "P", FIELD(classify_job, options.min_confidence), .minimum = 0, .maximum = 1,
     .help = "Leave a pixel unclassified if that probability is below P"},
    {"vote", FIELD(classify_job, options.vote),
     .help = "Cluster the cube, and give each cluster the most frequent class of its pixels"},
    {"density", "FILE", FIELD(classify_job, outputs.patterns[OUTPUT_DENSITY]),
     .help = "Also write a picture in which each cluster mixes the colours of its main classes"},
    {"picture", "FILE", FIELD(classify_job, outputs.patterns[OUTPUT_PICTURE]),
     .help = "Also write a picture of the map over the cube, with a legend: .png, .jpg or .tif"},
    PALETTE_OPTION(classify_job, palette_name),
    {"ignore-level", FIELD(classify_job, options.ignore_level),
     .help = "Classify a cube even if it seems to be in other units than the training data"},
    {"processed", FIELD(classify_job, options.processed),
     .help = "The cube has had the model's pre-processing, though its file doesn't say so"},
    {"skip-done", FIELD(classify_job, skip_done),
     .help = "Pass over a cube whose outputs were made from the same files and options"},
    PAGE_LOCKED_OPTION(classify_job),
    {0},
};

static const cli_option knn_options[] = {
    {"neighbours", "K", .letter = 'k', FIELD(classify_job, options.neighbours), .minimum = 1,
     .maximum = BW_MAX_NEIGHBOURS, .help = "How many pixels to average over"},
    {"lambda", "WEIGHT", FIELD(classify_job, options.lambda), .minimum = 1e-6, .maximum = 1e6,
     .help = "The weight of distance in the image against distance in the guide"},
    {"knn-space", FIELD(classify_job, options.knn_space), .choices = space_names,
     .help = "Scale the guide and the coordinates to 0..1, or use them as they are"},
    {"pca", FIELD(classify_job, options.pca), .choices = pca_method_names,
     .help = "How to find the guide, which is the first principal component"},
    {"mosaic", FIELD(classify_job, mosaic),
     .help =
         "The cubes are tiles of one image: give them one guide, so that they are filtered alike"},
    {"guide", "FILE", FIELD(classify_job, outputs.patterns[OUTPUT_GUIDE]),
     .help = "Also write the guide"},
    {0},
};

static const cli_option gaussian_options[] = {
    {"mask-size", "N", FIELD(classify_job, options.mask_size), .minimum = 1,
     .maximum = BW_MAX_MASK_SIZE, .help = "The side of the mask, an odd number"},
    {"sigma", "PIXELS", FIELD(classify_job, options.sigma), .minimum = 1e-6, .maximum = 1e6,
     .help = "The Gaussian's standard deviation"},
    {"border", FIELD(classify_job, options.border), .choices = border_names,
     .help = "Repeat the edge pixel, or reflect without repeating it"},
    {0},
};

/* An option of one filter chooses that filter, unless another has been chosen. */
static void follow_options(const option_group *group, bw_filter owner, bw_filter *chosen)
{
    if (group->given && *chosen == BW_FILTER_AUTO) {
        *chosen = owner;
    } else if (group->given && *chosen != owner) {
        exit_with_usage_error("--%s has no effect with --filter %s; it is for --filter %s",
                              group->given, filter_names[*chosen], filter_names[owner]);
    }
}

static operand_list parse(classify_job *self, int argc, char **argv)
{
    enum { GENERAL, KNN, GAUSSIAN, CLUSTERING, PICTURE };
    option_group groups[] = {
        [GENERAL] = {"Options", classify_options, .settings = self},
        [KNN] = {"With --filter knn", knn_options, .settings = self},
        [GAUSSIAN] = {"With --filter gaussian", gaussian_options, .settings = self},
        [CLUSTERING] = {"With --vote or --density", clustering_options,
                        .settings = &self->options.clustering},
        [PICTURE] = picture_options("With --picture", &self->picture),
        list_option(&self->scenes),
        preprocessing_options(&self->preprocessing),
        job_options(&self->job),
        {0},
    };
    const operand_list cubes = parse_arguments(&classify_command, groups, argc, argv);
    self->common_stamp = stamp_of_options(groups);
    follow_options(&groups[KNN], BW_FILTER_KNN, &self->options.filter);
    follow_options(&groups[GAUSSIAN], BW_FILTER_GAUSSIAN, &self->options.filter);

    self->outputs.patterns[OUTPUT_REPORT] = self->job.report_path;
    self->preprocessing.listed = self->scenes.list_path != NULL;
    self->options.steps = preprocessing_steps(&self->preprocessing);
    self->options.probabilities = self->outputs.patterns[OUTPUT_PROBABILITIES] != NULL;
    self->options.guide = self->outputs.patterns[OUTPUT_GUIDE] != NULL;
    self->options.confidence = self->outputs.patterns[OUTPUT_CONFIDENCE] != NULL;
    self->options.density = self->outputs.patterns[OUTPUT_DENSITY] != NULL;
    self->options.clustering.seed = self->job.seed;
    if (groups[CLUSTERING].given && !self->options.vote && !self->options.density) {
        exit_with_usage_error("--%s has no effect without --vote or --density",
                              groups[CLUSTERING].given);
    }
    if (groups[PICTURE].given && !self->outputs.patterns[OUTPUT_PICTURE]) {
        exit_with_usage_error("--%s has no effect without --picture", groups[PICTURE].given);
    }
    complete_picture_options(&self->picture);
    return cubes;
}

static bw_status name_files(classify_job *self, int index, bw_error *error)
{
    const char *path = self->scenes.paths.values[index];
    const cli_preprocessing own = scene_preprocessing(&self->scenes, index, self->preprocessing);
    TRY(name_outputs(&self->outputs, path, error));
    TRY(expand_pattern(own.white ? own.white : "", path, self->reference_paths[0], error));
    return expand_pattern(own.dark ? own.dark : "", path, self->reference_paths[1], error);
}

/* For the cube whose files have been named. */
static uint64_t stamp_with_cube(const classify_job *self, int index, uint64_t stamp)
{
    stamp = stamp_with_input(stamp, self->scenes.paths.values[index]);
    stamp = stamp_with_input(stamp, self->reference_paths[0]);
    return stamp_with_input(stamp, self->reference_paths[1]);
}

/* Lets go of the cube in hand, and reads this one. */
static bw_status take_cube(classify_job *self, int index, bw_error *error)
{
    const char *path = self->scenes.paths.values[index];
    const cli_preprocessing own = scene_preprocessing(&self->scenes, index, self->preprocessing);
    bw_classification_release(&self->result);
    bw_raster_release(&self->cube);
    TRY(bw_raster_read(path, &self->job.read_options, &self->cube, error));
    return take_references(&self->job, &own, path, &self->references, &self->new_references, error);
}

/* Reads the model, and checks every output's name before any work. */
static bw_status check_files(classify_job *self, operand_list cubes, bw_error *error)
{
    self->common_stamp = stamp_with_input(self->common_stamp, self->model_path);
    self->common_stamp = stamp_with_input(self->common_stamp, self->palette_name);
    TRY(bw_outputs_protect(self->job.outputs, self->model_path, error));
    TRY(bw_model_read(self->model_path, &self->model, error));
    TRY(job_protect(&self->job, self->palette_name, error));
    TRY(self->palette_name ? bw_model_apply_palette(self->model, self->palette_name, error)
                           : BW_OK);
    TRY(self->outputs.patterns[OUTPUT_PICTURE] ? bw_picture_check(&self->picture.options, error)
                                               : BW_OK);
    if (self->options.filter == BW_FILTER_AUTO) {
        self->options.filter = self->model->filter;
    }
    for (int cube = 0; cube < cubes.count; cube++) {
        TRY(name_files(self, cube, error));
        TRY(job_protect(&self->job, self->reference_paths[0], error));
        TRY(job_protect(&self->job, self->reference_paths[1], error));
        if (self->mosaic) {
            self->common_stamp = stamp_with_cube(self, cube, self->common_stamp);
        }
    }
    return reserve_outputs(&self->outputs, output_kinds, cubes, &self->job, error);
}

static bool is_up_to_date(const classify_job *self, int index, const char *output)
{
    const stamp_verdict verdict = stamp_compare(output, self->stamp);
    if (verdict == STAMP_OTHER) {
        return false;
    }
    if (self->mosaic) {
        return bw_outputs_is_newer(self->job.outputs, output, NULL);
    }
    /* Without a stamp, only the list's time shows that it may name other files now. */
    const char *inputs[] = {self->scenes.paths.values[index], self->model_path,
                            self->reference_paths[0], self->reference_paths[1],
                            verdict == STAMP_UNKNOWN ? self->scenes.list_path : NULL};
    bool newer = true;
    for (size_t i = 0; newer && i < sizeof inputs / sizeof *inputs; i++) {
        newer =
            !inputs[i] || !*inputs[i] || bw_outputs_is_newer(self->job.outputs, output, inputs[i]);
    }
    return newer;
}

/* For the cube whose files have been named, before it is read. */
static bool is_done(classify_job *self, int index)
{
    self->stamp = stamp_with_cube(self, index, self->common_stamp);
    bool done = self->skip_done;
    for (int i = 0; done && i < OUTPUT_COUNT; i++) {
        done = !self->outputs.patterns[i] || is_up_to_date(self, index, self->outputs.paths[i]);
    }
    if (done && !self->job.quiet) {
        printf("%s: done already\n", PRINTABLE(self->outputs.paths[OUTPUT_MAP]));
    }
    return done;
}

static bw_status fetch_tile(void *user, int32_t index, const bw_raster **cube,
                            bw_references *references, bw_error *error)
{
    classify_job *self = user;
    TRY(take_cube(self, index, error));
    *cube = &self->cube;
    *references = self->references.given;
    return BW_OK;
}

static bw_status share_guide(classify_job *self, operand_list cubes, bw_error *error)
{
    const bw_tiles tiles = {cubes.count, fetch_tile, self};
    TRY(bw_shared_guide_fit(self->job.context, self->model, &tiles, &self->options,
                            &self->shared_guide, error));
    self->options.shared_guide = &self->shared_guide;
    bw_context_reset_report(self->job.context);
    return BW_OK;
}

static bw_status classify_cube(classify_job *self, bw_error *error)
{
    TRY(job_place_cube(&self->job, &self->cube, error));
    if (!self->classifier || self->new_references ||
        !bw_classifier_accepts(self->classifier, &self->cube)) {
        bw_classifier_destroy(self->classifier);
        self->classifier = NULL;
        self->new_references = false;
        self->options.references = self->references.given;
        TRY(bw_classifier_create(self->job.context, self->model, &self->cube, &self->options,
                                 &self->classifier, error));
    }
    TRY(bw_classification_create(self->classifier, &self->cube, &self->result, error));
    for (int32_t run = 0; run < self->job.repeat; run++) {
        TRY(bw_classifier_run(self->classifier, &self->cube, &self->result, error));
        TRY(job_check_interruption(error));
    }
    return BW_OK;
}

static bw_status write_results(classify_job *self, bw_error *error)
{
    const bw_raster *rasters[] = {[OUTPUT_MAP] = &self->result.map,
                                  [OUTPUT_PROBABILITIES] = &self->result.probabilities,
                                  [OUTPUT_GUIDE] = &self->result.guide,
                                  [OUTPUT_CONFIDENCE] = &self->result.confidence,
                                  [OUTPUT_DENSITY] = &self->result.density};
    for (int i = 0; i < OUTPUT_PICTURE; i++) {
        if (self->outputs.patterns[i]) {
            TRY(bw_outputs_write_raster(self->job.outputs, self->outputs.paths[i], rasters[i],
                                        error));
        }
    }
    job_summarise(&self->job, self->outputs.paths[OUTPUT_MAP],
                  "%" PRId64 " x %" PRId64 " pixels, filter %s", self->cube.rows,
                  self->cube.columns, filter_names[self->options.filter]);
    const bw_calibration_summary *calibration = bw_classifier_calibration(self->classifier);
    if (calibration && !self->job.quiet) {
        print_calibration("", calibration);
    }
    if (self->options.vote && !self->job.quiet) {
        print_vote(bw_classifier_latest_vote(self->classifier));
    }
    if (self->options.min_confidence > 0 && !self->job.quiet) {
        printf("%" PRId64 " pixels have a confidence below %g, and were left unclassified\n",
               bw_classifier_doubtful_pixels(self->classifier), self->options.min_confidence);
    }
    if (self->outputs.patterns[OUTPUT_PICTURE]) {
        self->picture.options.references = self->references.given;
        TRY(write_picture(self->job.outputs, self->outputs.paths[OUTPUT_PICTURE], &self->cube,
                          &self->result.map, &self->picture.options, self->job.quiet, error));
    }
    TRY(job_commit(&self->job, self->outputs.paths[OUTPUT_REPORT], error));
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        if (self->outputs.patterns[i]) {
            stamp_write(self->outputs.paths[i], self->stamp);
        }
    }
    return BW_OK;
}

/* Under mpirun the ranks share its rows, and the first writes the results. */
static bw_status classify_one(classify_job *self, bw_error *error)
{
    const bool leads = self->world.ranks.rank == 0;
    int done = leads && is_done(self, 0);
    TRY(world_add(&self->world, &done, error));
    if (done) {
        return BW_OK;
    }
    TRY(take_cube(self, 0, error));
    TRY(world_share_cube(&self->world, &self->job, &self->cube, error));
    TRY(job_open_device(&self->job, error));
    TRY(self->mosaic ? share_guide(self, self->scenes.paths, error) : BW_OK);
    TRY(classify_cube(self, error));
    return leads ? write_results(self, error) : BW_OK;
}

static bw_status classify_listed(classify_job *self, int index, bw_error *error)
{
    TRY(job_check_interruption(error));
    TRY(name_files(self, index, error));
    if (is_done(self, index)) {
        return BW_OK;
    }
    TRY(take_cube(self, index, error));
    TRY(classify_cube(self, error));
    return write_results(self, error);
}

/* A cube that fails is reported, and the others go on. Under mpirun the ranks take them in turn. */
static bw_status classify_many(classify_job *self, operand_list cubes, bw_error *error)
{
    TRY(job_open_device(&self->job, error));
    TRY(self->mosaic ? share_guide(self, cubes, error) : BW_OK);
    /* Nothing is written yet, but a tile that changed under the shared guide must stop them all. */
    TRY(bw_outputs_commit(self->job.outputs, error));
    int failures = 0;
    for (int cube = self->world.ranks.rank; cube < cubes.count; cube += self->world.ranks.count) {
        const bw_status status = classify_listed(self, cube, error);
        if (status == BW_CANCELLED || status == BW_ERROR_ARGUMENT) {
            return status;
        }
        if (status != BW_OK) {
            job_abandon(&self->job, cubes.values[cube], error);
            failures++;
        }
    }
    TRY(world_add(&self->world, &failures, error));
    return failures ? FAIL(error, BW_ERROR_DATA,
                           "%d of %d cubes failed; mend them, and run again with --skip-done",
                           failures, cubes.count)
                    : BW_OK;
}

static bw_status classify(classify_job *self, int argc, char **argv, bw_error *error)
{
    const operand_list operands = parse(self, argc, argv);
    TRY(world_begin(&self->world, &self->job, argc, argv, error));
    TRY(scenes_begin(&self->scenes, operands, false, &self->job, error));
    const operand_list cubes = self->scenes.paths;
    check_patterns(self->outputs.patterns, OUTPUT_COUNT, cubes.count, "cubes");
    TRY(check_files(self, cubes, error));
    return cubes.count == 1 ? classify_one(self, error) : classify_many(self, cubes, error);
}

static bw_status run_classify(int argc, char **argv, bw_error *error)
{
    classify_job self = {.job = job_defaults(), .options = bw_classify_defaults()};
    self.job.shares_devices = true;
    const bw_status status =
        world_end(&self.world, &self.job, classify(&self, argc, argv, error), error);
    bw_classifier_destroy(self.classifier);
    job_end(&self.job);
    bw_classification_release(&self.result);
    bw_raster_release(&self.cube);
    release_references(&self.references);
    release_scenes(&self.scenes);
    bw_model_destroy(self.model);
    return status;
}

const cli_command classify_command = {
    .name = "classify",
    .summary = "Give every pixel of a cube a class, by an SVM and a spatial filter",
    .usage = "CUBE [CUBE ...] --model MODEL -o MAP",
    .details = "With several cubes, each output's name needs {name} in it, which stands for the "
               "cube's file name less its folder and extension. A cube that fails doesn't stop the "
               "others. "
               "Under mpirun the ranks share one cube's rows, or take several cubes in turn.",
    .example = "scans/*.hdr --model model.safetensors -o 'maps/{name}.png'",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = run_classify,
};
