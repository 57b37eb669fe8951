#include "src/hyperspectral/cluster/partition.h"

#include <math.h>

/* Two pixels may be twice as far apart, and a run of BW_RUN_PIXELS is summed in float32. */
#define MOST_SQUARED_DISTANCE 1e35

bw_cluster_options bw_cluster_defaults(void)
{
    return (bw_cluster_options){
        .method = BW_CLUSTER_HIERARCHICAL, .clusters = 24, .iterations = 50};
}

static const char *option_fault(const bw_cluster_options *options)
{
    if ((unsigned)options->method > BW_CLUSTER_KMEANS) {
        return options->method == BW_CLUSTER_AUTOENCODER
                   ? "a vote's clusters can't come from an autoencoder"
                   : "unknown clustering method";
    }
    if (options->clusters < 1 || options->clusters > BW_MAX_CLUSTERS) {
        return "the number of clusters must be from 1 to 1024";
    }
    if (options->iterations < 0) {
        return "the number of iterations must not be negative";
    }
    if (options->start && options->method != BW_CLUSTER_KMEANS) {
        return "only k-means takes centres to start from";
    }
    return NULL;
}

bw_status bw_partition_check_options(const bw_cluster_options *options, bw_error *error)
{
    const char *fault = option_fault(options);
    return fault ? BW_FAIL(error, BW_ERROR_ARGUMENT, "%s", fault) : BW_OK;
}

static bw_status keep_start(bw_partition *partition, bw_error *error)
{
    const bw_cube *cube = partition->cube;
    const int64_t count = (int64_t)partition->options.clusters * cube->bands;
    double *kept = NULL;
    BW_TRY(BW_PLAN_ARRAY(cube->source.plan, kept, count, error));
    for (int64_t i = 0; i < count; i++) {
        kept[i] =
            partition->options
                .start[i / cube->bands * cube->layout.bands + cube->band_indices[i % cube->bands]];
    }
    partition->options.start = kept;
    return BW_OK;
}

bw_status bw_partition_create(bw_partition *partition, bw_cube *cube,
                              const bw_cluster_options *options, bw_error *error)
{
    *partition = (bw_partition){.cube = cube, .options = *options};
    bw_plan *plan = cube->source.plan;
    const int64_t clusters = options->clusters;
    if (options->start) {
        BW_TRY(keep_start(partition, error));
    }
    BW_TRY(BW_PLAN_ARRAY(plan, partition->sizes, clusters, error));
    BW_TRY(BW_PLAN_ARRAY(plan, partition->centres, clusters * cube->bands, error));
    BW_TRY(bw_pack_create(&partition->pack, cube, error));
    BW_TRY(BW_PLAN_ARRAY(plan, partition->members, partition->pack.span, error));
    BW_TRY(bw_draw_create(&partition->draw, &partition->pack, error));
    BW_TRY(options->method == BW_CLUSTER_KMEANS ? bw_kmeans_create(partition, error)
                                                : bw_tree_create(partition, error));
    return BW_PLAN_ARRAY(plan, partition->cluster_of, partition->assign.sweep.size.labels, error);
}

double *bw_partition_add(bw_partition *partition, int32_t label, int64_t size)
{
    const int64_t index = partition->fit.clusters++;
    partition->cluster_of[label] = (uint16_t)(index + 1);
    partition->sizes[index] = size;
    return partition->centres + index * partition->cube->bands;
}

bw_status bw_partition_check_range(const bw_partition *partition, double squared_distance,
                                   bw_error *error)
{
    return squared_distance <= MOST_SQUARED_DISTANCE ? BW_OK
                                                     : bw_cube_refuse_range(partition->name, error);
}

bw_status bw_partition_visit(bw_partition *partition, bw_member_visitor visit, void *user,
                             bw_error *error)
{
    const bw_rectangle image = partition->cube->source.division.image;
    const int64_t height = partition->pack.span / image.columns;
    uint16_t *members = partition->members;
    for (int64_t i = 0; i < bw_tile_count(image, height, image.columns); i++) {
        const bw_rectangle rows = bw_tile(image, height, image.columns, i);
        BW_TRY(bw_pack_read_marks(&partition->pack, rows.top * rows.columns, bw_area(rows), members,
                                  NULL, error));
        for (int64_t pixel = 0; pixel < bw_area(rows); pixel++) {
            members[pixel] = partition->cluster_of[members[pixel]];
        }
        visit(user, rows, members);
    }
    return BW_OK;
}

static bw_status survey(bw_partition *partition, const double *centre, bw_error *error)
{
    BW_TRY(bw_cube_centre(partition->cube, centre, error));
    BW_TRY(bw_pack_run(&partition->pack, error));
    BW_TRY(bw_draw_survey(&partition->draw, error));
    return bw_partition_check_range(partition, partition->draw.greatest, error);
}

static bw_status divide(bw_partition *partition, bw_error *error)
{
    const bw_cube *cube = partition->cube;
    const bw_draw *draw = &partition->draw;
    /* Squares below float32's range count as 0, so the reach has a floor. */
    partition->reach = sqrt(draw->greatest) + 1e-18;
    partition->fit.valid_pixels = draw->valid_pixels;
    if (draw->valid_pixels > 0) {
        BW_TRY(partition->tree ? bw_tree_run(partition, error) : bw_kmeans_run(partition, error));
    }
    for (int64_t i = 0; i < (int64_t)partition->fit.clusters * cube->bands; i++) {
        partition->centres[i] += cube->centre[i % cube->bands];
    }
    return BW_OK;
}

/* A given start must bear the larger scale too: a dark frame may follow a bright one. */
static bool is_too_faint(const bw_partition *partition)
{
    const bw_cube *cube = partition->cube;
    const double *start = partition->options.start;
    double greatest = partition->draw.greatest;
    for (int64_t i = 0; start && i < (int64_t)partition->options.clusters * cube->bands; i++) {
        const double offset = start[i] - cube->centre[i % cube->bands];
        greatest = fmax(greatest, offset * offset);
    }
    return bw_cube_is_too_faint(cube, cube->centre, greatest);
}

static void magnify(bw_partition *partition, double factor)
{
    bw_cube *cube = partition->cube;
    bw_cube_magnify(cube, cube->centre, factor);
    for (int64_t i = 0; i < (int64_t)partition->fit.clusters * cube->bands; i++) {
        partition->centres[i] *= factor;
    }
    partition->fit.inertia *= factor * factor;
    partition->magnification *= factor;
}

bw_status bw_partition_run(bw_partition *partition, const char *name, const double *typical,
                           bw_error *error)
{
    const bw_cube *cube = partition->cube;
    partition->name = name;
    partition->magnification = 1;
    partition->fit = (bw_cluster_fit){.band_count = cube->bands,
                                      .band_indices = cube->band_indices,
                                      .sizes = partition->sizes,
                                      .centres = partition->centres};
    BW_TRY(survey(partition, typical, error));
    if (!is_too_faint(partition)) {
        return divide(partition, error);
    }
    magnify(partition, BW_MAGNIFICATION);
    bw_status status = survey(partition, cube->centre, error);
    status = status == BW_OK ? divide(partition, error) : status;
    magnify(partition, 1 / BW_MAGNIFICATION);
    return status;
}
