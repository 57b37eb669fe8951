/* The portable dialect on CUDA. docs/architecture.md has its rules; opencl.cl is its other half. */

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;

#define KERNEL(size) extern "C" __global__ void __launch_bounds__(size)
#define HELPER static __device__ __forceinline__

/* CUDA's pointers have no address space, so these keywords may appear on pointers only. */
#define __global
#define __local
#define restrict __restrict__
#define LOCAL_ARRAY(type, name, count) __shared__ type name[count]

#define item_index() ((int)threadIdx.x)
#define group_index() ((int)blockIdx.x)
#define group_count() ((int)gridDim.x)
#define group_barrier() __syncthreads()
#define group_global_barrier() __syncthreads()

/* Another item's value, from the same warp, all of whose items must take part. OpenCL 1.2 has no
 * such thing, so kernels use teams.cl. */
#define shuffle_xor(value, distance) __shfl_xor_sync(0xffffffffu, value, distance)

#define IMAGE cudaTextureObject_t
#define image_read(image, row, column)                                                             \
    tex2D<float4>(image, (float)(column) + 0.5f, (float)(row) + 0.5f)

#define atomic_add atomicAdd
#define atomic_min atomicMin
#define atomic_max atomicMax

HELPER float as_float(int bits)
{
    return __int_as_float(bits);
}

HELPER float as_float(uint bits)
{
    return __uint_as_float(bits);
}

HELPER int as_int(float value)
{
    return __float_as_int(value);
}

HELPER uint as_uint(float value)
{
    return __float_as_uint(value);
}

#define NAN as_float(0x7fc00000)
#define INFINITY as_float(0x7f800000)
#define FLT_MAX 3.402823466e+38f
#define INT_MAX 2147483647
