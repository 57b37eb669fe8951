/* bandwise autoencoder, with encode and decode */
#include "autoencoder.h"

#include "failure.h"
#include "job.h"

#include <inttypes.h>
#include <math.h>

enum { TELLING_RATIO = 10 };

typedef struct coding_job {
    cli_job job;
    const char *model_path, *output_path;
    bw_coding coding;

    bw_autoencoder *model;
    bw_raster input, result;
    bw_coder *plan;
} coding_job;

static const cli_command encode_command, decode_command;

static const cli_option coding_options[] = {
    {"model", "MODEL", .letter = 'm', FIELD(coding_job, model_path), .required = true,
     .help = "The model from 'bandwise autoencoder train'"},
    {"output", "FILE", .letter = 'o', FIELD(coding_job, output_path), .required = true,
     .help = "The raster to write"},
    PAGE_LOCKED_OPTION(coding_job),
    {0},
};

static void print_facts(const coding_job *self, const bw_coding_facts *facts)
{
    const bw_autoencoder *model = self->model;
    printf("Compression ratio %.1f to a cube of %s, or %.1f counting the decoder's weights\n",
           facts->ratio,
           bw_sample_type_name(self->coding == BW_DECODE ? self->result.type : self->input.type),
           facts->ratio_with_model);
    printf("Mean squared error%s %.4g on a scale of 0 to 1; its root is %.4g in the cube's units\n",
           self->coding == BW_DECODE ? " in training" : "", facts->error,
           sqrt(facts->error) * (model->high - model->low));
    if (facts->error > TELLING_RATIO * model->error) {
        printf(
            "The error in training was only %.4g: a model trained on this cube would do better\n",
            model->error);
    }
}

static bw_status code(coding_job *self, operand_list paths, bw_error *error)
{
    cli_job *job = &self->job;
    TRY(job_begin(job, paths, error));
    TRY(job_protect(job, self->model_path, error));
    TRY(bw_autoencoder_read(self->model_path, &self->model, error));
    TRY(bw_raster_read(paths.values[0], &job->read_options, &self->input, error));
    TRY(job_reserve(job, self->output_path, BW_OUTPUT_VALUES, error));
    TRY(job_start(job, error));
    TRY(job_place_cube(job, &self->input, error));

    const bw_coding coding =
        self->coding == BW_ENCODE && !job->quiet ? BW_ENCODE_WITH_ERROR : self->coding;
    TRY(bw_coder_create(job->context, self->model, coding, &self->input, &self->plan, error));
    TRY(bw_coder_result(self->plan, &self->input, NULL, &self->result, error));
    for (int32_t run = 0; run < job->repeat; run++) {
        TRY(bw_coder_run(self->plan, &self->input, &self->result, error));
        TRY(job_check_interruption(error));
    }
    TRY(bw_outputs_write_raster(job->outputs, self->output_path, &self->result, error));
    const bw_coding_facts *facts = bw_coder_latest_facts(self->plan);
    job_summarise(job, self->output_path,
                  "%" PRId64 " valid pixels from %" PRId64 " bands to %" PRId64,
                  facts->valid_pixels, self->input.bands, self->result.bands);
    if (!job->quiet) {
        print_facts(self, facts);
    }
    return job_commit(job, job->report_path, error);
}

static bw_status run_coding(bw_coding coding, int argc, char **argv, bw_error *error)
{
    coding_job self = {.job = job_defaults(), .coding = coding};
    option_group groups[] = {
        {"Options", coding_options, .settings = &self}, job_options(&self.job), {0}};
    const cli_command *command = coding == BW_ENCODE ? &encode_command : &decode_command;
    const bw_status status = code(&self, parse_arguments(command, groups, argc, argv), error);
    bw_coder_destroy(self.plan);
    job_end(&self.job);
    bw_raster_release(&self.result);
    bw_raster_release(&self.input);
    bw_autoencoder_destroy(self.model);
    return status;
}

static bw_status run_encode(int argc, char **argv, bw_error *error)
{
    return run_coding(BW_ENCODE, argc, argv, error);
}

static bw_status run_decode(int argc, char **argv, bw_error *error)
{
    return run_coding(BW_DECODE, argc, argv, error);
}

static const cli_command encode_command = {
    .name = "autoencoder encode",
    .summary = "Compress a cube into codes",
    .usage = "CUBE --model MODEL -o CODES",
    .details =
        "The codes are a uint16 raster with a band for each code neuron, and 0 for no-data. "
        "In .hdr, .tif or .mat they keep the georeferencing. Keep the model: nothing else "
        "can decode them. It prints the compression ratio, and "
        "the error that decoding will have. --quiet leaves that error out, which halves the work.",
    .example = "cube.hdr --model coder.safetensors -o codes.tif",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_encode,
};

static const cli_command decode_command = {
    .name = "autoencoder decode",
    .summary = "Restore a cube from its codes",
    .usage = "CODES --model MODEL -o CUBE",
    .details = "The cube is float32, in the units of the one that was encoded, with its "
               "wavelengths and georeferencing. No-data pixels and bad bands are NaN.",
    .example = "codes.tif --model coder.safetensors -o restored.hdr",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_decode,
};

static const cli_command *const subcommands[] = {&autoencoder_train_command, &encode_command,
                                                 &decode_command, NULL};

const cli_command autoencoder_command = {
    .name = "autoencoder",
    .summary = "Learn short codes for spectra, and compress cubes with them",
    .subcommands = subcommands,
};
