/* What the fuzz targets share.
 *
 * An input is a line of options, such as "map shape=2x3", and then the files' contents, with
 * PART_MARK between them. Each is tried in an empty folder, and any broken property aborts. */
#ifndef BW_TESTS_FUZZ_HARNESS_H
#define BW_TESTS_FUZZ_HARNESS_H

#include "tests/io/support.h"

#define PART_MARK "%%%\n"

enum { MOST_PARTS = 3 };

typedef struct part {
    const char *bytes; /* followed by a zero; NULL if the input ends before it */
    size_t size;
} part;

/* Each target defines these. No block of memory may pass a megabyte and `expansion` times the size
 * of the files. try_parts() says whether they were accepted. */
extern const size_t expansion;
bool try_parts(const part parts[MOST_PARTS]);

/* Splits an input, tries it, and empties the current folder. */
bool try_input(const uint8_t *bytes, size_t size);

/* The most that one block of memory may have now. */
extern size_t allowance;

/* What follows "NAME=", "" for the name alone, or else NULL. */
const char *option(const char *name);

/* From 0 to `most`, and 0 if it is absent. */
int32_t option_number(const char *name, int32_t most);

/* Whether the option "as" has this value. */
bool read_as(const char *kind);

/* Writes a file for a reader, whose name must hold "sample". */
void put_file(const char *path, part contents);

/* The same after `head`, with `body` repeated or cut to `size` bytes unless that is 0. */
void put_headed_file(const char *path, part head, part body, size_t size);

/* Whether a reader that was given `fault` succeeded. If not, checks that it said why in one line,
 * which blames either a file by its name or an option. */
bool accepted(bw_status status);

#endif
