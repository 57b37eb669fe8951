#include "src/report/page/draft.h"
#include "host/numbers.h"
#include "src/io/text.h"

#include <math.h>
#include <stdarg.h>

static void *noting_failure(bw_draft *draft, void *made)
{
    if (!made && draft->error.status == BW_OK) {
        (void)BW_FAIL_MEMORY(&draft->error);
    }
    return made;
}

void *bw_draft_allocate(bw_draft *draft, int64_t count, size_t size)
{
    return noting_failure(draft, bw_arena_zeroed(&draft->owned, count, size));
}

/* The bytes of a character here that XML forbids or a terminal would obey; else 0. */
static size_t control_length(const uint8_t *at)
{
    if (at[0] == 0xc2) {
        return at[1] < 0xa0 ? 2 : 0;
    }
    if (at[0] == 0xef) {
        return at[1] == 0xbf && at[2] >= 0xbe ? 3 : 0;
    }
    return at[0] < ' ' || at[0] == 0x7f;
}

const char *bw_draft_text(bw_draft *draft, const char *format, ...)
{
    char *text = NULL;
    va_list values;
    va_start(values, format);
    const int length = vasprintf(&text, format, values);
    va_end(values);
    text = length < 0 ? NULL : bw_arena_adopt(&draft->owned, text);
    text = noting_failure(draft, text ? (char *)bw_text_to_utf8(&draft->owned, text) : NULL);
    for (char *at = text; at && *at; at++) {
        memset(at, ' ', control_length((const uint8_t *)at));
    }
    return text ? text : "";
}

const char *bw_draft_join(bw_draft *draft, const char *list, const char *separator,
                          const char *item)
{
    return bw_draft_text(draft, "%s%s%s", list ? list : "", list ? separator : "", item);
}

const char *bw_draft_number(bw_draft *draft, double value)
{
    /* 9.996 is rounded to 10.0, which has one decimal fewer. */
    const double magnitude = value == 0 ? 2 : floor(log10(fabs(value) / 0.9995));
    return bw_draft_text(draft, "%.*f", (int)fmax(0, fmin(2 - magnitude, 9)), value);
}

const char *bw_draft_quantity(bw_draft *draft, double value, const char *unit)
{
    static const char *const prefixes[] = {"n", "µ", "m", "", "k", "M", "G", "T"};
    enum { NO_PREFIX = 3 };
    const int highest = strcmp(unit, "s") == 0 ? NO_PREFIX : BW_COUNT(prefixes) - 1;
    const double power = value == 0 ? 0 : floor(log10(fabs(value) / 0.9995) / 3);
    const int prefix = (int)fmax(0, fmin(NO_PREFIX + power, highest));
    return bw_draft_text(draft, "%s %s%s",
                         bw_draft_number(draft, value / pow(1000, prefix - NO_PREFIX)),
                         prefixes[prefix], unit);
}

bool bw_scroll_open(bw_draft *draft, bw_scroll *scroll)
{
    return noting_failure(draft, bw_scroll_begin(scroll) ? scroll : NULL) != NULL;
}

const char *bw_scroll_close(bw_draft *draft, bw_scroll *scroll)
{
    char *text = bw_arena_adopt(&draft->owned, bw_scroll_end(scroll));
    return noting_failure(draft, text) ? text : "";
}
