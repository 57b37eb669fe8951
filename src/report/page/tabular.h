/* A table of a report, which is written as HTML, CSV and LaTeX. */
#ifndef BW_REPORT_TABULAR_H
#define BW_REPORT_TABULAR_H

#include "src/report/page/draft.h"

typedef struct bw_tabular_cell {
    struct bw_tabular_cell *next;
    const char *text;
    double value; /* what CSV gets in place of the rounded text; NaN leaves its cell empty */
    bool is_number;
} bw_tabular_cell;

/* Filled a cell at a time, row by row. The first row has the headings. */
typedef struct bw_tabular {
    bw_draft *draft;
    int32_t columns, count;
    /* So many columns say what a row is about. On the page they aren't repeated from the last. */
    int32_t key_columns;
    bw_tabular_cell *first, *last;
} bw_tabular;

/* `headings` are separated by '|'. */
bw_tabular bw_tabular_begin(bw_draft *draft, int32_t key_columns, const char *headings);

/* NULL is a dash. */
void bw_tabular_text(bw_tabular *table, const char *text);

/* A value that isn't finite is shown as `missing`, or as a dash if that is NULL. */
void bw_tabular_number(bw_tabular *table, double value, const char *missing);
void bw_tabular_count(bw_tabular *table, int64_t count);

static inline bool bw_tabular_is_empty(const bw_tabular *table)
{
    return table->count <= table->columns;
}

void bw_tabular_put_html(FILE *stream, const bw_tabular *table);
void bw_tabular_put_csv(FILE *stream, const bw_tabular *table);

/* A tabular with booktabs' rules. */
void bw_tabular_put_latex(FILE *stream, const bw_tabular *table);

#endif
