/* The time of a row in a meter's log. */
#ifndef BW_HOST_ENERGY_TIMESTAMPS_H
#define BW_HOST_ENERGY_TIMESTAMPS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct bw_timestamp {
    double time; /* seconds since 1970; NaN if the row has none */
    bool has_date;
} bw_timestamp;

/* Looks among the cells for Unix time, a date with a time of day, or a time of day alone. Where the
 * day is missing or can be read in two ways, it is the one nearest to `written`. A time without a
 * zone is local, unless `utc`. It needs the C locale. */
bw_timestamp bw_timestamp_find(char *const *cells, int32_t count, double written, bool utc);

#endif
