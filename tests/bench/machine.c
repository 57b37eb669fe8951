/* The facts of simulated machines. */
#include "src/bench/machine.h"
#include "host/energy/sampler.h"
#include "src/io/text.h"
#include "tests/bench/support.h"
#include "tests/energy/nvml_stand_in.h"

#include <dlfcn.h>
#include <limits.h>
#include <unistd.h>

static bw_machine machine;
static bw_bench_machine facts;
static bw_energy *energy;
static bw_arena *arena;

static void survey(const char *nvml)
{
    bw_energy_options options = simulated_sensors();
    options.nvml = nvml;
    bw_make_folders("sys");
    succeeds(bw_energy_start(&options, &energy, &fault));
    machine = (bw_machine){0};
    succeeds(bw_machine_survey(&machine, &energy->sensors, "rig", &facts, &fault));
}

static void conclude(void)
{
    bw_arena_release(&arena);
    succeeds(bw_machine_conclude(&machine, &facts, &arena, &fault));
    bw_energy_destroy(energy);
}

static void reads(int32_t place, const char *name, const char *unit, double start, double end)
{
    const bw_bench_reading *reading = &facts.readings[place];
    assert_string_equal(reading->name, name);
    assert_string_equal(reading->unit, unit);
    assert_true(fabs(reading->start - start) < 1e-9);
    assert_true(isnan(end) ? isnan(reading->end) : fabs(reading->end - end) < 1e-9);
}

TEST_CASE(a_jetson_gives_its_mode_clocks_and_temperatures)
{
    put_line("sys/firmware/devicetree/base", "model", "NVIDIA Jetson Xavier NX Developer Kit");
    put_line("var/lib/nvpmodel", "status", "pmode:0010 fmode:quiet");
    put_line("etc", "nvpmodel.conf",
             "< POWER_MODEL ID=1 NAME=MODE_15W_4CORE >\n< POWER_MODEL ID=10 NAME=MODE_20W >\n"
             "# < POWER_MODEL ID=10 NAME=mode_name >\n< POWER_MODEL ID=100 NAME=OTHER >");
    put_line("sys/class/thermal/thermal_zone0", "type", "GPU-therm");
    put_line("sys/class/thermal/thermal_zone0", "temp", "41500");
    put_line("sys/class/thermal/thermal_zone1", "type", "PMIC-Die");
    put_line("sys/class/thermal/thermal_zone1", "temp", "100000");
    put_line("sys/class/thermal/thermal_zone2", "type", "garbled");
    put_line("sys/class/thermal/thermal_zone2", "temp", "hot");
    put_line("sys/class/devfreq/15340000.vic", "cur_freq", "1200000000");
    put_line("sys/class/devfreq/17000000.gv11b", "cur_freq", "1109250000");
    put_line("sys/devices/system/cpu/cpufreq/policy0", "scaling_cur_freq", "1907200");
    put_line("sys/devices/system/cpu/cpufreq/policy0", "scaling_governor", "schedutil");
    survey("");
    put_line("sys/class/thermal/thermal_zone0", "temp", "58000");
    assert_true(bw_machine_greatest(&machine, BW_THERMOMETER) == 58);
    assert_true(bw_machine_greatest(&machine, BW_GPU_CLOCK) == 1109.25);
    assert_int_equal(unlink("sys/class/devfreq/15340000.vic/cur_freq"), 0);
    conclude();

    assert_string_equal(facts.name, "rig");
    assert_string_equal(facts.board, "NVIDIA Jetson Xavier NX Developer Kit");
    assert_string_equal(facts.power_mode, "MODE_20W (nvpmodel 10)");
    assert_string_equal(facts.governor, "schedutil");
    assert_int_equal(facts.reading_count, 4);
    reads(0, "GPU-therm", "celsius", 41.5, 58);
    reads(1, "15340000.vic", "MHz", 1200, NAN);
    reads(2, "17000000.gv11b", "MHz", 1109.25, 1109.25);
    reads(3, "cpu policy0", "MHz", 1907.2, 1907.2);
}

TEST_CASE(a_workstation_gives_its_profile_processor_and_card)
{
    put_line("sys/class/dmi/id", "product_name", "Tower 7");
    put_line("sys/firmware/acpi", "platform_profile", "balanced");
    put_line("sys/class/hwmon/hwmon0", "name", "nvme");
    put_line("sys/class/hwmon/hwmon0", "temp1_input", "90000");
    put_line("sys/class/hwmon/hwmon1", "name", "k10temp");
    put_line("sys/class/hwmon/hwmon1", "temp1_input", "47250");
    char program[PATH_MAX];
    assert_non_null(realpath("/proc/self/exe", program));
    const char *library = bw_path_beside(&arena, program, "libnvml_stand_in.so");
    stand_in_driver *driver = dlsym(dlopen(library, RTLD_NOW), "stand_in");
    assert_non_null(driver);
    *driver = (stand_in_driver){.count = 1, .cards = {{.celsius = 61, .megahertz = 1755}}};
    survey(library);
    conclude();
    assert_string_equal(facts.board, "Tower 7");
    assert_string_equal(facts.power_mode, "balanced");
    assert_int_equal(facts.reading_count, 3);
    reads(0, "gpu-0", "celsius", 61, 61);
    reads(1, "gpu-0", "MHz", 1755, 1755);
    reads(2, "k10temp hwmon1", "celsius", 47.25, 47.25);
}

TEST_CASE(a_machine_that_says_nothing_gets_no_invented_facts)
{
    survey("");
    assert_true(isnan(bw_machine_greatest(&machine, BW_THERMOMETER)));
    conclude();
    assert_true(!facts.board && !facts.power_mode && !facts.governor && facts.reading_count == 0);
    assert_true(facts.cores > 0 && facts.memory > 0 && *facts.system && *facts.architecture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_jetson_gives_its_mode_clocks_and_temperatures),
        TEST(a_workstation_gives_its_profile_processor_and_card),
        TEST(a_machine_that_says_nothing_gets_no_invented_facts),
    };
    const int status = cmocka_run_group_tests(tests, NULL, NULL);
    bw_arena_release(&arena);
    return status;
}
