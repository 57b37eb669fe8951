/* Known loads on every kind of machine give their true integral, with no rail counted twice. */
#include "rig.h"

#define TOLERANCE 0.02
#define START 0.5
#define END 10.0

static double check_machine(const machine *simulated, load *shape)
{
    rig bench = rig_build(simulated, shape);
    succeeds(rig_open(&bench));
    rig_run(&bench, END);
    const bw_energy_usage usage = rig_between(&bench, START, END);
    bw_energy_rails rails;
    bw_energy_list_rails(bench.energy, &rails);
    assert_string_equal(rails.covers, simulated->covers);

    const double integral = shape(END) - shape(START);
    int32_t listed = 0;
    for (const simulated_rail *rail = simulated->rails; rail->label; rail++) {
        const char *name = rail->name ? rail->name : rail->label;
        if (*name) {
            assert_string_equal(rails.rails[listed].name, name);
            assert_within(usage.rails[listed].joules, rail->watts * integral, TOLERANCE);
            listed++;
        }
    }
    assert_int_equal(rails.count, listed);
    assert_within(usage.total.joules, simulated->watts * integral, TOLERANCE);
    assert_within(usage.total.mean_watts, simulated->watts * integral / (END - START), TOLERANCE);
    /* A counter's step of a millisecond is a twentieth of the time between its readings. */
    assert_within(usage.total.peak_watts, simulated->watts, 0.06);
    assert_in_range(usage.total.samples, 150, 500);
    bw_energy_destroy(bench.energy);
    assert_int_equal(bench.nvml->users, 0);
    return fabs(usage.total.joules / (simulated->watts * integral) - 1);
}

static void check_every_machine(load *shape)
{
    double worst = 0;
    for (const machine *simulated = machines; simulated->name; simulated++) {
        assert_int_equal(enter_folder(NULL), 0);
        worst = fmax(worst, check_machine(simulated, shape));
        assert_int_equal(leave_folder(NULL), 0);
    }
    print_message("the worst total is off by %.2f%%\n", 100 * worst);
}

TEST_CASE(a_constant_load)
{
    check_every_machine(constant_load);
}

TEST_CASE(a_step)
{
    check_every_machine(step_load);
}

TEST_CASE(a_ramp)
{
    check_every_machine(ramp_load);
}

TEST_CASE(live_power_follows_the_load)
{
    rig bench = rig_build(machine_named("server"), step_load);
    succeeds(rig_open(&bench));
    bw_energy_sample sample;
    rig_run(&bench, 2);
    bw_energy_latest(bench.energy, 0, &sample);
    assert_within(sample.total_watts, 692 * 0.25, TOLERANCE);
    assert_within(sample.watts[6], 150 * 0.25, TOLERANCE);
    rig_run(&bench, 4);
    bw_energy_latest(bench.energy, 4, &sample);
    assert_within(sample.total_watts, 692 * 3.25 / 4, TOLERANCE);
    assert_within(sample.time - EPOCH, 6, 1e-6);
    bw_energy_destroy(bench.energy);
}

TEST_CASE(a_long_history_keeps_its_sum_and_peak_in_bounded_memory)
{
    bw_history history = {0};
    const int64_t count = 3 * (int64_t)BW_HISTORY_LIMIT;
    for (int64_t i = 0; i <= count; i++) {
        bw_history_add(&history, (double)i, i == 1001 ? 12 : 2, NAN, false);
    }
    assert_true(history.room <= BW_HISTORY_LIMIT);
    const bw_history_point last = bw_history_at(&history, (double)count);
    assert_within(last.joules, 2 * (double)count + 10, 0);
    assert_int_equal(last.readings, count + 1);
    assert_within(history.points[bw_history_rank(&history, 1001)].peak_watts, 12, 0);
    free(history.points);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_constant_load),
        TEST(a_step),
        TEST(a_ramp),
        TEST(live_power_follows_the_load),
        TEST(a_long_history_keeps_its_sum_and_peak_in_bounded_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
