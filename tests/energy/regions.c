/* Regions, the stages of a report, and the real thread. */
#include "host/context.h"
#include "rig.h"

#include <jansson.h>
#include <unistd.h>

static void run_region(rig *bench, const char *name, double seconds)
{
    succeeds(bw_energy_region_begin(bench->energy, name, &fault));
    rig_run(bench, seconds);
    succeeds(bw_energy_region_end(bench->energy, name, &fault));
}

static bw_energy_usage region(rig *bench, const char *name)
{
    bw_energy_usage usage;
    succeeds(bw_energy_region(bench->energy, name, &usage, &fault));
    return usage;
}

TEST_CASE(regions_nest_and_add_up_and_are_taken_against_idle)
{
    rig bench = rig_build(machine_named("laptop"), step_load);
    succeeds(rig_open(&bench));
    succeeds(bw_energy_region_begin(bench.energy, "all", &fault));
    run_region(&bench, "quiet", 3);
    run_region(&bench, "busy", 4);
    run_region(&bench, "quiet", 2);
    succeeds(bw_energy_region_end(bench.energy, "all", &fault));
    bw_energy_stop(bench.energy);
    rig_stall(&bench, 5);

    assert_true(isnan(region(&bench, "busy").total.joules_above_idle));
    bench.energy->idle = (bw_time_span){EPOCH, EPOCH + 1};
    assert_within(region(&bench, "busy").total.joules, 160, 0.01);
    assert_within(region(&bench, "busy").total.joules_above_idle, 120, 0.01);
    assert_within(region(&bench, "quiet").total.joules, 50, 0.01);
    assert_within(region(&bench, "quiet").seconds, 5, 1e-6);
    assert_within(region(&bench, "all").total.joules, 210, 0.01);
    assert_within(region(&bench, NULL).total.joules, 210, 0.01);
    assert_string_equal(bw_energy_region_name(bench.energy, 2), "busy");
    assert_null(bw_energy_region_name(bench.energy, 3));
    bw_energy_destroy(bench.energy);
}

TEST_CASE(a_short_region_gets_no_figure_however_often_it_recurs)
{
    rig bench = rig_build(machine_named("Nano"), constant_load);
    succeeds(rig_open(&bench));
    for (int i = 0; i < 200; i++) {
        run_region(&bench, "tiny", 0.002);
        run_region(&bench, "short", 0.05);
    }
    const bw_energy_usage tiny = region(&bench, "tiny"), brief = region(&bench, "short");
    assert_no_figure(&tiny.total, BW_ENERGY_TOO_SHORT, "too short");
    assert_no_figure(&brief.rails[1], BW_ENERGY_TOO_SHORT, "too short");
    assert_within(brief.seconds, 10, 1e-4);
    assert_true(brief.total.samples > 200);
    assert_int_equal(bench.energy->regions->spans.room, 0);
    bw_energy_destroy(bench.energy);
}

TEST_CASE(misuse_is_refused)
{
    rig bench = rig_build(machine_named("Nano"), constant_load);
    succeeds(rig_open(&bench));
    bw_energy_usage usage;
    fails_with(bw_energy_region_end(bench.energy, "a", &fault), BW_ERROR_ARGUMENT, "not begun");
    succeeds(bw_energy_region_begin(bench.energy, "a", &fault));
    fails_with(bw_energy_region_begin(bench.energy, "a", &fault), BW_ERROR_ARGUMENT, "already");
    fails_with(bw_energy_region(bench.energy, "a", &usage, &fault), BW_ERROR_ARGUMENT, "ended");
    bw_energy_destroy(bench.energy);
    bench.options.interval = 0;
    fails_with(rig_open(&bench), BW_ERROR_ARGUMENT, "between power readings");
}

/* A run of a long stage and a short one, on a context that has no device. */
static void run_stages(rig *bench, bw_context *context, bw_status outcome)
{
    bw_run_begin(context);
    bw_stage_begin(context, "long", "host");
    rig_run(bench, 1);
    succeeds(bw_stage_end(context, BW_OK, &fault));
    bw_stage_begin(context, "short", "host");
    rig_run(bench, 0.1);
    succeeds(bw_stage_end(context, BW_OK, &fault));
    assert_int_equal(bw_run_end(context, outcome, &fault), outcome);
}

TEST_CASE(a_report_gives_the_energy_of_one_run_by_stage_and_rail)
{
    rig bench = rig_build(machine_named("TX1"), constant_load);
    succeeds(rig_open(&bench));
    bw_context *context = calloc(1, sizeof *context);
    assert_non_null(context);
    bw_report report;
    run_stages(&bench, context, BW_OK);
    bw_context_report(context, &report);
    assert_no_figure(&report.energy.total, BW_ENERGY_NOT_MEASURED, "not asked for");

    bw_context_use_energy(context, bench.energy);
    bench.energy->idle = (bw_time_span){EPOCH, EPOCH + 1};
    run_stages(&bench, context, BW_CANCELLED);
    for (int i = 0; i < 8; i++) {
        run_stages(&bench, context, BW_OK);
    }
    run_stages(&bench, context, BW_CANCELLED);
    bw_context_report(context, &report);
    assert_within(report.energy.total.joules, 9.9, 0.001);
    assert_within(report.stages[0].energy.total.joules, 9, 0.001);
    assert_true(fabs(report.stages[0].energy.total.joules_above_idle) < 1e-3);
    assert_no_figure(&report.stages[1].energy.total, BW_ENERGY_TOO_SHORT, "too short");

    succeeds(bw_report_write("report.json", &report, &fault));
    json_t *root = json_load_file("report.json", 0, NULL);
    const char *covers = NULL, *rail = NULL, *status = NULL;
    double joules = 0;
    assert_int_equal(json_unpack(root, "{s{ss} s[{s{s[{}{ss sf}]}} {s{ss sn}}]}", "energy",
                                 "covers", &covers, "stages", "energy", "rails", "name", &rail,
                                 "joules", &joules, "energy", "status", &status, "joules"),
                     0);
    assert_string_equal(covers, "VDD_IN");
    assert_string_equal(rail, "VDD_GPU");
    assert_within(joules, 4, 0.001);
    assert_string_equal(status, "too short");
    json_decref(root);
    bw_context_destroy(context);
    bw_energy_destroy(bench.energy);
}

/* A starved thread gives no figure rather than a wrong one, so this waits until there is one. */
TEST_CASE(the_thread_samples_by_the_real_clock)
{
    rig bench = rig_build(machine_named("AGX Orin"), constant_load);
    succeeds(bw_energy_start(&bench.options, &bench.energy, &fault));
    bw_energy_usage usage = {0};
    for (int tries = 0; tries < 30 && !isfinite(usage.total.joules_above_idle / usage.seconds);
         tries++) {
        bw_energy_measure_idle(bench.energy, 0);
        const double start = bw_energy_now(bench.energy);
        usleep(700000);
        bw_energy_between(bench.energy, start, bw_energy_now(bench.energy), &usage);
    }
    assert_true(usage.seconds >= 0.7 && usage.total.samples >= 5);
    assert_within(usage.total.joules, 40 * usage.seconds, 1e-4);
    assert_true(fabs(usage.total.joules_above_idle) < 1e-3 * usage.total.joules);
    bw_energy_destroy(bench.energy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(regions_nest_and_add_up_and_are_taken_against_idle),
        TEST(a_short_region_gets_no_figure_however_often_it_recurs),
        TEST(misuse_is_refused),
        TEST(a_report_gives_the_energy_of_one_run_by_stage_and_rail),
        TEST(the_thread_samples_by_the_real_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
