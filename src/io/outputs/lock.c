/* The lock is on a hidden file, since people lock the folder itself, with flock(1), and NFS can't.
 * It ends with its process. Its holder removes the file, even one that a killed run left. */
#include "src/io/outputs/lock.h"

#include "src/io/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MOST_SECONDS = 60, TRIES_PER_SECOND = 1000 };

struct bw_folder_lock {
    bw_folder_lock *next;
    const char *path;
    int descriptor;
};

static bool has_name(const bw_folder_lock *lock, const char *path)
{
    struct stat opened, named;
    return fstat(lock->descriptor, &opened) == 0 && lstat(path, &named) == 0 &&
           opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

/* False if it is another's turn. The last holder may have removed the file since it was opened. */
static bool try_lock(bw_folder_lock *lock)
{
    lock->descriptor = open(lock->path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (lock->descriptor < 0) {
        return true;
    }
    if (flock(lock->descriptor, LOCK_EX | LOCK_NB) == 0 ? has_name(lock, lock->path)
                                                        : errno != EWOULDBLOCK) {
        return true;
    }
    close(lock->descriptor);
    return false;
}

bw_status bw_folder_lock_take(bw_folder_lock **held, const char *path, bw_arena **arena,
                              bw_error *error)
{
    char name[48];
    snprintf(name, sizeof name, ".bandwise-%lu.lock", (unsigned long)geteuid());
    bw_folder_lock *lock = bw_arena_zeroed(arena, 1, sizeof *lock);
    const char *lock_path = lock ? bw_path_beside(arena, path, name) : NULL;
    if (!lock_path) {
        return BW_FAIL_MEMORY(error);
    }
    /* A folder has several paths if it is mounted twice, or its disk ignores case. */
    for (const bw_folder_lock *own = *held; own; own = own->next) {
        if (has_name(own, lock_path)) {
            return BW_OK;
        }
    }
    *lock = (bw_folder_lock){.next = *held, .path = lock_path};
    for (int tries = 0; !try_lock(lock); tries++) {
        if (tries == MOST_SECONDS * TRIES_PER_SECOND) {
            return BW_FAIL(error, BW_ERROR_FILE,
                           "%s: another run has held this for %d s; resume or end that one",
                           lock_path, MOST_SECONDS);
        }
        nanosleep(&(struct timespec){.tv_nsec = 1000000000 / TRIES_PER_SECOND}, NULL);
    }
    if (lock->descriptor < 0) {
        return errno == ENOSPC || errno == EDQUOT ? BW_FAIL_ERRNO(error, path, "cannot write")
                                                  : BW_OK;
    }
    *held = lock;
    return BW_OK;
}

void bw_folder_locks_release(bw_folder_lock *held)
{
    for (; held; held = held->next) {
        unlink(held->path);
        close(held->descriptor);
    }
}
