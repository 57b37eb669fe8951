/* An XML document as a tree of elements, without their attributes. */
#ifndef BW_IO_XML_H
#define BW_IO_XML_H

#include "host/arena.h"

typedef struct bw_element {
    const char *name;
    char *text; /* before its first child; never NULL */
    int64_t line, child_count;
    struct bw_element *parent, *first, *last, *next;
} bw_element;

/* `name` is for messages. The tree lies in the arena. */
bw_status bw_xml_parse(const char *name, const char *text, bw_arena **arena,
                       const bw_element **root, bw_error *error);

/* The first child of that name, or NULL. */
const bw_element *bw_xml_child(const bw_element *parent, const char *name);

#endif
