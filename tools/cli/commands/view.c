/* bandwise view */
#include "failure.h"
#include "painting.h"
#include "preprocessing.h"
#include "reading.h"
#include "signals.h"

typedef struct view_job {
    cli_job job; /* which opens no device */
    const char *output_path, *map_path;
    picture_settings picture;
    label_settings labels;
    cli_preprocessing preprocessing;

    bw_raster cube, map;
    cli_references references;
} view_job;

static const cli_option view_options[] = {
    {"output", "PICTURE", .letter = 'o', FIELD(view_job, output_path), .required = true,
     .help = "The picture to write: .png, .jpg or .tif"},
    {"map", "MAP", FIELD(view_job, map_path), .help = "A label map or a colour mask to show"},
    {"scale", "N", FIELD(view_job, picture.options.scale), .minimum = 1,
     .maximum = BW_MAX_PICTURE_SCALE,
     .help = "Make each pixel N across (default: enough for a side of 400)"},
    {"white", "FILE", FIELD(view_job, preprocessing.white),
     .help = "With --dark, a raw capture's references, which take the lamp's colour out"},
    {"dark", "FILE", FIELD(view_job, preprocessing.dark), .help = "The dark reference"},
    {"stored-values", FIELD(view_job, job.read_options.stored_values),
     .help = "Ignore the scale and offset that the cube declares"},
    READING_OPTIONS(view_job, job.read_options),
    MEMORY_OPTION(view_job, job.context_options.memory),
    {"quiet", .letter = 'q', FIELD(view_job, job.quiet), .help = "Print nothing but errors"},
    {0},
};

static bw_status read_cube(view_job *self, const char *path, bw_error *error)
{
    TRY(bw_raster_read(path, &self->job.read_options, &self->cube, error));
    const bool may_be_map = self->labels.palette_name
                                ? self->cube.bands <= 4
                                : self->cube.bands == 1 && self->cube.metadata.class_count;
    if (may_be_map && !self->map_path) {
        self->map_path = path;
        bw_raster_release(&self->cube);
        return BW_OK;
    }
    if (self->labels.palette_name && !self->map_path) {
        return FAIL(error, BW_ERROR_ARGUMENT, "--palette has no effect without --map");
    }
    TRY(take_references(&self->job, &self->preprocessing, path, &self->references, NULL, error));
    self->picture.options.references = self->references.given;
    return BW_OK;
}

static bw_status view(view_job *self, operand_list cubes, bw_error *error)
{
    cli_job *job = &self->job;
    defer_interruption();
    TRY(job_begin(job, cubes, error));
    TRY(cubes.count ? read_cube(self, cubes.values[0], error) : BW_OK);
    if (self->map_path) {
        const bw_read_options options = with_label_settings(job->read_options, &self->labels);
        TRY(read_label_maps(&self->map_path, 1, &self->cube, self->cube.data != NULL, &options,
                            &self->map, error));
    }
    TRY(job_protect(job, self->map_path, error));
    TRY(job_protect(job, self->labels.palette_name, error));
    TRY(job_reserve(job, self->output_path, BW_OUTPUT_PICTURE, error));
    TRY(write_picture(job->outputs, self->output_path, self->cube.data ? &self->cube : NULL,
                      self->map_path ? &self->map : NULL, &self->picture.options, job->quiet,
                      error));
    TRY(flush_results(error));
    TRY(job_check_interruption(error));
    return bw_outputs_commit(job->outputs, error);
}

static bw_status run_view(int argc, char **argv, bw_error *error)
{
    view_job self = {.job = job_defaults(), .preprocessing.column_offset = -1};
    option_group groups[] = {{"Options", view_options, .settings = &self},
                             picture_options("The picture", &self.picture),
                             label_options(&self.labels),
                             {0}};
    const operand_list cubes = parse_arguments(&view_command, groups, argc, argv);
    complete_picture_options(&self.picture);
    if (!cubes.count && !self.map_path) {
        exit_with_usage_error("give a cube, --map MAP or both; see 'bandwise view --help'");
    }
    if (!self.preprocessing.white != !self.preprocessing.dark) {
        exit_with_usage_error("--white and --dark go together");
    }
    const bw_status status = view(&self, cubes, error);
    job_end(&self.job);
    release_references(&self.references);
    bw_raster_release(&self.cube);
    bw_raster_release(&self.map);
    return status;
}

const cli_command view_command = {
    .name = "view",
    .summary = "Make a picture of a cube, a map or both, with a legend",
    .usage = "[CUBE] [--map MAP] -o PICTURE",
    .details = "A cube is shown in true colour if its wavelengths allow, else in false colour. "
               "Pixels with nothing to show are chequered. A map that has a legend may be given "
               "in place of CUBE.",
    .example = "scan.hdr --map map.png --palette helicoid -o picture.png",
    .min_operands = 0,
    .max_operands = 1,
    .run = run_view,
};
