#include "src/hyperspectral/calibrate/placement.h"

#include "host/rasters/raster.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* The capture's columns must be the reference's, to a hundredth of one. Rows may lie anywhere. */
static bool georeferenced_column(const bw_raster *reference, const bw_raster *capture,
                                 int64_t *column)
{
    const bw_georeference *outer = &reference->metadata.georeference;
    const bw_georeference *inner = &capture->metadata.georeference;
    if (!outer->has_transform || !inner->has_transform) {
        return false;
    }
    /* A step (x, y) on the ground is x × across[0] + y × across[1] of the reference's columns. */
    const double *own = outer->transform, *other = inner->transform;
    const double area = own[1] * own[5] - own[2] * own[4];
    const double across[2] = {own[5] / area, -own[2] / area};
    const double first = (other[0] - own[0]) * across[0] + (other[3] - own[3]) * across[1];
    const double per_column = other[1] * across[0] + other[4] * across[1];
    const double per_row = other[2] * across[0] + other[5] * across[1];
    const double misfit = fabs(first - rint(first)) +
                          fabs(per_column - 1) * (double)capture->columns +
                          fabs(per_row) * (double)capture->rows;
    if (!(misfit < 0.01 && fabs(first) < BW_MAX_SIDE)) {
        return false;
    }
    *column = llrint(first);
    return true;
}

static bw_status refuse_shape(const bw_raster *reference, const char *role,
                              const bw_raster *capture, const char *cause, bw_error *error)
{
    return BW_FAIL(error, BW_ERROR_DATA,
                   "%s is %" PRId64 " x %" PRId64 " x %" PRId64 " and %s is %" PRId64 " x %" PRId64
                   " x %" PRId64 " (rows x columns x bands): %s",
                   bw_raster_name(reference, role), reference->rows, reference->columns,
                   reference->bands, bw_raster_name(capture, "the capture"), capture->rows,
                   capture->columns, capture->bands, cause);
}

static bw_status check_bands(const bw_raster *reference, const char *role, const bw_raster *capture,
                             bw_error *error)
{
    if (reference->bands != capture->bands) {
        return refuse_shape(reference, role, capture, "a reference needs the capture's bands",
                            error);
    }
    const double *own = reference->metadata.wavelengths, *wanted = capture->metadata.wavelengths;
    for (int32_t band = 0; own && wanted && band < capture->bands; band++) {
        if (!bw_raster_band_is_at(reference, band, wanted[band])) {
            return BW_FAIL(error, BW_ERROR_DATA,
                           "%s: band %d is at %g nm, but %s has it at %g nm: use references from "
                           "the same camera",
                           bw_raster_name(reference, role), band + 1, own[band],
                           bw_raster_name(capture, "the capture"), wanted[band]);
        }
    }
    return BW_OK;
}

bw_status bw_reference_place(const bw_references *references, const bw_raster *reference,
                             const char *role, const bw_raster *capture, int64_t *column,
                             bw_error *error)
{
    BW_TRY(check_bands(reference, role, capture, error));
    const int64_t spare = reference->columns - capture->columns;
    *column = references->has_column_offset ? references->column_offset : 0;
    if (spare < 0) {
        return refuse_shape(reference, role, capture,
                            "a reference must be at least as wide as the capture", error);
    }
    /* A given offset is for the wider reference, if only one of them is wider. */
    if (spare == 0 && references->white->columns != references->dark->columns) {
        *column = 0;
    }
    if (spare > 0 && !references->has_column_offset &&
        !georeferenced_column(reference, capture, column)) {
        return refuse_shape(reference, role, capture,
                            "say at which of its columns the capture starts, with --column-offset",
                            error);
    }
    if (*column < 0 || *column > spare) {
        char cause[160];
        snprintf(cause, sizeof cause,
                 "the capture can't start at column %" PRId64 "%s; --column-offset may be from 0 "
                 "to %" PRId64,
                 *column, references->has_column_offset ? "" : ", as its georeferencing says",
                 spare);
        return refuse_shape(reference, role, capture, cause, error);
    }
    return BW_OK;
}
