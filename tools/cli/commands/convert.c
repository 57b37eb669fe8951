/* bandwise convert */
#include "failure.h"
#include "job.h"
#include "reading.h"
#include "signals.h"

#include <inttypes.h>
#include <string.h>

/* Each list of choices starts with the one that leaves the matter to the input or the format. */
static const char *const type_names[] = {"same",  "uint8",  "int8",  "uint16",  "int16",   "uint32",
                                         "int32", "uint64", "int64", "float32", "float64", NULL};
static const char *const interleave_names[] = {"auto", [1 + BW_BIP] = "bip", [1 + BW_BIL] = "bil",
                                               [1 + BW_BSQ] = "bsq", NULL};

typedef struct convert_job {
    const char *output_path;
    unsigned type, interleave;
    bool labels, quiet;
    label_settings label_settings;
    bw_convert_options options;
    bw_outputs *outputs;
} convert_job;

static const cli_option convert_options[] = {
    {"output", "OUT", .letter = 'o', FIELD(convert_job, output_path), .required = true,
     .help = "The file to write: .hdr, .tif, .mat, .npy, .png, .jpg or .csv"},
    {"type", FIELD(convert_job, type), .choices = type_names, .help = "The type of the samples"},
    {"round", FIELD(convert_job, options.round), .help = "Allow the nearest value that --type has"},
    {"interleave", FIELD(convert_job, interleave), .choices = interleave_names,
     .help = "The order of the samples in ENVI or GeoTIFF"},
    {"apply-scale", FIELD(convert_job, options.apply_scale),
     .help = "Write floats with the declared scale and offset applied, and NaN for no-data"},
    {"stored-values", FIELD(convert_job, options.read.stored_values),
     .help = "Leave the declared scale and offset out of the output"},
    {"labels", FIELD(convert_job, labels),
     .help = "Read IN as labels or a colour mask, and write a label map with a legend"},
    READING_OPTIONS(convert_job, options.read),
    MEMORY_OPTION(convert_job, options.read.memory),
    {"quiet", .letter = 'q', FIELD(convert_job, quiet), .help = "Print nothing but errors"},
    {0},
};

static void complete_options(convert_job *self, const char *label_option)
{
    bw_convert_options *options = &self->options;
    if (label_option && !self->labels) {
        exit_with_usage_error("--%s needs --labels", label_option);
    }
    if (options->apply_scale && (options->read.stored_values || self->labels)) {
        exit_with_usage_error("--apply-scale cannot go with --%s",
                              self->labels ? "labels" : "stored-values");
    }
    options->read = with_label_settings(options->read, &self->label_settings);
    options->read.map = true;
    if (self->labels) {
        options->read.role = BW_READ_LABELS;
        options->read.labels_variable =
            options->read.variable ? options->read.variable : options->read.labels_variable;
    }
    options->has_type = self->type > 0;
    while (options->has_type &&
           strcmp(bw_sample_type_name(options->type), type_names[self->type]) != 0) {
        options->type++;
    }
    options->has_interleave = self->interleave > 0;
    options->interleave = options->has_interleave ? self->interleave - 1 : BW_BSQ;
}

static void print_result(const char *path, const bw_conversion *result, bool summary)
{
    if (summary) {
        printf("%s: %" PRId64 " x %" PRId64 " x %" PRId64 "\n", PRINTABLE(path), result->rows,
               result->columns, result->bands);
    }
    if (*result->left_out) {
        fprintf(stderr, "bandwise: %s: this format has no place for the input's %s%s\n",
                PRINTABLE(path), result->left_out,
                result->left_scale
                    ? "; it has the stored values, and --apply-scale would scale them"
                    : "");
    }
    if (result->approximate) {
        fprintf(stderr, "bandwise: %s: JPEG changes values slightly; .png would keep them\n",
                PRINTABLE(path));
    }
}

static bw_status convert(convert_job *self, const char *input_path, bw_error *error)
{
    bw_conversion result;
    defer_interruption();
    TRY(bw_outputs_create(&self->outputs, error));
    TRY(bw_outputs_convert(self->outputs, input_path, self->output_path, &self->options, &result,
                           error));
    TRY(job_check_interruption(error));
    if (!self->quiet) {
        print_result(self->output_path, &result, !is_standard_output(self->output_path));
    }
    TRY(flush_results(error));
    return bw_outputs_commit(self->outputs, error);
}

static bw_status run_convert(int argc, char **argv, bw_error *error)
{
    convert_job self = {.options = bw_convert_defaults()};
    option_group groups[] = {
        {"Options", convert_options, .settings = &self}, label_options(&self.label_settings), {0}};
    const operand_list files = parse_arguments(&convert_command, groups, argc, argv);
    complete_options(&self, groups[1].given);
    const bw_status status = convert(&self, files.values[0], error);
    bw_outputs_destroy(self.outputs);
    return status;
}

const cli_command convert_command = {
    .name = "convert",
    .summary = "Copy a cube, a picture or a label map into another format",
    .usage = "IN -o OUT",
    .details =
        "The extension of OUT picks the format. Stored values pass unchanged, or the command "
        "fails and names one that would not. Metadata that the format can't hold is listed.",
    .example = "scene.tif -o scene.hdr --interleave bil",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_convert,
};
