#include "src/workloads/agreement.h"

#include "host/numbers.h"
#include "host/rasters/raster.h"

#include <inttypes.h>
#include <math.h>

enum { RUN = 512 };

/* Reads up to RUN values of a band, and returns how many. */
static int64_t read_run(const bw_raster *raster, int64_t band, int64_t first, double *values)
{
    const int64_t pixels = raster->rows * raster->columns, count = bw_min(RUN, pixels - first);
    bw_raster_read_run(raster, band * pixels + first, 1, count, values);
    return count;
}

static double band_range(const bw_raster *raster, int64_t band)
{
    double least = INFINITY, greatest = -INFINITY, values[RUN];
    for (int64_t first = 0; first < raster->rows * raster->columns; first += RUN) {
        for (int64_t i = 0, count = read_run(raster, band, first, values); i < count; i++) {
            least = values[i] < least ? values[i] : least;
            greatest = values[i] > greatest ? values[i] : greatest;
        }
    }
    return fmax(greatest - least, 0);
}

bw_status bw_check_agreement(const char *what, const bw_raster *result, const bw_raster *reference,
                             bw_tolerance tolerance, bw_error *error)
{
    const int64_t pixels = reference->rows * reference->columns, total = pixels * reference->bands;
    int64_t differing = 0;
    for (int64_t band = 0; band < reference->bands; band++) {
        const double allowed =
            tolerance.difference * (tolerance.of_range ? band_range(reference, band) : 1);
        for (int64_t first = 0; first < pixels; first += RUN) {
            double found[RUN], expected[RUN];
            read_run(result, band, first, found);
            for (int64_t i = 0, count = read_run(reference, band, first, expected); i < count;
                 i++) {
                if (!isnan(found[i]) != !isnan(expected[i])) {
                    return BW_WRONG(error, "no-data differs in %s", what);
                }
                differing += fabs(found[i] - expected[i]) > allowed;
            }
        }
    }
    if ((double)differing > tolerance.share * (double)total) {
        return BW_WRONG(error, "%" PRId64 " of %" PRId64 " values of %s differ from the default's",
                        differing, total, what);
    }
    return BW_OK;
}
