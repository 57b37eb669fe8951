/* Numbers the class names of vector files, so that a name has one label in all of a job's maps. */
#include "src/io/labels/vector_labels.h"

#include "host/numbers.h"
#include "host/text.h"
#include "src/io/envi/envi.h"
#include "src/io/labels/label_maps.h"
#include "src/io/labels/legend.h"

typedef struct name_book {
    bw_class *classes; /* with the label 0 until they have one */
    int32_t count;
    int64_t highest; /* label in any legend */
    bool matched;    /* a legend has one of the names */
} name_book;

static bw_class *find_name(const name_book *book, const char *name)
{
    for (int32_t i = 0; i < book->count; i++) {
        if (bw_same_text(book->classes[i].name, name)) {
            return &book->classes[i];
        }
    }
    return NULL;
}

/* A legend that has been in an ENVI header has lost its commas and braces. */
static bw_class *find_legend_name(const name_book *book, const char *name)
{
    bw_class *found = find_name(book, name);
    for (int32_t i = 0; name && !found && i < book->count; i++) {
        const char *own = book->classes[i].name, *other = name;
        while (*own && bw_envi_character(*own, true) == (unsigned char)*other) {
            own++;
            other++;
        }
        found = *own || *other ? NULL : &book->classes[i];
    }
    return found;
}

static bw_status learn_legend(name_book *book, const bw_raster *source, bw_error *error)
{
    for (int32_t i = 0; i < source->metadata.class_count; i++) {
        const bw_class *entry = &source->metadata.classes[i];
        bw_class *own = entry->label ? find_legend_name(book, entry->name) : NULL;
        book->highest = bw_max(book->highest, entry->label);
        for (int32_t j = 0; own && j < book->count; j++) {
            const bw_class *other = &book->classes[j];
            if (other->label && (other == own) != (other->label == entry->label)) {
                return BW_FAIL(error, BW_ERROR_DATA,
                               "%s: '%s' is %d here, but '%s' is %d elsewhere; train every model "
                               "with one --palette of labels and names",
                               source->name, entry->name, entry->label, other->name, other->label);
            }
        }
        if (own) {
            own->label = entry->label;
            book->matched = true;
        }
    }
    return BW_OK;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const bw_class *)left)->name, ((const bw_class *)right)->name);
}

static bw_status list_names(name_book *book, const bw_raster *maps, const bool *named,
                            int32_t count, bw_arena **scratch, bw_error *error)
{
    int64_t room = 0;
    for (int32_t i = 0; i < count; i++) {
        room += named[i] ? maps[i].metadata.class_count : 0;
    }
    book->classes = bw_arena_zeroed(scratch, room, sizeof *book->classes);
    if (!book->classes) {
        return BW_FAIL_MEMORY(error);
    }
    for (int32_t i = 0; i < count; i++) {
        for (int32_t j = 0; named[i] && j < maps[i].metadata.class_count; j++) {
            const char *name = maps[i].metadata.classes[j].name;
            if (!find_name(book, name)) {
                book->classes[book->count++].name = name;
            }
        }
    }
    qsort(book->classes, (size_t)book->count, sizeof *book->classes, compare_names);
    return BW_OK;
}

static bw_status relabel(const name_book *book, bw_raster *map, bw_error *error)
{
    bw_class *classes = (bw_class *)map->metadata.classes; /* which are the map's own */
    for (int32_t i = 0; i < map->metadata.class_count; i++) {
        classes[i].label = find_name(book, classes[i].name)->label;
    }
    int32_t *values = map->data;
    for (int64_t i = 0; i < map->rows * map->columns; i++) {
        values[i] = values[i] ? classes[values[i] - 1].label : 0;
    }
    bw_legend_sort(classes, map->metadata.class_count);
    return bw_label_map_tidy(map, NULL, error);
}

static bw_status number_names(bw_raster *maps, const bool *named, int32_t count,
                              const bw_raster *first, const bw_raster *palette, bw_arena **scratch,
                              bw_error *error)
{
    name_book book = {0};
    const bw_raster *numbered = palette->name ? palette : NULL;
    BW_TRY(list_names(&book, maps, named, count, scratch, error));
    BW_TRY(learn_legend(&book, palette, error));
    for (int32_t i = 0; i < count; i++) {
        if (!named[i]) {
            BW_TRY(bw_label_map_tidy(&maps[i], NULL, error)); /* to list every label in use */
            BW_TRY(learn_legend(&book, &maps[i], error));
            numbered = numbered ? numbered : &maps[i];
        }
    }
    if (numbered && !book.matched) {
        return BW_FAIL(error, BW_ERROR_DATA,
                       "%s: its names, such as '%s', are not those of any class of %s; use a field "
                       "of numbers, or give each name its label with --palette",
                       first->name, first->metadata.classes->name, numbered->name);
    }
    if (book.highest + book.count > INT32_MAX) {
        return BW_FAIL(error, BW_ERROR_DATA, "%s: no labels are left for its names", first->name);
    }
    for (bw_class *entry = book.classes; entry < book.classes + book.count; entry++) {
        entry->label = entry->label ? entry->label : (int32_t)++book.highest;
    }
    for (int32_t i = 0; i < count; i++) {
        BW_TRY(named[i] ? relabel(&book, &maps[i], error) : BW_OK);
    }
    return BW_OK;
}

bw_status bw_vector_maps_number(bw_raster *maps, const bw_vector_facts *facts, int32_t count,
                                const bw_raster *palette, bw_arena **scratch, bw_error *error)
{
    bool *named = bw_arena_zeroed(scratch, count, sizeof *named);
    if (!named) {
        return BW_FAIL_MEMORY(error);
    }
    const bw_raster *first = NULL;
    for (int32_t i = 0; i < count; i++) {
        named[i] = facts[i].is_vector && maps[i].metadata.class_count;
        first = !first && named[i] ? &maps[i] : first;
        BW_TRY(facts[i].is_vector && !named[i] ? bw_label_map_tidy(&maps[i], NULL, error) : BW_OK);
    }
    return first ? number_names(maps, named, count, first, palette, scratch, error) : BW_OK;
}
