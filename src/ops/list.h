/* Every device operation. NAME stands for bw_NAME_operation, defined in src/ops/NAME.c. */
#ifndef BW_OPS_LIST_H
#define BW_OPS_LIST_H

#include "host/variant.h"

#define BW_OPERATIONS(OPERATION)                                                                   \
    OPERATION(calibrate)                                                                           \
    OPERATION(means)                                                                               \
    OPERATION(covariance)                                                                          \
    OPERATION(jacobi)                                                                              \
    OPERATION(nipals)                                                                              \
    OPERATION(projection)                                                                          \
    OPERATION(svm)                                                                                 \
    OPERATION(kernel_svm)                                                                          \
    OPERATION(nearest)                                                                             \
    OPERATION(pack)                                                                                \
    OPERATION(assign)                                                                              \
    OPERATION(scatter)                                                                             \
    OPERATION(dense)                                                                               \
    OPERATION(optimizer)                                                                           \
    OPERATION(codec)                                                                               \
    OPERATION(terrain)                                                                             \
    OPERATION(terrain_gradient)                                                                    \
    OPERATION(pyramid)                                                                             \
    OPERATION(cascade)                                                                             \
    OPERATION(guide)                                                                               \
    OPERATION(knn_filter)                                                                          \
    OPERATION(gaussian)

#define BW_DECLARE_OPERATION(name) extern const bw_operation bw_##name##_operation;
BW_OPERATIONS(BW_DECLARE_OPERATION)

/* Ends with NULL. */
extern const bw_operation *const bw_operations[];

#endif
