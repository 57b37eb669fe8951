/* The tuner's measurements as JSON: a list of devices, each with a list of bw_tuned. */
#ifndef BW_IO_TUNING_FILE_H
#define BW_IO_TUNING_FILE_H

#include "host/variant.h"

#define BW_TUNING_FORMAT_VERSION 1

/* Takes in what the context's file says of its device and of a NULL-terminated list of operations.
 * Measurements only ever save time, so whatever is missing, damaged or stale is passed over. */
void bw_tuning_load(bw_context *context, const bw_operation *const *operations);

#endif
