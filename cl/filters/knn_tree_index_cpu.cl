/* A work-item builds one tile's tree. It sorts the pixels by guide value, and then cuts their list
 * in two along its longest axis, again and again. Both parts stay sorted, so a cut by guide value
 * moves nothing. The order affects only the search's speed: boxes are measured afterwards. */
#include "filters/knn_batch_cpu.cl"
#include "filters/knn_tree.h"

#define DIGIT_BITS 11
/* Lists that wait to be cut: fewer than BW_TREE_FAN for each level of the largest tree. */
#define MOST_WAITING (5 * BW_TREE_FAN)

/* A pixel's row in its tile times 65536, plus its column. Until a tile's points are written, their
 * memory holds two lists of these. */
typedef uint __attribute__((may_alias)) spot;
typedef lanes_uint __attribute__((may_alias, aligned(4))) spot_lanes;

/* A tile's guide values. */
typedef struct {
    const __global float *corner;
    int columns;
} patch;

/* Its `first` is a point, after the spare ones of the tiles before. */
HELPER square tile_at(int index, int rows, int columns, int side)
{
    square tile = square_at(index, rows, columns, side);
    tile.first += (long)index * BW_TREE_SPARE;
    return tile;
}

HELPER int spot_offset(spot at, int columns)
{
    return (at >> 16) * columns + (at & 0xffff);
}

HELPER float value_at(patch guide, spot at)
{
    return guide.corner[spot_offset(at, guide.columns)];
}

/* Sorts to within half of `step`, a digit at a time. */
HELPER void sort_by_guide(patch guide, __global spot *list, __global spot *spare, int count,
                          float least, float range, float step)
{
    const float scale = fmin(2.0f / step, 0x1p30f / range);
    const int last = range < INFINITY ? range * scale : 0, mask = (1 << DIGIT_BITS) - 1;
    for (int shift = 0; shift < 31 && last >> shift; shift += DIGIT_BITS) {
        int next[1 << DIGIT_BITS];
        const int digits = min(last >> shift, mask) + 1;
        for (int digit = 0; digit < digits; digit++) {
            next[digit] = 0;
        }
        /* PoCL 3.1 would count several pixels at once, and so lose those of one digit. */
#pragma clang loop vectorize(disable)
        for (int i = 0; i < count; i++) {
            spare[i] = list[i];
            next[(int)((value_at(guide, list[i]) - least) * scale) >> shift & mask]++;
        }
        for (int digit = 0, before = 0; digit < digits; digit++) {
            before += next[digit];
            next[digit] = before - next[digit];
        }
#pragma clang loop vectorize(disable)
        for (int i = 0; i < count; i++) {
            list[next[(int)((value_at(guide, spare[i]) - least) * scale) >> shift & mask]++] =
                spare[i];
        }
    }
}

/* The first and last row, then the first and last column, of at least LANES spots. */
HELPER int4 extent_of(const __global spot *list, int count)
{
    lanes top = INFINITY, bottom = 0.0f, left = INFINITY, right = 0.0f;
#pragma nounroll
    for (int i = 0; i < count; i += LANES) {
        const lanes_int at =
            lanes_as_int(*(const __global spot_lanes *)(list + min(i, count - LANES)));
        const lanes row = to_lanes(at >> 16), column = to_lanes(at & 0xffff);
        top = lanes_min(row, top);
        bottom = lanes_max(row, bottom);
        left = lanes_min(column, left);
        right = lanes_max(column, right);
    }
    return (int4)(-lanes_greatest(-top), lanes_greatest(bottom), -lanes_greatest(-left),
                  lanes_greatest(right));
}

/* Spots sort by row, or by column when they are turned by 16 bits. */
#define TURNED(at, turn) ((at) << (turn) | (at) >> (turn))

/* A turned spot that just `rank` of the list come before. `extent` is turned too. */
HELPER uint spot_of_rank(const __global spot *list, int count, int rank, int turn, int4 extent)
{
    const int shift = 32 - clz(extent.w - extent.z);
    for (int low = 0, high = (extent.y - extent.x + 1) << shift;;) {
        const int middle = (low + high) / 2;
        const uint trial =
            ((extent.x + (middle >> shift)) << 16) + extent.z + (middle & ((1 << shift) - 1));
        lanes_int before = 0;
#pragma nounroll
        for (int i = 0; i < count; i += LANES) {
            const lanes_uint at = *(const __global spot_lanes *)(list + i);
            before -= (TURNED(at, turn) < trial) & (LANE_NUMBERS < count - i);
        }
        const int found = lanes_sum(to_lanes(before));
        if (found == rank) {
            return trial;
        }
        low = found < rank ? middle : low;
        high = found < rank ? high : middle;
    }
}

HELPER void cut_in_space(__global spot *list, __global spot *spare, int count, int rank, int turn,
                         int4 extent)
{
    const uint limit = spot_of_rank(list, count, rank, turn, extent);
    long kept = 0;
#pragma unroll 4
    for (long i = 0; i < count; i++) {
        const spot at = list[i];
        list[kept] = spare[i - kept] = at;
        kept += TURNED(at, turn) < limit;
    }
    for (int i = rank; i < count; i++) {
        list[i] = spare[i - rank];
    }
}

/* Cuts a list of more than a leaf between two of its branches or leaves, and says where. */
HELPER int cut(patch guide, __global spot *list, __global spot *spare, int count, float step)
{
    int unit = LANES;
    while (unit * BW_TREE_FAN < count) {
        unit *= BW_TREE_FAN;
    }
    const int4 extent = extent_of(list, count);
    const int height = extent.y - extent.x, width = extent.w - extent.z;
    const float least = value_at(guide, list[0]), greatest = value_at(guide, list[count - 1]);
    if (greatest - least > step * max(height, width)) {
        /* In the middle of the range, which sets a few outliers apart at once. */
        int rank = unit;
        while (rank + unit < count &&
               value_at(guide, list[rank + unit / 2]) < 0.5f * least + 0.5f * greatest) {
            rank += unit;
        }
        return rank;
    }
    const int rank = (count + unit) / (2 * unit) * unit;
    if (height >= width) {
        cut_in_space(list, spare, count, rank, 0, extent);
    } else {
        cut_in_space(list, spare, count, rank, 16, extent.zwxy);
    }
    return rank;
}

HELPER void order_as_tree(patch guide, __global spot *list, __global spot *spare, int count,
                          float step)
{
    int ends[MOST_WAITING], waiting = 0;
    for (int first = 0, end = count; first < count;) {
        if (end - first > LANES) {
            ends[waiting++] = end;
            end = first + cut(guide, list + first, spare, end - first, step);
        } else {
            first = end;
            end = waiting ? ends[--waiting] : count;
        }
    }
}

HELPER bw_knn_box leaf_box(const __global bw_knn_point *points, long first, int count)
{
    float4 low = INFINITY, high = -INFINITY;
    for (const __global bw_knn_point *at = points + first; at < points + first + count; at++) {
        const float4 point = (float4)(at->guide, at->row, at->column, 0.0f);
        low = point < low ? point : low;
        high = point > high ? point : high;
    }
    return (bw_knn_box){{low.x, low.y, low.z}, {high.x, high.y, high.z}, first, count};
}

HELPER bw_knn_box branch_box(const __global bw_knn_box *boxes, long first, int count)
{
    float4 low = INFINITY, high = -INFINITY;
    int points = 0;
    for (const __global bw_knn_box *at = boxes + first; at < boxes + first + count; at++) {
        low = fmin(low, (float4)(vload3(0, at->low), 0.0f));
        high = fmax(high, (float4)(vload3(0, at->high), 0.0f));
        points += at->points;
    }
    return (bw_knn_box){{low.x, low.y, low.z},
                        {high.x, high.y, high.z},
                        first,
                        points,
                        count,
                        count > 0 && boxes[first].children == 0};
}

/* Writes the boxes from `level` on, leaves first, and returns the root. */
HELPER bw_knn_box measure_boxes(const __global bw_knn_point *points, long first, int count,
                                __global bw_knn_box *boxes, long level)
{
    long end = level;
    for (int i = 0; i < count; i += LANES) {
        boxes[end++] = leaf_box(points, first + i, min(LANES, count - i));
    }
    while (end - level > BW_TREE_FAN) {
        const long above = end;
        for (; level < above; level += BW_TREE_FAN) {
            boxes[end++] = branch_box(boxes, level, min(above - level, (long)BW_TREE_FAN));
        }
        level = above;
    }
    return branch_box(boxes, level, end - level);
}

/* Lists a tile's valid pixels in order of guide value, and returns their number. */
HELPER int list_by_guide(patch guide, square own, __global spot *list, __global spot *spare,
                         float step)
{
    int count = 0;
    float least = INFINITY, greatest = -INFINITY;
    for (int row = 0; row < own.height; row++) {
        for (int column = 0; column < own.width; column++) {
            const float value = guide.corner[row * guide.columns + column];
            list[count] = row << 16 | column;
            count += value == value;
            least = value < least ? value : least;
            greatest = value > greatest ? value : greatest;
        }
    }
    sort_by_guide(guide, list, spare, count, least, fmax(greatest - least, 0.0f), step);
    return count;
}

/* As INDEX_PARAMETERS. The image has `tiles` of `side` pixels. */
KERNEL(1)
build_index(const __global float *restrict guide, const __global float *restrict probabilities,
            int rows, int columns, int wanted, float weight, __global bw_knn_box *restrict boxes,
            __global bw_knn_point *points, __global int *restrict sorted,
            __global float *restrict filtered, __global uchar *restrict winners, int side,
            int tiles, int first_group)
{
    const int index = first_group + group_index();
    const square own = tile_at(index, rows, columns, side);
    const int corner = own.top * columns + own.left, area = own.height * own.width;
    const long plane = (long)rows * columns;
    const patch values = {guide + corner, columns};
    /* The list is last, so that no point overwrites a spot that is still to be read. */
    __global spot *spare = (__global spot *)(points + own.first), *list = spare + 3 * area;
    const int count = list_by_guide(values, own, list, spare, sqrt(weight));
    order_as_tree(values, list, spare, count, sqrt(weight));

    for (int i = 0; i < count; i++) {
        const spot at = list[i];
        const int place = corner + spot_offset(at, columns);
        write_point((bw_knn_point){guide[place], at >> 16, at & 0xffff, place}, own.first + i,
                    probabilities, plane, wanted, points, sorted);
    }
    for (int i = count; i % LANES; i++) {
        points[own.first + i] = (bw_knn_point){INFINITY, 0.0f, 0.0f, 0};
    }
    const long first_box = tiles + (long)index * BW_TREE_SPARE + own.first / BW_TREE_POINTS_PER_BOX;
    boxes[index] = measure_boxes(points, own.first, count, boxes, first_box);

    for (int row = 0; count < area && row < own.height; row++) {
        for (int place = corner + row * columns, end = place + own.width; place < end; place++) {
            if (guide[place] != guide[place]) {
                write_invalid(place, plane, filtered, winners);
            }
        }
    }
}
