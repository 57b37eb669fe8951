#include "src/io/json.h"

#include "host/scroll.h"

#include <errno.h>
#include <stdlib.h>

bw_status bw_json_parse(const char *text, size_t flags, json_t **root, json_error_t *problem,
                        bw_error *error)
{
    errno = 0;
    *root = json_loads(text, flags, problem);
    return !*root && errno == ENOMEM ? BW_FAIL_MEMORY(error) : BW_OK;
}

char *bw_json_dump(const json_t *root, size_t flags)
{
    bw_scroll scroll;
    if (!root || !bw_scroll_begin(&scroll)) {
        return NULL;
    }
    const int failed = json_dumpf(root, scroll.stream, flags);
    char *text = bw_scroll_end(&scroll);
    if (failed) {
        free(text);
    }
    return failed ? NULL : text;
}
