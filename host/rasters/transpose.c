/* Where the two layouts are dense along different axes, squares of samples are turned round in
 * vectors of 16 bytes, which every processor has. */
#include "host/rasters/transpose.h"

#include "host/numbers.h"

#include <stdbool.h>
#include <string.h>

/* Such functions get a constant `size`, so that their loops unroll and a memcpy is one move. */
#define SIZED static inline __attribute__((always_inline))

enum { VECTOR = 16, CACHE_LINE = 64 };

typedef uint8_t vector __attribute__((vector_size(VECTOR)));

#ifdef __clang__
#define PICK(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define PICK(a, b, ...) __builtin_shuffle(a, b, (vector){__VA_ARGS__})
#endif
#define LANE(i, size, start)                                                                       \
    ((start) + (i) / (size) % 2 * VECTOR + (i) / (2 * (size)) * (size) + (i) % (size))
#define FOUR(i, ...)                                                                               \
    LANE(i, __VA_ARGS__), LANE((i) + 1, __VA_ARGS__), LANE((i) + 2, __VA_ARGS__),                  \
        LANE((i) + 3, __VA_ARGS__)
#define ZIP(a, b, ...)                                                                             \
    PICK(a, b, FOUR(0, __VA_ARGS__), FOUR(4, __VA_ARGS__), FOUR(8, __VA_ARGS__),                   \
         FOUR(12, __VA_ARGS__))

/* The samples of the first or the second halves of two vectors, in turn. */
SIZED vector zip(vector a, vector b, bool second, int64_t size)
{
    switch (size) {
    case 1: return second ? ZIP(a, b, 1, VECTOR / 2) : ZIP(a, b, 1, 0);
    case 2: return second ? ZIP(a, b, 2, VECTOR / 2) : ZIP(a, b, 2, 0);
    case 4: return second ? ZIP(a, b, 4, VECTOR / 2) : ZIP(a, b, 4, 0);
    default: return second ? ZIP(a, b, 8, VECTOR / 2) : ZIP(a, b, 8, 0);
    }
}

SIZED void zip_all(vector *lines, int64_t size)
{
    const int64_t side = VECTOR / size;
    vector zipped[VECTOR];
    for (int64_t i = 0; i < side; i++) {
        zipped[i] = zip(lines[i / 2], lines[(side + i) / 2], i % 2, size);
    }
    for (int64_t i = 0; i < side; i++) {
        lines[i] = zipped[i];
    }
}

/* Reads the first `read` lines of a square, and writes the first `written` of its columns. */
SIZED void turn_square(const char *from, int64_t from_pitch, int64_t read, char *to,
                       int64_t to_pitch, int64_t written, int64_t size)
{
    const int64_t side = VECTOR / size;
    vector lines[VECTOR];
    for (int64_t i = 0; i < side; i++) {
        vector line = {0};
        if (i < read) {
            memcpy(&line, from + i * from_pitch, VECTOR);
        }
        lines[i] = line;
    }
    zip_all(lines, size);
    if (side > 2) {
        zip_all(lines, size);
    }
    if (side > 4) {
        zip_all(lines, size);
    }
    if (side > 8) {
        zip_all(lines, size);
    }
    for (int64_t i = 0; i < side; i++) {
        if (i < written) {
            const vector line = lines[i];
            memcpy(to + i * to_pitch, &line, VECTOR);
        }
    }
}

/* A few lines of the source at a time fill whole cache lines of the target. The last squares
 * overlap their neighbours. */
SIZED void turn_squares(const char *from, char *to, bw_axis lines, bw_axis samples, int64_t size)
{
    const int64_t side = VECTOR / size, strip = CACHE_LINE / size;
    for (int64_t top = 0; top < lines.count; top += strip) {
        const int64_t bottom = bw_min(top + strip, lines.count);
        for (int64_t left = 0; left < samples.count; left += side) {
            const int64_t sample = bw_min(left, samples.count - side);
            for (int64_t next = top; next < bottom; next += side) {
                const int64_t line = bw_min(next, lines.count - side);
                turn_square(from + line * lines.from + sample * size, lines.from, side,
                            to + line * size + sample * samples.to, samples.to, side, size);
            }
        }
    }
}

SIZED void copy_singly(const char *from, char *to, bw_axis outer, bw_axis inner, int64_t size)
{
    for (int64_t i = 0; i < outer.count; i++) {
        for (int64_t j = 0; j < inner.count; j++) {
            memcpy(to + i * outer.to + j * inner.to, from + i * outer.from + j * inner.from,
                   (size_t)size);
        }
    }
}

/* The source is dense along `samples`, and the target along `lines`. Where one of those is shorter
 * than a vector, that passes into what follows: what it reads there is dropped, and what it writes
 * is written over. The last few, which have too little after them, go singly. */
SIZED void turn_plane(const char *from, char *to, bw_axis lines, bw_axis samples, int64_t size)
{
    const int64_t side = VECTOR / size;
    int64_t done = 0;
    if (lines.count >= side && samples.count >= side) {
        turn_squares(from, to, lines, samples, size);
    } else if (lines.count > samples.count) {
        for (; lines.from >= size && done + 2 * side <= lines.count; done += side) {
            turn_square(from + done * lines.from, lines.from, side, to + done * size, samples.to,
                        samples.count, size);
        }
        lines.count -= done;
        copy_singly(from + done * lines.from, to + done * size, samples, lines, size);
    } else {
        for (; samples.to == lines.count * size && done + 2 * side <= samples.count; done += side) {
            turn_square(from + done * size, lines.from, lines.count, to + done * samples.to,
                        samples.to, side, size);
        }
        samples.count -= done;
        copy_singly(from + done * size, to + done * samples.to, lines, samples, size);
    }
}

/* `inner` is the target's innermost axis. */
SIZED void copy_plane(const char *from, char *to, bw_axis outer, bw_axis inner, int64_t size)
{
    if (inner.to == size && inner.from == size) {
        for (int64_t i = 0; i < outer.count; i++) {
            memcpy(to + i * outer.to, from + i * outer.from, (size_t)(inner.count * size));
        }
    } else if (inner.to == size && outer.from == size) {
        turn_plane(from, to, inner, outer, size);
    } else {
        copy_singly(from, to, outer, inner, size);
    }
}

/* Not inlined, or its loops would lack registers. */
static __attribute__((noinline)) void copy_plane_of(const char *from, char *to, bw_axis outer,
                                                    bw_axis inner, int64_t size)
{
    switch (size) {
    case 1: copy_plane(from, to, outer, inner, 1); break;
    case 2: copy_plane(from, to, outer, inner, 2); break;
    case 4: copy_plane(from, to, outer, inner, 4); break;
    default: copy_plane(from, to, outer, inner, 8); break;
    }
}

static void join(bw_axis *inner, bw_axis *outer)
{
    if (inner->count > 1 && outer->from == inner->count * inner->from &&
        outer->to == inner->count * inner->to) {
        inner->count *= outer->count;
        outer->count = 1;
    }
}

/* An axis of one sample counts as the outermost. */
static void order(bw_axis *inner, bw_axis *outer, bool by_target)
{
    const bw_axis a = *inner, b = *outer;
    if (a.count == 1 || (b.count > 1 && (by_target ? b.to < a.to : b.from < a.from))) {
        *inner = b;
        *outer = a;
    }
}

void bw_transpose(const void *from, void *to, const bw_axis axes[3], int64_t size)
{
    bw_axis inner = axes[0], middle = axes[1], outer = axes[2];
    order(&inner, &middle, true);
    order(&middle, &outer, true);
    order(&inner, &middle, true);
    join(&middle, &outer);
    join(&inner, &middle);
    order(&middle, &outer, false);
    for (int64_t i = 0; i < outer.count; i++) {
        copy_plane_of((const char *)from + i * outer.from, (char *)to + i * outer.to, middle, inner,
                      size);
    }
}
