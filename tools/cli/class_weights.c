#include "class_weights.h"

#include "failure.h"
#include "text.h"

#include <bandwise/model.h>

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Ways to name a class. The first that fits any class counts. */
typedef enum naming { BY_NAME_OR_LABEL, BY_NAME_IN_ANY_CASE, BY_COLOUR, NAMINGS } naming;

static char *trimmed(char *text)
{
    char *end = text + strlen(text);
    while (end > text && isspace((unsigned char)end[-1])) {
        *--end = '\0';
    }
    return text + strspn(text, " \t\r\n,");
}

static bool is_called(const bw_class *class, const char *word, naming way)
{
    char own[16];
    switch (way) {
    case BY_NAME_OR_LABEL:
        snprintf(own, sizeof own, "%d", class->label);
        return strcmp(word, own) == 0 || (class->name && strcmp(word, class->name) == 0);
    case BY_NAME_IN_ANY_CASE: return class->name && strcasecmp(word, class->name) == 0;
    default:
        snprintf(own, sizeof own, "%02x%02x%02x", class->colour[0], class->colour[1],
                 class->colour[2]);
        return class->has_colour && strcasecmp(word + (word[0] == '#'), own) == 0;
    }
}

static bw_status refuse_class(const char *word, const bw_class *classes, int32_t count,
                              bw_error *error)
{
    char list[TEXT_SIZE] = "";
    for (int32_t i = 0; i < count; i++) {
        const size_t used = strlen(list);
        const char *name = classes[i].name;
        snprintf(list + used, sizeof list - used, "%s%d%s%s%s", i ? ", " : "", classes[i].label,
                 name ? " (" : "", name ? name : "", name ? ")" : "");
    }
    return FAIL(error, BW_ERROR_ARGUMENT, "--weights: the model has no class '%s'; it has %s", word,
                list);
}

static bw_status find_class(const char *word, const bw_class *classes, int32_t count,
                            int32_t *found, bw_error *error)
{
    *found = -1;
    for (naming way = 0; way < NAMINGS && *found < 0; way++) {
        for (int32_t i = 0; i < count; i++) {
            if (!is_called(&classes[i], word, way)) {
                continue;
            }
            if (*found >= 0) {
                return FAIL(error, BW_ERROR_ARGUMENT,
                            "--weights: '%s' may mean the class with label %d or with label %d; "
                            "name it in another way",
                            word, classes[*found].label, classes[i].label);
            }
            *found = i;
        }
    }
    return *found < 0 ? refuse_class(word, classes, count, error) : BW_OK;
}

/* A name may hold commas, so a pair ends at the first comma after its equals sign. */
bw_status parse_class_weights(const char *text, const bw_class *classes, int32_t count,
                              double *weights, bw_error *error)
{
    char copy[TEXT_SIZE];
    snprintf(copy, sizeof copy, "%s", text);
    bool given[BW_MAX_CLASSES] = {false};
    memset(weights, 0, (size_t)count * sizeof *weights);
    char *rest = trimmed(copy);
    do {
        const char *pair = text + (rest - copy);
        char *word = strsep(&rest, "="),
             *number = trimmed(rest ? strsep(&rest, ",") : word + strlen(word)), *end = NULL;
        const double weight = strtod(number, &end);
        if (end == number || *end || isnan(weight)) {
            return FAIL(error, BW_ERROR_ARGUMENT,
                        "--weights needs CLASS=NUMBER, as in road=-0.5,water=10, not '%s'", pair);
        }
        int32_t class = 0;
        TRY(find_class(trimmed(word), classes, count, &class, error));
        if (given[class]) {
            return FAIL(error, BW_ERROR_ARGUMENT, "--weights gives '%s' a second weight",
                        trimmed(word));
        }
        given[class] = true;
        weights[class] = weight;
    } while (rest && *(rest = trimmed(rest)));
    return BW_OK;
}
