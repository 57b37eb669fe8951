/* A stand-in for NVIDIA's management library, whose cards a test sets. */
#ifndef BW_TESTS_NVML_STAND_IN_H
#define BW_TESTS_NVML_STAND_IN_H

#include <stdbool.h>

typedef struct stand_in_card {
    bool has_counter, lost;
    double watts, joules;
    unsigned celsius, megahertz;
} stand_in_card;

/* Exported as `stand_in`. */
typedef struct stand_in_driver {
    unsigned count;
    int users;
    stand_in_card cards[4];
} stand_in_driver;

#endif
