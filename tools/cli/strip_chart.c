#include "strip_chart.h"

#include "power.h"

#include <math.h>
#include <string.h>

/* In columns: the figures beside a strip, the numbers of its scale, and the narrowest chart. */
enum { FIGURES_WIDTH = 24, SCALE_WIDTH = 8, LEAST_CHART_WIDTH = 8 };

enum { UPRIGHT = 0x2502, LEVEL = 0x2500, LEFT_TICK = 0x2524 };
enum { DOWN_TICK = 0x252c, CORNER = 0x2514 };

typedef struct panel {
    const strip *values;
    const char *name, *problem;
    bool in_total;
    int colour;
    int top, height;
} panel;

static void add_to_strip(strip *values, int64_t step, double watts, double seconds)
{
    values->watts[step % MOST_COLUMNS] = (float)watts;
    if (!isnan(watts)) {
        values->joules += watts * seconds;
        values->seconds += seconds;
        values->peak_watts = fmax(values->peak_watts, watts);
    }
}

void strip_chart_add(strip_chart *chart, const bw_energy_sample *sample, double seconds)
{
    add_to_strip(&chart->total, chart->steps, sample->total_watts, seconds);
    for (int i = 0; i < BW_ENERGY_MAX_RAILS; i++) {
        add_to_strip(&chart->rails[i], chart->steps, sample->watts[i], seconds);
    }
    chart->steps++;
    chart->seconds += seconds;
}

static double watts_at(const strip_chart *chart, const strip *values, int steps_ago)
{
    return steps_ago < chart->steps ? values->watts[(chart->steps - 1 - steps_ago) % MOST_COLUMNS]
                                    : NAN;
}

/* The least of the `steps`, times a power of ten, that reaches `value`. They end with 10. */
static double round_up(double value, const double *steps)
{
    const double decade = pow(10, floor(log10(value)));
    while (*steps < 10 && *steps * decade < value) {
        steps++;
    }
    return *steps * decade;
}

static void draw_line(terminal *screen, int row, int column, uint16_t line, char plain)
{
    terminal_put(screen, row, column, INK_FAINT, screen->unicode ? line : (uint16_t)plain);
}

static int chart_width(const terminal *screen)
{
    const int width = screen->columns - FIGURES_WIDTH - SCALE_WIDTH - 2;
    return width >= LEAST_CHART_WIDTH ? width : 0;
}

static void draw_figures(const strip_chart *chart, const panel *at, terminal *screen)
{
    const int right = screen->columns < FIGURES_WIDTH ? screen->columns : FIGURES_WIDTH;
    const char *now = AMOUNT(watts_at(chart, at->values, 0), "W");
    const int now_column = right - (int)strlen(now), room = now_column - 2 - at->in_total;
    terminal_print(screen, at->top, 1, at->colour, "%.*s%s", room > 0 ? room : 0, at->name,
                   at->in_total ? "*" : "");
    terminal_print(screen, at->top, now_column, INK_BOLD, "%s", now);
    const strip *values = at->values;
    const double known = values->seconds > 0 ? 1 : NAN;
    const char *names[] = {"energy", "mean", "peak"};
    const char *figures[] = {AMOUNT(known * values->joules, "J"),
                             AMOUNT(known * values->joules / values->seconds, "W"),
                             AMOUNT(known * values->peak_watts, "W")};
    for (int i = 0; i < 3 && i + 1 < at->height && right == FIGURES_WIDTH; i++) {
        terminal_print(screen, at->top + 1 + i, 3, INK_FAINT, "%s", names[i]);
        terminal_print(screen, at->top + 1 + i, right - (int)strlen(figures[i]), INK_PLAIN, "%s",
                       figures[i]);
    }
}

static bool has_tick(const panel *at)
{
    return at->height >= 3;
}

static void draw_bar(const panel *at, int column, double share, terminal *screen)
{
    /* The top of the scale is at its tick, in the middle of a row. Zero still shows, unlike a
     * missing reading. */
    int eighths = (int)fmax(round(share * (8 * at->height - 4 * has_tick(at))), 1);
    for (int row = at->top + at->height - 1; eighths > 0; row--, eighths -= 8) {
        const int filled = eighths < 8 ? eighths : 8;
        terminal_put(
            screen, row, column, at->colour,
            (uint16_t)(screen->unicode ? FULL_BLOCK - 8 + filled : "_..-==##"[filled - 1]));
    }
}

static void draw_strip(const strip_chart *chart, const panel *at, terminal *screen)
{
    const int axis = FIGURES_WIDTH + SCALE_WIDTH, width = chart_width(screen);
    double most = 0.1;
    for (int ago = 0; ago < width; ago++) {
        most = fmax(most, watts_at(chart, at->values, ago));
    }
    most = round_up(most, (const double[]){1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10});
    for (int row = 0; row < at->height; row++) {
        const bool marked = row == 0 && has_tick(at);
        draw_line(screen, at->top + row, axis, marked ? LEFT_TICK : UPRIGHT, marked ? '+' : '|');
        if (row == 0 || row == at->height - 1) {
            terminal_print(screen, at->top + row, FIGURES_WIDTH, INK_FAINT, "%*g W",
                           SCALE_WIDTH - 3, row == 0 ? most : 0);
        }
    }
    for (int ago = 0; ago < width; ago++) {
        const double watts = watts_at(chart, at->values, ago);
        if (!isnan(watts)) {
            draw_bar(at, axis + width - ago, watts / most, screen);
        }
    }
    if (at->problem && isnan(watts_at(chart, at->values, 0))) {
        /* The end of a message says more than the path that it starts with. */
        const int excess = (int)strlen(at->problem) - (width - 2);
        terminal_print(screen, at->top, axis + 2, INK_PLAIN, "%s%s", excess > 0 ? "..." : "",
                       at->problem + (excess > 0 ? excess + 3 : 0));
    }
}

static void draw_time_axis(const strip_chart *chart, int row, terminal *screen)
{
    const int axis = FIGURES_WIDTH + SCALE_WIDTH, width = chart_width(screen);
    for (int column = 0; column <= width; column++) {
        draw_line(screen, row, axis + column, column ? LEVEL : CORNER, column ? '-' : '+');
    }
    const double step = round_up(12 * chart->interval, (const double[]){1, 2, 5, 10});
    for (int tick = 0, ago = 0; ago < width; ago = (int)round(++tick * step / chart->interval)) {
        char label[32] = "now";
        const int length = tick ? snprintf(label, sizeof label, "-%g s", tick * step) : 3;
        draw_line(screen, row, axis + width - ago, DOWN_TICK, '+');
        terminal_print(screen, row + 1, axis + width - ago - length / 2, INK_FAINT, "%s", label);
    }
}

static void draw_heading(const strip_chart *chart, const bw_energy_rails *rails, bool all_shown,
                         terminal *screen)
{
    const int column = terminal_print(screen, 0, 1, INK_BOLD, "bandwise monitor");
    const long seconds = (long)chart->seconds;
    const int end = terminal_print(screen, 0, column + 2, INK_PLAIN, "%ld:%02ld:%02ld  %s",
                                   seconds / 3600, seconds / 60 % 60, seconds % 60,
                                   rails->covers ? "* counts in the total" : "no total");
    const char *keys = all_shown ? "r: reset  q: quit" : "space: more  r: reset  q: quit";
    const int start = screen->columns - 1 - (int)strlen(keys);
    if (start >= end + 2) {
        terminal_print(screen, 0, start, INK_FAINT, "%s", keys);
    }
}

/* The total gets a strip of its own if it is a sum; else its one rail comes first. */
static int list_panels(const strip_chart *chart, const bw_energy_rails *rails, panel *panels)
{
    int count = 0, summed = 0;
    for (int i = 0; i < rails->count; i++) {
        summed += rails->rails[i].in_total;
    }
    if (summed > 1) {
        panels[count++] = (panel){.values = &chart->total, .name = "Total"};
    }
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < rails->count; i++) {
            const bw_energy_rail *rail = &rails->rails[i];
            if (rail->in_total == (pass == 0)) {
                panels[count++] = (panel){&chart->rails[i], rail->name, rail->problem,
                                          .in_total = rail->in_total};
            }
        }
    }
    return count;
}

void strip_chart_draw(strip_chart *chart, const bw_energy_rails *rails, terminal *screen)
{
    panel panels[BW_ENERGY_MAX_RAILS + 1];
    const int count = list_panels(chart, rails, panels);
    terminal_clear(screen);
    const bool has_chart = chart_width(screen) > 0, has_heading = screen->rows > 2;
    const bool has_axis = has_chart && screen->rows >= count + 3;
    const int rows = screen->rows - has_heading - 2 * has_axis;
    const bool all_shown = rows >= count;
    chart->first_shown = all_shown || chart->first_shown >= count ? 0 : chart->first_shown;
    /* The first strip takes what is left over, and in a tall window half a share more. */
    const int share = !all_shown          ? 1
                      : rows >= 6 * count ? 2 * rows / (2 * count + 1)
                                          : rows / count;
    const int gap = share >= 3;
    int top = has_heading;
    for (int i = chart->first_shown; i < count && top < has_heading + rows; i++) {
        panel *at = &panels[i];
        at->colour = INK_FIRST_COLOUR + i % INK_COLOURS;
        at->top = top + gap;
        at->height = (i == 0 && all_shown ? rows - (count - 1) * share : share) - gap;
        top = at->top + at->height;
        draw_figures(chart, at, screen);
        if (has_chart) {
            draw_strip(chart, at, screen);
        }
    }
    if (has_heading) {
        draw_heading(chart, rails, all_shown, screen);
    }
    if (has_axis) {
        draw_time_axis(chart, top, screen);
    }
    terminal_show(screen);
}
