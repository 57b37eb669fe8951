/* bandwise monitor */
#include "failure.h"
#include "job.h"
#include "power.h"
#include "signals.h"
#include "strip_chart.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct monitor_job {
    const char *log_path;
    double interval, seconds;
    bw_energy_options sensors;

    bw_energy *energy;
    bw_energy_rails rails;
    FILE *log;
    terminal *screen;
    strip_chart chart;
} monitor_job;

static const cli_option options[] = {
    {"log", "FILE", .letter = 'o', FIELD(monitor_job, log_path),
     .help = "Also write each step's watts as CSV, as they come"},
    {"interval", "SECONDS", FIELD(monitor_job, interval), .minimum = 0.01, .maximum = 3600,
     .help = "The time that a column of the chart, and a row of the log, is the mean of"},
    {"seconds", "N", FIELD(monitor_job, seconds), .minimum = 0.01, .maximum = 1e9,
     .help = "Stop after this long (default at q or Ctrl-C)"},
    {0},
};

static bw_status fail_log(const monitor_job *self, bw_error *error)
{
    return FAIL(error, BW_ERROR_FILE, "%s: cannot write: %s",
                self->log_path ? self->log_path : "standard output", strerror(errno));
}

static bw_status check_log_path(const monitor_job *self, bw_error *error)
{
    bw_outputs *outputs = NULL;
    TRY(bw_outputs_create(&outputs, error));
    const char *meter_log = meter_log_of(&self->sensors);
    bw_status status = meter_log ? bw_outputs_protect(outputs, meter_log, error) : BW_OK;
    if (status == BW_OK) {
        status = bw_outputs_reserve(outputs, self->log_path, table_kind(self->log_path), error);
    }
    bw_outputs_destroy(outputs);
    return status;
}

/* The log is written in place, so that it can be followed, and outlives a board that hangs. A
 * rail's name holds nothing that a spreadsheet would split or evaluate. */
static bw_status open_log(monitor_job *self, bool has_screen, bw_error *error)
{
    if (self->log_path && !is_standard_output(self->log_path)) {
        TRY(check_log_path(self, error));
        if (!(self->log = fopen(self->log_path, "we"))) {
            return fail_log(self, error);
        }
    } else if (has_screen) {
        return BW_OK;
    } else {
        self->log = stdout;
    }
    fputs("time,seconds,total (W)", self->log);
    for (int32_t i = 0; i < self->rails.count; i++) {
        fprintf(self->log, ",%s (W)", self->rails.rails[i].name);
    }
    fputc('\n', self->log);
    return fflush(self->log) == 0 ? BW_OK : fail_log(self, error);
}

static bw_status log_sample(const monitor_job *self, const bw_energy_sample *sample, double start,
                            bw_error *error)
{
    fprintf(self->log, "%.3f,%.3f", sample->time, sample->time - start);
    for (int32_t i = -1; i < self->rails.count; i++) {
        const double watts = i < 0 ? sample->total_watts : sample->watts[i];
        fputc(',', self->log);
        if (!isnan(watts)) {
            fprintf(self->log, "%.3f", watts);
        }
    }
    fputc('\n', self->log);
    return fflush(self->log) == 0 ? BW_OK : fail_log(self, error);
}

/* False when it is time to stop. */
static bool wait_until(monitor_job *self, double time)
{
    while (bw_energy_now(self->energy) < time) {
        if (self->screen) {
            strip_chart_draw(&self->chart, &self->rails, self->screen);
        }
        const double left = time - bw_energy_now(self->energy);
        const int key = is_interrupted() ? 'q' : terminal_wait(self->screen, fmin(left, 0.5));
        if (key == 'q' || key == 'Q') {
            return false;
        }
        if (key == 'r') {
            self->chart = (strip_chart){.interval = self->interval};
        }
        self->chart.first_shown += key == ' ';
    }
    return !is_interrupted();
}

static bw_status watch(monitor_job *self, bw_error *error)
{
    const double start = bw_energy_now(self->energy), end = start + self->seconds;
    double last = start, steps = 1;
    while (last < end && wait_until(self, fmin(start + steps * self->interval, end))) {
        bw_energy_sample sample;
        const double seconds = fmin(bw_energy_now(self->energy) - last, 2 * self->interval);
        bw_energy_latest(self->energy, seconds, &sample);
        bw_energy_list_rails(self->energy, &self->rails);
        strip_chart_add(&self->chart, &sample, seconds);
        if (self->log) {
            TRY(log_sample(self, &sample, start, error));
        }
        last = sample.time;
        /* Steps keep to a grid, and those that were missed are left out. */
        steps = fmax(steps, floor((last - start) / self->interval)) + 1;
    }
    return BW_OK;
}

static bw_status monitor(monitor_job *self, bw_error *error)
{
    TRY(bw_energy_start(&self->sensors, &self->energy, error));
    bw_energy_list_rails(self->energy, &self->rails);
    bool readable = false;
    for (int32_t i = 0; i < self->rails.count; i++) {
        readable |= !self->rails.rails[i].problem;
    }
    if (!readable) {
        return FAIL(error, BW_ERROR_DEVICE, "%s", self->rails.problem);
    }
    const bool has_screen =
        terminal_is_available() && !(self->log_path && is_standard_output(self->log_path));
    TRY(open_log(self, has_screen, error));
    defer_interruption();
    if (has_screen && !(self->screen = terminal_open())) {
        return FAIL_MEMORY(error);
    }
    return watch(self, error);
}

static bw_status run_monitor(int argc, char **argv, bw_error *error)
{
    monitor_job self = {.interval = 0.25, .seconds = INFINITY, .sensors = bw_energy_defaults()};
    option_group groups[] = {
        {"Options", options, .settings = &self}, sensor_options(&self.sensors), {0}};
    parse_arguments(&monitor_command, groups, argc, argv);
    self.chart.interval = self.interval;

    bw_status status = monitor(&self, error);
    terminal_close(self.screen);
    if (self.log && self.log != stdout && fclose(self.log) != 0 && status == BW_OK) {
        status = fail_log(&self, error);
    }
    if (status == BW_OK) {
        bw_energy_usage usage;
        bw_energy_stop(self.energy);
        status = bw_energy_region(self.energy, NULL, &usage, error);
        print_usage(self.log == stdout ? stderr : stdout, &self.rails, &usage);
    }
    bw_energy_destroy(self.energy);
    return status;
}

const cli_command monitor_command = {
    .name = "monitor",
    .summary = "Chart the power of every rail, live",
    .usage = "[OPTION ...]",
    .details = "In the chart, r resets the figures and q quits. Without a terminal it prints the "
               "log instead. At the end it prints each rail's energy.",
    .example = "--log power.csv",
    .run = run_monitor,
};
