// What NVRTC gives a kernel, in host C++. It includes no system header, so it compiles quickly and
// offers nothing that NVRTC doesn't.
#include "kernel.h"

#define __global__
#define __device__
#define __forceinline__ inline
#define __noinline__
#define __shared__ static __attribute__((section("shared")))
#define __align__(bytes) __attribute__((aligned(bytes)))
// compile.sh finds each kernel by this mark.
#define __launch_bounds__(size) [[stand_in::bound(size)]]

extern "C" __attribute__((visibility("hidden"))) char __start_shared[], __stop_shared[];

namespace stand_in
{
static stand_in_place place;
__shared__ __attribute__((used)) char so_that_the_section_exists;

struct index {
    unsigned x;
};

template <class T> constexpr int kind = STAND_IN_VALUE;
template <class T> constexpr int kind<T *> = STAND_IN_POINTER;
template <> constexpr int kind<const stand_in_texture *> = STAND_IN_TEXTURE;

template <class To, class From> static inline To bits_as(From from)
{
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}

template <auto kernel, class... Argument> static void run(void **arguments)
{
    // Braces evaluate from left to right, which a call doesn't promise.
    struct call {
        call(Argument... values)
        {
            kernel(values...);
        }
    };
    call{*static_cast<Argument *>(*arguments++)...};
}

template <auto kernel, class... Argument>
constexpr stand_in_kernel describe(void (*)(Argument...), int bound)
{
    return {run<kernel, Argument...>,
            &place,
            __start_shared,
            __stop_shared,
            bound,
            sizeof...(Argument),
            {sizeof(Argument)...},
            {kind<Argument>...}};
}

// Gives the value of another lane of the warp, or the thread's own if there is no such lane.
template <class T> static T exchange(unsigned mask, T value, unsigned lane)
{
    static T values[STAND_IN_WARP];
    const unsigned own = place.thread % STAND_IN_WARP;
    if (mask != ~0u || (lane < STAND_IN_WARP && place.thread - own + lane >= place.threads)) {
        __builtin_trap();
    }
    values[own] = value;
    place.wait(STAND_IN_FOR_WARP, 0);
    const T other = lane < STAND_IN_WARP ? values[lane] : value;
    place.wait(STAND_IN_FOR_WARP, 0);
    return other;
}

template <class T> static inline T replace(T *address, T value)
{
    const T old = *address;
    *address = value;
    return old;
}
} // namespace stand_in

#define threadIdx (stand_in::index{stand_in::place.thread})
#define blockDim (stand_in::index{stand_in::place.threads})
#define blockIdx (stand_in::index{stand_in::place.block})
#define gridDim (stand_in::index{stand_in::place.blocks})
#define __syncthreads() stand_in::place.wait(STAND_IN_FOR_BLOCK, __LINE__)
#define __threadfence()
#define __shfl_sync(mask, value, lane) stand_in::exchange(mask, value, (lane) % 32u)
#define __shfl_xor_sync(mask, value, bits)                                                         \
    stand_in::exchange(mask, value, threadIdx.x % 32 ^ (bits))
#define __shfl_down_sync(mask, value, by) stand_in::exchange(mask, value, threadIdx.x % 32 + (by))
#define __shfl_up_sync(mask, value, by) stand_in::exchange(mask, value, threadIdx.x % 32 - (by))

struct alignas(8) float2 {
    float x, y;
};

struct alignas(16) float4 {
    float x, y, z, w;
};

typedef const stand_in_texture *cudaTextureObject_t;

// CUDA would clamp a place outside, but OpenCL leaves that undefined.
template <class T> static inline T tex2D(cudaTextureObject_t texture, float x, float y)
{
    if (!(x >= 0 && x < texture->columns && y >= 0 && y < texture->rows)) {
        __builtin_trap();
    }
    return reinterpret_cast<const T *>(texture->address + int(y) * texture->pitch)[int(x)];
}

// clang-format off
static inline float2 make_float2(float x, float y) { return {x, y}; }
static inline float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }

static inline float __int_as_float(int bits) { return stand_in::bits_as<float>(bits); }
static inline float __uint_as_float(unsigned bits) { return stand_in::bits_as<float>(bits); }
static inline int __float_as_int(float value) { return stand_in::bits_as<int>(value); }
static inline unsigned __float_as_uint(float value) { return stand_in::bits_as<unsigned>(value); }
static inline int __clz(int bits) { return bits ? __builtin_clz(bits) : 32; }
static inline int __clzll(long long bits) { return bits ? __builtin_clzll(bits) : 64; }
static inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
static inline int abs(int value) { return __builtin_abs(value); }
static inline long abs(long value) { return __builtin_labs(value); }
static inline bool isnan(float x) { return __builtin_isnan(x); }
static inline bool isinf(float x) { return __builtin_isinf(x); }
static inline bool isfinite(float x) { return __builtin_isfinite(x); }
static inline float min(float a, float b) { return __builtin_fminf(a, b); }
static inline float max(float a, float b) { return __builtin_fmaxf(a, b); }
static inline float rsqrt(float x) { return 1 / __builtin_sqrtf(x); }

#define STAND_IN_EXTREMES(T) \
    static inline T min(T a, T b) { return a < b ? a : b; } \
    static inline T max(T a, T b) { return a > b ? a : b; }
STAND_IN_EXTREMES(int)
STAND_IN_EXTREMES(unsigned)
STAND_IN_EXTREMES(long)
STAND_IN_EXTREMES(unsigned long)

// Fibres switch only where they wait, so these are atomic as they stand.
#define STAND_IN_ATOMICS(T) \
    static inline T atomicAdd(T *at, T value) { return stand_in::replace(at, T(0u + *at + value)); } \
    static inline T atomicOr(T *at, T value) { return stand_in::replace(at, T(*at | value)); } \
    static inline T atomicMin(T *at, T value) { return stand_in::replace(at, min(*at, value)); } \
    static inline T atomicMax(T *at, T value) { return stand_in::replace(at, max(*at, value)); }
STAND_IN_ATOMICS(int)
STAND_IN_ATOMICS(unsigned)

// Each has a name with and without the final f.
#define STAND_IN_MATHS(name, parameters, arguments) \
    static inline float name parameters { return __builtin_##name##f arguments; } \
    extern "C" float name##f parameters;
#define STAND_IN_UNARY(name) STAND_IN_MATHS(name, (float x), (x))
#define STAND_IN_BINARY(name) STAND_IN_MATHS(name, (float x, float y), (x, y))
STAND_IN_UNARY(fabs) STAND_IN_UNARY(sqrt) STAND_IN_UNARY(exp) STAND_IN_UNARY(exp2)
STAND_IN_UNARY(log) STAND_IN_UNARY(log2) STAND_IN_UNARY(tanh) STAND_IN_UNARY(floor)
STAND_IN_UNARY(ceil) STAND_IN_UNARY(rint) STAND_IN_UNARY(round) STAND_IN_UNARY(trunc)
STAND_IN_BINARY(fmin) STAND_IN_BINARY(fmax) STAND_IN_BINARY(copysign) STAND_IN_BINARY(hypot)
STAND_IN_BINARY(pow)
STAND_IN_MATHS(fma, (float x, float y, float z), (x, y, z))
STAND_IN_MATHS(ldexp, (float x, int power), (x, power))
    // clang-format on
