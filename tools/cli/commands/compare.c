/* bandwise compare */
#include "accuracy.h"
#include "failure.h"
#include "job.h"
#include "painting.h"
#include "pairs.h"
#include "pattern.h"
#include "reading.h"
#include "signals.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct compare_job {
    cli_job job; /* which opens no device */
    const char *probabilities_pattern, *picture_pattern, *band_labels_text;
    option_list groups;
    accuracy_format format;
    label_settings labels;

    int32_t band_labels[BW_MAX_COMPARED_CLASSES], band_count;
    const char **group_names; /* for each pair; NULL if there are none */
    raster_pairs pairs;
    bw_tally *tally;
    bw_accuracy accuracy;
} compare_job;

static const cli_option compare_options[] = {
    {"probabilities", "FILE", FIELD(compare_job, probabilities_pattern),
     .help = "The map's probabilities, from classify, for each class's AUC; {name} and {folder} "
             "stand for the map's"},
    {"band-labels", "LABEL,...", FIELD(compare_job, band_labels_text),
     .help = "The label of each band of the probabilities (default: the map's classes, ascending)"},
    {"groups", "NAME,...", FIELD(compare_job, groups),
     .help = "A name for each pair, such as its patient's; pairs with the same name count as one "
             "scene"},
    {"differences", "PICTURE", FIELD(compare_job, picture_pattern),
     .help = "Draw where the map differs from the truth, as .png, .jpg or .tif; {name} and "
             "{folder} stand for the map's"},
    MEMORY_OPTION(compare_job, job.context_options.memory),
    {0},
};

static void parse_band_labels(compare_job *self)
{
    if (!self->probabilities_pattern) {
        exit_with_usage_error("--band-labels has no effect without --probabilities");
    }
    for (const char *at = self->band_labels_text; at;) {
        char *end = NULL;
        const long long label = strtoll(at, &end, 10);
        bool valid = end != at && (!*end || *end == ',') && label == (int32_t)label &&
                     self->band_count < BW_MAX_COMPARED_CLASSES;
        for (int32_t i = 0; i < self->band_count; i++) {
            valid &= self->band_labels[i] != label;
        }
        if (!valid) {
            exit_with_usage_error("--band-labels takes different whole numbers, such as 1,2,4");
        }
        self->band_labels[self->band_count++] = (int32_t)label;
        at = *end ? end + 1 : NULL;
    }
}

/* As in a list of scenes, neither case nor the spaces around a name make another group. */
static bw_status parse_groups(compare_job *self, int pairs, bw_error *error)
{
    const char **names = calloc(pairs, sizeof *names);
    if (!names) {
        return FAIL_MEMORY(error);
    }
    const int32_t count = split_list(&self->groups, "groups", names, pairs);
    for (int i = 0; i < pairs; i++) {
        if (i >= count || !*names[i]) {
            exit_with_usage_error("--groups needs a name for each pair of files, %d in all", pairs);
        }
        for (int earlier = 0; earlier < i; earlier++) {
            names[i] = strcasecmp(names[earlier], names[i]) == 0 ? names[earlier] : names[i];
        }
    }
    self->group_names = names;
    return BW_OK;
}

static bw_status read_probabilities(compare_job *self, const char *map_path,
                                    bw_raster *probabilities, bw_error *error)
{
    char path[PATH_MAX];
    TRY(expand_pattern(self->probabilities_pattern, map_path, path, error));
    TRY(bw_raster_read(path, &self->job.read_options, probabilities, error));
    if (self->band_count && self->band_count != probabilities->bands) {
        return FAIL(error, BW_ERROR_DATA, "%s: it has %d bands, but --band-labels lists %d", path,
                    (int)probabilities->bands, self->band_count);
    }
    return job_protect(&self->job, path, error);
}

static bw_status add_pair(compare_job *self, int32_t pair, bw_error *error)
{
    bw_raster probabilities = {0};
    bw_scored_map scored = {.map = &self->pairs.first[pair],
                            .truth = &self->pairs.second[pair],
                            .group = self->group_names ? self->group_names[pair] : NULL,
                            .band_labels = self->band_count ? self->band_labels : NULL};
    bw_status status = BW_OK;
    if (self->probabilities_pattern) {
        scored.probabilities = &probabilities;
        status = read_probabilities(self, scored.map->name, &probabilities, error);
    }
    if (status == BW_OK) {
        status = bw_tally_add(self->tally, &scored, error);
    }
    bw_raster_release(&probabilities);
    return status;
}

static bw_status draw_differences(compare_job *self, int32_t pair, bw_error *error)
{
    const bw_raster *map = &self->pairs.first[pair];
    char path[PATH_MAX];
    TRY(expand_pattern(self->picture_pattern, map->name, path, error));
    TRY(job_reserve(&self->job, path, BW_OUTPUT_PICTURE, error));
    bw_raster differences;
    TRY(bw_compare_differences(map, &self->pairs.second[pair], &differences, error));
    const bw_picture_options options = bw_picture_defaults();
    const bw_status status =
        write_picture(self->job.outputs, path, NULL, &differences, &options, true, error);
    bw_raster_release(&differences);
    return status;
}

static bw_status print_figures(const compare_job *self, bw_error *error)
{
    const accuracy_list list = {.results = &self->accuracy, .count = 1};
    if (self->format.json) {
        return print_json(accuracy_to_json(&self->accuracy), error);
    }
    if (self->format.csv) {
        print_accuracy_csv(list);
    } else {
        print_accuracy_tables(list, self->format.by_scene);
        print_confusion_matrix(&self->accuracy.pooled);
    }
    return BW_OK;
}

static bw_status compare(compare_job *self, operand_list paths, bw_error *error)
{
    cli_job *job = &self->job;
    TRY(*self->groups.text ? parse_groups(self, paths.count / 2, error) : BW_OK);
    TRY(job_begin(job, paths, error));
    TRY(job_protect(job, self->labels.palette_name, error));
    bw_read_options options = with_label_settings(job->read_options, &self->labels);
    options.role = BW_READ_LABELS;
    TRY(read_pairs(paths, &options, &self->pairs, error));
    TRY(bw_tally_create(&self->tally, error));
    for (int32_t pair = 0; pair < self->pairs.count; pair++) {
        TRY(add_pair(self, pair, error));
    }
    TRY(bw_tally_score(self->tally, &self->accuracy, error));
    defer_interruption();
    for (int32_t pair = 0; self->picture_pattern && pair < self->pairs.count; pair++) {
        TRY(draw_differences(self, pair, error));
        TRY(job_check_interruption(error));
    }
    TRY(job->quiet ? BW_OK : print_figures(self, error));
    TRY(flush_results(error));
    return bw_outputs_commit(job->outputs, error);
}

static bw_status run_compare(int argc, char **argv, bw_error *error)
{
    compare_job self = {.job = job_defaults()};
    option_group groups[] = {{"Options", compare_options, .settings = &self},
                             accuracy_options(&self.format),
                             label_options(&self.labels),
                             {0}};
    const operand_list paths = parse_arguments(&compare_command, groups, argc, argv);
    check_accuracy_options(&self.format);
    check_patterns(&self.picture_pattern, 1, paths.count / 2, "maps");
    check_patterns(&self.probabilities_pattern, 1, paths.count / 2, "maps");
    if (self.band_labels_text) {
        parse_band_labels(&self);
    }
    const bw_status status = compare(&self, paths, error);
    job_end(&self.job);
    bw_accuracy_release(&self.accuracy);
    bw_tally_destroy(self.tally);
    release_pairs(&self.pairs);
    free(self.group_names);
    return status;
}

const cli_command compare_command = {
    .name = "compare",
    .summary = "Score class maps against the truth",
    .usage = "MAP TRUTH [MAP TRUTH ...]",
    .details = "Only pixels that the truth labels are scored, and a no-data prediction on one of "
               "them is wrong. Several pairs are scored each by itself and pooled, with intervals "
               "over them.",
    .example = "map.png truth.png",
    .min_operands = 2,
    .max_operands = ANY_NUMBER,
    .paired_operands = true,
    .run = run_compare,
};
