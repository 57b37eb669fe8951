#include "host/job.h"
#include "host/rasters/raster.h"
#include "src/faces/grouping.h"
#include "src/faces/layers.h"
#include "src/faces/photo.h"

struct bw_face_detector {
    bw_plan plan;
    bw_face_options options;
    bw_pyramid pyramid;
    bw_cascade_scan scan;

    /* For images laid out like `layout`, which has no rows until they are all there. */
    bw_plan frame;
    bw_raster layout;
    bw_face_layer_list layers;
    bw_grouping grouping;
};

bw_face_options bw_face_defaults(void)
{
    return (bw_face_options){
        .scan = BW_SCAN_OPENCV, .scale = 1.1, .min_neighbours = BW_USUAL_NEIGHBOURS};
}

static bw_status check_options(const bw_face_options *options, const bw_cascade *cascade,
                               bw_error *error)
{
    if (options->scan != BW_SCAN_OPENCV && options->scan != BW_SCAN_EPIPHANY) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "there is no scan number %d", (int)options->scan);
    }
    if (!(options->scale >= BW_MIN_FACE_SCALE && options->scale <= BW_MAX_FACE_SCALE)) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "the scale must be from %g to %d, not %g",
                       BW_MIN_FACE_SCALE, BW_MAX_FACE_SCALE, options->scale);
    }
    if (options->min_neighbours < 0 || options->min_size < 0 || options->max_size < 0) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "neighbours and sizes can't be negative");
    }
    if (options->max_size > 0 && options->max_size < options->min_size) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "the largest size, %d, is below the smallest, %d",
                       options->max_size, options->min_size);
    }
    if (!cascade->commands) {
        return BW_FAIL(error, BW_ERROR_ARGUMENT, "the cascade is empty: read one first");
    }
    if (options->max_size > 0 && options->max_size < bw_max(cascade->width, cascade->height)) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s finds nothing under %d x %d pixels, so a largest size of %d leaves "
                       "nothing to search; raise it, or enlarge the image",
                       cascade->name, cascade->width, cascade->height, options->max_size);
    }
    return BW_OK;
}

static bw_status prepare_scan(bw_face_detector *detector, const bw_cascade *cascade,
                              bw_error *error)
{
    bw_face_options *options = &detector->options;
    const bool sampled = options->scan == BW_SCAN_EPIPHANY;
    if (options->min_neighbours == BW_USUAL_NEIGHBOURS) {
        options->min_neighbours = sampled ? 1 : 3;
    }
    BW_TRY(check_options(options, cascade, error));
    BW_TRY(bw_cascade_scan_create(&detector->scan, &detector->plan, cascade, sampled, error));
    return bw_pyramid_create(&detector->pyramid, &detector->plan, error);
}

typedef struct order {
    const bw_cascade *cascade;
    const bw_face_options *options;
} order;

static void release_frame(void *job)
{
    bw_plan_release(&((bw_face_detector *)job)->frame);
}

static bw_status prepare(void *job, const void *arguments, bw_error *error)
{
    bw_face_detector *detector = job;
    const order *given = arguments;
    detector->plan.on_release = release_frame;
    detector->options = given->options ? *given->options : bw_face_defaults();
    if (given->cascade) {
        return prepare_scan(detector, given->cascade, error);
    }
    bw_cascade frontal;
    BW_TRY(bw_cascade_read(NULL, &frontal, error));
    const bw_status status = prepare_scan(detector, &frontal, error);
    bw_cascade_release(&frontal);
    return status;
}

bw_status bw_face_detector_create(bw_context *context, const bw_cascade *cascade,
                                  const bw_face_options *options, bw_face_detector **detector,
                                  bw_error *error)
{
    return bw_job_create(context, sizeof **detector, false, prepare, &(order){cascade, options},
                         (void *)detector, error);
}

static bw_status fit(bw_face_detector *detector, const bw_raster *image, bw_error *error)
{
    bw_plan *frame = &detector->frame;
    bw_cascade_scan *scan = &detector->scan;
    bw_plan_release(frame);
    frame->context = detector->plan.context;
    detector->layout = (bw_raster){0};
    BW_TRY(bw_face_layers_create(frame, image, &scan->cascade, &detector->options,
                                 &detector->pyramid, &detector->layers, error));
    if (detector->layers.count > 0) {
        BW_TRY(bw_cascade_scan_fit(scan, frame, detector->layers, detector->pyramid.pixels, error));
        BW_TRY(bw_grouping_create(&detector->grouping, frame, scan->room, error));
    }
    detector->layout = *image;
    return BW_OK;
}

static bw_status search(void *job, const void *arguments, bw_error *error)
{
    bw_face_detector *detector = job;
    const bw_raster *image = arguments;
    bw_cascade_scan *scan = &detector->scan;
    bw_grouping *grouping = &detector->grouping;
    if (!bw_raster_same_layout(&detector->layout, image)) {
        BW_TRY(fit(detector, image, error));
    }
    if (detector->layers.count == 0) {
        *grouping = (bw_grouping){0};
        return BW_OK;
    }
    BW_TRY(bw_pyramid_run(&detector->pyramid, image, bw_photo_shift(image), error));
    BW_TRY(bw_cascade_scan_run(scan, error));
    if (scan->counts->hits > scan->room) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: more than %d windows pass the cascade; raise the scale or the smallest "
                       "size, or use a cascade with more stages",
                       bw_raster_name(image, "the image"), scan->room);
    }
    grouping->count = scan->counts->hits;
    for (int32_t i = 0; i < grouping->count; i++) {
        const bw_hit *hit = &scan->hits[i];
        grouping->boxes[i] = bw_face_layer_box(
            &scan->cascade, detector->layers.layers[hit->layer].scale, hit->x, hit->y);
    }
    return bw_grouping_run(grouping, detector->plan.context, &detector->options, image, error);
}

bw_status bw_face_detector_run(bw_face_detector *detector, const bw_raster *image,
                               bw_face_list *found, bw_error *error)
{
    *found = (bw_face_list){0};
    BW_TRY(bw_photo_check(image, error));
    BW_TRY(bw_job_run(detector, search, NULL, image, error));
    *found = (bw_face_list){detector->grouping.boxes, detector->grouping.count};
    return BW_OK;
}

void bw_face_detector_destroy(bw_face_detector *detector)
{
    bw_job_destroy(detector);
}
