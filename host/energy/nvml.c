/* NVIDIA's cards, through the driver's management library. */
#include "host/energy/sensors.h"
#include "host/loader.h"
#include "host/numbers.h"

#include <math.h>
#include <stdio.h>

enum { NVML_SUCCESS = 0, NVML_TEMPERATURE_GPU = 0, NVML_CLOCK_SM = 1 };

typedef struct bw_nvml {
    int (*open)(void);
    int (*close)(void);
    const char *(*describe)(int result);
    int (*count)(unsigned *count);
    int (*device)(unsigned index, void **device);
    int (*milliwatts)(void *device, unsigned *power);
    int (*millijoules)(void *device, unsigned long long *energy);
    bool has_state; /* the two below were found */
    int (*celsius)(void *device, int sensor, unsigned *temperature);
    int (*megahertz)(void *device, int type, unsigned *clock);
} bw_nvml;

typedef struct card {
    const bw_nvml *nvml;
    unsigned index;
    bool has_counter;
} card;

static const bw_symbol symbols[] = {
    {"nvmlInit_v2", offsetof(bw_nvml, open)},
    {"nvmlShutdown", offsetof(bw_nvml, close)},
    {"nvmlErrorString", offsetof(bw_nvml, describe)},
    {"nvmlDeviceGetCount_v2", offsetof(bw_nvml, count)},
    {"nvmlDeviceGetHandleByIndex_v2", offsetof(bw_nvml, device)},
    {"nvmlDeviceGetPowerUsage", offsetof(bw_nvml, milliwatts)},
    {"nvmlDeviceGetTotalEnergyConsumption", offsetof(bw_nvml, millijoules)},
};

static const bw_symbol state_symbols[] = {
    {"nvmlDeviceGetTemperature", offsetof(bw_nvml, celsius)},
    {"nvmlDeviceGetClockInfo", offsetof(bw_nvml, megahertz)},
};

/* Energy comes from the counter where there is one, since recent cards average their power over a
 * second. Watts never do: it moves in steps that are as long as the time between readings. */
static bw_status read_card(const bw_sensor *sensor, bw_reading *reading, bw_error *error)
{
    const card *gpu = sensor->handle;
    void *device = NULL;
    unsigned milliwatts = 0;
    unsigned long long millijoules = 0;
    int result = gpu->nvml->device(gpu->index, &device);
    if (result == NVML_SUCCESS && gpu->has_counter) {
        result = gpu->nvml->millijoules(device, &millijoules);
        reading->counter = (double)millijoules / 1e3;
    }
    if (result == NVML_SUCCESS) {
        result = gpu->nvml->milliwatts(device, &milliwatts);
        reading->watts = milliwatts / 1e3;
    }
    return result == NVML_SUCCESS
               ? BW_OK
               : BW_FAIL(error, BW_ERROR_DEVICE, "%s: NVML can't read its power: %s", sensor->name,
                         gpu->nvml->describe(result));
}

static bw_status add_card(bw_sensors *sensors, unsigned index, bw_error *error)
{
    const bw_nvml *nvml = sensors->nvml;
    void *device = NULL;
    const card found = {nvml, index,
                        nvml->device(index, &device) == NVML_SUCCESS &&
                            nvml->millijoules(device, &(unsigned long long){0}) == NVML_SUCCESS};
    char name[32];
    snprintf(name, sizeof name, "gpu-%u", index);
    const bw_sensor sensor = {.name = name,
                              .source = "nvml",
                              .scope = BW_SCOPE_CARD,
                              .period = 0.1,
                              .read = read_card,
                              .handle = bw_arena_copy(&sensors->arena, &found, 1, sizeof found)};
    return sensor.handle ? bw_sensors_add(sensors, &sensor, error) : BW_FAIL_MEMORY(error);
}

unsigned bw_nvml_card_count(const bw_nvml *nvml)
{
    unsigned count = 0;
    return nvml && nvml->count(&count) == NVML_SUCCESS ? count : 0;
}

bw_card_state bw_nvml_card_state(const bw_nvml *nvml, unsigned index)
{
    void *device = NULL;
    unsigned celsius = 0, clock = 0;
    if (!nvml->has_state || nvml->device(index, &device) != NVML_SUCCESS) {
        return (bw_card_state){NAN, NAN};
    }
    const bool warm = nvml->celsius(device, NVML_TEMPERATURE_GPU, &celsius) == NVML_SUCCESS;
    const bool clocked = nvml->megahertz(device, NVML_CLOCK_SM, &clock) == NVML_SUCCESS;
    return (bw_card_state){warm ? (double)celsius : NAN, clocked ? (double)clock : NAN};
}

bw_status bw_find_nvml(bw_sensors *sensors, const char *library, bw_error *error)
{
    bw_nvml *nvml = bw_arena_zeroed(&sensors->arena, 1, sizeof *nvml);
    if (!nvml) {
        return BW_FAIL_MEMORY(error);
    }
    if (!*library ||
        bw_library_load((const char *[]){library, NULL}, symbols, BW_COUNT(symbols), nvml, NULL) !=
            BW_OK ||
        nvml->open() != NVML_SUCCESS) {
        return BW_OK;
    }
    sensors->nvml = nvml;
    nvml->has_state = bw_library_load((const char *[]){library, NULL}, state_symbols,
                                      BW_COUNT(state_symbols), nvml, NULL) == BW_OK;
    for (unsigned i = 0; i < bw_nvml_card_count(nvml); i++) {
        BW_TRY(add_card(sensors, i, error));
    }
    return BW_OK;
}

void bw_nvml_close(bw_nvml *nvml)
{
    if (nvml) {
        nvml->close();
    }
}
