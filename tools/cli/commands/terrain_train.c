/* bandwise terrain train */
#include "failure.h"
#include "job.h"
#include "pairs.h"
#include "reading.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct terrain_train_job {
    cli_job job;
    const char *model_path, *resume_path;
    bool no_augment;
    bw_terrain_train_options options;
    label_settings labels;

    raster_pairs pairs;
    bw_terrain_model *resumed;
    bw_terrain_trainer *plan;
} terrain_train_job;

#define OWN(member) FIELD(terrain_train_job, member)

static const cli_option train_options[] = {
    {"output", "MODEL", .letter = 'o', OWN(model_path), .required = true,
     .help = "The model to write, as safetensors"},
    {"resume", "MODEL", OWN(resume_path),
     .help = "Go on from this model, with fresh labels of any of its classes or new ones"},
    {"keep", "N", OWN(options.keep), .minimum = 0, .maximum = BW_TERRAIN_MAX_KEPT,
     .help = "How many tiles of the images the model keeps, so that --resume doesn't forget them"},
    {"patterns", "N", OWN(options.patterns), .minimum = 1, .maximum = INT32_MAX,
     .help = "How many patterns to learn from (default 200 for each labelled pixel, up to a "
             "million)"},
    {"batch", "N", OWN(options.batch), .minimum = 1, .maximum = BW_TERRAIN_MAX_BATCH,
     .help = "The patterns in a step; a CPU gives each core 32"},
    {"rate", "R", OWN(options.rate), .minimum = 1e-9, .maximum = 1,
     .help = "Adam's highest learning rate (default 0.002, or 0.0005 with --resume)"},
    {"balance", "B", OWN(options.balance), .minimum = 0, .maximum = 1,
     .help = "From 0, which draws all pixels alike, to 1, which draws all classes alike"},
    {"no-augment", OWN(no_augment), .help = "Don't flip or turn the patterns"},
    {0},
};

static const char *const target_names[] = {"centre", "present", NULL};

static const cli_option network_options[] = {
    {"targets", OWN(options.targets), .choices = target_names,
     .help = "Learn the centre pixel's class, or all the classes in a pattern"},
    {"first-maps", "N", OWN(options.first_maps), .minimum = 1, .maximum = BW_TERRAIN_MAX_FIRST_MAPS,
     .help = "The maps of the first convolution"},
    {"second-maps", "N", OWN(options.second_maps), .minimum = 1,
     .maximum = BW_TERRAIN_MAX_SECOND_MAPS, .help = "The maps of the second"},
    {"hidden", "N", OWN(options.hidden), .minimum = 1, .maximum = BW_TERRAIN_MAX_HIDDEN,
     .help = "The units of the hidden layer"},
    {0},
};

static void print_fit(const bw_terrain_model *model, const bw_terrain_fit *fit)
{
    printf("Cost %.3f at first and %.3f at last; %.1f%% of the training pixels are right\n",
           fit->first_cost, fit->last_cost, 100 * fit->accuracy);
    if (fit->omitted_pixels) {
        printf("%" PRId64 " labelled pixels are no-data or found no room, and were left out\n",
               fit->omitted_pixels);
    }
    puts("Label      Pixels        Kept  Threshold  Error there  Name");
    for (int32_t i = 0; i < model->sizes.classes; i++) {
        const bw_terrain_class_fit *own = &fit->classes[i];
        const char *name = model->classes[i].name;
        printf("%5d  %10" PRId64 "  %10" PRId64 "  %9.3f  ", model->classes[i].label, own->pixels,
               own->kept_pixels, model->thresholds[i]);
        if (isnan(own->equal_error)) {
            printf("%11s", "-");
        } else {
            printf("%10.1f%%", 100 * own->equal_error);
        }
        printf("%s%s%s\n", name ? "  " : "", name ? PRINTABLE(name) : "",
               own->is_new ? "  (new)" : "");
    }
}

static bw_status read_inputs(terrain_train_job *self, operand_list paths, bw_error *error)
{
    cli_job *job = &self->job;
    TRY(job_protect(job, self->resume_path, error));
    TRY(job_protect(job, self->labels.palette_name, error));
    if (self->resume_path) {
        TRY(bw_terrain_model_read(self->resume_path, &self->resumed, error));
    }
    job->read_options.apply_alpha = true;
    const bw_read_options options = with_label_settings(job->read_options, &self->labels);
    return read_pairs(paths, &options, &self->pairs, error);
}

static bw_status train(terrain_train_job *self, operand_list paths, bw_error *error)
{
    cli_job *job = &self->job;
    TRY(job_begin(job, paths, error));
    TRY(read_inputs(self, paths, error));
    TRY(job_reserve(job, self->model_path, BW_OUTPUT_DOCUMENT, error));
    TRY(job_start(job, error));

    self->options.resume = self->resumed;
    self->options.augment = !self->no_augment;
    self->options.seed = job->seed;
    TRY(bw_terrain_trainer_create(job->context, self->pairs.scenes, self->pairs.count,
                                  &self->options, &self->plan, error));
    for (int32_t run = 0; run < job->repeat; run++) {
        TRY(bw_terrain_trainer_run(self->plan, error));
    }
    const bw_terrain_model *model = bw_terrain_trainer_model(self->plan);
    const bw_terrain_fit *fit = bw_terrain_trainer_fit(self->plan);
    TRY(bw_outputs_write_terrain_model(job->outputs, self->model_path, model, error));
    job_summarise(job, self->model_path,
                  "%d classes from %" PRId64 " patterns around %" PRId64 " pixels",
                  model->sizes.classes, fit->patterns, fit->pixels);
    if (!job->quiet) {
        print_fit(model, fit);
    }
    return job_commit(job, job->report_path, error);
}

static bw_status run_train(int argc, char **argv, bw_error *error)
{
    terrain_train_job self = {.job = job_defaults(), .options = bw_terrain_train_defaults()};
    option_group groups[] = {{"Options", train_options, .settings = &self},
                             {"A new network", network_options, .settings = &self},
                             label_options(&self.labels),
                             job_options(&self.job),
                             {0}};
    const operand_list paths = parse_arguments(&terrain_train_command, groups, argc, argv);
    if (self.resume_path && groups[1].given) {
        exit_with_usage_error("--%s has no effect with --resume, which keeps the model's",
                              groups[1].given);
    }
    const bw_status status = train(&self, paths, error);
    bw_terrain_trainer_destroy(self.plan);
    job_end(&self.job);
    bw_terrain_model_destroy(self.resumed);
    release_pairs(&self.pairs);
    return status;
}

const cli_command terrain_train_command = {
    .name = "terrain train",
    .summary = "Train a small convolutional network on labelled images",
    .usage = "IMAGE LABELS [IMAGE LABELS ...] -o MODEL",
    .details = "An image has 3 or 4 bands. In LABELS, 0 is unlabelled and every other value is a "
               "class; in a colour mask, every colour is. A few labelled pixels are enough to "
               "start. The same input, seed and device give the same model.",
    .example = "image.jpg mask.png --unlabelled 9B9B9B -o terrain.safetensors",
    .min_operands = 2,
    .max_operands = ANY_NUMBER,
    .paired_operands = true,
    .run = run_train,
};
