#include "host/scroll.h"

#include <stdlib.h>
#include <string.h>

static ssize_t append(void *user, const char *bytes, size_t count)
{
    bw_scroll *scroll = user;
    const size_t size = scroll->size + count;
    if (size >= scroll->room && !scroll->torn) {
        scroll->room = 2 * size + 1;
        char *text = realloc(scroll->text, scroll->room);
        scroll->text = text ? text : scroll->text;
        scroll->torn = !text;
    }
    if (scroll->torn) {
        return 0;
    }
    *(char *)mempcpy(scroll->text + scroll->size, bytes, count) = '\0';
    scroll->size = size;
    return (ssize_t)count;
}

bool bw_scroll_begin(bw_scroll *scroll)
{
    *scroll = (bw_scroll){0};
    scroll->stream = fopencookie(scroll, "w", (cookie_io_functions_t){.write = append});
    return scroll->stream != NULL;
}

char *bw_scroll_end(bw_scroll *scroll)
{
    const bool failed = ferror(scroll->stream);
    fclose(scroll->stream);
    append(scroll, "", 0); /* an empty text has no memory yet */
    if (failed || scroll->torn) {
        free(scroll->text);
        return NULL;
    }
    return scroll->text;
}
