/* Training patterns, as the host and the kernels see them.
 *
 * They are cut from an atlas: scaled floats in rows of BW_ATLAS_SIDE pixels, each with its channels
 * together. A convolution is a dense layer whose inputs are a window's rows, then its columns, then
 * its maps. The hidden layer's are the second's maps, then their rows and columns. */
#ifndef BW_CL_TERRAIN_TRAINING_H
#define BW_CL_TERRAIN_TRAINING_H

#ifndef KERNEL
#include <stdint.h>
#endif

#define BW_ATLAS_SIDE 96

/* So many picks in a row, from the start of a batch, must have one pose. */
#define BW_POSE_RUN 16
/* A pose is any of these. The last is done last. */
#define BW_FLIP_COLUMNS 1
#define BW_FLIP_ROWS 2
#define BW_TRANSPOSE 4
#define BW_POSES 8

typedef struct bw_pick {
    int32_t corner; /* the pattern's top left pixel in the atlas */
    int32_t pose;
    uint32_t positives[2]; /* a bit for each class whose target is +1 */
} bw_pick;

#endif
