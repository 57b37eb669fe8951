/* The lines of a meter's log, which may hold titles, headings and notes among its readings. */
#ifndef BW_HOST_ENERGY_METER_ROWS_H
#define BW_HOST_ENERGY_METER_ROWS_H

#include "host/energy/timestamps.h"

typedef struct bw_meter_column {
    int32_t index;
    double scale; /* to watts, volts or amperes */
} bw_meter_column;

/* What the lines so far have shown. It starts zeroed, but for `wanted` and the clock's `written`.
 */
typedef struct bw_meter_layout {
    const char *wanted; /* the heading of the power column; NULL: find it */
    bool has_text;      /* so a row of two numbers is not simply time and watts */
    bool has_rows;
    bw_log_clock clock;
    char separator;
    char decimal_mark;
    int32_t columns; /* 0 until the heading */
    int32_t factor_count;
    bw_meter_column factors[2]; /* power, or voltage and current */
    int32_t source_place;       /* of a column that names what a row measures, from 1; else 0 */
    char first_source[64];
    bool source_changed;
    bool interleaved;  /* the first has come back, so the rows are no one series */
    char problem[256]; /* of the first line that looked like a reading and wasn't one */
} bw_meter_layout;

typedef struct bw_meter_row {
    bw_timestamp stamp;
    double watts;
} bw_meter_row;

/* True if the line, which it overwrites, is a reading. It needs the C locale. */
bool bw_meter_read_line(bw_meter_layout *layout, char *line, bw_meter_row *row);

#endif
