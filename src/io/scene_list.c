#include "src/io/table.h"
#include "src/io/text.h"

#include <bandwise/scene_list.h>

#include <ctype.h>
#include <string.h>

enum { CUBE, LABELS, WHITE, DARK, GROUP, FIELD_COUNT, ABSENT = -1 };

/* A group column that went unnoticed would let a patient into both sides of a fold. */
static const char *const headings[FIELD_COUNT][4] = {[CUBE] = {"cube"},
                                                     [LABELS] = {"labels", "label"},
                                                     [WHITE] = {"white", "whitereference"},
                                                     [DARK] = {"dark", "darkreference"},
                                                     [GROUP] = {"group", "patient", "subject"}};

typedef struct reader {
    const char *path;
    bw_scene_list *list;
    int64_t columns[FIELD_COUNT];
    int32_t row;
    char **cells; /* of that row */
    int64_t cell_count;
} reader;

/* Spreadsheets keep the no-break spaces of pasted text, and a group must not differ by one. */
static char *tidy_cell(const char *cell, bw_arena **arena)
{
    char *copy = bw_arena_format(arena, "%s", cell);
    if (!copy) {
        return NULL;
    }
    for (char *space = copy; (space = strstr(space, "\xc2\xa0"));) {
        *space = ' ';
        memmove(space + 1, space + 2, strlen(space + 1));
    }
    return bw_text_trim(copy);
}

/* Only letters and digits count. A heading may end in "s", and a group's as "Patient ID" does. */
static bool is_heading(const char *cell, int field)
{
    char letters[32] = "";
    for (size_t length = 0; *cell && length < sizeof letters - 1; cell++) {
        if (isalnum((unsigned char)*cell)) {
            letters[length++] = (char)tolower((unsigned char)*cell);
        }
    }
    for (const char *const *name = headings[field]; *name; name++) {
        const char *rest = letters + strlen(*name);
        if (strncmp(letters, *name, strlen(*name)) == 0 &&
            (!*rest || strcmp(rest, "s") == 0 || (field == GROUP && strcmp(rest, "id") == 0))) {
            return true;
        }
    }
    return false;
}

static bw_status read_header(reader *state, bw_error *error)
{
    for (int field = 0; field < FIELD_COUNT; field++) {
        int64_t *found = &state->columns[field];
        *found = ABSENT;
        for (int64_t column = 0; column < state->cell_count; column++) {
            const char *cell = state->cells[column];
            if (!is_heading(cell, field)) {
                continue;
            }
            if (*found != ABSENT) {
                return BW_FAIL(error, BW_ERROR_FORMAT,
                               "%s: the columns '%s' and '%s' mean the same; rename one",
                               state->path, state->cells[*found], cell);
            }
            *found = column;
        }
    }
    return BW_OK;
}

/* False when memory runs out. Backslashes are taken for Windows' separators. */
static bool resolve_path(const reader *state, char *cell, const char **path)
{
    for (char *slash = cell; (slash = strchr(slash, '\\'));) {
        *slash = '/';
    }
    *path = *cell == '/' ? cell : bw_path_beside(&state->list->owned, state->path, cell);
    return *path != NULL;
}

static bw_status add_scene(const reader *state, bw_listed_scene scene, bw_error *error)
{
    bw_scene_list *list = state->list;
    if (!scene.cube || !scene.white != !scene.dark) {
        const int missing = !scene.cube ? CUBE : scene.white ? DARK : WHITE;
        return BW_FAIL(error, BW_ERROR_FORMAT, "%s: row %d has nothing under '%s'; fill it in",
                       state->path, scene.row, headings[missing][0]);
    }
    for (const bw_listed_scene *other = list->scenes; other < list->scenes + list->count; other++) {
        if (strcmp(other->cube, scene.cube) == 0) {
            return BW_FAIL(error, BW_ERROR_FORMAT, "%s: rows %d and %d both have %s; list it once",
                           state->path, other->row, scene.row, scene.cube);
        }
        if (other->group && scene.group && strcasecmp(other->group, scene.group) == 0) {
            scene.group = other->group;
        }
    }
    list->scenes[list->count++] = scene;
    return BW_OK;
}

static bw_status read_row(const reader *state, bw_error *error)
{
    const char *values[FIELD_COUNT] = {NULL};
    bool empty = true;
    for (int field = 0; field < FIELD_COUNT; field++) {
        char *cell = state->columns[field] == ABSENT ? NULL : state->cells[state->columns[field]];
        if (cell && *cell) {
            empty = false;
            values[field] = cell;
            if (field != GROUP && !resolve_path(state, cell, &values[field])) {
                return BW_FAIL_MEMORY(error);
            }
        }
    }
    const bw_listed_scene scene = {values[CUBE], values[LABELS], values[WHITE],
                                   values[DARK], values[GROUP],  state->row};
    return empty ? BW_OK : add_scene(state, scene, error);
}

static bw_status read_list(const bw_file *source, bw_scene_list *list, bw_error *error)
{
    bw_table table;
    BW_TRY(bw_table_read(source, &list->owned, &table, error));
    reader state = {source->path, list, {[CUBE] = ABSENT}, .cell_count = table.columns};
    state.cells = bw_arena_zeroed(&list->owned, table.columns, sizeof *state.cells);
    list->scenes = bw_arena_zeroed(&list->owned, table.rows, sizeof *list->scenes);
    if (!state.cells || !list->scenes) {
        return BW_FAIL_MEMORY(error);
    }
    const char *cell = table.cells;
    for (state.row = 1; state.row <= table.rows; state.row++) {
        for (int64_t i = 0; i < table.columns; i++, cell = bw_table_next(cell)) {
            state.cells[i] = tidy_cell(cell, &list->owned);
            if (!state.cells[i]) {
                return BW_FAIL_MEMORY(error);
            }
        }
        BW_TRY(state.columns[CUBE] == ABSENT ? read_header(&state, error)
                                             : read_row(&state, error));
    }
    if (list->count == 0) {
        return BW_FAIL(
            error, BW_ERROR_FORMAT, "%s: %s", source->path,
            state.columns[CUBE] == ABSENT
                ? "no column is headed 'cube'; start with a row such as cube,labels,group"
                : "it lists no cube; add a row for each under the header");
    }
    return BW_OK;
}

bw_status bw_scene_list_read(const char *path, bw_scene_list *list, bw_error *error)
{
    *list = (bw_scene_list){0};
    bw_file source;
    BW_TRY(bw_file_open(path, &source, error));
    const locale_t previous = bw_locale_enter();
    const bw_status status = read_list(&source, list, error);
    bw_locale_leave(previous);
    bw_file_close(&source);
    if (status != BW_OK) {
        bw_scene_list_release(list);
    }
    return status;
}

void bw_scene_list_release(bw_scene_list *list)
{
    if (list) {
        bw_arena_release(&list->owned);
        *list = (bw_scene_list){0};
    }
}
