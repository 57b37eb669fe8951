/* Changes to text that tend to keep its syntax. */
#ifndef BW_TESTS_FUZZ_MUTATE_H
#define BW_TESTS_FUZZ_MUTATE_H

#include <stddef.h>
#include <stdint.h>

/* Replaces a number by an awkward one, stretches a word, or replaces a word or line by another or
 * none. Returns the new size, or 0 if nothing was changed. */
size_t mutate_text(char *text, size_t size, size_t room, uint64_t *random);

#endif
