/* The benchmark's method, on a made-up job whose times are stated rather than measured. Its one
 * operation is jacobi, which has a variant on the host and one on the device. */
#include "host/context.h"
#include "src/bench/roofs.h"
#include "src/bench/session.h"
#include "src/ops/jacobi.h"
#include "tests/bench/support.h"

#include <time.h>

enum { SKIPPED = 77, SCRATCH_BYTES = 48 << 20, BUFFER_BYTES = 1 << 20 };

static struct {
    char runs[4096]; /* a letter for each: host, device, one core, or the quick form */
    bool device_is_wrong, device_fails, all_are_wrong, real_time;
    int32_t cases_before_cancelling, cases;
} world;

typedef struct toy_plan {
    bw_plan plan;
    bw_jacobi jacobi;
    bool quick;
    double value;
} toy_plan;

static bw_status create(bw_context *context, const void *quick, const void *input, bool miniature,
                        void **made, bw_error *error)
{
    (void)input, (void)miniature;
    toy_plan *toy = *made = malloc(sizeof *toy);
    assert_non_null(toy);
    *toy = (toy_plan){.plan.context = context, .quick = quick != NULL};
    bw_buffer *buffer = NULL;
    char *scratch = NULL;
    BW_TRY(bw_plan_buffer(&toy->plan, BUFFER_BYTES, 1, &buffer, error));
    BW_TRY(BW_PLAN_ARRAY(&toy->plan, scratch, toy->quick ? SCRATCH_BYTES : 1, error));
    memset(scratch, 1, toy->quick ? SCRATCH_BYTES : 1);
    return bw_jacobi_create(&toy->jacobi, &toy->plan, 2, 1, error);
}

static bw_status run(void *made, bw_error *error)
{
    toy_plan *toy = made;
    bw_context *context = toy->plan.context;
    const bool on_device = toy->jacobi.step.variant->strategy != BW_ON_HOST;
    const bool one_core = context->threads == 1;
    strncat(world.runs,
            toy->quick  ? "q"
            : one_core  ? "1"
            : on_device ? "d"
                        : "h",
            sizeof world.runs - strlen(world.runs) - 1);
    if (on_device && world.device_fails) {
        return BW_FAIL(error, BW_ERROR_DEVICE, "the kernel faulted");
    }
    double vector[2];
    BW_TRY(bw_jacobi_run(&toy->jacobi, (const double[]){2, 1, 1, 2}, &toy->value, vector, error));
    toy->value += world.all_are_wrong + 0.01 * (on_device && world.device_is_wrong);
    if (world.real_time) {
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    } else {
        context->clock.run_start -= one_core ? 1500 : 1000;
    }
    return BW_OK;
}

static int64_t count_items(const void *plan)
{
    return ((const toy_plan *)plan)->jacobi.size;
}

static bw_status check(const void *plan, const void *reference, bw_error *error)
{
    return fabs(((const toy_plan *)plan)->value - ((const toy_plan *)reference)->value) < 1e-4
               ? BW_OK
               : BW_FAIL(error, BW_ERROR_DATA, "it differs");
}

static bw_status verify(const void *plan, bw_error *error)
{
    return fabs(((const toy_plan *)plan)->value - 3) < 0.1
               ? BW_OK
               : BW_FAIL(error, BW_ERROR_DATA, "it isn't 3");
}

static double differing_share(const void *plan, const void *other)
{
    return ((const toy_plan *)plan)->quick && !((const toy_plan *)other)->quick ? 0.25 : 1;
}

static void destroy(void *plan)
{
    bw_plan_release(&((toy_plan *)plan)->plan);
    free(plan);
}

#define TOY(form_name, ...)                                                                        \
    {                                                                                              \
        .name = "toy", .form = (form_name), .unit = "row", .create = create, .run = run,           \
        .items = count_items, .check = check, .verify = verify, .destroy = destroy, __VA_ARGS__    \
    }
static const bw_tune_job exact = TOY("exact", .options = NULL),
                         quick = TOY("quick", .options = "", .alternative_to = "exact",
                                     .differing_share = differing_share);
static const bw_tune_job *const one_form[] = {&exact, NULL}, *const both[] = {&exact, &quick, NULL};

static const bw_workload workloads[] = {
    {.name = "main", .bench = BW_BENCH_MAIN, .jobs = one_form},
    {.name = "larger", .series = "toys", .bench = BW_BENCH_SIZE, .jobs = both},
    {.name = "single", .bench = BW_BENCH_LATENCY, .jobs = one_form},
    {.name = "rare", .bench = BW_BENCH_FULL, .jobs = one_form},
    {.name = "tuned", .jobs = one_form},
};

static bw_bench_results results;

static bool may_go_on(void *user, const bw_progress *progress)
{
    (void)user, (void)progress;
    return !world.cases_before_cancelling || world.cases < world.cases_before_cancelling;
}

static void count_case(void *user, const bw_bench_results *so_far, const bw_bench_case *latest)
{
    (void)user, (void)latest;
    assert_int_equal(++world.cases, so_far->case_count);
}

/* It also resets the world. */
static bw_bench_options usual_options(void)
{
    memset(&world, 0, sizeof world);
    bw_bench_options options = bw_bench_defaults();
    options.context = (bw_context_options){
        .device = "cpu", .tuning_file = "", .variants = "jacobi=host", .progress = may_go_on};
    options.energy = simulated_sensors();
    options.seconds = 1e6;
    options.samples = 3;
    options.on_case = count_case;
    return options;
}

/* Whatever happened, its results can be saved. */
static void bench(const bw_bench_options *options, int32_t workload_count)
{
    bw_bench_results_release(&results);
    succeeds(bw_bench_workloads(workloads, workload_count, options, &results, &fault));
    succeeds(bw_bench_results_write("results.json", &results, &fault));
}

static const bw_bench_case *find(const char *input, const char *form, bw_bench_kind kind,
                                 const char *variant)
{
    const bw_bench_case *found = NULL;
    for (const bw_bench_case *each = results.cases; each < results.cases + results.case_count;
         each++) {
        if (!strcmp(each->input, input) && !strcmp(each->form, form) && each->kind == kind &&
            (!variant || !strcmp(each->variant, variant))) {
            assert_null(found);
            found = each;
        }
    }
    return found;
}

TEST_CASE(variants_are_warmed_up_and_then_sampled_in_turn)
{
    const bw_bench_options options = usual_options();
    bench(&options, BW_COUNT(workloads));
    /* The reference, two warm-ups of each, and three rounds. */
    assert_contains(world.runs, "h"
                                "hhdd"
                                "hdhdhd");
    const bw_bench_case *device = find("main", "exact", BW_CASE_VARIANT, "device");
    assert_true(device->verdict == BW_CASE_CORRECT && device->sample_count == 3);
    assert_true(device->items == 2 && fabs(device->seconds - 1000) < 50);
    const bw_bench_stage *stage = bw_bench_case_stage(device, "jacobi");
    assert_string_equal(stage->variant, "device");
    assert_string_equal(stage->strategy, "data");
    assert_contains(stage->parameters, "GROUP=");
    assert_true(stage->flops == 6 * 24 && stage->bytes == 20 && stage->sample_count == 3);
    const double *samples = stage->samples;
    assert_true(stage->seconds ==
                fmax(fmin(samples[0], samples[1]), fmin(fmax(samples[0], samples[1]), samples[2])));

    assert_non_null(find("main", "exact", BW_CASE_STRATEGY, "data"));
    assert_null(find("main", "exact", BW_CASE_STRATEGY, "blas"));
    assert_non_null(find("single", "exact", BW_CASE_LATENCY, NULL));
    assert_null(find("larger", "exact", BW_CASE_VARIANT, "device"));
    assert_null(find("rare", "exact", BW_CASE_DEFAULT, NULL));
    assert_string_equal(results.omissions[results.omission_count - 1].remedy,
                        "bandwise bench --full");

    const bw_bench_case *usual = find("main", "exact", BW_CASE_DEFAULT, NULL);
    assert_true(isnan(usual->energy.joules) && usual->energy.note && usual->rail_count == 0);
    if (usual->compute_units > 1) {
        assert_int_equal(find("main", "exact", BW_CASE_ONE_CORE, NULL)->compute_units, 1);
        assert_true(fabs(usual->speed_up - 1.5) < 0.05);
        assert_true(usual->efficiency == usual->speed_up / usual->compute_units);
    }
    const bw_bench_case *other = find("larger", "quick", BW_CASE_DEFAULT, NULL);
    assert_string_equal(other->alternative_to, "exact");
    assert_true(other->differing_share == 0.25 && other->device_bytes == BUFFER_BYTES);
    assert_false(other->peak_host_bytes < 0.9 * SCRATCH_BYTES);
    assert_false(find("single", "exact", BW_CASE_LATENCY, NULL)->peak_host_bytes >
                 0.5 * SCRATCH_BYTES);
}

TEST_CASE(a_full_run_of_an_operation_has_its_variants_at_every_size)
{
    bw_bench_options options = usual_options();
    options.names = (const char *[]){"jacobi"};
    options.name_count = 1;
    options.full = true;
    options.samples = 0;
    bench(&options, BW_COUNT(workloads));
    assert_int_equal(find("larger", "exact", BW_CASE_VARIANT, "device")->sample_count, 2);
    assert_non_null(find("rare", "exact", BW_CASE_VARIANT, "host"));
    assert_null(find("tuned", "exact", BW_CASE_DEFAULT, NULL));
    assert_null(find("main", "exact", BW_CASE_STRATEGY, "data"));
    assert_int_equal(results.omission_count, 0);
    options.names = (const char *[]){"toys"};
    fails_with(bw_bench_workloads(workloads, 1, &options, &(bw_bench_results){0}, &fault),
               BW_ERROR_ARGUMENT, "no job \"toys\"");
}

TEST_CASE(a_slow_variant_runs_only_twice)
{
    bw_bench_options options = usual_options();
    options.samples = 0;
    bench(&options, 1);
    assert_contains(world.runs, "h"
                                "hhdd"
                                "h"
                                "dd");
    assert_int_equal(find("main", "exact", BW_CASE_VARIANT, "device")->sample_count, 1);
    assert_int_equal(find("main", "exact", BW_CASE_DEFAULT, NULL)->sample_count, 2);
}

TEST_CASE(a_wrong_or_failing_case_is_marked_and_the_rest_go_on)
{
    const bw_bench_options options = usual_options();
    world.device_is_wrong = true;
    bench(&options, 1);
    const bw_bench_case *device = find("main", "exact", BW_CASE_VARIANT, "device");
    assert_true(device->verdict == BW_CASE_WRONG && !strcmp(device->check, "it differs"));
    assert_int_equal(find("main", "exact", BW_CASE_VARIANT, "host")->verdict, BW_CASE_CORRECT);

    usual_options();
    world.device_fails = world.all_are_wrong = true;
    bench(&options, 1);
    device = find("main", "exact", BW_CASE_VARIANT, "device");
    assert_true(device->verdict == BW_CASE_FAILED && device->sample_count == 0);
    assert_string_equal(device->check, "the kernel faulted");
    assert_string_equal(find("main", "exact", BW_CASE_DEFAULT, NULL)->check, "it isn't 3");
}

TEST_CASE(a_run_that_ends_early_keeps_what_it_has_and_lists_the_rest)
{
    bw_bench_options options = usual_options();
    world.cases_before_cancelling = 1;
    bench(&options, 2);
    assert_true(results.interrupted);
    assert_int_equal(find("main", "exact", BW_CASE_DEFAULT, NULL)->sample_count, 3);
    assert_string_equal(results.omissions[0].what, "toy exact on larger");
    assert_string_equal(results.omissions[0].reason, "it was interrupted");
    assert_string_equal(results.omissions[1].remedy, "bandwise bench toy --seconds 3600");

    options = usual_options();
    options.seconds = 1e-9;
    bench(&options, 1);
    assert_true(!results.interrupted && results.case_count == 0);
    assert_string_equal(results.omissions[1].what, "toy exact on main");
    assert_string_equal(results.omissions[1].reason, "the time ran out");
}

TEST_CASE(a_case_gets_the_energy_of_one_run_from_a_simulated_sensor)
{
    const char *folder = "sys/bus/i2c/drivers/ina3221x/1-0040/iio:device0";
    put_line(folder, "rail_name_0", "VDD_IN");
    put_line(folder, "in_power0_input", "8000");
    put_line("sys/class/thermal/thermal_zone0", "type", "CPU-therm");
    put_line("sys/class/thermal/thermal_zone0", "temp", "40000");
    bw_bench_options options = usual_options();
    world.real_time = true;
    world.cases_before_cancelling = 1;
    bench(&options, 1);
    const bw_bench_case *usual = &results.cases[0];
    assert_true(usual->celsius == 40 && usual->rail_count == 1 && usual->rails[0].in_total);
    assert_string_equal(usual->rails[0].name, "VDD_IN");
    /* A busy machine may starve the sampler, which must then be said. */
    if (usual->energy.note) {
        assert_true(isnan(usual->energy.joules));
        skip();
    }
    assert_true(usual->energy.joules >= 8 * 0.005 && usual->energy.samples > 0);
    assert_true(fabs(usual->energy.joules_above_idle) < 1e-3 * usual->energy.joules);
    assert_true(fabs(usual->energy.mean_watts - 8) < 1e-3);
    assert_true(usual->rails[0].energy.joules == usual->energy.joules);
    assert_non_null(usual->stages[0].energy.note);
}

TEST_CASE(a_cpu_is_not_given_the_energy_of_a_graphics_card)
{
    put_line("sys/class/drm/card0/device/hwmon/hwmon1", "power1_average", "9000000");
    const bw_bench_options options = usual_options();
    world.cases_before_cancelling = 1;
    bench(&options, 1);
    assert_true(isnan(results.cases[0].energy.joules));
    assert_contains(results.cases[0].energy.note, "make RAPL readable");
}

TEST_CASE(a_limit_on_memory_is_kept_and_recorded)
{
    bw_bench_options options = usual_options();
    options.context.memory = 16 << 20;
    world.cases_before_cancelling = 1;
    bench(&options, 1);
    assert_true(results.memory_limit == 16 << 20 && isnan(results.devices[0].bytes_per_second));
    assert_contains(results.omissions[0].reason, "more than the limit on memory");
}

/* The kernels count their own additions, and a wrong count fails. */
TEST_CASE(both_kernels_of_the_roofs_do_the_work_that_they_are_credited_with)
{
    for (bw_device_class pose = BW_DEVICE_CPU; pose <= BW_DEVICE_GPU; pose++) {
        bw_plan plan = {0};
        succeeds(bw_context_create(NULL, &plan.context, &fault));
        plan.context->info.max_allocation = 4 << 20;
        if (plan.context->info.device_class == BW_DEVICE_CPU) {
            plan.context->info.device_class = pose;
        }
        bw_roofs roofs;
        bw_bench_device device;
        succeeds(bw_roofs_create(&roofs, &plan, &fault));
        succeeds(bw_roofs_measure(&roofs, &device, &fault));
        assert_true(device.bytes_per_second > 0 && device.flops_per_second > 0);
        roofs.group_floats--;
        fails_with(bw_roofs_measure(&roofs, &device, &fault), BW_ERROR_DEVICE, "wrong sum");
        bw_context *context = plan.context;
        bw_plan_release(&plan);
        bw_context_destroy(context);
    }
}

TEST_CASE(every_built_in_job_can_be_measured)
{
    const bw_workload *workload = NULL;
    for (int32_t i = 0; (workload = bw_workload_at(i)); i++) {
        for (int32_t earlier = 0; earlier < i; earlier++) {
            assert_string_not_equal(bw_workload_at(earlier)->name, workload->name);
        }
        for (const bw_tune_job *const *job = workload->jobs; *job; job++) {
            assert_true((*job)->name && (*job)->form && (*job)->unit);
            assert_true((*job)->items && (*job)->verify);
            assert_true(!(*job)->alternative_to || (*job)->differing_share);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(variants_are_warmed_up_and_then_sampled_in_turn),
        TEST(a_full_run_of_an_operation_has_its_variants_at_every_size),
        TEST(a_slow_variant_runs_only_twice),
        TEST(a_wrong_or_failing_case_is_marked_and_the_rest_go_on),
        TEST(a_run_that_ends_early_keeps_what_it_has_and_lists_the_rest),
        TEST(a_case_gets_the_energy_of_one_run_from_a_simulated_sensor),
        TEST(a_cpu_is_not_given_the_energy_of_a_graphics_card),
        TEST(a_limit_on_memory_is_kept_and_recorded),
        TEST(both_kernels_of_the_roofs_do_the_work_that_they_are_credited_with),
        TEST(every_built_in_job_can_be_measured),
    };
    bw_context *context = NULL;
    if (bw_context_create(&(bw_context_options){.device = "cpu"}, &context, &fault) != BW_OK) {
        printf("Skipped: %s\n", fault.message);
        return SKIPPED;
    }
    bw_context_destroy(context);
    const int status = cmocka_run_group_tests(tests, NULL, NULL);
    bw_bench_results_release(&results);
    return status;
}
