#include "src/hyperspectral/classify/confidence.h"

#include "cl/winner.h"

#include <math.h>

int64_t bw_confidence_apply(const bw_raster *probabilities, double least, uint8_t *winners,
                            float *confidence)
{
    /* As a float, so that a probability which prints as the threshold meets it. */
    const float threshold = (float)least;
    const float *planes = probabilities->data;
    const int64_t pixels = probabilities->rows * probabilities->columns;
    int64_t doubtful = 0;
    for (int64_t i = 0; i < pixels; i++) {
        const float value =
            winners[i] == BW_NO_WINNER ? NAN : planes[winners[i] * probabilities->band_stride + i];
        if (confidence) {
            confidence[i] = value;
        }
        if (value < threshold) {
            winners[i] = BW_NO_WINNER;
            doubtful++;
        }
    }
    return doubtful;
}
