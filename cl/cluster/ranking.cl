/* Choosing a pixel's centre. With BY_PAIRS it chooses between the two that its rule names, and
 * otherwise among all of the sweep's. Distances are sums of squared differences: an expanded square
 * would misrank close centres that are far from the origin. */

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

HELPER move settle(int pixel, ranking ranked, SWEEP_PARAMETERS)
{
    const int own = label_of(pixel, SWEEP_ARGUMENTS), label = (int)(uint)ranked.best;
    const float margin = sqrt(distance_of(ranked.second)) * (1.0f - MARGIN_DOUBT) -
                         sqrt(distance_of(ranked.best)) * (1.0f + MARGIN_DOUBT);
    labels[view.first_row + pixel] = (ushort)label;
    keys[view.first_row + pixel] =
        view.mode == BW_ASSIGN_MARGINS ? -(margin + rules[label].credit) : distance_of(ranked.best);
    move made = {BW_NO_LABEL, BW_NO_LABEL};
    if (view.fresh || own != label) {
        made.from = view.fresh ? BW_NO_LABEL : own;
        made.to = label;
    }
    return made;
}
