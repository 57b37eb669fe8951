#include "faces.h"

#include <math.h>
#include <stdlib.h>

static oracle_image blank(int32_t width, int32_t height)
{
    return (oracle_image){width, height,
                          oracle_allocate((int64_t)width * height + 1, sizeof(double))};
}

static double *pixel(oracle_image image, int32_t x, int32_t y)
{
    return &image.values[(int64_t)y * image.width + x];
}

double oracle_luma(double red, double green, double blue)
{
    return floor((9798 * red + 19235 * green + 3735 * blue) / 32768 + 0.5);
}

/* Cuts every pixel into side × side parts, and takes the mean of each 8 × 8 of them. */
static oracle_image shrink(oracle_image image, int32_t side)
{
    const oracle_image small = blank(image.width * side / 8, image.height * side / 8);
    for (int32_t y = 0; y < 8 * small.height; y++) {
        for (int32_t x = 0; x < 8 * small.width; x++) {
            *pixel(small, x / 8, y / 8) += *pixel(image, x / side, y / side) / 64;
        }
    }
    for (int64_t i = 0; i < (int64_t)small.width * small.height; i++) {
        small.values[i] = floor(small.values[i] + 0.5);
    }
    return small;
}

oracle_image oracle_plane(oracle_image image, int32_t index)
{
    oracle_image plane = shrink(image, 8 - index % 4);
    for (int32_t octave = 0; octave < index / 4; octave++) {
        const oracle_image half = shrink(plane, 4);
        free(plane.values);
        plane = half;
    }
    return plane;
}

/* Where the middle of a pixel lies in the source, to the nearest 256th. */
static double source_place(int32_t index, int32_t from, int32_t to)
{
    const double place = 1 / ((double)to / from) * (index + 0.5) - 0.5;
    return fmin(fmax(rint(256 * place) / 256, 0), from - 1);
}

static oracle_image interpolate(oracle_image image, int32_t width, int32_t height)
{
    const oracle_image small = blank(width, height);
    for (int32_t i = 0; i < width * height; i++) {
        const double x = source_place(i % width, image.width, width);
        const double y = source_place(i / width, image.height, height);
        double sum = 0;
        for (int32_t row = (int32_t)y; row < y + 1; row++) {
            for (int32_t column = (int32_t)x; column < x + 1; column++) {
                sum += (1 - fabs(column - x)) * (1 - fabs(row - y)) * *pixel(image, column, row);
            }
        }
        small.values[i] = floor(sum + 0.5);
    }
    return small;
}

typedef struct window {
    oracle_image layer;
    int32_t x, y;
    bool sampled;
} window;

static double block_sum(window at, const oracle_node *node, int32_t across, int32_t down)
{
    const int32_t left = at.x + node->left + across * node->width, right = left + node->width - 1;
    const int32_t top = at.y + node->top + down * node->height, bottom = top + node->height - 1;
    if (at.sampled) {
        const double x = node->width / 8.0, y = node->height / 8.0;
        return *pixel(at.layer, left + (int32_t)x, top + (int32_t)(3 * y)) +
               *pixel(at.layer, left + (int32_t)(3 * x), top + (int32_t)(7 * y)) +
               *pixel(at.layer, left + (int32_t)(5 * x), top + (int32_t)y) +
               *pixel(at.layer, left + (int32_t)(7 * x), top + (int32_t)(5 * y));
    }
    double sum = 0;
    for (int32_t y = top; y <= bottom; y++) {
        for (int32_t x = left; x <= right; x++) {
            sum += *pixel(at.layer, x, y);
        }
    }
    return sum;
}

static double tree_value(window at, const oracle_tree *tree)
{
    static const int32_t bits[3][3] = {{128, 64, 32}, {1, 0, 16}, {2, 4, 8}};
    int32_t next = 0;
    do {
        const oracle_node *node = &tree->nodes[next];
        const double middle = block_sum(at, node, 1, 1);
        int32_t code = 0;
        for (int32_t i = 0; i < 9; i++) {
            code += block_sum(at, node, i % 3, i / 3) >= middle ? bits[i / 3][i % 3] : 0;
        }
        next = node->subset[code] ? node->inside : node->outside;
    } while (next > 0);
    return tree->leaves[-next];
}

static int32_t stages_passed(window at, const oracle_cascade *cascade)
{
    for (int32_t stage = 0; stage < ORACLE_STAGES; stage++) {
        double score = 0;
        for (int32_t i = 0; i < ORACLE_TREES; i++) {
            score += tree_value(at, &cascade->trees[stage][i]);
        }
        if (score < cascade->thresholds[stage] - 1e-5) {
            return stage;
        }
    }
    return ORACLE_STAGES;
}

/* OpenCV's scales are floats, and a product that rounds to a half there must do so here. */
static int32_t times(double value, float scale)
{
    return (int32_t)rintf((float)value * scale);
}

/* Every other window of a row, or every one, and returns the end of the boxes. */
static oracle_box *scan_row(window at, int32_t step, const oracle_cascade *cascade, float scale,
                            oracle_box *boxes)
{
    for (; at.x + cascade->width <= at.layer.width; at.x += step) {
        const int32_t passed = stages_passed(at, cascade);
        if (passed == ORACLE_STAGES) {
            *boxes++ = (oracle_box){times(at.x, scale), times(at.y, scale),
                                    times(cascade->width, scale), times(cascade->height, scale), 1};
        }
        at.x += passed == 0 && !at.sampled ? step : 0;
    }
    return boxes;
}

int32_t oracle_scan_opencv(oracle_image image, const oracle_cascade *cascade, double step,
                           oracle_box *boxes)
{
    oracle_box *end = boxes;
    const double stripes = ceil((image.width - cascade->width + 1) / 32.0);
    double factor = 1;
    while (rint(cascade->width * factor) <= image.width &&
           rint(cascade->height * factor) <= image.height) {
        const float scale = (float)factor;
        const oracle_image layer = interpolate(image, (int32_t)rintf((float)image.width / scale),
                                               (int32_t)rintf((float)image.height / scale));
        const int32_t rows = layer.height - cascade->height + 1, stride = scale < 2 ? 2 : 1;
        const double lines = stripes * fmax(ceil(floor((double)rows / stride) / stripes), 1);
        for (int32_t y = 0; y < rows && y < lines * stride; y += stride) {
            end = scan_row((window){layer, 0, y, false}, stride, cascade, scale, end);
        }
        free(layer.values);
        factor *= step;
    }
    return (int32_t)(end - boxes);
}

int32_t oracle_scan_epiphany(oracle_image image, const oracle_cascade *cascade, oracle_box *boxes)
{
    oracle_box *end = boxes;
    for (int32_t index = 0; image.width >> index / 4 >= cascade->width; index++) {
        const oracle_image layer = oracle_plane(image, index);
        const float scale = (float)ldexp(8.0 / (8 - index % 4), index / 4);
        for (int32_t y = 0; y + cascade->height <= layer.height; y++) {
            end = scan_row((window){layer, y % 2, y, true}, 2, cascade, scale, end);
        }
        free(layer.values);
    }
    return (int32_t)(end - boxes);
}

static bool are_alike(oracle_box a, oracle_box b)
{
    const double reach = 0.2 * (fmin(a.width, b.width) + fmin(a.height, b.height)) / 2;
    return abs(a.x - b.x) <= reach && abs(a.x + a.width - b.x - b.width) <= reach &&
           abs(a.y - b.y) <= reach && abs(a.y + a.height - b.y - b.height) <= reach;
}

/* Moves all that are linked to boxes[0] to just after it, and returns their mean. */
static oracle_box gather(oracle_box *boxes, int32_t count, bool by_area)
{
    double x = 0, y = 0, width = 0, height = 0, total = 0;
    int32_t size = 1;
    for (int32_t next = 0; next < size; next++) {
        const oracle_box box = boxes[next];
        const double weight = by_area ? box.width * box.height : 1;
        x += weight * box.x;
        y += weight * box.y;
        width += weight * box.width;
        height += weight * box.height;
        total += weight;
        for (int32_t i = size; i < count; i++) {
            const oracle_box other = boxes[i];
            if (are_alike(box, other)) {
                boxes[i] = boxes[size];
                boxes[size++] = other;
            }
        }
    }
    const float share = 1 / (float)total;
    return (oracle_box){times(x, share), times(y, share), times(width, share), times(height, share),
                        size};
}

static bool is_swallowed(oracle_box box, oracle_box by)
{
    const double x = rint(0.2 * by.width), y = rint(0.2 * by.height);
    return (by.windows > fmax(3, box.windows) || box.windows < 3) && box.x >= by.x - x &&
           box.y >= by.y - y && box.x + box.width <= by.x + by.width + x &&
           box.y + box.height <= by.y + by.height + y;
}

static int32_t group(oracle_box *boxes, int32_t count, int32_t min_neighbours, bool by_area)
{
    oracle_box *means = oracle_allocate(count + 1, sizeof *means);
    int32_t groups = 0, kept = 0;
    for (int32_t first = 0; first < count;) {
        means[groups] = gather(boxes + first, count - first, by_area);
        first += means[groups].windows;
        groups += means[groups].windows > min_neighbours;
    }
    for (int32_t i = 0; i < groups; i++) {
        bool swallowed = false;
        for (int32_t j = 0; j < groups; j++) {
            swallowed |= j != i && is_swallowed(means[i], means[j]);
        }
        boxes[kept] = means[i];
        kept += !swallowed;
    }
    free(means);
    return kept;
}

static int by_place(const void *left, const void *right)
{
    const oracle_box *a = left, *b = right;
    const int differences[] = {a->y - b->y, a->x - b->x, a->width - b->width, a->height - b->height,
                               a->windows - b->windows};
    int i = 0;
    while (i < 4 && differences[i] == 0) {
        i++;
    }
    return differences[i];
}

int32_t oracle_faces(oracle_box *boxes, int32_t count, int32_t min_neighbours, bool by_area,
                     oracle_image image)
{
    count = min_neighbours > 0 ? group(boxes, count, min_neighbours, by_area) : count;
    for (int32_t i = 0; i < count; i++) {
        boxes[i].width = (int32_t)fmin(boxes[i].width, image.width - boxes[i].x);
        boxes[i].height = (int32_t)fmin(boxes[i].height, image.height - boxes[i].y);
    }
    qsort(boxes, (size_t)count, sizeof *boxes, by_place);
    return count;
}
