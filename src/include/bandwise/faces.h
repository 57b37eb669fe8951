/* Faces in photographs, or whatever else one of OpenCV's LBP cascades was trained for.
 *
 * The arithmetic is in integers, so an image gives the same boxes on every device, with every
 * variant and whatever came before it. */
#ifndef BANDWISE_FACES_H
#define BANDWISE_FACES_H

#include <bandwise/context.h>
#include <bandwise/raster.h>

#define BW_MAX_CASCADE_WINDOW 255     /* pixels, each way */
#define BW_MAX_FACE_SIDE (1 << 20)    /* of an image */
#define BW_MAX_FACE_WINDOWS (1 << 20) /* that may pass the cascade in one image */
#define BW_MIN_FACE_SCALE 1.001
#define BW_MAX_FACE_SCALE 16
#define BW_USUAL_NEIGHBOURS (-1)

/* A cascade in its packed form. Only the two functions below make one. */
typedef struct bw_cascade {
    const char *name;      /* what messages call it */
    int32_t width, height; /* of its window, which is the smallest box that it finds */
    int32_t stages, features;
    int32_t largest_block; /* pixels */
    bool has_trees;        /* with more than one feature */
    const void *commands;
    int64_t bytes;
    struct bw_arena *owned;
} bw_cascade;

/* Reads the XML that opencv_traincascade writes for LBP features. A NULL path gives OpenCV's
 * frontal-face cascade, which is built in. */
BW_API bw_status bw_cascade_read(const char *path, bw_cascade *cascade, bw_error *error);

/* The same from a string. */
BW_API bw_status bw_cascade_parse(const char *name, const char *xml, bw_cascade *cascade,
                                  bw_error *error);

/* Zeroes it. Accepts NULL and a zeroed cascade. */
BW_API void bw_cascade_release(bw_cascade *cascade);

typedef enum bw_face_scan {
    BW_SCAN_OPENCV,  /* the pyramid, the windows and the block sums of detectMultiScale() */
    BW_SCAN_EPIPHANY /* four layers an octave, a checkerboard of windows, four samples a block */
} bw_face_scan;

typedef struct bw_face_options {
    bw_face_scan scan;
    double scale; /* from one size of window to the next, for BW_SCAN_OPENCV; default 1.1 */
    /* A face needs more windows than this. With 0, every window is a box of its own. The default,
     * BW_USUAL_NEIGHBOURS, is 3, or 1 for BW_SCAN_EPIPHANY, which has fewer windows on a face. */
    int32_t min_neighbours;
    /* Limits on both sides of a window, in pixels; 0: none. If they fall between two sizes, the
     * one nearest to `min_size` is searched. */
    int32_t min_size, max_size;
} bw_face_options;

/* A box inside the image. x counts columns from the left, and y rows from the top. */
typedef struct bw_face {
    int32_t x, y, width, height;
    int32_t windows; /* that it is the mean of: the more, the surer */
} bw_face;

typedef struct bw_face_list {
    const bw_face *faces; /* ordered by y, then x */
    int32_t count;
} bw_face_list;

/* A plan: the kernels for one cascade, and buffers for the latest image's size and layout. */
typedef struct bw_face_detector bw_face_detector;

BW_API bw_face_options bw_face_defaults(void);

/* Compiles all that the detector will need. It keeps a copy of the cascade. With NULL for
 * `cascade` it finds frontal faces, and `options` may be NULL too. */
BW_API bw_status bw_face_detector_create(bw_context *context, const bw_cascade *cascade,
                                         const bw_face_options *options,
                                         bw_face_detector **detector, bw_error *error);

/* Searches an image of any size: uint8 or uint16, grey or red, green and blue, with or without
 * alpha, which is ignored. The device needs room for a byte a pixel, or four with BW_SCAN_EPIPHANY.
 * An image laid out like the one before allocates nothing. The list lasts until the next run. */
BW_API bw_status bw_face_detector_run(bw_face_detector *detector, const bw_raster *image,
                                      bw_face_list *found, bw_error *error);

/* Accepts NULL. */
BW_API void bw_face_detector_destroy(bw_face_detector *detector);

/* Paints the image with the boxes on it, as uint8 red, green and blue. Release the picture. */
BW_API bw_status bw_faces_draw(const bw_raster *image, bw_face_list found, bw_raster *picture,
                               bw_error *error);

#endif
