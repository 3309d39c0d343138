/* The JSON Schema checker. Input: a byte for a memory limit, then a schema and a value as parts.
 * Checks that must mean the same, or the opposite, never contradict each other. */
#include "core/json/scan.h"
#include "core/json_schema/explain.h"
#include "core/json_schema/lint.h"
#include "support/fuzz.h"

#include <jansson.h>
#include <stdlib.h>

enum { AMPLE_BYTES = 16 << 20, BYTES_PER_STEP = 32 };
/* Less than a peer gets, so that loops do not take all of the fuzzer's time. */
enum { WORK = 1 << 17 };

struct task {
    struct jvalue schema;
    struct jvalue value;
    const char *wrapper; /* a schema to apply instead, in which any URI refers to `schema` */
    size_t max_bytes;
    bool explains;
    bool lints_first;
};

struct run {
    struct checker checker;
    struct schema_document schema;
    struct schema_document wrapper;
    struct jvalue value;
    size_t misfit_count;
    bool is_explained;
};

struct outcome {
    enum verdict verdict;
    bool met_limit;
};

static struct jvalue value_of(struct slice text) {
    return scan_json(text, SCAN_MAX_DEPTH).value;
}

static bool lies_in(struct jvalue part, struct jvalue whole) {
    return part.start >= whole.start && part.start + part.size <= whole.start + whole.size;
}

static struct element *resolve(void *user, struct schema_document *from, struct slice uri,
                               struct slice pointer) {
    (void)uri;
    (void)pointer;
    struct run *run = user;
    return from == &run->wrapper ? &run->schema.root : NULL;
}

static unsigned mark_of(struct slice text) {
    return slice_starts_with(text, SLICE("#/$defs/"));
}

static void explain(void *context, const struct schema_misfit *misfit) {
    struct run *run = context;
    struct explanation explanation = schema_misfit_explain(&run->checker, misfit);
    struct slice text = slice_of(explanation.text);
    REQUIRE(text.size == explanation.size && is_utf8(text) && !has_control(text, ""));
    REQUIRE(lies_in(misfit->value->value, run->value) && ++run->misfit_count <= MOST_MISFITS);
    run->is_explained |= text.size > 0;
}

static struct outcome outcome_of(struct task task) {
    static const struct schema_host host = {.resolve = resolve, .mark_of = mark_of};
    static const struct hash_key key = {{1, 2}};
    struct account account = {0};
    struct run run = {.value = task.value};
    struct checker *checker = &run.checker;
    *checker =
        checker_make(&host, &run, &key, &account, task.max_bytes ? task.max_bytes : AMPLE_BYTES);
    checker->work_left = WORK;
    schema_document_init(&run.schema, task.schema, 0);
    schema_document_init(&run.wrapper, task.wrapper ? value_of(slice_of(task.wrapper)) : NO_JVALUE,
                         0);
    if (task.lints_first) {
        struct schema_flaw flaw = schema_find_flaw(checker, &run.schema.root);
        REQUIRE(!flaw.problem || lies_in(flaw.place, task.schema));
    }
    struct element value = element_of(task.value);
    enum verdict verdict = schema_apply(
        checker, task.wrapper ? &run.wrapper.root : &run.schema.root, &value,
        (struct check_options){.on_misfit = task.explains ? explain : NULL, .context = &run});
    struct outcome outcome = {verdict, checker->doubts & DOUBT_LIMIT};
    REQUIRE(verdict != UNSURE || checker->doubts);
    REQUIRE(run.is_explained == (task.explains && verdict == MISFITS));
    for (size_t i = 0; i < checker_mark_count(checker); i++) {
        REQUIRE(lies_in(checker_marks(checker)[i].value, task.value));
    }
    element_close(checker, &value);
    element_close(checker, &run.wrapper.root);
    element_close(checker, &run.schema.root);
    checker_fini(checker);
    REQUIRE(account.used_bytes == 0);
    return outcome;
}

static void require_same_verdict(struct outcome a, struct outcome b) {
    bool is_excused = (a.verdict == UNSURE && a.met_limit) || (b.verdict == UNSURE && b.met_limit);
    REQUIRE(a.verdict == b.verdict || is_excused);
}

static enum verdict wrapped(struct task task, const char *wrapper) {
    task.wrapper = wrapper;
    return outcome_of(task).verdict;
}

static void require_logic(struct task task, enum verdict verdict) {
    if (verdict != UNSURE) {
        REQUIRE(wrapped(task, "{\"not\":{\"$ref\":\"s\"}}") != verdict);
        REQUIRE(wrapped(task, "{\"if\":{\"$ref\":\"s\"},\"then\":false}") != verdict);
    }
    REQUIRE(wrapped(task, "{\"oneOf\":[{\"$ref\":\"s\"},{\"$ref\":\"s\"}]}") != FITS);
    REQUIRE(wrapped(task, "{\"anyOf\":[{\"$ref\":\"s\"},{\"not\":{\"$ref\":\"s\"}}]}") != MISFITS);
}

static json_t *tree_of(struct jvalue value) {
    return json_loadb(value.start, value.size,
                      JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
}

/* jansson sorts the members, drops repeated ones, and spells strings and numbers its own way. */
static struct outcome outcome_of_trees(const json_t *schema, const json_t *value) {
    const size_t flags = JSON_ENCODE_ANY | JSON_SORT_KEYS | JSON_ENSURE_ASCII;
    char *schema_text = json_dumps(schema, flags);
    char *value_text = json_dumps(value, flags);
    REQUIRE(schema_text && value_text);
    struct outcome outcome = outcome_of((struct task){.schema = value_of(slice_of(schema_text)),
                                                      .value = value_of(slice_of(value_text))});
    free(schema_text);
    free(value_text);
    return outcome;
}

static void require_equality(json_t *constant, const json_t *value) {
    json_t *schema = json_pack("{s:O}", "const", constant);
    struct outcome expected = {json_equal(constant, value) ? FITS : MISFITS, false};
    require_same_verdict(outcome_of_trees(schema, value), expected);
    json_decref(schema);
}

static void compare_with_jansson(struct task task, enum verdict verdict) {
    json_t *schema = tree_of(task.schema);
    json_t *value = tree_of(task.value);
    if (schema && value) {
        enum verdict respelt = outcome_of_trees(schema, value).verdict;
        REQUIRE(respelt == verdict || respelt == UNSURE || verdict == UNSURE);
        require_equality(schema, value);
        require_equality(value, value);
    }
    json_decref(schema);
    json_decref(value);
}

static void try_task(struct task task, size_t few_bytes) {
    struct outcome probed = outcome_of(task);
    compare_with_jansson(task, probed.verdict);
    task.explains = true;
    require_logic(task, probed.verdict);
    task.lints_first = true;
    require_same_verdict(outcome_of(task), probed);
    task.max_bytes = few_bytes;
    require_same_verdict(outcome_of(task), probed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct slice input = {(const char *)data, size};
    size_t few_bytes = 1 + BYTES_PER_STEP * (size_t)take_byte(&input);
    struct slice schema = copy_of(take_part(&input));
    struct slice value = copy_of(take_part(&input));
    struct task task = {.schema = value_of(schema), .value = value_of(value)};
    if (jvalue_exists(task.schema) && jvalue_exists(task.value)) {
        try_task(task, few_bytes);
    }
    copy_free(schema);
    copy_free(value);
    return 0;
}
