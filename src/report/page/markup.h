/* Text that stays text in each language of a report. It comes from bw_draft_text(), or is a
 * literal.
 */
#ifndef BW_REPORT_MARKUP_H
#define BW_REPORT_MARKUP_H

#include <stdio.h>

/* For HTML and SVG, between tags or in a quoted attribute. */
void bw_put_xml(FILE *stream, const char *text);

void bw_put_latex(FILE *stream, const char *text);

/* For the body of a data: address in a double-quoted attribute. */
void bw_put_address(FILE *stream, const char *text);

typedef struct bw_replacement {
    const char *from, *to;
} bw_replacement;

/* Writes the replacement of what starts here, from a list that ends with a zeroed entry, or else
 * one byte. Returns what follows. */
const char *bw_put_replaced(FILE *stream, const char *at, const bw_replacement *list);

#endif
