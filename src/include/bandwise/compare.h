/* Accuracy of class maps against the truth, by scene and pooled.
 *
 * Only pixels that the truth labels are scored. A no-data prediction on one of them is wrong.
 * A figure that is undefined is NaN. docs/accuracy.md has the definitions. */
#ifndef BANDWISE_COMPARE_H
#define BANDWISE_COMPARE_H

#include <bandwise/raster.h>

#define BW_MAX_COMPARED_CLASSES 1024

/* The no-data value of a table's labels, among which 0 is a class whatever the map holds. */
#define BW_TABLE_NO_LABEL INT32_MIN

/* Of one class against all the others, from 0 to 1. */
typedef enum bw_class_metric {
    BW_SENSITIVITY,
    BW_SPECIFICITY,
    BW_PRECISION,
    BW_F1,
    BW_AUC,
    BW_CLASS_METRICS
} bw_class_metric;

typedef struct bw_class_scores {
    int64_t support;   /* scored pixels that the truth gives the class; 0: absent from the truth */
    int64_t predicted; /* scored pixels that the map gives it; 0: absent from the map */
    double metrics[BW_CLASS_METRICS];
} bw_class_scores;

/* The scores of one scene, or of the pool. */
typedef struct bw_comparison {
    const char *name; /* of the scene; NULL for the pool */
    int64_t pixels;   /* scored */
    int64_t wrong_pixels;
    double overall_accuracy; /* 0 to 1 */
    double average_accuracy; /* the mean sensitivity of the truth's classes */
    double kappa;            /* Cohen's; NaN when chance alone would agree everywhere */

    int32_t class_count;
    /* Those on either side of a scored pixel of any scene, in ascending label order. */
    const bw_class *classes;
    const bw_class_scores *scores; /* one for each class */
    /* class_count rows (truth) of class_count + 1 columns (prediction; the last is no-data). */
    const int64_t *confusion;

    struct bw_arena *owned;
} bw_comparison;

/* The mean of a figure over the scenes in which it is defined, and Student's 95% interval of that
 * mean, cut to the figure's range. An interval needs two scenes. */
typedef struct bw_interval {
    int32_t scenes;
    double mean, low, high;
} bw_interval;

typedef struct bw_class_intervals {
    bw_interval metrics[BW_CLASS_METRICS];
} bw_class_intervals;

typedef struct bw_accuracy {
    bw_comparison pooled; /* which owns the memory of the whole */
    int32_t scene_count;
    const bw_comparison *scenes; /* in the order in which they were first added */
    bw_interval overall_accuracy, average_accuracy, kappa;
    const bw_class_intervals *intervals; /* one for each class */
} bw_accuracy;

typedef struct bw_scored_map {
    const bw_raster *map;
    const bw_raster *truth; /* on the map's grid, with at least one labelled pixel */
    /* Maps with the same group, such as one patient's, count as one scene of that name. NULL: the
     * map is a scene by itself, and gives it its name. */
    const char *group;
    /* For the AUC: a band for each class. Give them for all maps or for none. */
    const bw_raster *probabilities;
    /* The label of each band. NULL: those of the map's legend, else those in the map, ascending. */
    const int32_t *band_labels;
} bw_scored_map;

/* Takes maps one at a time. It keeps their counts, and the probabilities of scored pixels. */
typedef struct bw_tally bw_tally;

BW_API bw_status bw_tally_create(bw_tally **tally, bw_error *error);

/* The most CPU cores to count a large map on. 0, as at the start: all. */
BW_API void bw_tally_limit_threads(bw_tally *tally, int32_t threads);

/* The rasters may be released afterwards. A map that is refused leaves the tally as it was. */
BW_API bw_status bw_tally_add(bw_tally *tally, const bw_scored_map *scored, bw_error *error);

/* Scores what has been added so far. The result outlives the tally. */
BW_API bw_status bw_tally_score(const bw_tally *tally, bw_accuracy *accuracy, bw_error *error);

/* Accepts NULL. */
BW_API void bw_tally_destroy(bw_tally *tally);

/* Accepts NULL and a zeroed result. */
BW_API void bw_accuracy_release(bw_accuracy *accuracy);

/* The short way to the pooled scores of `pair_count` maps, each against its own truth. It
 * counts a large map on several cores, which only a tally can limit. */
BW_API bw_status bw_compare(const bw_raster *maps, const bw_raster *truths, int32_t pair_count,
                            bw_comparison *comparison, bw_error *error);

/* For the result of bw_compare(). Accepts NULL and a zeroed comparison. */
BW_API void bw_comparison_release(bw_comparison *comparison);

/* The labels of a map of differences. A pixel that the truth doesn't label is 0. */
enum { BW_DIFFERENCE_SAME = 1, BW_DIFFERENCE_OTHER_CLASS, BW_DIFFERENCE_NO_DATA };

/* Makes a label map of where two maps differ, with a legend for bw_picture_paint(). */
BW_API bw_status bw_compare_differences(const bw_raster *map, const bw_raster *truth,
                                        bw_raster *differences, bw_error *error);

#endif
