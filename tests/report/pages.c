/* Reports through the public API, from made-up results whose right answers are known. */
#include "tests/io/support.h"
#include "tests/report/machines.h"

#include <bandwise/bench_report.h>

#include <math.h>

#define ROUNDING 1e-9

static const made_up cpu = {"desk", "CPU", true, 1, 0, NULL, {1, 4, 2}, 0};
static const made_up gpu = {"board", "GPU", false, 2, 10, "VDD_IN", {2, 1, 0}, 0};

static bw_bench_results results[2];
static bw_bench_report_options options;
static bw_bench_report report;

static int set_up(void **state)
{
    (void)state;
    options = bw_bench_report_defaults();
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    bw_bench_report_release(&report);
    bw_bench_results_release(&results[0]);
    bw_bench_results_release(&results[1]);
    return 0;
}

static void measure(made_up first, made_up second)
{
    results[0] = make_up(first);
    results[1] = make_up(second);
}

static bw_status create(int32_t count)
{
    bw_bench_report_release(&report);
    return bw_bench_report_create(results, (const char *const[]){"a.json", "b.json"}, count,
                                  &options, &report, &fault);
}

/* NULL if there is none. */
static const char *exported(const char *name)
{
    for (int32_t i = 0; i < report.export_count; i++) {
        if (strcmp(report.exports[i].name, name) == 0) {
            return report.exports[i].text;
        }
    }
    return NULL;
}

static void holds(const char *name, const char *words)
{
    assert_contains(exported(name), words);
}

static bw_portability score_of(const char *job, const char *strategy)
{
    for (int32_t i = 0; i < report.score_count; i++) {
        if (!strcmp(report.scores[i].job, job) && !strcmp(report.scores[i].strategy, strategy)) {
            return report.scores[i];
        }
    }
    return (bw_portability){0};
}

static double knn_seconds(double pixels)
{
    return 3 * FIXED_SECONDS + 1e-9 * KNN_NANOSECONDS * pixels;
}

TEST_CASE(the_score_is_a_harmonic_mean_and_zero_where_unsupported)
{
    measure(cpu, gpu);
    succeeds(create(2));
    assert_within(score_of("classify knn", "default").application, 1, ROUNDING);
    assert_within(score_of("classify knn", "task").application, 2 / (1 + 2.0), ROUNDING);
    assert_within(score_of("classify knn", "data").application, 2 / (4 + 1.0), ROUNDING);
    const bw_portability library = score_of("classify knn", "blas");
    assert_true(library.devices == 2 && library.application == 0 && library.architectural == 0);
    /* svm and knn_filter are bound by arithmetic, 10 and 75 ns, and guide by memory, 15 ns. */
    const double of_roof = 100e-9 * LARGEST_PIXELS / knn_seconds(LARGEST_PIXELS);
    assert_within(score_of("classify knn", "default").architectural, of_roof, ROUNDING);
    assert_within(score_of("classify knn", "data").architectural, 0.4 * of_roof, ROUNDING);
    assert_int_equal(score_of("pca auto", "task").devices, 0);
    holds("rooflines.csv", "CPU,classify knn,guide,task,1.66667,8.22958,memory,49.3775\n");
}

TEST_CASE(a_machines_drift_does_not_part_the_default_from_its_own_variants)
{
    measure(cpu, gpu);
    for (int halves = 1; halves <= 4; halves += 3) {
        case_of(&results[0], "knn", BW_CASE_DEFAULT, NULL)->seconds =
            halves / 2.0 * knn_seconds(LARGEST_PIXELS);
        succeeds(create(1));
        assert_within(score_of("classify knn", "default").application, 1, ROUNDING);
        assert_within(score_of("classify knn", "task").application, 1, ROUNDING);
        holds("strategies-by-job.svg", ">53.2 ms<");
    }
}

TEST_CASE(dense_is_a_strategy_where_a_job_has_it)
{
    measure(cpu, gpu);
    succeeds(create(1));
    assert_null(strstr(exported("portability.svg"), ">dense<"));
    case_of(&results[0], "knn", BW_CASE_STRATEGY, "blas")->variant = "dense";
    succeeds(create(1));
    assert_within(score_of("classify knn", "dense").application, 0.5, ROUNDING);
    holds("strategies-by-job.svg", ">dense<");
}

TEST_CASE(what_was_never_tried_is_not_unsupported)
{
    measure(cpu, gpu);
    results[1].interrupted = true;
    results[1].omission_count = 0;
    results[1].case_count--; /* its pca */
    succeeds(create(2));
    assert_true(isnan(score_of("classify knn", "blas").application));
    assert_int_equal(score_of("pca auto", "default").devices, 1);
    assert_within(score_of("pca auto", "default").application, 1, ROUNDING);
    holds("time-by-stage-pca.svg", ">not run<");
    assert_string_equal(report.warnings[0], "b.json is from a benchmark that was interrupted.");
}

TEST_CASE(a_wrong_result_is_listed_and_never_wins)
{
    measure(cpu, gpu);
    bw_bench_case *wrong = case_of(&results[0], "knn", BW_CASE_STRATEGY, "data");
    wrong->verdict = BW_CASE_WRONG;
    wrong->seconds = 1e-6;
    wrong->check = "the map differs";
    bw_bench_case *failed = case_of(&results[1], "auto", BW_CASE_DEFAULT, NULL);
    *failed = (bw_bench_case){failed->job,
                              failed->form,
                              failed->input,
                              .verdict = BW_CASE_FAILED,
                              .check = "out of memory",
                              .unit = "pixel",
                              .seconds = NAN};
    succeeds(create(2));
    assert_true(score_of("classify knn", "data").application == 0);
    assert_true(score_of("pca auto", "default").application == 0);
    assert_within(score_of("classify knn", "default").application, 1, ROUNDING);
    holds("faults.csv", "classify knn,479 x 552 x 128,CPU,data,wrong,the map differs\n");
    holds("time-by-stage-pca.svg", ">failed<");
    assert_null(strstr(exported("strategies-by-job.csv"), "classify knn,479 x 552 x 128,CPU,data"));
    assert_contains(report.html, "2 of 46 cases failed");
}

TEST_CASE(energy_names_its_rails_or_why_it_is_missing)
{
    measure(cpu, gpu);
    bw_bench_stage *stage =
        (bw_bench_stage *)case_of(&results[1], "knn", BW_CASE_DEFAULT, NULL)->stages;
    stage->energy = (bw_bench_energy){NAN, NAN, 1, "too short", NAN};
    succeeds(create(2));
    const char *const figures[] = {"energy-by-stage-classify.svg", "items-per-joule.svg",
                                   "energy-of-original-and-alternative-classify.svg",
                                   "energy-against-size.svg"};
    for (int i = 0; i < BW_COUNT(figures); i++) {
        holds(figures[i], "GPU: energy of VDD_IN<");
        holds(figures[i], "CPU: energy not measured: no power sensor was found");
    }
    assert_null(strstr(report.html, "inner rail"));
    holds("items-per-joule.csv", "GPU,264408,pixel,1063.63,638.179,10,248590,VDD_IN\n");
    holds("items-per-joule.csv", "CPU,264408,pixel,,,,,not measured: no power sensor was found\n");
    holds("energy-by-stage-classify.csv", "GPU,svm,,,1,VDD_IN,too short\n");
    holds("energy-by-stage-classify.svg", "too short for the sensor");
    succeeds(create(1));
    assert_null(exported("items-per-joule.svg"));
    holds("devices.csv", "not measured: no power sensor was found");
}

TEST_CASE(times_chains_and_scaling_are_those_measured)
{
    measure(cpu, gpu);
    *(bw_bench_case *)&results[0].cases[1] =
        (bw_bench_case){"classify",  "none",     "one pixel",     .kind = BW_CASE_LATENCY,
                        .check = "", .items = 1, .unit = "pixel", .seconds = 25e-6};
    succeeds(create(1));
    holds("latency.csv", "classify none,one pixel,CPU,25\n");
    holds("time-by-stage-classify.svg", ">53.2 ms<");
    holds("time-by-stage-classify.csv", "CPU,knn_filter,task,39.7612,39.7612,74.765\n");
    holds("throughput.svg", ">4.97 Mpixel/s<");
    holds("time-of-original-and-alternative-classify.svg", ">7.8×, 1.25% differ<");
    holds("strategies-by-operation.csv", "CPU,knn_filter,blas,blas,79.5224,yes\n");
    holds("scaling.svg", ">3.20×, 80%<");
    holds("spread.csv", "CPU,9,53.1816,");
}

TEST_CASE(predictions_follow_the_law_of_the_results)
{
    measure(cpu, gpu);
    options.sizes = (const int64_t[]){4 * (int64_t)LARGEST_PIXELS};
    options.size_count = 1;
    succeeds(create(2));
    assert_int_equal(report.prediction_count, 4);
    const bw_prediction *unmetered = &report.predictions[0], *metered = &report.predictions[1];
    assert_within(unmetered->seconds.value, knn_seconds(4.0 * LARGEST_PIXELS), ROUNDING);
    assert_within(unmetered->seconds.extrapolation, 4, ROUNDING);
    assert_true(unmetered->seconds.held_out_error < 1e-9 && isnan(unmetered->joules.value));
    assert_string_equal(unmetered->rails, "not measured: no power sensor was found");
    assert_within(metered->joules.value, 2 * 10 * knn_seconds(4.0 * LARGEST_PIXELS), ROUNDING);
    assert_string_equal(metered->rails, "VDD_IN");

    case_of(&results[0], "knn", BW_CASE_DEFAULT, NULL)->seconds *= 2;
    succeeds(create(1));
    assert_within(report.predictions[0].seconds.held_out_error, 0.5, ROUNDING);
    holds("time-against-size.csv", "264408,106.363,53.1816,-50\n");
    results[0].case_count = 2;
    fails_with(create(1), BW_ERROR_DATA, "three sizes");
}

TEST_CASE(a_machine_that_is_given_twice_shows_its_latest)
{
    made_up slower = cpu;
    slower.slowness = 10;
    measure(slower, cpu);
    results[0].date = "2025-04-01T00:00:00Z";
    results[0].case_count--; /* its pca, which the earlier results then supply */
    succeeds(create(2));
    assert_int_equal(report.device_count, 1);
    holds("time-by-stage-classify.svg", ">532 ms<");
    holds("time-by-stage-pca.svg", ">101 ms<");
    assert_contains(report.warnings[0], "CPU has 24 cases more than once");
    options.separate = true;
    succeeds(create(2));
    assert_int_equal(report.warning_count, 0);
    holds("devices.csv", "\"CPU, b.json\"");
}

TEST_CASE(namesakes_are_told_apart_by_what_differs)
{
    measure(gpu, gpu);
    results[0].machine.power_mode = "MAXN";
    results[1].machine.power_mode = "5W";
    succeeds(create(2));
    holds("throughput.svg", ">GPU, 5W<");
    options.labels = (const char *const[]){"fast", "frugal"};
    options.label_count = 1;
    fails_with(create(2), BW_ERROR_ARGUMENT, "GPU, MAXN; GPU, 5W");
    options.label_count = 2;
    succeeds(create(2));
    holds("throughput.svg", ">frugal<");
    options.labels = NULL;
    results[1].machine.power_mode = "MAXN";
    results[1].memory_limit = 32 << 20;
    succeeds(create(2));
    holds("throughput.svg", ">GPU, within 32.0 MiB<");
}

TEST_CASE(an_input_outside_the_series_gets_its_own_rows)
{
    measure(cpu, gpu);
    bw_bench_case *own = (bw_bench_case *)&results[0].cases[1];
    own->series = NULL;
    own->input = "459 x 548 x 128 uint16, mine.hdr";
    succeeds(create(2));
    holds("time-by-stage-classify.svg", ">classify knn, 479 x 552 x 128<");
    holds("time-by-stage-classify.svg", ">classify knn (uint16 mine.hdr), 459 x 548 x 128<");
    assert_int_equal(score_of("classify knn (uint16 mine.hdr)", "default").devices, 1);
    holds("time-fits.csv", "classify knn,128 bands,CPU,5,");
}

TEST_CASE(results_with_nothing_to_draw_still_give_their_faults)
{
    measure(cpu, gpu);
    for (int32_t i = 0; i < results[0].case_count; i++) {
        ((bw_bench_case *)results[0].cases)[i].verdict = BW_CASE_WRONG;
    }
    succeeds(create(1));
    assert_null(exported("throughput.svg"));
    holds("faults.csv", "wrong");
    results[0].case_count = 0;
    fails_with(create(1), BW_ERROR_DATA, "a.json: it has no cases");
    fails_with(create(0), BW_ERROR_ARGUMENT, "needs results");
}

#define PAGE_TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

static bool lacks_gnuplot(void)
{
    set_up(NULL);
    measure(cpu, gpu);
    results[0].case_count = 1;
    const bool lacks = create(1) != BW_OK && strstr(fault.message, "cannot run it");
    tear_down(NULL);
    return lacks;
}

int main(void)
{
    if (lacks_gnuplot()) {
        puts(fault.message);
        return 77;
    }
    const struct CMUnitTest tests[] = {
        PAGE_TEST(the_score_is_a_harmonic_mean_and_zero_where_unsupported),
        PAGE_TEST(a_machines_drift_does_not_part_the_default_from_its_own_variants),
        PAGE_TEST(dense_is_a_strategy_where_a_job_has_it),
        PAGE_TEST(what_was_never_tried_is_not_unsupported),
        PAGE_TEST(a_wrong_result_is_listed_and_never_wins),
        PAGE_TEST(energy_names_its_rails_or_why_it_is_missing),
        PAGE_TEST(times_chains_and_scaling_are_those_measured),
        PAGE_TEST(predictions_follow_the_law_of_the_results),
        PAGE_TEST(a_machine_that_is_given_twice_shows_its_latest),
        PAGE_TEST(namesakes_are_told_apart_by_what_differs),
        PAGE_TEST(an_input_outside_the_series_gets_its_own_rows),
        PAGE_TEST(results_with_nothing_to_draw_still_give_their_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
