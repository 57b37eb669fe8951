/* Prints accuracy figures as tables, CSV or JSON, for one set of maps or several side by side. */
#ifndef BW_CLI_ACCURACY_H
#define BW_CLI_ACCURACY_H

#include "json.h"

typedef struct accuracy_format {
    bool json, csv, by_scene;
} accuracy_format;

option_group accuracy_options(accuracy_format *format);

/* After parsing. Exits on wrong usage. */
void check_accuracy_options(const accuracy_format *format);

/* Results of the same scenes against the same truth, one for each filter. */
typedef struct accuracy_list {
    const bw_accuracy *results;
    const char *const *filters; /* their names; NULL for one result that needs none */
    int32_t count;
} accuracy_list;

/* The JSON keys and the CSV's names, in the order of bw_class_metric. */
extern const char *const class_metric_keys[BW_CLASS_METRICS];

/* With `by_scene`, each scene's classes too. */
void print_accuracy_tables(accuracy_list list, bool by_scene);

void print_confusion_matrix(const bw_comparison *comparison);

void print_accuracy_csv(accuracy_list list);

json_t *accuracy_to_json(const bw_accuracy *accuracy);

/* The column after the last class holds the no-data predictions. */
static inline int64_t confusion_cell(const bw_comparison *comparison, int32_t truth,
                                     int32_t prediction)
{
    return comparison->confusion[(int64_t)truth * (comparison->class_count + 1) + prediction];
}

#endif
