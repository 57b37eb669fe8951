/* Finding devices across the back ends, and choosing one. */
#ifndef BW_HOST_DEVICES_H
#define BW_HOST_DEVICES_H

#include "host/backend.h"

typedef struct bw_found_device {
    const bw_backend *backend;
    int32_t ordinal; /* within its back end */
    bw_device_info info;
} bw_found_device;

typedef struct bw_found_devices {
    bw_found_device devices[BW_MAX_DEVICES];
    int32_t count;
} bw_found_devices;

/* `wanted` is as in bw_context_options; NULL or "" picks the best. Unless `turn` is BW_NO_RANK it
 * gives one device: the one whose turn it is among those listed, or among the best's equals. */
bw_status bw_devices_choose(const char *wanted, int32_t turn, bw_found_devices *chosen,
                            bw_error *error);

#endif
