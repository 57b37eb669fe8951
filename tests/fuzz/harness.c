#include "tests/fuzz/harness.h"

#include "host/arena.h"

#include <dirent.h>
#include <unistd.h>

enum { MOST_OPTIONS = 16, FIXED_ALLOWANCE = 1 << 20 };

size_t allowance = SIZE_MAX;

static bw_arena *arena;
static const char *options[MOST_OPTIONS + 1];

/* A block of its own, so that a sanitizer sees any read past it. */
static char *copy_of(const char *bytes, size_t size)
{
    char *copy = bw_arena_zeroed(&arena, (int64_t)size + 1, 1);
    assert_non_null(copy);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

/* Takes what precedes `mark`, or all, off `rest`. */
static part take(part *rest, const char *mark)
{
    if (!rest->bytes) {
        return *rest;
    }
    const char *end = memmem(rest->bytes, rest->size, mark, strlen(mark));
    const size_t size = end ? (size_t)(end - rest->bytes) : rest->size;
    const part taken = {copy_of(rest->bytes, size), size};
    *rest = end ? (part){end + strlen(mark), rest->size - size - strlen(mark)} : (part){NULL, 0};
    return taken;
}

static void empty_folder(void)
{
    DIR *folder = opendir(".");
    assert_non_null(folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        assert_true(entry->d_type == DT_DIR || *entry->d_name != '.'); /* a temporary file */
        unlink(entry->d_name);
    }
    if (folder) {
        closedir(folder);
    }
}

bool try_input(const uint8_t *bytes, size_t size)
{
    part rest = {(const char *)bytes, size}, line = take(&rest, "\n"), parts[MOST_PARTS];
    for (int i = 0; i < MOST_OPTIONS; i++) {
        options[i] = take(&line, " ").bytes;
    }
    for (int i = 0; i < MOST_PARTS; i++) {
        parts[i] = take(&rest, PART_MARK);
    }
    allowance = FIXED_ALLOWANCE;
    const bool sound = parts[0].bytes && try_parts(parts);
    allowance = SIZE_MAX;
    empty_folder();
    bw_arena_release(&arena);
    return sound;
}

const char *option(const char *name)
{
    for (const char *const *word = options; *word; word++) {
        const size_t length = strcspn(*word, "=");
        if (**word == *name && length == strlen(name) && memcmp(*word, name, length) == 0) {
            return *word + length + ((*word)[length] == '=');
        }
    }
    return NULL;
}

int32_t option_number(const char *name, int32_t most)
{
    const char *text = option(name);
    return text ? (int32_t)(strtoul(text, NULL, 10) % ((unsigned long)most + 1)) : 0;
}

bool read_as(const char *kind)
{
    const char *given = option("as");
    return given && strcmp(given, kind) == 0;
}

void put_file(const char *path, part contents)
{
    write_bytes(path, contents.size ? contents.bytes : "", contents.size);
    allowance += expansion * contents.size;
}

void put_headed_file(const char *path, part head, part body, size_t size)
{
    size = size ? size : body.size;
    char *bytes = bw_arena_zeroed(&arena, (int64_t)(head.size + size), 1);
    assert_non_null(bytes);
    if (bytes) {
        char *end = mempcpy(bytes, head.bytes, head.size);
        for (size_t done = 0; body.size && done < size; done += body.size) {
            memcpy(end + done, body.bytes, body.size < size - done ? body.size : size - done);
        }
        put_file(path, (part){bytes, head.size + size});
    }
}

bool accepted(bw_status status)
{
    if (status == BW_OK) {
        return true;
    }
    const bool names_file = strstr(fault.message, "sample.") != NULL;
    const bool is_fair = status == BW_ERROR_ARGUMENT ? strncmp(fault.message, "sample.", 7) != 0
                         : status == BW_ERROR_MEMORY ? names_file && option("memory")
                                                     : names_file && status < BW_ERROR_MEMORY;
    if (fault.status != status || !is_fair || strpbrk(fault.message, "\r\n\x1b")) {
        fail_msg("status %d with \"%s\"", status, fault.message);
    }
    fault.status = BW_OK;
    return false;
}
