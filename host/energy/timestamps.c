#include "host/energy/timestamps.h"

#include "host/numbers.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <time.h>

#define DAY 86400.0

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

/* Such as "Z", "UTC", "+01:00" or nothing, with nothing after it. */
static bool read_zone(const char *text, double *zone)
{
    const bool named = strncmp(text, "UTC", 3) == 0 || strncmp(text, "GMT", 3) == 0;
    *zone = named ? 0 : NAN;
    text += named ? 3 : 0;
    if (!*text) {
        return true;
    }
    struct tm parsed = {0};
    const char *end = strptime(text, "%z", &parsed);
    *zone = (double)parsed.tm_gmtoff;
    return end && !*end;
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

static double join(struct tm date, time_of_day clock, bool utc)
{
    date.tm_hour = clock.hour;
    date.tm_min = clock.minute;
    date.tm_sec = 0;
    date.tm_isdst = -1;
    const double zone = isnan(clock.zone) && utc ? 0 : clock.zone;
    return clock.second + (isnan(zone) ? (double)mktime(&date) : (double)timegm(&date) - zone);
}

bw_timestamp bw_timestamp_find(char *const *cells, int32_t count, double written, bool utc)
{
    struct tm date;
    time_of_day clock = {0}, tried;
    bool has_date = false, has_clock = false;
    for (int32_t i = 0; i < count; i++) {
        const double time = read_unix_time(cells[i]);
        if (!isnan(time)) {
            return (bw_timestamp){time, true};
        }
        const char *rest = read_date(cells[i], written, &date);
        has_date |= rest != NULL;
        /* One that follows the date beats an earlier one, which may be the time elapsed. */
        if ((has_date || !has_clock) && read_time_of_day(rest ? rest : cells[i], &tried)) {
            clock = tried;
            has_clock = true;
            if (has_date) {
                break;
            }
        }
    }
    if (!has_clock || has_date) {
        return (bw_timestamp){has_clock ? join(date, clock, utc) : NAN, has_date};
    }
    localtime_r(&(time_t){(time_t)written}, &date);
    const double time = join(date, clock, utc);
    return (bw_timestamp){time + DAY * round((written - time) / DAY), false};
}
