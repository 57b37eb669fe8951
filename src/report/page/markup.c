#include "src/report/page/markup.h"

#include <ctype.h>
#include <string.h>

const char *bw_put_replaced(FILE *stream, const char *at, const bw_replacement *list)
{
    for (; list->from; list++) {
        if (*at == *list->from && strncmp(at, list->from, strlen(list->from)) == 0) {
            fputs(list->to, stream);
            return at + strlen(list->from);
        }
    }
    fputc(*at, stream);
    return at + 1;
}

void bw_put_xml(FILE *stream, const char *text)
{
    static const bw_replacement entities[] = {{"&", "&amp;"},   {"<", "&lt;"},  {">", "&gt;"},
                                              {"\"", "&quot;"}, {"'", "&#39;"}, {0}};
    while (*text) {
        text = bw_put_replaced(stream, text, entities);
    }
}

void bw_put_latex(FILE *stream, const char *text)
{
    /* Beside TeX's special characters: those that the default font prints as others, those that
     * join into ligatures, and those that a row's \\ would take for its options. */
    // clang-format off
    static const bw_replacement commands[] = {
        {"\\", "\\textbackslash{}"}, {"{", "\\{"}, {"}", "\\}"}, {"$", "\\$"}, {"&", "\\&"},
        {"#", "\\#"}, {"%", "\\%"}, {"_", "\\_"}, {"^", "\\textasciicircum{}"},
        {"~", "\\textasciitilde{}"}, {"<", "\\textless{}"}, {">", "\\textgreater{}"},
        {"|", "\\textbar{}"}, {"\"", "\\texttt{\\char34}"}, {"`", "\\textasciigrave{}"},
        {"-", "{-}"}, {"[", "{[}"}, {"*", "{*}"},
        {"×", "$\\times$"}, {"µ", "$\\mu$"}, {"°", "$^\\circ$"}, {"–", "--"}, {0}};
    // clang-format on
    while (*text) {
        text = bw_put_replaced(stream, text, commands);
    }
}

void bw_put_address(FILE *stream, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (isalnum(*at) || strchr("-._~/=,():;' ", *at)) {
            fputc(*at, stream);
        } else {
            fprintf(stream, "%%%02X", *at);
        }
    }
}
