/* The library GEMM, from cuBLAS. It is opened on first use, since that takes time and memory. */
#include "backends/cuda/cuda.h"

#include "host/numbers.h"

static bw_status check(cublasStatus_t code, const char *action, bw_error *error)
{
    if (code == CUBLAS_STATUS_ALLOC_FAILED) {
        return BW_FAIL(error, BW_ERROR_MEMORY, "cuBLAS failed to %s: out of device memory", action);
    }
    return code == CUBLAS_STATUS_SUCCESS
               ? BW_OK
               : BW_FAIL(error, BW_ERROR_DEVICE, "cuBLAS failed to %s (status %d)", action, code);
}

/* A handle's default arithmetic is full float32: it uses no TF32. */
static CUresult create_handle(bw_device *device, cublasStatus_t *code)
{
    cublasHandle_t handle = NULL;
    *code = device->cublas.create(&handle);
    if (*code == CUBLAS_STATUS_SUCCESS) {
        *code = device->cublas.set_stream(handle, device->streams[BW_QUEUE_COMPUTE]);
        if (*code == CUBLAS_STATUS_SUCCESS) {
            device->blas = handle;
        } else {
            device->cublas.destroy(handle);
        }
    }
    return CUDA_SUCCESS;
}

bw_status bw_cuda_gemm_open(bw_device *device, bw_error *error)
{
    if (device->blas) {
        return BW_OK;
    }
    cublasStatus_t code = CUBLAS_STATUS_SUCCESS;
    BW_TRY(bw_cublas_load(device->target, &device->cublas, error));
    BW_TRY(BW_CUDA_CALL(device, create_handle(device, &code), "start cuBLAS", error));
    return check(code, "start", error);
}

static float *start_of(const bw_matrix *matrix)
{
    return (float *)matrix->buffer + matrix->offset;
}

/* cuBLAS is column-major, so it sees each matrix transposed, and is asked for right × left. */
static CUresult multiply(bw_device *device, const bw_gemm *gemm, cublasStatus_t *code)
{
    const bw_matrix *left = &gemm->left, *right = &gemm->right, *product = &gemm->product;
    const float one = 1.0F, zero = 0.0F;
    BW_CUDA_TRY(bw_cuda_timer_start(device));
    *code = device->cublas.sgemm(device->blas, right->transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                                 left->transposed ? CUBLAS_OP_T : CUBLAS_OP_N, (int)gemm->columns,
                                 (int)gemm->rows, (int)gemm->depth, &one, start_of(right),
                                 (int)right->pitch, start_of(left), (int)left->pitch, &zero,
                                 start_of(product), (int)product->pitch);
    return bw_cuda_timer_stop(device);
}

bw_status bw_cuda_gemm(bw_device *device, const bw_gemm *gemm, bw_error *error)
{
    const int64_t sizes[] = {gemm->rows,       gemm->columns,     gemm->depth,
                             gemm->left.pitch, gemm->right.pitch, gemm->product.pitch};
    for (int32_t i = 0; i < BW_COUNT(sizes); i++) {
        if (sizes[i] > INT32_MAX) {
            return BW_FAIL(error, BW_ERROR_DEVICE,
                           "a matrix is too large for cuBLAS: choose another variant");
        }
    }
    cublasStatus_t code = CUBLAS_STATUS_SUCCESS;
    BW_TRY(BW_CUDA_CALL(device, multiply(device, gemm, &code), "run cuBLAS's GEMM", error));
    return check(code, "multiply", error);
}
