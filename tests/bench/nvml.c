/* A management library with one card, at 61 degrees and 1755 MHz. */
#include <stddef.h>

#define EXPORT(declaration)                                                                        \
    __attribute__((visibility("default"))) declaration;                                            \
    declaration

// clang-format off
EXPORT(int nvmlInit_v2(void)) { return 0; }
EXPORT(int nvmlShutdown(void)) { return 0; }
EXPORT(const char *nvmlErrorString(int result)) { return result ? "failure" : "success"; }
EXPORT(int nvmlDeviceGetCount_v2(unsigned *count)) { *count = 1; return 0; }
EXPORT(int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **card)) { *card = NULL; return index > 0; }
EXPORT(int nvmlDeviceGetPowerUsage(void *card, unsigned *power)) { *power = 1000; return card != NULL; }
EXPORT(int nvmlDeviceGetTotalEnergyConsumption(void *card, unsigned long long *energy)) { *energy = 0; return card == NULL; }
EXPORT(int nvmlDeviceGetTemperature(void *card, int sensor, unsigned *celsius)) { *celsius = 61; return card || sensor != 0; }
EXPORT(int nvmlDeviceGetClockInfo(void *card, int type, unsigned *clock)) { *clock = 1755; return card || type != 1; }
// clang-format on
