#include "host/energy/meter.h"

bw_status bw_meter_open(bw_sensors *sensors, const char *path, double now, bw_meter **meter,
                        bw_error *error)
{
    (void)sensors, (void)now, (void)meter;
    return BW_FAIL(error, BW_ERROR_FORMAT, "%s: meters' logs can't be read yet", path);
}

void bw_meter_follow(bw_meter *meter)
{
    (void)meter;
}

void bw_meter_await(bw_energy *energy, double time)
{
    (void)energy, (void)time;
}
