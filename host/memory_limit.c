#include "host/memory_limit.h"

#include "host/numbers.h"

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The number at a position in the first line of a file; 0 if there is none. */
static int64_t number_in(const char *path, int position)
{
    char line[128] = "", *next = line;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return 0;
    }
    const bool has_text = read(descriptor, line, sizeof line - 1) > 0;
    close(descriptor);
    int64_t number = 0;
    for (int i = 0; has_text && i <= position; i++) {
        number = strtoll(next, &next, 10);
    }
    return number;
}

/* Containers and Slurm put their limits on the process's control group, or on one above it. `mark`
 * comes before the group's path in its line. */
static int64_t within_control_groups(int64_t memory, const char *mark, const char *root,
                                     const char *name)
{
    char line[PATH_MAX], path[PATH_MAX + 64], *group = NULL;
    FILE *file = fopen("/proc/self/cgroup", "re");
    while (file && !group && fgets(line, sizeof line, file)) {
        group = strstr(line, mark);
    }
    if (file) {
        fclose(file);
    }
    for (char *end = group ? strchr(group, '\n') : NULL; end; end = strrchr(group, '/')) {
        *end = '\0';
        snprintf(path, sizeof path, "%s%s/%s", root, group + strlen(mark), name);
        const int64_t most = number_in(path, 0);
        memory = most > 0 ? bw_min(memory, most) : memory;
    }
    return memory;
}

int64_t bw_memory_limit(int64_t given)
{
    if (given) {
        return given;
    }
    int64_t memory = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    memory = within_control_groups(memory, "0::", "/sys/fs/cgroup", "memory.max");
    /* Jetsons and many clusters have the first version of them. */
    memory =
        within_control_groups(memory, ":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes");
    return memory / 4 * 3;
}

int64_t bw_resident_file_bytes(void)
{
    return number_in("/proc/self/statm", 2) * sysconf(_SC_PAGESIZE);
}
