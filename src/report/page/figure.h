/* A figure: a grid of panels with marks in them, a key above and notes below. gnuplot draws it. */
#ifndef BW_REPORT_FIGURE_H
#define BW_REPORT_FIGURE_H

#include "src/report/page/draft.h"

#define BW_INK 0x222222
#define BW_GREY 0x999999

/* No axis goes beyond this, or a logarithmic one below its reciprocal. */
#define BW_FARTHEST 1e30

/* In the order in which they are given to series. */
typedef enum bw_mark_shape {
    BW_CIRCLE,
    BW_SQUARE,
    BW_TRIANGLE,
    BW_DIAMOND,
    BW_WEDGE,
    BW_PENTAGON,
    BW_RING,
    BW_DOT,
    BW_BAR,
    BW_LINE,
    BW_DASHES
} bw_mark_shape;

typedef struct bw_style {
    uint32_t colour; /* 0xRRGGBB */
    bw_mark_shape shape;
} bw_style;

typedef struct bw_mark {
    struct bw_mark *next;
    bw_style style;
    double x, y, to_x, to_y; /* a bar's corners, a line's ends, or a point twice */
    const char *text;        /* beside a point, or NULL */
} bw_mark;

typedef struct bw_marks {
    bw_mark *first, *last;
} bw_marks;

typedef struct bw_figure_row {
    struct bw_figure_row *next;
    const char *label, *note; /* on the left and on the right; the note may be NULL */
    const char *remark;       /* in place of marks, or NULL */
} bw_figure_row;

typedef struct bw_axis {
    const char *title;
    bool logarithmic; /* else it starts at 0, unless `low` is set */
    double low, high; /* a range that it covers beside the marks; 0 for none */
} bw_axis;

/* With rows, the first is at y = 0, the next below it at y = 1, and the y axis is not used. */
typedef struct bw_panel {
    struct bw_panel *next;
    bw_draft *draft;
    const char *title; /* may be NULL */
    bw_axis x, y;
    bw_marks marks;
    struct {
        bw_figure_row *first, *last;
    } rows;
    int32_t row_count;
} bw_panel;

typedef struct bw_figure {
    bw_draft *draft;
    int32_t columns;     /* at most */
    double panel_height; /* in pixels, of a panel without rows */
    double row_height;
    bool banded;       /* every other row is shaded */
    bool same_rows;    /* so that only the first column has their labels */
    bool same_x_range; /* in all panels */
    bw_marks key, notes;
    struct {
        bw_panel *first, *last;
    } panels;
    int32_t panel_count;
} bw_figure;

bw_figure bw_figure_begin(bw_draft *draft, int32_t columns);

/* Each adds its text only once. */
void bw_figure_key(bw_figure *figure, bw_style style, const char *text);
void bw_figure_note(bw_figure *figure, const char *text);

/* NULL after a failure, which the calls on a panel accept. */
bw_panel *bw_figure_panel(bw_figure *figure, const char *title, bw_axis x, bw_axis y);

/* Returns the row's y. */
double bw_panel_row(bw_panel *panel, bw_figure_row row);

/* A mark that an axis has no place for, such as NaN, is left out. */
void bw_panel_point(bw_panel *panel, bw_style style, double x, double y, const char *text);
void bw_panel_line(bw_panel *panel, bw_style style, double x, double y, double to_x, double to_y);
void bw_panel_bar(bw_panel *panel, uint32_t colour, double from, double to, double y,
                  double thickness);

/* Widens the axes to round numbers that take in the marks, as drawing does. */
void bw_panel_fit_axes(bw_panel *panel);

/* The <svg> element; "" after a failure. */
const char *bw_figure_draw(bw_figure *figure, const char *gnuplot, const char *name,
                           const char *title);

#endif
