#include "host/energy/meter_rows.h"

#include "host/error.h"
#include "host/numbers.h"
#include "host/text.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>

enum { MOST_CELLS = 256 };

/* Above this a supply is the mains, where volts times amperes are not watts. */
#define MOST_DIRECT_VOLTS 60
/* Instruments write 9.9E37 for a reading that is out of range. */
#define LARGEST_READING 1e9

typedef struct cell_list {
    int32_t count; /* up to the last that isn't empty */
    char *cells[MOST_CELLS];
} cell_list;

typedef struct quantity {
    const char *name, *symbol, *unit;
} quantity;

static const quantity power = {"power", "w", "watt"}, voltage = {"voltage", "v", "volt"},
                      current = {"current", "a", "amp"};

static bool BW_PRINTF(2, 3) complain(bw_meter_layout *layout, const char *format, ...)
{
    if (!*layout->problem) {
        va_list values;
        va_start(values, format);
        vsnprintf(layout->problem, sizeof layout->problem, format, values);
        va_end(values);
    }
    return false;
}

static char separator_of(const char *line)
{
    for (const char *candidate = "\t;,|"; *candidate; candidate++) {
        bool quoted = false;
        for (const char *at = line; *at; at++) {
            quoted ^= *at == '"';
            if (!quoted && *at == *candidate) {
                return *candidate;
            }
        }
    }
    return ' ';
}

/* In place, without quotes or the spaces around a cell. */
static void split(char *line, char separator, cell_list *list)
{
    list->count = 0;
    for (int32_t i = 0; i < MOST_CELLS && *line; i++) {
        line += strspn(line, " ");
        char *start = line, *end = line;
        for (bool quoted = false; *line && (quoted || *line != separator); line++) {
            quoted ^= *line == '"';
            *end = *line;
            end += *line != '"';
        }
        line += *line != '\0';
        while (end > start && end[-1] == ' ') {
            end--;
        }
        *end = '\0';
        list->cells[i] = start + strspn(start, " ");
        list->count = *start ? i + 1 : list->count;
    }
}

static bool is_letter(char character)
{
    return isalpha((unsigned char)character) || (unsigned char)character > 127;
}

/* What a word such as "mW" or "kilowatts" is worth; 0 if it is no unit of that quantity. */
static double unit_of(const char *word, size_t length, const quantity *kind)
{
    static const struct {
        const char *text;
        double scale;
    } prefixes[] = {
        {"", 1},     {"m", 1e-3},     {"milli", 1e-3}, {"k", 1e3},         {"kilo", 1e3},
        {"u", 1e-6}, {"micro", 1e-6}, {"\xb5", 1e-6},  {"\xc2\xb5", 1e-6}, {"\xce\xbc", 1e-6}};
    for (int32_t i = 0; i < BW_COUNT(prefixes); i++) {
        const size_t lead = strlen(prefixes[i].text);
        if (lead < length && strncasecmp(word, prefixes[i].text, lead) == 0 &&
            (strncasecmp(word + lead, kind->unit, strlen(kind->unit)) == 0 ||
             (length == lead + 1 && strncasecmp(word + lead, kind->symbol, 1) == 0))) {
            return prefixes[i].scale;
        }
    }
    return 0;
}

/* The last unit among a heading's words, else 0. */
static double unit_in(const char *heading, const quantity *kind)
{
    double scale = 0;
    for (const char *word = heading; *word;) {
        size_t length = 0;
        while (is_letter(word[length])) {
            length++;
        }
        /* As in "activePowerKw". */
        const char *name = strcasestr(word, kind->name);
        const char *unit = name && name < word + length ? name + strlen(kind->name) : word;
        const double found = unit_of(unit, length - (size_t)(unit - word), kind);
        scale = found > 0 ? found : scale;
        word += length ? length : 1;
    }
    return scale;
}

static bool measures(const char *heading, const quantity *kind)
{
    static const char *const others[] = {"factor", "apparent", "reactive", "limit",
                                         "max",    "peak",     "energy",   "hour",
                                         "wh",     "dbm",      "state",    "status"};
    for (int32_t i = 0; i < BW_COUNT(others); i++) {
        if (strcasestr(heading, others[i])) {
            return false;
        }
    }
    /* Brackets with no unit of the quantity hold another's, as in "Power (kVA)" or "Power [%]". */
    return unit_in(heading, kind) > 0 ||
           (strcasestr(heading, kind->name) && !strpbrk(heading, "(["));
}

/* How many columns hold that quantity. `names` gets their headings. */
static int32_t find_column(const cell_list *list, const quantity *kind, const char *wanted,
                           bw_meter_column *column, char names[128])
{
    int32_t found = 0;
    for (int32_t i = 0; i < list->count; i++) {
        const char *heading = list->cells[i];
        if (wanted ? strcasecmp(heading, wanted) == 0 : measures(heading, kind)) {
            const double scale = unit_in(heading, kind);
            *column = (bw_meter_column){i, scale > 0 ? scale : 1};
            bw_list_append(names, 128, "', '", heading);
            found++;
        }
    }
    return found;
}

/* A line of units under the heading. */
static bool read_units(bw_meter_layout *layout, const cell_list *list)
{
    bool found = false;
    for (int32_t i = 0; i < layout->factor_count; i++) {
        bw_meter_column *column = &layout->factors[i];
        const quantity *kind = layout->factor_count == 1 ? &power : i ? &current : &voltage;
        const char *cell = column->index < list->count ? list->cells[column->index] : "";
        cell += strspn(cell, "([");
        const size_t length = strcspn(cell, " )]");
        const double scale = cell[length] == ' ' ? 0 : unit_of(cell, length, kind);
        column->scale = scale > 0 ? scale : column->scale;
        found |= scale > 0;
    }
    return found;
}

static bool mentions(const cell_list *list, const char *word)
{
    for (int32_t i = 0; i < list->count; i++) {
        if (strcasestr(list->cells[i], word)) {
            return true;
        }
    }
    return false;
}

/* From 1; 0 if there is none. */
static int32_t find_source(const cell_list *list)
{
    static const char *const headings[] = {"index",  "id",     "channel", "ch",   "gpu", "uuid",
                                           "device", "sensor", "outlet",  "rail", "name"};
    for (int32_t i = 0; i < BW_COUNT(headings); i++) {
        for (int32_t cell = 0; cell < list->count; cell++) {
            if (strcasecmp(list->cells[cell], headings[i]) == 0) {
                return cell + 1;
            }
        }
    }
    return 0;
}

/* Rows of several channels, in turn, would pass for one whose power is their mean. */
static void note_source(bw_meter_layout *layout, const cell_list *list)
{
    if (!layout->source_place || layout->source_place > list->count) {
        return;
    }
    char source[sizeof layout->first_source];
    snprintf(source, sizeof source, "%s", list->cells[layout->source_place - 1]);
    if (!*layout->first_source) {
        memcpy(layout->first_source, source, sizeof source);
    }
    const bool is_first = strcmp(source, layout->first_source) == 0;
    layout->interleaved |= is_first && layout->source_changed;
    layout->source_changed |= !is_first;
}

static void read_heading(bw_meter_layout *layout, const cell_list *list, char separator)
{
    layout->has_text = true;
    if (list->count < 2 || read_units(layout, list)) {
        return;
    }
    bw_meter_layout found = {layout->wanted, .has_text = true, .clock = layout->clock,
                             .separator = separator, .columns = list->count};
    char names[128] = "";
    const int32_t powers = find_column(list, &power, layout->wanted, &found.factors[0], names);
    if (powers > 1) {
        complain(
            &found,
            "the columns '%s' all hold power; name one in --meter-column or $BANDWISE_METER_COLUMN",
            names);
    } else if (powers == 1) {
        found.factor_count = 1;
    } else if (!layout->wanted &&
               find_column(list, &voltage, NULL, &found.factors[0], names) == 1 &&
               find_column(list, &current, NULL, &found.factors[1], names) == 1) {
        found.factor_count = 2;
    } else {
        return;
    }
    found.source_place = find_source(list);
    bw_log_clock_read_heading(&found.clock, list->cells, list->count);
    *layout = found;
}

/* Which of the point and the comma ends the whole part of `digits`; 0 if that is in doubt. One mark
 * before three digits might only group them, so it must be the mark that this log uses. */
static char decimal_mark_of(bw_meter_layout *layout, const char *digits, size_t length)
{
    const char *point = memrchr(digits, '.', length), *comma = memrchr(digits, ',', length);
    const char *mark = !point || (comma && comma > point) ? comma : point;
    if (!mark) {
        return '.';
    }
    if ((point && comma) || digits + length - mark != 4 || *digits == '0' || mark - digits > 3) {
        return layout->decimal_mark = *mark;
    }
    const bool usual = layout->decimal_mark ? *mark == layout->decimal_mark
                                            : *mark == '.' || layout->separator == ';';
    return (char)(usual ? *mark : '\0');
}

/* A number, with or without its unit. */
static bool read_value(bw_meter_layout *layout, const cell_list *list, int32_t factor,
                       double *value)
{
    const quantity *kind = layout->factor_count == 1 ? &power : factor ? &current : &voltage;
    const bw_meter_column *column = &layout->factors[factor];
    const char *cell = column->index < list->count ? list->cells[column->index] : "";
    const char mark = decimal_mark_of(layout, cell, strspn(cell, "+-0123456789.,"));
    if (!mark) {
        return complain(layout,
                        "'%.40s' may hold thousands or a fraction; save it ungrouped, with "
                        "a decimal point",
                        cell);
    }
    char plain[64] = "", *end = plain;
    for (const char *at = cell; *at && end < plain + sizeof plain - 1; at++) {
        *end = (char)(*at == mark ? '.' : *at);
        end += *at != (mark == '.' ? ',' : '.');
    }
    *end = '\0';
    *value = strtod(plain, &end);
    const char *unit = end + strspn(end, " ");
    const double scale = *unit ? unit_of(unit, strlen(unit), kind) : column->scale;
    *value *= scale;
    return (end > plain && scale > 0 && fabs(*value) < LARGEST_READING && !strpbrk(plain, "xX")) ||
           complain(layout, "'%.40s' is not a %s; check the columns", cell, kind->name);
}

static bool read_watts(bw_meter_layout *layout, const cell_list *list, double *watts)
{
    if (layout->factor_count == 0) {
        return layout->wanted
                   ? complain(layout, "it has no column '%s'", layout->wanted)
                   : complain(layout,
                              "no column's heading names a power, as 'power "
                              "(W)' does; name it in --meter-column or $BANDWISE_METER_COLUMN");
    }
    if (list->count > layout->columns) {
        return complain(layout, "a row has more cells than the heading; if its numbers have "
                                "decimal commas, separate the cells by semicolons");
    }
    double amperes = 1;
    if (!read_value(layout, list, 0, watts) ||
        (layout->factor_count == 2 && !read_value(layout, list, 1, &amperes))) {
        return false;
    }
    if (layout->factor_count == 2 && *watts > MOST_DIRECT_VOLTS) {
        return complain(layout, "mains volts and amperes don't give watts; log the active power");
    }
    *watts *= amperes;
    return *watts >= 0 || complain(layout, "its power is negative; check the meter's wiring");
}

static bool starts_with_a_number(const cell_list *list)
{
    return list->count > 1 && isdigit((unsigned char)*list->cells[0]) &&
           isdigit((unsigned char)*list->cells[1]);
}

bool bw_meter_read_line(bw_meter_layout *layout, char *line, bw_meter_row *row)
{
    line += strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    const bool remark = *line == '#';
    line += remark;
    const char separator = separator_of(line);
    cell_list list;
    split(line, separator, &list);
    row->stamp = bw_timestamp_find(&layout->clock, list.cells, list.count);
    if (remark || isnan(row->stamp.time)) {
        if (!remark && starts_with_a_number(&list)) {
            return complain(layout,
                            "'%.40s' is no time that can be set against this machine's "
                            "clock; log Unix time, or the date and time to the second",
                            list.cells[0]);
        }
        /* Among the readings, a note or a summary that speaks of power is no new heading. */
        if (list.count && (!layout->has_rows || (!remark && mentions(&list, "time")))) {
            read_heading(layout, &list, separator);
        }
        return false;
    }
    if (!layout->has_text && !layout->wanted && !layout->columns && list.count == 2) {
        *layout = (bw_meter_layout){.clock = layout->clock,
                                    .separator = separator,
                                    .columns = 2,
                                    .factor_count = 1,
                                    .factors = {{1, 1}}};
    }
    /* A title that holds a date has no place among the columns. */
    const bool is_reading = (!layout->columns || separator == layout->separator) &&
                            read_watts(layout, &list, &row->watts);
    if (is_reading) {
        layout->has_rows = true;
        layout->clock.previous = row->stamp.time;
        note_source(layout, &list);
    }
    return is_reading;
}
