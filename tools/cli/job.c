#include "job.h"

#include "failure.h"
#include "power.h"
#include "reading.h"
#include "signals.h"

#include <inttypes.h>
#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

/* The first of the common options, which `tune` lacks: it decides what runs, and how often. */
enum { RUN_OPTIONS = 4 };

static const cli_option common_options[] = {
    {"variant", "[OP=]NAME", FIELD(cli_job, variants),
     .help = "Force a kernel variant for one operation, or task, data, blas or dense wherever it "
             "exists; may be repeated"},
    {"untuned", FIELD(cli_job, untuned), .help = "Ignore what 'bandwise tune' has saved"},
    {"report", "FILE", FIELD(cli_job, report_path),
     .help = "Write the device and each stage's variant, time and energy as JSON"},
    {"repeat", "N", FIELD(cli_job, repeat), .minimum = 1, .maximum = INT32_MAX,
     .help = "Do the whole computation N times and give median times"},

    {"stored-values", FIELD(cli_job, read_options.stored_values),
     .help = "Ignore the scale and offset that a cube declares"},
    READING_OPTIONS(cli_job, read_options),
    {"device", "DEVICE", FIELD(cli_job, context_options.device),
     .help =
         "An index from 'bandwise devices', cpu, gpu, cuda, opencl or part of a name "
         "(default $BANDWISE_DEVICE, else the best GPU, else the CPU). Several, as in 0,1 or all, "
         "share the work of classify, calibrate and pca"},
    MEMORY_OPTION(cli_job, context_options.memory),
    {"tuning", "FILE", FIELD(cli_job, context_options.tuning_file),
     .help = "The file that 'bandwise tune' saves to (default $BANDWISE_TUNING, else "
             "~/.local/share/bandwise/tuning.json)"},
    {"threads", "N", FIELD(cli_job, context_options.threads), .minimum = 1, .maximum = 65536,
     .help = "The most CPU cores to use (default all)"},
    {"seed", "N", FIELD(cli_job, seed), .help = "The seed of any random choices"},
    {"quiet", .letter = 'q', FIELD(cli_job, quiet), .help = "Print nothing but errors"},
    {0},
};

cli_job job_defaults(void)
{
    cli_job job = {
        .context_options = bw_context_defaults(), .repeat = 1, .read_options = bw_read_defaults()};
    job.read_options.map = true;
    job.read_options.role = BW_READ_CUBE;
    return job;
}

option_group job_options(cli_job *job)
{
    return (option_group){"Options of every computing command", common_options, .settings = job};
}

option_group job_device_options(cli_job *job)
{
    return (option_group){"Common options", common_options + RUN_OPTIONS, .settings = job};
}

bw_status job_begin(cli_job *job, operand_list inputs, bw_error *error)
{
    job->progress = progress_start(job->quiet);
    job->read_options.memory = job->context_options.memory;
    TRY(bw_outputs_create(&job->outputs, error));
    bw_outputs_limit_threads(job->outputs, job->context_options.threads);
    job->read_options.outputs = job->outputs;
    for (int i = 0; i < inputs.count; i++) {
        TRY(bw_outputs_protect(job->outputs, inputs.values[i], error));
    }
    return job_protect(job, meter_log_of(&(bw_energy_options){0}), error);
}

bw_status job_protect(cli_job *job, const char *path, bw_error *error)
{
    return path ? bw_outputs_protect(job->outputs, path, error) : BW_OK;
}

bool is_standard_output(const char *path)
{
    struct stat file, output;
    return stat(path, &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
           file.st_dev == output.st_dev && file.st_ino == output.st_ino;
}

bool has_extension(const char *path, const char *extension)
{
    const char *dot = path ? strrchr(path, '.') : NULL;
    return dot && strcasecmp(dot, extension) == 0;
}

bw_output_kind table_kind(const char *path)
{
    return has_extension(path, ".csv") ? BW_OUTPUT_VALUES : BW_OUTPUT_DOCUMENT;
}

bw_status job_reserve(cli_job *job, const char *path, bw_output_kind kind, bw_error *error)
{
    if (!path) {
        return BW_OK;
    }
    job->quiet |= is_standard_output(path); /* the summary would corrupt that output */
    return bw_outputs_reserve(job->outputs, path, kind, error);
}

/* Linux tends to wake PoCL's threads on one core, and a short kernel ends before they are spread.
 * PoCL can pin thread i to core i, which is right only for a run that has the whole machine. */
static void pin_cpu_threads(const cli_job *job)
{
    cpu_set_t allowed;
    if (job->context_options.threads == 0 && job->context_options.local_ranks <= 1 &&
        !getenv("POCL_MAX_PTHREAD_COUNT") && !getenv("POCL_CPU_MAX_CU_COUNT") &&
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
        CPU_COUNT(&allowed) == sysconf(_SC_NPROCESSORS_CONF)) {
        setenv("POCL_AFFINITY", "1", 0);
    }
}

const bw_context_options *job_context_options(cli_job *job)
{
    pin_cpu_threads(job);
    bw_context_options *options = &job->context_options;
    options->variants = job->variants.text[0] ? job->variants.text : NULL;
    options->tuning_file = job->untuned ? "" : options->tuning_file;
    options->progress = progress_update;
    options->progress_user = &job->progress;
    return options;
}

bw_status job_open_device(cli_job *job, bw_error *error)
{
    /* One run seldom has enough short launches to repay starting a device for them. */
    if (job->repeat > 1 && !getenv("POCL_DEVICES")) {
        setenv("BANDWISE_SOLO", "1", 0);
    }
    TRY(bw_context_create(job_context_options(job), &job->context, error));
    defer_interruption();
    if (bw_context_device_count(job->context) > 1 && !job->shares_devices) {
        return FAIL(error, BW_ERROR_ARGUMENT,
                    "only classify, calibrate and pca can share their work among several devices; "
                    "give this command one with --device");
    }
    if (job->report_path) {
        TRY(bw_energy_start(NULL, &job->energy, error));
        bw_energy_measure_idle(job->energy, 0);
        bw_context_use_energy(job->context, job->energy);
    }
    return BW_OK;
}

bw_status job_start(cli_job *job, bw_error *error)
{
    TRY(job_reserve(job, job->report_path, BW_OUTPUT_DOCUMENT, error));
    return job_open_device(job, error);
}

bw_status job_place_cube(cli_job *job, bw_raster *cube, bw_error *error)
{
    if (!job->page_locked) {
        return BW_OK;
    }
    const int64_t last = (cube->rows - 1) * cube->row_stride +
                         (cube->columns - 1) * cube->column_stride +
                         (cube->bands - 1) * cube->band_stride;
    const size_t bytes = (size_t)(last + 1) * bw_sample_size(cube->type);
    bw_host_memory_release(job->context, &job->cube_memory);
    TRY(bw_host_memory_create(job->context, bytes, &job->cube_memory, error));
    cube->data = memcpy(job->cube_memory.data, cube->data, bytes);
    return BW_OK;
}

bw_status job_check_interruption(bw_error *error)
{
    return is_interrupted() ? FAIL(error, BW_CANCELLED, "cancelled") : BW_OK;
}

static const char *place_of_work(const bw_report *report)
{
    for (int32_t i = 0; i < report->stage_count; i++) {
        if (strcmp(report->stages[i].variant, "host") != 0) {
            return report->device.name;
        }
    }
    return "the host";
}

void job_summarise(cli_job *job, const char *output_path, const char *format, ...)
{
    progress_erase(&job->progress);
    if (job->quiet) {
        return;
    }
    bw_report report;
    bw_context_report(job->context, &report);
    printf("%s: ", PRINTABLE(output_path));
    va_list values;
    va_start(values, format);
    vprintf(format, values);
    va_end(values);
    printf(", %s", DURATION(report.seconds));
    if (report.runs > 1) {
        printf(" (median of %" PRId64 " runs)", report.runs);
    }
    /* PoCL finishes compiling a kernel in its first launch. */
    const bool slowed = report.programs_compiled > job->programs_compiled && report.runs < 3;
    job->programs_compiled = report.programs_compiled;
    printf(" on %s", report.share_count ? "" : PRINTABLE(place_of_work(&report)));
    for (int32_t i = 0; i < report.share_count; i++) {
        printf("%s%s (%.0f%%)", i ? " and " : "", PRINTABLE(report.shares[i].device->name),
               100 * report.shares[i].share);
    }
    puts(slowed ? ", in a first run that compiled" : "");
}

bw_status job_commit(cli_job *job, const char *report_path, bw_error *error)
{
    if (report_path) {
        bw_report report;
        bw_context_report(job->context, &report);
        TRY(bw_outputs_write_report(job->outputs, report_path, &report, error));
    }
    bw_context_reset_report(job->context);
    TRY(flush_results(error));
    TRY(job_check_interruption(error));
    return bw_outputs_commit(job->outputs, error);
}

void job_abandon(cli_job *job, const char *input_path, const bw_error *error)
{
    progress_erase(&job->progress);
    bw_outputs_discard(job->outputs);
    bw_context_reset_report(job->context);
    const bool named = strstr(error->message, input_path) != NULL;
    fprintf(stderr, "bandwise: %s%s%s\n", named ? "" : PRINTABLE(input_path), named ? "" : ": ",
            PRINTABLE(error->message));
}

void job_end(cli_job *job)
{
    progress_erase(&job->progress);
    bw_outputs_destroy(job->outputs);
    bw_host_memory_release(job->context, &job->cube_memory);
    bw_context_destroy(job->context);
    bw_energy_destroy(job->energy);
}
