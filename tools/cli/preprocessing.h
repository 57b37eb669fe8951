/* The options that calibrate, train and classify share, and what they print of a calibration. */
#ifndef BW_CLI_PREPROCESSING_H
#define BW_CLI_PREPROCESSING_H

#include "job.h"

#include <limits.h>

typedef enum preset { PRESET_NONE, PRESET_HELICOID } preset;

typedef struct cli_preprocessing {
    const char *white, *dark; /* patterns */
    bool listed;              /* a list may give references instead */
    int32_t column_offset;    /* negative: not given */
    preset preset;
    const char *wavelengths, *band_range;
    bw_steps steps;
} cli_preprocessing;

/* The references of one capture. Starts zeroed. */
typedef struct cli_references {
    char paths[2][PATH_MAX];
    bw_raster rasters[2];
    bool mapped[2];
    bw_references given;
} cli_references;

/* Sets the defaults. */
option_group preprocessing_options(cli_preprocessing *options);

/* After parsing: the preset with the other options laid over it. Exits on wrong usage. */
bw_steps preprocessing_steps(const cli_preprocessing *options);

/* Reads a capture's references, unless those are in hand already, and protects them. */
bw_status take_references(cli_job *job, const cli_preprocessing *options, const char *capture_path,
                          cli_references *references, bool *changed, bw_error *error);

void release_references(cli_references *references);

/* Prints a line for each kind of fault that was found, after `prefix`. */
void print_calibration(const char *prefix, const bw_calibration_summary *summary);

#endif
