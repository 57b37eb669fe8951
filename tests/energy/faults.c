/* A sensor that fails gives the right figure, or none and the reason. */
#include "rig.h"

#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534 };

static rig started(const char *name)
{
    rig bench = rig_build(machine_named(name), constant_load);
    succeeds(rig_open(&bench));
    rig_run(&bench, 2);
    return bench;
}

/* Root may read anything, so the sensors are found as another user. */
static rig opened_without_permission(const char *name, int first_rail, int end_rail)
{
    rig bench = rig_build(machine_named(name), constant_load);
    for (int i = first_rail; i < end_rail; i++) {
        assert_int_equal(chmod(rig_file(&bench.machine->rails[i]), 0200), 0);
    }
    const uid_t user = geteuid();
    assert_int_equal(chmod(".", 0755), 0);
    if (user == 0 && seteuid(NOBODY) != 0) {
        skip();
    }
    const bw_status status = rig_open(&bench);
    assert_int_equal(seteuid(user), 0);
    succeeds(status);
    /* They must stay unreadable to root too. */
    for (int i = first_rail; i < end_rail; i++) {
        unlink(rig_file(&bench.machine->rails[i]));
        assert_int_equal(symlink("/dev/null", rig_file(&bench.machine->rails[i])), 0);
    }
    rig_run(&bench, 2);
    return bench;
}

TEST_CASE(no_sensor)
{
    rig bench = rig_build(&(machine){.name = "Nano 2 GB"}, constant_load);
    succeeds(bw_energy_start(&bench.options, &bench.energy, &fault));
    assert_false(bench.energy->has_thread);
    bw_energy_measure_idle(bench.energy, 1e5);
    bw_energy_usage usage;
    succeeds(bw_energy_region(bench.energy, NULL, &usage, &fault));
    assert_no_figure(&usage.total, BW_ENERGY_NOT_MEASURED, "no power sensor");
    bw_energy_sample sample;
    bw_energy_latest(bench.energy, 0, &sample);
    assert_true(isnan(sample.total_watts));
    bw_energy_destroy(bench.energy);
}

TEST_CASE(an_unreadable_input_rail_is_not_replaced_by_its_parts)
{
    rig bench = opened_without_permission("Nano", 0, 1);
    const bw_energy_usage usage = rig_between(&bench, 0, 2);
    assert_no_figure(&usage.total, BW_ENERGY_NOT_MEASURED, "in_power0_input: no permission");
    assert_within(usage.rails[1].joules, 5, 0.001);
    bw_energy_destroy(bench.energy);
}

TEST_CASE(with_rapl_unreadable_the_total_covers_only_the_cards)
{
    rig bench = opened_without_permission("server", 0, 5);
    bw_energy_rails rails;
    bw_energy_list_rails(bench.energy, &rails);
    assert_string_equal(rails.covers, "gpu-0 + gpu-1");
    const bw_energy_usage usage = rig_between(&bench, 0, 2);
    assert_within(usage.total.joules, 900, 0.02);
    assert_no_figure(&usage.rails[0], BW_ENERGY_NOT_MEASURED, "chmod");
    bw_energy_destroy(bench.energy);
}

TEST_CASE(an_unknown_board_has_rails_but_no_total)
{
    const machine unknown = {.rails = {{HWMON, "1-0040/hwmon/hwmon0", 1, "GPU", 3, NULL},
                                       {HWMON, "1-0040/hwmon/hwmon0", 2, "=A1,<b>", 2, NULL},
                                       {HWMON, "1-0040/hwmon/hwmon0", 3, "GPU", 1, NULL}}};
    rig bench = rig_build(&unknown, constant_load);
    succeeds(rig_open(&bench));
    rig_run(&bench, 2);
    const bw_energy_usage usage = rig_between(&bench, 0, 2);
    assert_no_figure(&usage.total, BW_ENERGY_NOT_MEASURED, "doesn't know which");
    assert_within(usage.rails[0].joules, 6, 0.001);
    bw_energy_rails rails;
    bw_energy_list_rails(bench.energy, &rails);
    assert_string_equal(rails.rails[1].name, "?A1??b?");
    assert_string_equal(rails.rails[2].name, "GPU #2");
    bw_energy_destroy(bench.energy);
}

static void check_garbage_is_bridged(const char *name, int rail)
{
    static const char *const garbage[] = {
        "",       "\n",          "abc\n",          "12abc\n",
        "nan\n",  "-70000\n",    "1e3\n",          "99999999999999999999",
        "\xff\n", "40 000 mW\n", "429496729500\n", "999999\n"};
    rig bench = started(name);
    for (int32_t i = 0; i < BW_COUNT(garbage); i++) {
        bench.broken = &bench.machine->rails[rail];
        write_text(rig_file(bench.broken), "%s", garbage[i]);
        rig_run(&bench, 0.02);
        bench.broken = NULL;
        rig_run(&bench, 0.48);
    }
    const bw_energy_usage usage = rig_between(&bench, 1, 7);
    assert_within(usage.total.joules, 6 * bench.machine->watts, 0.005);
    assert_within(usage.total.peak_watts, bench.machine->watts, 0.06);
    bw_energy_destroy(bench.energy);
}

TEST_CASE(a_garbage_power_is_bridged)
{
    check_garbage_is_bridged("Nano", 0);
}

TEST_CASE(a_garbage_count_is_bridged)
{
    check_garbage_is_bridged("laptop", 3);
}

TEST_CASE(lasting_garbage_gives_no_figure)
{
    rig bench = started("AGX Orin");
    bench.broken = &bench.machine->rails[1];
    write_text(rig_file(bench.broken), "error\n");
    rig_run(&bench, 1);
    const bw_energy_usage usage = rig_between(&bench, 0, 3);
    assert_no_figure(&usage.total, BW_ENERGY_NOT_MEASURED, "curr2_input: its reading is not");
    assert_within(usage.rails[0].joules, 72, 0.001);
    bw_energy_destroy(bench.energy);
}

TEST_CASE(a_sensor_that_vanishes_spoils_only_that_time)
{
    rig bench = started("TX1");
    bench.broken = &bench.machine->rails[0];
    assert_int_equal(unlink(rig_file(bench.broken)), 0);
    rig_run(&bench, 1);
    bw_energy_sample sample;
    bw_energy_latest(bench.energy, 0.25, &sample);
    assert_true(isnan(sample.total_watts));
    assert_within(sample.watts[1], 4, 0.001);
    bw_energy_usage usage = rig_between(&bench, 0, 3);
    assert_no_figure(&usage.total, BW_ENERGY_NOT_MEASURED, "in_power0_input");

    bench.broken = NULL;
    rig_run(&bench, 2);
    usage = rig_between(&bench, 0, 5);
    assert_no_figure(&usage.total, BW_ENERGY_NOT_MEASURED, "No such file");
    assert_within(rig_between(&bench, 0, 2).total.joules, 18, 0.001);
    assert_within(rig_between(&bench, 3.5, 5).total.joules, 13.5, 0.001);
    bw_energy_destroy(bench.energy);
}

TEST_CASE(a_card_that_is_lost)
{
    rig bench = started("server");
    bench.nvml->cards[0].lost = true;
    rig_run(&bench, 2);
    const bw_energy_usage usage = rig_between(&bench, 0, 4);
    assert_no_figure(&usage.total, BW_ENERGY_NOT_MEASURED, "GPU is lost");
    assert_within(usage.rails[6].joules, 600, 0.001);
    bw_energy_destroy(bench.energy);
}

TEST_CASE(a_counter_that_wraps_many_times)
{
    rig bench = started("laptop");
    rig_run(&bench, 8);
    assert_within(rig_between(&bench, 0, 10).total.joules, 400, 0.001);
    bw_energy_destroy(bench.energy);
}

TEST_CASE(a_counter_that_is_reset_is_not_taken_to_have_wrapped)
{
    rig bench = rig_build(machine_named("laptop"), constant_load);
    write_text("sys[1]/class/powercap/intel-rapl:1/max_energy_range_uj", "262143328850\n");
    succeeds(rig_open(&bench));
    rig_run(&bench, 10);
    assert_within(rig_between(&bench, 0, 10).total.joules, 400, 0.005);
    bw_energy_destroy(bench.energy);
}

TEST_CASE(a_counter_that_never_moves_is_not_zero_joules)
{
    rig bench = rig_build(machine_named("laptop"), constant_load);
    bench.broken = &bench.machine->rails[3];
    succeeds(rig_open(&bench));
    rig_run(&bench, 2);
    const bw_energy_usage usage = rig_between(&bench, 0, 2);
    assert_no_figure(&usage.total, BW_ENERGY_NOT_MEASURED, "never moves");
    bw_energy_destroy(bench.energy);
}

TEST_CASE(nothing_is_made_up_for_time_that_the_sampler_missed)
{
    rig bench = started("Nano");
    rig_stall(&bench, 1);
    rig_run(&bench, 0.1);
    rig_stall(&bench, 30);
    rig_run(&bench, 1);
    bw_energy_usage usage = rig_between(&bench, 2.05, 2.95);
    assert_no_figure(&usage.total, BW_ENERGY_TOO_SHORT, "too few readings");
    usage = rig_between(&bench, 0, 34);
    assert_no_figure(&usage.total, BW_ENERGY_NOT_MEASURED, "no readings");
    usage = rig_between(&bench, -5, 2);
    assert_no_figure(&usage.total, BW_ENERGY_NOT_MEASURED, "no readings");
    bw_energy_destroy(bench.energy);
}

int main(void)
{
    umask(022);
    const struct CMUnitTest tests[] = {
        TEST(no_sensor),
        TEST(an_unreadable_input_rail_is_not_replaced_by_its_parts),
        TEST(with_rapl_unreadable_the_total_covers_only_the_cards),
        TEST(an_unknown_board_has_rails_but_no_total),
        TEST(a_garbage_power_is_bridged),
        TEST(a_garbage_count_is_bridged),
        TEST(lasting_garbage_gives_no_figure),
        TEST(a_sensor_that_vanishes_spoils_only_that_time),
        TEST(a_card_that_is_lost),
        TEST(a_counter_that_wraps_many_times),
        TEST(a_counter_that_is_reset_is_not_taken_to_have_wrapped),
        TEST(a_counter_that_never_moves_is_not_zero_joules),
        TEST(nothing_is_made_up_for_time_that_the_sampler_missed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
