/* What a kernel that was compiled as host C++ and the stand-in driver know of each other. */
#ifndef BW_TESTS_STAND_IN_KERNEL_H
#define BW_TESTS_STAND_IN_KERNEL_H

enum { STAND_IN_WARP = 32, STAND_IN_MAX_ARGUMENTS = 32 };

typedef enum stand_in_wait { STAND_IN_FOR_WARP = 1, STAND_IN_FOR_BLOCK } stand_in_wait;

/* Where the running thread is in its launch. */
typedef struct stand_in_place {
    unsigned thread, threads, block, blocks;
    void (*wait)(stand_in_wait scope, int line);
} stand_in_place;

/* What a texture object's handle points to. */
typedef struct stand_in_texture {
    unsigned long long address;
    unsigned long rows, columns, pitch;
} stand_in_texture;

enum { STAND_IN_VALUE, STAND_IN_POINTER, STAND_IN_TEXTURE };

typedef struct stand_in_kernel {
    void (*run)(void **arguments);
    stand_in_place *place;
    char *shared_start, *shared_end; /* of the whole program */
    int launch_bound;
    int argument_count;
    int sizes[STAND_IN_MAX_ARGUMENTS];
    int kinds[STAND_IN_MAX_ARGUMENTS];
} stand_in_kernel;

#endif
