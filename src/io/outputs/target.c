#include "src/io/outputs/target.h"

#include "src/io/outputs/spare.h"
#include "src/io/text.h"

#include <bandwise/files.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };
/* A file without a name holds a descriptor until it is published, and those must not run out. */
enum { MOST_HELD_DESCRIPTOR = 255 };

/* N for the resolved form of /proc/self/fd/N, else -1. */
static int own_descriptor(const char *resolved)
{
    char folder[64];
    const int length = snprintf(folder, sizeof folder, "/proc/%ld/fd/", (long)getpid());
    int64_t number = -1;
    return strncmp(resolved, folder, (size_t)length) == 0 &&
                   bw_text_integer(resolved + length, 0, INT_MAX, &number)
               ? (int)number
               : -1;
}

static bw_status resolve_folder(const char *path, bw_arena **arena, bw_target *target,
                                bw_error *error)
{
    char absolute[PATH_MAX];
    const char *folder = path ? bw_path_folder(arena, path) : NULL;
    if (!folder) {
        return BW_FAIL_MEMORY(error);
    }
    if (!realpath(folder, absolute)) {
        return errno == ENOENT
                   ? BW_FAIL(error, BW_ERROR_FILE, "%s: there is no folder %s; create it first",
                             target->path, folder)
                   : BW_FAIL_ERRNO(error, target->path, "cannot use its folder");
    }
    target->resolved = bw_arena_format(arena, "%s/%s", absolute, bw_path_name(path));
    return target->resolved ? BW_OK : BW_FAIL_MEMORY(error);
}

bw_status bw_target_resolve(const char *path, bw_arena **arena, bw_target *target, bw_error *error)
{
    *target = (bw_target){.path = bw_arena_format(arena, "%s", path), .descriptor = -1};
    target->exists = stat(path, &target->facts) == 0;
    if (!target->exists && errno != ENOENT) {
        return BW_FAIL_ERRNO(error, path, "cannot write");
    }
    /* Link by link, since realpath() fails on one whose target is yet to be made. */
    const char *next = target->path;
    for (int links = 0; links <= MAX_LINKS; links++) {
        BW_TRY(resolve_folder(next, arena, target, error));
        char link[PATH_MAX] = "";
        target->descriptor = own_descriptor(target->resolved);
        if (target->descriptor >= 0 || readlink(target->resolved, link, sizeof link - 1) < 0) {
            break;
        }
        next = bw_path_beside(arena, *link == '/' ? "" : target->resolved, link);
    }
    target->direct = target->descriptor >= 0 || (target->exists && !S_ISREG(target->facts.st_mode));
    return BW_OK;
}

bw_status bw_target_check_writable(const bw_target *target, bw_arena **arena, bw_error *error)
{
    if (target->exists && S_ISDIR(target->facts.st_mode)) {
        return BW_FAIL(error, BW_ERROR_FILE, "%s: it is a folder; name a file", target->path);
    }
    if (target->descriptor < 0 && target->exists && access(target->resolved, W_OK) != 0) {
        return BW_FAIL_ERRNO(error, target->path, "cannot write");
    }
    const char *folder = bw_path_folder(arena, target->resolved);
    if (!folder) {
        return BW_FAIL_MEMORY(error);
    }
    return target->direct || access(folder, W_OK | X_OK) == 0
               ? BW_OK
               : BW_FAIL_ERRNO(error, target->path, "cannot write in its folder");
}

bool bw_target_same_file(const bw_target *one, const bw_target *other)
{
    return strcmp(one->resolved, other->resolved) == 0 ||
           (one->exists && other->exists && one->facts.st_dev == other->facts.st_dev &&
            one->facts.st_ino == other->facts.st_ino);
}

/* Gives a spare name to the file that has none, or else to a new one. mkstemp() would ignore the
 * umask, which can't be read without changing it for every thread. */
static int take_spare_name(bw_target *target, bw_arena **arena, mode_t mode)
{
    const char *unnamed = target->unnamed_path;
    for (unsigned attempt = 0;; attempt++) {
        const char *name = bw_spare_name(arena, target->resolved, target, attempt);
        const int result = !name ? -1
                           : target->unnamed
                               ? linkat(AT_FDCWD, unnamed, AT_FDCWD, name, AT_SYMLINK_FOLLOW)
                               : open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (result >= 0) {
            target->temporary = name;
        }
        if (result >= 0 || errno != EEXIST) {
            return result;
        }
    }
}

/* Such a file goes with the process, even if that is killed. NFS and FAT can't make one. */
static int create_unnamed(bw_target *target, const char *folder, mode_t mode)
{
    const int descriptor = access("/proc/self/fd", X_OK) == 0
                               ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode)
                               : -1;
    const int held = descriptor >= 0 && descriptor < MOST_HELD_DESCRIPTOR
                         ? fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                         : -1;
    if (held >= 0) {
        target->unnamed = held;
        snprintf(target->unnamed_path, sizeof target->unnamed_path, "/proc/self/fd/%d", held);
        return descriptor;
    }
    if (descriptor >= 0) {
        close(descriptor);
    }
    return -1;
}

static int create_temporary(bw_target *target, bool named, bw_arena **arena)
{
    const mode_t mode = target->exists ? target->facts.st_mode & 0777 : 0666;
    const char *folder = bw_path_folder(arena, target->resolved);
    if (!folder) {
        return -1;
    }
    bw_spare_sweep(folder);
    int descriptor = named ? -1 : create_unnamed(target, folder, mode);
    if (descriptor < 0) {
        descriptor = take_spare_name(target, arena, mode);
    }
    if (descriptor >= 0 && target->exists) {
        fchmod(descriptor, mode); /* some file systems have no modes, which is no fault */
    }
    return descriptor;
}

bw_status bw_target_open(bw_target *target, bool named, bw_arena **arena, FILE **stream,
                         bw_error *error)
{
    bw_target_tidy(target);
    int descriptor = -1;
    if (target->descriptor >= 0) {
        /* A copy shares its position, so output redirected to a file isn't overwritten. */
        descriptor = fcntl(target->descriptor, F_DUPFD_CLOEXEC, 0);
    } else if (target->direct) {
        descriptor = open(target->resolved, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    } else {
        descriptor = create_temporary(target, named, arena);
    }
    *stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (*stream) {
        return BW_OK;
    }
    bw_error_set_errno(error, target->path, "cannot write");
    if (descriptor >= 0) {
        close(descriptor);
    }
    return BW_ERROR_FILE;
}

bw_status bw_target_close(const bw_target *target, FILE *stream, bw_status status, bw_error *error)
{
    if (!stream) {
        return status;
    }
    if (status == BW_OK && ferror(stream)) {
        status = BW_FAIL_ERRNO(error, target->path, "cannot write");
    }
    if (fclose(stream) != 0 && status == BW_OK) {
        status = BW_FAIL_ERRNO(error, target->path, "cannot write");
    }
    return status;
}

bool bw_target_is_pending(const bw_target *target)
{
    return target->unnamed || target->temporary;
}

const char *bw_target_written_path(const bw_target *target)
{
    return target->unnamed ? target->unnamed_path : target->temporary;
}

static bool have_same_bytes(int one, int other)
{
    char ours[4096], theirs[sizeof ours];
    for (;;) {
        const ssize_t count = read(one, ours, sizeof ours);
        if (count < 0 || read(other, theirs, sizeof theirs) != count ||
            memcmp(ours, theirs, (size_t)count) != 0) {
            return false;
        }
        if (count == 0) {
            return true;
        }
    }
}

/* A header's stamp vouches for the data beside it, so it goes before that changes. */
static bool drop_stamp(const char *path)
{
    return removexattr(path, BW_STAMP_ATTRIBUTE) == 0 || errno == ENODATA || errno == ENOTSUP;
}

/* One with a second name is replaced, since dating it would date that too. */
void bw_target_keep_if_same(bw_target *target)
{
    struct stat facts;
    if (!bw_target_is_pending(target) || lstat(target->resolved, &facts) != 0 ||
        !S_ISREG(facts.st_mode) || facts.st_nlink != 1) {
        return;
    }
    const int earlier = open(target->resolved, O_RDONLY | O_CLOEXEC);
    const int written = open(bw_target_written_path(target), O_RDONLY | O_CLOEXEC);
    const bool same = earlier >= 0 && written >= 0 && have_same_bytes(earlier, written);
    if (earlier >= 0) {
        close(earlier);
    }
    if (written >= 0) {
        close(written);
    }
    if (same && drop_stamp(target->resolved)) {
        bw_target_tidy(target);
        target->kept = true;
    }
}

void bw_target_date(const bw_target *target)
{
    if (target->kept) {
        utimensat(AT_FDCWD, target->resolved, NULL, 0);
    }
}

/* Chooses a name for the earlier file, if there is one. A folder stays, and fails the rename. */
static bw_status name_backup(bw_target *target, bw_arena **arena, bw_error *error)
{
    struct stat facts;
    if (lstat(target->resolved, &facts) != 0 || S_ISDIR(facts.st_mode)) {
        return BW_OK;
    }
    target->wanted_backup = bw_spare_name(arena, target->resolved, target, UINT_MAX);
    return target->wanted_backup ? BW_OK : BW_FAIL_MEMORY(error);
}

bw_status bw_target_prepare(bw_target *target, bw_arena **arena, bw_error *error)
{
    /* A link is removed rather than followed, since what it names belongs to another raster. */
    BW_TRY(target->obsolete ? resolve_folder(target->path, arena, target, error) : BW_OK);
    if (target->unnamed && take_spare_name(target, arena, 0) < 0) {
        return BW_FAIL_ERRNO(error, target->path, "cannot write");
    }
    return target->obsolete || bw_target_is_pending(target) ? name_backup(target, arena, error)
                                                            : BW_OK;
}

void bw_target_back_up(bw_target *target)
{
    if (target->wanted_backup && link(target->resolved, target->wanted_backup) == 0) {
        target->backup = target->wanted_backup;
    }
}

bw_status bw_target_retire(bw_target *target, bw_error *error)
{
    if (!target->wanted_backup || target->backup) {
        return BW_OK;
    }
    if (rename(target->resolved, target->wanted_backup) != 0) {
        return BW_FAIL_ERRNO(error, target->path, "cannot replace");
    }
    target->backup = target->wanted_backup;
    target->changed = true;
    return BW_OK;
}

bw_status bw_target_publish(bw_target *target, bw_error *error)
{
    if (!target->temporary) {
        return BW_OK;
    }
    if (rename(target->temporary, target->resolved) != 0) {
        return BW_FAIL_ERRNO(error, target->path, "cannot write");
    }
    target->temporary = NULL;
    target->changed = true;
    return BW_OK;
}

void bw_target_withdraw(bw_target *target)
{
    if (target->changed && target->backup) {
        rename(target->backup, target->resolved);
        target->backup = NULL;
    } else if (target->changed) {
        unlink(target->resolved);
    }
}

void bw_target_tidy(bw_target *target)
{
    if (target->unnamed) {
        close(target->unnamed);
        target->unnamed = 0;
    }
    if (target->temporary) {
        unlink(target->temporary);
    }
    if (target->backup) {
        unlink(target->backup);
    }
    target->temporary = target->wanted_backup = target->backup = NULL;
    target->changed = target->obsolete = target->kept = false;
}
