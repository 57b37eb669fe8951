/* A strip is a few lines that share one reading of the table. A column is one vector of each. */

#define EACH_LINE(j) _Pragma("unroll") for (int j = 0; j < BW_STRIP_LINES; j++)
#define MOST_COLUMNS (BW_LONGEST_RUN / LANES)

/* One value for each pixel of a column. */
typedef struct {
    lanes lines[BW_STRIP_LINES];
} stack;

typedef struct {
    extent seen[BW_STRIP_LINES]; /* in the strip in hand */
    stack zeros, divisors;       /* what scales the one before */
} scaling;

/* In whole spans. */
HELPER int count_columns(const piece *own)
{
    return (own->samples + SPAN - 1) / SPAN * SPAN_VECTORS;
}

HELPER void forget_extents(scaling *scalings, int columns)
{
    for (int v = 0; v < columns; v++) {
        EACH_LINE(j)
        {
            scalings[v].seen[j] = extent_empty();
        }
    }
}

HELPER void end_strip(scaling *scalings, int columns, const bw_calibrate_task task)
{
    for (int v = 0; task.scale && v < columns; v++) {
        EACH_LINE(j)
        {
            scalings[v].zeros.lines[j] = scalings[v].seen[j].least;
            scalings[v].divisors.lines[j] = extent_divisor(scalings[v].seen[j], task);
        }
    }
    forget_extents(scalings, columns);
}

/* Line `j` of a sum in neighbouring columns, as the result has it. */
HELPER span finished(const __global stack *totals, const scaling *scalings, int j, bool scale)
{
    span values;
    EACH_VECTOR(v)
    {
        const lanes total = totals[v].lines[j];
        values.vectors[v] =
            scale ? (total - scalings[v].zeros.lines[j]) / scalings[v].divisors.lines[j]
                  : finite_or_nan(total);
    }
    return values;
}
