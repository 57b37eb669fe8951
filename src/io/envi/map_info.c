#include "src/io/envi/map_info.h"

#include "src/io/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBERS = 6 };

#define DEGREE (M_PI / 180)

/* What follows the name and the numbers, from its comma on. */
static const char *details_of(const char *map_info)
{
    const char *at = map_info + strcspn(map_info, ",");
    for (int i = 0; i < NUMBERS && *at; i++) {
        at += 1 + strcspn(at + 1, ",");
    }
    return at;
}

/* The value of a detail such as "units=Meters", or "". */
static const char *detail(const char *map_info, const char *key)
{
    const char *at = strcasestr(details_of(map_info), key);
    return at ? at + strlen(key) + strspn(at + strlen(key), " =") : "";
}

static double units_per_degree(const char *map_info)
{
    const char *units = detail(map_info, "units");
    return strncasecmp(units, "sec", 3) == 0 ? 3600 : strncasecmp(units, "min", 3) == 0 ? 60 : 1;
}

bool bw_map_info_parse(const char *map_info, double transform[6])
{
    double numbers[NUMBERS];
    const char *at = map_info + strcspn(map_info, ",");
    for (int i = 0; i < NUMBERS; i++) {
        if (*at != ',') {
            return false;
        }
        char *end = NULL;
        numbers[i] = strtod(at + 1, &end);
        if (!isfinite(numbers[i]) || end == at + 1) {
            return false;
        }
        at = end + strspn(end, BW_BLANKS);
    }
    const double unit = units_per_degree(map_info);
    const double width = numbers[4] / unit, height = numbers[5] / unit;
    const double degrees = strtod(detail(map_info, "rotation"), NULL);
    /* GDAL writes an image whose rows run northwards as a half turn. */
    const bool flipped = fabs(degrees) == 180;
    const double cosine = flipped ? 1 : cos(degrees * DEGREE);
    const double sine = flipped ? 0 : sin(degrees * DEGREE);
    transform[0] = numbers[2] / unit - (numbers[0] - 1) * width;
    transform[1] = cosine * width;
    transform[2] = sine * width;
    transform[3] = numbers[3] / unit + (numbers[1] - 1) * height;
    transform[4] = sine * height;
    transform[5] = flipped ? height : -cosine * height;
    return isfinite(degrees) && isfinite(transform[0]) && isfinite(transform[3]);
}

/* To a billionth of a pixel for each pixel, which is far above the rounding of a rotation. */
static bool describes(const char *map_info, const double transform[6])
{
    double parsed[6];
    bool agrees = bw_map_info_parse(map_info, parsed);
    const double pixel = fmax(hypot(transform[1], transform[2]), hypot(transform[4], transform[5]));
    for (int i = 0; agrees && i < 6; i++) {
        agrees = fabs(parsed[i] - transform[i]) <= 1e-9 * pixel + 1e-15 * fabs(transform[i]);
    }
    return agrees;
}

static char *compose(const char *pattern, const double transform[6], bw_arena **arena)
{
    const bool turned = transform[2] != 0 || transform[4] != 0;
    const double angle = turned ? atan2(transform[2], transform[1]) : 0;
    const double width = turned ? hypot(transform[1], transform[2]) : transform[1];
    const double height = transform[4] * sin(angle) - transform[5] * cos(angle);
    const double unit = units_per_degree(pattern);

    const char *details = details_of(pattern), *end = details + strlen(details);
    const char *cut = strcasestr(details, "rotation");
    const char *rest = cut ? cut + strcspn(cut, ",") : end;
    cut = cut ? memrchr(details, ',', (size_t)(cut - details)) : end;
    return bw_arena_format(
        arena, "%.*s, 1, 1, %s, %s, %s, %s%.*s%s%s%s", (int)strcspn(pattern, ","), pattern,
        bw_text_from_number(transform[0] * unit).text,
        bw_text_from_number(transform[3] * unit).text, bw_text_from_number(width * unit).text,
        bw_text_from_number(height * unit).text, (int)(cut - details), details, rest,
        turned ? ", rotation=" : "", turned ? bw_text_from_number(angle / DEGREE).text : "");
}

bw_status bw_map_info_of(const bw_georeference *place, bw_arena **arena, const char **map_info,
                         bw_error *error)
{
    *map_info = place->map_info;
    if (!place->has_transform || (*map_info && describes(*map_info, place->transform))) {
        return BW_OK;
    }
    const char *text = compose(*map_info ? *map_info : "Arbitrary", place->transform, arena);
    if (!text) {
        return BW_FAIL_MEMORY(error);
    }
    *map_info = describes(text, place->transform) ? text : NULL;
    return BW_OK;
}
