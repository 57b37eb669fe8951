/* One output file, which is written with no name or a temporary one, and then renamed. */
#ifndef BW_IO_TARGET_H
#define BW_IO_TARGET_H

#include "host/arena.h"

#include <stdio.h>
#include <sys/stat.h>

typedef struct bw_target {
    const char *path;     /* as the caller named it */
    const char *resolved; /* absolute, with links followed, so that a rename keeps the links */
    bool exists;
    struct stat facts; /* if it exists */
    bool direct;       /* a device, a pipe or an open descriptor, which is written in place */
    int descriptor;    /* the one that a path such as /dev/stdout stands for, or -1 */

    int unnamed;               /* a descriptor of what is written and has no name yet, or 0 */
    char unnamed_path[32];     /* by which this process can open that again */
    const char *temporary;     /* its name until it is published */
    const char *wanted_backup; /* a name for `backup`, if there is an earlier file */
    const char *backup;        /* a second name of the earlier file, while a commit may be undone */
    bool obsolete;             /* nothing was written, and publishing removes the earlier file */
    bool kept;    /* the earlier file stays, since it has the bytes that were written */
    bool changed; /* the name no longer stands for what it did before the commit */
} bw_target;

/* Finds what `path` names, without changing anything. */
bw_status bw_target_resolve(const char *path, bw_arena **arena, bw_target *target, bw_error *error);

bw_status bw_target_check_writable(const bw_target *target, bw_arena **arena, bw_error *error);

/* By inode where both exist, else by name. */
bool bw_target_same_file(const bw_target *one, const bw_target *other);

/* `named` is for a writer that needs `temporary`, and can't do with `unnamed_path`. */
bw_status bw_target_open(bw_target *target, bool named, bw_arena **arena, FILE **stream,
                         bw_error *error);

/* Returns `status`, or else the failure of any write to the stream, which may be NULL. */
bw_status bw_target_close(const bw_target *target, FILE *stream, bw_status status, bw_error *error);

/* Whether publishing has anything to do. */
bool bw_target_is_pending(const bw_target *target);

/* By which what was written can be opened. */
const char *bw_target_written_path(const bw_target *target);

/* Drops what was written if the earlier file is the same. bw_target_date() makes that one new. */
void bw_target_keep_if_same(bw_target *target);
void bw_target_date(const bw_target *target);

/* Comes before the next three, and leaves them only a link or a rename each. */
bw_status bw_target_prepare(bw_target *target, bw_arena **arena, bw_error *error);

/* Gives the earlier file a second name, if the file system can. */
void bw_target_back_up(bw_target *target);

/* Takes the name from the earlier file, unless that has been backed up. */
bw_status bw_target_retire(bw_target *target, bw_error *error);

/* Gives what was written its name. bw_target_withdraw() undoes retiring, and this if the earlier
 * file was backed up or retired. */
bw_status bw_target_publish(bw_target *target, bw_error *error);
void bw_target_withdraw(bw_target *target);

/* Removes the temporary file and the backup. */
void bw_target_tidy(bw_target *target);

#endif
