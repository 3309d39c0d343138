/* Which catalog a surface has, and what that says of a component's type. */
#pragma once

#include "core/a2ui/state.h"

/* How the description begins of the context entry in which a client declares its catalog. */
#define SCHEMA_DESCRIPTION "A2UI Component Schema"

struct declared_property {
    struct entry entry; /* its space is its type's hash */
    STAILQ_ENTRY(declared_property) required_link;
    bool required;
    bool holds_ids;
    uint64_t seen_in; /* the last component that had it, by serial */
};

struct declared_type {
    struct entry entry;
    STAILQ_HEAD(, declared_property) required;
    bool has_links;
};

/* Zeroed, nothing is known of it. */
struct component_type {
    const struct basic_type *basic; /* if it has such a name, in whatever catalog */
    const struct declared_type *declared;
    bool official;   /* its catalog is */
    bool in_catalog; /* it is a basic type that this official catalog has */
};

/* Reads the declared catalog from the request's `context`, if that has one. */
void catalog_declare(struct a2ui_rules *rules, struct jvalue context);

struct catalog catalog_named(struct a2ui *a2ui, struct jvalue id);

struct component_type catalog_find_type(struct a2ui *a2ui, struct catalog catalog,
                                        enum dialect dialect, struct jvalue name);

/* NULL if the type does not have it, or says nothing that we use. */
struct declared_property *catalog_find_property(struct a2ui *a2ui, const struct declared_type *type,
                                                struct jvalue name);
