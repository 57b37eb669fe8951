#include "power.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

option_group sensor_options(bw_energy_options *options)
{
    static const cli_option table[] = {
        {"meter", "LOG", FIELD(bw_energy_options, meter_log),
         .help = "An external meter's CSV log of times and watts, which becomes the total "
                 "(default $BANDWISE_METER_LOG)"},
        {"meter-column", "HEADING", FIELD(bw_energy_options, meter_column),
         .help = "The log's power column, if it has several (default $BANDWISE_METER_COLUMN)"},
        {"sample-interval", "SECONDS", FIELD(bw_energy_options, interval), .minimum = 0.001,
         .maximum = 10, .help = "The time between readings of the sensors"},
        {0},
    };
    return (option_group){"Sensors", table, .settings = options};
}

const char *meter_log_of(const bw_energy_options *options)
{
    const char *path = options->meter_log ? options->meter_log : getenv("BANDWISE_METER_LOG");
    return path && *path ? path : NULL;
}

const char *format_amount(double value, const char *unit, char buffer[32])
{
    if (isnan(value)) {
        return "-";
    }
    const char *prefix = fabs(value) >= 999.5e3 ? "M" : fabs(value) >= 999.5 ? "k" : "";
    value /= *prefix == 'M' ? 1e6 : *prefix == 'k' ? 1e3 : 1;
    const int decimals = fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    snprintf(buffer, 32, "%.*f %s%s", decimals, fabs(value) < 0.005 ? 0 : value, prefix, unit);
    return buffer;
}

static void print_total(FILE *stream, const bw_energy_rails *rails, const bw_energy_usage *usage)
{
    const bw_energy_figure *total = &usage->total;
    if (total->state == BW_ENERGY_NOT_MEASURED) {
        fprintf(stream, "%s, energy not measured: %s\n", DURATION(usage->seconds),
                PRINTABLE(total->reason));
    } else if (total->state == BW_ENERGY_TOO_SHORT) {
        fprintf(stream, "%s, energy not measured: %s; run for at least %s\n",
                DURATION(usage->seconds), total->reason, DURATION(rails->shortest_seconds));
    } else {
        fprintf(stream, "%s in %s", AMOUNT(total->joules, "J"), DURATION(usage->seconds));
        if (!isnan(total->joules_above_idle)) {
            fprintf(stream, ", %s above idle", AMOUNT(total->joules_above_idle, "J"));
        }
        fprintf(stream, "; mean %s, peak %s (%s)\n", AMOUNT(total->mean_watts, "W"),
                AMOUNT(total->peak_watts, "W"), rails->covers);
    }
}

void print_usage(FILE *stream, const bw_energy_rails *rails, const bw_energy_usage *usage)
{
    print_total(stream, rails, usage);
    int width = 4, measured = 0;
    for (int32_t i = 0; i < rails->count; i++) {
        const int length = (int)strlen(rails->rails[i].name);
        width = length > width ? length : width;
        measured += usage->rails[i].state == BW_ENERGY_MEASURED;
    }
    if (measured == 0) {
        return;
    }
    fprintf(stream, "%-*s  In total %9s %11s %9s %9s %8s\n", width, "Rail", "Energy", "Above idle",
            "Mean", "Peak", "Samples");
    for (int32_t i = 0; i < rails->count; i++) {
        const bw_energy_figure *figure = &usage->rails[i];
        fprintf(stream, "%-*s  %-8s ", width, rails->rails[i].name,
                rails->rails[i].in_total ? "yes" : "no");
        if (figure->state == BW_ENERGY_MEASURED) {
            fprintf(stream, "%9s %11s %9s %9s %8" PRId64 "\n", AMOUNT(figure->joules, "J"),
                    AMOUNT(figure->joules_above_idle, "J"), AMOUNT(figure->mean_watts, "W"),
                    AMOUNT(figure->peak_watts, "W"), figure->samples);
        } else {
            fprintf(stream, "not measured: %s\n", PRINTABLE(figure->reason));
        }
    }
}
