/* bandwise faces */
#include "failure.h"
#include "job.h"
#include "json.h"
#include "pattern.h"

/* The files that each image gives rise to. */
enum { OUTPUT_PICTURE, OUTPUT_REPORT, OUTPUT_COUNT };

static const bw_output_kind output_kinds[OUTPUT_COUNT] = {BW_OUTPUT_PICTURE, BW_OUTPUT_DOCUMENT};

typedef struct faces_job {
    cli_job job;
    const char *cascade_path;
    output_set outputs;
    bw_face_options options;
    bool json;

    bw_cascade cascade;
    bw_face_detector *detector;
    json_t *results;

    /* Of the image in hand. */
    bw_raster image, picture;
    bw_face_list found;
} faces_job;

static const char *const scan_names[] = {
    [BW_SCAN_OPENCV] = "opencv", [BW_SCAN_EPIPHANY] = "epiphany", NULL};

static const cli_option faces_options[] = {
    {"cascade", "XML", FIELD(faces_job, cascade_path),
     .help = "One of OpenCV's LBP cascades (default: its frontal-face cascade, which is built in)"},
    {"scan", FIELD(faces_job, options.scan), .choices = scan_names,
     .help = "Search as OpenCV does, or with the pyramid and the 32 KB tiles of the Epiphany"},
    {"min-neighbours", "N", FIELD(faces_job, options.min_neighbours), .minimum = 0,
     .maximum = INT32_MAX,
     .help = "A face needs more than N windows; 0 lists every window (default 3, or 1 "
             "with --scan epiphany)"},
    {"min-size", "PIXELS", FIELD(faces_job, options.min_size), .minimum = 1, .maximum = INT32_MAX,
     .help = "The smallest face to look for; raising it saves the most time"},
    {"max-size", "PIXELS", FIELD(faces_job, options.max_size), .minimum = 1, .maximum = INT32_MAX,
     .help = "The largest face to look for"},
    {"json", FIELD(faces_job, json), .help = "Print JSON instead of text"},
    {"output", "PICTURE", .letter = 'o', FIELD(faces_job, outputs.patterns[OUTPUT_PICTURE]),
     .help = "Also write the image with the boxes drawn: .png, .jpg or .tif"},
    {0},
};

static const cli_option opencv_options[] = {
    {"scale", "FACTOR", FIELD(faces_job, options.scale), .minimum = BW_MIN_FACE_SCALE,
     .maximum = BW_MAX_FACE_SCALE, .help = "The step from one size of window to the next"},
    {0},
};

static operand_list parse(faces_job *self, int argc, char **argv)
{
    option_group groups[] = {{"Options", faces_options, .settings = self},
                             {"With --scan opencv", opencv_options, .settings = self},
                             job_options(&self->job),
                             {0}};
    const operand_list images = parse_arguments(&faces_command, groups, argc, argv);
    if (groups[1].given && self->options.scan == BW_SCAN_EPIPHANY) {
        exit_with_usage_error("--scale has no effect with --scan epiphany, whose sizes are fixed");
    }
    self->outputs.patterns[OUTPUT_REPORT] = self->job.report_path;
    check_patterns(self->outputs.patterns, OUTPUT_COUNT, images.count, "images");
    self->job.quiet |= self->json;
    return images;
}

static bw_status prepare(faces_job *self, operand_list images, bw_error *error)
{
    TRY(job_begin(&self->job, images, error));
    TRY(job_protect(&self->job, self->cascade_path, error));
    TRY(bw_cascade_read(self->cascade_path, &self->cascade, error));
    return reserve_outputs(&self->outputs, output_kinds, images, &self->job, error);
}

/* The device is opened for the first image that can be read. */
static bw_status open_detector(faces_job *self, bw_error *error)
{
    TRY(job_open_device(&self->job, error));
    return bw_face_detector_create(self->job.context, &self->cascade, &self->options,
                                   &self->detector, error);
}

static bw_status search(faces_job *self, bw_error *error)
{
    for (int32_t run = 0; run < self->job.repeat; run++) {
        TRY(bw_face_detector_run(self->detector, &self->image, &self->found, error));
        TRY(job_check_interruption(error));
    }
    return BW_OK;
}

static void print_faces(bw_face_list found)
{
    if (found.count > 0) {
        puts("      x       y   width  height  windows");
    }
    for (const bw_face *face = found.faces; face < found.faces + found.count; face++) {
        printf("%7d %7d %7d %7d %8d\n", face->x, face->y, face->width, face->height, face->windows);
    }
}

static json_t *faces_to_json(const char *path, bw_face_list found)
{
    json_t *faces = json_array();
    for (int32_t i = 0; i < found.count; i++) {
        const bw_face *face = &found.faces[i];
        faces = append_json(faces, json_pack("{si si si si si}", "x", face->x, "y", face->y,
                                             "width", face->width, "height", face->height,
                                             "windows", face->windows));
    }
    /* A script opens the file by this name, so it is exact wherever JSON can hold it. */
    json_t *name = json_string(path);
    return json_pack("{so so}", "file", name ? name : text_to_json(path), "faces", faces);
}

static bw_status write_results(faces_job *self, const char *path, bw_error *error)
{
    TRY(name_outputs(&self->outputs, path, error));
    if (self->outputs.patterns[OUTPUT_PICTURE]) {
        bw_raster_release(&self->picture);
        TRY(bw_faces_draw(&self->image, self->found, &self->picture, error));
        TRY(bw_outputs_write_raster(self->job.outputs, self->outputs.paths[OUTPUT_PICTURE],
                                    &self->picture, error));
    }
    job_summarise(&self->job, path, "%d face%s", self->found.count,
                  self->found.count == 1 ? "" : "s");
    if (!self->job.quiet) {
        print_faces(self->found);
    }
    if (self->json) {
        self->results = append_json(self->results, faces_to_json(path, self->found));
    }
    return job_commit(&self->job, self->outputs.paths[OUTPUT_REPORT], error);
}

/* A failure that is the image's own is left in `fault`, and doesn't stop the others. */
static bw_status take_image(faces_job *self, const char *path, bw_error *fault, bw_error *error)
{
    bw_raster_release(&self->image);
    if (bw_raster_read(path, &self->job.read_options, &self->image, fault) != BW_OK) {
        return job_check_interruption(error);
    }
    TRY(self->detector ? BW_OK : open_detector(self, error));
    const bw_status status = search(self, error);
    if (status == BW_ERROR_DATA) {
        *fault = *error;
        return BW_OK;
    }
    return status == BW_OK ? write_results(self, path, error) : status;
}

static bw_status take_images(faces_job *self, operand_list images, int *failures, bw_error *error)
{
    for (int i = 0; i < images.count; i++) {
        bw_error fault = {0};
        TRY(take_image(self, images.values[i], &fault, error));
        if (fault.status != BW_OK && images.count == 1) {
            *error = fault;
            return fault.status;
        }
        if (fault.status != BW_OK) {
            progress_erase(&self->job.progress);
            conclude(fault.status, &fault);
            ++*failures;
        }
    }
    return BW_OK;
}

static bw_status find_faces(faces_job *self, operand_list images, bw_error *error)
{
    TRY(prepare(self, images, error));
    int failures = 0;
    const bw_status status = take_images(self, images, &failures, error);
    /* What was found before a failure or an interruption is still worth having. */
    if (self->json && (status == BW_OK || json_array_size(self->results) > 0)) {
        TRY(print_json(json_incref(self->results), error));
    }
    if (status == BW_OK && failures > 0) {
        return FAIL(error, BW_ERROR_DATA, "%d of the %d images could not be searched", failures,
                    images.count);
    }
    return status;
}

static bw_status run_faces(int argc, char **argv, bw_error *error)
{
    faces_job self = {.job = job_defaults(), .options = bw_face_defaults()};
    const operand_list images = parse(&self, argc, argv);
    self.results = json_array();
    const bw_status status = find_faces(&self, images, error);
    json_decref(self.results);
    bw_face_detector_destroy(self.detector);
    job_end(&self.job);
    bw_raster_release(&self.picture);
    bw_raster_release(&self.image);
    bw_cascade_release(&self.cascade);
    return status;
}

const cli_command faces_command = {
    .name = "faces",
    .summary = "Find the faces in photographs, with one of OpenCV's LBP cascades",
    .usage = "IMAGE [IMAGE ...]",
    .details = "Boxes are in pixels from the top left of the upright image. An image that can't be "
               "read is reported, the others are searched, and the exit status is 1. With several "
               "images, each output's name needs {name} in it, which stands for the image's file "
               "name less its folder and extension.",
    .example = "photos/*.jpg --min-size 60 -o 'boxes/{name}.jpg'",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .run = run_faces,
};
