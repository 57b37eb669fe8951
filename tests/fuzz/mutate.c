#include "tests/fuzz/mutate.h"

#include "host/numbers.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

enum { MOST_NEW_BYTES = 2048 };

typedef struct span {
    size_t start, size;
} span;

typedef bool membership(unsigned char byte);

static bool in_number(unsigned char byte)
{
    return isdigit(byte) || byte == '.' || byte == '-';
}

static bool in_word(unsigned char byte)
{
    return isalnum(byte) || byte == '_';
}

static bool in_line(unsigned char byte)
{
    return byte != '\n';
}

/* The run of such bytes at or after a random place. It is empty if there is none. */
static span pick(const char *text, size_t size, membership *belongs, uint64_t *random)
{
    size_t end = bw_random_next(random) % size;
    while (end < size && !belongs(text[end])) {
        end++;
    }
    while (end < size && belongs(text[end])) {
        end++;
    }
    size_t start = end;
    while (start > 0 && belongs(text[start - 1])) {
        start--;
    }
    return (span){start, end - start + (belongs == in_line && end < size)};
}

static size_t replace(char *text, size_t size, size_t room, span old, const char *new,
                      size_t length)
{
    char aside[MOST_NEW_BYTES];
    if (length > sizeof aside || size - old.size + length > room) {
        return 0;
    }
    memcpy(aside, new, length);
    memmove(text + old.start + length, text + old.start + old.size, size - old.start - old.size);
    memcpy(text + old.start, aside, length);
    return size - old.size + length;
}

/* To the size of a likely buffer, or nearly. */
static size_t stretch(char *text, size_t size, size_t room, span word, uint64_t *random)
{
    static const size_t buffers[] = {16, 32, 40, 64, 96, 128, 256, 300, 400, 512, 1024};
    const size_t length =
        buffers[bw_random_next(random) % BW_COUNT(buffers)] - 2 + bw_random_next(random) % 4;
    if (word.size == 0 || word.size >= length) {
        return 0;
    }
    char filling[MOST_NEW_BYTES];
    memset(filling, text[word.start], length - word.size);
    return replace(text, size, room, (span){word.start, 0}, filling, length - word.size);
}

size_t mutate_text(char *text, size_t size, size_t room, uint64_t *random)
{
    // clang-format off
    static const char *const numbers[] = {
        "0", "1", "2", "3", "4", "-1", "-0.0", "0.5", "64", "65", "255", "256", "1024", "4096",
        "4097", "65535", "65536", "16777217", "2147483647", "2147483648", "-2147483648",
        "4294967295", "4294967296", "9223372036854774784", "9223372036854775807",
        "-9223372036854775808", "1e9", "1e-9", "1e19", "1e-30", "3.5e38", "1e200", "1e-200",
        "1.7976931348623157e308", "-1e308", "5e-324", "nan", "inf", "null"};
    // clang-format on
    if (size == 0) {
        return 0;
    }
    const uint64_t kind = bw_random_next(random) % 8;
    membership *const belongs = kind < 4 ? in_number : kind < 6 ? in_word : in_line;
    span old = pick(text, size, belongs, random);
    if (kind < 3) {
        const char *number = numbers[bw_random_next(random) % BW_COUNT(numbers)];
        return replace(text, size, room, old, number, strlen(number));
    }
    if (kind < 6 && bw_random_next(random) % 8 == 0) {
        return stretch(text, size, room, old, random);
    }
    const span other = pick(text, size, belongs, random);
    old.size = kind == 6 ? 0 : old.size; /* a line more */
    return replace(text, size, room, old, text + other.start, kind == 7 ? 0 : other.size);
}
