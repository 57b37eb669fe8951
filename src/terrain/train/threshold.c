#include "src/terrain/train/threshold.h"

#include <math.h>
#include <stdlib.h>

static int compare_outputs(const void *left, const void *right)
{
    const float a = ((const bw_response *)left)->output, b = ((const bw_response *)right)->output;
    return (a > b) - (a < b);
}

/* It lies midway between two neighbouring outputs: in the gap, if the two kinds are apart. */
bool bw_threshold_find(bw_response *responses, int64_t count, float *threshold, double *rate)
{
    double totals[2] = {0, 0}, below[2] = {0, 0}, least_gap = INFINITY;
    qsort(responses, (size_t)count, sizeof *responses, compare_outputs);
    for (int64_t i = 0; i < count; i++) {
        totals[responses[i].positive] += responses[i].weight;
    }
    if (totals[false] == 0 || totals[true] == 0) {
        return false;
    }
    for (int64_t i = 0; i < count; i++) {
        below[responses[i].positive] += responses[i].weight;
        const float output = responses[i].output, next = responses[i + (i + 1 < count)].output;
        const double misses = below[true] / totals[true], alarms = 1 - below[false] / totals[false];
        if ((next > output || i + 1 == count) && fabs(misses - alarms) < least_gap) {
            least_gap = fabs(misses - alarms);
            *threshold = fmaxf(-BW_THRESHOLD_LIMIT, fminf((output + next) / 2, BW_THRESHOLD_LIMIT));
            *rate = (misses + alarms) / 2;
        }
    }
    return true;
}
