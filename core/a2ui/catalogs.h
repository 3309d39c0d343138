/* Which catalog a surface has, and what that says of types, functions and the theme.
 * A lookup that meets a limit finds nothing, and leaves the checker in doubt. */
#pragma once

#include "core/a2ui/state.h"

/* How the description begins of the context entry in which a client declares its catalog. */
#define SCHEMA_DESCRIPTION "A2UI Component Schema"

/* Zeroed, nothing is known of it. */
struct component_type {
    const char *basic;      /* its name, if a basic type has that, in whatever catalog */
    struct element *schema; /* the catalog's entry for it, under its name */
    bool official;          /* its catalog's id is */
    bool is_clients;        /* the schema is from the client's catalog */
    bool in_catalog;        /* it is a basic type that this official catalog has */
};

/* Reads the declared catalog from the request's `context`, if that has one. */
void catalog_declare(struct a2ui_rules *rules, struct jvalue context);
/* Takes `json` as the declared one, and copies it. Returns whether it has the shape of one. */
bool catalog_adopt(struct a2ui_rules *rules, struct jvalue json);
void catalogs_free(struct a2ui *a2ui);

struct catalog catalog_named(struct a2ui *a2ui, struct jvalue id);
/* For a v0.8 surface that names none. */
struct catalog catalog_of_0_8(struct a2ui *a2ui);
/* For tool arguments: the declared one, or else the supplied one that they name, or else the only
 * supplied one. The host may overrule what they name, so an official id counts for nothing. */
struct catalog catalog_of_host(struct a2ui *a2ui, struct jvalue arguments);

/* By its id or its protocolVersion. */
bool catalog_is_for_1_0(struct a2ui *a2ui, struct catalog catalog);

/* The map of its types to their schemas. NULL if the catalog is unknown. */
struct element *catalog_types(struct a2ui *a2ui, struct catalog catalog, enum dialect dialect);
struct component_type catalog_find_type(struct a2ui *a2ui, struct catalog catalog,
                                        enum dialect dialect, struct jvalue name);

/* A map of names to functions, or a list of functions with names. NULL if it states none. */
struct element *catalog_functions(struct a2ui *a2ui, struct catalog catalog, enum dialect dialect);

/* NULL if it states none. The result may borrow from `storage`. */
struct element *catalog_theme(struct a2ui *a2ui, struct catalog catalog, enum dialect dialect,
                              struct properties_schema *storage);
