/* Listing the pixels that are due, which is most of a sweep that visits few. With AVX-512, sixteen
 * pixels look up their limits at once, in vectors that each hold those of sixteen labels. */

#if LANES == 16

/* Only of the labels that have any pixel visited. */
typedef struct {
    lanes_array limits[(USHRT_MAX + 1) / LANES];
    int first_labels[(USHRT_MAX + 1) / LANES];
    int count;
} limit_table;

typedef ushort16 __attribute__((aligned(2))) unaligned_labels;
typedef int16 __attribute__((aligned(4))) unaligned_pixels;

HELPER void gather_limits(limit_table *known, SWEEP_PARAMETERS)
{
    const int end = view.first_label + view.label_count;
    known->count = 0;
    for (int label = 0; label < end; label++) {
        if (rules[label].limit < INFINITY) {
#pragma nounroll
            for (int i = 0; i < LANES; i++) {
                known->limits[known->count].lane[i] =
                    label + i < end ? rules[label + i].limit : INFINITY;
            }
            known->first_labels[known->count++] = label;
            label += LANES - 1;
        }
    }
}

/* Takes whole vectors of pixels from `*first` on, and may write up to LANES past the count. It
 * fetches the work-item's next block, which the processor can't foresee. */
HELPER int list_vectors(const limit_table *known, int *first, int end, int *due, SWEEP_PARAMETERS)
{
    const long next = (long)group_count() * (end - *first);
    int count = 0;
    for (; *first + LANES <= end; *first += LANES) {
        const int row = view.first_row + *first;
        fetch_ahead(labels + row + next);
        fetch_ahead(keys + row + next);
        const int16 own = convert_int16(*(const __global unaligned_labels *)(labels + row));
        lanes limit = INFINITY;
#pragma nounroll
        for (int i = 0; i < known->count; i++) {
            const int16 slot = own - known->first_labels[i];
            limit = as_uint16(slot) < LANES
                        ? as_float16(__builtin_ia32_permvarsf512(known->limits[i].all, slot))
                        : limit;
        }
        const ushort mask = __builtin_ia32_cvtd2mask512(lanes_load(keys + row) >= limit);
        const int16 pixels = *first + LANE_NUMBERS;
        *(unaligned_pixels *)(due + count) =
            as_int16(__builtin_ia32_compresssi512_mask(pixels, pixels, mask));
        count += __builtin_popcount(mask);
    }
    return count;
}

#else

typedef int limit_table;
#define gather_limits(...)
#define list_vectors(...) 0

#endif

/* Returns how many are due. */
HELPER int list_due(const limit_table *known, int first, int end, int *due, SWEEP_PARAMETERS)
{
    int count = list_vectors(known, &first, end, due, SWEEP_ARGUMENTS);
#pragma nounroll
    for (int pixel = first; pixel < end; pixel++) {
        due[count] = pixel;
        count += is_due(pixel, SWEEP_ARGUMENTS);
    }
    return count;
}
