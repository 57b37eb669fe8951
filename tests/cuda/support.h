/* What the tests of the CUDA back end share. Each case has a context of its own. */
#ifndef BW_TESTS_CUDA_SUPPORT_H
#define BW_TESTS_CUDA_SUPPORT_H

#include "host/context.h"
#include "host/step.h"
#include "tests/io/support.h"

#define CASE(function) cmocka_unit_test_teardown(function, close_cuda)

extern bw_plan plan;

/* Opens the CUDA device, which must be the stand-in, and gives `plan` its context. `gpu` is a
 * value for BW_STAND_IN_GPU, or NULL for the TX1. */
bw_status try_cuda(const char *gpu);
bw_context *open_cuda(const char *gpu);
int close_cuda(void **state);

/* Compiles source after the prelude. The program lasts until the next one, or the case's end. */
bw_status compile_source(const char *source, bw_program **program, void **binary, size_t *size);

#endif
