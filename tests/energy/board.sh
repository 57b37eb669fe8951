# shellcheck shell=bash
# The command's harness, on a simulated TX1 that draws a steady 8 W.
# shellcheck source=tests/cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"

export BANDWISE_SYSFS_ROOT=$scratch/sys BANDWISE_NVML='' BANDWISE_METER_LOG=''
chip=$BANDWISE_SYSFS_ROOT/bus/i2c/drivers/ina3221x/1-0040/iio:device0
mkdir -p "$chip"
channel=0
for rail in VDD_IN:8000 VDD_GPU:3000 VDD_CPU:2000; do
    echo "${rail%:*}" >"$chip/rail_name_$channel"
    echo "${rail#*:}" >"$chip/in_power${channel}_input"
    channel=$((channel + 1))
done

# eventually COMMAND...
eventually() {
    local tries
    for ((tries = 0; tries < 600; tries++)); do
        "$@" && return
        sleep 0.1
    done
    fail "never true: $*"
}
