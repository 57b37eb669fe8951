#include "src/io/xml.h"

#include "src/io/text.h"

#include <expat.h>
#include <limits.h>

typedef struct builder {
    XML_Parser parser;
    bw_arena **arena;
    bw_element document, *open;
    char *end; /* of the text so far; names and texts lie end to end, in as much room as the XML */
    const char *refusal;
} builder;

static void refuse(builder *tree, const char *reason)
{
    tree->refusal = reason;
    XML_StopParser(tree->parser, XML_FALSE);
}

static void on_start(void *user, const char *name, const char **attributes)
{
    (void)attributes;
    builder *tree = user;
    bw_element *parent = tree->open, *element = bw_arena_zeroed(tree->arena, 1, sizeof *element);
    if (!element) {
        refuse(tree, "out of memory");
        return;
    }
    element->name = tree->end + 1;
    element->text = tree->end = stpcpy(tree->end + 1, name) + 1;
    element->line = (int64_t)XML_GetCurrentLineNumber(tree->parser);
    element->parent = parent;
    *(parent->last ? &parent->last->next : &parent->first) = element;
    parent->child_count++;
    tree->open = parent->last = element;
}

static void on_end(void *user, const char *name)
{
    (void)name;
    builder *tree = user;
    tree->open = tree->refusal ? tree->open : tree->open->parent;
}

static void on_text(void *user, const char *text, int length)
{
    builder *tree = user;
    if (!tree->open->first) {
        tree->end = mempcpy(tree->end, text, (size_t)length);
    }
}

/* Entities could make the text longer than the file. */
static void on_doctype(void *user, const char *name, const char *system, const char *public,
                       int own)
{
    (void)name, (void)system, (void)public, (void)own;
    refuse(user, "a DOCTYPE, which bandwise doesn't read");
}

/* Hand-written comments hold double hyphens, which XML forbids and OpenCV allows. */
static void blank_comments(char *text)
{
    for (char *end = NULL; (text = strstr(text, "<!--")) && (end = strstr(text + 4, "-->"));) {
        for (; text < end + 3; text++) {
            *text = *text == '\n' ? '\n' : ' ';
        }
    }
}

bw_status bw_xml_parse(const char *name, const char *text, bw_arena **arena,
                       const bw_element **root, bw_error *error)
{
    const char *unicode = bw_text_to_utf8(arena, text + bw_text_lead(text));
    char *copy = unicode ? bw_arena_format(arena, "%s", unicode) : NULL;
    const int64_t length = copy ? (int64_t)strlen(copy) : 0;
    builder tree = {.arena = arena, .end = bw_arena_zeroed(arena, length + 2, 1)};
    tree.open = &tree.document;
    if (!copy || !tree.end || length > INT_MAX || !(tree.parser = XML_ParserCreate("UTF-8"))) {
        return BW_FAIL_MEMORY(error);
    }
    bw_text_unify_line_ends(copy);
    blank_comments(copy);
    /* A declaration must come first, and a comment before it is now blanks. */
    const char *start = copy + strspn(copy, BW_BLANKS);
    XML_SetUserData(tree.parser, &tree);
    XML_SetElementHandler(tree.parser, on_start, on_end);
    XML_SetCharacterDataHandler(tree.parser, on_text);
    XML_SetStartDoctypeDeclHandler(tree.parser, on_doctype);
    bw_status status = BW_OK;
    if (XML_Parse(tree.parser, start, (int)strlen(start), XML_TRUE) != XML_STATUS_OK) {
        const enum XML_Error code = XML_GetErrorCode(tree.parser);
        const bool cut = code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN;
        status =
            BW_FAIL(error, BW_ERROR_FORMAT, "%s: broken XML at line %lu: %s; copy the file again",
                    name, (unsigned long)XML_GetCurrentLineNumber(tree.parser),
                    tree.refusal ? tree.refusal
                    : cut        ? "it ends too soon"
                                 : XML_ErrorString(code));
    }
    XML_ParserFree(tree.parser);
    *root = tree.document.first;
    return status;
}

const bw_element *bw_xml_child(const bw_element *parent, const char *name)
{
    const bw_element *child = parent->first;
    while (child && strcmp(child->name, name) != 0) {
        child = child->next;
    }
    return child;
}
