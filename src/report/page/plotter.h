/* gnuplot's commands for text and marks at given pixels, and for one panel. */
#ifndef BW_REPORT_PLOTTER_H
#define BW_REPORT_PLOTTER_H

#include "src/report/page/figure.h"
#include "src/report/page/gnuplot.h"
#include "src/report/page/layout.h"

typedef struct bw_plotter {
    bw_script script;
    double width, height;
} bw_plotter;

typedef struct bw_font {
    double size;
    uint32_t colour;
    bool bold;
} bw_font;

#define BW_PLAIN_FONT ((bw_font){12, BW_INK, false})
#define BW_SMALL_FONT ((bw_font){11, 0x555555, false})

/* `how` is gnuplot's, such as "left" or "center rotate by 90". The text is centred on `y`. */
void bw_plot_text(bw_plotter *plotter, const char *text, double x, double y, bw_font font,
                  const char *how);

/* A bar fills the box, a line runs from its top left to its bottom right, a point is at the first.
 */
void bw_plot_mark(bw_plotter *plotter, bw_style style, bw_box box);

/* Shades a box behind the grid. */
void bw_plot_band(bw_plotter *plotter, bw_box box);

/* Draws the axes and marks inside `frame`, and whatever was placed since the last panel. */
void bw_plot_panel(bw_plotter *plotter, const bw_panel *panel, bw_box frame);

#endif
