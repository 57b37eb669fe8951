/* A packed cascade: one flat run of integer commands, in the order of their use. Each stage is a
 * bw_stage_command and then its features. A stage of no features ends the run, with a face. */
#ifndef BW_CL_FACES_COMMANDS_H
#define BW_CL_FACES_COMMANDS_H

typedef struct bw_stage_command {
    int32_t features;
    int32_t threshold; /* the least score that passes */
} bw_stage_command;

/* Compares the eight outer blocks of 3 × 3 with the middle one, which gives an 8-bit code. */
typedef struct bw_feature_command {
    uint32_t blocks; /* from the low byte: left, top, and a block's width and height */
    /* From the low byte: this feature's place in its tree, the place that follows if the code is in
     * the subset, and the one if it isn't. Place 0 is the next tree's root, so a stump has zeros.
     */
    uint32_t links;
    int32_t weight;     /* added to the score if the code is in the subset */
    uint32_t subset[8]; /* a bit for each code */
} bw_feature_command;

#endif
