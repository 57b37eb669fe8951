/* bandwise pca */
#include "failure.h"
#include "world.h"

#include <inttypes.h>

const char *const pca_method_names[] = {
    [BW_PCA_AUTO] = "auto", [BW_PCA_JACOBI] = "jacobi", [BW_PCA_NIPALS] = "nipals", NULL};

typedef struct pca_job {
    cli_job job;
    bw_world world;
    const char *scores_path;
    bw_pca_options options;

    bw_raster cube, scores;
    bw_pca *plan;
} pca_job;

static const cli_option pca_options[] = {
    {"output", "SCORES", .letter = 'o', FIELD(pca_job, scores_path), .required = true,
     .help = "The scores to write, a float32 band per component"},
    {"components", "N", FIELD(pca_job, options.components), .minimum = 1, .maximum = BW_MAX_BANDS,
     .help = "How many components to find"},
    {"method", FIELD(pca_job, options.method), .choices = pca_method_names,
     .help = "How to find them; auto is the fastest way to the same accuracy"},
    PAGE_LOCKED_OPTION(pca_job),
    {0},
};

static void print_variances(const bw_pca_fit *fit)
{
    puts("Component      Variance     Share  Cumulative");
    const double percent = fit->total_variance > 0 ? 100 / fit->total_variance : 0;
    double cumulative = 0;
    for (int32_t i = 0; i < fit->components; i++) {
        cumulative += fit->variances[i];
        printf("%9d  %12.6g  %7.3f%%  %9.3f%%\n", i + 1, fit->variances[i],
               percent * fit->variances[i], percent * cumulative);
    }
}

static bw_status analyse(pca_job *self, operand_list paths, bw_error *error)
{
    cli_job *job = &self->job;
    TRY(job_begin(job, paths, error));
    TRY(bw_raster_read(paths.values[0], &job->read_options, &self->cube, error));
    TRY(job_reserve(job, self->scores_path, BW_OUTPUT_VALUES, error));
    TRY(world_share_cube(&self->world, job, &self->cube, error));
    TRY(job_start(job, error));
    TRY(job_place_cube(job, &self->cube, error));

    TRY(bw_pca_create(job->context, &self->cube, &self->options, &self->plan, error));
    TRY(bw_pca_scores(self->plan, &self->cube, NULL, &self->scores, error));
    for (int32_t run = 0; run < job->repeat; run++) {
        TRY(bw_pca_run(self->plan, &self->cube, &self->scores, error));
        TRY(job_check_interruption(error));
    }
    if (self->world.ranks.rank > 0) {
        return BW_OK;
    }
    TRY(bw_outputs_write_raster(job->outputs, self->scores_path, &self->scores, error));

    const bw_pca_fit *fit = bw_pca_latest_fit(self->plan);
    job_summarise(job, self->scores_path, "%" PRId64 " valid pixels of %d bands, method %s",
                  fit->valid_pixels, fit->band_count, pca_method_names[self->options.method]);
    if (!job->quiet) {
        print_variances(fit);
    }
    return job_commit(job, job->report_path, error);
}

static bw_status run_pca(int argc, char **argv, bw_error *error)
{
    pca_job self = {.job = job_defaults(), .options = bw_pca_defaults()};
    option_group groups[] = {
        {"Options", pca_options, .settings = &self}, job_options(&self.job), {0}};
    self.job.shares_devices = true;
    const operand_list paths = parse_arguments(&pca_command, groups, argc, argv);
    bw_status status = world_begin(&self.world, &self.job, argc, argv, error);
    status = world_end(&self.world, &self.job,
                       status == BW_OK ? analyse(&self, paths, error) : status, error);
    bw_pca_destroy(self.plan);
    job_end(&self.job);
    bw_raster_release(&self.scores);
    bw_raster_release(&self.cube);
    return status;
}

const cli_command pca_command = {
    .name = "pca",
    .summary = "Find a cube's principal components and write each pixel's scores",
    .usage = "CUBE -o SCORES",
    .details = "Bands are centred, not scaled, and each component's largest loading is positive. "
               "It prints each component's share of the variance.",
    .example = "cube.hdr --components 3 -o scores.npy",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_pca,
};
