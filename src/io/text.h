/* Lines, words and numbers in text files, and the parts of a path. Each public entry calls
 * bw_locale_enter() once; everything else in this folder relies on it. */
#ifndef BW_IO_TEXT_H
#define BW_IO_TEXT_H

#include "host/arena.h"
#include "host/text.h"

#define BW_BLANKS " \t\r\n\f\v"

/* How many bytes of byte-order mark and blanks `text` starts with. */
size_t bw_text_lead(const char *text);

/* Turns CR and CRLF into LF, in place. */
void bw_text_unify_line_ends(char *text);

bool bw_text_is_utf8(const char *text);

/* `text` itself if it is UTF-8, else a copy that takes the bytes which aren't for Latin-1. NULL
 * when memory runs out. */
const char *bw_text_to_utf8(bw_arena **arena, const char *text);

/* Cuts off the blanks at both ends, in place. */
char *bw_text_trim(char *text);

/* Both take the whole word or nothing. An integer may be written as 3.0 or 3e2. */
bool bw_text_number(const char *word, double *value);
bool bw_text_integer(const char *word, int64_t lowest, int64_t highest, int64_t *value);

/* A finite number as people write it, with `decimal` ('.' or ',') as its mark. The other one, a
 * space or an apostrophe may separate groups of three digits. */
bool bw_text_measurement(const char *word, char decimal, double *value);

typedef struct bw_number_text {
    char text[32];
} bw_number_text;

/* Few digits that read back as exactly `value`. */
bw_number_text bw_text_from_number(double value);

/* The part after the last slash. */
const char *bw_path_name(const char *path);

/* The name's last dot and what follows, or the empty end of the path. */
const char *bw_path_extension(const char *path);

/* "." if the path names none. NULL when memory runs out. */
char *bw_path_folder(bw_arena **arena, const char *path);

/* The path of `name` in the same folder. NULL when memory runs out. */
char *bw_path_beside(bw_arena **arena, const char *path, const char *name);

#endif
