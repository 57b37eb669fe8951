/* Choosing a pixel's centre. Distances are sums of squared differences: an expanded square
 * would misrank close centres that are far from the origin. */
#include "prelude/lanes.cl"

/* More than the relative rounding error of a distance, so that a margin is never overstated. */
#define MARGIN_DOUBT 1e-4f

/* A squared distance's bits and then a label, so that the least is the nearest centre, and of equal
 * ones the lowest label. */
typedef struct {
    ulong best, second;
} ranking;

HELPER ulong rank_of(float squared_distance, int label)
{
    return (ulong)as_uint(squared_distance) << 32 | (uint)label;
}

HELPER float distance_of(ulong rank)
{
    return as_float((uint)(rank >> 32));
}

HELPER int label_in(ulong rank)
{
    return (int)(uint)rank;
}

HELPER ranking begin_ranking(void)
{
    const ranking ranked = {rank_of(INFINITY, BW_NO_LABEL), rank_of(INFINITY, BW_NO_LABEL)};
    return ranked;
}

HELPER void offer(ranking *ranked, float squared_distance, int label)
{
    const ulong rank = rank_of(squared_distance, label);
    const ulong loser = rank > ranked->best ? rank : ranked->best;
    ranked->second = loser < ranked->second ? loser : ranked->second;
    ranked->best = rank < ranked->best ? rank : ranked->best;
}

/* The labels whose totals a pixel leaves and joins; either may be BW_NO_LABEL. */
typedef struct {
    int from, to;
} move;

/* How much of its row a pixel takes along. */
HELPER int summed_floats(const bw_sweep_view view)
{
    return view.mode == BW_ASSIGN_MARGINS ? view.pitch : 0;
}

/* A key without its label's credit, from the squared distances of the nearest two centres. */
HELPER lanes plain_key(lanes best, lanes second, const bw_sweep_view view)
{
    return view.mode == BW_ASSIGN_MARGINS
               ? sqrt(best) * (1.0f + MARGIN_DOUBT) - sqrt(second) * (1.0f - MARGIN_DOUBT)
               : best;
}

HELPER move settle(int pixel, int label, float key, SWEEP_PARAMETERS)
{
    const int own = label_of(pixel, SWEEP_ARGUMENTS);
    labels[view.first_row + pixel] = (ushort)label;
    keys[view.first_row + pixel] = view.mode == BW_ASSIGN_MARGINS ? key - rules[label].credit : key;
    move made = {BW_NO_LABEL, BW_NO_LABEL};
    if (view.fresh || own != label) {
        made.from = view.fresh ? BW_NO_LABEL : own;
        made.to = label;
    }
    return made;
}
