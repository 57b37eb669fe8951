/* What every computing command shares: the common options, the device and the output files.
 *
 * A command begins a job, reads its inputs and reserves its outputs, and only then opens the
 * device, so that most mistakes cost no time. It commits what it wrote, and always ends the job. */
#ifndef BW_CLI_JOB_H
#define BW_CLI_JOB_H

#include "options.h"
#include "progress.h"

typedef struct cli_job {
    bw_context_options context_options;
    option_list variants;
    bool untuned;
    const char *report_path;
    int32_t repeat;
    uint64_t seed;
    bool quiet, page_locked;
    bool shares_devices; /* set by a command that can use several at once */
    bw_read_options read_options;

    bw_outputs *outputs;
    bw_context *context;
    bw_energy *energy; /* only for a report */
    bw_host_memory cube_memory;
    progress_display progress;
    int32_t programs_compiled; /* as of the latest summary */
} cli_job;

cli_job job_defaults(void);
option_group job_options(cli_job *job);

/* The same without those that say what to run and how often. */
option_group job_device_options(cli_job *job);

/* Protects the operands from being replaced by an output. */
bw_status job_begin(cli_job *job, operand_list inputs, bw_error *error);

/* Protects another input, unless `path` is NULL. */
bw_status job_protect(cli_job *job, const char *path, bw_error *error);

bool is_standard_output(const char *path);

/* In any case, such as ".csv". False for NULL. */
bool has_extension(const char *path, const char *extension);

/* How to reserve a file that is CSV whatever its name. */
bw_output_kind table_kind(const char *path);

/* Reserves an output, unless `path` is NULL. */
bw_status job_reserve(cli_job *job, const char *path, bw_output_kind kind, bw_error *error);

/* For a command that has the library open its devices. Call it before any is opened. */
const bw_context_options *job_context_options(cli_job *job);

bw_status job_open_device(cli_job *job, bw_error *error);

/* For a command with one report: reserves that, and opens the device. */
bw_status job_start(cli_job *job, bw_error *error);

/* A row for the table of a command that calls job_place_cube(), whose `type` has a cli_job `job`.
 */
// clang-format off
#define PAGE_LOCKED_OPTION(type)                                                                   \
    {"page-locked", FIELD(type, job.page_locked),                                                  \
     .help = "First copy the cube into page-locked memory, to time a GPU's fastest uploads"}
// clang-format on

/* With --page-locked, points the cube at a copy that lasts until the next call or the job's end. */
bw_status job_place_cube(cli_job *job, bw_raster *cube, bw_error *error);

/* Fails once a signal has come. Check after each run: a short one may never report progress. */
bw_status job_check_interruption(bw_error *error);

/* Prints "OUTPUT: WHAT, TIME on DEVICE", unless the job is quiet. */
void job_summarise(cli_job *job, const char *output_path, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Writes the report, unless `report_path` is NULL, and gives the outputs their names. Call it after
 * printing the results: if they were lost, no file is left either. */
bw_status job_commit(cli_job *job, const char *report_path, bw_error *error);

/* For a command that goes on to other inputs: prints why this one failed, naming it if the message
 * doesn't, and removes what was written for it. */
void job_abandon(cli_job *job, const char *input_path, const bw_error *error);

/* Removes what was not committed and closes the device. Destroy plans first. */
void job_end(cli_job *job);

#endif
