#include "core/json_schema/explain.h"

#include "core/base/nearness.h"
#include "core/json_schema/assertions.h"
#include "core/json_schema/branches.h"
#include "core/json_schema/pattern.h"

#include <stdarg.h>
#include <stdio.h>

enum { MOST_LISTED = 12, MOST_CHOICE_DEPTH = 3, LONGEST_NUMBER = 24 };
/* Putting a choice into words costs as much as scanning this many bytes. */
enum { CHOICE_WORK = 128 };

static void say(struct explanation *out, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

static void say(struct explanation *out, const char *format, ...) {
    char words[sizeof out->text + UTF8_MAX_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words, sizeof words, format, arguments);
    va_end(arguments);
    copy_as_utf8(out->text + out->size, sizeof out->text - out->size, slice_of(words));
    out->size += strlen(out->text + out->size);
}

static struct shown show_key(struct jvalue key) {
    return show_name(JVALUE_PREFIX(key));
}

/* For a value from the schema. */
static void say_constant(struct explanation *out, struct jvalue value) {
    if (value.kind == J_STRING) {
        say(out, "%s", jvalue_show(value).text);
    } else if (value.kind < J_STRING) {
        say(out, "%.*s", (int)slice_up_to(jvalue_source(value), LONGEST_NUMBER).size, value.start);
    } else {
        say(out, "%s that the schema gives", jkind_name(value.kind));
    }
}

/* ---- What a schema allows ------------------------------------------------------------------- */

/* Alternatives, which become "a, b or c". */
struct choices {
    struct checker *checker;
    struct explanation *out;
    struct explanation last; /* not yet said */
    struct jvalue value;     /* if it exists, only what is of its kind is listed */
    size_t count;
    size_t depth;
};

static void add_choice(struct choices *choices, const struct explanation *choice) {
    checker_spend(choices->checker, CHOICE_WORK);
    if (choices->count > MOST_LISTED || strcmp(choices->last.text, choice->text) == 0) {
        return;
    }
    if (choices->count) {
        say(choices->out, "%s%s", choices->count > 1 ? ", " : "", choices->last.text);
    }
    choices->last = ++choices->count > MOST_LISTED
                        ? (struct explanation){.text = "another that the schema lists"}
                        : *choice;
}

static void add_words(struct choices *choices, const char *words) {
    struct explanation choice = {0};
    say(&choice, "%s", words);
    add_choice(choices, &choice);
}

static void add_constant(struct choices *choices, struct jvalue value) {
    struct explanation choice = {0};
    say_constant(&choice, value);
    add_choice(choices, &choice);
}

/* Such as "an object with 'path'", or one with the constant by which a branch is known. */
static bool add_object(struct checker *checker, struct element *part, void *context) {
    struct element *required = schema_get(part, K_REQUIRED);
    if (!required || !element_open_as_set(checker, required) || !required->count) {
        return false;
    }
    struct explanation choice = {0};
    say(&choice, "an object with");
    for (size_t i = 0; i < required->count && i < 3; i++) {
        const struct element *name = &required->children[i];
        struct element *property = schema_find(checker, part, K_PROPERTIES, name->hash);
        const struct element *constant =
            property && schema_read(checker, property) ? schema_get(property, K_CONST) : NULL;
        say(&choice, "%s%s", i ? " and " : " ", jvalue_show(name->value).text);
        if (constant) {
            say(&choice, ": ");
            say_constant(&choice, constant->value);
        }
    }
    add_choice(context, &choice);
    return true;
}

static void add_schema(struct checker *checker, struct choices *choices, struct element *schema);

static bool add_values(struct checker *checker, struct element *part, void *context) {
    struct choices *choices = context;
    struct element *options = schema_get(part, K_ENUM);
    const struct element *format = schema_get(part, K_FORMAT);
    const struct format *known = format ? format_named(JVALUE_PREFIX(format->value)) : NULL;
    if (schema_get(part, K_CONST)) {
        add_constant(choices, schema_get(part, K_CONST)->value);
    } else if (options && element_open(checker, options)) {
        if (choices->depth && options->count > MOST_LISTED) {
            add_words(choices, "a name that the schema lists");
            return true;
        }
        for (size_t i = 0; i < options->count && i <= MOST_LISTED; i++) {
            add_constant(choices, options->children[i].value);
        }
    } else if (known) {
        add_words(choices, known->meaning);
    }
    return schema_get(part, K_CONST) || options || known;
}

static void add_each_branch(struct checker *checker, struct choices *choices,
                            struct element *branches) {
    choices->depth++;
    for (size_t i = 0;
         i < branches->count && choices->count <= MOST_LISTED && checker->work_left >= 0; i++) {
        struct element *branch = &branches->children[i];
        if (!jvalue_exists(choices->value) || schema_admits_kind(checker, branch, choices->value)) {
            add_schema(checker, choices, branch);
        }
    }
    choices->depth--;
}

static bool add_branches(struct checker *checker, struct element *part, void *context) {
    struct choices *choices = context;
    struct element *branches = schema_get(part, schema_get(part, K_ONE_OF) ? K_ONE_OF : K_ANY_OF);
    if (!branches || choices->depth == MOST_CHOICE_DEPTH || !element_open(checker, branches)) {
        return false;
    }
    add_each_branch(checker, choices, branches);
    return true;
}

/* A closed object that requires nothing, such as v0.8's {literalString} or {path}. */
static bool add_closed_object(struct checker *checker, struct element *part, void *context) {
    struct element *properties = schema_get(part, K_PROPERTIES);
    const struct element *others = schema_get(part, K_ADDITIONAL_PROPERTIES);
    if (part->keywords->kinds != 1U << J_OBJECT || !properties || !others ||
        !jvalue_is_false(others->value) || !element_open(checker, properties)) {
        return false;
    }
    for (size_t i = 0; i < properties->count && i <= MOST_LISTED; i++) {
        struct explanation choice = {0};
        say(&choice, "%s%s", i ? "" : "an object with ",
            jvalue_show(properties->children[i].key).text);
        add_choice(context, &choice);
    }
    return properties->count > 0;
}

static bool add_kinds(struct checker *checker, struct element *part, void *context) {
    (void)checker;
    unsigned kinds = part->keywords->kinds;
    for (enum jkind kind = J_NULL; kinds != ANY_KIND && kind < J_KIND_COUNT; kind++) {
        if (kinds & 1U << kind) {
            add_words(context, jkind_name(kind));
        } else if (kind == J_NUMBER && kinds & KIND_INTEGER) {
            add_words(context, "a whole number");
        }
    }
    return kinds != ANY_KIND;
}

static void add_schema(struct checker *checker, struct choices *choices, struct element *schema) {
    static part_visitor *const ways[] = {add_values, add_object, add_branches, add_closed_object,
                                         add_kinds};
    size_t way = 0;
    while (way < COUNT_OF(ways) && !schema_any_part(checker, schema, ways[way], choices)) {
        way++;
    }
}

static void say_choices(struct choices *choices) {
    say(choices->out, "%s%s", choices->count > 1 ? " or " : "",
        choices->count ? choices->last.text : "what the schema allows");
}

static void say_allowed(struct checker *checker, struct explanation *out, struct element *schema) {
    struct choices choices = {.checker = checker, .out = out};
    say(out, "; send ");
    add_schema(checker, &choices, schema);
    say_choices(&choices);
}

/* ---- Misfits -------------------------------------------------------------------------------- */

struct name_search {
    struct slice name;
    struct nearest nearest;
    size_t depth;
};

static bool compare_values(struct checker *checker, struct element *part, void *context) {
    struct name_search *search = context;
    struct element *options = schema_get(part, K_ENUM);
    struct element *constant = schema_get(part, K_CONST);
    struct element *branches = schema_get(part, schema_get(part, K_ONE_OF) ? K_ONE_OF : K_ANY_OF);
    if (options && element_open(checker, options)) {
        nearest_among(checker, &search->nearest, options, search->name);
    } else if (constant) {
        struct element one = {.children = constant, .count = 1};
        nearest_among(checker, &search->nearest, &one, search->name);
    } else if (branches && search->depth < MOST_CHOICE_DEPTH && element_open(checker, branches)) {
        search->depth++;
        for (size_t i = 0; i < branches->count && checker->work_left >= 0; i++) {
            schema_any_part(checker, &branches->children[i], compare_values, search);
        }
        search->depth--;
    }
    return false;
}

static void say_nearest_value(struct checker *checker, struct explanation *out,
                              const struct schema_misfit *misfit) {
    struct slice text = JVALUE_PREFIX(misfit->value->value);
    struct name_search search = {.name = text, .nearest = {NULL, near_limit(text)}};
    if (text.data) {
        schema_any_part(checker, misfit->schema, compare_values, &search);
    }
    if (search.nearest.found) {
        say(out, " (the nearest is %s)", jvalue_show(search.nearest.found->value).text);
    }
}

static bool was_told(const struct schema_misfit *misfit, fingerprint name) {
    for (size_t i = 0; i < misfit->earlier_count; i++) {
        if (misfit->earlier[i].object == misfit->value->value.start &&
            misfit->earlier[i].name == name) {
            return true;
        }
    }
    return false;
}

/* Whether a member that the schema does not have stands for the required one, `name`. */
static bool stands_for(struct checker *checker, const struct schema_misfit *misfit,
                       const struct element *member, fingerprint name) {
    if (member->is_exempt || schema_find(checker, misfit->scope, K_PROPERTIES, member->hash)) {
        return false;
    }
    const struct element *nearest = schema_nearest_property(checker, misfit->scope, member->key);
    return nearest && nearest->hash == name;
}

static void explain_missing(struct checker *checker, struct explanation *out,
                            const struct schema_misfit *misfit) {
    fingerprint name = hash_of_value(checker, misfit->name);
    const struct element *member = element_next(misfit->value, NULL);
    while (member && !(checker->work_left >= 0 && stands_for(checker, misfit, member, name))) {
        member = element_next(misfit->value, member);
    }
    if (member && was_told(misfit, member->hash)) {
        return;
    }
    say(out, "has no %s, which is required", jvalue_show(misfit->name).text);
    if (member) {
        say(out, "; write that in place of %s", show_key(member->key).text);
    } else {
        say(out, "; add it");
    }
}

struct listing {
    struct choices choices;
    const struct element *value;
};

static bool add_unused_names(struct checker *checker, struct element *part, void *context) {
    struct listing *listing = context;
    struct element *properties = schema_get(part, K_PROPERTIES);
    if (properties && element_open(checker, properties) &&
        checker_spend(checker, properties->count)) {
        FOR_EACH_CHILD(property, properties) {
            if (listing->choices.count <= MOST_LISTED && checker->work_left >= 0 &&
                !element_find(listing->value, property->hash) &&
                !jvalue_is_false(property->value)) {
                add_constant(&listing->choices, property->key);
            }
        }
    }
    return false;
}

static void explain_member(struct checker *checker, struct explanation *out,
                           const struct schema_misfit *misfit) {
    struct element *scope =
        misfit->keyword == K_UNEVALUATED_PROPERTIES ? misfit->scope : misfit->schema;
    const struct element *nearest = schema_nearest_property(checker, scope, misfit->name);
    bool is_free = nearest && !element_find(misfit->value, nearest->hash);
    if (is_free && was_told(misfit, nearest->hash)) {
        return;
    }
    say(out, "may not have %s", show_key(misfit->name).text);
    if (is_free) {
        say(out, "; the nearest name is %s", jvalue_show(nearest->key).text);
        return;
    }
    struct explanation names = {0};
    struct listing listing = {{.checker = checker, .out = &names}, misfit->value};
    schema_any_part(checker, scope, add_unused_names, &listing);
    say_choices(&listing.choices);
    say(out, "; leave it out%s%s", listing.choices.count ? ", or use " : "",
        listing.choices.count ? names.text : "");
}

static void explain_choice(struct checker *checker, struct explanation *out,
                           const struct schema_misfit *misfit) {
    struct jvalue value = misfit->value->value;
    struct element *branches = schema_get(misfit->schema, misfit->keyword);
    const struct element *first = element_next(misfit->value, NULL);
    bool is_of_a_right_kind = false;
    for (size_t i = 0; i < branches->count && !is_of_a_right_kind; i++) {
        is_of_a_right_kind = schema_admits_kind(checker, &branches->children[i], value);
    }
    if (value.kind == J_OBJECT && first) {
        say(out, "is an object with %s", show_key(first->key).text);
    } else {
        say(out, "is %s",
            is_of_a_right_kind ? "none of the values that are allowed" : jkind_name(value.kind));
    }
    say_nearest_value(checker, out, misfit);
    bool narrows = is_of_a_right_kind && value.kind != J_OBJECT;
    struct choices choices = {.checker = checker, .out = out, .value = narrows ? value : NO_JVALUE};
    say(out, "; send ");
    add_each_branch(checker, &choices, branches);
    say_choices(&choices);
}

/* What is wrong, and then the keyword's value between two phrases. */
static const char *const bounds[KEYWORD_COUNT][2] = {
    [K_MINIMUM] = {"is too small; send at least ", ""},
    [K_MAXIMUM] = {"is too large; send at most ", ""},
    [K_EXCLUSIVE_MINIMUM] = {"is too small; send more than ", ""},
    [K_EXCLUSIVE_MAXIMUM] = {"is too large; send less than ", ""},
    [K_MULTIPLE_OF] = {"is between two steps; send a multiple of ", ""},
    [K_MIN_LENGTH] = {"is too short; send at least ", " characters"},
    [K_MAX_LENGTH] = {"is too long; send at most ", " characters"},
    [K_PATTERN] = {"has the wrong form; it must match ", ""},
    [K_MIN_ITEMS] = {"has too few items; send at least ", ""},
    [K_MAX_ITEMS] = {"has too many items; send at most ", ""},
    [K_MIN_PROPERTIES] = {"has too few members; send at least ", ""},
    [K_MAX_PROPERTIES] = {"has too many members; send at most ", ""},
    [K_MAX_CONTAINS] = {"has too many items that fit 'contains'; send at most ", ""},
};

static void explain_value(struct checker *checker, struct explanation *out,
                          const struct schema_misfit *misfit) {
    switch (misfit->keyword) {
    case K_TYPE:
        if (jvalue_is_false(misfit->schema->value)) {
            say(out, "is not allowed; leave it out");
            return;
        }
        say(out, "is %s",
            misfit->value->value.kind == J_NUMBER && misfit->schema->keywords->kinds & KIND_INTEGER
                ? "a fraction"
                : jkind_name(misfit->value->value.kind));
        break;
    case K_FORMAT:
        say(out, "has the wrong form");
        break;
    case K_UNIQUE_ITEMS:
        say(out, "has an item twice; send each once");
        return;
    case K_CONTAINS:
        say(out, "has too few of the items that it needs");
        say_allowed(checker, out, schema_get(misfit->schema, K_CONTAINS));
        say(out, " among them");
        return;
    case K_NOT:
        say(out, "has a value or form that the schema excludes with 'not'; send another");
        return;
    default:
        say(out, "is none of the values that are allowed");
        say_nearest_value(checker, out, misfit);
    }
    say_allowed(checker, out, misfit->schema);
}

struct explanation schema_misfit_explain(struct checker *checker,
                                         const struct schema_misfit *misfit) {
    struct explanation out = {0};
    if (misfit->keyword == K_REQUIRED) {
        explain_missing(checker, &out, misfit);
    } else if (misfit->member) {
        explain_member(checker, &out, misfit);
    } else if (misfit->fits_several) {
        say(&out, "fits several forms of a 'oneOf'; it must fit exactly one");
    } else if (misfit->keyword == K_ANY_OF || misfit->keyword == K_ONE_OF) {
        explain_choice(checker, &out, misfit);
    } else if (bounds[misfit->keyword][0]) {
        say(&out, "%s", bounds[misfit->keyword][0]);
        say_constant(&out, assertion_bound(misfit->schema, misfit->keyword));
        say(&out, "%s", bounds[misfit->keyword][1]);
    } else {
        explain_value(checker, &out, misfit);
    }
    return out;
}
