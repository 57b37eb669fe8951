/* A visit measures each pixel against its own two centres, with the bands in lanes, and then
 * chooses with a pixel in each lane. */
#define VISITED LANES
#include "cluster/moves_cpu.cl"

HELPER void visit(const int *due, int count, SWEEP_PARAMETERS)
{
    const int spans = view.pitch / SPAN, lead = lead_rows(view);
    span_block squares[2];
    lanes_array pairs;
#pragma nounroll
    for (int lane = 0; lane < LANES; lane++) {
        const int pair = pairs.lane_int[lane] = rules[label_of(due[lane], SWEEP_ARGUMENTS)].pair;
        const __global span *row = SPANS(matrix_row(due[lane], SWEEP_ARGUMENTS));
        const __global span *ahead = SPANS(matrix_row(due[lane + lead], SWEEP_ARGUMENTS));
        const __global span *centres = SPANS(table_row(pair, SWEEP_ARGUMENTS));
        span first = 0.0f, second = 0.0f;
#pragma unroll 2
        for (int i = 0; i < spans; i++) {
            fetch_ahead(ahead + i);
            const span from_first = row[i] - centres[i];
            const span from_second = row[i] - centres[spans + i];
            first += from_first * from_first;
            second += from_second * from_second;
        }
        squares[0].of_pixel[lane] = first;
        squares[1].of_pixel[lane] = second;
    }
    const lanes first = sums_of(&squares[0]), second = sums_of(&squares[1]);
    const lanes_ranking ranked = {pairs.all_int - (second < first), lanes_min(first, second),
                                  lanes_max(first, second)};
    assign_pixels(due, count, ranked, SWEEP_ARGUMENTS);
}
