/* Choosing among the devices of this machine, whatever they are. PoCL is asked for two. */
#include "tests/io/support.h"

#include <ctype.h>
#include <signal.h>

static bw_device_list list;

static void on_signal(int number)
{
    (void)number;
}

static int list_devices(void **state)
{
    (void)state;
    signal(SIGINT, on_signal);
    signal(SIGTERM, on_signal);
    unsetenv("BANDWISE_DEVICE");
    setenv("POCL_DEVICES", "basic pthread", 1);
    succeeds(bw_device_list_create(&list, &fault));
    return 0;
}

static int release_devices(void **state)
{
    (void)state;
    bw_device_list_release(&list);
    return 0;
}

static bw_status try_device(const char *wanted, int32_t threads, bw_device_info *chosen)
{
    bw_context_options options = bw_context_defaults();
    options.device = wanted;
    options.threads = threads;
    bw_context *context = NULL;
    const bw_status status = bw_context_create(&options, &context, &fault);
    assert_int_equal(context != NULL, status == BW_OK);
    *chosen = context ? *bw_context_device(context) : (bw_device_info){0};
    bw_context_destroy(context);
    return status;
}

static bw_device_info choose(const char *wanted)
{
    bw_device_info chosen;
    succeeds(try_device(wanted, 0, &chosen));
    return chosen;
}

static void is_refused(const char *wanted)
{
    bw_device_info chosen;
    fails_with(try_device(wanted, 0, &chosen), BW_ERROR_DEVICE, wanted);
}

static bool has_device(const char *backend, bw_device_class device_class)
{
    for (int32_t i = 0; i < list.count; i++) {
        const bw_device_info *info = &list.devices[i];
        if (backend ? strcmp(info->backend, backend) == 0 : info->device_class == device_class) {
            return true;
        }
    }
    return false;
}

TEST_CASE(each_device_is_chosen_by_its_index_or_its_name_in_any_case)
{
    assert_true(list.count > 0);
    for (int32_t i = 0; i < list.count; i++) {
        const bw_device_info *info = &list.devices[i];
        assert_true(info->compute_units > 0 && info->max_work_group > 0 && info->memory > 0);
        char text[sizeof info->name];
        snprintf(text, sizeof text, "%d", i);
        assert_int_equal(choose(text).index, i);
        for (size_t letter = 0; letter + 1 < sizeof text; letter++) {
            text[letter] = (char)toupper((unsigned char)info->name[letter + 1]);
        }
        assert_string_equal(choose(text).name, info->name);
    }
}

TEST_CASE(a_class_or_back_end_is_found_or_refused_but_never_swapped)
{
    static const char *const classes[] = {[BW_DEVICE_CPU] = "cpu", [BW_DEVICE_GPU] = "GPU"};
    static const char *const backends[] = {"opencl", "cuda"};
    for (int32_t i = 0; i < 2; i++) {
        if (has_device(NULL, (bw_device_class)i)) {
            assert_int_equal(choose(classes[i]).device_class, i);
        } else {
            is_refused(classes[i]);
        }
        if (has_device(backends[i], BW_DEVICE_CPU)) {
            assert_string_equal(choose(backends[i]).backend, backends[i]);
        } else {
            is_refused(backends[i]);
        }
    }
}

TEST_CASE(a_refusal_lists_the_devices)
{
    is_refused("99");
    is_refused("an abacus");
    assert_contains(fault.message, list.devices[0].name);
}

TEST_CASE(the_default_is_a_gpu_or_else_the_strongest_cpu)
{
    const bw_device_info best = choose(NULL);
    assert_int_equal(best.device_class == BW_DEVICE_GPU, has_device(NULL, BW_DEVICE_GPU));
    for (int32_t i = 0; best.device_class == BW_DEVICE_CPU && i < list.count; i++) {
        assert_true(best.compute_units >= list.devices[i].compute_units);
    }
}

TEST_CASE(the_environment_chooses_unless_the_caller_does)
{
    const int32_t usual = choose(NULL).index;
    setenv("BANDWISE_DEVICE", "0", 1);
    assert_int_equal(choose(NULL).index, 0);
    setenv("BANDWISE_DEVICE", "an abacus", 1);
    bw_device_info chosen;
    fails_with(try_device(NULL, 0, &chosen), BW_ERROR_DEVICE, "an abacus");
    assert_int_equal(choose("0").index, 0);
    setenv("BANDWISE_DEVICE", "", 1);
    assert_int_equal(choose(NULL).index, usual);
    unsetenv("BANDWISE_DEVICE");
}

TEST_CASE(threads_limit_a_cpu)
{
    bw_device_info chosen;
    fails_with(try_device(NULL, -1, &chosen), BW_ERROR_ARGUMENT, "threads");
    if (!has_device(NULL, BW_DEVICE_CPU)) {
        skip();
    }
    succeeds(try_device("cpu", 1, &chosen));
    assert_int_equal(chosen.compute_units, 1);
    succeeds(try_device("cpu", 100000, &chosen));
    assert_int_equal(chosen.compute_units, choose("cpu").compute_units);
}

TEST_CASE(drivers_leave_the_callers_signal_handlers)
{
    choose(NULL);
    assert_true(signal(SIGINT, SIG_DFL) == on_signal);
    assert_true(signal(SIGTERM, SIG_DFL) == on_signal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_device_is_chosen_by_its_index_or_its_name_in_any_case),
        cmocka_unit_test(a_class_or_back_end_is_found_or_refused_but_never_swapped),
        cmocka_unit_test(a_refusal_lists_the_devices),
        cmocka_unit_test(the_default_is_a_gpu_or_else_the_strongest_cpu),
        cmocka_unit_test(the_environment_chooses_unless_the_caller_does),
        cmocka_unit_test(threads_limit_a_cpu),
        cmocka_unit_test(drivers_leave_the_callers_signal_handlers),
    };
    return cmocka_run_group_tests(tests, list_devices, release_devices);
}
