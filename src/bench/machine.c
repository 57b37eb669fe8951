#include "src/bench/machine.h"

#include "host/energy/sysfs.h"
#include "src/io/text.h"

#include <malloc.h>
#include <math.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

enum { LINE_SIZE = 512 };

/* What follows `key` and a colon on the first line that has them, or NULL. */
static const char *look_up(const char *path, const char *key, char line[LINE_SIZE])
{
    FILE *file = fopen(path, "re");
    const char *value = NULL;
    while (file && !value && fgets(line, LINE_SIZE, file)) {
        char *colon = strchr(line, ':');
        value = colon && strncmp(line, key, strlen(key)) == 0 ? bw_text_trim(colon + 1) : NULL;
    }
    if (file) {
        fclose(file);
    }
    return value;
}

static double status_bytes(const char *key)
{
    char line[LINE_SIZE];
    const char *kilobytes = look_up("/proc/self/status", key, line);
    return kilobytes ? 1024 * (double)strtoll(kilobytes, NULL, 10) : NAN;
}

double bw_memory_mark(void)
{
#ifdef __GLIBC__
    malloc_trim(0); /* or a plan that reused freed memory would seem to need none */
#endif
    FILE *file = fopen("/proc/self/clear_refs", "we");
    const bool reset = file && (fputs("5", file) >= 0) + (fclose(file) == 0) == 2;
    return reset ? status_bytes("VmRSS") : NAN;
}

double bw_memory_peak(void)
{
    return status_bytes("VmHWM");
}

/* NULL for no text, and if memory has run out, which the tree then notes. */
static const char *keep(bw_sensors *tree, const char *text)
{
    if (!text || !*text) {
        return NULL;
    }
    const char *copy = bw_arena_format(&tree->arena, "%s", text);
    tree->problem = copy ? tree->problem : "out of memory";
    return copy;
}

static const char *file_text(bw_sensors *tree, const char *folder, const char *name)
{
    char text[BW_SYSFS_TEXT_SIZE];
    bw_sysfs_text(bw_sysfs_path(tree, folder, name, 0), text, NULL);
    return keep(tree, bw_text_trim(text));
}

static double read_gauge(const bw_machine *machine, const bw_gauge *gauge)
{
    if (!gauge->path) {
        const bw_card_state card = bw_nvml_card_state(machine->power->nvml, gauge->card);
        return gauge->kind == BW_THERMOMETER ? card.celsius : card.clock_mhz;
    }
    double value = 0;
    return bw_sysfs_integer(gauge->path, &value, NULL) == BW_OK &&
                   (value >= 0 || gauge->kind == BW_THERMOMETER)
               ? gauge->scale * value
               : NAN;
}

/* One that can't be read is left out. */
static void add_gauge(bw_machine *machine, bw_gauge gauge, const char *name, const char *detail)
{
    const double start = read_gauge(machine, &gauge);
    if (machine->count < BW_MAX_GAUGES && !isnan(start) && name) {
        char whole[LINE_SIZE];
        snprintf(whole, sizeof whole, "%s%s%s", name, detail ? " " : "", detail ? detail : "");
        machine->gauges[machine->count] = gauge;
        machine->readings[machine->count++] =
            (bw_bench_reading){keep(&machine->tree, whole),
                               gauge.kind == BW_THERMOMETER ? "celsius" : "MHz", start, NAN};
    }
}

static void add_file(bw_sensors *tree, bw_gauge_kind kind, const char *folder, const char *file,
                     double scale, const char *name, const char *detail)
{
    const bw_gauge gauge = {kind, bw_sysfs_path(tree, folder, file, 0), scale, 0};
    add_gauge((bw_machine *)tree, gauge, name, detail);
}

static bw_status add_zone(bw_sensors *tree, const char *folder, bw_error *error)
{
    (void)error;
    const char *type = file_text(tree, folder, "type");
    /* A Jetson's power controller always gives its limit, 100 degrees. */
    if (!bw_same_text(type, "PMIC-Die")) {
        add_file(tree, BW_THERMOMETER, folder, "temp", 1e-3, type, NULL);
    }
    return BW_OK;
}

/* Processors and cards that have no thermal zone. */
static bw_status add_monitor(bw_sensors *tree, const char *folder, bw_error *error)
{
    (void)error;
    const char *name = file_text(tree, folder, "name");
    if (bw_same_text(name, "coretemp") || bw_same_text(name, "k10temp") ||
        bw_same_text(name, "amdgpu")) {
        add_file(tree, BW_THERMOMETER, folder, "temp1_input", 1e-3, name, bw_path_name(folder));
        add_file(tree, BW_GPU_CLOCK, folder, "freq1_input", 1e-6, name, bw_path_name(folder));
    }
    return BW_OK;
}

static bw_status add_processor_clock(bw_sensors *tree, const char *folder, bw_error *error)
{
    (void)error;
    add_file(tree, BW_CPU_CLOCK, folder, "scaling_cur_freq", 1e-3, "cpu", bw_path_name(folder));
    return BW_OK;
}

/* A Jetson's GPU is ADDRESS.gpu, or is named for its chip: gm20b, gp10b, gv11b or ga10b. */
static bw_status add_device_clock(bw_sensors *tree, const char *folder, bw_error *error)
{
    (void)error;
    const char *name = bw_path_name(folder);
    const bool is_gpu = strstr(name, "gpu") || strstr(name, ".g");
    add_file(tree, is_gpu ? BW_GPU_CLOCK : BW_OTHER_CLOCK, folder, "cur_freq", 1e-6, name, NULL);
    return BW_OK;
}

static bw_status find_gauges(bw_machine *machine, bw_error *error)
{
    bw_sensors *tree = &machine->tree;
    for (unsigned card = 0; card < bw_nvml_card_count(machine->power->nvml); card++) {
        char name[32];
        snprintf(name, sizeof name, "gpu-%u", card);
        add_gauge(machine, (bw_gauge){.kind = BW_THERMOMETER, .card = card}, name, NULL);
        add_gauge(machine, (bw_gauge){.kind = BW_GPU_CLOCK, .card = card}, name, NULL);
    }
    BW_TRY(bw_sysfs_visit(tree, "class/thermal/thermal_zone*", add_zone, error));
    BW_TRY(bw_sysfs_visit(tree, "class/hwmon/hwmon*", add_monitor, error));
    BW_TRY(bw_sysfs_visit(tree, "class/devfreq/*", add_device_clock, error));
    return bw_sysfs_visit(tree, "devices/system/cpu/cpufreq/policy*", add_processor_clock, error);
}

/* The number that follows `key`, or -1. */
static long number_after(const char *text, const char *key)
{
    const char *at = text ? strstr(text, key) : NULL;
    char *end = NULL;
    const long number = at ? strtol(at + strlen(key), &end, 10) : -1;
    return at && end != at + strlen(key) ? number : -1;
}

/* nvpmodel notes "pmode:0002" in one file and has "< POWER_MODEL ID=2 NAME=MODE_15W >" in another.
 * Both are looked for beside the sysfs root. */
static const char *jetson_power_mode(bw_sensors *tree)
{
    const long mode =
        number_after(file_text(tree, tree->root, "../var/lib/nvpmodel/status"), "pmode:");
    if (mode < 0) {
        return NULL;
    }
    char line[LINE_SIZE], text[LINE_SIZE];
    snprintf(text, sizeof text, "nvpmodel %ld", mode);
    FILE *file = fopen(bw_sysfs_path(tree, tree->root, "../etc/nvpmodel.conf", 0), "re");
    while (file && fgets(line, sizeof line, file)) {
        const char *name = strstr(line, "NAME=");
        if (*bw_text_trim(line) == '<' && name && number_after(line, "POWER_MODEL ID=") == mode) {
            name += strlen("NAME=");
            snprintf(text, sizeof text, "%.*s (nvpmodel %ld)", (int)strcspn(name, " >"), name,
                     mode);
        }
    }
    if (file) {
        fclose(file);
    }
    return keep(tree, text);
}

static const char *either(const char *first, const char *second)
{
    return first ? first : second;
}

bw_status bw_machine_survey(bw_machine *machine, const bw_sensors *power, const char *name,
                            bw_bench_machine *facts, bw_error *error)
{
    bw_sensors *tree = &machine->tree;
    const char *root = tree->root = power->root;
    machine->power = power;
    struct utsname system = {0};
    uname(&system);
    char line[LINE_SIZE], kernel[sizeof system];
    snprintf(kernel, sizeof kernel, "%s %s", system.sysname, system.release);
    double load = NAN;
    getloadavg(&load, 1);
    *facts = (bw_bench_machine){
        .name = either(keep(tree, either(name, system.nodename)), "unnamed"),
        .system = keep(tree, kernel),
        .architecture = keep(tree, system.machine),
        .board = either(file_text(tree, root, "firmware/devicetree/base/model"),
                        file_text(tree, root, "class/dmi/id/product_name")),
        .processor = keep(tree, look_up("/proc/cpuinfo", "model name", line)),
        .power_mode = either(jetson_power_mode(tree),
                             file_text(tree, root, "firmware/acpi/platform_profile")),
        .governor = file_text(tree, root, "devices/system/cpu/cpufreq/policy0/scaling_governor"),
        .cores = (int32_t)sysconf(_SC_NPROCESSORS_ONLN),
        .memory = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
        .load_average = load};
    BW_TRY(find_gauges(machine, error));
    return tree->problem ? BW_FAIL_MEMORY(error) : BW_OK;
}

double bw_machine_greatest(const bw_machine *machine, bw_gauge_kind kind)
{
    double greatest = NAN;
    for (int32_t i = 0; i < machine->count; i++) {
        if (machine->gauges[i].kind == kind) {
            greatest = fmax(greatest, read_gauge(machine, &machine->gauges[i]));
        }
    }
    return greatest;
}

bw_status bw_machine_conclude(bw_machine *machine, bw_bench_machine *facts, bw_arena **arena,
                              bw_error *error)
{
    for (int32_t i = 0; i < machine->count; i++) {
        machine->readings[i].end = read_gauge(machine, &machine->gauges[i]);
    }
    bw_arena_merge(arena, &machine->tree.arena);
    facts->reading_count = machine->count;
    facts->readings =
        bw_arena_copy(arena, machine->readings, machine->count, sizeof *facts->readings);
    return facts->readings ? BW_OK : BW_FAIL_MEMORY(error);
}
