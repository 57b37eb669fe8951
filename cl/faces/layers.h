/* What the host and the kernels of face detection share. */
#ifndef BW_CL_FACES_LAYERS_H
#define BW_CL_FACES_LAYERS_H

/* Rows of grey bytes in the pyramid's buffer. */
typedef struct bw_plane {
    int64_t offset;
    int32_t width, height;
} bw_plane;

/* Vectors may read this many taps past a layer's last, and bytes past a plane's. */
#define BW_FACE_SLACK 64

/* The image at one scale. It is a plane as it stands, or is resampled from one by taps. A tap is
 * the place of a source pixel in 256ths, and never lies beyond the last pixel. */
typedef struct bw_face_layer {
    bw_plane plane;
    int32_t column_taps, row_taps; /* where each list starts */
    int32_t columns, rows;         /* of the places that a window's corner may take */
    int32_t step;                  /* from one window to the next, both ways: 1 or 2 */
    float scale;                   /* image pixels to one of the layer's */
} bw_face_layer;

/* An entry of the queue: a row of tiles. They are taken from the left, since OpenCV's scan skips
 * the window after one that the first stage rejects, and that carries from tile to tile. */
typedef struct bw_band {
    int32_t layer, top;
} bw_band;

/* A window that passed every stage. */
typedef struct bw_hit {
    int32_t layer, x, y;
} bw_hit;

typedef struct bw_tally {
    int32_t next_band;
    int32_t hits; /* which may be more than were stored */
} bw_tally;

#endif
