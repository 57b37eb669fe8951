/* k-means. Centre i has label i + 1. */
#include "src/hyperspectral/cluster/partition.h"

#include <string.h>

/* So many draws take about as long as measuring every pixel again. */
enum { MOST_REJECTIONS = 32 };

bw_status bw_kmeans_create(bw_partition *partition, bw_error *error)
{
    const int32_t clusters = partition->options.clusters;
    return bw_assign_create(&partition->assign, &partition->pack, false, clusters + 1, clusters,
                            error);
}

static int32_t centre_count(const bw_partition *partition)
{
    return partition->assign.sweep.view.label_count;
}

/* Visits every pixel, and sums afresh. */
static bw_status assign_all(bw_partition *partition, int32_t centres, int32_t mode, bw_error *error)
{
    bw_assign *assign = &partition->assign;
    bw_assign_select(assign, 1, centres, partition->reach);
    for (int32_t label = 1; label <= centres; label++) {
        bw_assign_call(assign, label, BW_NO_LABEL);
    }
    return bw_assign_run(assign, mode, true, error);
}

/* Leaves each pixel's squared distance from its nearest centre as its key, and surveys those. */
static bw_status measure(bw_partition *partition, int32_t centres, bw_error *error)
{
    BW_TRY(assign_all(partition, centres, BW_ASSIGN_DISTANCES, error));
    return bw_draw_survey(&partition->draw, error);
}

static bw_status place_centre(bw_partition *partition, int32_t label, bw_odds odds, bw_drawn *drawn,
                              bw_error *error)
{
    BW_TRY(bw_draw_pixel(&partition->draw, odds, bw_random_unit(&partition->random), drawn, error));
    return bw_pack_read_row(&partition->pack, drawn->pixel,
                            bw_sweep_table(&partition->assign.sweep, label), error);
}

/* k-means++ for `count` labels in ascending order, after measure(): each centre is a pixel drawn in
 * proportion to its squared distance from the nearest centre so far. It stops short when every
 * pixel lies on a centre.
 *
 * Keys are not updated for each new centre. A pixel is drawn by its old key and accepted with the
 * share of it that the newer centres have left, which gives exactly the same odds. */
static bw_status draw_centres(bw_partition *partition, const int32_t *labels, int32_t count,
                              bw_error *error)
{
    int32_t centres = centre_count(partition), placed = 0, measured = 0, rejections = 0;
    while (placed < count && partition->draw.sum > 0) {
        const int32_t label = labels[placed];
        bw_drawn drawn;
        BW_TRY(place_centre(partition, label, BW_ODDS_BY_KEY, &drawn, error));
        const double needed = drawn.key * bw_random_unit(&partition->random);
        bool accepted = true;
        for (int32_t i = measured; accepted && i < placed; i++) {
            accepted = bw_assign_separation(&partition->assign, label, labels[i]) > needed;
        }
        if (accepted) {
            placed++;
            centres = (int32_t)bw_max(centres, label);
            continue;
        }
        /* As a twin of the centre before it, it takes no pixel. */
        memcpy(bw_sweep_table(&partition->assign.sweep, label),
               bw_sweep_table(&partition->assign.sweep, labels[placed - 1]),
               (size_t)partition->pack.pitch * sizeof(float));
        if (++rejections == MOST_REJECTIONS) {
            BW_TRY(measure(partition, centres, error));
            measured = placed;
            rejections = 0;
        }
    }
    bw_assign_select(&partition->assign, 1, centres, partition->reach);
    return BW_OK;
}

static bw_status draw_start(bw_partition *partition, bw_error *error)
{
    int32_t labels[BW_MAX_CLUSTERS];
    const int32_t others = partition->options.clusters - 1;
    for (int32_t i = 0; i < others; i++) {
        labels[i] = i + 2;
    }
    bw_drawn drawn;
    bw_assign_select(&partition->assign, 1, 1, partition->reach);
    BW_TRY(place_centre(partition, 1, BW_ODDS_EVEN, &drawn, error));
    BW_TRY(measure(partition, 1, error));
    return draw_centres(partition, labels, others, error);
}

static bw_status take_start(bw_partition *partition, bw_error *error)
{
    const bw_cube *cube = partition->cube;
    const double *start = partition->options.start;
    bw_assign_select(&partition->assign, 1, partition->options.clusters, partition->reach);
    for (int32_t label = 1; label <= centre_count(partition); label++) {
        float *centre = bw_sweep_table(&partition->assign.sweep, label);
        double squares = 0;
        for (int32_t band = 0; band < cube->bands; band++) {
            const double value = *start++ * partition->magnification - cube->centre[band];
            centre[band] = (float)value;
            squares += value * value;
        }
        if (bw_partition_check_range(partition, squares, NULL) != BW_OK) {
            return BW_FAIL(
                error, BW_ERROR_ARGUMENT,
                "centre %d of the start is not finite, or is far beyond the values of %s", label,
                partition->name);
        }
    }
    return BW_OK;
}

/* Lists the labels that have no pixel, and returns how many. */
static int32_t list_empty(const bw_partition *partition, int32_t *labels)
{
    int32_t count = 0;
    for (int32_t label = 1; label <= centre_count(partition); label++) {
        if (bw_assign_size(&partition->assign, label) == 0) {
            labels[count++] = label;
        }
    }
    return count;
}

/* Draws each centre without pixels again. `settled` says that every pixel lies on a centre. */
static bw_status refill(bw_partition *partition, bool *settled, bw_error *error)
{
    int32_t empty[BW_MAX_CLUSTERS];
    BW_TRY(measure(partition, centre_count(partition), error));
    *settled = partition->draw.sum == 0;
    return draw_centres(partition, empty, list_empty(partition, empty), error);
}

static bool any_moved(const bw_partition *partition)
{
    bool moved = false;
    for (int32_t label = 1; label <= centre_count(partition); label++) {
        moved |= bw_assign_arrivals(&partition->assign, label) > 0;
    }
    return moved;
}

static bw_status iterate(bw_partition *partition, bw_error *error)
{
    bw_assign *assign = &partition->assign;
    bw_cluster_fit *fit = &partition->fit;
    const int32_t centres = centre_count(partition);
    int32_t empty[BW_MAX_CLUSTERS];
    bool has_margins = false;
    while (fit->iterations < partition->options.iterations && !fit->converged) {
        BW_TRY(has_margins ? bw_assign_run(assign, BW_ASSIGN_MARGINS, false, error)
                           : assign_all(partition, centres, BW_ASSIGN_MARGINS, error));
        fit->iterations++;
        fit->converged = !any_moved(partition);
        bw_assign_advance(assign, 1, centres);
        has_margins = list_empty(partition, empty) == 0;
        if (!has_margins) {
            BW_TRY(refill(partition, &fit->converged, error));
        }
    }
    return BW_OK;
}

bw_status bw_kmeans_run(bw_partition *partition, bw_error *error)
{
    partition->random = partition->options.seed;
    BW_TRY(partition->options.start ? take_start(partition, error) : draw_start(partition, error));
    BW_TRY(iterate(partition, error));
    BW_TRY(measure(partition, centre_count(partition), error));
    partition->fit.inertia = partition->draw.sum;
    for (int32_t label = 1; label <= centre_count(partition); label++) {
        const int64_t size = bw_assign_size(&partition->assign, label);
        const float *row = bw_sweep_table(&partition->assign.sweep, label);
        double *centre = size > 0 ? bw_partition_add(partition, label, size) : NULL;
        for (int32_t band = 0; centre && band < partition->cube->bands; band++) {
            centre[band] = row[band];
        }
    }
    return BW_OK;
}
