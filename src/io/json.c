#include "src/io/json.h"

#include "host/numbers.h"
#include "host/scroll.h"
#include "src/io/text.h"

#include <errno.h>
#include <math.h>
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

json_t *bw_json_text(const char *text)
{
    if (!text || bw_text_is_utf8(text)) {
        return json_string(text);
    }
    char *plain = strdup(text);
    for (char *at = plain; at && *at; at++) {
        if ((unsigned char)*at > 127) {
            *at = '?';
        }
    }
    json_t *string = json_string(plain);
    free(plain);
    return string;
}

json_t *bw_json_number(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *bw_json_append(json_t *list, json_t *entry)
{
    if (json_array_append_new(list, entry) != 0) {
        json_decref(list);
        return NULL;
    }
    return list;
}

json_t *bw_json_with(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) != 0) {
        json_decref(object);
        return NULL;
    }
    return object;
}

json_t *bw_tunables_to_json(const bw_parameters *parameters)
{
    json_t *tunables = json_object();
    for (int32_t i = 0; i < bw_min(parameters->count, BW_MAX_TUNABLES); i++) {
        const bw_tunable_value *tunable = &parameters->tunables[i];
        tunables = bw_json_with(tunables, tunable->name, json_integer(tunable->value));
    }
    return tunables;
}
