#include "stamp.h"

#include "hash.h"

#include <bandwise/files.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>

static bool is_incidental(const cli_option *option)
{
    static const char *const names[] = {"device",  "list",   "memory",  "page-locked",
                                        "quiet",   "repeat", "report",  "skip-done",
                                        "threads", "tuning", "untuned", "variant"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (strcmp(option->name, names[i]) == 0) {
            return true;
        }
    }
    return false;
}

static uint64_t hash_value(uint64_t hash, option_kind kind, const void *field)
{
    switch (kind) {
    case OPTION_TEXT: return hash_text(hash, *(const char *const *)field);
    case OPTION_LIST: return hash_text(hash, ((const option_list *)field)->text);
    case OPTION_FLAG: return hash_bytes(hash, field, sizeof(bool));
    case OPTION_SHAPE: return hash_bytes(hash, field, sizeof(bw_image_shape));
    case OPTION_CHOICE:
    case OPTION_INTEGER: return hash_bytes(hash, field, sizeof(int32_t));
    case OPTION_UNSIGNED:
    case OPTION_NUMBER:
    case OPTION_BYTES: return hash_bytes(hash, field, sizeof(int64_t));
    }
    return hash;
}

uint64_t stamp_of_options(const option_group *groups)
{
    uint64_t stamp = hash_text(EMPTY_HASH, bw_version());
    for (const option_group *group = groups; group->options; group++) {
        for (const cli_option *option = group->options; option->name; option++) {
            if (!is_incidental(option)) {
                stamp = hash_value(stamp, option->kind, (char *)group->settings + option->offset);
            }
        }
    }
    return stamp;
}

uint64_t stamp_with_input(uint64_t stamp, const char *path)
{
    char resolved[PATH_MAX];
    struct stat facts;
    if (!path || !realpath(path, resolved) || stat(resolved, &facts) != 0) {
        return hash_text(stamp, path);
    }
    stamp = hash_bytes(hash_text(stamp, resolved), &facts.st_size, sizeof facts.st_size);
    return hash_bytes(stamp, &facts.st_mtim, sizeof facts.st_mtim);
}

void stamp_write(const char *path, uint64_t stamp)
{
    setxattr(path, BW_STAMP_ATTRIBUTE, &stamp, sizeof stamp, 0);
}

stamp_verdict stamp_compare(const char *path, uint64_t stamp)
{
    uint64_t found = 0;
    if (getxattr(path, BW_STAMP_ATTRIBUTE, &found, sizeof found) < 0 && errno == ENOTSUP) {
        return STAMP_UNKNOWN;
    }
    return found == stamp ? STAMP_SAME : STAMP_OTHER;
}
