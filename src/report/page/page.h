/* The HTML page of a report, written from top to bottom, and the files of its figures and tables.
 * What is passed here is a literal or from bw_draft_text(), and is never taken for markup. */
#ifndef BW_REPORT_PAGE_H
#define BW_REPORT_PAGE_H

#include "src/report/page/figure.h"
#include "src/report/page/tabular.h"

#include <bandwise/bench_report.h>

typedef struct bw_page {
    bw_draft *draft;
    const char *gnuplot;
    bw_scroll body, contents;
    int32_t sections, figures, tables;
    bw_report_export *exports;
    int32_t export_count, export_room;
} bw_page;

/* Unless this fails, bw_page_finish() must follow. */
bool bw_page_begin(bw_page *page, bw_draft *draft, const char *gnuplot);

void bw_page_heading(bw_page *page, const char *text);
void bw_page_paragraph(bw_page *page, const char *text);

/* A paragraph that stands out. */
void bw_page_warning(bw_page *page, const char *text);

/* `name` is made into a file name that no other has. An empty table is left out. */
void bw_page_table(bw_page *page, const char *name, const bw_tabular *table, const char *caption);

/* The figure's numbers are folded away under it. A figure with no panels is left out. */
void bw_page_figure(bw_page *page, const char *name, bw_figure *figure, const bw_tabular *numbers,
                    const char *caption);

/* The whole page; "" after a failure. */
const char *bw_page_finish(bw_page *page, const char *title, const char *subtitle);

#endif
