/* A script for gnuplot, and the SVG that it draws.
 *
 * gnuplot runs what stands between backticks, and reads markup in strings. So no text ever goes to
 * it: a script has only numbers and tickets, and each ticket is exchanged for its text in the SVG.
 */
#ifndef BW_REPORT_GNUPLOT_H
#define BW_REPORT_GNUPLOT_H

#include "src/report/page/draft.h"

/* A font's name that becomes bold Helvetica, which gnuplot offers only with its markup. */
#define BW_BOLD_FACE "Heading"

typedef struct bw_ticket {
    struct bw_ticket *next;
    int32_t number;
    const char *text;
} bw_ticket;

typedef struct bw_script {
    bw_draft *draft;
    bw_scroll commands;
    bw_ticket *first, *last;
} bw_script;

/* The size is in pixels. Unless this fails, bw_script_run() must follow. */
bool bw_script_begin(bw_script *script, bw_draft *draft, double width, double height);

/* Writes a string constant that stands for `text`. */
void bw_script_put_text(bw_script *script, const char *text);

/* The <svg> element, whose identifiers start with `name` so that a page can hold several; "" after
 * a failure. */
const char *bw_script_run(bw_script *script, const char *program, const char *name,
                          const char *title);

#endif
