#include "host/kernel_text.h"

#include "host/scroll.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_FILES = 256 };

static const char directive[] = "#include \"";

// NOLINTNEXTLINE(misc-no-recursion): each file is entered at most once
static bw_status include(FILE *stream, const char *name, size_t length, bool *seen, bw_error *error)
{
    const bw_kernel_file *file = bw_kernel_files;
    while (file->name && (strlen(file->name) != length || strncmp(file->name, name, length) != 0)) {
        file++;
    }
    if (!file->name || file - bw_kernel_files >= MAX_FILES) {
        return BW_FAIL(error, BW_ERROR_DEVICE, "there is no kernel file %.*s", (int)length, name);
    }
    if (seen[file - bw_kernel_files]) {
        return BW_OK;
    }
    seen[file - bw_kernel_files] = true;
    fprintf(stream, "#line 1 \"%s\"\n", file->name);
    int number = 1;
    for (const char *line = file->text; *line; number++) {
        const size_t width = strcspn(line, "\n");
        if (strncmp(line, directive, strlen(directive)) == 0) {
            const char *included = line + strlen(directive);
            BW_TRY(include(stream, included, strcspn(included, "\""), seen, error));
            fprintf(stream, "#line %d \"%s\"\n", number + 1, file->name);
        } else {
            fprintf(stream, "%.*s\n", (int)width, line);
        }
        line += width + (line[width] == '\n');
    }
    return BW_OK;
}

bw_status bw_kernel_text(const char *prelude, const char *macros, const char *file, char **text,
                         bw_error *error)
{
    *text = NULL;
    bw_scroll scroll;
    if (!bw_scroll_begin(&scroll)) {
        return BW_FAIL_MEMORY(error);
    }
    FILE *stream = scroll.stream;
    bool seen[MAX_FILES] = {false};
    fputs(macros, stream);
    bw_status status = include(stream, prelude, strlen(prelude), seen, error);
    if (status == BW_OK) {
        status = include(stream, file, strlen(file), seen, error);
    }
    char *whole = bw_scroll_end(&scroll);
    if (status != BW_OK) {
        free(whole);
        return status;
    }
    *text = whole;
    return whole ? BW_OK : BW_FAIL_MEMORY(error);
}
