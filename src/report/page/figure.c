#include "src/report/page/figure.h"

#include <math.h>
#include <string.h>

bw_figure bw_figure_begin(bw_draft *draft, int32_t columns)
{
    return (bw_figure){.draft = draft, .columns = columns, .panel_height = 200, .row_height = 22};
}

static void add_mark(bw_draft *draft, bw_marks *marks, bw_mark mark)
{
    bw_mark *copy = bw_draft_allocate(draft, 1, sizeof *copy);
    if (copy) {
        *copy = mark;
        BW_APPEND(*marks, copy);
    }
}

static void add_once(bw_draft *draft, bw_marks *marks, bw_style style, const char *text)
{
    for (const bw_mark *mark = marks->first; mark; mark = mark->next) {
        if (strcmp(mark->text, text) == 0) {
            return;
        }
    }
    add_mark(draft, marks, (bw_mark){.style = style, .text = text});
}

void bw_figure_key(bw_figure *figure, bw_style style, const char *text)
{
    add_once(figure->draft, &figure->key, style, text);
}

void bw_figure_note(bw_figure *figure, const char *text)
{
    add_once(figure->draft, &figure->notes, (bw_style){0}, text);
}

bw_panel *bw_figure_panel(bw_figure *figure, const char *title, bw_axis x, bw_axis y)
{
    bw_panel *panel = bw_draft_allocate(figure->draft, 1, sizeof *panel);
    if (panel) {
        *panel = (bw_panel){.draft = figure->draft, .title = title, .x = x, .y = y};
        BW_APPEND(figure->panels, panel);
        figure->panel_count++;
    }
    return panel;
}

double bw_panel_row(bw_panel *panel, bw_figure_row row)
{
    bw_figure_row *copy = panel ? bw_draft_allocate(panel->draft, 1, sizeof *copy) : NULL;
    if (!copy) {
        return 0;
    }
    *copy = row;
    BW_APPEND(panel->rows, copy);
    return panel->row_count++;
}

static bool has_place(const bw_axis *axis, double value)
{
    return fabs(value) < BW_FARTHEST && (!axis->logarithmic || value > 1 / BW_FARTHEST);
}

static void place(bw_panel *panel, bw_mark mark)
{
    if (panel && has_place(&panel->x, mark.x) && has_place(&panel->x, mark.to_x) &&
        has_place(&panel->y, mark.y) && has_place(&panel->y, mark.to_y)) {
        add_mark(panel->draft, &panel->marks, mark);
    }
}

void bw_panel_point(bw_panel *panel, bw_style style, double x, double y, const char *text)
{
    place(panel, (bw_mark){NULL, style, x, y, x, y, text});
}

void bw_panel_line(bw_panel *panel, bw_style style, double x, double y, double to_x, double to_y)
{
    place(panel, (bw_mark){NULL, style, x, y, to_x, to_y, NULL});
}

void bw_panel_bar(bw_panel *panel, uint32_t colour, double from, double to, double y,
                  double thickness)
{
    place(panel,
          (bw_mark){NULL, {colour, BW_BAR}, from, y - thickness / 2, to, y + thickness / 2, NULL});
}
