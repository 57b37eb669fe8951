/* What every kernel of a sweep shares. Pixels are counted from the launch's first. */
#include "cluster/sweep.h"

/* `table` holds TABLE_ROWS rows like the matrix's for each label of the sweep, and `rivals`,
 * which may be null, a list for each. */
#define SWEEP_PARAMETERS                                                                           \
    const __global float *restrict matrix, __global ushort *restrict labels,                       \
        __global float *restrict keys, const __global bw_rule *restrict rules,                     \
        const __global float *restrict table, const __global bw_rival *restrict rivals,            \
        __global long *restrict totals, const bw_sweep_view view
#define SWEEP_ARGUMENTS matrix, labels, keys, rules, table, rivals, totals, view

HELPER int label_of(int pixel, SWEEP_PARAMETERS)
{
    return labels[view.first_row + pixel];
}

HELPER bool is_due(int pixel, SWEEP_PARAMETERS)
{
    return keys[view.first_row + pixel] >= rules[label_of(pixel, SWEEP_ARGUMENTS)].limit;
}

HELPER const __global float *matrix_row(int pixel, SWEEP_PARAMETERS)
{
    return matrix + (long)(view.first_row + pixel) * view.pitch;
}

HELPER const __global float *table_row(int label, SWEEP_PARAMETERS)
{
    return table + (label - view.first_label) * TABLE_ROWS * view.pitch;
}

/* In this work-group's copy. */
HELPER __global long *totals_row(int label, SWEEP_PARAMETERS)
{
    const int row = group_index() % view.copies * view.label_count + label - view.first_label;
    return totals + (long)row * (view.pitch + BW_TOTAL_EXTRAS);
}
