/* bandwise calibrate */
#include "failure.h"
#include "json.h"
#include "preprocessing.h"

#include <inttypes.h>

typedef struct calibrate_job {
    cli_job job;
    cli_preprocessing preprocessing;
    const char *cube_path;
    bool json;

    bw_raster capture, cube;
    cli_references references;
    bw_calibrator *calibrator;
} calibrate_job;

static const cli_option calibrate_options[] = {
    {"output", "CUBE", .letter = 'o', FIELD(calibrate_job, cube_path), .required = true,
     .help = "The float32 cube to write"},
    {"json", FIELD(calibrate_job, json),
     .help = "Print the count of invalid samples and every band's clipped share as JSON"},
    {0},
};

static json_t *shares_to_json(const bw_calibration_summary *summary, bw_exposure which)
{
    json_t *array = json_array();
    for (int32_t band = 0; band < summary->bands; band++) {
        array = append_json(array, json_real(summary->clipped[which][band]));
    }
    return array;
}

static bw_status print_results(calibrate_job *self, bw_error *error)
{
    const bw_calibration_summary *summary = bw_calibrator_summary(self->calibrator);
    const bw_raster *cube = &self->cube;
    self->job.quiet |= self->json;
    job_summarise(&self->job, self->cube_path,
                  "%" PRId64 " x %" PRId64 " pixels of %" PRId64 " bands", cube->rows,
                  cube->columns, cube->bands);
    if (!self->job.quiet) {
        print_calibration("", summary);
    }
    if (!self->json) {
        return BW_OK;
    }
    // clang-format off
    return print_json(json_pack("{ss sI sI so s{so so so}}",
        "preprocessing", cube->metadata.preprocessing,
        "samples", (json_int_t)summary->samples,
        "unlit_samples", (json_int_t)summary->unlit_samples,
        "ceiling", summary->ceiling > 0 ? json_real(summary->ceiling) : json_null(),
        "clipped",
            "capture", shares_to_json(summary, BW_CAPTURE),
            "white", shares_to_json(summary, BW_WHITE),
            "dark", shares_to_json(summary, BW_DARK)), error);
    // clang-format on
}

static bw_status calibrate(calibrate_job *self, operand_list paths, bw_error *error)
{
    cli_job *job = &self->job;
    const bw_steps steps = preprocessing_steps(&self->preprocessing);
    TRY(job_begin(job, paths, error));
    TRY(bw_raster_read(paths.values[0], &job->read_options, &self->capture, error));
    TRY(take_references(job, &self->preprocessing, paths.values[0], &self->references, NULL,
                        error));
    TRY(job_reserve(job, self->cube_path, BW_OUTPUT_VALUES, error));
    TRY(job_start(job, error));

    TRY(bw_calibrator_create(job->context, &self->capture, &self->references.given, &steps,
                             &self->calibrator, error));
    TRY(bw_calibrator_result(self->calibrator, &self->capture, NULL, &self->cube, error));
    for (int32_t run = 0; run < job->repeat; run++) {
        TRY(bw_calibrator_run(self->calibrator, &self->capture, &self->cube, error));
        TRY(job_check_interruption(error));
    }
    TRY(bw_outputs_write_raster(job->outputs, self->cube_path, &self->cube, error));
    TRY(print_results(self, error));
    return job_commit(job, job->report_path, error);
}

static bw_status run_calibrate(int argc, char **argv, bw_error *error)
{
    calibrate_job self = {.job = job_defaults()};
    option_group groups[] = {{"Options", calibrate_options, .settings = &self},
                             preprocessing_options(&self.preprocessing),
                             job_options(&self.job),
                             {0}};
    self.job.shares_devices = true;
    const bw_status status =
        calibrate(&self, parse_arguments(&calibrate_command, groups, argc, argv), error);
    bw_calibrator_destroy(self.calibrator);
    job_end(&self.job);
    release_references(&self.references);
    bw_raster_release(&self.cube);
    bw_raster_release(&self.capture);
    return status;
}

const cli_command calibrate_command = {
    .name = "calibrate",
    .summary = "Turn a raw capture into reflectance, and prepare its spectra",
    .usage = "RAW --white FILE --dark FILE [--preset helicoid] -o CUBE",
    .details = "Reflectance is (raw - dark) / (white - dark). A reference with as many rows as the "
               "capture applies pixel by pixel, and any other is averaged to one row. The other "
               "steps also work without references.",
    .example = "raw --white whiteReference --dark darkReference --preset helicoid -o cube.hdr",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_calibrate,
};
