/* Asking for a cube's next pixels little by little, while layers compute on the ones before. */
#include "codec/reading_cpu.cl"

#define LINE_BYTES 64
#define MOST_STARTS 128

/* The processor follows fewer bands by itself. */
#define LEAST_FETCHED_BANDS 12

/* Rows of cache lines, as many as the cube has bands. */
typedef struct {
    ulong starts[MOST_STARTS]; /* the first row's lines */
    long stride;
    int count, rows, done;
    float due, rows_per_product;
} fetching;

/* Moves `from` on until it has at most `left` pixels to go. Those that it passes are to be asked
 * for within so many products. */
HELPER void aim_ahead(fetching *own, cursor *from, int left, float products, CUBE_PARAMETERS)
{
    const int bands = band_indices[view.bands - 1] + 1;
    const int rows = bands < LEAST_FETCHED_BANDS ? 0 : bands;
    const ulong start = (ulong)(stored + offset_of(*from, view));
    cursor at = *from;
    ulong line = start & -LINE_BYTES, end = start;
    int count = 0;
    while (rows && at.left > max(left, 0) && count < MOST_STARTS - 3) {
        /* Adjacent bands are one run, whose rows are as long as a band's would be. */
        const ulong first = BANDS_ADJACENT ? end : (ulong)(stored + offset_of(at, view));
        line = first == end ? line : first & -LINE_BYTES;
        end = first + stretch_count(at, view) * sizeof(STORED);
        for (; line < end; line += LINE_BYTES) {
            own->starts[count++] = line;
        }
        at = moved_on(at, view);
    }
    *from = at;
    own->stride = BANDS_ADJACENT ? end - start : view.band_stride * sizeof(STORED);
    own->count = count;
    own->rows = rows;
    own->done = 0;
    own->due = 0.0f;
    own->rows_per_product = (rows + 1) / products;
}

HELPER void fetch_for(fetching *own, int products)
{
    own->due += own->rows_per_product * products;
    for (; own->done < min((int)own->due, own->rows); own->done++) {
#pragma nounroll
        for (int i = 0; i < own->count; i++) {
            fetch_ahead(own->starts[i] + own->done * own->stride);
        }
    }
}
