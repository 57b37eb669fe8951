#include "host/energy/sysfs.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Any other folder that can't be listed just has no sensors. */
static int is_starved(const char *folder, int cause)
{
    (void)folder;
    return cause == ENOMEM;
}

bw_status bw_sysfs_visit(bw_sensors *sensors, const char *pattern, bw_sysfs_visitor visit,
                         bw_error *error)
{
    /* Every character of the root is escaped, so that none is taken for a wildcard. */
    const size_t size = 2 * strlen(sensors->root) + strlen(pattern) + 2;
    char *whole = bw_arena_zeroed(&sensors->arena, (int64_t)size, 1), *end = whole;
    if (!whole) {
        return BW_FAIL_MEMORY(error);
    }
    for (const char *at = sensors->root; *at; at++) {
        end = stpcpy(end, strchr("*?[\\", *at) ? "\\" : "");
        *end++ = *at;
    }
    stpcpy(stpcpy(end, "/"), pattern);
    glob_t found = {0};
    const int outcome = glob(whole, GLOB_BRACE, is_starved, &found);
    bw_status status = outcome && outcome != GLOB_NOMATCH ? BW_FAIL_MEMORY(error) : BW_OK;
    for (size_t i = 0; status == BW_OK && i < found.gl_pathc; i++) {
        status = visit(sensors, found.gl_pathv[i], error);
    }
    globfree(&found);
    return status;
}

const char *bw_sysfs_path(bw_sensors *sensors, const char *folder, const char *name, int channel)
{
    const char *mark = strstr(name, "%d");
    const char *path = mark ? bw_arena_format(&sensors->arena, "%s/%.*s%d%s", folder,
                                              (int)(mark - name), name, channel, mark + 2)
                            : bw_arena_format(&sensors->arena, "%s/%s", folder, name);
    if (!path) {
        sensors->problem = "memory ran out while the sensors were being found";
    }
    return path ? path : "";
}

bool bw_sysfs_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

/* The file is opened anew each time, so that a sensor whose driver is reloaded comes back. */
bw_status bw_sysfs_text(const char *path, char text[BW_SYSFS_TEXT_SIZE], bw_error *error)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const ssize_t size = file < 0 ? -1 : read(file, text, BW_SYSFS_TEXT_SIZE - 1);
    if (size < 0 && (errno == EACCES || errno == EPERM)) {
        bw_error_set(error, BW_ERROR_FILE,
                     "%s: no permission to read it; run as root, or allow it with chmod a+r", path);
    } else if (size < 0) {
        bw_error_set_errno(error, path, "can't read it");
    }
    if (file >= 0) {
        close(file);
    }
    text[size < 0 ? 0 : size] = '\0';
    text[strcspn(text, "\r\n")] = '\0';
    return size < 0 ? BW_ERROR_FILE : BW_OK;
}

bw_status bw_sysfs_integer(const char *path, double *value, bw_error *error)
{
    char text[BW_SYSFS_TEXT_SIZE], *end = NULL;
    BW_TRY(bw_sysfs_text(path, text, error));
    errno = 0;
    *value = (double)strtoll(text, &end, 10);
    if (end == text || errno || end[strspn(end, " ")]) {
        return BW_FAIL(error, BW_ERROR_FORMAT, "%s: its reading is not a number", path);
    }
    return BW_OK;
}

bw_status bw_sysfs_read_watts(const bw_sensor *sensor, bw_reading *reading, bw_error *error)
{
    double first = 0, second = 1;
    BW_TRY(bw_sysfs_integer(sensor->files[0], &first, error));
    if (sensor->files[1]) {
        BW_TRY(bw_sysfs_integer(sensor->files[1], &second, error));
    }
    reading->watts = sensor->scale * first * second;
    /* A shunt's offset shows as a few milliamperes backwards on a rail that is switched off. */
    if (reading->watts < 0 && reading->watts > -0.5) {
        reading->watts = 0;
    }
    return BW_OK;
}
