/* A library that, preloaded, makes one fault happen to its process at an exact point.
 *
 * FAULT_FOLDER  Part of a path. Each call that changes a file under it is a step.
 * FAULT_STEP    The step, from 1, that meets FAULT. A link named by FAULT_MARK then names the call.
 * FAULT         `full`: the call fails for lack of room. `filled`: all later ones do too.
 *               `int`, `kill`, `stop`: the signal arrives just before it.
 *               `cut`: FAULT_INPUT shrinks to FAULT_SIZE bytes.
 * FAULT_DISK    `nfs` has no files without a name, and `fat` no hard links either.
 * FAULT_INPUT   Mapping this file is step 0.
 * FAULT_DAYS    time() is so many days ahead.
 * FAULT_WAKE    A stopped process, which goes on once this one has to wait for a lock.
 * FAULT_USER    Permissions hold, even for root. */
#undef _FILE_OFFSET_BITS
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) (__extension__(__typeof__(name) *) dlsym(RTLD_NEXT, #name))
#define ALSO(name, other) extern __typeof__(other)(name) __attribute__((alias(#other)))

static atomic_long steps, writes_in_a_row;

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static bool is(const char *name, const char *value)
{
    return strcmp(setting(name), value) == 0;
}

__attribute__((constructor)) static void start(void)
{
    if (is("FAULT", "int")) {
        signal(SIGINT, SIG_DFL); /* a shell's background jobs ignore it */
    }
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[2];
    if (!is("FAULT_USER", "") && syscall(SYS_capget, &header, sets) == 0) {
        sets[0].effective &= ~CAP_TO_MASK(CAP_DAC_OVERRIDE);
        sets[0].permitted &= ~CAP_TO_MASK(CAP_DAC_OVERRIDE);
        syscall(SYS_capset, &header, sets);
    }
}

static bool is_under(const char *path, const char *variable)
{
    char target[PATH_MAX] = "";
    const int cause = errno;
    const bool followed =
        strncmp(path, "/proc/self/fd/", 14) == 0 && readlink(path, target, sizeof target - 1) > 0;
    errno = cause;
    return !is(variable, "") && strstr(followed ? target : path, setting(variable));
}

static bool is_open_under(int descriptor, const char *variable)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return is_under(path, variable);
}

/* Whether the call is to fail. */
static bool meets_fault(const char *call, long step)
{
    const long wanted = strtol(setting("FAULT_STEP"), NULL, 10);
    if (is("FAULT", "") || step < wanted || (step > wanted && !is("FAULT", "filled"))) {
        return false;
    }
    if (step == wanted && symlink(call, setting("FAULT_MARK")) != 0 && errno != EEXIST) {
        abort();
    }
    if (is("FAULT", "int") || is("FAULT", "kill") || is("FAULT", "stop")) {
        raise(is("FAULT", "int") ? SIGINT : is("FAULT", "kill") ? SIGKILL : SIGSTOP);
        return false;
    }
    if (is("FAULT", "cut")) {
        return truncate(setting("FAULT_INPUT"), strtol(setting("FAULT_SIZE"), NULL, 10)) != 0;
    }
    errno = ENOSPC;
    return true;
}

static bool fails(const char *call, const char *path)
{
    return is_under(path, "FAULT_FOLDER") && meets_fault(call, ++steps);
}

static bool fails_on(const char *call, int descriptor)
{
    return is_open_under(descriptor, "FAULT_FOLDER") && meets_fault(call, ++steps);
}

/* The C library's own writes can't be replaced, so this leaves a stream as a failed one does. */
static bool loses_buffer(const char *call, FILE *stream)
{
    if (!stream || !__fwritable(stream) || !fails_on(call, fileno(stream))) {
        return false;
    }
    __fpurge(stream);
    stream->_flags |= _IO_ERR_SEEN;
    return true;
}

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

int open(const char *path, int flags, ...)
{
    const bool unnamed = (flags & O_TMPFILE) == O_TMPFILE, creates = unnamed || (flags & O_CREAT);
    va_list values;
    va_start(values, flags);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it misses va_start
    const int mode = creates ? va_arg(values, int) : 0;
    va_end(values);
    if (unnamed && !is("FAULT_DISK", "")) {
        errno = EOPNOTSUPP;
        return -1;
    }
    writes_in_a_row = creates ? 0 : writes_in_a_row;
    return creates && fails("open", path) ? -1 : REAL(open)(path, flags, mode);
}
ALSO(open64, open);

ssize_t write(int descriptor, const void *bytes, size_t count)
{
    return fails_on("write", descriptor) ? -1 : REAL(write)(descriptor, bytes, count);
}

ssize_t pwrite(int descriptor, const void *bytes, size_t count, off_t offset)
{
    return fails_on("write", descriptor) ? -1 : REAL(pwrite)(descriptor, bytes, count, offset);
}
ALSO(pwrite64, pwrite);

/* Of a long run of small writes only the 1st, 4th, 16th and so on are steps. */
size_t fwrite(const void *items, size_t size, size_t count, FILE *stream)
{
    const long run = is_open_under(fileno(stream), "FAULT_FOLDER") ? ++writes_in_a_row : 0;
    const bool counts = !(run & (run - 1)) && (run & 0x55555555);
    return counts && loses_buffer("fwrite", stream) ? 0 : REAL(fwrite)(items, size, count, stream);
}

int fflush(FILE *stream)
{
    return stream && __fpending(stream) && loses_buffer("fflush", stream) ? EOF
                                                                          : REAL(fflush)(stream);
}

int fseek(FILE *stream, long offset, int origin)
{
    return __fpending(stream) && loses_buffer("fseek", stream)
               ? -1
               : REAL(fseek)(stream, offset, origin);
}
ALSO(fseeko, fseek);
ALSO(fseeko64, fseek);

int fclose(FILE *stream)
{
    const bool lost = loses_buffer("fclose", stream);
    const int result = REAL(fclose)(stream);
    errno = lost ? ENOSPC : errno;
    return lost ? EOF : result;
}

int posix_fallocate(int descriptor, off_t start, off_t size)
{
    return fails_on("fallocate", descriptor) ? ENOSPC
                                             : REAL(posix_fallocate)(descriptor, start, size);
}
ALSO(posix_fallocate64, posix_fallocate);

/* Only asks for room, so a test's huge file need take none. */
int fallocate(int descriptor, int mode, off_t start, off_t size)
{
    return fails_on("fallocate", descriptor) ? -1
           : is_open_under(descriptor, "FAULT_FOLDER")
               ? 0
               : REAL(fallocate)(descriptor, mode, start, size);
}
ALSO(fallocate64, fallocate);

int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    if (is("FAULT_DISK", "fat")) {
        errno = EPERM;
        return -1;
    }
    return fails("link", to) ? -1 : REAL(linkat)(from_folder, from, to_folder, to, flags);
}

int link(const char *from, const char *to)
{
    return linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
}

int rename(const char *from, const char *to)
{
    return fails("rename", to) ? -1 : REAL(rename)(from, to);
}

int flock(int descriptor, int operation)
{
    const int result = REAL(flock)(descriptor, operation);
    const pid_t stopped = (pid_t)strtol(setting("FAULT_WAKE"), NULL, 10);
    if (result != 0 && errno == EWOULDBLOCK && stopped > 0) {
        kill(stopped, SIGCONT);
        errno = EWOULDBLOCK;
    }
    return result;
}

int mkdir(const char *path, mode_t mode)
{
    return access(path, F_OK) != 0 && fails("mkdir", path) ? -1 : REAL(mkdir)(path, mode);
}

void *mmap(void *place, size_t size, int access, int flags, int descriptor, off_t offset)
{
    void *mapping = REAL(mmap)(place, size, access, flags, descriptor, offset);
    if (descriptor >= 0 && is_open_under(descriptor, "FAULT_INPUT")) {
        meets_fault("mmap", 0);
    }
    return mapping;
}
ALSO(mmap64, mmap);

time_t time(time_t *copy)
{
    const time_t now = REAL(time)(NULL) + strtol(setting("FAULT_DAYS"), NULL, 10) * 24 * 60 * 60;
    return copy ? *copy = now : now;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop
