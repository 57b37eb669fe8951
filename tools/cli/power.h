/* What `energy` and `monitor` share. */
#ifndef BW_CLI_POWER_H
#define BW_CLI_POWER_H

#include "options.h"

option_group sensor_options(bw_energy_options *options);

/* The meter's log that these options lead to, or NULL. */
const char *meter_log_of(const bw_energy_options *options);

/* Such as "12.3 W" or "4.56 kJ"; "-" for NaN. */
#define AMOUNT(value, unit) format_amount(value, unit, (char[32]){0})
const char *format_amount(double value, const char *unit, char buffer[32]);

/* The total in a line, and a table of the rails. */
void print_usage(FILE *stream, const bw_energy_rails *rails, const bw_energy_usage *usage);

#endif
