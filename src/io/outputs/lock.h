/* Taking turns at renaming, so that two runs that write the same names don't mix their files. */
#ifndef BW_IO_LOCK_H
#define BW_IO_LOCK_H

#include "host/arena.h"

typedef struct bw_folder_lock bw_folder_lock;

/* Waits until no other run of this user's holds the folder of `path`, and adds it to `held`. Take
 * several in the order of their names. A file system that has no locks is not a failure. */
bw_status bw_folder_lock_take(bw_folder_lock **held, const char *path, bw_arena **arena,
                              bw_error *error);

void bw_folder_locks_release(bw_folder_lock *held);

#endif
