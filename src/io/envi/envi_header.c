/* The syntax of an ENVI header. */
#include "src/io/envi/envi.h"
#include "src/io/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

bool bw_envi_is_header(const bw_file *source)
{
    const char *first = source->head + bw_text_lead(source->head);
    return strncasecmp(first, "ENVI", 4) == 0 && isspace((unsigned char)first[4]);
}

static int64_t count_character(const char *text, char wanted)
{
    int64_t count = 0;
    for (; *text; text++) {
        count += *text == wanted;
    }
    return count;
}

/* Lower case, with single spaces between words. Keys are ASCII, so any other byte, such as those of
 * a no-break space, separates words. */
static char *normalise_key(char *key)
{
    char *kept = key;
    for (const char *at = key; *at; at++) {
        if (isgraph((unsigned char)*at)) {
            *kept++ = (char)tolower((unsigned char)*at);
        } else if (kept > key && kept[-1] != ' ') {
            *kept++ = ' ';
        }
    }
    *kept = '\0';
    return bw_text_trim(key);
}

static bool is_comment(const char *line)
{
    return line[strspn(line, BW_BLANKS)] == ';';
}

static bool opens_list(const char *line)
{
    const char *equals = strchr(line, '=');
    return equals && equals[1 + strspn(equals + 1, " \t")] == '{';
}

/* Joins lines onto `value`, in place, up to the one that closes its brace. False if none does
 * before another list opens: reading on would swallow the keys in between. */
static bool join_list(char *value, bool free_text, char **rest)
{
    char *end = value + strlen(value);
    char *closing = strrchr(value, '}');
    while (!closing) {
        char *line = strsep(rest, "\n");
        if (line && !free_text && is_comment(line)) {
            continue;
        }
        if (!line || (!free_text && opens_list(line))) {
            return false;
        }
        const size_t length = strlen(line);
        *end++ = ' ';
        closing = strrchr(memmove(end, line, length + 1), '}');
        end += length;
    }
    *closing = '\0';
    return true;
}

/* An empty value, unless the next line that isn't blank opens a list: then that line. */
static char *find_late_list(char *empty, char **rest)
{
    if (!*rest || (*rest)[strspn(*rest, BW_BLANKS)] != '{') {
        return empty;
    }
    *rest += strspn(*rest, BW_BLANKS);
    return strsep(rest, "\n");
}

static bw_status parse(char *rest, bw_envi_header *header, bw_error *error)
{
    while (rest) {
        char *value = bw_text_trim(strsep(&rest, "\n"));
        if (is_comment(value) || !strchr(value, '=')) {
            continue;
        }
        const char *key = normalise_key(strsep(&value, "="));
        value = bw_text_trim(value);
        value = *value ? value : find_late_list(value, &rest);
        /* Cameras write "default bands" broken in many ways, and nothing here needs it. */
        if (*value != '{' || strcmp(key, "default bands") == 0) {
            value[strcspn(value, ";")] = '\0';
        } else if (!join_list(++value, strcmp(key, "description") == 0, &rest)) {
            return BW_FAIL(
                error, BW_ERROR_FORMAT,
                "%s: the { of '%s' is never closed; the header is truncated or needs a }",
                header->path, key);
        }
        const char *text = bw_text_to_utf8(header->scratch, bw_text_trim(value));
        if (!text) {
            return BW_FAIL_MEMORY(error);
        }
        header->entries[header->count++] = (bw_envi_entry){key, text};
    }
    return BW_OK;
}

static bw_status read_text(const bw_file *source, bw_arena **scratch, char **text, bw_error *error)
{
    if (!bw_envi_is_header(source)) {
        return BW_FAIL(error, BW_ERROR_FORMAT,
                       "%s: not an ENVI header, which is ASCII or UTF-8 text that starts with the "
                       "line ENVI; of an ESRI raster, which needs GDAL, name the data file",
                       source->path);
    }
    if (source->size > BW_MAX_HEADER_BYTES) {
        return BW_FAIL(error, BW_ERROR_FORMAT, "%s: the header is past the limit of 64 MiB",
                       source->path);
    }
    return bw_file_text(source, 0, source->size, scratch, text, error);
}

bw_status bw_envi_header_read(const char *path, bw_arena **scratch, bw_envi_header *header,
                              bw_error *error)
{
    bw_file source;
    char *text = NULL;
    *header = (bw_envi_header){.path = path, .scratch = scratch};
    BW_TRY(bw_file_open(path, &source, error));
    const bw_status status = read_text(&source, scratch, &text, error);
    bw_file_close(&source);
    BW_TRY(status);
    bw_text_unify_line_ends(text);
    header->entries = bw_arena_zeroed(scratch, count_character(text, '='), sizeof *header->entries);
    return header->entries ? parse(text, header, error) : BW_FAIL_MEMORY(error);
}

bw_status bw_envi_text(const bw_envi_header *header, const char *key, const char **value,
                       bw_error *error)
{
    *value = NULL;
    for (int64_t i = 0; i < header->count; i++) {
        const bw_envi_entry *entry = &header->entries[i];
        if (!*entry->value || strcmp(entry->key, key) != 0) {
            continue;
        }
        if (*value && strcasecmp(*value, entry->value) != 0) {
            return BW_FAIL(error, BW_ERROR_FORMAT,
                           "%s: '%s' is given twice, as '%.40s' and '%.40s'; remove one",
                           header->path, key, *value, entry->value);
        }
        *value = entry->value;
    }
    return BW_OK;
}

bw_status bw_envi_items(const bw_envi_header *header, const char *key, bw_envi_list *list,
                        bw_error *error)
{
    const char *value = NULL;
    *list = (bw_envi_list){0};
    BW_TRY(bw_envi_text(header, key, &value, error));
    if (!value) {
        return BW_OK;
    }
    char *rest = bw_arena_format(header->scratch, "%s", value);
    /* A typed list of numbers may have only blanks between them. */
    const bool by_blanks = value[strspn(value, "0123456789.+-eE" BW_BLANKS)] == '\0';
    const int64_t most = by_blanks ? (int64_t)strlen(value) / 2 : count_character(value, ',');
    list->items = bw_arena_zeroed(header->scratch, most + 1, sizeof(char *));
    if (!rest || !list->items) {
        return BW_FAIL_MEMORY(error);
    }
    /* A comma after the last item adds none. */
    while (rest && *rest) {
        rest += by_blanks ? strspn(rest, BW_BLANKS) : 0;
        list->items[list->count++] = bw_text_trim(strsep(&rest, by_blanks ? BW_BLANKS : ","));
    }
    return BW_OK;
}

void bw_envi_reject(const bw_envi_header *header, const char *key, const char *value,
                    const char *expected, bw_error *error)
{
    bw_error_set(error, BW_ERROR_FORMAT, "%s: '%s' has '%.40s' where it needs %s", header->path,
                 key, value, expected);
}

bw_status bw_envi_integer(const bw_envi_header *header, const char *key, int64_t *value,
                          bw_error *error)
{
    const char *text = NULL;
    BW_TRY(bw_envi_text(header, key, &text, error));
    return !text || bw_text_integer(text, 0, INT64_MAX, value)
               ? BW_OK
               : BW_ENVI_FAIL(header, key, text, "a whole number from 0 to 2^63", error);
}

bw_status bw_envi_number(const bw_envi_header *header, const char *key, double *value,
                         bw_error *error)
{
    const char *text = NULL;
    BW_TRY(bw_envi_text(header, key, &text, error));
    return !text || bw_text_number(text, value)
               ? BW_OK
               : BW_ENVI_FAIL(header, key, text, "a number, such as 0.5", error);
}
