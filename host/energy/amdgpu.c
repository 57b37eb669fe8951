/* AMD's GPUs, through their hwmon folders. */
#include "host/energy/sysfs.h"

#include <stdio.h>
#include <string.h>

static bw_status add_card(bw_sensors *sensors, const char *folder, bw_error *error)
{
    char name[BW_SYSFS_TEXT_SIZE];
    if (bw_sysfs_text(bw_sysfs_path(sensors, folder, "name", 0), name, NULL) == BW_OK &&
        strcmp(name, "amdgpu") != 0) {
        return BW_OK;
    }
    /* Some chips list an average that they then can't give. */
    const char *average = bw_sysfs_path(sensors, folder, "power1_average", 0);
    const char *instant = bw_sysfs_path(sensors, folder, "power1_input", 0);
    const bool has_average = bw_sysfs_integer(average, &(double){0}, NULL) == BW_OK;
    const char *file = !has_average && bw_sysfs_exists(instant) ? instant : average;
    /* Only a GPU inside a processor reports the north bridge's voltage. */
    const bool integrated =
        bw_sysfs_text(bw_sysfs_path(sensors, folder, "in1_label", 0), name, NULL) == BW_OK &&
        strcmp(name, "vddnb") == 0;
    const char *card = folder + strlen(sensors->root) + strlen("/class/drm/card");
    snprintf(name, sizeof name, "amdgpu-%.*s", (int)strcspn(card, "/"), card);
    const bw_sensor sensor = {.name = name,
                              .source = "amdgpu",
                              .scope = integrated ? BW_SCOPE_INTEGRATED : BW_SCOPE_CARD,
                              .period = 0.1,
                              .read = bw_sysfs_read_watts,
                              .files = {file},
                              .scale = 1e-6};
    return bw_sysfs_exists(file) ? bw_sensors_add(sensors, &sensor, error) : BW_OK;
}

bw_status bw_find_amdgpu(bw_sensors *sensors, bw_error *error)
{
    /* Digits only: a connector such as card0-DP-1 can lead to the same folder. */
    return bw_sysfs_visit(sensors, "class/drm/card{[0-9],[0-9][0-9]}/device/hwmon/hwmon*", add_card,
                          error);
}
