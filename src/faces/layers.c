/* Where the scan is OpenCV's, so is each choice of float or double: a size that rounds the other
 * way gives other boxes. */
#include "src/faces/layers.h"

#include <math.h>

static int32_t scaled(int32_t value, float scale)
{
    return (int32_t)lrintf((float)value * scale);
}

bw_face bw_face_layer_box(const bw_cascade *cascade, float scale, int32_t x, int32_t y)
{
    return (bw_face){scaled(x, scale), scaled(y, scale), scaled(cascade->width, scale),
                     scaled(cascade->height, scale), 1};
}

typedef struct search {
    int32_t width, height;
    const bw_cascade *cascade;
    const bw_face_options *options;
    bool sampled;
} search;

/* How many scales have a window that fits the image. Fills `scales` unless it is NULL. */
static int32_t list_scales(const search *job, float *scales)
{
    double factor = 1;
    for (int32_t count = 0;; count++) {
        const bw_plane plane = bw_pyramid_plane(job->width, job->height, job->sampled ? count : 0);
        if (lrint(job->cascade->width * factor) > plane.width ||
            lrint(job->cascade->height * factor) > plane.height) {
            return count;
        }
        if (scales) {
            scales[count] = job->sampled ? bw_pyramid_scale(count) : (float)factor;
        }
        factor *= job->sampled ? 1 : job->options->scale;
    }
}

static double distance_from(const search *job, float scale, int32_t size)
{
    const bw_face box = bw_face_layer_box(job->cascade, scale, 0, 0);
    return hypot(box.width - size, box.height - size);
}

/* Narrows [first, end) to the scales that the limits on size allow. */
static void limit_scales(const search *job, const float *scales, int32_t *first, int32_t *end)
{
    const int32_t count = *end, least = job->options->min_size, most = job->options->max_size;
    *first = *end = 0;
    for (int32_t i = 0; i < count; i++) {
        const bw_face box = bw_face_layer_box(job->cascade, scales[i], 0, 0);
        *first += bw_min(box.width, box.height) < least;
        *end += most == 0 || bw_max(box.width, box.height) <= most;
    }
    if (*first >= *end && *end > 0 && *first < count) {
        *first = 0;
        for (int32_t i = 1; i < count; i++) {
            if (distance_from(job, scales[i], least) < distance_from(job, scales[*first], least)) {
                *first = i;
            }
        }
        *end = *first + 1;
    }
}

/* Appends the taps for `to` pixels, and then copies of the last. Returns where they start. */
static int32_t add_taps(bw_face_layer_list *list, int32_t from, int32_t to)
{
    const int64_t start = list->tap_count;
    const double ratio = 1 / ((double)to / from);
    for (int32_t i = 0; list->taps && i < to + BW_FACE_SLACK; i++) {
        const double place = ratio * ((double)bw_min(i, to - 1) + 0.5) - 0.5;
        list->taps[start + i] = (int32_t)bw_clamp(lrint(256 * place), 0, 256 * (from - INT64_C(1)));
    }
    list->tap_count += to + BW_FACE_SLACK;
    return (int32_t)start;
}

/* OpenCV cuts each layer into as many stripes as its first is wide in 32s, and rounds their height
 * in a way that may leave out the last row. */
static int32_t rows_in_stripes(const bw_face_layer *layer, const bw_face_layer *first)
{
    const int64_t stripes = bw_divide_up(first->columns, 32);
    const int64_t lines = bw_max(bw_divide_up(layer->rows / layer->step, stripes), 1);
    return (int32_t)bw_min(layer->rows, stripes * lines * layer->step);
}

static void add_layer(const search *job, bw_plane plane, float scale, bw_face_layer_list *list)
{
    const int32_t width = job->sampled ? plane.width : (int32_t)lrintf((float)plane.width / scale);
    const int32_t height =
        job->sampled ? plane.height : (int32_t)lrintf((float)plane.height / scale);
    bw_face_layer *layer = &list->layers[list->count];
    *layer = (bw_face_layer){.plane = plane,
                             .columns = width - job->cascade->width + 1,
                             .rows = height - job->cascade->height + 1,
                             .step = job->sampled || scale < 2 ? 2 : 1,
                             .scale = scale};
    if (layer->columns < 1 || layer->rows < 1) {
        return;
    }
    list->count++;
    if (!job->sampled) {
        layer->rows = rows_in_stripes(layer, list->layers);
        layer->column_taps = add_taps(list, plane.width, width);
        layer->row_taps = add_taps(list, plane.height, height);
    }
}

/* Without room for taps it only counts them. */
static void add_layers(const search *job, const bw_pyramid *pyramid, const float *scales,
                       int32_t first, int32_t end, bw_face_layer_list *list)
{
    list->count = 0;
    list->tap_count = 1; /* so that the table is never empty */
    for (int32_t i = first; i < end; i++) {
        add_layer(job, pyramid->planes[job->sampled ? i : 0], scales[i], list);
    }
}

bw_status bw_face_layers_create(bw_plan *frame, const bw_raster *image, const bw_cascade *cascade,
                                const bw_face_options *options, bw_pyramid *pyramid,
                                bw_face_layer_list *list, bw_error *error)
{
    const search job = {(int32_t)image->columns, (int32_t)image->rows, cascade, options,
                        options->scan == BW_SCAN_EPIPHANY};
    *list = (bw_face_layer_list){0};
    int32_t first = 0, end = list_scales(&job, NULL);
    float *scales = NULL;
    BW_TRY(BW_PLAN_ARRAY(frame, scales, end + 1, error));
    list_scales(&job, scales);
    limit_scales(&job, scales, &first, &end);
    if (first >= end) {
        return BW_OK;
    }
    BW_TRY(bw_pyramid_fit(pyramid, frame, image, job.sampled ? end : 1, error));
    BW_TRY(BW_PLAN_ARRAY(frame, list->layers, end - first, error));
    add_layers(&job, pyramid, scales, first, end, list);
    BW_TRY(BW_PLAN_ARRAY(frame, list->taps, list->tap_count, error));
    add_layers(&job, pyramid, scales, first, end, list);
    return BW_OK;
}
