/* bandwise cluster */
#include "autoencoder.h"
#include "clustering.h"
#include "failure.h"
#include "job.h"

#include <inttypes.h>
#include <math.h>

typedef struct cluster_job {
    cli_job job;
    const char *map_path, *centres_path, *model_path;
    bw_cluster_options options;
    bw_autoencoder_options training;
    int32_t iterations;

    bw_autoencoder *model;
    bw_raster cube, map, centres;
    bw_clusterer *plan;
} cluster_job;

static const cli_option cluster_options[] = {
    {"output", "MAP", .letter = 'o', FIELD(cluster_job, map_path), .required = true,
     .help = "The map to write, with clusters numbered from 1"},
    {"centres", "FILE", FIELD(cluster_job, centres_path),
     .help = "Also write the centres, a row per cluster and a column per band"},
    PAGE_LOCKED_OPTION(cluster_job),
    {0},
};

static const char *const method_names[] = {[BW_CLUSTER_HIERARCHICAL] = "hierarchical",
                                           [BW_CLUSTER_KMEANS] = "kmeans",
                                           [BW_CLUSTER_AUTOENCODER] = "autoencoder",
                                           NULL};
static const char *const assignment_names[] = {
    [BW_ASSIGN_KMEANS] = "kmeans", [BW_ASSIGN_ARGMAX] = "argmax", NULL};

static const cli_option method_options[] = {
    CLUSTERS_OPTION(cluster_job, options.clusters),
    {"method", FIELD(cluster_job, options.method), .choices = method_names,
     .help = "Cluster by repeated 2-means splits, by k-means from a k-means++ start, or by the "
             "codes of an autoencoder"},
    {"iterations", "N", FIELD(cluster_job, iterations), .minimum = 0, .maximum = INT32_MAX,
     .help = "The most iterations of k-means or of each split (default 50), or the updates of an "
             "autoencoder's training"},
    {0},
};

static const cli_option code_options[] = {
    {"assign", FIELD(cluster_job, options.assign), .choices = assignment_names,
     .help = "Cluster the codes by k-means, or give the code a neuron for each cluster and take "
             "the largest"},
    {"model", "MODEL", .letter = 'm', FIELD(cluster_job, model_path),
     .help = "Use this model from 'bandwise autoencoder train' instead of training one"},
    {0},
};

static bool by_codes(const cluster_job *self)
{
    return self->options.method == BW_CLUSTER_AUTOENCODER;
}

/* A band that was left out is NaN. */
static bw_status write_centres(cluster_job *self, const bw_cluster_fit *fit, bw_error *error)
{
    const int64_t bands = by_codes(self) ? fit->band_count : self->cube.bands;
    TRY(bw_raster_create(BW_FLOAT64, fit->clusters, bands, 1, BW_BSQ, &self->centres, error));
    double *values = self->centres.data;
    for (int64_t i = 0; i < fit->clusters * bands; i++) {
        values[i] = NAN;
    }
    for (int64_t i = 0; i < (int64_t)fit->clusters * fit->band_count; i++) {
        values[i / fit->band_count * bands + fit->band_indices[i % fit->band_count]] =
            fit->centres[i];
    }
    return bw_outputs_write_raster(self->job.outputs, self->centres_path, &self->centres, error);
}

static void print_fit(const cluster_job *self, const bw_cluster_fit *fit)
{
    const int32_t wanted = self->options.clusters;
    if (by_codes(self)) {
        printf("Codes of %d, with a mean squared error of %.4g on a scale of 0 to 1\n",
               fit->band_count, fit->coding_error);
    }
    if (self->options.assign == BW_ASSIGN_KMEANS) {
        printf("Inertia %.7g; %s %d iteration%s\n", fit->inertia,
               fit->converged ? "converged within" : "stopped by the limit of", fit->iterations,
               fit->iterations == 1 ? "" : "s");
    }
    if (fit->clusters < wanted) {
        printf("The spectra divide into only %d of the %d clusters asked for\n", fit->clusters,
               wanted);
    }
    puts("Cluster      Pixels    Share");
    for (int32_t i = 0; i < fit->clusters; i++) {
        printf("%7d  %10" PRId64 "  %6.2f%%\n", i + 1, fit->sizes[i],
               100 * (double)fit->sizes[i] / (double)fit->valid_pixels);
    }
}

static bw_status cluster(cluster_job *self, operand_list paths, bw_error *error)
{
    cli_job *job = &self->job;
    self->options.seed = job->seed;
    self->options.with_coding_error = !job->quiet;
    TRY(job_begin(job, paths, error));
    TRY(job_protect(job, self->model_path, error));
    if (self->model_path) {
        TRY(bw_autoencoder_read(self->model_path, &self->model, error));
        self->options.model = self->model;
    }
    TRY(bw_raster_read(paths.values[0], &job->read_options, &self->cube, error));
    TRY(job_reserve(job, self->map_path, BW_OUTPUT_MAP, error));
    TRY(bw_outputs_check_classes(job->outputs, self->map_path, self->options.clusters, error));
    TRY(job_reserve(job, self->centres_path, BW_OUTPUT_VALUES, error));
    TRY(job_start(job, error));
    TRY(job_place_cube(job, &self->cube, error));

    TRY(bw_clusterer_create(job->context, &self->cube, &self->options, &self->plan, error));
    TRY(bw_clusterer_map(self->plan, &self->cube, NULL, &self->map, error));
    for (int32_t run = 0; run < job->repeat; run++) {
        TRY(bw_clusterer_run(self->plan, &self->cube, &self->map, error));
        TRY(job_check_interruption(error));
    }
    const bw_cluster_fit *fit = bw_clusterer_latest_fit(self->plan);
    self->map.metadata.class_count = fit->clusters;
    TRY(bw_outputs_write_raster(job->outputs, self->map_path, &self->map, error));
    if (self->centres_path) {
        TRY(write_centres(self, fit, error));
    }
    job_summarise(job, self->map_path, "%" PRId64 " valid pixels of %d bands, method %s",
                  fit->valid_pixels, by_codes(self) ? (int)self->cube.bands : fit->band_count,
                  method_names[self->options.method]);
    if (!job->quiet) {
        print_fit(self, fit);
    }
    return job_commit(job, job->report_path, error);
}

/* Each of the last two is the name of an option that was given, or NULL. */
static void settle_options(cluster_job *self, const char *for_codes, const char *for_training)
{
    if (!by_codes(self) && (for_codes || for_training)) {
        exit_with_usage_error("--%s needs --method autoencoder",
                              for_codes ? for_codes : for_training);
    }
    const bool limited = self->iterations >= 0;
    if (self->model_path && (for_training || limited)) {
        exit_with_usage_error("--%s is for training, which --model replaces",
                              limited ? "iterations" : for_training);
    }
    self->options.training = &self->training;
    if (limited) {
        *(by_codes(self) ? &self->training.iterations : &self->options.iterations) =
            self->iterations;
    }
}

static bw_status run_cluster(int argc, char **argv, bw_error *error)
{
    cluster_job self = {.job = job_defaults(),
                        .options = bw_cluster_defaults(),
                        .training = bw_autoencoder_defaults(),
                        .iterations = -1};
    enum { CODES = 2, TRAINING };
    option_group groups[] = {
        {"Options", cluster_options, .settings = &self},
        {"Clustering", method_options, .settings = &self},
        [CODES] = {"With --method autoencoder", code_options, .settings = &self},
        [TRAINING] = {"The autoencoder's training", autoencoder_options,
                      .settings = &self.training},
        job_options(&self.job),
        {0}};
    const operand_list paths = parse_arguments(&cluster_command, groups, argc, argv);
    settle_options(&self, groups[CODES].given, groups[TRAINING].given);
    const bw_status status = cluster(&self, paths, error);
    bw_clusterer_destroy(self.plan);
    job_end(&self.job);
    bw_autoencoder_destroy(self.model);
    bw_raster_release(&self.centres);
    bw_raster_release(&self.map);
    bw_raster_release(&self.cube);
    return status;
}

const cli_command cluster_command = {
    .name = "cluster",
    .summary = "Group a cube's pixels by their spectra, without labels",
    .usage = "CUBE -o MAP",
    .details = "No-data pixels get 0. It prints each cluster's size, and the inertia: the sum of "
               "the pixels' squared distances from their centres.",
    .example = "cube.hdr --clusters 12 -o clusters.png",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_cluster,
};
