/* Where the labelled pixels of some scenes are, and which of them touch. */
#ifndef BW_TRAIN_PIXELS_H
#define BW_TRAIN_PIXELS_H

#include "host/arena.h"

#include <bandwise/train.h>

typedef struct bw_labelled_pixel {
    int32_t scene, row, column;
    int32_t group; /* the first scene with the same group's name; 0 if there are no names */
    int32_t label;
    int32_t region;   /* shared by an 8-connected patch of one label, and by no other pixel */
    int32_t gathered; /* its column, from 1, if the cube has become a row of labelled pixels */
} bw_labelled_pixel;

typedef struct bw_pixel_list {
    bw_labelled_pixel *pixels; /* by scene, then row, then column */
    int32_t count;
} bw_pixel_list;

/* Refuses unfit label maps, too many classes, groups for only some scenes, and scenes with no label
 * at all. */
bw_status bw_pixel_list_create(const bw_scene *scenes, int32_t scene_count, bw_arena **arena,
                               bw_pixel_list *list, bw_error *error);

/* Refuses a pixel that is labelled in two copies of a cube, whatever their names and formats. It
 * would be both learnt and held out, and usually one of the label maps is another cube's. */
bw_status bw_scenes_check_distinct(const bw_scene *scenes, const bw_pixel_list *list,
                                   bw_error *error);

/* Records a fault of all the scenes' labels together. The status is BW_ERROR_DATA. */
void bw_scenes_blame(const bw_scene *scenes, int32_t scene_count, const char *fault,
                     bw_error *error);

#endif
