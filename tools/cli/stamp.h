/* A hash of what an output was made from, by which a later run knows whether it would make the
 * same. It is an extended attribute of the file, and goes when that is written again. */
#ifndef BW_CLI_STAMP_H
#define BW_CLI_STAMP_H

#include "options.h"

/* Of the version, and of every option but those that say only how to do the work. */
uint64_t stamp_of_options(const option_group *groups);

/* Adds which file it is, its size and its time. Accepts NULL. */
uint64_t stamp_with_input(uint64_t stamp, const char *path);

/* A failure only means that the work will be done again. */
void stamp_write(const char *path, uint64_t stamp);

typedef enum stamp_verdict {
    STAMP_SAME,
    STAMP_OTHER,
    STAMP_UNKNOWN /* the file system keeps none */
} stamp_verdict;

stamp_verdict stamp_compare(const char *path, uint64_t stamp);

#endif
