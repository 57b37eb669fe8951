#include "src/io/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t bw_text_lead(const char *text)
{
    const size_t mark = strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return mark + strspn(text + mark, BW_BLANKS);
}

void bw_text_unify_line_ends(char *text)
{
    char *kept = text + strcspn(text, "\r");
    for (const char *at = kept; *at; at++) {
        if (*at != '\r') {
            *kept++ = *at;
        } else if (at[1] != '\n') {
            *kept++ = '\n';
        }
    }
    *kept = '\0';
}

/* The bytes of the UTF-8 character that starts here; 0 if none does. */
static size_t character_length(const uint8_t *at)
{
    static const uint32_t least[] = {[2] = 0x80, 0x800, 0x10000};
    if (*at < 0xc0) {
        return *at < 0x80;
    }
    const size_t length = *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    uint32_t code = *at & (0xffU >> length);
    for (size_t i = 1; i < length; i++) {
        if (at[i] >> 6 != 2) {
            return 0;
        }
        code = code << 6 | (at[i] & 0x3f);
    }
    const bool surrogate = code >= 0xd800 && code < 0xe000;
    return code >= least[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

bool bw_text_is_utf8(const char *text)
{
    size_t length = 1;
    while (*text && length) {
        length = character_length((const uint8_t *)text);
        text += length;
    }
    return !*text;
}

const char *bw_text_to_utf8(bw_arena **arena, const char *text)
{
    if (bw_text_is_utf8(text)) {
        return text;
    }
    uint8_t *copy = bw_arena_zeroed(arena, 2 * (int64_t)strlen(text) + 1, 1), *end = copy;
    for (const uint8_t *at = (const uint8_t *)text; copy && *at; at++) {
        const size_t length = character_length(at);
        if (length > 0) {
            end = mempcpy(end, at, length);
            at += length - 1;
        } else if (*at < 0xa0) {
            *end++ = '?'; /* a control code in Latin-1, so the text is in something else */
        } else {
            *end++ = 0xc0 | *at >> 6;
            *end++ = 0x80 | (*at & 0x3f);
        }
    }
    return (const char *)copy;
}

char *bw_text_trim(char *text)
{
    text += strspn(text, BW_BLANKS);
    size_t length = strlen(text);
    while (length && strchr(BW_BLANKS, text[length - 1])) {
        text[--length] = '\0';
    }
    return text;
}

bool bw_text_number(const char *word, double *value)
{
    char *end = NULL;
    *value = strtod(word, &end);
    return end != word && !*end;
}

bool bw_text_integer(const char *word, int64_t lowest, int64_t highest, int64_t *value)
{
    double number = 0;
    if (!bw_text_number(word, &number) || number != floor(number) || fabs(number) >= 0x1p63) {
        return false;
    }
    *value = (int64_t)number;
    return *value >= lowest && *value <= highest;
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

/* Digits with at most a sign and a mark. Up to 15 of them and their power of ten are exact in a
 * double, so that one division rounds as strtod() would, in a fraction of its time. */
static bool read_plain(const char *word, char decimal, double *value)
{
    const char *at = word + (*word == '-');
    int64_t whole = 0, power = 0, digits = 0;
    for (; digits < 15 && (is_digit(*at) || (*at == decimal && !power)); at++) {
        power = *at == decimal ? 1 : 10 * power;
        whole = *at == decimal ? whole : 10 * whole + (*at - '0');
        digits += *at != decimal;
    }
    *value = (*word == '-' ? -1 : 1) * (double)whole / (double)(power ? power : 1);
    return !*at && digits > 0;
}

/* The bytes of what separates groups of digits, if that starts here and a whole group follows. */
static size_t group_mark_length(const char *at, char decimal)
{
    static const char *const marks[] = {".",           ",", " ", "'", "\xc2\xa0", "\xe2\x80\xaf",
                                        "\xe2\x80\x99"};
    for (size_t i = 0; *at != decimal && i < sizeof marks / sizeof *marks; i++) {
        const size_t length = strlen(marks[i]);
        if (strncmp(at, marks[i], length) == 0 && strspn(at + length, "0123456789") == 3) {
            return length;
        }
    }
    return 0;
}

bool bw_text_measurement(const char *word, char decimal, double *value)
{
    if (read_plain(word, decimal, value)) {
        return true;
    }
    enum { TOO_LONG = 400 };
    char plain[TOO_LONG + 1], *end = plain; /* it may gain a sign */
    if (strnlen(word, TOO_LONG) == TOO_LONG) {
        return false;
    }
    const size_t sign = strncmp(word, "\xe2\x88\x92", 3) == 0 ? 3 : *word == '-' || *word == '+';
    *end++ = sign && *word != '+' ? '-' : '+';
    word += sign;
    const size_t lead = strspn(word, "0123456789");
    const bool may_group = lead >= 1 && lead <= 3 && *word != '0';
    end = mempcpy(end, word, lead);
    word += lead;
    for (size_t mark = 0; may_group && (mark = group_mark_length(word, decimal));
         word += mark + 3) {
        end = mempcpy(end, word + mark, 3);
    }
    if (*word == decimal) {
        *end++ = '.';
        word++;
    }
    memcpy(end, word, strlen(word) + 1);
    return !word[strspn(word, "0123456789eE+-")] && bw_text_number(plain, value) &&
           isfinite(*value);
}

bw_number_text bw_text_from_number(double value)
{
    bw_number_text number;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(number.text, sizeof number.text, "%.*g", digits, value);
        if (strtod(number.text, NULL) == value) {
            break;
        }
    }
    return number;
}

const char *bw_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *bw_path_extension(const char *path)
{
    const char *dot = strrchr(bw_path_name(path), '.');
    return dot ? dot : path + strlen(path);
}

char *bw_path_folder(bw_arena **arena, const char *path)
{
    return bw_path_beside(arena, path, bw_path_name(path) == path ? "." : "");
}

char *bw_path_beside(bw_arena **arena, const char *path, const char *name)
{
    return bw_arena_format(arena, "%.*s%s", (int)(bw_path_name(path) - path), path, name);
}
