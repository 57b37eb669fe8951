/* The time of a row in a meter's log. */
#ifndef BW_HOST_ENERGY_TIMESTAMPS_H
#define BW_HOST_ENERGY_TIMESTAMPS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct bw_timestamp {
    double time; /* seconds since 1970; NaN if the row has none */
    bool has_date;
} bw_timestamp;

/* What a log's times are read against. It starts zeroed. */
typedef struct bw_log_clock {
    double written;  /* when the file was */
    double previous; /* the time of the row before */
    bool has_zone;   /* from the heading of `zone_cell` */
    int32_t zone_cell;
    double zone; /* seconds east of Greenwich */
} bw_log_clock;

/* Takes the zone from a heading such as "time (UTC)" or "Date Time, GMT+02:00". */
void bw_log_clock_read_heading(bw_log_clock *log, char *const *cells, int32_t count);

/* Looks among the cells for Unix time, a date with a time of day, or a time of day alone. Where the
 * day is missing or can be read in two ways, it is the one nearest to when the log was written. A
 * time is local unless it or the heading has a zone. It needs the C locale. */
bw_timestamp bw_timestamp_find(const bw_log_clock *log, char *const *cells, int32_t count);

#endif
