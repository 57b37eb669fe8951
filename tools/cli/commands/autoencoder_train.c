/* bandwise autoencoder train */
#include "autoencoder.h"
#include "failure.h"
#include "job.h"
#include "text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct train_job {
    cli_job job;
    const char *model_path, *resume_path, *log_path;
    bw_autoencoder_options options;

    bw_raster cube;
    bw_autoencoder *resumed;
    bw_autoencoder_trainer *plan;
    bw_autoencoder_step *steps;
    int64_t step_count, step_room;
    bool steps_lost;
} train_job;

static const char *const optimizer_names[] = {
    [BW_OPTIMIZER_ADAM] = "adam", [BW_OPTIMIZER_DELTA] = "delta", NULL};

const cli_option autoencoder_options[] = {
    {"code", "N", FIELD(bw_autoencoder_options, code), .minimum = 1, .maximum = BW_MAX_CODE,
     .help = "The numbers in a pixel's code (default 10)"},
    {"hidden", "N", FIELD(bw_autoencoder_options, hidden), .minimum = 1,
     .maximum = BW_MAX_HIDDEN_NEURONS,
     .help = "The neurons on each side of the code (default two thirds of the bands)"},
    {"optimizer", FIELD(bw_autoencoder_options, optimizer), .choices = optimizer_names,
     .help = "Adam on mini-batches, or the adaptive delta rule on all training pixels at once"},
    {"sample", "FRACTION", FIELD(bw_autoencoder_options, sample), .minimum = 1e-9, .maximum = 1,
     .help = "The share of the pixels to train on (default all, up to 2^25 values and what fits in "
             "--memory)"},
    {"error", "MSE", FIELD(bw_autoencoder_options, error), .minimum = 1e-12, .maximum = 1,
     .help = "Stop once the mean squared error, on a scale of 0 to 1, is below this"},
    {"batch", "N", FIELD(bw_autoencoder_options, batch), .minimum = BW_LEAST_ADAM_BATCH,
     .maximum = BW_MAX_ADAM_BATCH, .help = "The pixels in one of Adam's updates: a power of two"},
    {"rate", "RATE", FIELD(bw_autoencoder_options, rate), .minimum = 1e-12,
     .maximum = BW_MAX_LEARNING_RATE,
     .help = "The first learning rate (default 1 / bands for Adam, 0.1 for the delta rule)"},
    {0},
};

static const cli_option train_options[] = {
    {"output", "MODEL", .letter = 'o', FIELD(train_job, model_path), .required = true,
     .help = "The model to write"},
    {"iterations", "N", FIELD(train_job, options.iterations), .minimum = 0, .maximum = INT32_MAX,
     .help = "Make exactly N updates, unless --error is reached first (default 4000, or 100000 "
             "with --error)"},
    {"resume", "MODEL", FIELD(train_job, resume_path),
     .help = "Go on training this model; give the same options as before"},
    {"log", "FILE", FIELD(train_job, log_path),
     .help = "Write each update's error and rate as CSV"},
    {0},
};

static void note_step(void *user, const bw_autoencoder_step *step)
{
    train_job *self = user;
    if (self->step_count == self->step_room) {
        const int64_t room = 2 * self->step_room + 1024;
        bw_autoencoder_step *grown = realloc(self->steps, (size_t)room * sizeof *grown);
        self->steps_lost |= !grown;
        if (!grown) {
            return;
        }
        self->steps = grown;
        self->step_room = room;
    }
    self->steps[self->step_count++] = *step;
}

static bw_status open_files(train_job *self, operand_list paths, bw_error *error)
{
    cli_job *job = &self->job;
    TRY(job_begin(job, paths, error));
    TRY(job_protect(job, self->resume_path, error));
    TRY(bw_raster_read(paths.values[0], &job->read_options, &self->cube, error));
    if (self->resume_path) {
        TRY(bw_autoencoder_read(self->resume_path, &self->resumed, error));
    }
    TRY(job_reserve(job, self->model_path, BW_OUTPUT_DOCUMENT, error));
    return job_reserve(job, self->log_path, table_kind(self->log_path), error);
}

static bw_status write_files(const train_job *self, const bw_autoencoder *model, bw_error *error)
{
    bw_outputs *outputs = self->job.outputs;
    TRY(bw_outputs_write_autoencoder(outputs, self->model_path, model, error));
    if (self->steps_lost) {
        return FAIL_MEMORY(error);
    }
    return self->log_path ? bw_outputs_write_autoencoder_log(outputs, self->log_path, self->steps,
                                                             self->step_count, error)
                          : BW_OK;
}

static bw_status run_plan(train_job *self, bw_error *error)
{
    for (int32_t run = 0; run < self->job.repeat; run++) {
        self->step_count = 0;
        TRY(bw_autoencoder_trainer_run(self->plan, &self->cube, error));
        TRY(job_check_interruption(error));
    }
    return BW_OK;
}

static bw_status save_interrupted(train_job *self, const bw_autoencoder *model, bw_error *error)
{
    TRY(write_files(self, model, error));
    TRY(bw_outputs_commit(self->job.outputs, error));
    return FAIL(error, BW_CANCELLED,
                "interrupted after %" PRId64 " updates: %s has the best weights so far, with an "
                "error of %.3g; to go on, give it to --resume and name another -o",
                model->iterations, self->model_path, model->error);
}

static void print_fit(const train_job *self, const bw_autoencoder_fit *fit)
{
    const bw_autoencoder *model = fit->model;
    const bw_autoencoder_sizes *sizes = &model->sizes;
    if (fit->restarted) {
        printf("The optimiser started afresh: the pixels, --seed, --optimizer or --batch differ "
               "from those of %s\n",
               PRINTABLE(self->resume_path));
    }
    printf("Network %d-%d-%d-%d-%d, for values from %.7g to %.7g\n", sizes->bands, sizes->hidden,
           sizes->code, sizes->hidden, sizes->bands, model->low, model->high);
    printf("Mean squared error %.4g on a scale of 0 to 1%s\n", model->error,
           self->options.error > 0 && !fit->reached ? ", which is not yet below --error" : "");
}

static bw_status train(train_job *self, operand_list paths, bw_error *error)
{
    cli_job *job = &self->job;
    TRY(open_files(self, paths, error));
    TRY(job_start(job, error));
    self->options.seed = job->seed;
    self->options.resume = self->resumed;
    self->options.log = self->log_path ? note_step : NULL;
    self->options.log_user = self;
    TRY(bw_autoencoder_trainer_create(job->context, &self->cube, &self->options, &self->plan,
                                      error));
    const bw_status status = run_plan(self, error);
    const bw_autoencoder_fit *fit = bw_autoencoder_trainer_latest_fit(self->plan);
    /* Weights that were never trained shouldn't replace an earlier file. */
    if (status == BW_CANCELLED && fit->model && fit->iterations > 0) {
        return save_interrupted(self, fit->model, error);
    }
    TRY(status);
    TRY(write_files(self, fit->model, error));
    job_summarise(job, self->model_path, "%" PRId64 " updates by %s on %" PRId64 " pixels",
                  fit->iterations, optimizer_names[self->options.optimizer], fit->pixels);
    if (!job->quiet) {
        print_fit(self, fit);
    }
    return job_commit(job, job->report_path, error);
}

static bw_status run_train(int argc, char **argv, bw_error *error)
{
    train_job self = {.job = job_defaults(), .options = bw_autoencoder_defaults()};
    option_group groups[] = {{"Options", train_options, .settings = &self},
                             {"Training", autoencoder_options, .settings = &self.options},
                             job_options(&self.job),
                             {0}};
    const bw_status status =
        train(&self, parse_arguments(&autoencoder_train_command, groups, argc, argv), error);
    bw_autoencoder_trainer_destroy(self.plan);
    job_end(&self.job);
    bw_autoencoder_destroy(self.resumed);
    bw_raster_release(&self.cube);
    free(self.steps);
    return status;
}

const cli_command autoencoder_train_command = {
    .name = "autoencoder train",
    .summary = "Learn a short code for a cube's spectra, without labels",
    .usage = "CUBE -o MODEL",
    .details =
        "The model has the best weights that training met. Ctrl-C saves it too, and --resume "
        "goes on from there.",
    .example = "cube.hdr --code 8 --sample 0.3 -o coder.safetensors",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_train,
};
