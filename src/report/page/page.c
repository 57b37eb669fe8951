#include "src/report/page/page.h"
#include "src/report/page/markup.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_NAME = 60 };

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<style>\n"
    "body{max-width:880px;margin:40px auto;padding:0 20px;background:#fff;color:#222;"
    "font:15px/1.5 Helvetica,Arial,sans-serif}\n"
    "h1{margin:0;font-size:28px;line-height:1.2;overflow-wrap:anywhere}\n"
    "h2{margin:40px 0 10px;padding-top:12px;border-top:1px solid #ccc;font-size:20px;"
    "break-after:avoid}\n"
    "p{margin:8px 0;overflow-wrap:anywhere}h2+p{break-after:avoid}\n"
    "header p{color:#555}\n"
    "a{color:#0060a0;text-decoration:none}a:hover{text-decoration:underline}\n"
    "nav{font-size:14px}nav a{display:inline-block;margin-right:16px}\n"
    ".warning{padding:6px 12px;border-left:4px solid #d55e00;background:#fdf3ea}\n"
    "figure{margin:20px 0 4px}figure.chart{break-inside:avoid}\n"
    "svg{display:block;width:100%;height:auto}\n"
    "figcaption{margin:6px 0;font-size:14px;color:#444;overflow-wrap:anywhere}\n"
    "figcaption{break-inside:avoid}figcaption:first-child{break-after:avoid}\n"
    "a[download]{margin-left:8px;font-size:12px}\n"
    "summary{font-size:13px;color:#555;cursor:pointer}\n"
    ".wide{overflow-x:auto}\n"
    "table{width:100%;border-collapse:collapse;font-size:13px;line-height:1.35;"
    "border-top:1.5px solid #222;border-bottom:1.5px solid #222}\n"
    "th,td{padding:3px 7px;text-align:left;vertical-align:top}\n"
    "th{border-bottom:1px solid #222;vertical-align:bottom}\n"
    "tr{break-inside:avoid}tr.group td{border-top:1px solid #ddd}\n"
    ".number{text-align:right;font-variant-numeric:tabular-nums}"
    "td.number,td.short{white-space:nowrap}.number+:not(.number){padding-left:16px}\n"
    "@page{margin:16mm}\n"
    "@media print{body{margin:0;padding:0;font-size:10pt}figcaption{font-size:9pt}"
    "table{font-size:7.5pt}th,td{padding:2px 4px}svg{max-height:205mm}.wide{overflow:visible}"
    "td.short{white-space:normal}"
    "nav,a[download],details:not([open]){display:none}}\n"
    "</style>\n";

bool bw_page_begin(bw_page *page, bw_draft *draft, const char *gnuplot)
{
    *page = (bw_page){.draft = draft, .gnuplot = gnuplot};
    if (bw_scroll_open(draft, &page->body) && !bw_scroll_open(draft, &page->contents)) {
        bw_scroll_close(draft, &page->body);
    }
    return page->contents.stream != NULL;
}

static void put_between(FILE *stream, const char *before, const char *text, const char *after)
{
    fputs(before, stream);
    bw_put_xml(stream, text);
    fputs(after, stream);
}

void bw_page_heading(bw_page *page, const char *text)
{
    page->sections++;
    fprintf(page->body.stream, "<h2 id=\"section-%d\"", page->sections);
    put_between(page->body.stream, ">", text, "</h2>\n");
    fprintf(page->contents.stream, "<a href=\"#section-%d\"", page->sections);
    put_between(page->contents.stream, ">", text, "</a>\n");
}

void bw_page_paragraph(bw_page *page, const char *text)
{
    put_between(page->body.stream, "<p>", text, "</p>\n");
}

void bw_page_warning(bw_page *page, const char *text)
{
    put_between(page->body.stream, "<p class=\"warning\">", text, "</p>\n");
}

static bool is_taken(const bw_page *page, const char *stem)
{
    const size_t length = strlen(stem);
    for (int32_t i = 0; i < page->export_count; i++) {
        const char *name = page->exports[i].name;
        if (strncmp(name, stem, length) == 0 && name[length] == '.') {
            return true;
        }
    }
    return false;
}

/* Small letters, digits and hyphens. */
static const char *file_stem(const bw_page *page, const char *name)
{
    char plain[LONGEST_NAME + 1] = "";
    size_t length = 0;
    for (const unsigned char *at = (const unsigned char *)name; *at && length < LONGEST_NAME;
         at++) {
        if (isalnum(*at)) {
            plain[length++] = (char)tolower(*at);
        } else if (length && plain[length - 1] != '-') {
            plain[length++] = '-';
        }
    }
    length -= length && plain[length - 1] == '-';
    const char *stem = bw_draft_text(page->draft, "%.*s", (int)length, plain);
    for (int copy = 2; *stem && is_taken(page, stem); copy++) {
        stem = bw_draft_text(page->draft, "%.*s-%d", (int)length, plain, copy);
    }
    return stem;
}

/* Keeps a file, and links to a copy of it that is part of the page. */
static void offer(bw_page *page, const char *stem, const char *extension, const char *type,
                  const char *label, const char *text)
{
    if (page->export_count == page->export_room) {
        const int32_t room = 2 * page->export_room + 16;
        bw_report_export *larger = bw_draft_allocate(page->draft, room, sizeof *larger);
        if (!larger) {
            return;
        }
        for (int32_t i = 0; i < page->export_count; i++) {
            larger[i] = page->exports[i];
        }
        page->exports = larger;
        page->export_room = room;
    }
    const char *name = bw_draft_text(page->draft, "%s.%s", stem, extension);
    page->exports[page->export_count++] = (bw_report_export){name, text};
    fprintf(page->body.stream, "<a download=\"%s\" href=\"data:%s;charset=utf-8,", name, type);
    bw_put_address(page->body.stream, text);
    fprintf(page->body.stream, "\">%s</a>", label);
}

static const char *written(bw_draft *draft, const bw_tabular *table,
                           void (*put)(FILE *stream, const bw_tabular *table))
{
    bw_scroll scroll;
    if (!bw_scroll_open(draft, &scroll)) {
        return "";
    }
    put(scroll.stream, table);
    return bw_scroll_close(draft, &scroll);
}

static void offer_table(bw_page *page, const char *stem, const bw_tabular *table)
{
    offer(page, stem, "csv", "text/csv", "CSV", written(page->draft, table, bw_tabular_put_csv));
    offer(page, stem, "tex", "application/x-tex", "LaTeX",
          written(page->draft, table, bw_tabular_put_latex));
}

static void put_table(FILE *stream, const bw_tabular *table)
{
    fputs("<div class=\"wide\">", stream);
    bw_tabular_put_html(stream, table);
    fputs("</div>", stream);
}

void bw_page_table(bw_page *page, const char *name, const bw_tabular *table, const char *caption)
{
    FILE *stream = page->body.stream;
    if (page->draft->error.status != BW_OK || bw_tabular_is_empty(table)) {
        return;
    }
    const char *stem = file_stem(page, name);
    fprintf(stream, "<figure id=\"%s\"><figcaption><b>Table %d.</b>", stem, ++page->tables);
    put_between(stream, " ", caption, "");
    offer_table(page, stem, table);
    fputs("</figcaption>\n", stream);
    put_table(stream, table);
    fputs("</figure>\n", stream);
}

void bw_page_figure(bw_page *page, const char *name, bw_figure *figure, const bw_tabular *numbers,
                    const char *caption)
{
    FILE *stream = page->body.stream;
    if (page->draft->error.status != BW_OK || figure->panel_count == 0) {
        return;
    }
    const char *stem = file_stem(page, name);
    const char *svg = bw_figure_draw(figure, page->gnuplot, stem, name);
    fprintf(stream, "<figure class=\"chart\" id=\"%s\">\n%s<figcaption><b>Figure %d.</b>", stem,
            svg, ++page->figures);
    put_between(stream, " ", caption, "");
    offer(page, stem, "svg", "image/svg+xml", "SVG", svg);
    fputs("</figcaption></figure>\n", stream);
    if (numbers && !bw_tabular_is_empty(numbers)) {
        fprintf(stream, "<details><summary>The numbers of figure %d", page->figures);
        offer_table(page, stem, numbers);
        fputs("</summary>\n", stream);
        put_table(stream, numbers);
        fputs("</details>\n", stream);
    }
}

const char *bw_page_finish(bw_page *page, const char *title, const char *subtitle)
{
    const char *body = bw_scroll_close(page->draft, &page->body);
    const char *contents = bw_scroll_close(page->draft, &page->contents);
    bw_scroll whole;
    if (!bw_scroll_open(page->draft, &whole)) {
        return "";
    }
    fputs(head, whole.stream);
    title = bw_draft_text(page->draft, "%s", title);
    put_between(whole.stream, "<title>", title, "</title></head>\n");
    put_between(whole.stream, "<body><header><h1>", title, "</h1>\n");
    put_between(whole.stream, "<p>", subtitle, "</p></header>\n");
    fprintf(whole.stream, "<nav>\n%s</nav>\n%s</body></html>\n", contents, body);
    return bw_scroll_close(page->draft, &whole);
}
