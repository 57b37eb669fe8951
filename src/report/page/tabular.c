#include "src/report/page/tabular.h"
#include "src/io/table.h"
#include "src/report/page/markup.h"

#include <inttypes.h>
#include <math.h>

#define DASH "–"

enum { LONGEST_UNBROKEN = 24 };

static void add_cell(bw_tabular *table, const char *text, double value, bool is_number)
{
    bw_tabular_cell *cell = bw_draft_allocate(table->draft, 1, sizeof *cell);
    if (cell) {
        *cell = (bw_tabular_cell){NULL, text ? text : DASH, value, is_number};
        BW_APPEND(*table, cell);
        table->count++;
    }
}

bw_tabular bw_tabular_begin(bw_draft *draft, int32_t key_columns, const char *headings)
{
    bw_tabular table = {.draft = draft, .key_columns = key_columns};
    for (const char *at = headings; *at; at += *at == '|') {
        const int length = (int)strcspn(at, "|");
        bw_tabular_text(&table, bw_draft_text(draft, "%.*s", length, at));
        table.columns++;
        at += length;
    }
    return table;
}

void bw_tabular_text(bw_tabular *table, const char *text)
{
    add_cell(table, text && *text ? bw_draft_text(table->draft, "%s", text) : NULL, NAN, false);
}

void bw_tabular_number(bw_tabular *table, double value, const char *missing)
{
    add_cell(table, isfinite(value) ? bw_draft_number(table->draft, value) : missing, value, true);
}

void bw_tabular_count(bw_tabular *table, int64_t count)
{
    add_cell(table, bw_draft_text(table->draft, "%" PRId64, count), (double)count, true);
}

static bool has_numbers(const bw_tabular *table, int32_t column)
{
    const bw_tabular_cell *cell = table->first;
    for (int32_t i = 0; cell && i < table->columns + column; i++) {
        cell = cell->next;
    }
    return cell && cell->is_number;
}

/* Returns the next row. */
static const bw_tabular_cell *put_html_row(FILE *stream, const bw_tabular *table,
                                           const bw_tabular_cell *cell,
                                           const bw_tabular_cell *above)
{
    const bool is_head = cell == table->first;
    const bool starts_group = above && table->key_columns && strcmp(above->text, cell->text) != 0;
    fputs(starts_group ? "<tr class=\"group\">" : "<tr>", stream);
    for (int32_t column = 0; column < table->columns; column++, cell = cell->next) {
        const bool repeats =
            above && column < table->key_columns && !strcmp(above->text, cell->text);
        above = repeats ? above->next : NULL;
        fprintf(stream, "<%s%s>", is_head ? "th" : "td",
                has_numbers(table, column)               ? " class=\"number\""
                : strlen(cell->text) <= LONGEST_UNBROKEN ? " class=\"short\""
                                                         : "");
        bw_put_xml(stream, repeats ? "" : cell->text);
        fputs(is_head ? "</th>" : "</td>", stream);
    }
    fputs("</tr>\n", stream);
    return cell;
}

void bw_tabular_put_html(FILE *stream, const bw_tabular *table)
{
    fputs("<table><thead>", stream);
    const bw_tabular_cell *row = put_html_row(stream, table, table->first, NULL), *above = NULL;
    fputs("</thead><tbody>\n", stream);
    while (row) {
        const bw_tabular_cell *next = put_html_row(stream, table, row, above);
        above = row;
        row = next;
    }
    fputs("</tbody></table>", stream);
}

void bw_tabular_put_csv(FILE *stream, const bw_tabular *table)
{
    int32_t written = 0;
    for (const bw_tabular_cell *cell = table->first; cell; cell = cell->next) {
        const bool ends_row = ++written % table->columns == 0;
        char number[32] = "";
        if (isfinite(cell->value)) {
            snprintf(number, sizeof number, cell->value == floor(cell->value) ? "%.15g" : "%.6g",
                     cell->value);
        }
        if (cell->is_number || strcmp(cell->text, DASH) == 0) {
            bw_table_put(stream, number, ends_row);
        } else {
            bw_table_put_text(stream, cell->text, ends_row);
        }
    }
}

void bw_tabular_put_latex(FILE *stream, const bw_tabular *table)
{
    fputs("% Needs \\usepackage{booktabs}\n\\begin{tabular}{", stream);
    for (int32_t column = 0; column < table->columns; column++) {
        fputc(has_numbers(table, column) ? 'r' : 'l', stream);
    }
    fputs("}\n\\toprule\n", stream);
    int32_t written = 0;
    for (const bw_tabular_cell *cell = table->first; cell; cell = cell->next) {
        bw_put_latex(stream, cell->text);
        fputs(++written % table->columns ? " & " : " \\\\\n", stream);
        fputs(written == table->columns ? "\\midrule\n" : "", stream);
    }
    fputs("\\bottomrule\n\\end{tabular}\n", stream);
}
