/* Weights for classes, as they are typed: "road=-0.5,3=4,#E2A929=inf". */
#ifndef BW_CLI_CLASS_WEIGHTS_H
#define BW_CLI_CLASS_WEIGHTS_H

#include <bandwise/raster.h>

/* Sets a weight for each class, which is 0 unless the text gives it by name, label or colour. */
bw_status parse_class_weights(const char *text, const bw_class *classes, int32_t count,
                              double *weights, bw_error *error);

#endif
