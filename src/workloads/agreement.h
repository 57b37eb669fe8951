/* Whether two results of one job agree. */
#ifndef BW_WORKLOADS_AGREEMENT_H
#define BW_WORKLOADS_AGREEMENT_H

#include "host/error.h"

#include <bandwise/raster.h>

#define BW_WRONG(error, ...) BW_FAIL(error, BW_ERROR_DATA, "wrong answer: " __VA_ARGS__)

/* At most `share` of the values may be more than `difference` apart. NaN equals only NaN. */
typedef struct bw_tolerance {
    double difference;
    bool of_range; /* the difference is a share of each band's range in the reference */
    double share;
} bw_tolerance;

/* Compares dense rasters of one shape with a plane for each band. It fails with BW_ERROR_DATA, and
 * `what` ("the scores") in the message. */
bw_status bw_check_agreement(const char *what, const bw_raster *result, const bw_raster *reference,
                             bw_tolerance tolerance, bw_error *error);

#endif
