/* What a column's heading says about it. */
#include "src/io/dataset/reader.h"

#include <ctype.h>
#include <strings.h>

/* Only letters and digits count. */
static bool is_among(const char *heading, const char *const *words)
{
    char letters[32] = "";
    for (size_t length = 0; *heading && length < sizeof letters - 1; heading++) {
        if (isalnum((unsigned char)*heading) || (unsigned char)*heading >= 0x80) {
            letters[length++] = (char)tolower((unsigned char)*heading);
        }
    }
    while (*words && strcmp(*words, letters) != 0) {
        words++;
    }
    return *words != NULL;
}

bool bw_heading_names_labels(const char *heading)
{
    return is_among(heading, (const char *const[]){"label", "labels", "class", "classes",
                                                   "classlabel", "classname", "classid", "target",
                                                   "category", "species", NULL});
}

bool bw_heading_names_notes(const char *heading)
{
    return is_among(heading, (const char *const[]){"note", "notes", "remark", "remarks", "comment",
                                                   "comments", NULL});
}

bool bw_heading_names_totals(const char *heading)
{
    return is_among(heading, (const char *const[]){"total", "totals", "grandtotal", "sum", "mean",
                                                   "average", NULL});
}

bool bw_heading_names_ids(const char *heading)
{
    const size_t length = strlen(heading);
    const char *end = heading + (length > 2 ? length - 2 : length);
    const bool ends_in_id =
        strcasecmp(end, "id") == 0 &&
        (strchr(" _-.", end[-1]) || (*end == 'I' && islower((unsigned char)end[-1])));
    return ends_in_id || is_among(heading, (const char *const[]){"id", "index", "row", "rowid",
                                                                 "sample", "sampleid", "file",
                                                                 "filename", "unnamed0", NULL});
}

bw_column_name bw_dataset_column_name(const bw_dataset_layout *layout, int64_t column)
{
    bw_column_name name;
    const char *heading = layout->headings ? layout->headings[column] : "";
    snprintf(name.text, sizeof name.text, "column %" PRId64 "%s%.60s%s", column + 1,
             *heading ? " (" : "", heading, *heading ? ")" : "");
    return name;
}

bw_status bw_dataset_find_column(const bw_dataset_reader *reader, const char *name, int64_t *column,
                                 bw_error *error)
{
    const bw_dataset_layout *layout = reader->layout;
    char headings[300] = "";
    *column = BW_NO_COLUMN;
    for (int64_t i = 0; layout->headings && i < layout->columns; i++) {
        if (strcmp(layout->headings[i], name) == 0 ||
            (*column == BW_NO_COLUMN && strcasecmp(layout->headings[i], name) == 0)) {
            *column = i;
        }
        bw_list_append(headings, sizeof headings, ", ", layout->headings[i]);
    }
    int64_t number = 0;
    if (*column == BW_NO_COLUMN && bw_text_integer(name, 1, layout->columns, &number)) {
        *column = number - 1;
    }
    if (*column != BW_NO_COLUMN || reader->references || strcasecmp(name, "none") == 0) {
        return BW_OK;
    }
    return BW_FAIL_DATASET(reader, error,
                           "it has no column '%s'; give a number from 1 to %" PRId64 "%s%s", name,
                           layout->columns, *headings ? ", or one of: " : "", headings);
}
