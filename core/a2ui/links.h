/* The places where a component names others. */
#pragma once

#include "core/a2ui/list.h"

/* A hard link stands where a catalog expects an id. */
enum link_kind {
    LINK_PLAIN,
    LINK_TEMPLATE,
    LINK_RELATIVE_TEMPLATE, /* a loop through one is a tree as deep as its data */
    LINK_SOFT,              /* any string of an opaque component, which may be an id */
};

/* It lives as long as its definition. */
struct link {
    enum link_kind kind;
    struct jvalue id;     /* of a hard link: whatever stands there, which should be a string */
    struct jvalue path;   /* of a template */
    struct jvalue holder; /* the property's value, or the place that the catalog marks */
    const char *list;     /* the way on from there: [/list][/index]tail */
    size_t index;
    const char *tail;
};

typedef void link_visitor(void *context, const struct link *link);

void links_visit_hard(const struct definition *definition, link_visitor *visitor, void *context);

/* The hard links first, and then the soft ones, which repeat them. */
void links_visit_all(const struct definition *definition, link_visitor *visitor, void *context);

/* From the component to a hard link. */
struct pointer link_pointer(const struct definition *definition, const struct link *link);
