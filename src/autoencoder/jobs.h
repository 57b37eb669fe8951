/* What other jobs need of a trainer and a coder, beyond the public calls. */
#ifndef BW_AUTOENCODER_JOBS_H
#define BW_AUTOENCODER_JOBS_H

#include <bandwise/autoencoder.h>

/* The model that every run fills. It has its sizes and bands from the start. */
const bw_autoencoder *bw_autoencoder_trainer_model(const bw_autoencoder_trainer *trainer);

/* Refuses an input that is malformed or that the plan can't read. */
bw_status bw_coder_check_input(const bw_coder *coder, const bw_raster *input, bw_error *error);

#endif
