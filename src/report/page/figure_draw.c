/* Where the parts of a figure go. gnuplot can't tell, since it never sees their text. */
#include "host/numbers.h"
#include "src/report/page/plotter.h"

#include <math.h>

/* In pixels. At this width, text is 7 points high across a page of two columns. */
enum {
    WIDTH = 820,
    EDGE = 4,
    GAP = 8,
    LINE = 17,
    TITLE = 24,
    X_AXIS = 46,
    Y_AXIS = 58,
    USUAL_LABELS = 135,
    BETWEEN = 26,
    SWATCH = 16
};

typedef struct grid {
    int32_t columns;
    double labels, notes; /* the room on each side of a panel */
    double pitch, frame_width;
} grid;

static grid plan_grid(const bw_figure *figure)
{
    /* Four panels are better as two and two than as three and one. */
    const int64_t lines = bw_divide_up(figure->panel_count, figure->columns);
    grid plan = {.columns = (int32_t)bw_divide_up(figure->panel_count, lines)};
    for (const bw_panel *panel = figure->panels.first; panel; panel = panel->next) {
        plan.labels = panel->row_count ? plan.labels : fmax(plan.labels, Y_AXIS);
        for (const bw_figure_row *row = panel->rows.first; row; row = row->next) {
            plan.labels = fmax(plan.labels, bw_text_width(row->label, BW_PLAIN_FONT.size) + GAP);
            if (row->note) {
                plan.notes = fmax(plan.notes, bw_text_width(row->note, BW_PLAIN_FONT.size) + GAP);
            }
        }
    }
    /* Figures of one column line up with each other. */
    plan.labels = fmax(plan.labels, plan.columns == 1 && plan.labels > Y_AXIS ? USUAL_LABELS : 0);
    const double own_labels = figure->same_rows ? 0 : 1;
    plan.labels = fmin(plan.labels, 0.32 * WIDTH / (figure->same_rows ? 1 : plan.columns));
    plan.notes = fmin(plan.notes, 0.3 * WIDTH / plan.columns);
    const double last_gap = plan.notes > 0 ? BETWEEN : GAP;
    plan.pitch = (WIDTH - 2 * EDGE + last_gap - (1 - own_labels) * plan.labels) / plan.columns;
    plan.frame_width = plan.pitch - BETWEEN - plan.notes - own_labels * plan.labels;
    return plan;
}

static void plot_fitted(bw_plotter *plotter, const char *text, double room, double x, double y,
                        bw_font font, const char *how)
{
    if (text) {
        const double size = font.size * (font.bold ? 1.07 : 1);
        bw_plot_text(plotter, bw_text_shortened(plotter->script.draft, text, size, room), x, y,
                     font, how);
    }
}

static void plot_bands(bw_plotter *plotter, int32_t rows, double row_height, bw_box frame)
{
    for (int32_t row = 0; row < rows; row += 2) {
        const double top = frame.top + row * row_height;
        bw_plot_band(plotter, (bw_box){frame.left, top, frame.right, top + row_height});
    }
}

static void plot_surround(bw_plotter *plotter, const bw_panel *panel, const grid *plan,
                          bw_box frame, bool has_labels)
{
    const double row_height = (frame.bottom - frame.top) / fmax(panel->row_count, 1);
    const double room = plan->frame_width + plan->notes;
    double y = frame.top - row_height / 2;
    for (const bw_figure_row *row = panel->rows.first; row; row = row->next) {
        y += row_height;
        plot_fitted(plotter, has_labels ? row->label : NULL, plan->labels - GAP, frame.left - GAP,
                    y, BW_PLAIN_FONT, "right");
        plot_fitted(plotter, row->note, plan->notes - GAP, frame.right + plan->notes, y,
                    BW_PLAIN_FONT, "right");
        plot_fitted(plotter, row->remark, plan->frame_width, frame.left + EDGE, y, BW_SMALL_FONT,
                    "left");
    }
    plot_fitted(plotter, panel->title, room + GAP, frame.left, frame.top - TITLE / 2.0,
                (bw_font){12, BW_INK, true}, "left");
    plot_fitted(plotter, panel->x.title, room + BETWEEN, (frame.left + frame.right) / 2,
                frame.bottom + 30, BW_PLAIN_FONT, "center");
    plot_fitted(plotter, panel->y.title, frame.bottom - frame.top + X_AXIS,
                frame.left - Y_AXIS + GAP, (frame.top + frame.bottom) / 2, BW_PLAIN_FONT,
                "center rotate by 90");
}

/* These three return the y below what they lay out. With no plotter, they only measure. */

static double lay_out_key(const bw_figure *figure, bw_plotter *plotter)
{
    double x = EDGE, y = EDGE + LINE / 2.0;
    for (const bw_mark *entry = figure->key.first; entry; entry = entry->next) {
        const char *text = bw_text_shortened(figure->draft, entry->text, 12, WIDTH / 2.0);
        const double width = SWATCH + EDGE + bw_text_width(text, BW_PLAIN_FONT.size);
        if (x + width > WIDTH - EDGE) {
            x = EDGE;
            y += LINE;
        }
        if (plotter) {
            const bw_mark_shape shape = entry->style.shape;
            bw_plot_mark(plotter, entry->style,
                         shape == BW_BAR  ? (bw_box){x + 4, y - 5.5, x + SWATCH - 1, y + 5.5}
                         : shape > BW_BAR ? (bw_box){x, y, x + SWATCH, y}
                                          : (bw_box){.left = x + 10, .top = y});
            bw_plot_text(plotter, text, x + SWATCH + EDGE, y, BW_PLAIN_FONT, "left");
        }
        x += width + 12;
    }
    return figure->key.first ? y + LINE : GAP;
}

static double lay_out_panels(const bw_figure *figure, bw_plotter *plotter, double top)
{
    const grid plan = plan_grid(figure);
    double bottom = top;
    int32_t column = 0;
    for (const bw_panel *panel = figure->panels.first; panel; panel = panel->next) {
        bw_box frame = {.left = EDGE + plan.labels + column * plan.pitch,
                        .top = top + (panel->title ? TITLE : 0)};
        frame.right = frame.left + plan.frame_width;
        frame.bottom = frame.top + (panel->row_count ? panel->row_count * figure->row_height
                                                     : figure->panel_height);
        if (plotter) {
            plot_bands(plotter, figure->banded ? panel->row_count : 0, figure->row_height, frame);
            plot_surround(plotter, panel, &plan, frame, column == 0 || !figure->same_rows);
            bw_plot_panel(plotter, panel, frame);
        }
        bottom = fmax(bottom, frame.bottom + X_AXIS);
        column = (column + 1) % plan.columns;
        top = column == 0 ? bottom : top;
    }
    return bottom;
}

static double lay_out_notes(const bw_figure *figure, bw_plotter *plotter, double y)
{
    const char *rest = NULL;
    for (const bw_mark *note = figure->notes.first; note; note = note->next) {
        rest = bw_draft_join(figure->draft, rest, " · ", note->text);
    }
    while (rest && *rest) {
        const char *line =
            bw_text_take_line(figure->draft, &rest, BW_SMALL_FONT.size, WIDTH - 2 * EDGE);
        if (plotter) {
            bw_plot_text(plotter, line, EDGE, y + GAP, BW_SMALL_FONT, "left");
        }
        y += LINE - 2;
    }
    return y + (rest ? EDGE : 0);
}

static void fit_axes(bw_figure *figure)
{
    double low = INFINITY, high = 0;
    for (bw_panel *panel = figure->panels.first; panel; panel = panel->next) {
        bw_panel_fit_axes(panel);
        low = panel->marks.first ? fmin(low, panel->x.low) : low;
        high = panel->marks.first ? fmax(high, panel->x.high) : high;
    }
    for (bw_panel *panel = figure->panels.first; panel; panel = panel->next) {
        if (figure->same_x_range && low < high) {
            panel->x.low = low;
            panel->x.high = high;
        }
    }
}

const char *bw_figure_draw(bw_figure *figure, const char *gnuplot, const char *name,
                           const char *title)
{
    fit_axes(figure);
    const double top = lay_out_key(figure, NULL), bottom = lay_out_panels(figure, NULL, top);
    bw_plotter plotter = {.width = WIDTH, .height = ceil(lay_out_notes(figure, NULL, bottom))};
    if (!bw_script_begin(&plotter.script, figure->draft, plotter.width, plotter.height)) {
        return "";
    }
    fputs("set multiplot\n", plotter.script.commands.stream);
    lay_out_key(figure, &plotter);
    lay_out_notes(figure, &plotter, bottom);
    lay_out_panels(figure, &plotter, top);
    fputs("unset multiplot\n", plotter.script.commands.stream);
    return bw_script_run(&plotter.script, gnuplot, name, title);
}
