#include "host/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* An entry is this checksum of its key and bytes, then the bytes. */
static bw_hash checksum(bw_hash key, const void *bytes, size_t size)
{
    bw_hash_add(&key, bytes, size);
    return key;
}

static bool entry_path(const char *directory, bw_hash key, const char *suffix, char *path)
{
    return snprintf(path, PATH_MAX, "%s/%016" PRIx64 "%016" PRIx64 ".kernel%s", directory,
                    key.words[0], key.words[1], suffix) < PATH_MAX;
}

void *bw_cache_read(const char *directory, bw_hash key, size_t *size)
{
    char path[PATH_MAX];
    FILE *file = entry_path(directory, key, "", path) ? fopen(path, "rbe") : NULL;
    if (!file) {
        return NULL;
    }
    struct stat facts;
    bw_hash stored;
    void *bytes = NULL;
    if (fstat(fileno(file), &facts) == 0 && facts.st_size > (off_t)sizeof stored &&
        facts.st_size <= BW_CACHE_LIMIT && fread(&stored, sizeof stored, 1, file) == 1) {
        *size = (size_t)facts.st_size - sizeof stored;
        bytes = malloc(*size);
    }
    bool whole = bytes && fread(bytes, *size, 1, file) == 1;
    if (whole) {
        const bw_hash found = checksum(key, bytes, *size);
        whole = memcmp(&found, &stored, sizeof found) == 0;
        futimens(fileno(file), NULL); /* marks it as recently used */
    }
    fclose(file);
    if (!whole) {
        free(bytes);
        return NULL;
    }
    return bytes;
}

void bw_make_folders(const char *directory)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/", directory);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

static bool is_entry(const char *name)
{
    return strspn(name, "0123456789abcdef") == 32 && strncmp(name + 32, ".kernel", 7) == 0;
}

/* Removes the oldest entry if the total is over the limit, and says whether it did. */
static bool evict_one(DIR *folder, int64_t limit)
{
    char oldest[NAME_MAX + 1] = "";
    double oldest_time = 0;
    int64_t total = 0;
    rewinddir(folder);
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        struct stat facts;
        if (is_entry(entry->d_name) && fstatat(dirfd(folder), entry->d_name, &facts, 0) == 0) {
            const double used = (double)facts.st_mtim.tv_sec + 1e-9 * (double)facts.st_mtim.tv_nsec;
            total += facts.st_size;
            if (!*oldest || used < oldest_time) {
                oldest_time = used;
                snprintf(oldest, sizeof oldest, "%s", entry->d_name);
            }
        }
    }
    return total > limit && unlinkat(dirfd(folder), oldest, 0) == 0;
}

void bw_cache_write(const char *directory, bw_hash key, const void *bytes, size_t size,
                    int64_t limit)
{
    char path[PATH_MAX], temporary[PATH_MAX];
    if (!entry_path(directory, key, "", path) ||
        !entry_path(directory, key, ".XXXXXX", temporary)) {
        return;
    }
    bw_make_folders(directory);
    const int file = mkostemp(temporary, O_CLOEXEC);
    if (file < 0) {
        return;
    }
    const bw_hash sum = checksum(key, bytes, size);
    const bool written = write(file, &sum, sizeof sum) == (ssize_t)sizeof sum &&
                         write(file, bytes, size) == (ssize_t)size;
    if (close(file) != 0 || !written || rename(temporary, path) != 0) {
        unlink(temporary);
    }
    DIR *folder = opendir(directory);
    if (folder) {
        while (evict_one(folder, limit)) {
        }
        closedir(folder);
    }
}
