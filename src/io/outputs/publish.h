/* The last steps of a set of outputs: making sure of the inputs, and giving the files their names.
 */
#ifndef BW_IO_PUBLISH_H
#define BW_IO_PUBLISH_H

#include "src/io/formats.h"
#include "src/io/outputs/target.h"

enum { BW_OUTPUT_FILES = 5 };

typedef struct bw_output {
    struct bw_output *next;
    const bw_format *format;          /* NULL for a document */
    bw_target files[BW_OUTPUT_FILES]; /* the one that was named, any companion, and side-cars */
    int32_t file_count, first_side_car;
} bw_output;

/* Gives all that was written its name, or after a failure none of it. */
bw_status bw_output_list_publish(bw_output *list, bw_arena **arena, bw_error *error);

void bw_output_list_tidy(bw_output *list);

typedef struct bw_mapped_file bw_mapped_file;

bw_status bw_mapped_files_add(bw_mapped_file **list, const bw_file *file, bw_arena **arena,
                              bw_error *error);

/* Fails if one has been cut short or written to since it was added. */
bw_status bw_mapped_files_check(const bw_mapped_file *list, bw_error *error);

#endif
