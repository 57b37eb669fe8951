/* Text that is written through a stream into memory. glibc's open_memstream() would drop what it
 * has no room for, and report no error. */
#ifndef BW_HOST_SCROLL_H
#define BW_HOST_SCROLL_H

#include <stdbool.h>
#include <stdio.h>

/* It must not move while it is open. */
typedef struct bw_scroll {
    FILE *stream;
    char *text;
    size_t size, room;
    bool torn;
} bw_scroll;

/* False when memory runs out. Otherwise bw_scroll_end() must follow. */
bool bw_scroll_begin(bw_scroll *scroll);

/* The whole text, to free(); NULL if memory ran out at any time. */
char *bw_scroll_end(bw_scroll *scroll);

#endif
