/* bandwise knn */
#include "accuracy.h"
#include "failure.h"
#include "job.h"
#include "reading.h"

#include <inttypes.h>
#include <string.h>

enum { REFERENCES, QUERIES, SIDES };

typedef struct knn_job {
    cli_job job;
    const char *output_path, *neighbours_path, *distances_path, *label_paths[SIDES];
    bool json;
    bw_knn_options options;
    bw_dataset_options reading;
    bw_header_row query_header;
    option_list ignored;
    label_settings labels;

    bw_dataset sides[SIDES];
    bw_knn *plan;
    bw_knn_result result;
    bw_tally *tally;
    bw_accuracy accuracy;
} knn_job;

static const char *const metric_names[] = {"euclidean", "cosine", "manhattan", NULL};
static const char *const header_names[] = {"auto", "yes", "no", NULL};
static const char *const decimal_names[] = {"auto", "point", "comma", NULL};

static const cli_option knn_options[] = {
    {"output", "PREDICTIONS", .letter = 'o', FIELD(knn_job, output_path), .required = true,
     .help = "A row for each query as .csv or .npy, or a cube's map"},
    {"nearest", "N", .letter = 'k', FIELD(knn_job, options.k), .minimum = 1,
     .maximum = BW_KNN_MAX_K, .help = "How many neighbours vote"},
    {"metric", FIELD(knn_job, options.metric), .choices = metric_names, .help = "The distance"},
    {"labels", "FILE", FIELD(knn_job, label_paths[REFERENCES]),
     .help = "The references' labels: a cube's label map, or one for each row of a table"},
    {"query-labels", "FILE", FIELD(knn_job, label_paths[QUERIES]),
     .help = "The same for the queries, to score the predictions"},
    {"neighbours", "FILE", FIELD(knn_job, neighbours_path),
     .help = "Also write each query's neighbours, counted from 0; a table's .csv has their "
             "distances too"},
    {"distances", "FILE", FIELD(knn_job, distances_path), .help = "Also write their distances"},
    {"json", FIELD(knn_job, json), .help = "Print the scores as JSON"},
    {0},
};

static const cli_option table_options[] = {
    {"label-column", "NAME", FIELD(knn_job, reading.label_column),
     .help = "The heading or number, from 1, of the labels' column"},
    {"id-column", "NAME", FIELD(knn_job, reading.id_column),
     .help = "That of a column which identifies the rows, or none"},
    {"ignore-columns", "NAME,...", FIELD(knn_job, ignored), .help = "Columns that are no features"},
    {"header", FIELD(knn_job, reading.header), .choices = header_names,
     .help = "Whether the references start with a header"},
    {"query-header", FIELD(knn_job, query_header), .choices = header_names,
     .help = "Whether the queries do"},
    {"decimal", FIELD(knn_job, reading.decimal), .choices = decimal_names,
     .help = "The decimal mark"},
    {"match-case", FIELD(knn_job, reading.match_case),
     .help = "Labels that differ only in case are different classes"},
    {"picture-size", "ROWSxCOLUMNS", FIELD(knn_job, reading.picture_size),
     .help = "The size at which pictures are compared (default: their own if they share a small "
             "one, else 32x32)"},
    {0},
};

/* Both maps are read together, so that colour masks are numbered alike. */
static bw_status read_cubes_labels(knn_job *self, bw_error *error)
{
    const char *paths[SIDES];
    bw_raster grids[SIDES], maps[SIDES], *targets[SIDES];
    int32_t count = 0;
    for (int side = 0; side < SIDES; side++) {
        if (self->sides[side].kind == BW_DATASET_CUBE && self->label_paths[side]) {
            paths[count] = self->label_paths[side];
            grids[count] = self->sides[side].points;
            targets[count++] = &self->sides[side].labels;
        }
    }
    bw_read_options options = with_label_settings(self->job.read_options, &self->labels);
    options.role = BW_READ_LABELS;
    TRY(count ? read_label_maps(paths, count, grids, count, &options, maps, error) : BW_OK);
    for (int32_t i = 0; i < count; i++) {
        *targets[i] = maps[i];
    }
    return BW_OK;
}

static bw_status read_inputs(knn_job *self, operand_list paths, bw_error *error)
{
    bw_dataset *references = &self->sides[REFERENCES];
    bw_dataset_options options = self->reading;
    options.read = with_label_settings(self->job.read_options, &self->labels);
    options.ignored_columns = self->ignored.text;
    for (int side = 0; side < SIDES; side++) {
        TRY(job_protect(&self->job, self->label_paths[side], error));
        TRY(bw_dataset_read(paths.values[side], self->label_paths[side],
                            side == QUERIES ? references : NULL, &options, &self->sides[side],
                            error));
        options.header = self->query_header;
    }
    TRY(job_protect(&self->job, self->labels.palette_name, error));
    TRY(read_cubes_labels(self, error));
    if (!references->labels.data) {
        return FAIL(error, BW_ERROR_DATA,
                    "%s: the references have no labels; name their file with --labels",
                    paths.values[REFERENCES]);
    }
    if (self->json && !self->sides[QUERIES].labels.data) {
        return FAIL(error, BW_ERROR_DATA,
                    "%s: --json prints scores, which need labels; add --query-labels",
                    paths.values[QUERIES]);
    }
    return BW_OK;
}

/* `kind` is for a cube's results. Rows that are sent to a device are CSV. */
static bw_status reserve(knn_job *self, const char *path, bw_output_kind kind, bw_error *error)
{
    if (!path || self->sides[QUERIES].kind == BW_DATASET_CUBE || has_extension(path, ".csv")) {
        return job_reserve(&self->job, path, kind, error);
    }
    if (strncmp(path, "/dev/", strlen("/dev/")) == 0 && !strchr(path, '.')) {
        return job_reserve(&self->job, path, BW_OUTPUT_DOCUMENT, error);
    }
    const bool has_names = kind == BW_OUTPUT_MAP && self->sides[REFERENCES].has_named_labels;
    if (has_names || !(has_extension(path, ".npy") || has_extension(path, ".mat"))) {
        return FAIL(error, BW_ERROR_ARGUMENT, "%s: %s", path,
                    has_names ? "the labels are text, so write .csv"
                              : "the extension picks the format; use one of .csv, .npy, .mat");
    }
    return job_reserve(&self->job, path, kind, error);
}

static bw_status search(knn_job *self, bw_error *error)
{
    cli_job *job = &self->job;
    const bw_raster *references = &self->sides[REFERENCES].points,
                    *queries = &self->sides[QUERIES].points;
    const int64_t count = queries->rows * queries->columns;
    self->options.neighbours = self->neighbours_path || self->distances_path;
    self->options.batch = count < self->options.batch ? (int32_t)count : self->options.batch;
    TRY(bw_knn_create(job->context, references, &self->sides[REFERENCES].labels, &self->options,
                      &self->plan, error));
    TRY(bw_outputs_check_classes(job->outputs, self->output_path,
                                 bw_knn_latest_facts(self->plan)->classes, error));
    TRY(bw_knn_result_create(self->plan, queries, &self->result, error));
    for (int32_t run = 0; run < job->repeat; run++) {
        TRY(bw_knn_run(self->plan, references, queries, &self->result, error));
        TRY(job_check_interruption(error));
    }
    return BW_OK;
}

static bw_status write_results(knn_job *self, bw_error *error)
{
    bw_outputs *outputs = self->job.outputs;
    const bw_dataset *queries = &self->sides[QUERIES];
    TRY(bw_outputs_write_predictions(outputs, self->output_path, queries, &self->result, error));
    if (self->neighbours_path) {
        TRY(bw_outputs_write_neighbours(outputs, self->neighbours_path, &self->sides[REFERENCES],
                                        queries, &self->result, error));
    }
    return self->distances_path ? bw_outputs_write_distances(outputs, self->distances_path, queries,
                                                             &self->result, error)
                                : BW_OK;
}

static void summarise(knn_job *self)
{
    const bw_knn_facts *facts = bw_knn_latest_facts(self->plan);
    const bw_raster *queries = &self->sides[QUERIES].points;
    const int64_t invalid = queries->rows * queries->columns - facts->valid_queries;
    job_summarise(&self->job, self->output_path,
                  "%" PRId64
                  " queries against %d references of %d features in %d classes, k = %d, %s",
                  facts->valid_queries, facts->references, facts->features, facts->classes,
                  self->options.k, metric_names[self->options.metric]);
    for (int side = 0; side < SIDES && !self->job.quiet; side++) {
        const bw_dataset *dataset = &self->sides[side];
        if (dataset->kind != BW_DATASET_CUBE) {
            printf("%s: %s\n", PRINTABLE(dataset->points.name), PRINTABLE(dataset->remarks));
        }
    }
    const int64_t left_out = self->sides[REFERENCES].points.bands - facts->features;
    if (left_out && !self->job.quiet) {
        printf("Left out, as bad or no-data in every reference: %" PRId64 " of the features\n",
               left_out);
    }
    if (invalid && !self->job.quiet) {
        printf("No prediction, because of NaN or no-data: %" PRId64 " of the queries\n", invalid);
    }
}

static void print_error_rate(int64_t wrong, int64_t labelled)
{
    printf("Error rate %.2f%%: %" PRId64 " of %" PRId64 " labelled queries are wrong\n",
           100 * (double)wrong / (double)labelled, wrong, labelled);
}

/* For rows with more classes than a confusion matrix can hold. */
static void count_errors(const bw_raster *map, const bw_raster *truth)
{
    int64_t wrong = 0, labelled = 0;
    for (int64_t row = 0; row < truth->rows; row++) {
        const double label = bw_raster_sample(truth, row, 0, 0),
                     found = bw_raster_sample(map, row, 0, 0);
        labelled += label != BW_TABLE_NO_LABEL;
        wrong += label != BW_TABLE_NO_LABEL && (label != found || found == map->metadata.no_data);
    }
    print_error_rate(wrong, labelled);
}

static bw_status score(knn_job *self, bw_error *error)
{
    const bw_raster *truth = &self->sides[QUERIES].labels;
    const int32_t classes = self->result.map.metadata.class_count + truth->metadata.class_count;
    if (self->sides[QUERIES].kind != BW_DATASET_CUBE && !self->json &&
        classes > BW_MAX_COMPARED_CLASSES) {
        count_errors(&self->result.map, truth);
        return BW_OK;
    }
    TRY(bw_tally_create(&self->tally, error));
    bw_tally_limit_threads(self->tally, self->job.context_options.threads);
    TRY(bw_tally_add(self->tally, &(bw_scored_map){.map = &self->result.map, .truth = truth},
                     error));
    TRY(bw_tally_score(self->tally, &self->accuracy, error));
    const bw_comparison *scores = &self->accuracy.pooled;
    const double rate = (double)scores->wrong_pixels / (double)scores->pixels;
    if (self->json) {
        return print_json(
            with_key(accuracy_to_json(&self->accuracy), "error_rate", number_to_json(rate)), error);
    }
    print_error_rate(scores->wrong_pixels, scores->pixels);
    print_confusion_matrix(scores);
    return BW_OK;
}

static bw_status knn(knn_job *self, operand_list paths, bw_error *error)
{
    cli_job *job = &self->job;
    TRY(job_begin(job, paths, error));
    TRY(read_inputs(self, paths, error));
    TRY(reserve(self, self->output_path, BW_OUTPUT_MAP, error));
    TRY(reserve(self, self->neighbours_path, BW_OUTPUT_VALUES, error));
    TRY(reserve(self, self->distances_path, BW_OUTPUT_VALUES, error));
    TRY(job_start(job, error));
    TRY(search(self, error));
    TRY(write_results(self, error));
    job->quiet |= self->json;
    summarise(self);
    TRY(self->sides[QUERIES].labels.data && (self->json || !job->quiet) ? score(self, error)
                                                                        : BW_OK);
    return job_commit(job, job->report_path, error);
}

static bw_status run_knn(int argc, char **argv, bw_error *error)
{
    knn_job self = {
        .job = job_defaults(), .options = bw_knn_defaults(), .reading = bw_dataset_defaults()};
    option_group groups[] = {{"Options", knn_options, .settings = &self},
                             {"Tables and pictures", table_options, .settings = &self},
                             label_options(&self.labels),
                             job_options(&self.job),
                             {0}};
    const bw_status status = knn(&self, parse_arguments(&knn_command, groups, argc, argv), error);
    bw_knn_destroy(self.plan);
    job_end(&self.job);
    bw_accuracy_release(&self.accuracy);
    bw_tally_destroy(self.tally);
    bw_knn_result_release(&self.result);
    bw_dataset_release(&self.sides[QUERIES]);
    bw_dataset_release(&self.sides[REFERENCES]);
    return status;
}

const cli_command knn_command = {
    .name = "knn",
    .summary = "Classify rows, pixels or pictures by their nearest labelled ones",
    .usage = "REFERENCE QUERY -o PREDICTIONS",
    .details = "Each is a table (.csv or .npy) with a row for each point, a cube, or a folder with "
               "a subfolder of pictures for each class. The search is exact. If the queries have "
               "labels, it prints the error rate and a confusion matrix.",
    .example = "train.csv test.csv -k 5 -o predictions.csv",
    .min_operands = 2,
    .max_operands = 2,
    .run = run_knn,
};
