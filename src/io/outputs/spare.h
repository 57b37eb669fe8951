/* The hidden names that an output has on its way to its own, and what killed writers leave of them.
 */
#ifndef BW_IO_SPARE_H
#define BW_IO_SPARE_H

#include "host/arena.h"

/* A name beside `path` that no other running writer has. `owner` tells those of one process apart,
 * and `attempt` steps past what a killed one left. NULL if memory runs out. */
char *bw_spare_name(bw_arena **arena, const char *path, const void *owner, unsigned attempt);

/* Removes the files with such names whose process has ended. One from another machine or container
 * can't be asked, and is removed when nothing has changed it for a day. */
void bw_spare_sweep(const char *folder);

#endif
