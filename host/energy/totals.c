/* Which rails add up to the total, so that nothing is counted twice. */
#include "host/energy/sensors.h"
#include "host/numbers.h"

#include <string.h>

enum { MOST_INPUTS = 6 };

/* The rails that together feed a Jetson module. The others are inside these, or on the carrier. */
static const char *const module_inputs[][MOST_INPUTS + 1] = {
    {"VDD_IN"},                                    /* TX1, TX2, Xavier NX, Orin NX, Orin Nano */
    {"POM_5V_IN"},                                 /* Nano */
    {"GPU", "CPU", "SOC", "CV", "VDDRQ", "SYS5V"}, /* AGX Xavier */
    {"VDD_GPU_SOC", "VDD_CPU_CV", "VIN_SYS_5V0"},  /* AGX Orin */
};

static bw_sensor *find_board_rail(bw_sensors *sensors, const char *name)
{
    for (int32_t i = 0; i < sensors->count; i++) {
        bw_sensor *sensor = &sensors->sensors[i];
        if (sensor->scope == BW_SCOPE_BOARD && strcmp(sensor->name, name) == 0) {
            return sensor;
        }
    }
    return NULL;
}

static bool take_module(bw_sensors *sensors)
{
    for (int32_t board = 0; board < BW_COUNT(module_inputs); board++) {
        const char *const *names = module_inputs[board];
        bw_sensor *inputs[MOST_INPUTS];
        int32_t found = 0;
        while (names[found] && (inputs[found] = find_board_rail(sensors, names[found]))) {
            found++;
        }
        if (!names[found]) {
            while (found--) {
                inputs[found]->in_total = true;
            }
            return true;
        }
    }
    return false;
}

/* Takes up to `most` of the rails of one scope that can be read. */
static bool take(bw_sensors *sensors, bw_rail_scope scope, int32_t most)
{
    int32_t taken = 0;
    for (int32_t i = 0; i < sensors->count && taken < most; i++) {
        bw_sensor *sensor = &sensors->sensors[i];
        if (sensor->scope == scope && (!sensor->failing || scope == BW_SCOPE_METER)) {
            sensor->in_total = true;
            taken++;
        }
    }
    return taken > 0;
}

static const char *explain_no_total(bw_sensors *sensors)
{
    for (int32_t i = 0; i < sensors->count; i++) {
        if (sensors->sensors[i].failing) {
            return sensors->sensors[i].last_fault;
        }
    }
    if (sensors->count) {
        return "bandwise doesn't know which of this machine's rails make up its total; read them "
               "one by one";
    }
    return bw_arena_format(&sensors->arena,
                           "there is no power sensor: no INA3221, RAPL or amdgpu in %s, and no "
                           "GPU through NVML; a meter's log can stand in ($BANDWISE_METER_LOG)",
                           sensors->root);
}

bw_status bw_sensors_choose_total(bw_sensors *sensors, bw_error *error)
{
    if (!take(sensors, BW_SCOPE_METER, 1) && !take_module(sensors) &&
        !take(sensors, BW_SCOPE_PLATFORM, 1)) {
        if (!take(sensors, BW_SCOPE_PROCESSOR, BW_ENERGY_MAX_RAILS)) {
            take(sensors, BW_SCOPE_INTEGRATED, BW_ENERGY_MAX_RAILS);
        }
        take(sensors, BW_SCOPE_CARD, BW_ENERGY_MAX_RAILS);
    }
    for (int32_t i = 0; i < sensors->count; i++) {
        const char *name = sensors->sensors[i].name, *before = sensors->covers;
        if (sensors->sensors[i].in_total) {
            sensors->covers =
                before ? bw_arena_format(&sensors->arena, "%s + %s", before, name) : name;
            if (!sensors->covers) {
                return BW_FAIL_MEMORY(error);
            }
        }
    }
    if (!sensors->covers && !(sensors->problem = explain_no_total(sensors))) {
        return BW_FAIL_MEMORY(error);
    }
    return BW_OK;
}

const char *bw_sensors_blind_spot(const bw_sensors *sensors, bool of_processor)
{
    bool sees = !sensors->covers;
    for (int32_t i = 0; i < sensors->count; i++) {
        const bw_rail_scope scope = sensors->sensors[i].scope;
        const bool elsewhere = of_processor
                                   ? scope == BW_SCOPE_CARD
                                   : scope == BW_SCOPE_PROCESSOR || scope == BW_SCOPE_INTEGRATED;
        sees |= sensors->sensors[i].in_total && !elsewhere;
    }
    if (sees) {
        return NULL;
    }
    return of_processor
               ? "only graphics cards' sensors can be read, and they don't see this device; "
                 "make RAPL readable, or use a meter"
               : "only the processor's sensors can be read, and they don't see this card; "
                 "use a meter";
}
