/* bandwise devices */
#include "failure.h"
#include "json.h"

#include <inttypes.h>
#include <stdlib.h>

static void print_device(const bw_device_info *device)
{
    printf("%d: %s\n", device->index, PRINTABLE(device->name));
    printf("   %s, %d compute units at %d MHz, %" PRId64 " MiB; %s driver %s\n",
           device->device_class == BW_DEVICE_CPU ? "cpu" : "gpu", device->compute_units,
           device->clock_mhz, device->memory >> 20, device->backend, PRINTABLE(device->driver));
}

static bw_status run_devices(int argc, char **argv, bw_error *error)
{
    bool json = false;
    option_group groups[] = {json_option(&json), {0}};
    parse_arguments(&devices_command, groups, argc, argv);

    bw_device_list list;
    TRY(bw_device_list_create(&list, error));
    char *text = NULL;
    const bw_status status = json ? bw_device_list_json(&list, &text, error) : BW_OK;
    if (text) {
        puts(text);
    }
    for (int32_t i = 0; !json && i < list.count; i++) {
        print_device(&list.devices[i]);
    }
    free(text);
    bw_device_list_release(&list);
    return status;
}

const cli_command devices_command = {
    .name = "devices",
    .summary = "List the devices that bandwise can compute on",
    .usage = "[--json]",
    .details = "Choose one for a computing command with --device or $BANDWISE_DEVICE.",
    .example = "--json",
    .run = run_devices,
};
