/* Accuracy figures for people. Names end the lines, so that no name can upset the columns. */
#include "accuracy.h"

#include <inttypes.h>
#include <math.h>

enum { POOL = -1, FIGURE_WIDTH = 12, INTERVAL_WIDTH = 22 };

static const char *const metric_titles[BW_CLASS_METRICS] = {"Sensitivity", "Specificity",
                                                            "Precision", "F1", "AUC"};

static const bw_comparison *scene_of(const bw_accuracy *accuracy, int32_t scene)
{
    return scene == POOL ? &accuracy->pooled : &accuracy->scenes[scene];
}

/* Only a perfect figure reads 100, and only a hopeless one 0. */
static double percent(double share)
{
    const double value = 100 * share;
    return share > 0 && share < 1 ? fmin(fmax(value, 0.1), 99.9) : value;
}

static void print_share(double share)
{
    if (isnan(share)) {
        printf("%*s", FIGURE_WIDTH, "-");
    } else {
        printf("%*.1f%%", FIGURE_WIDTH - 1, percent(share));
    }
}

static void print_interval(const bw_interval *interval)
{
    char text[TEXT_SIZE] = "-";
    if (interval->scenes > 1) {
        snprintf(text, sizeof text, "%.1f (%.1f to %.1f)", percent(interval->mean),
                 percent(interval->low), percent(interval->high));
    } else if (interval->scenes == 1) {
        snprintf(text, sizeof text, "%.1f (one scene)", percent(interval->mean));
    }
    printf(" %*s", INTERVAL_WIDTH, text);
}

/* Starts a row with its filter, or with `result` < 0 a heading. */
static void print_filter(accuracy_list list, int32_t result)
{
    if (list.filters) {
        printf("%-9s", result < 0 ? "Filter" : list.filters[result]);
    }
}

static void print_class(const bw_class *entry)
{
    printf("%d%s%s", entry->label, entry->name ? " " : "",
           entry->name ? PRINTABLE(entry->name) : "");
}

static void end_class_row(const bw_class *entry)
{
    fputs("  ", stdout);
    print_class(entry);
    putchar('\n');
}

/* Filters may predict different classes that the truth lacks, so their lists are merged. This steps
 * to the next pair of a class and a result that has it, starting from a zeroed place. */
typedef struct class_place {
    bool started;
    int32_t result, index;
} class_place;

static bool next_class(accuracy_list list, class_place *place)
{
    const int64_t after =
        place->started
            ? (int64_t)list.results[place->result].pooled.classes[place->index].label * list.count +
                  place->result
            : INT64_MIN;
    int64_t best = INT64_MAX;
    for (int32_t result = 0; result < list.count; result++) {
        const bw_comparison *pooled = &list.results[result].pooled;
        for (int32_t i = 0; i < pooled->class_count; i++) {
            const int64_t rank = (int64_t)pooled->classes[i].label * list.count + result;
            if (rank > after && rank < best) {
                best = rank;
                *place = (class_place){true, result, i};
            }
        }
    }
    return best != INT64_MAX;
}

/* The AUC is the last metric, and is left out if no class has one. */
static int count_metrics(accuracy_list list)
{
    for (class_place place = {0}; next_class(list, &place);) {
        if (!isnan(list.results[place.result].pooled.scores[place.index].metrics[BW_AUC])) {
            return BW_CLASS_METRICS;
        }
    }
    return BW_AUC;
}

static void print_classes(accuracy_list list, int32_t scene, int metrics)
{
    print_filter(list, -1);
    printf("%9s", "Support");
    for (int metric = 0; metric < metrics; metric++) {
        printf("%*s", FIGURE_WIDTH, metric_titles[metric]);
    }
    puts("  Class");
    for (class_place place = {0}; next_class(list, &place);) {
        const bw_comparison *comparison = scene_of(&list.results[place.result], scene);
        const bw_class_scores *scores = &comparison->scores[place.index];
        if (scores->support || scores->predicted) {
            print_filter(list, place.result);
            printf("%9" PRId64, scores->support);
            for (int metric = 0; metric < metrics; metric++) {
                print_share(scores->metrics[metric]);
            }
            end_class_row(&comparison->classes[place.index]);
        }
    }
}

static void print_summary(const bw_comparison *comparison)
{
    printf("Wrong pixels      %" PRId64 " of %" PRId64 "\n", comparison->wrong_pixels,
           comparison->pixels);
    printf("Overall accuracy  %.2f%%\n", 100 * comparison->overall_accuracy);
    printf("Average accuracy  %.2f%%\n", 100 * comparison->average_accuracy);
    if (isnan(comparison->kappa)) {
        puts("Kappa             undefined, since chance alone would agree everywhere");
    } else {
        printf("Kappa             %.4f\n", comparison->kappa);
    }
}

/* A row for each filter, for the pool and the first `scenes` scenes. */
static void print_scenes(accuracy_list list, int32_t scenes)
{
    print_filter(list, -1);
    printf("%9s%*s%*s%*s  Scene\n", "Pixels", FIGURE_WIDTH, "Overall", FIGURE_WIDTH, "Average",
           FIGURE_WIDTH, "Kappa");
    for (int32_t scene = POOL; scene < scenes; scene++) {
        for (int32_t result = 0; result < list.count; result++) {
            const bw_comparison *comparison = scene_of(&list.results[result], scene);
            print_filter(list, result);
            printf("%9" PRId64, comparison->pixels);
            print_share(comparison->overall_accuracy);
            print_share(comparison->average_accuracy);
            if (isnan(comparison->kappa)) {
                printf("%*s", FIGURE_WIDTH, "-");
            } else {
                printf("%*.3f", FIGURE_WIDTH, comparison->kappa);
            }
            printf("  %s\n", comparison->name ? PRINTABLE(comparison->name) : "(pooled)");
        }
    }
}

static void print_intervals(accuracy_list list, int metrics)
{
    puts("\nMeans over scenes in per cent, with Student's 95% intervals:");
    print_filter(list, -1);
    printf(" %*s %*s %*s\n", INTERVAL_WIDTH, "Overall", INTERVAL_WIDTH, "Average", INTERVAL_WIDTH,
           "Kappa");
    for (int32_t result = 0; result < list.count; result++) {
        print_filter(list, result);
        print_interval(&list.results[result].overall_accuracy);
        print_interval(&list.results[result].average_accuracy);
        print_interval(&list.results[result].kappa);
        putchar('\n');
    }
    putchar('\n');
    print_filter(list, -1);
    for (int metric = 0; metric < metrics; metric++) {
        printf(" %*s", INTERVAL_WIDTH, metric_titles[metric]);
    }
    puts("  Class");
    for (class_place place = {0}; next_class(list, &place);) {
        const bw_accuracy *accuracy = &list.results[place.result];
        print_filter(list, place.result);
        for (int metric = 0; metric < metrics; metric++) {
            print_interval(&accuracy->intervals[place.index].metrics[metric]);
        }
        end_class_row(&accuracy->pooled.classes[place.index]);
    }
}

static bool is_missed(const bw_comparison *comparison, int32_t index)
{
    return comparison->scores[index].metrics[BW_SENSITIVITY] == 0;
}

static void begin_warning(accuracy_list list, class_place place, const char *kind)
{
    printf("%s%s%s: class ", kind, list.filters ? " with filter " : "",
           list.filters ? list.filters[place.result] : "");
    print_class(&list.results[place.result].pooled.classes[place.index]);
}

static void warn_of_class(accuracy_list list, class_place place)
{
    const bw_accuracy *accuracy = &list.results[place.result];
    const bw_class_scores *scores = &accuracy->pooled.scores[place.index];
    if (!scores->support) {
        begin_warning(list, place, "Absent from the truth");
        printf(", which the map gives to %" PRId64 " of the scored pixels\n", scores->predicted);
        return;
    }
    if (is_missed(&accuracy->pooled, place.index)) {
        begin_warning(list, place, "MISSED");
        printf(", with 0 of %" PRId64 " found%s\n", scores->support,
               scores->predicted ? "" : "; it is absent from the map's scored pixels");
        return;
    }
    bool begun = false;
    for (int32_t scene = 0; scene < accuracy->scene_count; scene++) {
        if (is_missed(&accuracy->scenes[scene], place.index)) {
            if (!begun) {
                begin_warning(list, place, "MISSED");
            }
            printf(", %s %s", begun ? "or in" : "with no pixel found in",
                   PRINTABLE(accuracy->scenes[scene].name));
            begun = true;
        }
    }
    fputs(begun ? "\n" : "", stdout);
}

/* Names the classes that were missed entirely, or are absent from either side. */
static void print_warnings(accuracy_list list)
{
    for (class_place place = {0}; next_class(list, &place);) {
        warn_of_class(list, place);
    }
    for (int32_t result = 0; result < list.count; result++) {
        const bw_comparison *pooled = &list.results[result].pooled;
        int64_t no_data = 0;
        for (int32_t i = 0; i < pooled->class_count; i++) {
            no_data += confusion_cell(pooled, i, pooled->class_count);
        }
        if (no_data) {
            printf("No-data predictions%s%s, counted as wrong: %" PRId64 "\n",
                   list.filters ? " with filter " : "", list.filters ? list.filters[result] : "",
                   no_data);
        }
    }
}

void print_accuracy_tables(accuracy_list list, bool by_scene)
{
    const int32_t scenes = list.results->scene_count > 1 ? list.results->scene_count : 0;
    const int metrics = count_metrics(list);
    if (list.filters) {
        print_scenes(list, scenes);
    } else {
        print_summary(&list.results->pooled);
    }
    print_warnings(list);
    puts(scenes ? "\nAll scenes pooled:" : "");
    print_classes(list, POOL, metrics);
    if (scenes && !list.filters) {
        putchar('\n');
        print_scenes(list, scenes);
    }
    if (scenes) {
        print_intervals(list, metrics);
    }
    for (int32_t scene = 0; by_scene && scene < scenes; scene++) {
        printf("\n%s:\n", PRINTABLE(list.results->scenes[scene].name));
        print_classes(list, scene, metrics);
    }
}
