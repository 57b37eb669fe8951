#include "host/energy/meter.h"

#include "host/energy/meter_rows.h"
#include "host/energy/sampler.h"
#include "host/numbers.h"
#include "host/text.h"
#include "host/timing.h"

#include <errno.h>
#include <sys/stat.h>
#include <time.h>

enum { PERIOD_STEPS = 63, STDIO_BLOCK = 4096 };

/* Times of day that go back by this much belong to the next day. */
#define NEW_DAY_SECONDS (11 * 3600)
#define LONGEST_WAIT 10.0

struct bw_meter {
    bw_sensors *sensors;
    bw_sensor *sensor;
    const char *path;
    bw_meter_layout layout;
    struct stat seen;
    off_t offset; /* of the first line that hasn't ended */
    bool explained;
};

typedef struct row_list {
    bw_meter_row *rows;
    int64_t count, room;
} row_list;

static bool append(row_list *list, bw_meter_row row)
{
    if (list->count && !row.stamp.has_date &&
        row.stamp.time < list->rows[list->count - 1].stamp.time - NEW_DAY_SECONDS) {
        list->count = 0;
    }
    if (list->count == list->room && !BW_LIST_GROW(list->rows, list->room)) {
        return false;
    }
    list->rows[list->count++] = row;
    return true;
}

static bw_status read_rows(bw_meter *meter, FILE *file, row_list *list, bw_error *error)
{
    char *text = NULL, *rest = NULL;
    size_t room = 0;
    bw_status status = BW_OK;
    ssize_t size = 0;
    while (status == BW_OK && (size = getline(&text, &room, file)) > 0) {
        const bool ended = text[size - 1] == '\n';
        /* A buffered writer stops in the middle of a number, at the end of a block. */
        if (!ended && (meter->offset + size) % STDIO_BLOCK == 0) {
            break;
        }
        if (meter->offset == 0 && strlen(text) < (size_t)size) {
            status = BW_FAIL(error, BW_ERROR_FORMAT, "%s: it is not text in UTF-8; save it as CSV",
                             meter->path);
        }
        meter->offset += ended ? size : 0;
        for (char *line = strtok_r(text, "\r\n", &rest); line && status == BW_OK;
             line = strtok_r(NULL, "\r\n", &rest)) {
            bw_meter_row row;
            if (bw_meter_read_line(&meter->layout, line, &row) && !append(list, row)) {
                status = BW_FAIL_MEMORY(error);
            }
        }
    }
    const bool starved = size < 0 && !feof(file) && errno == ENOMEM;
    free(text);
    return starved ? BW_FAIL_MEMORY(error) : status;
}

static int compare_rows(const void *left, const void *right)
{
    return bw_compare_doubles(&((const bw_meter_row *)left)->stamp.time,
                              &((const bw_meter_row *)right)->stamp.time);
}

/* Sorts the rows, and gives those of one time their mean: some meters log faster than they stamp.
 */
static void merge_rows(row_list *list)
{
    qsort(list->rows, (size_t)list->count, sizeof *list->rows, compare_rows);
    int64_t kept = 0;
    for (int64_t first = 0, next = 0; first < list->count; first = next) {
        double sum = 0;
        while (next < list->count && compare_rows(&list->rows[first], &list->rows[next]) == 0) {
            sum += list->rows[next++].watts;
        }
        list->rows[kept++] = (bw_meter_row){list->rows[first].stamp, sum / (double)(next - first)};
    }
    list->count = kept;
}

/* The median of the latest steps, among the new rows and the readings before them. */
static void find_period(bw_sensor *sensor, const row_list *list)
{
    const bw_history *history = &sensor->history;
    double steps[PERIOD_STEPS], later = NAN;
    int64_t count = 0;
    for (int64_t i = list->count - 1; i >= -history->count && count < PERIOD_STEPS; i--) {
        const double time =
            i >= 0 ? list->rows[i].stamp.time : history->points[history->count + i].time;
        steps[count] = later - time;
        count += time < later;
        later = fmin(later, time);
    }
    bw_sort_doubles(steps, count);
    sensor->period = count ? steps[(count - 1) / 2] : sensor->period;
}

static bw_status read_news(bw_meter *meter, bw_error *error)
{
    struct stat facts;
    if (stat(meter->path, &facts) != 0) {
        return BW_FAIL_ERRNO(error, meter->path, "can't open the meter's log");
    }
    if (!S_ISREG(facts.st_mode)) {
        return BW_FAIL(error, BW_ERROR_FILE, "%s: a meter's log must be an ordinary file",
                       meter->path);
    }
    if (facts.st_ino != meter->seen.st_ino || facts.st_size < meter->seen.st_size) {
        meter->offset = 0; /* it was begun anew */
        meter->layout.has_rows = false;
    } else if (facts.st_size == meter->seen.st_size) {
        return BW_OK;
    }
    meter->seen = facts;
    meter->layout.clock.written = (double)facts.st_mtime;
    FILE *file = fopen(meter->path, "re");
    if (!file) {
        return BW_FAIL_ERRNO(error, meter->path, "can't open the meter's log");
    }
    row_list list = {0};
    const locale_t locale = bw_locale_enter();
    const bw_status status =
        fseeko(file, meter->offset, SEEK_SET) == 0 ? read_rows(meter, file, &list, error) : BW_OK;
    bw_locale_leave(locale);
    fclose(file);
    if (meter->layout.interleaved) {
        free(list.rows);
        return BW_FAIL(error, BW_ERROR_FORMAT,
                       "%s: column %d shows that its rows are of several channels or devices; log "
                       "one, or their sum",
                       meter->path, meter->layout.source_place);
    }
    if (list.count) {
        merge_rows(&list);
        find_period(meter->sensor, &list);
    }
    for (int64_t i = 0; i < list.count; i++) {
        bw_sensor_record(meter->sensors, meter->sensor, list.rows[i].stamp.time,
                         (bw_reading){list.rows[i].watts, NAN});
    }
    free(list.rows);
    if (status == BW_OK && !meter->sensor->history.count && *meter->layout.problem) {
        return BW_FAIL(error, BW_ERROR_FORMAT, "%s: %s", meter->path, meter->layout.problem);
    }
    return status;
}

bw_status bw_meter_open(bw_sensors *sensors, const char *path, const char *column, bw_meter **meter,
                        bw_error *error)
{
    bw_error gap;
    bw_error_set(&gap, BW_ERROR_DATA,
                 "%s: it has no readings for some of that time; check that the meter is logging, "
                 "and that its clock and time zone are this machine's",
                 path);
    const bw_sensor sensor = {.name = "meter",
                              .source = "meter",
                              .scope = BW_SCOPE_METER,
                              .period = 1,
                              .last_fault = bw_arena_format(&sensors->arena, "%s", gap.message)};
    bw_meter *made = bw_arena_zeroed(&sensors->arena, 1, sizeof *made);
    if (!made || !sensor.last_fault || !bw_arena_keep_text(&sensors->arena, path, &made->path) ||
        !bw_arena_keep_text(&sensors->arena, column, &made->layout.wanted)) {
        return BW_FAIL_MEMORY(error);
    }
    made->sensors = sensors;
    made->sensor = &sensors->sensors[sensors->count];
    BW_TRY(bw_sensors_add(sensors, &sensor, error));
    *meter = made;
    return read_news(made, error);
}

void bw_meter_follow(bw_meter *meter)
{
    bw_error error;
    if (meter && read_news(meter, &error) != BW_OK && !meter->explained) {
        meter->explained = true;
        meter->sensor->last_fault = NULL;
        bw_sensor_fail(meter->sensors, meter->sensor, error.message);
    }
}

void bw_meter_await(bw_energy *energy, double time)
{
    if (!energy->meter) {
        return;
    }
    const bw_sensor *sensor = energy->meter->sensor;
    const double grace = fmin(2 * sensor->period + 1, LONGEST_WAIT);
    const double deadline = bw_now() + fmin(time - bw_energy_now(energy), 0) + grace;
    bw_meter_follow(energy->meter);
    while (bw_history_rank(&sensor->history, time) == sensor->history.count &&
           bw_now() < deadline) {
        pthread_mutex_unlock(&energy->lock);
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
        pthread_mutex_lock(&energy->lock);
        bw_meter_follow(energy->meter);
    }
}
