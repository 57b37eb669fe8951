#include "src/io/results/record.h"

#include "host/text.h"
#include "src/io/json.h"

#include <math.h>

/* An entry of a list, as a field at the start of its own memory. */
static bw_field entry_of(const bw_field *list)
{
    return (bw_field){.kind = list->fields ? BW_FIELD_RECORD : BW_FIELD_NUMBER,
                      .fields = list->fields};
}

static json_t *choice_to_json(const char *const *choices, unsigned choice)
{
    for (unsigned i = 0; choices[i]; i++) {
        if (i == choice) {
            return json_string(choices[i]);
        }
    }
    return json_null();
}

// NOLINTBEGIN(misc-no-recursion): only as deep as the tables are nested

static json_t *field_to_json(const bw_field *field, const char *record);

static json_t *list_to_json(const bw_field *field, const char *record)
{
    const char *entries = *(const char *const *)(record + field->offset);
    const int32_t count = *(const int32_t *)(record + field->count_offset);
    if (count < 0 || (count > 0 && !entries)) {
        return json_null();
    }
    const bw_field entry = entry_of(field);
    json_t *list = json_array();
    for (int32_t i = 0; i < count; i++) {
        list = bw_json_append(list, field_to_json(&entry, entries + i * field->size));
    }
    return list;
}

static json_t *field_to_json(const bw_field *field, const char *record)
{
    const void *member = record + field->offset;
    switch (field->kind) {
    case BW_FIELD_TEXT:
        return *(const char *const *)member ? bw_json_text(*(const char *const *)member)
                                            : json_null();
    case BW_FIELD_CHARACTERS: return bw_json_text(member);
    case BW_FIELD_FLAG: return json_boolean(*(const bool *)member);
    case BW_FIELD_INT32: return json_integer(*(const int32_t *)member);
    case BW_FIELD_INT64:
    case BW_FIELD_BITS: return json_integer(*(const int64_t *)member);
    case BW_FIELD_NUMBER: return bw_json_number(*(const double *)member);
    case BW_FIELD_CHOICE: return choice_to_json(field->choices, *(const unsigned *)member);
    case BW_FIELD_RECORD: return bw_record_to_json(field->fields, member);
    default: return list_to_json(field, record);
    }
}

json_t *bw_record_to_json(const bw_field *fields, const void *record)
{
    json_t *object = json_object();
    for (const bw_field *field = fields; field->name; field++) {
        object = bw_json_with(object, field->name, field_to_json(field, record));
    }
    return object;
}

typedef struct reader {
    const char *path;
    bw_arena **arena;
    bw_error *error;
    char place[256]; /* of the member in hand */
} reader;

static bw_status require(const reader *in, bool holds, const char *expected)
{
    return holds ? BW_OK
                 : BW_FAIL(in->error, BW_ERROR_FORMAT, "%s: it is damaged: %s must be %s", in->path,
                           *in->place ? in->place : "the whole", expected);
}

static bw_status read_text(reader *in, const bw_field *field, json_t *value, void *member)
{
    const char *text = json_string_value(value);
    if (!text) {
        return require(in, false, "text");
    }
    if (field->kind == BW_FIELD_TEXT) {
        return bw_arena_keep_text(in->arena, text, member) ? BW_OK : BW_FAIL_MEMORY(in->error);
    }
    BW_TRY(require(in, strlen(text) < field->size, "shorter"));
    memcpy(member, text, strlen(text) + 1);
    return BW_OK;
}

static bw_status read_integer(reader *in, const bw_field *field, json_t *value, void *member)
{
    /* Programs that have only one type of number may write 3 as 3.0. */
    const double real = json_real_value(value);
    BW_TRY(require(in, json_is_number(value) && real == trunc(real) && fabs(real) < 0x1p63,
                   "a whole number"));
    const json_int_t number = json_is_real(value) ? (json_int_t)real : json_integer_value(value);
    BW_TRY(
        require(in, number >= 0 || field->any_sign || field->kind == BW_FIELD_BITS, "0 or more"));
    if (field->kind == BW_FIELD_INT32) {
        BW_TRY(require(in, number >= INT32_MIN && number <= INT32_MAX, "smaller"));
        *(int32_t *)member = (int32_t)number;
    } else {
        *(int64_t *)member = number;
    }
    return BW_OK;
}

static bw_status read_choice(reader *in, const bw_field *field, json_t *value, unsigned *member)
{
    char names[256] = "";
    for (unsigned i = 0; field->choices[i]; i++) {
        if (bw_same_text(json_string_value(value), field->choices[i])) {
            *member = i;
            return BW_OK;
        }
        bw_list_append(names, sizeof names, " or ", field->choices[i]);
    }
    return require(in, false, names);
}

static bw_status read_field(reader *in, const bw_field *field, json_t *value, char *record);

static bw_status read_record(reader *in, const bw_field *fields, json_t *object, void *record)
{
    BW_TRY(require(in, json_is_object(object), "an object"));
    const size_t length = strlen(in->place);
    for (const bw_field *field = fields; field->name; field++) {
        bw_list_append(in->place, sizeof in->place, ".", field->name);
        BW_TRY(read_field(in, field, json_object_get(object, field->name), record));
        in->place[length] = '\0';
    }
    return BW_OK;
}

static bw_status read_list(reader *in, const bw_field *field, json_t *list, char *record)
{
    BW_TRY(require(in, json_is_array(list) && json_array_size(list) <= INT32_MAX, "a list"));
    const int32_t count = (int32_t)json_array_size(list);
    char *entries = bw_arena_zeroed(in->arena, count + INT64_C(1), field->size);
    if (!entries) {
        return BW_FAIL_MEMORY(in->error);
    }
    *(char **)(record + field->offset) = entries;
    *(int32_t *)(record + field->count_offset) = count;
    const bw_field entry = entry_of(field);
    const size_t length = strlen(in->place);
    for (int32_t i = 0; i < count; i++) {
        snprintf(in->place + length, sizeof in->place - length, "[%d]", i);
        BW_TRY(read_field(in, &entry, json_array_get(list, i), entries + i * field->size));
    }
    return BW_OK;
}

static bw_status read_field(reader *in, const bw_field *field, json_t *value, char *record)
{
    void *member = record + field->offset;
    if (field->nullable && (!value || json_is_null(value))) {
        if (field->kind == BW_FIELD_NUMBER) {
            *(double *)member = NAN;
        }
        return BW_OK;
    }
    switch (field->kind) {
    case BW_FIELD_TEXT:
    case BW_FIELD_CHARACTERS: return read_text(in, field, value, member);
    case BW_FIELD_FLAG:
        *(bool *)member = json_is_true(value);
        return require(in, json_is_boolean(value), "true or false");
    case BW_FIELD_NUMBER:
        *(double *)member = json_number_value(value);
        BW_TRY(require(in, json_is_number(value), "a number"));
        return require(in, field->any_sign || json_number_value(value) >= 0, "0 or more");
    case BW_FIELD_CHOICE: return read_choice(in, field, value, member);
    case BW_FIELD_RECORD: return read_record(in, field->fields, value, member);
    case BW_FIELD_LIST: return read_list(in, field, value, record);
    default: return read_integer(in, field, value, member);
    }
}

// NOLINTEND(misc-no-recursion)

bw_status bw_record_from_json(const char *path, json_t *object, const bw_field *fields,
                              bw_arena **arena, void *record, bw_error *error)
{
    return read_record(&(reader){path, arena, error, ""}, fields, object, record);
}
