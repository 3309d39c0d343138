#include "core/schema/check.h"

#include <math.h>

#define MAX_SAFE_INTEGER 9007199254740991.0

struct checker {
    misfit_sink *sink;
    void *context;
    struct pointer pointer;
};

/* The way from the root to a value. It is spelt out only when there is something to report. */
struct trail {
    const struct trail *outer;
    struct slice key;         /* absent in an array */
    const struct jwalk *item; /* in an array */
};

/* Returns how many lists the trail leads into. */
static size_t spell_out(struct pointer *pointer, struct misfit *misfit, const struct trail *trail) {
    if (!trail) {
        return 0;
    }
    size_t level = spell_out(pointer, misfit, trail->outer);
    if (!trail->item) {
        pointer_push_key(pointer, trail->key);
        return level;
    }
    pointer_push_index(pointer, trail->item->index);
    if (level < MISFIT_LEVELS) {
        misfit->list_items[level] = trail->item->value;
    }
    return level + 1;
}

static void flag(struct checker *checker, const struct trail *trail, struct misfit misfit) {
    size_t prefix_size = checker->pointer.size;
    spell_out(&checker->pointer, &misfit, trail);
    misfit.pointer = &checker->pointer;
    checker->sink(checker->context, &misfit);
    pointer_back(&checker->pointer, prefix_size);
}

static char loose_next(struct slice *text) {
    while (text->size) {
        char c = text->data[0];
        *text = slice_after(*text, 1);
        if (c != '_' && c != '-' && c != ' ') {
            return (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c ? c : '?');
        }
    }
    return '\0';
}

bool names_match_loosely(struct slice name, const char *known) {
    struct slice rest = slice_of(known);
    for (char c = loose_next(&name); c == loose_next(&rest); c = loose_next(&name)) {
        if (!c) {
            return true;
        }
    }
    return false;
}

/* The index of `string` among the schema's values, or their count. */
static size_t find_value(const struct schema *schema, struct jvalue string) {
    struct jprefix storage;
    return slice_find(jvalue_prefix(string, &storage), schema->values, schema->count);
}

static size_t find_member(const struct schema *schema, struct slice key) {
    size_t i = 0;
    while (i < schema->count && !(key.size && key.data[0] == schema->members[i].name[0] &&
                                  slice_is(key, schema->members[i].name))) {
        i++;
    }
    return i;
}

static bool is_integer_from(struct jvalue value, double lowest) {
    double number = jvalue_number(value);
    return number >= lowest && number <= MAX_SAFE_INTEGER && number == floor(number);
}

static bool fits_on_top(const struct schema *schema, struct jvalue value) {
    switch (schema->kind) {
    case SCHEMA_ANY:
        return true;
    case SCHEMA_BOOLEAN:
        return value.kind == J_BOOLEAN;
    case SCHEMA_INTEGER:
        return is_integer_from(value, -MAX_SAFE_INTEGER);
    case SCHEMA_COUNT:
        return is_integer_from(value, 0);
    case SCHEMA_STRING:
        return value.kind == J_STRING;
    case SCHEMA_POINTER:
        return jvalue_is_pointer(value);
    case SCHEMA_ENUM:
        return find_value(schema, value) < schema->count;
    case SCHEMA_ARRAY:
        return schema->nonempty ? jvalue_has_items(value) : value.kind == J_ARRAY;
    case SCHEMA_STRING_OR_ARRAY:
        return value.kind == J_STRING || value.kind == J_ARRAY;
    default:
        return value.kind == J_OBJECT;
    }
}

static void check_value(struct checker *checker, const struct trail *trail,
                        const struct schema *schema, struct jvalue value);

static struct jvalue find_misspelling(struct jvalue object, const char *name) {
    for (struct jwalk walk = jwalk_members(object); jwalk_next(&walk);) {
        struct jprefix storage;
        if (names_match_loosely(jvalue_prefix(walk.key, &storage), name)) {
            return walk.key;
        }
    }
    return NO_JVALUE;
}

static void check_member(struct checker *checker, const struct trail *outer, struct jvalue object,
                         const struct schema_member *member, struct jvalue value) {
    if (!jvalue_exists(value) && !member->required) {
        return;
    }
    struct trail trail = {outer, slice_of(member->name), NULL};
    if (!jvalue_exists(value)) {
        flag(checker, &trail,
             (struct misfit){MISFIT_MISSING, .schema = member->schema,
                             .misspelling = find_misspelling(object, member->name)});
    } else if (value.kind == J_NULL && !member->required) {
        flag(checker, &trail,
             (struct misfit){MISFIT_OPTIONAL_NULL, .schema = member->schema, .value = value,
                             .null_forgiven = member->null_forgiven});
    } else {
        check_value(checker, &trail, member->schema, value);
    }
}

static void flag_unknown_properties(struct checker *checker, const struct trail *outer,
                                    const struct schema *schema, struct jvalue object,
                                    const struct jvalue found[]) {
    for (struct jwalk walk = jwalk_members(object); jwalk_next(&walk);) {
        struct jprefix storage;
        struct trail trail = {outer, jvalue_prefix(walk.key, &storage), NULL};
        if (find_member(schema, trail.key) < schema->count) {
            continue;
        }
        struct misfit misfit = {MISFIT_UNKNOWN_PROPERTY, .value = walk.value};
        bool explained = false;
        for (size_t i = 0; i < schema->count; i++) {
            if (!jvalue_exists(found[i]) &&
                names_match_loosely(trail.key, schema->members[i].name)) {
                misfit.meant = schema->members[i].name;
                explained = schema->members[i].required;
            }
        }
        if (!explained) {
            flag(checker, &trail, misfit);
        }
    }
}

static bool is_unknown_option(const struct schema *schema, struct jvalue value) {
    struct jvalue tag = schema->kind == SCHEMA_UNION ? jvalue_get(value, schema->tag) : NO_JVALUE;
    return tag.kind == J_STRING && find_value(schema, tag) == schema->count;
}

static void check_object(struct checker *checker, const struct trail *trail,
                         const struct schema *schema, struct jvalue object) {
    struct jvalue found[SCHEMA_MAX_MEMBERS + 1] = {0};
    for (struct jwalk walk = jwalk_members(object); jwalk_next(&walk);) {
        struct jprefix storage;
        found[find_member(schema, jvalue_prefix(walk.key, &storage))] = walk.value;
    }
    /* An object that needs a member of an unknown kind is dropped whole, faults and all. */
    for (size_t i = 0; i < schema->count; i++) {
        if (schema->members[i].required && is_unknown_option(schema->members[i].schema, found[i])) {
            check_member(checker, trail, object, &schema->members[i], found[i]);
            return;
        }
    }
    for (size_t i = 0; i < schema->count; i++) {
        check_member(checker, trail, object, &schema->members[i], found[i]);
    }
    if (jvalue_exists(found[schema->count]) && !schema->open) {
        flag_unknown_properties(checker, trail, schema, object, found);
    }
}

static void check_union(struct checker *checker, const struct trail *outer,
                        const struct schema *schema, struct jvalue object) {
    struct jvalue tag = jvalue_get(object, schema->tag);
    size_t option = find_value(schema, tag);
    if (option < schema->count) {
        check_object(checker, outer, schema->options[option], object);
        return;
    }
    struct schema tags = {SCHEMA_ENUM, schema->count, .values = schema->values};
    struct misfit misfit = {MISFIT_UNKNOWN_OPTION, .schema = &tags, .value = tag};
    if (tag.kind != J_STRING) {
        misfit.kind = jvalue_exists(tag) ? MISFIT_WRONG_VALUE : MISFIT_MISSING;
    } else if (schema->retired_value && jvalue_is(tag, schema->retired_value)) {
        misfit.kind = MISFIT_RETIRED_OPTION;
    }
    flag(checker, &(struct trail){outer, slice_of(schema->tag), NULL}, misfit);
}

/* Schemas do not refer to themselves, so their depth bounds the recursion. */
static void check_value(struct checker *checker, const struct trail *trail,
                        const struct schema *schema, struct jvalue value) {
    if (!fits_on_top(schema, value)) {
        flag(checker, trail, (struct misfit){MISFIT_WRONG_VALUE, .schema = schema, .value = value});
    } else if (schema->kind == SCHEMA_OBJECT) {
        check_object(checker, trail, schema, value);
    } else if (schema->kind == SCHEMA_UNION) {
        check_union(checker, trail, schema, value);
    } else if (schema->item) {
        for (struct jwalk walk = jwalk_items(value); jwalk_next(&walk);) {
            check_value(checker, &(struct trail){trail, NO_SLICE, &walk}, schema->item, walk.value);
        }
    }
}

void schema_check(const struct schema *schema, struct jvalue value, const char *prefix,
                  misfit_sink *sink, void *context) {
    struct checker checker = {sink, context, pointer_format("%s", prefix)};
    check_value(&checker, NULL, schema, value);
}

void schema_check_event(const struct event *event, uint64_t except, misfit_sink *sink,
                        void *context) {
    struct checker checker;
    checker.sink = sink;
    checker.context = context;
    pointer_back(&checker.pointer, 0);
    const struct schema *schema = event_schemas[event->type].schema;
    struct jvalue found[SCHEMA_MAX_MEMBERS];
    for (size_t i = 0; i < schema->count; i++) {
        const struct schema_member *member = &schema->members[i];
        found[i] = event_field(event, member->field);
        if (!(except & FIELD_BIT(member->field))) {
            check_member(&checker, NULL, event->scan.value, member, found[i]);
        }
    }
    if (event->present & ~event_schemas[event->type].described) {
        flag_unknown_properties(&checker, NULL, schema, event->scan.value, found);
    }
}
