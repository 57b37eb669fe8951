/* Memory and text for a report in the making.
 *
 * The first failure is kept and every later call does nothing harmful, so the code that lays out a
 * section reads straight through, and the draft is checked once at the end. */
#ifndef BW_REPORT_DRAFT_H
#define BW_REPORT_DRAFT_H

#include "host/arena.h"
#include "host/scroll.h"
#include "host/text.h"

typedef struct bw_draft {
    bw_arena *owned;
    bw_error error; /* its status is BW_OK until something fails */
} bw_draft;

/* Zeroed, or NULL after a failure. */
void *bw_draft_allocate(bw_draft *draft, int64_t count, size_t size);

/* One line of valid UTF-8 without control characters, whatever went in; "" after a failure. */
const char *bw_draft_text(bw_draft *draft, const char *format, ...) BW_PRINTF(2, 3);

/* `list`, which may be NULL, with one more item. */
const char *bw_draft_join(bw_draft *draft, const char *list, const char *separator,
                          const char *item);

/* Three significant digits or a whole number, and no exponent. */
const char *bw_draft_number(bw_draft *draft, double value);

/* With the SI prefix that suits it, such as "12.3 ms" for 0.0123 and "s". */
const char *bw_draft_quantity(bw_draft *draft, double value, const char *unit);

bool bw_scroll_open(bw_draft *draft, bw_scroll *scroll);

/* The text, which the draft then owns; "" after a failure. */
const char *bw_scroll_close(bw_draft *draft, bw_scroll *scroll);

/* Adds `item` to a list that has `first` and `last`, and whose items have `next`. */
#define BW_APPEND(list, item)                                                                      \
    (*((list).last ? &(list).last->next : &(list).first) = (item), (list).last = (item))

#endif
