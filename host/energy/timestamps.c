#include "host/energy/timestamps.h"

#include "host/numbers.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <time.h>

#define DAY 86400.0
enum { HOUR = 3600, FARTHEST_ZONE = 14 };
/* A log whose newest row comes first goes back by less than this from one row to the next. */
#define LONGEST_STEP_BACK 600

typedef struct time_of_day {
    int hour, minute;
    double second;
    double zone; /* seconds east of Greenwich; NaN if it isn't given */
} time_of_day;

/* Digits with any fraction, after a point or a comma. Returns what follows. */
static const char *read_decimal(const char *text, double *value)
{
    char copy[40] = "", *end = NULL;
    memcpy(copy, text, (size_t)bw_min((int64_t)strspn(text, "0123456789.,eE+"), sizeof copy - 1));
    *strchrnul(copy, ',') = strchr(copy, ',') ? '.' : '\0';
    *value = strtod(copy, &end);
    return text + (end - copy);
}

/* In seconds, milliseconds, microseconds or nanoseconds, which its size tells apart. */
static double read_unix_time(const char *text)
{
    double time = 0;
    if (*read_decimal(text, &time)) {
        return NAN;
    }
    for (int i = 0; i < 3 && time >= 1e12; i++) {
        time /= 1e3;
    }
    return time >= 1e9 && time < 4e9 ? time : NAN;
}

/* Returns what follows, or NULL. */
static const char *read_date(const char *text, double written, struct tm *date)
{
    static const char *const forms[] = {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y",
                                        "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y",
                                        "%m/%d/%y", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y",
                                        "%d-%b-%y", "%d %b %Y", "%b %d, %Y"};
    const char *rest = NULL;
    double nearest = INFINITY;
    for (int32_t i = 0; i < BW_COUNT(forms); i++) {
        struct tm tried = {0};
        const char *end = strptime(text, forms[i], &tried);
        if (end && strchr(" T_,", *end) && tried.tm_year >= 100) {
            const double distance = fabs((double)timegm(&tried) - written);
            if (distance < nearest) {
                nearest = distance;
                *date = tried;
                rest = end + strspn(end, " T_,");
            }
        }
    }
    return rest;
}

/* Such as "+2", "-0500" or "+05:30", or else 0. Returns what follows. */
static const char *read_offset(const char *text, double *zone)
{
    *zone = 0;
    if ((*text != '+' && *text != '-') || !isdigit((unsigned char)text[1])) {
        return text;
    }
    char *end = NULL;
    const long number = strtol(text + 1, &end, 10);
    const bool packed = end - text > 3;
    const long hours = packed ? number / 100 : number;
    const long minutes = packed ? number % 100 : *end == ':' ? strtol(end + 1, &end, 10) : 0;
    if (hours > FARTHEST_ZONE || minutes < 0 || minutes > 59) {
        return text;
    }
    *zone = (*text == '-' ? -1 : 1) * (HOUR * (double)hours + 60 * (double)minutes);
    return end;
}

/* Such as "Z", "UTC", "+01:00" or nothing, with nothing after it. */
static bool read_zone(const char *text, double *zone)
{
    *zone = NAN;
    const bool named = strncmp(text, "UTC", 3) == 0 || strncmp(text, "GMT", 3) == 0;
    return !*text || !*read_offset(text + (named ? 3 : *text == 'Z'), zone);
}

void bw_log_clock_read_heading(bw_log_clock *log, char *const *cells, int32_t count)
{
    log->has_zone = false;
    for (int32_t i = 0; i < count && !log->has_zone; i++) {
        const char *name = strcasestr(cells[i], "utc");
        name = name ? name : strcasestr(cells[i], "gmt");
        if (name) {
            read_offset(name + 3 + strspn(name + 3, " "), &log->zone);
            log->zone_cell = i;
            log->has_zone = true;
        }
    }
}

static bool read_time_of_day(const char *text, time_of_day *clock)
{
    struct tm parsed = {0};
    text = strptime(text, "%H:%M:", &parsed);
    if (!text || !isdigit((unsigned char)*text)) {
        return false;
    }
    *clock = (time_of_day){parsed.tm_hour, parsed.tm_min, 0, NAN};
    text = read_decimal(text, &clock->second);
    text += strspn(text, " ");
    const bool afternoon = strncasecmp(text, "PM", 2) == 0;
    if (afternoon || strncasecmp(text, "AM", 2) == 0) {
        clock->hour = clock->hour % 12 + 12 * afternoon;
        text += 2 + strspn(text + 2, " ");
    }
    return clock->second < 61 && read_zone(text, &clock->zone);
}

static bool shows_hour(time_t time, int hour)
{
    struct tm local;
    return localtime_r(&time, &local) && local.tm_hour == hour;
}

/* An hour comes twice at the end of summer time, and only the order of the rows tells which. */
static double local_time(struct tm date, double previous)
{
    date.tm_isdst = -1;
    const time_t either = mktime(&date);
    const time_t first = either - (shows_hour(either - HOUR, date.tm_hour) ? HOUR : 0);
    const bool went_back = (double)first < previous - LONGEST_STEP_BACK;
    return (double)first + (went_back && shows_hour(first + HOUR, date.tm_hour) ? HOUR : 0);
}

static double join(const bw_log_clock *log, struct tm date, time_of_day clock)
{
    date.tm_hour = clock.hour;
    date.tm_min = clock.minute;
    date.tm_sec = 0;
    return clock.second + (isnan(clock.zone) ? local_time(date, log->previous)
                                             : (double)timegm(&date) - clock.zone);
}

/* The heading's zone is not that of a time which comes before the one that it heads. */
static bool has_headings_zone(const bw_log_clock *log, char *const *cells, int32_t count,
                              int32_t cell)
{
    return log->has_zone && (cell >= log->zone_cell || log->zone_cell >= count ||
                             !strchr(cells[log->zone_cell], ':'));
}

bw_timestamp bw_timestamp_find(const bw_log_clock *log, char *const *cells, int32_t count)
{
    struct tm date;
    time_of_day clock = {0}, tried;
    bool has_date = false, has_clock = false;
    for (int32_t i = 0; i < count; i++) {
        const double time = read_unix_time(cells[i]);
        if (!isnan(time)) {
            return (bw_timestamp){time, true};
        }
        const char *rest = read_date(cells[i], log->written, &date);
        has_date |= rest != NULL;
        /* One that follows the date beats an earlier one, which may be the time elapsed. */
        if ((has_date || !has_clock) && read_time_of_day(rest ? rest : cells[i], &tried)) {
            clock = tried;
            if (isnan(clock.zone) && has_headings_zone(log, cells, count, i)) {
                clock.zone = log->zone;
            }
            has_clock = true;
            if (has_date) {
                break;
            }
        }
    }
    if (has_clock && !has_date) {
        localtime_r(&(time_t){(time_t)log->written}, &date);
        date.tm_mday += (int)round((log->written - join(log, date, clock)) / DAY);
    }
    return (bw_timestamp){has_clock ? join(log, date, clock) : NAN, has_date};
}
