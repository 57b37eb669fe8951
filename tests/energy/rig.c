#include "rig.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MILLIVOLTS 5000

static const struct {
    const char *driver, *label, *reading;
    double period;
} kinds[] = {
    [IIO] = {"bus/i2c/drivers/ina3221x", "rail_name_#", "in_power#_input", 0.054},
    [HWMON] = {"bus/i2c/drivers/ina3221", "in#_label", "curr#_input", 0.054},
    [RAPL] = {"class/powercap", "name", "energy_uj", 0.001},
    [AMDGPU] = {"class/drm", "name", "power1_average", 0.1},
    [APU] = {"class/drm", "name", "power1_input", 0.1},
    [NVML_COUNTER] = {.period = 0.1},
    [NVML_POWER] = {.period = 0.1},
};

static double seconds_now;

static double simulated_now(void)
{
    return seconds_now;
}

double constant_load(double seconds)
{
    return seconds;
}

/* 0.25, but 1 from 3 s to 7 s. */
double step_load(double seconds)
{
    return 0.25 * seconds + 0.75 * fmin(fmax(seconds - 3, 0), 4);
}

/* From 0.2 to 1 in 10 s. */
double ramp_load(double seconds)
{
    return 0.2 * seconds + 0.04 * seconds * seconds;
}

/* The channel takes the place of any #. The root's name would match nothing as a pattern. */
static const char *path_of(const simulated_rail *rail, const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "sys[1]/%s/%s/%s", kinds[rail->kind].driver, rail->folder, name);
    if (strchr(path, '#')) {
        *strchr(path, '#') = (char)('0' + rail->channel);
    }
    return path;
}

const char *rig_file(const simulated_rail *rail)
{
    return path_of(rail, kinds[rail->kind].reading);
}

/* In place and at one width, which is far quicker than replacing the file. */
static void put_reading(const simulated_rail *rail, double value)
{
    const int file = open(rig_file(rail), O_WRONLY | O_CREAT, 0644);
    assert_int_equal(dprintf(file, "%20.0f\n", value), 21);
    close(file);
}

/* Like a real sensor, each shows the mean of its last whole period. */
static void update(rig *bench, const simulated_rail *rail)
{
    const double period = kinds[rail->kind].period, time = floor(seconds_now / period) * period;
    const double joules = rail->watts * bench->load(time);
    const double watts = (joules - rail->watts * bench->load(time - period)) / period;
    switch (rail->kind) {
    case IIO: put_reading(rail, 1e3 * watts); break;
    case HWMON: put_reading(rail, 1e6 * watts / MILLIVOLTS); break;
    case RAPL: put_reading(rail, 1e6 * fmod(joules + 17, RAPL_RANGE_JOULES)); break;
    case AMDGPU:
    case APU: put_reading(rail, 1e6 * watts); break;
    case NVML_COUNTER:
    case NVML_POWER:
        bench->nvml->cards[rail->channel].watts = watts;
        bench->nvml->cards[rail->channel].joules = 8e6 + joules;
    }
}

static void lay_out(rig *bench, const simulated_rail *rail)
{
    if (rail->kind >= NVML_COUNTER) {
        bench->nvml->cards[bench->nvml->count++].has_counter = rail->kind == NVML_COUNTER;
        return;
    }
    const char *folder = path_of(rail, "");
    for (const char *slash = strchr(folder, '/'); slash; slash = strchr(slash + 1, '/')) {
        char part[PATH_MAX];
        snprintf(part, sizeof part, "%.*s", (int)(slash - folder), folder);
        mkdir(part, 0755);
    }
    write_text(path_of(rail, kinds[rail->kind].label), "%s\n",
               rail->kind >= AMDGPU ? "amdgpu" : rail->label);
    if (rail->kind == HWMON) {
        write_text(path_of(rail, "in#_input"), "%d\n", MILLIVOLTS);
        write_text(path_of(rail, "update_interval"), "54\n");
    } else if (rail->kind == RAPL) {
        write_text(path_of(rail, "max_energy_range_uj"), "%d000000\n", RAPL_RANGE_JOULES);
    } else if (rail->kind == APU) {
        write_text(path_of(rail, "in1_label"), "vddnb\n");
    }
}

void rig_stall(rig *bench, double seconds)
{
    seconds_now += seconds;
    for (const simulated_rail *rail = bench->machine->rails; rail->label; rail++) {
        if (rail != bench->broken) {
            update(bench, rail);
        }
    }
}

/* Beside the test's program. */
static const char *stand_in_path(void)
{
    static char path[PATH_MAX + 32];
    assert_non_null(realpath("/proc/self/exe", path));
    snprintf(strrchr(path, '/'), 32, "/libnvml_stand_in.so");
    return path;
}

rig rig_build(const machine *simulated, load *shape)
{
    rig bench = {simulated, shape, bw_energy_defaults(), .random = 1};
    bench.options.sysfs_root = "sys[1]";
    bench.options.nvml = stand_in_path();
    bench.options.meter_log = bench.options.meter_column = "";
    void *library = dlopen(bench.options.nvml, RTLD_NOW);
    assert_non_null(library);
    bench.nvml = dlsym(library, "stand_in");
    *bench.nvml = (stand_in_driver){0};
    for (const simulated_rail *rail = simulated->rails; rail->label; rail++) {
        lay_out(&bench, rail);
    }
    seconds_now = 0;
    rig_stall(&bench, 0);
    return bench;
}

bw_status rig_open(rig *bench)
{
    return bw_energy_open(&bench->options, (bw_energy_clock){simulated_now, EPOCH}, &bench->energy,
                          &fault);
}

void rig_run(rig *bench, double seconds)
{
    for (const double end = seconds_now + seconds; seconds_now < end;) {
        const double step = bench->options.interval * (0.5 + 1.5 * bw_random_unit(&bench->random));
        rig_stall(bench, fmin(step, end - seconds_now + 1e-9));
        pthread_mutex_lock(&bench->energy->lock);
        bw_energy_tick(bench->energy);
        pthread_mutex_unlock(&bench->energy->lock);
    }
}

bw_energy_usage rig_between(rig *bench, double start, double end)
{
    bw_energy_usage usage;
    bw_energy_between(bench->energy, EPOCH + start, EPOCH + end, &usage);
    return usage;
}

void assert_no_figure(const bw_energy_figure *figure, bw_energy_state state, const char *words)
{
    assert_int_equal(figure->state, state);
    assert_true(isnan(figure->joules) && isnan(figure->joules_above_idle));
    assert_true(isnan(figure->mean_watts) && isnan(figure->peak_watts));
    assert_contains(figure->reason, words);
}
