#include "src/io/outputs/spare.h"

#include "host/cache.h"
#include "host/numbers.h"
#include "src/io/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define PREFIX ".bandwise-"
#define SUFFIX ".tmp"

enum { ABANDONED_SECONDS = 24 * 60 * 60, QUICK_FOLDER_BYTES = 64 << 10 };

/* The same for processes that know each other by their numbers: one boot of one machine, and one
 * container. 0 if the system doesn't say. */
static uint64_t process_space(void)
{
    char boot[40] = "";
    struct stat space;
    const int file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    const bool known =
        file >= 0 && read(file, boot, sizeof boot) > 0 && stat("/proc/self/ns/pid", &space) == 0;
    if (file >= 0) {
        close(file);
    }
    bw_hash hash = {{0}};
    if (known) {
        bw_hash_add(&hash, boot, sizeof boot);
        bw_hash_add(&hash, &space.st_ino, sizeof space.st_ino);
    }
    return hash.words[0];
}

char *bw_spare_name(bw_arena **arena, const char *path, const void *owner, unsigned attempt)
{
    char name[96];
    snprintf(name, sizeof name, PREFIX "%" PRIx64 "-%ld-%p-%u" SUFFIX, process_space(),
             (long)getpid(), owner, attempt);
    return bw_path_beside(arena, path, name);
}

static bool is_abandoned(int folder, const char *name)
{
    char space_text[17], process_text[10];
    int length = 0;
    if (sscanf(name, PREFIX "%16[0-9a-f]-%9[0-9]-0x%*[0-9a-f]-%*[0-9]" SUFFIX "%n", space_text,
               process_text, &length) != 2 ||
        name[length]) {
        return false;
    }
    const uint64_t space = strtoull(space_text, NULL, 16);
    if (space && space == process_space()) {
        return kill((pid_t)strtol(process_text, NULL, 10), 0) != 0 && errno == ESRCH;
    }
    /* Not the time of modification, which an earlier output keeps while it has a spare name. */
    struct stat facts;
    return fstatat(folder, name, &facts, AT_SYMLINK_NOFOLLOW) == 0 &&
           time(NULL) - facts.st_ctime > ABANDONED_SECONDS;
}

/* A folder of thousands of files is read only now and then, so that filling it stays linear. */
static bool is_due(const char *folder)
{
    struct stat facts;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    uint64_t chance = (uint64_t)now.tv_nsec;
    return stat(folder, &facts) == 0 &&
           bw_random_next(&chance) % (uint64_t)(facts.st_size / QUICK_FOLDER_BYTES + 1) == 0;
}

void bw_spare_sweep(const char *folder)
{
    DIR *listing = is_due(folder) ? opendir(folder) : NULL;
    if (!listing) {
        return;
    }
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        if (is_abandoned(dirfd(listing), entry->d_name)) {
            unlinkat(dirfd(listing), entry->d_name, 0);
        }
    }
    closedir(listing);
}
