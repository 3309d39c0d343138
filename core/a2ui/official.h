/* What the A2UI project publishes, as JSON Schema. official_tables.c is generated from it. */
#pragma once

#include "core/json/jvalue.h"

enum dialect { DIALECT_0_8, DIALECT_0_9, DIALECT_1_0, DIALECT_COUNT };

struct official_catalog {
    const char *id;
    enum dialect dialect;
    struct jvalue json;
};

/* Each dialect's full catalog is at that dialect's index. */
enum { OFFICIAL_COUNT = 5 };
extern const struct official_catalog official_catalogs[OFFICIAL_COUNT];

struct official_dialect {
    struct jvalue common_types;
    struct jvalue messages;         /* the schema of each payload, under its key */
    const char *const *basic_types; /* the names in its full catalog, up to a NULL */
};

extern const struct official_dialect official_dialects[DIALECT_COUNT];
