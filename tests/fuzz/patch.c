/* JSON Pointer and Patch, against a plain reading of RFC 6901 and 6902 that counts no costs.
 * Input: a budget, a depth, a document, and after the separator a patch. */
#include "core/json/patch.h"
#include "../json/inspect.h"
#include "core/json/pointer.h"
#include "core/json/scan.h"
#include "support/fuzz.h"

#include <jansson.h>
#include <stdlib.h>

enum { BUDGET_UNIT_BYTES = 512, MAX_NESTING = 64, MAX_MUTATION_TRIES = 50 };

/* Replaces `name` by the next reference token of a valid pointer that has one. */
static void take_token(const char **pointer, char *name) {
    for (++*pointer; **pointer && **pointer != '/'; ++*pointer) {
        *name++ = (char)(**pointer != '~' ? **pointer : *++*pointer == '0' ? '~' : '/');
    }
    *name = '\0';
}

static size_t index_of(const json_t *array, const char *name) {
    bool is_number = *name && !name[strspn(name, "0123456789")] && (name[0] != '0' || !name[1]);
    return is_number           ? strtoul(name, NULL, 10)
           : strcmp(name, "-") ? SIZE_MAX
                               : json_array_size(array);
}

/* A place in a document. The document is the member "" of a holder, so each place has a parent. */
struct place {
    json_t *parent;
    json_t *node;
    char *name;
};

static struct place find(json_t *holder, const char *pointer) {
    struct place place = {holder, json_object_get(holder, ""), calloc(1, strlen(pointer) + 1)};
    REQUIRE(place.name);
    while (*pointer) {
        take_token(&pointer, place.name);
        place.parent = place.node;
        place.node = json_is_array(place.parent)
                         ? json_array_get(place.parent, index_of(place.parent, place.name))
                         : json_object_get(place.parent, place.name);
    }
    return place;
}

static bool add(json_t *holder, const char *pointer, const json_t *value) {
    struct place place = find(holder, pointer);
    json_t *copy = json_deep_copy(value);
    int error = json_is_array(place.parent)
                    ? json_array_insert_new(place.parent, index_of(place.parent, place.name), copy)
                    : json_object_set_new(place.parent, place.name, copy);
    free(place.name);
    return !error;
}

/* Returns a new reference, or NULL if nothing is there. Removing the root leaves null. */
static json_t *fetch(json_t *holder, const char *pointer, bool removes) {
    struct place place = find(holder, pointer);
    json_t *node = json_incref(place.node);
    if (node && removes && place.parent == holder) {
        json_object_set_new(holder, "", json_null());
    } else if (node && removes && json_is_array(place.parent)) {
        json_array_remove(place.parent, index_of(place.parent, place.name));
    } else if (node && removes) {
        json_object_del(place.parent, place.name);
    }
    free(place.name);
    return node;
}

static bool apply(json_t *holder, enum patch_op op, const json_t *step) {
    const char *path = json_string_value(json_object_get(step, "path"));
    const json_t *value = json_object_get(step, "value");
    if (op == PATCH_UNKNOWN_OP || op == PATCH_ADD) {
        return op == PATCH_UNKNOWN_OP || add(holder, path, value);
    }
    bool has_source = op == PATCH_MOVE || op == PATCH_COPY;
    const char *from = has_source ? json_string_value(json_object_get(step, "from")) : path;
    if (op == PATCH_MOVE && strncmp(path, from, strlen(from)) == 0 && path[strlen(from)] == '/') {
        return false;
    }
    json_t *found = fetch(holder, from, op != PATCH_COPY && op != PATCH_TEST);
    bool applies = found && (op == PATCH_TEST ? json_equal(found, value)
                                              : op == PATCH_REMOVE ||
                                                    add(holder, path, has_source ? found : value));
    json_decref(found);
    return applies;
}

static void require_reference_result(json_t *original, const json_t *patch, struct jvalue steps,
                                     struct patch_result result, const json_t *patched) {
    json_t *holder = json_pack("{sO}", "", original);
    struct jwalk walk = jwalk_items(steps);
    bool applies = true;
    while (applies && jwalk_next(&walk)) {
        applies = apply(holder, patch_read_step(walk.value).op, json_array_get(patch, walk.index));
        REQUIRE(applies == !(result.cause && result.index == walk.index));
    }
    REQUIRE(!applies || json_equal(json_object_get(holder, ""), patched));
    json_decref(holder);
}

static bool is_pointer(struct jvalue string) {
    struct buffer scratch = buffer_with_limit(SIZE_MAX);
    struct slice text = jvalue_text(string, &scratch);
    bool is_valid = text.data && pointer_is_valid(text);
    buffer_fini(&scratch);
    return is_valid;
}

/* What the schema check guarantees before a patch is applied. */
static bool is_well_formed(struct jvalue steps) {
    for (struct jwalk walk = jwalk_items(steps); jwalk_next(&walk);) {
        struct patch_step step = patch_read_step(walk.value);
        bool has_source = step.op == PATCH_MOVE || step.op == PATCH_COPY;
        bool has_operand = has_source ? is_pointer(step.from)
                                      : step.op == PATCH_REMOVE || jvalue_exists(step.value);
        if (step.op != PATCH_UNKNOWN_OP && !(is_pointer(step.path) && has_operand)) {
            return false;
        }
    }
    return steps.kind == J_ARRAY;
}

static json_t *parse(struct jvalue value) {
    return json_loadb(value.start, value.size, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
}

static void check_patch(struct jvalue start, struct jvalue steps, struct tree_budget budget) {
    struct document document = {0};
    if (document_set(&document, &budget, start) != TREE_OK) {
        return;
    }
    struct patch_result result = patch_apply(&document, steps);
    REQUIRE(document_is_known(&document) == (result.status == TREE_OK && !result.cause));
    REQUIRE(budget.used_bytes == recount_bytes(&document) && budget.used_bytes <= budget.max_bytes);
    struct buffer text = text_of_document(&document);
    if (document_is_known(&document)) {
        size_t depth = tree_depth(&document.tree, document.root);
        REQUIRE(depth <= document.depth && depth <= 2 * budget.max_depth);
        REQUIRE(scan_json(buffer_slice(&text), depth).status == SCAN_OK);
        REQUIRE(text.size <= tree_measure(&document.tree, document.root).text_bytes);
    }

    json_t *original = parse(start);
    json_t *patch = parse(steps);
    if (result.status == TREE_OK && original && patch) {
        json_t *patched = parse(scan_json(buffer_slice(&text), SCAN_MAX_DEPTH).value);
        require_reference_result(original, patch, steps, result, patched);
        json_decref(patched);
    }
    buffer_fini(&text);
    json_decref(original);
    json_decref(patch);
    document_forget(&document);
    REQUIRE(budget.used_bytes == 0);
}

struct task {
    struct tree_budget budget;
    struct jvalue start;
    struct jvalue steps;
};

static bool read_task(const uint8_t *data, size_t size, struct task *task) {
    struct slice input = {(const char *)data, size};
    task->budget =
        (struct tree_budget){.max_bytes = BUDGET_UNIT_BYTES * (1 + (size_t)take_byte(&input))};
    task->budget.max_depth = 1 + take_byte(&input) % MAX_NESTING;
    task->start = scan_json(take_part(&input), MAX_NESTING).value;
    task->steps = scan_json(take_part(&input), MAX_NESTING).value;
    return jvalue_exists(task->start) && is_well_formed(task->steps);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct task task;
    if (read_task(data, size, &task)) {
        check_patch(task.start, task.steps, task.budget);
    }
    return 0;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* Most mutations break the JSON, and would fill the corpus with tests of the scanner. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    (void)seed;
    struct slice original = copy_of((struct slice){(const char *)data, size});
    struct task task;
    for (int tries = 0; tries < MAX_MUTATION_TRIES; tries++) {
        size = LLVMFuzzerMutate(data, size, max_size);
        if (read_task(data, size, &task)) {
            break;
        }
        memcpy(data, original.data, original.size);
        size = original.size;
    }
    copy_free(original);
    return size;
}
