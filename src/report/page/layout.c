#include "src/report/page/layout.h"

#include <math.h>
#include <string.h>

/* In ems. A character's width goes to its first byte. */
static double byte_width(char byte)
{
    const uint8_t code = (uint8_t)byte;
    if (code >= 0x80) {
        return code < 0xc0 ? 0 : code < 0xe0 ? 0.67 : 1;
    }
    if (strchr(" fijlrtI.,:;!|'()[]/-", byte)) {
        return 0.3;
    }
    return strchr("mwMW@%", byte) ? 0.92 : byte >= 'A' && byte <= 'Z' ? 0.72 : 0.56;
}

double bw_text_width(const char *text, double font_size)
{
    double ems = 0;
    for (; *text; text++) {
        ems += byte_width(*text);
    }
    return ems * font_size;
}

/* How many bytes of whole characters fit, and at least one character. */
static int fitting_length(const char *text, double ems)
{
    int length = 0;
    while (text[length] && ((ems -= byte_width(text[length])) >= 0 || length == 0 ||
                            byte_width(text[length]) == 0)) {
        length++;
    }
    return length;
}

const char *bw_text_shortened(bw_draft *draft, const char *text, double font_size, double room)
{
    if (bw_text_width(text, font_size) <= room + 1e-6) {
        return text;
    }
    const double half = (room / font_size - 1) / 2;
    const char *tail = text + fitting_length(text, bw_text_width(text, 1) - half + 0.5);
    return bw_draft_text(draft, "%.*s…%s", fitting_length(text, half - 0.5), text, tail);
}

const char *bw_text_take_line(bw_draft *draft, const char **text, double font_size, double room)
{
    const char *line = *text;
    int length = fitting_length(line, room / font_size);
    const char *space = line[length] ? memrchr(line, ' ', (size_t)length) : NULL;
    length = space && space > line ? (int)(space - line) : length;
    *text = line + length + strspn(line + length, " ");
    return bw_draft_text(draft, "%.*s", length, line);
}

static double overlap(bw_box a, bw_box b)
{
    return fmax(0, fmin(a.right, b.right) - fmax(a.left, b.left)) *
           fmax(0, fmin(a.bottom, b.bottom) - fmax(a.top, b.top));
}

bw_box bw_place_label(double x, double y, double width, double height, bw_box frame,
                      const bw_box *taken, int32_t taken_count)
{
    enum { NEAREST = 7, STEP = 6, FARTHEST = 110, DIRECTIONS = 16 };
    /* Right, left, below and above come before the directions between them. */
    static const int order[DIRECTIONS] = {0, 8, 4, 12, 2, 6, 14, 10, 1, 7, 15, 9, 3, 5, 13, 11};
    bw_box best = {0};
    double least = INFINITY;
    for (int distance = NEAREST; distance <= FARTHEST && least > 0; distance += STEP) {
        for (int i = 0; i < DIRECTIONS && least > 0; i++) {
            const double angle = 2 * M_PI * order[i] / DIRECTIONS;
            const double across = cos(angle), down = sin(angle);
            const double longer = fmax(fabs(across), fabs(down));
            const double left = x + distance * across + (across / longer - 1) * width / 2;
            const double top = y + distance * down + (down / longer - 1) * height / 2;
            const bw_box box = {left, top, left + width, top + height};
            double covered = 10 * (overlap(box, box) - overlap(box, frame));
            for (int32_t other = 0; other < taken_count; other++) {
                covered += overlap(box, taken[other]);
            }
            if (covered < least) {
                least = covered;
                best = box;
            }
        }
    }
    return best;
}
