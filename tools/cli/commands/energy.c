/* bandwise energy */
#include "child.h"
#include "failure.h"
#include "power.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* As a shell has them. */
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

typedef struct energy_job {
    bool json;
    const char *output_path;
    double idle_seconds;
    double start_ms, end_ms; /* 0: not given */
    bw_energy_options sensors;

    bw_outputs *outputs;
    bw_energy *energy;
    int start_failure, wait_status;
} energy_job;

static const cli_option options[] = {
    {"json", FIELD(energy_job, json),
     .help = "Print JSON on standard output, and send the command's own to standard error"},
    {"output", "FILE", .letter = 'o', FIELD(energy_job, output_path),
     .help = "Write the JSON to a file"},
    {"idle", "SECONDS", FIELD(energy_job, idle_seconds), .minimum = 0, .maximum = 3600,
     .help = "Measure the idle machine this long first; 0: not at all (default as long as the "
             "sensors need)"},
    {"start-ms", "TIME", FIELD(energy_job, start_ms), .minimum = 1, .maximum = 1e14,
     .help = "Run nothing, and measure a meter's log from this Unix time in milliseconds"},
    {"end-ms", "TIME", FIELD(energy_job, end_ms), .minimum = 1, .maximum = 1e14,
     .help = "And up to this one"},
    {0},
};

static operand_list parse(energy_job *self, int argc, char **argv)
{
    /* The parser moves options in front of operands, which would take them from the command. */
    char **typed = malloc((size_t)argc * sizeof *argv);
    if (typed) {
        memcpy(typed, argv, (size_t)argc * sizeof *argv);
    }
    option_group groups[] = {
        {"Options", options, .settings = self}, sensor_options(&self->sensors), {0}};
    const operand_list command = parse_arguments(&energy_command, groups, argc, argv);
    const bool moved = typed && memcmp(typed, argv, (size_t)argc * sizeof *argv) != 0;
    free(typed);
    if (moved) {
        exit_with_usage_error("put -- before the command, and bandwise's options before that");
    }
    const bool from_log = self->start_ms > 0 || self->end_ms > 0;
    if (!from_log && !command.count) {
        exit_with_usage_error("a command is missing; usage: bandwise energy %s",
                              energy_command.usage);
    }
    if (from_log && (command.count || self->start_ms == 0 || self->end_ms <= self->start_ms ||
                     !meter_log_of(&self->sensors))) {
        exit_with_usage_error("--start-ms needs a later --end-ms, a --meter and no command");
    }
    return command;
}

static bw_status reserve_output(energy_job *self, operand_list command, bw_error *error)
{
    TRY(bw_outputs_create(&self->outputs, error));
    for (int i = 0; i < command.count; i++) {
        if (access(command.values[i], F_OK) == 0) {
            TRY(bw_outputs_protect(self->outputs, command.values[i], error));
        }
    }
    if (meter_log_of(&self->sensors)) {
        TRY(bw_outputs_protect(self->outputs, meter_log_of(&self->sensors), error));
    }
    return bw_outputs_reserve(self->outputs, self->output_path, BW_OUTPUT_DOCUMENT, error);
}

static bw_status give_results(energy_job *self, double start, double end, bw_error *error)
{
    bw_energy_rails rails;
    bw_energy_usage usage;
    bw_energy_stop(self->energy);
    bw_energy_between(self->energy, start, end, &usage);
    bw_energy_list_rails(self->energy, &rails);
    if (self->json) {
        char *text = NULL;
        TRY(bw_energy_json(&rails, &usage, &text, error));
        puts(text);
        free(text);
    } else {
        print_usage(self->start_ms > 0 ? stdout : stderr, &rails, &usage);
    }
    TRY(flush_results(error));
    if (!self->output_path) {
        return BW_OK;
    }
    TRY(bw_outputs_write_energy(self->outputs, self->output_path, &rails, &usage, error));
    return bw_outputs_commit(self->outputs, error);
}

static bw_status measure(energy_job *self, operand_list command, bw_error *error)
{
    if (self->output_path) {
        TRY(reserve_output(self, command, error));
    }
    TRY(bw_energy_start(&self->sensors, &self->energy, error));
    if (self->start_ms > 0) {
        return give_results(self, self->start_ms / 1e3, self->end_ms / 1e3, error);
    }
    if (self->idle_seconds != 0) {
        bw_energy_measure_idle(self->energy, self->idle_seconds);
    }
    const double start = bw_energy_now(self->energy);
    self->start_failure = run_child(command.values, self->json, &self->wait_status);
    if (self->start_failure) {
        return FAIL(error, BW_ERROR_FILE, "%s: cannot run it: %s", command.values[0],
                    strerror(self->start_failure));
    }
    return give_results(self, start, bw_energy_now(self->energy), error);
}

static bw_status run_energy(int argc, char **argv, bw_error *error)
{
    energy_job self = {.idle_seconds = -1, .sensors = bw_energy_defaults()};
    const bw_status status = measure(&self, parse(&self, argc, argv), error);
    bw_energy_destroy(self.energy);
    bw_outputs_destroy(self.outputs);
    if (self.start_failure) {
        conclude(status, error);
        exit(self.start_failure == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
    }
    if (self.wait_status != 0) {
        conclude(status, error);
        end_like_child(self.wait_status);
    }
    return status;
}

const cli_command energy_command = {
    .name = "energy",
    .summary = "Measure the energy that the machine uses while any command runs",
    .usage = "[OPTION ...] -- COMMAND [ARGUMENT ...]",
    .details = "Prints joules and watts for each power rail on standard error, and ends with the "
               "command's exit status. The sensors see the whole machine, and need a run of a "
               "second or so.",
    .example = "-- python3 classify.py scene.hdr",
    .max_operands = ANY_NUMBER,
    .run = run_energy,
};
