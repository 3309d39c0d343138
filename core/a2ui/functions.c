/* The function calls in a component: their names, arguments and return types. A call may stand
 * inside any value, even one whose schema allows anything, so they are found by a walk. */
#include "core/a2ui/bindings.h"
#include "core/a2ui/shapes.h"
#include "core/base/nearness.h"
#include "core/json_schema/branches.h"

#include <stdio.h>

enum { FUNCTION_WORK = 32 };

/* Inlined, the room for a message would be taken at each level of the walk. */
#define OUT_OF_THE_WALK __attribute__((noinline))

/* The checker's marks for the value that is being walked, sorted. */
struct mark_range {
    size_t first;
    size_t end;
};

struct walker {
    const struct definition *definition;
    struct a2ui *a2ui;
    struct checker *checker;
    const char *call_key;
    struct slice sought; /* what is worth walking has this in it */
    bool has_misfit;
};

static struct jvalue value_at(struct checker *checker, struct element *object, const char *path) {
    const struct element *found = element_at(checker, object, slice_of(path));
    return found ? found->value : NO_JVALUE;
}

/* The highest mark on the value, or 0. */
static unsigned mark_on(const struct checker *checker, struct mark_range range,
                        struct jvalue value) {
    const struct mark *marks = checker_marks(checker);
    size_t end = range.end;
    while (range.first < end) {
        size_t middle = range.first + (end - range.first) / 2;
        if (marks[middle].value.start < value.start) {
            range.first = middle + 1;
        } else {
            end = middle;
        }
    }
    return end < range.end && marks[end].value.start == value.start ? marks[end].kind : 0;
}

static struct jvalue name_of(struct checker *checker, const struct element *functions,
                             struct element *function) {
    return functions->value.kind == J_OBJECT ? function->key : value_at(checker, function, "/name");
}

static bool open_functions(struct checker *checker, struct element *functions) {
    return element_open(checker, functions) &&
           checker_spend(checker, FUNCTION_WORK * functions->count);
}

static struct element *function_named(struct checker *checker, struct element *functions,
                                      struct slice name) {
    if (functions->value.kind == J_OBJECT) {
        return element_member(checker, functions, name);
    }
    if (open_functions(checker, functions)) {
        FOR_EACH_CHILD(function, functions) {
            struct slice own = JVALUE_PREFIX(name_of(checker, functions, function));
            if (own.data && slice_equal(own, name)) {
                return function;
            }
        }
    }
    return NULL;
}

/* Absent if none is near. */
static struct jvalue nearest_function(struct checker *checker, struct element *functions,
                                      struct slice name) {
    struct nearest nearest = {NULL, near_limit(name)};
    if (functions->value.kind == J_OBJECT) {
        nearest_among(checker, &nearest, functions, name);
        return nearest.found ? nearest.found->key : NO_JVALUE;
    }
    FOR_EACH_CHILD(function, functions) {
        struct element *own = element_member(checker, function, SLICE("name"));
        nearest_among(checker, &nearest, &(struct element){.children = own, .count = own != NULL},
                      name);
    }
    return nearest.found ? nearest.found->value : NO_JVALUE;
}

static void report_call(struct walker *walker, struct jvalue place, struct jvalue name,
                        const char *complaint) {
    const struct definition *definition = walker->definition;
    struct pointer tail = a2ui_locate(walker->a2ui, definition->json, place);
    fault(&definition->spot, CHECK_FUNCTION_CALL_INVALID, tail.text, slice_of(tail.text),
          "at %s, the function %s %s",
          show_name(slice_after(slice_of(tail.text), tail.size > 0)).text,
          show_name(JVALUE_PREFIX(name)).text, complaint);
}

static void report_unknown_function(struct walker *walker, struct element *functions,
                                    struct jvalue name) {
    if (walker->checker->work_left < 0) {
        return;
    }
    struct jvalue nearest = nearest_function(walker->checker, functions, JVALUE_PREFIX(name));
    char complaint[sizeof(struct shown) + 64];
    snprintf(complaint, sizeof complaint, "is not in the catalog; %s%s",
             jvalue_exists(nearest) ? "the nearest is " : "call one that it has",
             jvalue_exists(nearest) ? jvalue_show(nearest).text : "");
    report_call(walker, name, name, complaint);
}

/* Only v0.9 holds a call to the type of its place. */
static void judge_return_type(struct walker *walker, struct element *call, struct element *function,
                              unsigned slot) {
    static const char *const wanted[] = {[IS_STRING_SLOT] = "string",
                                         [IS_NUMBER_SLOT] = "number",
                                         [IS_BOOLEAN_SLOT] = "boolean",
                                         [IS_LIST_SLOT] = "array"};
    struct checker *checker = walker->checker;
    struct jvalue name = value_at(checker, call, "/call");
    struct jvalue stated = jvalue_if(value_at(checker, call, "/returnType"), J_STRING);
    struct jvalue actual = value_at(checker, function, "/returnType");
    if (actual.kind != J_STRING) {
        actual = jvalue_if(value_at(checker, function, "/properties/returnType/const"), J_STRING);
    }
    bool is_known = jvalue_exists(actual) && !jvalue_is(actual, "any");
    struct jvalue returned = is_known ? actual : stated;
    char complaint[2 * sizeof(struct shown) + 96];
    if (slot >= IS_STRING_SLOT && jvalue_exists(returned) && !jvalue_is(returned, wanted[slot])) {
        snprintf(complaint, sizeof complaint,
                 "has the return type %s, where '%s' is needed; call one that returns that",
                 show_name(JVALUE_PREFIX(returned)).text, wanted[slot]);
        report_call(walker, jvalue_exists(stated) ? stated : call->value, name, complaint);
    } else if (is_known && jvalue_exists(stated) &&
               !slice_equal(JVALUE_PREFIX(stated), JVALUE_PREFIX(actual))) {
        snprintf(complaint, sizeof complaint, "returns %s; write that as its 'returnType'",
                 jvalue_show(actual).text);
        report_call(walker, stated, name, complaint);
    }
}

static void judge_arguments(struct walker *walker, struct element *call, struct element *function,
                            struct jvalue name) {
    static const struct jvalue none = {"{}", 2, J_OBJECT, false};
    struct checker *checker = walker->checker;
    struct element *parameters = element_member(checker, function, SLICE("parameters"));
    if (!parameters) {
        parameters =
            schema_find(checker, function, K_PROPERTIES, hash_of_name(checker, SLICE("args")));
    }
    struct jvalue arguments = value_at(checker, call, "/args");
    char owner[sizeof(struct shown) + 32];
    snprintf(owner, sizeof owner, "the 'args' of %s", jvalue_show(name).text);
    struct shape shape = {.spot = &walker->definition->spot,
                          .whole = walker->definition->json,
                          .owner = owner,
                          .check = CHECK_FUNCTION_CALL_INVALID,
                          .stand_in = call->value};
    walker->has_misfit |=
        !shape_check(&shape, parameters, jvalue_exists(arguments) ? arguments : none);
}

static struct element *functions_for(struct walker *walker, struct element *call) {
    const struct spot *spot = &walker->definition->spot;
    struct jvalue id =
        spot->dialect == DIALECT_1_0 ? value_at(walker->checker, call, "/catalogId") : NO_JVALUE;
    return catalog_functions(walker->a2ui,
                             jvalue_exists(id) ? catalog_named(walker->a2ui, id)
                                               : spot->surface->contents.catalog,
                             spot->dialect);
}

OUT_OF_THE_WALK static void judge_call(struct walker *walker, struct element *call,
                                       struct jvalue name, unsigned mark) {
    enum dialect dialect = walker->definition->spot.dialect;
    struct element *functions = functions_for(walker, call);
    struct element *function =
        dialect == DIALECT_1_0 && jvalue_is(name, "@index")
            ? schemas_common(&walker->a2ui->schemas, dialect, "/IndexSystemFunction")
        : functions ? function_named(walker->checker, functions, JVALUE_PREFIX(name))
                    : NULL;
    /* In v0.9 a client's own object may have a member that happens to be named `call`. */
    bool is_call = dialect == DIALECT_1_0 || mark >= IS_CALL;
    if (!function) {
        if (functions && is_call) {
            report_unknown_function(walker, functions, name);
        }
        return;
    }
    if (!is_call && !jvalue_exists(value_at(walker->checker, call, "/args"))) {
        return;
    }
    if (dialect == DIALECT_0_9) {
        judge_return_type(walker, call, function, mark);
    } else if (jvalue_is(value_at(walker->checker, function, "/allowedCallers"), "agentOnly")) {
        report_call(walker, name, name, "is for the agent alone to call; bind another");
    }
    judge_arguments(walker, call, function, name);
}

/* 1.0 keeps every key with one '@' in front for itself, also where a schema allows anything. */
OUT_OF_THE_WALK static void judge_reserved_keys(struct walker *walker,
                                                const struct element *object) {
    FOR_EACH_CHILD(member, object) {
        struct slice key = JVALUE_PREFIX(member->key);
        if (slice_starts_with(key, SLICE("@")) && !slice_starts_with(key, SLICE("@@")) &&
            !slice_is(key, "@path") && !slice_is(key, "@call")) {
            struct pointer tail =
                a2ui_locate(walker->a2ui, walker->definition->json, member->value);
            fault(&walker->definition->spot, CHECK_COMPONENT_PROPERTY_INVALID, tail.text,
                  slice_of(tail.text),
                  "the key %s is reserved; write '@path' or '@call', or double the '@'",
                  show_name(key).text);
            return;
        }
    }
}

static void walk(struct walker *walker, struct element *value, struct mark_range marks);

static bool may_hold_call(const struct walker *walker, struct jvalue value) {
    return mentions(value, walker->sought) || mentions(value, SLICE("\\u00"));
}

static void walk_children(struct walker *walker, struct element *parent, struct mark_range marks) {
    FOR_EACH_CHILD(child, parent) {
        if (child->value.kind >= J_ARRAY && may_hold_call(walker, child->value) &&
            !(child->depth == 1 && is_metadata(child->key)) &&
            !jvalue_exists(binding_path(child->value, walker->definition->spot.dialect))) {
            walk(walker, child, marks);
            element_close(walker->checker, child);
        }
    }
}

static void walk(struct walker *walker, struct element *value, struct mark_range marks) {
    struct checker *checker = walker->checker;
    if (!element_open(checker, value)) {
        return;
    }
    const struct element *name = element_member(checker, value, slice_of(walker->call_key));
    bool is_1_0 = walker->definition->spot.dialect == DIALECT_1_0;
    bool is_map = !is_1_0 && (jvalue_is(value->key, "context") || jvalue_is(value->key, "args"));
    size_t mark_count = checker_mark_count(checker);
    if (name && name->value.kind == J_STRING && !is_map) {
        judge_call(walker, value, name->value, mark_on(checker, marks, value->value));
        marks_sort(checker, mark_count);
        marks = (struct mark_range){mark_count, checker_mark_count(checker)};
    }
    if (is_1_0 && !walker->has_misfit) {
        judge_reserved_keys(walker, value);
    }
    walk_children(walker, value, marks);
    checker->marks.size = mark_count * sizeof(struct mark);
}

void judge_calls(const struct definition *definition) {
    struct a2ui *a2ui = definition->spot.list->a2ui;
    bool is_1_0 = definition->spot.dialect == DIALECT_1_0;
    struct walker walker = {.definition = definition,
                            .a2ui = a2ui,
                            .checker = &a2ui->schemas.checker,
                            .call_key = is_1_0 ? "@call" : "call",
                            .sought = is_1_0 ? SLICE("\"@") : SLICE("\"call\""),
                            .has_misfit = definition->has_misfit};
    struct element body = element_of(definition->body);
    if (definition->type.schema && !spot_is_history(&definition->spot) &&
        may_hold_call(&walker, body.value) && element_open(walker.checker, &body)) {
        walk_children(&walker, &body, (struct mark_range){0, checker_mark_count(walker.checker)});
    }
    element_close(walker.checker, &body);
}
