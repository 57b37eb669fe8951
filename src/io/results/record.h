/* Structs to and from JSON, by one table of fields that both directions share. */
#ifndef BW_IO_RECORD_H
#define BW_IO_RECORD_H

#include "host/arena.h"

#include <jansson.h>

typedef enum bw_field_kind {
    BW_FIELD_TEXT,       /* const char * */
    BW_FIELD_CHARACTERS, /* char[size] */
    BW_FIELD_FLAG,
    BW_FIELD_INT32,
    BW_FIELD_INT64,
    BW_FIELD_BITS,   /* uint64_t, stored as the int64_t of the same bits */
    BW_FIELD_NUMBER, /* double */
    BW_FIELD_CHOICE, /* an enum, stored by name */
    BW_FIELD_RECORD,
    BW_FIELD_LIST /* a pointer and an int32_t count, of records or else of numbers */
} bw_field_kind;

/* A table ends with a zeroed row. */
typedef struct bw_field {
    const char *name;
    size_t offset, size; /* the size of a list's entry */
    bw_field_kind kind;
    bool nullable; /* NULL or NaN is stored as null, and a missing member reads as that */
    bool any_sign; /* otherwise a number can't be negative */
    size_t count_offset;
    const struct bw_field *fields;
    const char *const *choices; /* ending with NULL */
} bw_field;

// clang-format off
#define BW_MEMBER(type, member)                                                                    \
    .name = #member, .offset = offsetof(type, member), .size = sizeof(((type *)NULL)->member)

/* A member whose kind follows from its type. */
#define BW_FIELD(type, member)                                                                     \
    BW_MEMBER(type, member),                                                                       \
    .kind = _Generic(((type *)NULL)->member,                                                       \
                     const char *: BW_FIELD_TEXT, char *: BW_FIELD_CHARACTERS,                     \
                     bool: BW_FIELD_FLAG, int32_t: BW_FIELD_INT32, int64_t: BW_FIELD_INT64,        \
                     uint64_t: BW_FIELD_BITS, double: BW_FIELD_NUMBER, unsigned: BW_FIELD_CHOICE)
#define BW_RECORD(type, member, table)                                                             \
    BW_MEMBER(type, member), .kind = BW_FIELD_RECORD, .fields = (table)
#define BW_LIST(type, member, count, table)                                                        \
    .name = #member, .offset = offsetof(type, member), .size = sizeof(*((type *)NULL)->member),    \
    .kind = BW_FIELD_LIST, .count_offset = offsetof(type, count), .fields = (table)
// clang-format on

/* A bw_device_info, as reports and benchmarks both have it. */
extern const bw_field bw_device_fields[];

/* NULL when memory runs out. What the table doesn't allow becomes null, for the reader to find. */
json_t *bw_record_to_json(const bw_field *fields, const void *record);

/* Fills a zeroed record, ignoring members that the table lacks. A failure names `path` and the
 * member, such as cases[3].seconds. */
bw_status bw_record_from_json(const char *path, json_t *object, const bw_field *fields,
                              bw_arena **arena, void *record, bw_error *error);

#endif
