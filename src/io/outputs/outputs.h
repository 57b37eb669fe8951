/* What this folder needs of a set of outputs, beyond the public calls. */
#ifndef BW_IO_OUTPUTS_H
#define BW_IO_OUTPUTS_H

#include "src/io/formats.h"

/* The format that a raster's path was reserved with, or NULL. */
const bw_format *bw_outputs_format(const bw_outputs *outputs, const char *path);

/* For a reader that maps `file`: see `outputs` in bw_read_options. */
bw_status bw_outputs_note_mapping(bw_outputs *outputs, const bw_file *file, bw_error *error);

/* `interleave` is one that the format has, or NULL. */
bw_status bw_outputs_write_interleaved(bw_outputs *outputs, const char *path,
                                       const bw_raster *raster, const bw_interleave *interleave,
                                       bw_error *error);

/* Writes a document of any kind, in the C locale: to a path that was reserved for one or as CSV,
 * or on its own. */
typedef bw_status bw_serialiser(const bw_sink *sink, const void *subject, bw_error *error);
bw_status bw_outputs_write_document(bw_outputs *outputs, const char *path,
                                    bw_serialiser *serialiser, const void *subject,
                                    bw_error *error);
bw_status bw_document_write(const char *path, bw_serialiser *serialiser, const void *subject,
                            bw_error *error);

#endif
