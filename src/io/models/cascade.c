/* OpenCV's LBP cascades, from XML to the packed form. */
#include "host/numbers.h"
#include "src/io/file.h"
#include "src/io/text.h"
#include "src/io/xml.h"

#include "cl/faces/commands.h"

#include <bandwise/faces.h>

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

/* models/faces/lbpcascade_frontalface.xml */
extern const char bw_frontal_cascade[];

enum {
    CODES = 256,
    NODE_NUMBERS = 11, /* two children, a feature and the subset */
    MOST_NODES = 255,  /* in a tree */
    MOST_FEATURES = 16384
};
/* OpenCV lowers each threshold by this, since training sets it to a score that must pass. */
#define THRESHOLD_ALLOWANCE 1e-5F
#define LARGEST_VALUE 1e9
/* A stage's values are scaled to sum to this at most, so that their differences fit 32 bits. */
#define SCORE_RANGE 0x1p29

typedef struct tree {
    int32_t count;
    double nodes[MOST_NODES][NODE_NUMBERS], leaves[MOST_NODES + 1];
} tree;

typedef struct reader {
    const char *name;
    bw_arena *scratch;
    bw_cascade *cascade;
    uint32_t *shapes; /* of the file's list of features */
    int64_t shape_count;
    char *end; /* of the commands so far */
    tree tree;
    bw_error *error;
} reader;

BW_PRINTF(3, 4)
static void describe(const reader *in, const bw_element *where, const char *format, ...)
{
    char cause[256];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    bw_error_set(in->error, BW_ERROR_FORMAT,
                 "%s: line %" PRId64 ": <%s> %s; correct it, or copy the file again", in->name,
                 where->line, where->name, cause);
}

#define REFUSE(...) (describe(__VA_ARGS__), BW_ERROR_FORMAT)

static bw_status find(const reader *in, const bw_element *parent, const char *name,
                      const bw_element **child)
{
    *child = bw_xml_child(parent, name);
    return *child ? BW_OK : REFUSE(in, parent, "has no <%s>", name);
}

static int64_t count_words(const char *text)
{
    int64_t count = 0;
    for (; *(text += strspn(text, BW_BLANKS)); text += strcspn(text, BW_BLANKS)) {
        count++;
    }
    return count;
}

static bw_status read_numbers(const reader *in, const bw_element *list, int64_t count,
                              double *numbers)
{
    if (count_words(list->text) != count) {
        return REFUSE(in, list, "should hold %" PRId64 " number%s, not %" PRId64, count,
                      count == 1 ? "" : "s", count_words(list->text));
    }
    const char *text = list->text;
    for (int64_t i = 0; i < count; i++) {
        text += strspn(text, BW_BLANKS);
        char word[64];
        const size_t length = strcspn(text, BW_BLANKS);
        snprintf(word, sizeof word, "%.*s", (int)length, text);
        if (length >= sizeof word || !bw_text_number(word, &numbers[i]) || !isfinite(numbers[i])) {
            return REFUSE(in, list, "holds '%s', which is not a finite number", word);
        }
        text += length;
    }
    return BW_OK;
}

static bw_status check_whole(const reader *in, const bw_element *where, const char *what,
                             double number, int64_t least, int64_t most)
{
    return number >= (double)least && number <= (double)most && number == floor(number)
               ? BW_OK
               : REFUSE(in, where,
                        "has %s of %.12g, not a whole number from %" PRId64 " to %" PRId64, what,
                        number, least, most);
}

static bw_status read_whole(const reader *in, const bw_element *parent, const char *name,
                            int32_t least, int32_t most, int32_t *whole)
{
    const bw_element *element = NULL;
    double number = 0;
    BW_TRY(find(in, parent, name, &element));
    BW_TRY(read_numbers(in, element, 1, &number));
    BW_TRY(check_whole(in, element, "a value", number, least, most));
    *whole = (int32_t)number;
    return BW_OK;
}

/* Leaves and thresholds, which OpenCV holds as floats. */
static bw_status read_values(const reader *in, const bw_element *parent, const char *name,
                             int32_t count, double *values)
{
    const bw_element *list = NULL;
    BW_TRY(find(in, parent, name, &list));
    BW_TRY(read_numbers(in, list, count, values));
    for (int32_t i = 0; i < count; i++) {
        if (fabs(values[i]) > LARGEST_VALUE) {
            return REFUSE(in, list, "holds %g, which is beyond %g", values[i], LARGEST_VALUE);
        }
        values[i] = (float)values[i];
    }
    return BW_OK;
}

/* A list that isn't empty. Its length must be what `counter` says, if the file has that. */
static bw_status find_list(const reader *in, const bw_element *parent, const char *name,
                           const char *counter, const bw_element **list)
{
    BW_TRY(find(in, parent, name, list));
    int32_t stated = (int32_t)(*list)->child_count;
    if (stated == 0) {
        return REFUSE(in, *list, "is empty");
    }
    if (!counter || !bw_xml_child(parent, counter)) {
        return BW_OK;
    }
    BW_TRY(read_whole(in, parent, counter, 0, INT32_MAX, &stated));
    return stated == (*list)->child_count
               ? BW_OK
               : REFUSE(in, *list, "has %" PRId64 " entries, but <%s> says %d",
                        (*list)->child_count, counter, stated);
}

static bw_status read_shapes(reader *in, const bw_element *top)
{
    const bw_element *list = NULL, *rect = NULL;
    BW_TRY(find_list(in, top, "features", NULL, &list));
    in->shapes = bw_arena_zeroed(&in->scratch, list->child_count, sizeof *in->shapes);
    BW_TRY(in->shapes ? BW_OK : BW_FAIL_MEMORY(in->error));
    const int32_t window[2] = {in->cascade->width, in->cascade->height};
    for (const bw_element *feature = list->first; feature; feature = feature->next) {
        double numbers[4];
        BW_TRY(find(in, feature, "rect", &rect));
        BW_TRY(read_numbers(in, rect, 4, numbers));
        for (int axis = 0; axis < 2; axis++) {
            BW_TRY(check_whole(in, rect, axis ? "a block height" : "a block width",
                               numbers[2 + axis], 1, window[axis] / 3));
            BW_TRY(check_whole(in, rect, axis ? "a top" : "a left", numbers[axis], 0,
                               window[axis] - 3 * (int32_t)numbers[2 + axis]));
            in->shapes[in->shape_count] |= (uint32_t)numbers[axis] << 8 * axis |
                                           (uint32_t)numbers[2 + axis] << (16 + 8 * axis);
        }
        in->shape_count++;
        in->cascade->largest_block =
            (int32_t)bw_max(in->cascade->largest_block, (int64_t)(numbers[2] * numbers[3]));
    }
    return BW_OK;
}

/* A child above 0 is a later node. Any other is a leaf's number, negated. */
static bw_status check_node(const reader *in, const bw_element *list, int32_t place)
{
    const double *node = in->tree.nodes[place];
    for (int side = 0; side < 2; side++) {
        const bool inner = node[side] > place && place + 1 < in->tree.count;
        BW_TRY(check_whole(in, list, "a child", node[side], inner ? place + 1 : -in->tree.count,
                           inner ? in->tree.count - 1 : 0));
    }
    BW_TRY(check_whole(in, list, "a feature index", node[2], 0, in->shape_count - 1));
    for (int i = 3; i < NODE_NUMBERS; i++) {
        BW_TRY(check_whole(in, list, "a subset word", node[i], INT32_MIN, UINT32_MAX));
    }
    return BW_OK;
}

static bw_status read_tree(reader *in, const bw_element *classifier)
{
    const bw_element *list = NULL;
    BW_TRY(find(in, classifier, "internalNodes", &list));
    const int64_t words = count_words(list->text);
    if (words == 0 || words % NODE_NUMBERS != 0 || words / NODE_NUMBERS > MOST_NODES) {
        return REFUSE(in, list, "holds %" PRId64 " numbers, not %d for each of 1 to %d nodes",
                      words, NODE_NUMBERS, MOST_NODES);
    }
    in->tree.count = (int32_t)(words / NODE_NUMBERS);
    BW_TRY(read_numbers(in, list, words, (double *)in->tree.nodes));
    for (int32_t place = 0; place < in->tree.count; place++) {
        BW_TRY(check_node(in, list, place));
    }
    return read_values(in, classifier, "leafValues", in->tree.count + 1, in->tree.leaves);
}

/* The scaled leaf that a child leads to if no further code is in its subset. */
static int32_t plain_value(const tree *read, double child, double scale)
{
    while (child > 0) {
        child = read->nodes[(int)child][1];
    }
    return (int32_t)lrint(read->leaves[(int)-child] * scale);
}

/* Each feature adds only what its subset changes. The rest comes off the stage's threshold. */
static bw_status pack_tree(reader *in, const bw_element *where, double scale,
                           bw_stage_command *stage)
{
    const tree *read = &in->tree;
    if (in->cascade->features + read->count > MOST_FEATURES) {
        return BW_FAIL(in->error, BW_ERROR_FORMAT,
                       "%s: line %" PRId64 ": it has more than %d features; train fewer stages",
                       in->name, where->line, MOST_FEATURES);
    }
    for (int32_t place = 0; place < read->count; place++) {
        const double *node = read->nodes[place];
        bw_feature_command feature = {
            .blocks = in->shapes[(int64_t)node[2]],
            .links = place | (uint32_t)fmax(node[0], 0) << 8 | (uint32_t)fmax(node[1], 0) << 16,
            .weight = plain_value(read, node[0], scale) - plain_value(read, node[1], scale)};
        for (int32_t i = 0; i < BW_COUNT(feature.subset); i++) {
            feature.subset[i] = (uint32_t)(int64_t)node[3 + i];
        }
        in->end = mempcpy(in->end, &feature, sizeof feature);
    }
    stage->threshold -= plain_value(read, read->nodes[0][1], scale);
    stage->features += read->count;
    in->cascade->features += read->count;
    in->cascade->has_trees |= read->count > 1;
    return BW_OK;
}

static bw_status pack_stage(reader *in, const bw_element *element)
{
    const bw_element *list = NULL;
    double stated = 0;
    BW_TRY(find_list(in, element, "weakClassifiers", "maxWeakCount", &list));
    BW_TRY(read_values(in, element, "stageThreshold", 1, &stated));
    const double threshold = (float)stated - THRESHOLD_ALLOWANCE;
    double range = fabs(threshold) + THRESHOLD_ALLOWANCE;
    for (const bw_element *each = list->first; each; each = each->next) {
        BW_TRY(read_tree(in, each));
        double largest = 0;
        for (int32_t i = 0; i <= in->tree.count; i++) {
            largest = fmax(largest, fabs(in->tree.leaves[i]));
        }
        range += largest;
    }
    /* A power of two leaves all but the smallest values exact. */
    const double scale = exp2(floor(log2(SCORE_RANGE / range)));
    bw_stage_command stage = {.threshold = (int32_t)ceil(threshold * scale)};
    char *start = in->end;
    in->end += sizeof stage;
    for (const bw_element *each = list->first; each; each = each->next) {
        BW_TRY(read_tree(in, each));
        BW_TRY(pack_tree(in, each, scale, &stage));
    }
    memcpy(start, &stage, sizeof stage);
    in->cascade->stages++;
    return BW_OK;
}

static bw_status refuse_kind(const reader *in, const char *what)
{
    return BW_FAIL(
        in->error, BW_ERROR_FORMAT,
        "%s: it is %s; name an LBP cascade, such as those in OpenCV's lbpcascades folder", in->name,
        what);
}

static bw_status check_kind(const reader *in, const bw_element *top)
{
    const bw_element *type = top ? bw_xml_child(top, "featureType") : NULL, *parameters = NULL;
    const char *kind = type ? bw_text_trim(type->text) : "";
    /* The old format has no word for its features. */
    if (strcmp(kind, "HAAR") == 0 || (top && !type && bw_xml_child(top, "size"))) {
        return refuse_kind(in, "a Haar cascade");
    }
    if (strcmp(kind, "LBP") != 0) {
        return refuse_kind(in, type ? "a cascade of other features" : "XML, but not a cascade");
    }
    BW_TRY(find(in, top, "stageType", &type));
    if (strcmp(bw_text_trim(type->text), "BOOST") != 0) {
        return REFUSE(in, type, "is not BOOST");
    }
    int32_t codes = 0;
    BW_TRY(find(in, top, "featureParams", &parameters));
    return read_whole(in, parameters, "maxCatCount", CODES, CODES, &codes);
}

static bw_status pack(reader *in, const char *xml)
{
    bw_cascade *cascade = in->cascade;
    const bw_element *root = NULL, *stages = NULL;
    BW_TRY(xml[bw_text_lead(xml)] == '<' ? BW_OK : refuse_kind(in, "not XML"));
    BW_TRY(bw_xml_parse(in->name, xml, &in->scratch, &root, in->error));
    const bw_element *top = root->first;
    BW_TRY(check_kind(in, top));
    BW_TRY(read_whole(in, top, "width", 3, BW_MAX_CASCADE_WINDOW, &cascade->width));
    BW_TRY(read_whole(in, top, "height", 3, BW_MAX_CASCADE_WINDOW, &cascade->height));
    BW_TRY(read_shapes(in, top));
    BW_TRY(find_list(in, top, "stages", "stageNum", &stages));

    /* Every stage has a feature, and the zeros after the last are the command to stop. */
    char *commands = in->end = bw_arena_zeroed(
        &in->scratch, MOST_FEATURES + 1, sizeof(bw_stage_command) + sizeof(bw_feature_command));
    BW_TRY(commands ? BW_OK : BW_FAIL_MEMORY(in->error));
    for (const bw_element *stage = stages->first; stage; stage = stage->next) {
        BW_TRY(pack_stage(in, stage));
    }
    cascade->bytes = in->end - commands + (int64_t)sizeof(bw_stage_command);
    cascade->commands = bw_arena_copy(&cascade->owned, commands, cascade->bytes, 1);
    return cascade->commands && bw_arena_keep_text(&cascade->owned, in->name, &cascade->name)
               ? BW_OK
               : BW_FAIL_MEMORY(in->error);
}

bw_status bw_cascade_parse(const char *name, const char *xml, bw_cascade *cascade, bw_error *error)
{
    *cascade = (bw_cascade){0};
    reader in = {.name = name ? name : "the cascade", .cascade = cascade, .error = error};
    const locale_t locale = bw_locale_enter();
    const bw_status status = pack(&in, xml ? xml : "");
    bw_locale_leave(locale);
    bw_arena_release(&in.scratch);
    if (status != BW_OK) {
        bw_cascade_release(cascade);
    }
    return status;
}

static bw_status read_text(const bw_file *source, bw_arena **arena, char **text, bw_error *error)
{
    const bool wide =
        memcmp(source->head, "\xff\xfe", 2) == 0 || memcmp(source->head, "\xfe\xff", 2) == 0;
    const bool binary =
        (int64_t)strlen(source->head) < bw_min(source->size, sizeof source->head - 1);
    if (wide || binary || source->size > BW_MAX_HEADER_BYTES) {
        return BW_FAIL(error, BW_ERROR_FORMAT, "%s: %s", source->path,
                       wide     ? "it is UTF-16; save it as UTF-8"
                       : binary ? "it is not XML; name an LBP cascade, unpacked"
                                : "it is over 64 MB, which no cascade is");
    }
    return bw_file_text(source, 0, source->size, arena, text, error);
}

bw_status bw_cascade_read(const char *path, bw_cascade *cascade, bw_error *error)
{
    if (!path) {
        return bw_cascade_parse("the frontal-face cascade", bw_frontal_cascade, cascade, error);
    }
    *cascade = (bw_cascade){0};
    bw_file source;
    BW_TRY(bw_file_open(path, &source, error));
    bw_arena *scratch = NULL;
    char *text = NULL;
    bw_status status = read_text(&source, &scratch, &text, error);
    bw_file_close(&source);
    if (status == BW_OK) {
        status = bw_cascade_parse(path, text, cascade, error);
    }
    bw_arena_release(&scratch);
    return status;
}

void bw_cascade_release(bw_cascade *cascade)
{
    if (cascade) {
        bw_arena_release(&cascade->owned);
        *cascade = (bw_cascade){0};
    }
}
