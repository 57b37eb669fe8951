#include "src/ops/nipals.h"

#include "src/ops/list.h"

/* An axis divided by this has a finite product with any finite pixel, which so shows as valid. */
enum { HEADROOM = 128 };

static int64_t row_width(const bw_pass *pass)
{
    return 2 * (int64_t)pass->cube->bands + 2;
}

static bw_status prepare_cpu(bw_step *step, bw_error *error)
{
    bw_pass *pass = (bw_pass *)step;
    BW_TRY(bw_pass_prepare_sums(pass, row_width(pass), BW_CPU_BLOCK_PIXELS, error));
    bw_macros macros = bw_cube_macros(pass->cube);
    bw_macros_set(&macros, "MOST_LANES", 16);
    bw_macros_set(&macros, "HEADROOM", HEADROOM);
    return bw_pass_cpu_kernel(pass, "pca/nipals_cpu.cl", &macros, "iterate", error);
}

static bw_status launch_cpu(bw_step *step, const bw_region *region, bw_error *error)
{
    const bw_nipals *nipals = (bw_nipals *)step;
    const bw_pass *pass = &nipals->pass;
    const bw_cube_view view = bw_cube_view_of(pass->cube, region);
    return BW_LAUNCH(step, step->kernels[0], bw_region_cpu_blocks(region), 1, error,
                     BW_CUBE_ARGUMENTS(pass->cube, region, view), BW_BUFFER(nipals->axis_buffer),
                     BW_FLOAT(nipals->shift), BW_INT(nipals->moments), BW_BUFFER(nipals->scores),
                     BW_BUFFER(pass->partials));
}

static bw_status prepare_sums(bw_step *step, bool fused, bw_error *error)
{
    bw_pass *pass = (bw_pass *)step;
    BW_TRY(bw_pass_prepare_device_sums(pass, row_width(pass), BW_MAX_STAGE_PIXELS, BW_BLOCK_PIXELS,
                                       error));
    bw_macros macros = bw_pass_spectra_macros(pass);
    bw_macros_set(&macros, "FUSED", fused);
    return bw_step_kernel(step, "pca/nipals.cl", &macros, "iterate", &step->kernels[0], error);
}

static bw_status launch_sums(bw_step *step, const bw_region *region, bw_error *error)
{
    const bw_nipals *nipals = (bw_nipals *)step;
    const bw_pass *pass = &nipals->pass;
    const bw_cube_view view = bw_cube_view_of(pass->cube, region);
    const bw_blocks blocks = bw_pass_blocks(pass, region);
    return BW_LAUNCH(step, step->kernels[0], blocks.count, bw_step_tunable(step, "GROUP"), error,
                     BW_CUBE_ARGUMENTS(pass->cube, region, view), BW_BUFFER(nipals->axis_buffer),
                     BW_FLOAT(nipals->shift), BW_BUFFER(nipals->scores), BW_BUFFER(nipals->weights),
                     BW_INT(blocks.pixels), BW_BUFFER(pass->partials));
}

static bw_status prepare_fused(bw_step *step, bw_error *error)
{
    return prepare_sums(step, true, error);
}

static bw_status prepare_separate(bw_step *step, bw_error *error)
{
    bw_nipals *nipals = (bw_nipals *)step;
    BW_TRY(prepare_sums(step, false, error));
    const int64_t room = bw_round_up(nipals->pass.max_pixels, bw_step_tunable(step, "GROUP"));
    BW_TRY(bw_plan_buffer(step->plan, room, sizeof(float), &nipals->weights, error));
    const bw_macros macros = bw_cube_macros(nipals->pass.cube);
    return bw_step_kernel(step, "pca/nipals_separate.cl", &macros, "score_pixels",
                          &step->kernels[1], error);
}

static bw_status launch_separate(bw_step *step, const bw_region *region, bw_error *error)
{
    const bw_nipals *nipals = (bw_nipals *)step;
    const bw_cube *cube = nipals->pass.cube;
    const bw_cube_view view = bw_cube_view_of(cube, region);
    const int32_t group = bw_step_tunable(step, "GROUP");
    BW_TRY(BW_LAUNCH(step, step->kernels[1], bw_divide_up(view.pixels, group), group, error,
                     BW_CUBE_ARGUMENTS(cube, region, view), BW_BUFFER(nipals->axis_buffer),
                     BW_FLOAT(nipals->shift), BW_BUFFER(nipals->scores),
                     BW_BUFFER(nipals->weights)));
    return launch_sums(step, region, error);
}

static const bw_variant variants[] = {
    {.name = "task",
     .strategy = BW_TASK,
     .runs_on = BW_CPU,
     .default_on = BW_CPU,
     .prepare = prepare_cpu,
     .launch = launch_cpu},
    {.name = "separate",
     .strategy = BW_TASK,
     .runs_on = BW_ANY,
     .prepare = prepare_separate,
     .launch = launch_separate,
     .tunables = {{"GROUP", {128, 256}}, {"STAGED", {32, BW_MAX_STAGE_PIXELS}}}},
    {.name = "fused",
     .strategy = BW_DATA,
     .runs_on = BW_ANY,
     .default_on = BW_GPU,
     .prepare = prepare_fused,
     .launch = launch_sums,
     .tunables = {{"GROUP", {128, 256}}, {"STAGED", {32, BW_MAX_STAGE_PIXELS}}}},
};

const bw_operation bw_nipals_operation = {"nipals", variants, BW_COUNT(variants), bw_pass_shape};

bw_status bw_nipals_create(bw_nipals *nipals, bw_cube *cube, bw_error *error)
{
    *nipals = (bw_nipals){0};
    bw_plan *plan = cube->source.plan;
    BW_TRY(BW_PLAN_ARRAY(plan, nipals->product, cube->bands, error));
    BW_TRY(bw_plan_mirrored_buffer(plan, 2 * (int64_t)cube->bands, sizeof(float),
                                   (void *)&nipals->axis, &nipals->axis_buffer, error));
    return bw_pass_create(&nipals->pass, cube, &bw_nipals_operation, 4 * (int64_t)cube->bands,
                          error);
}

/* The mean score of the pixels, as the kernels compute scores. */
static double mean_score(const bw_nipals *nipals, const double *mean)
{
    const bw_cube *cube = nipals->pass.cube;
    double score = -nipals->shift;
    for (int32_t band = 0; band < cube->bands; band++) {
        score += (mean[band] - cube->centre[band]) * nipals->axis[band];
    }
    return score;
}

bw_status bw_nipals_run(bw_nipals *nipals, double *axis, double *mean, bool find_mean,
                        const bw_sheet *scores, bw_error *error)
{
    bw_pass *pass = &nipals->pass;
    const bw_cube *cube = pass->cube;
    const int64_t bands = cube->bands;
    for (int64_t band = 0; band < bands; band++) {
        axis[band] = nipals->axis[band] = (float)axis[band];
        nipals->axis[bands + band] = nipals->axis[band] / HEADROOM;
    }
    nipals->shift = 0;
    nipals->shift = (float)mean_score(nipals, mean);
    nipals->moments = find_mean;
    nipals->scores = bw_sheet_buffer(pass->written[0] = scores);
    BW_TRY(bw_plan_write(pass->step.plan, nipals->axis_buffer, nipals->axis, 2 * bands,
                         sizeof(float), error));
    bw_pass_count(pass, (find_mean ? 8 : 5) * (double)bands, scores ? 4 : 0);
    BW_TRY(bw_pass_run(pass, BW_EVERY_PIXEL, error));

    nipals->count = (int64_t)pass->sums[2 * bands + 1];
    const double count = (double)bw_max(nipals->count, 1);
    if (find_mean) {
        nipals->total_variance = pass->sums[2 * bands] / count;
        for (int64_t band = 0; band < bands; band++) {
            const double offset = pass->sums[bands + band] / count;
            mean[band] = cube->centre[band] + offset;
            nipals->total_variance -= offset * offset;
        }
    }
    const double score = mean_score(nipals, mean);
    for (int64_t band = 0; band < bands; band++) {
        nipals->product[band] =
            pass->sums[band] / count - (mean[band] - cube->centre[band]) * score;
    }
    return BW_OK;
}
