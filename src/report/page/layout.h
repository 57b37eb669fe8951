/* Room for text in a figure. Lengths are in pixels, with y downwards. */
#ifndef BW_REPORT_LAYOUT_H
#define BW_REPORT_LAYOUT_H

#include "src/report/page/draft.h"

typedef struct bw_box {
    double left, top, right, bottom;
} bw_box;

/* A little more than Helvetica needs. */
double bw_text_width(const char *text, double font_size);

/* `text`, less its middle if it is too wide: names that start alike tend to differ at the end. */
const char *bw_text_shortened(bw_draft *draft, const char *text, double font_size, double room);

/* The words of `*text` that fit one line, which it then moves past. */
const char *bw_text_take_line(bw_draft *draft, const char **text, double font_size, double room);

/* The nearest place to a point for a label, inside `frame` and clear of what is taken, or else
 * the one that covers least of that. */
bw_box bw_place_label(double x, double y, double width, double height, bw_box frame,
                      const bw_box *taken, int32_t taken_count);

#endif
