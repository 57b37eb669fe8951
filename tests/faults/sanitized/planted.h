/* Jobs with a mistake each, to show that the injection finds it. */
#ifndef BW_TESTS_FAULTS_PLANTED_H
#define BW_TESTS_FAULTS_PLANTED_H

#include "tests/faults/sanitized/jobs.h"

/* Ends with a zeroed one. */
extern const job planted_jobs[];

#endif
