#include "src/report/page/plotter.h"

#include <math.h>

static void put_place(const bw_plotter *plotter, const char *word, double x, double y)
{
    fprintf(plotter->script.commands.stream, " %s screen %.5f,%.5f", word, x / plotter->width,
            1 - y / plotter->height);
}

void bw_plot_text(bw_plotter *plotter, const char *text, double x, double y, bw_font font,
                  const char *how)
{
    FILE *stream = plotter->script.commands.stream;
    fputs("set label ", stream);
    bw_script_put_text(&plotter->script, text);
    put_place(plotter, "at", x, y);
    fprintf(stream, " %s front font '%s,%g' textcolor rgb '#%06x'\n", how,
            font.bold ? BW_BOLD_FACE : "Helvetica", font.size, font.colour);
}

static void plot_line(bw_plotter *plotter, bw_style style, double width, bw_box ends)
{
    FILE *stream = plotter->script.commands.stream;
    fputs("set arrow", stream);
    put_place(plotter, "from", ends.left, ends.top);
    put_place(plotter, "to", ends.right, ends.bottom);
    fprintf(stream, " nohead back linewidth %g linecolor rgb '#%06x' dashtype %s\n", width,
            style.colour, style.shape == BW_DASHES ? "(8,6)" : "solid");
}

static void plot_rectangle(bw_plotter *plotter, uint32_t colour, const char *layer, bw_box box)
{
    FILE *stream = plotter->script.commands.stream;
    fputs("set object rectangle", stream);
    put_place(plotter, "from", box.left, box.top);
    put_place(plotter, "to", box.right, box.bottom);
    fprintf(stream, " %s noclip fillcolor rgb '#%06x' fillstyle solid noborder\n", layer, colour);
}

void bw_plot_mark(bw_plotter *plotter, bw_style style, bw_box box)
{
    static const struct {
        int type;
        double size;
    } points[] = {[BW_CIRCLE] = {7, 0.9},    [BW_SQUARE] = {5, 0.78}, [BW_TRIANGLE] = {9, 0.85},
                  [BW_DIAMOND] = {13, 0.78}, [BW_WEDGE] = {11, 0.85}, [BW_PENTAGON] = {15, 0.8},
                  [BW_RING] = {6, 1.15},     [BW_DOT] = {7, 0.45}};
    FILE *stream = plotter->script.commands.stream;
    if (style.shape == BW_LINE || style.shape == BW_DASHES) {
        /* gnuplot's SVG keeps the last line's dashes unless the width or colour changes too. */
        plot_line(plotter, style, style.shape == BW_DASHES ? 1.1 : 1.3, box);
    } else if (style.shape == BW_BAR) {
        plot_rectangle(plotter, style.colour, "back", box);
    } else {
        fputs("set label ''", stream);
        put_place(plotter, "at", box.left, box.top);
        fprintf(stream, " front point pointtype %d pointsize %g linecolor rgb '#%06x'\n",
                points[style.shape].type, points[style.shape].size, style.colour);
    }
}

/* The nearest of 1, 2 and 5 times a power of ten that is at least `value`, or at most. */
static double round_number(double value, bool up)
{
    const double decade = pow(10, floor(log10(value))), lead = value / decade;
    if (up) {
        return decade * (lead <= 1.0001 ? 1 : lead <= 2.0001 ? 2 : lead <= 5.0001 ? 5 : 10);
    }
    return decade * (lead >= 9.999 ? 10 : lead >= 4.999 ? 5 : lead >= 1.999 ? 2 : 1);
}

static double tick_step(const bw_axis *axis, double ticks)
{
    return round_number((axis->high - axis->low) / ticks, true);
}

static void fit_axis(bw_axis *axis, double low, double high)
{
    low = axis->low > 0 ? fmax(fmin(low, fmin(axis->low, BW_FARTHEST)), 1 / BW_FARTHEST) : low;
    high = fmax(high, fmin(axis->high, BW_FARTHEST));
    if (axis->logarithmic) {
        axis->low = low == axis->low ? low : isfinite(low) ? round_number(low, false) : 1;
        axis->high = round_number(fmax(high, 1.5 * axis->low), true);
        return;
    }
    axis->low = axis->low > 0 ? low : 0;
    axis->high = fmax(high, axis->low + (high > axis->low ? 1e-30 : 1));
    const double step = tick_step(axis, 10);
    axis->low = floor(axis->low / step + 1e-6) * step;
    axis->high = ceil(axis->high / step - 1e-6) * step;
}

void bw_panel_fit_axes(bw_panel *panel)
{
    bw_box extent = {INFINITY, INFINITY, 0, 0};
    for (const bw_mark *mark = panel->marks.first; mark; mark = mark->next) {
        /* A point stays clear of the frame. */
        const double x_room = panel->x.logarithmic && mark->style.shape < BW_BAR ? 1.1 : 1;
        const double y_room = panel->y.logarithmic && mark->style.shape < BW_BAR ? 1.1 : 1;
        extent.left = fmin(extent.left, fmin(mark->x, mark->to_x) / x_room);
        extent.right = fmax(extent.right, fmax(mark->x, mark->to_x) * x_room);
        extent.top = fmin(extent.top, fmin(mark->y, mark->to_y) / y_room);
        extent.bottom = fmax(extent.bottom, fmax(mark->y, mark->to_y) * y_room);
    }
    fit_axis(&panel->x, extent.left, extent.right);
    fit_axis(&panel->y, extent.top, extent.bottom);
    if (panel->row_count) {
        panel->y = (bw_axis){.low = panel->row_count - 0.5, .high = -0.5};
    }
}

/* `room` is how many labelled ticks the axis can take. */
static void put_axis(FILE *stream, char name, const bw_axis *axis, double room)
{
    /* A tick at either end must not be lost to rounding. */
    fprintf(stream, "set %crange [%.9g:%.9g]\n", name, axis->low * (1 - 1e-6),
            axis->high * (1 + 1e-6));
    fprintf(stream,
            "set %ctics out nomirror scale 0.45,0.25 format '%%g' font 'Helvetica,11' "
            "textcolor rgb '#555555' offset %s ",
            name, name == 'x' ? "0,0.45" : "0.5,0");
    if (!axis->logarithmic) {
        fprintf(stream, "%.9g\n", tick_step(axis, room));
        return;
    }
    const double decades = log10(axis->high / axis->low);
    const int stride = (int)ceil(decades / room);
    const char *separator = "(";
    for (int power = (int)floor(log10(axis->low)); power <= log10(axis->high) + 1e-6; power++) {
        for (int lead = 1; lead < 10; lead++, separator = ",") {
            const bool named = lead == 1 ? power % stride == 0
                                         : (lead == 2 || lead == 5) && 3 * decades <= room + 1e-6;
            fprintf(stream, named ? "%s%d.0e%d 0" : "%s'' %d.0e%d 1", separator, lead, power);
        }
    }
    fprintf(stream, ")\nset logscale %c\n", name);
}

static double share_along(const bw_axis *axis, double value)
{
    return axis->logarithmic ? log(value / axis->low) / log(axis->high / axis->low)
                             : (value - axis->low) / (axis->high - axis->low);
}

static bw_box box_of(const bw_panel *panel, const bw_mark *mark, bw_box frame)
{
    const double width = frame.right - frame.left, height = frame.bottom - frame.top;
    return (bw_box){frame.left + width * share_along(&panel->x, mark->x),
                    frame.bottom - height * share_along(&panel->y, mark->y),
                    frame.left + width * share_along(&panel->x, mark->to_x),
                    frame.bottom - height * share_along(&panel->y, mark->to_y)};
}

enum { BOXES_ALONG_LINE = 60 };

/* Returns how many boxes cover the mark. */
static int32_t cover(bw_box box, bool is_point, bw_box *boxes)
{
    const int32_t count = is_point ? 1 : BOXES_ALONG_LINE;
    const double reach = is_point ? 5 : 2;
    for (int32_t i = 0; i < count; i++) {
        const double x = box.left + (box.right - box.left) * i / BOXES_ALONG_LINE;
        const double y = box.top + (box.bottom - box.top) * i / BOXES_ALONG_LINE;
        boxes[i] = (bw_box){x - reach, y - reach, x + reach, y + reach};
    }
    return count;
}

/* Each label goes where it covers no mark and no other label, with a line to it if that is far. */
static void plot_labels(bw_plotter *plotter, const bw_panel *panel, bw_box frame)
{
    int32_t marks = 0, labels = 0, count = 0;
    for (const bw_mark *mark = panel->marks.first; mark; mark = mark->next, marks++) {
        labels += mark->text != NULL;
    }
    const int64_t room = labels ? (int64_t)marks * (BOXES_ALONG_LINE + 2) : 0;
    bw_box *taken = labels ? bw_draft_allocate(panel->draft, room, sizeof *taken) : NULL;
    for (const bw_mark *mark = panel->marks.first; taken && mark; mark = mark->next) {
        count += cover(box_of(panel, mark, frame), mark->style.shape < BW_BAR, &taken[count]);
    }
    const bw_font font = {10.5, BW_INK, false};
    for (const bw_mark *mark = panel->marks.first; taken && mark; mark = mark->next) {
        if (!mark->text) {
            continue;
        }
        const char *text = bw_text_shortened(panel->draft, mark->text, font.size, 140);
        const bw_box at = box_of(panel, mark, frame);
        const bw_box box = bw_place_label(at.left, at.top, bw_text_width(text, font.size) + 2,
                                          font.size + 2, frame, taken, count);
        const bw_box leader = {at.left, at.top, fmin(fmax(at.left, box.left), box.right),
                               fmin(fmax(at.top, box.top), box.bottom)};
        taken[count++] = box;
        if (hypot(leader.right - leader.left, leader.bottom - leader.top) > 9) {
            plot_line(plotter, (bw_style){BW_GREY, BW_LINE}, 0.6, leader);
            count += cover(leader, false, &taken[count]);
        }
        bw_plot_text(plotter, text, (box.left + box.right) / 2, (box.top + box.bottom) / 2, font,
                     "center");
    }
}

void bw_plot_band(bw_plotter *plotter, bw_box box)
{
    plot_rectangle(plotter, 0xf3f3f3, "behind", box);
}

void bw_plot_panel(bw_plotter *plotter, const bw_panel *panel, bw_box frame)
{
    FILE *stream = plotter->script.commands.stream;
    fprintf(stream, "set margins screen %.5f, screen %.5f, screen %.5f, screen %.5f\n",
            frame.left / plotter->width, frame.right / plotter->width,
            1 - frame.bottom / plotter->height, 1 - frame.top / plotter->height);
    put_axis(stream, 'x', &panel->x, fmin((frame.right - frame.left) / 38, 12));
    if (panel->row_count) {
        fputs("set yrange [0:1]\nunset ytics\n", stream);
    } else {
        put_axis(stream, 'y', &panel->y, (frame.bottom - frame.top) / 24);
    }
    fprintf(stream,
            "set border %d front linewidth 0.8 linecolor rgb '#555555'\n"

            "set grid xtics %sytics back linetype 1 linewidth 0.7 linecolor rgb '#e4e4e4'\n",
            panel->row_count ? 1 : 3, panel->row_count ? "no" : "");
    for (const bw_mark *mark = panel->marks.first; mark; mark = mark->next) {
        bw_plot_mark(plotter, mark->style, box_of(panel, mark, frame));
    }
    plot_labels(plotter, panel, frame);
    fputs("plot NaN notitle\nunset label\nunset arrow\nunset object\nunset logscale\n", stream);
}
