#include "nvml_stand_in.h"

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

/* NVML's own codes. */
enum { SUCCESS = 0, INVALID_ARGUMENT = 2, NOT_SUPPORTED = 3, DRIVER_NOT_LOADED = 9, LOST = 15 };

stand_in_driver stand_in;

int nvmlInit_v2(void)
{
    stand_in.users += stand_in.count > 0;
    return stand_in.count ? SUCCESS : DRIVER_NOT_LOADED;
}

int nvmlShutdown(void)
{
    stand_in.users--;
    return SUCCESS;
}

const char *nvmlErrorString(int result)
{
    return result == LOST ? "GPU is lost" : "Not Supported";
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = stand_in.count;
    return SUCCESS;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, stand_in_card **card)
{
    if (index >= stand_in.count) {
        return INVALID_ARGUMENT;
    }
    *card = &stand_in.cards[index];
    return (*card)->lost ? LOST : SUCCESS;
}

int nvmlDeviceGetPowerUsage(const stand_in_card *card, unsigned *milliwatts)
{
    *milliwatts = (unsigned)(1e3 * card->watts);
    return SUCCESS;
}

int nvmlDeviceGetTotalEnergyConsumption(const stand_in_card *card, unsigned long long *millijoules)
{
    *millijoules = (unsigned long long)(1e3 * card->joules);
    return card->has_counter ? SUCCESS : NOT_SUPPORTED;
}

/* Only NVML_TEMPERATURE_GPU and NVML_CLOCK_SM. */
int nvmlDeviceGetTemperature(const stand_in_card *card, int sensor, unsigned *celsius)
{
    *celsius = card->celsius;
    return sensor == 0 ? SUCCESS : NOT_SUPPORTED;
}

int nvmlDeviceGetClockInfo(const stand_in_card *card, int type, unsigned *megahertz)
{
    *megahertz = card->megahertz;
    return type == 1 ? SUCCESS : NOT_SUPPORTED;
}
