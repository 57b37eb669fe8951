/* Moving the lanes that a mask keeps to the front of a vector, and back. */
#include "prelude/cpu_lanes.cl"

typedef struct {
    lanes_mask kept;
    int count;
#if LANES < 16
    lanes_array sources, ranks; /* of the packed lanes, and of the kept ones */
#endif
} packing;

#if LANES == 16

HELPER void packing_for(packing *own, lanes_mask kept)
{
    own->kept = kept;
    own->count = __builtin_popcount(__builtin_ia32_cvtd2mask512(kept));
}

/* The other lanes of what these give may hold any of `value`'s. */
HELPER lanes pack_lanes(const packing *own, lanes value)
{
    return __builtin_ia32_compresssf512_mask(value, value, __builtin_ia32_cvtd2mask512(own->kept));
}

HELPER lanes spread_lanes(const packing *own, lanes value)
{
    return __builtin_ia32_expandsf512_mask(value, value, __builtin_ia32_cvtd2mask512(own->kept));
}

#else

HELPER void packing_for(packing *own, lanes_mask kept)
{
    *own = (packing){kept};
#pragma unroll
    for (int lane = 0; lane < LANES; lane++) {
        own->sources.lane_int[own->count] = lane;
        own->ranks.lane_int[lane] = own->count;
        own->count -= kept[lane];
    }
}

HELPER lanes pack_lanes(const packing *own, lanes value)
{
    return own->count == LANES ? value : lanes_choose(value, own->sources.all_int);
}

HELPER lanes spread_lanes(const packing *own, lanes value)
{
    return own->count == LANES ? value : lanes_choose(value, own->ranks.all_int);
}

#endif
