/* Choosing the nearest of a list of candidates, for a vector of queries at once.
 *
 * Nothing is sorted. Distances order as their bits do, so seven of those bits make a small key, and
 * four candidates' keys are compared in one word. Halving then finds the key of the K-th distance,
 * and one more pass the distance itself. No query wants more than MOST_WANTED. */
#include "prelude/cpu_lanes.cl"

#include "filters/knn_points.cl"

/* A full list is cut down to the queries' neighbours, and must then have room to go on. */
#define ROOM (LANES * (MOST_WANTED + 255))
/* How many ranks the last pass can bridge. Few neighbours need no other. */
#define FINAL_RANKS (MOST_WANTED <= 8 ? 8 : 4)
#define KEY_BITS 7
#define LAST_KEY ((1 << KEY_BITS) - 1)
#define EACH_BYTE 0x01010101u

typedef struct {
    lanes distances[ROOM + 4]; /* to each query */
    uint points[ROOM];
    int count;
} candidates;

/* The bits of two distances that the wanted one lies between, or at. */
typedef struct {
    lanes_int low, high;
    lanes_int nearer; /* how many candidates are below `low` */
} bracket;

HELPER lanes_int int_min(lanes_int a, lanes_int b)
{
    return lanes_select(a < b, a, b);
}

HELPER lanes_int int_max(lanes_int a, lanes_int b)
{
    return lanes_select(a > b, a, b);
}

/* Puts a candidate at the end of `count` others, and says whether any query may want it. */
HELPER bool offer(candidates *list, long count, lanes distance, uint point, lanes bound)
{
    list->distances[count] = distance;
    list->points[count] = point;
    return lanes_any(distance <= bound);
}

HELPER void drop_beyond(candidates *list, lanes bound)
{
    long kept = 0;
#pragma unroll 4
    for (long i = 0, count = list->count; i < count; i++) {
        kept += offer(list, kept, list->distances[i], list->points[i], bound);
    }
    list->count = kept;
}

/* A candidate's key is its bits without the last `shift`, less `base`, clamped. */
HELPER void make_keys(candidates *list, lanes_int shift, lanes_int base, int last,
                      lanes_uint *words)
{
#pragma unroll
    for (int i = 0; i < 3; i++) {
        list->distances[list->count + i] = lanes_of(INFINITY);
    }
#pragma nounroll
    for (const lanes *at = list->distances, *end = at + list->count; at < end; at += 4) {
        lanes_uint word = -lanes_as_uint(base) * EACH_BYTE;
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const lanes_int key = int_max(lanes_as_int(at[i]) >> shift, base);
            word += lanes_as_uint(int_min(key, base + last)) << 8 * i;
        }
        *words++ = word;
    }
}

HELPER lanes_int count_below(const lanes_uint *words, int count, lanes_int key)
{
    lanes_uint limit = lanes_as_uint(key + LAST_KEY), total = 0;
    limit |= limit << 8;
    limit |= limit << 16;
    for (int first = 0; first < count; first += 255) { /* as many as a byte counts */
        lanes_uint bytes = 0;
#pragma unroll 4
        for (int i = first, end = min(first + 255, count); i < end; i++) {
            bytes += (limit - words[i]) >> KEY_BITS & EACH_BYTE;
        }
        total += (bytes & 0x00ff00ffu) + (bytes >> 8 & 0x00ff00ffu);
    }
    return lanes_as_int((total & 0xffffu) + (total >> 16));
}

/* Narrows the bracket to one of 2^`bits` equal parts of what lies above `likely_low`, or to all
 * that lies below, and drops the candidates beyond it. */
HELPER void narrow(candidates *list, int wanted, lanes_int likely_low, int bits, bracket *known)
{
    const int last = (1 << bits) - 1;
    const lanes range = to_lanes(known->high - int_max(likely_low, known->low));
    const lanes_int shift = int_max((lanes_as_int(range) >> 23) - (126 + bits), 0);
    const lanes_int base = (known->high >> shift) - last;
    lanes_uint words[ROOM / 4];
    make_keys(list, shift, base, last, words);
    lanes_int key = 0;
#pragma nounroll
    for (int bit = 1 << (bits - 1); bit; bit >>= 1) {
        const lanes_int count = count_below(words, (list->count + 3) / 4, key + bit);
        key = lanes_select(count < wanted, key + bit, key);
        known->nearer = lanes_select(count < wanted, int_max(count, known->nearer), known->nearer);
    }
    known->low = lanes_select(key > 0, int_max((base + key) << shift, known->low), known->low);
    known->high = int_min(((base + key + 1) << shift) - 1, known->high);
    drop_beyond(list, bits_as_lanes(known->high));
}

/* The least few values so far, in order. */
typedef struct {
    lanes_uint values[FINAL_RANKS];
} ranking;

HELPER ranking start_ranking(lanes_uint most)
{
    ranking least;
#pragma unroll
    for (int r = 0; r < FINAL_RANKS; r++) {
        least.values[r] = most;
    }
    return least;
}

HELPER void add_to_ranking(ranking *least, lanes_uint value)
{
#pragma unroll
    for (int r = 0; r < FINAL_RANKS; r++) {
        const lanes_uint greater = value > least->values[r] ? value : least->values[r];
        least->values[r] = value < least->values[r] ? value : least->values[r];
        value = greater;
    }
}

/* Ranks count from 1, and are clamped. */
HELPER lanes_int value_of_rank(const ranking *least, lanes_int rank)
{
    lanes_uint chosen = least->values[0];
#pragma unroll
    for (int r = 1; r < FINAL_RANKS; r++) {
        chosen = lanes_select(rank > r, least->values[r], chosen);
    }
    return lanes_as_int(chosen);
}

/* The wanted distance, where the bracket is closed or it is among the first FINAL_RANKS within.
 * Those below the bracket wrap around to the far end. */
HELPER lanes finish(const candidates *list, int wanted, const bracket *known)
{
    ranking nearest = start_ranking(lanes_as_uint(known->high - known->low));
#pragma unroll 2
    for (int i = 0; i < list->count; i++) {
        add_to_ranking(&nearest, lanes_as_uint(lanes_as_int(list->distances[i]) - known->low));
    }
    return bits_as_lanes(known->low + value_of_rank(&nearest, wanted - known->nearer));
}

HELPER lanes_int count_within(const candidates *list, lanes bound)
{
    lanes_int count = list->count;
#pragma unroll 4
    for (int i = 0; i < list->count; i++) {
        count += (lanes_as_int(bound) - lanes_as_int(list->distances[i])) >> 31;
    }
    return count;
}

/* Of the candidates at exactly `bound`, pushes the `excess` of highest place out to infinity. */
HELPER void break_ties(candidates *list, const __global bw_knn_point *points, lanes bound,
                       lanes_int excess)
{
    const lanes tie = lanes_select(excess > 0, bound, lanes_of(-1.0f));
    ushort tied[ROOM];
    long count = 0;
#pragma unroll 2
    for (int i = 0; i < list->count; i++) {
        tied[count] = i;
        count += lanes_any(list->distances[i] == tie);
    }
    lanes_int first_out = INT_MAX;
    for (; lanes_any(excess > 0); excess -= FINAL_RANKS) {
        ranking before = start_ranking(UINT_MAX);
#pragma nounroll
        for (int t = 0; t < count; t++) {
            const lanes_int gap = first_out - 1 - points[list->points[tied[t]]].place;
            add_to_ranking(&before, lanes_as_uint(gap | (list->distances[tied[t]] != tie)));
        }
        first_out -= lanes_select(excess > 0, value_of_rank(&before, excess) + 1, 0);
    }
#pragma nounroll
    for (int t = 0; t < count; t++) {
        lanes *distance = &list->distances[tied[t]];
        const lanes_mask out =
            (*distance == tie) & (points[list->points[tied[t]]].place >= first_out);
        *distance = lanes_select(out, lanes_of(INFINITY), *distance);
    }
}

/* A bound that holds `wanted` and a few more, of a list whose distances are up to `farthest`.
 * It looks closely at the eight octaves below that. */
HELPER lanes rough_bound(candidates *list, int wanted, lanes_int farthest)
{
    bracket known = {0, farthest, 0};
    if (MOST_WANTED <= FINAL_RANKS) {
        return finish(list, wanted, &known);
    }
    narrow(list, wanted, int_max(farthest - (8 << 23) + 1, 0), KEY_BITS - 1, &known);
    return bits_as_lanes(known.high);
}

/* Returns a bound that has just the `wanted` nearest within it. A lane with fewer than those within
 * `bound` keeps it. If `more` are to be gathered, none are left that no query wants. */
HELPER lanes select_nearest(candidates *list, const __global bw_knn_point *points, int wanted,
                            lanes bound, bool more)
{
    bracket known = {0, lanes_as_int(bound), 0};
    /* The wanted distance is below a quarter of the bound only if that holds far too many. */
    lanes_int likely_low = lanes_as_int(0.25f * bound) + 1;
    while (lanes_any((wanted - known.nearer > FINAL_RANKS) & (known.low < known.high))) {
        narrow(list, wanted, int_min(likely_low, known.high), KEY_BITS, &known);
        likely_low = 0;
    }
    bound = finish(list, wanted, &known);
    if (MOST_WANTED <= FINAL_RANKS) {
        drop_beyond(list, bound);
    }
    const lanes_int count = count_within(list, bound);
    if (lanes_any(count > wanted)) {
        break_ties(list, points, bound, count - wanted);
    }
    if (more || CLASSES > 8) {
        drop_beyond(list, bound);
    }
    return bound;
}
