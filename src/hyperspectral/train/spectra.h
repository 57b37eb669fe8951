/* Products of listed float32 spectra with a vector, where training spends nearly all of its time.
 * Sums are taken in a fixed order, so results don't depend on the processor's vector width. */
#ifndef BW_TRAIN_SPECTRA_H
#define BW_TRAIN_SPECTRA_H

#include "src/linear/vectors.h"

typedef struct bw_spectra {
    const float **rows;
    int32_t count;
    int32_t width; /* a multiple of BW_LANES, up to BW_MAX_BANDS */
} bw_spectra;

/* products[i] = rows[i] · vector + offset */
void bw_spectra_project(const bw_spectra *spectra, const double *vector, double offset,
                        double *products);

/* sum += Σ factors[i] × rows[i] */
void bw_spectra_accumulate(const bw_spectra *spectra, const double *factors, double *sum);

/* sum += Σ (rows[i] · vector + offset) × rows[i], fetching each row once. */
void bw_spectra_scatter(const bw_spectra *spectra, const double *vector, double offset,
                        double *sum);

#endif
