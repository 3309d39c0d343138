/* The keywords that are understood, and where one schema has them. */
#pragma once

#include "core/base/hash.h"

enum keyword {
    K_TYPE,
    K_CONST,
    K_ENUM,
    K_MINIMUM,
    K_MAXIMUM,
    K_EXCLUSIVE_MINIMUM,
    K_EXCLUSIVE_MAXIMUM,
    K_MULTIPLE_OF,
    K_MIN_LENGTH,
    K_MAX_LENGTH,
    K_PATTERN,
    K_FORMAT,
    K_MIN_ITEMS,
    K_MAX_ITEMS,
    K_UNIQUE_ITEMS,
    K_MIN_PROPERTIES,
    K_MAX_PROPERTIES,
    K_REQUIRED,
    K_DEPENDENT_REQUIRED,
    K_PREFIX_ITEMS, /* from here on they hold or use other schemas */
    K_ITEMS,
    K_CONTAINS,
    K_MIN_CONTAINS,
    K_MAX_CONTAINS,
    K_PROPERTIES,
    K_PATTERN_PROPERTIES,
    K_ADDITIONAL_PROPERTIES,
    K_PROPERTY_NAMES,
    K_DEPENDENT_SCHEMAS,
    K_REF,
    K_ALL_OF,
    K_ANY_OF,
    K_ONE_OF,
    K_NOT,
    K_IF,
    K_THEN,
    K_ELSE,
    K_UNEVALUATED_PROPERTIES,
    K_DEFS,
    K_DEFINITIONS,
    KEYWORD_COUNT
};

/* A bit for each enum jkind, and one for whole numbers. */
enum { KIND_INTEGER = 1 << 7, ANY_KIND = 0xFE };

struct keywords {
    uint64_t present;          /* a bit for each */
    uint8_t at[KEYWORD_COUNT]; /* the position among the schema's members */
    uint8_t kinds;             /* that `type` allows */
    bool has_unknown;          /* or one whose value has the wrong form */
    bool is_resolved;          /* `target` has been looked for, and no limit was met */
    unsigned mark;             /* see struct schema_host */
    struct element *target;    /* of $ref; borrowed */
    fingerprint constant;      /* of const, once it is needed */
};
