/* Where an output's misses and false alarms balance. */
#ifndef BW_TERRAIN_TRAIN_THRESHOLD_H
#define BW_TERRAIN_TRAIN_THRESHOLD_H

#include <stdbool.h>
#include <stdint.h>

/* Probability rises from -1 to the threshold and from there to 1, so each side needs some room. */
#define BW_THRESHOLD_LIMIT 0.99F

typedef struct bw_response {
    float output;
    float weight; /* how many pixels the pattern stands for */
    bool positive;
} bw_response;

/* Sorts the responses, and gives the threshold and the mean of the two rates there. False unless
 * there are both positives and negatives. */
bool bw_threshold_find(bw_response *responses, int64_t count, float *threshold, double *rate);

#endif
