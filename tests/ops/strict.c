#include "tests/ops/strict.h"

#include "host/step.h"
#include "tests/oracles/oracles.h"

#include <string.h>

static const bw_backend *real;

static bw_status create_dirty_buffer(bw_device *device, size_t size, bw_buffer **buffer,
                                     bw_error *error)
{
    BW_TRY(real->buffer_create(device, size, buffer, error));
    void *dirt = memset(oracle_allocate((int64_t)size, 1), 0xff, size);
    const bw_copy copy = {dirt, *buffer, true, 0, size, 1, size, size};
    double seconds = 0;
    bw_status status = real->copy(device, BW_QUEUE_COMPUTE, &copy, error);
    if (status == BW_OK) {
        status = real->finish(device, &seconds, error);
    }
    free(dirt);
    return status;
}

/* Oclgrind 21.10 gives a new buffer the record of what was written to a freed one at its address.
 */
static void keep_buffer(bw_device *device, bw_buffer *buffer)
{
    (void)device, (void)buffer;
}

/* It takes every pixel of an image for unwritten. */
static bool has_no_images(bw_device *device)
{
    (void)device;
    return false;
}

/* In place of CLBlast, whose kernels read the product's old values and are not under test. It still
 * shows whether the operands are in bounds and written. */
static const char gemm_source[] =
    "typedef struct { long offset, row, column; } steps;\n"
    "#define AT(matrix, s, i, j) matrix[s.offset + (i) * s.row + (j) * s.column]\n"
    "__kernel void gemm(__global float *left, steps l, __global float *right, steps r,\n"
    "                   __global float *product, steps p, long rows, long depth)\n"
    "{\n"
    "    const long column = get_global_id(0);\n"
    "    for (long row = 0; row < rows; row++) {\n"
    "        float sum = 0.0f;\n"
    "        for (long i = 0; i < depth; i++) {\n"
    "            sum += AT(left, l, row, i) * AT(right, r, i, column);\n"
    "        }\n"
    "        AT(product, p, row, column) = sum;\n"
    "    }\n"
    "}\n";

static bw_entry *gemm_entry;

static bw_status open_plain_gemm(bw_device *device, bw_error *error)
{
    static bw_program *program;
    bw_entry_limits limits;
    if (gemm_entry) {
        return BW_OK;
    }
    BW_TRY(real->compile(device, gemm_source, &program, NULL, NULL, error));
    return real->entry_create(device, program, "gemm", &gemm_entry, &limits, error);
}

static bw_status run_plain_gemm(bw_device *device, const bw_gemm *gemm, bw_error *error)
{
    const bw_matrix *matrices[] = {&gemm->left, &gemm->right, &gemm->product};
    int64_t steps[3][3];
    bw_argument arguments[] = {[6] = BW_STRUCT(gemm->rows), BW_STRUCT(gemm->depth)};
    for (size_t i = 0; i < 3; i++) {
        steps[i][0] = matrices[i]->offset;
        steps[i][1] = matrices[i]->transposed ? 1 : matrices[i]->pitch;
        steps[i][2] = matrices[i]->transposed ? matrices[i]->pitch : 1;
        arguments[2 * i] = BW_BUFFER(matrices[i]->buffer);
        arguments[2 * i + 1] = BW_STRUCT(steps[i]);
    }
    return real->launch(device, gemm_entry, gemm->columns, 1, arguments, BW_COUNT(arguments),
                        error);
}

void make_strict(bw_context *context)
{
    static bw_backend strict;
    real = context->backend;
    strict = *real;
    if (strstr(context->info.name, "Oclgrind")) {
        strict.buffer_destroy = keep_buffer;
        strict.has_images = has_no_images;
        strict.gemm_open = open_plain_gemm;
        strict.gemm = run_plain_gemm;
    } else {
        strict.buffer_create = create_dirty_buffer;
    }
    context->backend = &strict;
}
