/* A catalog that the operator supplies. Unlike a peer's, it is read whole, and refused if wrong. */
#include "core/a2ui/schemas.h"
#include "core/a2ui/tokens.h"
#include "core/catalog/config.h"
#include "core/json_schema/lint.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_CATALOG_BYTES = 16 << 20, MOST_SCHEMA_BYTES = 1 << 30 };

static struct schema_flaw flaw_of_map(struct checker *checker, struct element *map) {
    if (map_has_imports(checker, map)) {
        struct schema_flaw flaw = {0};
        FOR_EACH_CHILD(member, map) {
            bool is_import = jvalue_is(member->key, "$ref") || jvalue_is(member->key, "allOf");
            flaw = flaw.problem || is_import ? flaw : schema_find_flaw(checker, member);
        }
        return flaw;
    }
    return !map ? (struct schema_flaw){0}
           : map->value.kind != J_OBJECT
               ? (struct schema_flaw){map->value, "must be an object of schemas"}
               : schemas_find_flaw(checker, map);
}

static struct schema_flaw flaw_of_listed_function(struct checker *checker,
                                                  struct element *function) {
    const struct element *name = element_member(checker, function, SLICE("name"));
    struct element *parameters = element_member(checker, function, SLICE("parameters"));
    if (!name || name->value.kind != J_STRING) {
        return (struct schema_flaw){function->value, "must be an object with a 'name'"};
    }
    return parameters ? schema_find_flaw(checker, parameters) : (struct schema_flaw){0};
}

static struct schema_flaw flaw_of_functions(struct checker *checker, struct element *functions) {
    if (!functions || functions->value.kind != J_ARRAY || !element_open(checker, functions)) {
        return flaw_of_map(checker, functions);
    }
    struct schema_flaw flaw = {0};
    FOR_EACH_CHILD(function, functions) {
        flaw = flaw.problem ? flaw : flaw_of_listed_function(checker, function);
    }
    return flaw;
}

static struct schema_flaw flaw_of_catalog(struct checker *checker, struct element *root) {
    static const char *const maps[] = {"/components", "/$defs", "/theme", "/styles",
                                       "/common_types.json/$defs"};
    if (root->value.kind != J_OBJECT) {
        return (struct schema_flaw){root->value, "must be an object"};
    }
    const struct element *id = element_member(checker, root, SLICE("catalogId"));
    if (!id || !jvalue_is_nonempty_string(id->value)) {
        return id ? (struct schema_flaw){id->value, "must be a string that is not empty"}
                  : (struct schema_flaw){root->value,
                                         "has no 'catalogId', by which surfaces name it"};
    }
    if (!element_member(checker, root, SLICE("components"))) {
        return (struct schema_flaw){root->value, "has no 'components'"};
    }
    struct schema_flaw flaw = {0};
    for (size_t i = 0; i < COUNT_OF(maps) && !flaw.problem; i++) {
        flaw = flaw_of_map(checker, element_at(checker, root, slice_of(maps[i])));
    }
    return flaw.problem
               ? flaw
               : flaw_of_functions(checker, element_member(checker, root, SLICE("functions")));
}

/* A catalog need not say its version, so it may refer to the common types of either. */
static struct schema_flaw find_flaw(const agui_config *config, struct jvalue json) {
    struct schemas schemas;
    struct schema_flaw flaw = {0};
    schemas_init(&schemas, &config->hash_key, NULL, MOST_SCHEMA_BYTES);
    checker_earn(&schemas.checker, MOST_CATALOG_BYTES);
    for (enum dialect dialect = DIALECT_0_9; dialect <= DIALECT_1_0; dialect++) {
        struct schema_document document;
        schema_document_init(&document, json, dialect);
        struct schema_flaw found = flaw_of_catalog(&schemas.checker, &document.root);
        element_close(&schemas.checker, &document.root);
        if (schemas.checker.doubts & DOUBT_NO_MEMORY) {
            found = (struct schema_flaw){json, "cannot be read: out of memory"};
        }
        flaw =
            !found.problem || !flaw.problem || found.place.start > flaw.place.start ? found : flaw;
        if (!found.problem) {
            break;
        }
    }
    schemas_fini(&schemas);
    return flaw;
}

static void describe(char *problem, size_t capacity, struct slice text, const char *at,
                     const char *subject, const char *predicate) {
    struct slice before = slice_between(text.data, at);
    const char *line_end = slice_find_last(before, '\n');
    size_t column = utf8_count_utf16_units(slice_between(line_end ? line_end + 1 : text.data, at));
    snprintf(problem, capacity, "line %" PRId64 ", column %zu: %s %s", count_line_ends(before) + 1,
             column + 1, subject, predicate);
}

static struct schema_flaw add_copy(agui_config *config, struct jvalue json) {
    struct jvalue id = jvalue_get(json, "catalogId");
    struct buffer storage = buffer_with_limit(SIZE_MAX);
    struct slice name = jvalue_text(id, &storage);
    struct supplied_catalog **last = &config->catalogs;
    while (*last && !slice_equal((*last)->id, name)) {
        last = &(*last)->next;
    }
    struct schema_flaw flaw = {id, "is that of another catalog too"};
    struct supplied_catalog *copy =
        !*last && name.data ? malloc(sizeof *copy + json.size + name.size) : NULL;
    if (copy) {
        *copy = (struct supplied_catalog){.json = json, .id = name};
        copy->json.start = memcpy(copy->text, json.start, json.size);
        copy->id.data = memcpy(copy->text + json.size, name.data, name.size);
        *last = copy;
        flaw = (struct schema_flaw){0};
    } else if (!*last) {
        flaw = (struct schema_flaw){json, "cannot be read: out of memory"};
    }
    buffer_fini(&storage);
    return flaw;
}

static const char *find_invalid_utf8(struct slice text) {
    for (struct utf8_char next; text.size && (next = utf8_read(text)).valid;) {
        text = slice_after(text, next.size);
    }
    return text.data;
}

/* What is wrong with the text as a whole, which has no place. */
static const char *find_text_problem(struct slice text) {
    if (skip_blanks(text.data, text.data + text.size) == text.data + text.size) {
        return "is empty";
    }
    return memchr(text.data, '\0', text.size) ? "is UTF-16 or not text; save it as UTF-8" : NULL;
}

bool agui_config_add_a2ui_catalog(agui_config *config, const void *json, size_t size, char *problem,
                                  size_t problem_capacity) {
    struct slice text = utf8_without_bom((struct slice){size ? json : "", size});
    if (size > MOST_CATALOG_BYTES) {
        snprintf(problem, problem_capacity, "the catalog is larger than %d MiB",
                 MOST_CATALOG_BYTES >> 20);
        return false;
    }
    const char *text_problem = find_text_problem(text);
    if (text_problem) {
        snprintf(problem, problem_capacity, "the catalog %s", text_problem);
        return false;
    }
    struct scan_result scan = scan_json(text, SCAN_MAX_DEPTH);
    if (scan.status != SCAN_OK) {
        describe(problem, problem_capacity, text, text.data + scan.error_offset, "the catalog",
                 scan.status == SCAN_CUT_SHORT ? "ends before its JSON does"
                                               : "is not JSON from here on");
        return false;
    }
    /* In another encoding, a name or an enum's value would quietly match nothing. */
    if (scan.invalid_utf8) {
        describe(problem, problem_capacity, text, find_invalid_utf8(text), "the catalog",
                 "is not UTF-8 here; save it as UTF-8");
        return false;
    }
    struct schema_flaw flaw = find_flaw(config, scan.value);
    flaw = flaw.problem ? flaw : add_copy(config, scan.value);
    if (flaw.problem) {
        struct pointer pointer = pointer_to_place(scan.value, flaw.place.start);
        describe(problem, problem_capacity, text, flaw.place.start,
                 pointer.size ? show(slice_of(pointer.text)).text : "the catalog", flaw.problem);
    }
    return !flaw.problem;
}
