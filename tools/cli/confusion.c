/* The confusion matrix as text. */
#include "accuracy.h"

#include <inttypes.h>

static int widen(int width, int64_t number)
{
    const int digits = snprintf(NULL, 0, "%" PRId64, number);
    return digits > width ? digits : width;
}

/* Each column is only as wide as its own numbers, so that many classes fit a terminal. The no-data
 * column has no width when it is empty. */
static int column_width(const bw_comparison *comparison, int32_t prediction)
{
    int64_t largest = 0;
    for (int32_t truth = 0; truth < comparison->class_count; truth++) {
        const int64_t pixels = confusion_cell(comparison, truth, prediction);
        largest = pixels > largest ? pixels : largest;
    }
    if (prediction == comparison->class_count) {
        return largest ? widen(sizeof "no-data" - 1, largest) : 0;
    }
    return widen(widen(2, comparison->classes[prediction].label), largest);
}

static void print_matrix_row(const bw_comparison *comparison, int32_t truth, int label_width,
                             const int *widths)
{
    const bw_class *entry = &comparison->classes[truth];
    printf("%*d |", label_width, entry->label);
    for (int32_t prediction = 0; widths[prediction]; prediction++) {
        const int64_t pixels = confusion_cell(comparison, truth, prediction);
        if (pixels) {
            printf(" %*" PRId64, widths[prediction], pixels);
        } else {
            printf(" %*s", widths[prediction], ".");
        }
    }
    if (entry->name) {
        printf("  %s", PRINTABLE(entry->name));
    }
    putchar('\n');
}

void print_confusion_matrix(const bw_comparison *comparison)
{
    const int32_t count = comparison->class_count;
    int label_width = 0, widths[BW_MAX_COMPARED_CLASSES + 2] = {0};
    for (int32_t i = 0; i < count; i++) {
        label_width = widen(label_width, comparison->classes[i].label);
    }
    printf("\nRows are the truth and columns the prediction:\n%*s |", label_width, "");
    for (int32_t i = 0; i < count; i++) {
        widths[i] = column_width(comparison, i);
        printf(" %*d", widths[i], comparison->classes[i].label);
    }
    widths[count] = column_width(comparison, count);
    if (widths[count]) {
        printf(" %*s", widths[count], "no-data");
    }
    putchar('\n');
    for (int32_t truth = 0; truth < count; truth++) {
        print_matrix_row(comparison, truth, label_width, widths);
    }
}
