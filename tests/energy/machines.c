/* Every machine has rails that would be counted twice if all were added. */
#include "rig.h"

/* clang-format off */
const machine machines[] = {
    {"TX1", "VDD_IN", 9, {
        {IIO, "1-0040/iio_device", 0, "VDD_IN", 9, NULL},
        {IIO, "1-0040/iio_device", 1, "VDD_GPU", 4, NULL},
        {IIO, "1-0040/iio_device", 2, "VDD_CPU", 2, NULL},
        {IIO, "1-0042/iio_device", 0, "VDD_MUX", 12, NULL},
        {IIO, "1-0042/iio_device", 1, "VDD_5V_IO_SYS", 1, NULL}}},
    {"TX2", "VDD_IN", 11, {
        {IIO, "0-0040/iio:device0", 0, "VDD_SYS_GPU", 4, NULL},
        {IIO, "0-0040/iio:device0", 1, "VDD_SYS_SOC", 1, NULL},
        {IIO, "0-0040/iio:device0", 2, "VDD_4V0_WIFI", 0.3, NULL},
        {IIO, "0-0041/iio:device1", 0, "VDD_IN", 11, NULL},
        {IIO, "0-0041/iio:device1", 1, "VDD_SYS_CPU", 2, NULL},
        {IIO, "0-0041/iio:device1", 2, "VDD_SYS_DDR", 1.5, NULL}}},
    {"Nano", "POM_5V_IN", 6, {
        {IIO, "6-0040/iio:device0", 0, "POM_5V_IN", 6, NULL},
        {IIO, "6-0040/iio:device0", 1, "POM_5V_GPU", 2.5, NULL},
        {IIO, "6-0040/iio:device0", 2, "POM_5V_CPU", 1.5, NULL}}},
    {"Xavier NX, JetPack 4", "VDD_IN", 12, {
        {IIO, "7-0040/iio:device0", 0, "VDD_IN", 12, NULL},
        {IIO, "7-0040/iio:device0", 1, "VDD_CPU_GPU_CV", 6, NULL},
        {IIO, "7-0040/iio:device0", 2, "VDD_SOC", 2, NULL}}},
    {"Xavier NX, Orin NX and Orin Nano", "VDD_IN", 14, {
        {HWMON, "1-0040/hwmon/hwmon1", 1, "VDD_IN", 14, NULL},
        {HWMON, "1-0040/hwmon/hwmon1", 2, "VDD_CPU_GPU_CV", 7, NULL},
        {HWMON, "1-0040/hwmon/hwmon1", 3, "VDD_SOC", 3, NULL},
        {HWMON, "1-0040/hwmon/hwmon1", 4, "sum", 24, ""},
        {HWMON, "1-0040/hwmon/hwmon1", 7, "sum of shunt voltages", 24, ""}}},
    {"AGX Xavier, JetPack 4", "GPU + CPU + SOC + CV + VDDRQ + SYS5V", 25, {
        {IIO, "1-0040/iio:device0", 0, "GPU", 10, NULL},
        {IIO, "1-0040/iio:device0", 1, "CPU", 5, NULL},
        {IIO, "1-0040/iio:device0", 2, "SOC", 4, NULL},
        {IIO, "1-0041/iio:device1", 0, "CV", 1, NULL},
        {IIO, "1-0041/iio:device1", 1, "VDDRQ", 2, NULL},
        {IIO, "1-0041/iio:device1", 2, "SYS5V", 3, NULL}}},
    {"AGX Xavier", "GPU + CPU + SOC + CV + VDDRQ + SYS5V", 24, {
        {HWMON, "1-0040/hwmon/hwmon3", 1, "GPU", 10, NULL},
        {HWMON, "1-0040/hwmon/hwmon3", 2, "CPU", 5, NULL},
        {HWMON, "1-0040/hwmon/hwmon3", 3, "SOC", 4, NULL},
        {HWMON, "1-0041/hwmon/hwmon4", 1, "CV", 0, NULL},
        {HWMON, "1-0041/hwmon/hwmon4", 2, "VDDRQ", 2, NULL},
        {HWMON, "1-0041/hwmon/hwmon4", 3, "SYS5V", 3, NULL}}},
    {"AGX Orin", "VDD_GPU_SOC + VDD_CPU_CV + VIN_SYS_5V0", 40, {
        {HWMON, "1-0040/hwmon/hwmon1", 1, "VDD_GPU_SOC", 24, NULL},
        {HWMON, "1-0040/hwmon/hwmon1", 2, "VDD_CPU_CV", 9, NULL},
        {HWMON, "1-0040/hwmon/hwmon1", 3, "VIN_SYS_5V0", 7, NULL},
        {HWMON, "1-0041/hwmon/hwmon2", 1, "NC", 1, ""},
        {HWMON, "1-0041/hwmon/hwmon2", 2, "VDDQ_VDD2_1V8AO", 3, NULL},
        {HWMON, "1-0041/hwmon/hwmon2", 3, "NC", 1, ""},
        {NVML_POWER, "", 0, "gpu-0", 20, NULL}}},
    {"laptop", "psys", 40, {
        {RAPL, "intel-rapl:0", 0, "package-0", 25, NULL},
        {RAPL, "intel-rapl:0:0", 0, "core", 18, "core-0"},
        {RAPL, "intel-rapl:0:1", 0, "uncore", 3, "uncore-0"},
        {RAPL, "intel-rapl:1", 0, "psys", 40, NULL},
        {RAPL, "intel-rapl-mmio:0", 0, "package-0", 25, ""}}},
    {"server", "package-0 + dram-0 + package-1 + dram-1 + gpu-0 + gpu-1", 692, {
        {RAPL, "intel-rapl:0", 0, "package-0", 120, NULL},
        {RAPL, "intel-rapl:0:0", 0, "core", 90, "core-0"},
        {RAPL, "intel-rapl:0:1", 0, "dram", 12, "dram-0"},
        {RAPL, "intel-rapl:1", 0, "package-1", 100, NULL},
        {RAPL, "intel-rapl:1:0", 0, "dram", 10, "dram-1"},
        {NVML_COUNTER, "", 0, "gpu-0", 300, NULL},
        {NVML_POWER, "", 1, "gpu-1", 150, NULL}}},
    {"AMD desktop", "package-0 + amdgpu-1", 245, {
        {RAPL, "intel-rapl:0", 0, "package-0", 65, NULL},
        {APU, "card0/device/hwmon/hwmon2", 0, "amdgpu-0", 60, NULL},
        {AMDGPU, "card1/device/hwmon/hwmon3", 0, "amdgpu-1", 180, NULL},
        {AMDGPU, "card1-DP-1/device/hwmon/hwmon3", 0, "", 180, ""}}},
    {"AMD APU", "amdgpu-0", 15, {
        {APU, "card0/device/hwmon/hwmon2", 0, "amdgpu-0", 15, NULL}}},
    {0},
};
/* clang-format on */

const machine *machine_named(const char *name)
{
    const machine *found = machines;
    while (found->name && strcmp(found->name, name) != 0) {
        found++;
    }
    assert_non_null(found->name);
    return found;
}
