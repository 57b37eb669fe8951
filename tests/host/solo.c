/* Short launches on the calling thread: which are chosen, and that PoCL runs them as its threads
 * do. */
#include "backends/opencl/opencl.h"
#include "tests/io/support.h"

#include <fenv.h>
#include <pthread.h>
#include <ucontext.h>

enum { CORES = 2, GROUPS = 8, BYTES = 4096 };
enum { SHALLOW_STACK = 1 << 20, USUAL_STACK = 8 << 20 };

/* How many launches are solo, if each takes `seconds` on one thread. */
static int count_solo(bw_pace *pace, int launches, int64_t groups, int64_t bytes, double seconds)
{
    int count = 0;
    for (int i = 0; i < launches; i++) {
        const bool solo = bw_pace_expects_short(pace, groups, bytes, CORES);
        bw_pace_note(pace, solo ? seconds : seconds / (double)bw_min(groups, CORES), solo);
        count += solo;
    }
    return count;
}

TEST_CASE(a_launch_is_solo_only_if_threads_would_spare_less_than_their_waking)
{
    assert_int_equal(count_solo(&(bw_pace){0}, 100, GROUPS, BYTES, 40e-6), 100 - BW_LEAST_TRUST);
    assert_in_range(count_solo(&(bw_pace){0}, 100, GROUPS, BYTES, 100e-6), 1, 10);
    assert_int_equal(count_solo(&(bw_pace){0}, 100, GROUPS, BYTES, 200e-6), 0);
    assert_int_equal(count_solo(&(bw_pace){0}, 100, 1, BYTES, 200e-6), 100 - BW_LEAST_TRUST);
    assert_int_equal(count_solo(&(bw_pace){0}, 100, 1, BYTES, 0.1), 0);
}

TEST_CASE(a_larger_launch_is_not_judged_by_smaller_ones)
{
    bw_pace trusted = {0};
    count_solo(&trusted, 100, GROUPS, BYTES, 1e-6);
    bw_pace paces[] = {trusted, trusted, trusted};
    assert_int_equal(count_solo(&paces[0], 100, INT64_C(3) * GROUPS, BYTES, 0.1), 0);
    assert_int_equal(count_solo(&paces[1], 100, GROUPS, INT64_C(3) * BYTES, 0.1), 0);
    assert_int_equal(count_solo(&paces[2], 100, GROUPS, BYTES, 0.1), 1);
}

static const char source[] =
    "__kernel void divide(__global float *values, __global float *absent, float divisor)"
    "{ values[get_global_id(0)] /= absent ? 0.0f : divisor; }";

typedef struct trial {
    bw_device *device;
    bw_solo_kernel copy;
    bw_argument arguments[3];
    cl_event done;
} trial;

static void *launch_solo(void *user)
{
    trial *own = user;
    own->done = bw_solo_launch(&own->device->solo, &own->copy, GROUPS, 1, own->arguments, 3);
    return NULL;
}

static void *launch_solo_far_down(void *user)
{
    char used[USUAL_STACK - SHALLOW_STACK];
    __asm__ volatile("" : : "r"(used) : "memory");
    launch_solo(user);
    __asm__ volatile("" : : "r"(used) : "memory");
    return NULL;
}

/* Whether the launch ran. */
static bool launch_in_thread(trial *own, size_t stack_bytes, void *(*launch)(void *))
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    assert_int_equal(pthread_create(&thread, &attributes, launch, own), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    return own->done && clReleaseEvent(own->done) == CL_SUCCESS;
}

static trial *fibre_trial;

static void run_fibre(void)
{
    launch_solo(fibre_trial);
}

static void *launch_solo_in_fibre(void *user)
{
    static char stack[SHALLOW_STACK];
    ucontext_t thread, fibre;
    fibre_trial = user;
    getcontext(&fibre);
    fibre.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    fibre.uc_link = &thread;
    makecontext(&fibre, run_fibre, 0);
    swapcontext(&thread, &fibre);
    return NULL;
}

static bw_device *open_pocl(void)
{
    bw_device_info *infos = test_calloc(BW_MAX_DEVICES, sizeof *infos);
    bw_device *device = NULL;
    int32_t count = 0;
    unsetenv("POCL_DEVICES");
    setenv("BANDWISE_SOLO", "1", 1);
    bw_opencl_list(infos, BW_MAX_DEVICES, &count, NULL);
    assert_null(getenv("POCL_DEVICES"));
    for (int32_t i = 0; i < count && !bw_solo_could_hide_a_gpu(); i++) {
        if (infos[i].device_class == BW_DEVICE_CPU && strstr(infos[i].driver, "PoCL HSTR")) {
            succeeds(bw_opencl_open(i, 0, &device, &fault));
            break;
        }
    }
    test_free(infos);
    return device;
}

TEST_CASE(a_copy_works_on_the_same_memory_and_rounds_alike_unless_the_stack_is_shallow)
{
    static _Alignas(BYTES) float values[GROUPS];
    static const float divisor = 3;
    trial own = {open_pocl(), .arguments[2] = {&divisor, sizeof divisor, NULL}};
    if (!own.device) {
        skip();
        return;
    }
    assert_non_null(own.device->solo.id);
    bw_program *program = NULL;
    void *binary = NULL;
    succeeds(bw_opencl_compile(own.device, source, &program, &binary, &(size_t){0}, &fault));
    free(binary);
    cl_kernel usual = clCreateKernel(program->handle, "divide", NULL);
    own.copy.kernel = bw_solo_copy_kernel(own.device, program, usual);
    assert_non_null(own.copy.kernel);
    succeeds(bw_opencl_buffer_wrap(own.device, values, sizeof values, true,
                                   &own.arguments[0].buffer, &(size_t){0}, &fault));

    values[GROUPS - 1] = 1;
    fesetround(FE_DOWNWARD);
    launch_solo(&own);
    assert_int_equal(fegetround(), FE_DOWNWARD);
    fesetround(FE_TONEAREST);
    assert_true(values[GROUPS - 1] == 1 / divisor);
    clReleaseEvent(own.done);

    static _Alignas(BYTES) float others[GROUPS] = {6};
    bw_opencl_buffer_destroy(own.device, own.arguments[0].buffer);
    succeeds(bw_opencl_buffer_wrap(own.device, others, sizeof others, true,
                                   &own.arguments[0].buffer, &(size_t){0}, &fault));
    launch_solo(&own);
    assert_true(others[0] == 2);
    clReleaseEvent(own.done);

    assert_false(launch_in_thread(&own, SHALLOW_STACK, launch_solo));
    assert_true(launch_in_thread(&own, USUAL_STACK, launch_solo));
    assert_false(launch_in_thread(&own, USUAL_STACK, launch_solo_far_down));
    assert_false(launch_in_thread(&own, USUAL_STACK, launch_solo_in_fibre));

    bw_opencl_buffer_destroy(own.device, own.arguments[0].buffer);
    bw_solo_kernel_release(&own.copy);
    clReleaseKernel(usual);
    bw_opencl_program_destroy(own.device, program);
    bw_opencl_close(own.device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_launch_is_solo_only_if_threads_would_spare_less_than_their_waking),
        TEST(a_larger_launch_is_not_judged_by_smaller_ones),
        TEST(a_copy_works_on_the_same_memory_and_rounds_alike_unless_the_stack_is_shallow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
