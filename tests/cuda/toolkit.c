/* test_cuda_toolkit MAJOR ARCHITECTURE: the back end with a real NVRTC, under the stand-in's
 * driver, which loads real images but can't run them. */
#include "tests/cuda/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SKIPPED = 77 };

static const char *major, *architecture;
static char gpu[64];

static char *image_for(const char *posed)
{
    open_cuda(posed);
    bw_program *program = NULL;
    void *image = NULL;
    size_t size = 0;
    succeeds(
        compile_source("KERNEL(1) root(float *x) { *x = sqrt(*x); }", &program, &image, &size));
    return image;
}

TEST_CASE(it_compiles_for_the_devices_own_architecture)
{
    char *image = image_for(gpu), target[64];
    snprintf(target, sizeof target, ".target sm_%s\n", architecture);
    if (strcmp(major, "10") == 0) {
        assert_contains(image, target);
    } else {
        assert_memory_equal(image, "\177ELF", 4);
    }
    free(image);
}

TEST_CASE(a_gpu_that_it_does_not_know_gets_ptx)
{
    char future[64];
    snprintf(future, sizeof future, "%s020 990", major);
    char *image = image_for(future);
    assert_contains(image, ".entry root(");
    free(image);
}

TEST_CASE(an_error_names_its_file_and_line)
{
    open_cuda(gpu);
    bw_program *program = NULL;
    fails_with(compile_source("\nKERNEL(1) wrong() { missing(); }", &program, NULL, NULL),
               BW_ERROR_DEVICE, "test.cl(2): error: identifier \"missing\" is undefined");
}

int main(int count, char **arguments)
{
    if (count != 3) {
        return EXIT_FAILURE;
    }
    major = arguments[1];
    architecture = arguments[2];
    snprintf(gpu, sizeof gpu, "%s020 %s", major, architecture);
    char wanted[32];
    snprintf(wanted, sizeof wanted, "NVRTC %s.", major);
    const bool opened = try_cuda(gpu) == BW_OK;
    const bool installed = opened && strstr(plan.context->info.driver, wanted);
    close_cuda(NULL);
    if (!installed) {
        printf("Skipped: NVRTC %s is not installed\n", major);
        const bool says_what_to_install = opened || strstr(fault.message, "toolkit's libnvrtc.so.");
        return says_what_to_install ? SKIPPED : EXIT_FAILURE;
    }
    const struct CMUnitTest tests[] = {
        CASE(it_compiles_for_the_devices_own_architecture),
        CASE(a_gpu_that_it_does_not_know_gets_ptx),
        CASE(an_error_names_its_file_and_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
