/* PoCL compiles into a folder and runs the files that it finds there unchecked. It offers no device
 * if it can't write in that folder, and aborts the process if a file there is cut short. */
#include "backends/opencl/opencl.h"

#include "host/numbers.h"

#include <elf.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { ROOM_BYTES = 16 << 20 };

/* By PoCL's rules. */
static void find_folder(char folder[PATH_MAX])
{
    const char *named = getenv("POCL_CACHE_DIR"), *xdg = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (named) {
        snprintf(folder, PATH_MAX, "%s", named);
    } else if (xdg && *xdg) {
        snprintf(folder, PATH_MAX, "%s/pocl/kcache", xdg);
    } else {
        snprintf(folder, PATH_MAX, "%s%s/pocl/kcache", home ? home : "/tmp", home ? "/.cache" : "");
    }
}

/* Only a write shows that a quota is used up, and on NFS only its close. */
static bool takes_a_file(const char *folder)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s/bandwise-XXXXXX", folder);
    const int file = mkostemp(path, O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    const bool written = write(file, "", 1) == 1;
    const bool closed = close(file) == 0;
    unlink(path);
    return written && closed;
}

/* A folder that is absent is judged by the one that PoCL would make it in. */
static bool is_usable(const char *wanted)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", wanted);
    const char *present = folder;
    for (size_t left = strlen(folder); left > 0 && access(present, F_OK) != 0; left--) {
        present = dirname(folder);
    }
    struct statvfs disk;
    return statvfs(present, &disk) == 0 && !(disk.f_flag & ST_NOEXEC) &&
           (!disk.f_blocks || (uint64_t)disk.f_bavail * disk.f_frsize >= ROOM_BYTES) &&
           takes_a_file(present);
}

/* Code is run from it, so nobody else may have made it or be able to write in it. */
static bool make_own_folder(const char *parent, char folder[PATH_MAX])
{
    snprintf(folder, PATH_MAX, "%s/bandwise-pocl-%ld", parent, (long)geteuid());
    mkdir(folder, 0700);
    struct stat facts;
    return lstat(folder, &facts) == 0 && S_ISDIR(facts.st_mode) && facts.st_uid == geteuid() &&
           !(facts.st_mode & (S_IWGRP | S_IWOTH)) && is_usable(folder);
}

/* The environment is PoCL's only setting, and its own start-up changes that too. */
static void place(void)
{
    const char *const parents[] = {getenv("TMPDIR"), "/var/tmp", "/tmp"};
    char folder[PATH_MAX];
    find_folder(folder);
    if (is_usable(folder)) {
        return;
    }
    for (int32_t i = 0; i < BW_COUNT(parents); i++) {
        if (parents[i] && *parents[i] && make_own_folder(parents[i], folder)) {
            setenv("POCL_CACHE_DIR", folder, 1);
            return;
        }
    }
}

void bw_pocl_cache_place(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, place);
}

bool bw_pocl_cache_is_usable(void)
{
    char folder[PATH_MAX];
    find_folder(folder);
    return is_usable(folder);
}

/* The table of sections comes last, and its last entry has a type. */
static bool is_whole_library(int file)
{
    ElfW(Ehdr) header;
    ElfW(Shdr) last;
    return pread(file, &header, sizeof header, 0) == sizeof header &&
           memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_shnum > 0 &&
           pread(file, &last, sizeof last,
                 (off_t)(header.e_shoff + (header.e_shnum - 1U) * sizeof last)) == sizeof last &&
           last.sh_type != SHT_NULL;
}

/* A signature, then blocks that each start with their kind and their length in words. */
static bool is_whole_bitcode(int file)
{
    uint32_t words[2] = {0};
    if (pread(file, words, 4, 0) != 4 || memcmp(words, "BC\xc0\xde", 4) != 0) {
        return false;
    }
    off_t at = 4;
    while (pread(file, words, sizeof words, at) == sizeof words && words[1]) {
        at += 8 + 4 * (off_t)words[1];
    }
    return at == lseek(file, 0, SEEK_END);
}

/* Files get these names only when they are complete, so none is another process's work in hand. */
static void remove_damaged(const char *program, const char *files, bool (*is_whole)(int file))
{
    char folder[PATH_MAX], pattern[2 * PATH_MAX + 128], *end = pattern;
    find_folder(folder);
    for (const char *letter = folder; *letter; *end++ = *letter++) {
        if (strchr("*?[\\", *letter)) {
            *end++ = '\\';
        }
    }
    snprintf(end, 128, "/%s/%s", program, files);
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const int file = open(found.gl_pathv[i], O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (file >= 0) {
            if (!is_whole(file)) {
                unlink(found.gl_pathv[i]);
            }
            close(file);
        }
    }
    globfree(&found);
}

/* A binary's header names its folder: two letters, a slash and 37 more. */
static const char *folder_of(const char *binary, size_t size)
{
    enum { HEADER_BYTES = 128, NAME_BYTES = 41 };
    const bool is_pocls = size > HEADER_BYTES && memcmp(binary, "poclbin", 8) == 0;
    for (const char *at = binary; is_pocls && at < binary + HEADER_BYTES - NAME_BYTES; at++) {
        if (at[2] == '/' && !at[NAME_BYTES - 1] &&
            strspn(at, "ABCDEFGHIJKLMNOP/") == NAME_BYTES - 1) {
            return at;
        }
    }
    return NULL;
}

void bw_pocl_cache_mend(bw_device *device, const void *binary, size_t size)
{
    const char *program =
        binary ? folder_of(binary, size) : "[A-P][A-P]/?????????????????????????????????????";
    if (program && device->cpu_lanes && !device->pocl_cache_mended) {
        remove_damaged(program, "program.bc", is_whole_bitcode);
        remove_damaged(program, "*/*/*.so", is_whole_library);
        device->pocl_cache_mended = !binary;
    }
}
