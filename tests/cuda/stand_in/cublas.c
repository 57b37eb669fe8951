/* cuBLAS's single-precision GEMM, on column-major matrices. */
#include "tests/cuda/stand_in/stand_in.h"

#include <stdlib.h>

enum { CUBLAS_STATUS_INVALID_VALUE = 7, CUBLAS_STATUS_EXECUTION_FAILED = 13 };

struct cublasContext {
    CUstream stream;
};

typedef struct matrix {
    CUdeviceptr address;
    int64_t pitch;
    bool transposed;
} matrix;

typedef struct product {
    int m, n, k;
    matrix a, b, c;
} product;

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle)
{
    IN_CONTEXT;
    *handle = object_create(sizeof **handle);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle)
{
    IN_CONTEXT;
    object_destroy(handle);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, CUstream stream)
{
    if (getenv("BW_STAND_IN_NO_BLAS_STREAM")) {
        return CUBLAS_STATUS_INVALID_VALUE;
    }
    handle->stream = stream;
    return CUBLAS_STATUS_SUCCESS;
}

static int64_t place(const matrix *of, int row, int column)
{
    return of->transposed ? row * of->pitch + column : column * of->pitch + row;
}

static bool fits(const matrix *it, int rows, int columns)
{
    return it->pitch >= (it->transposed ? columns : rows) &&
           on_device(it->address, (size_t)(place(it, rows - 1, columns - 1) + 1) * sizeof(float));
}

/* Sums are in float32, in runs, as a tiled GEMM's are. */
static CUresult multiply(void *data)
{
    enum { RUN = 256 };
    const product *job = data;
    const float *a = device_open(job->a.address), *b = device_open(job->b.address);
    float *c = device_open(job->c.address);
    for (int column = 0; column < job->n; column++) {
        for (int row = 0; row < job->m; row++) {
            float sum = 0;
            for (int first = 0; first < job->k; first += RUN) {
                float part = 0;
                for (int i = first; i < job->k && i < first + RUN; i++) {
                    part += a[place(&job->a, row, i)] * b[place(&job->b, i, column)];
                }
                sum += part;
            }
            c[place(&job->c, row, column)] = sum;
        }
    }
    device_close(job->a.address);
    device_close(job->b.address);
    device_close(job->c.address);
    return CUDA_SUCCESS;
}

cublasStatus_t cublasSgemm_v2(cublasHandle_t handle, cublasOperation_t a_form,
                              cublasOperation_t b_form, int m, int n, int k, const float *alpha,
                              const float *a, int a_pitch, const float *b, int b_pitch,
                              const float *beta, float *c, int c_pitch)
{
    IN_CONTEXT;
    const product wanted = {m,
                            n,
                            k,
                            {(CUdeviceptr)a, a_pitch, a_form == CUBLAS_OP_T},
                            {(CUdeviceptr)b, b_pitch, b_form == CUBLAS_OP_T},
                            {(CUdeviceptr)c, c_pitch, false}};
    REQUIRE(m > 0 && n > 0 && k > 0 && *alpha == 1 && *beta == 0, CUBLAS_STATUS_INVALID_VALUE);
    REQUIRE(fits(&wanted.a, m, k) && fits(&wanted.b, k, n) && fits(&wanted.c, m, n),
            CUBLAS_STATUS_INVALID_VALUE);
    product *job = allocate(sizeof *job);
    *job = wanted;
    return stream_add(handle->stream, multiply, job) == CUDA_SUCCESS
               ? CUBLAS_STATUS_SUCCESS
               : CUBLAS_STATUS_EXECUTION_FAILED;
}
