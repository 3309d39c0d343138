/* The scanner, the views and the tree against jansson, and the remembered layout against a
 * plain scan. Input: a nesting limit, then one JSON text per part. */
#include "../json/inspect.h"
#include "core/decode/layout.h"
#include "support/fuzz.h"

#include <jansson.h>

enum { JANSSON_MAX_DEPTH = 2048, WALKED_DEPTH = 32 };

/* JSON.parse accepts these, so we do. */
static bool only_jansson_objects(const json_error_t *error, struct scan_result scan) {
    enum json_error_code code = json_error_code(error);
    return code == json_error_numeric_overflow || code == json_error_null_byte_in_key ||
           code == json_error_stack_overflow || strstr(error->text, "invalid Unicode") ||
           (code == json_error_invalid_utf8 && scan.invalid_utf8);
}

static json_t *parse(struct slice text, json_error_t *error) {
    return json_loadb(text.data, text.size,
                      JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, error);
}

/* Builds a jansson value as the rules read a value: through views. */
static json_t *walk(struct jvalue value, struct buffer *scratch) {
    if (value.kind == J_STRING) {
        struct slice text = jvalue_text(value, scratch);
        struct jprefix storage;
        struct slice prefix = jvalue_prefix(value, &storage);
        REQUIRE(prefix.size > SHOWN_BYTES || slice_equal(prefix, text));
        return json_stringn_nocheck(text.data, text.size);
    }
    if (value.kind != J_ARRAY && value.kind != J_OBJECT) {
        return value.kind == J_NUMBER ? json_real(jvalue_number(value))
               : value.kind == J_NULL ? json_null()
                                      : json_boolean(!jvalue_is_false(value));
    }
    json_t *node = value.kind == J_ARRAY ? json_array() : json_object();
    for (struct jwalk item = jwalk_items(value); jwalk_next(&item);) {
        json_array_append_new(node, walk(item.value, scratch));
    }
    for (struct jwalk member = jwalk_members(value); jwalk_next(&member);) {
        json_t *child = walk(member.value, scratch);
        struct slice key = jvalue_text(member.key, scratch);
        json_object_setn_new_nocheck(node, key.data, key.size, child);
    }
    return node;
}

/* In these, `expected` is NULL where jansson has no opinion. */
static void check_views(struct jvalue value, const json_t *expected) {
    if (scan_json(jvalue_source(value), WALKED_DEPTH).status == SCAN_OK) {
        struct buffer scratch = buffer_with_limit(SIZE_MAX);
        json_t *walked = walk(value, &scratch);
        REQUIRE(!expected || json_equal(walked, expected));
        json_decref(walked);
        buffer_fini(&scratch);
    }
}

static void check_tree(struct jvalue value, const json_t *expected) {
    struct tree_budget budget = {.max_bytes = SIZE_MAX, .max_depth = JANSSON_MAX_DEPTH};
    struct document document = {0};
    struct tree *tree = &document.tree;
    REQUIRE(document_set(&document, &budget, value) == TREE_OK);
    REQUIRE(tree_open_with_descendants(tree, &document.root));
    struct jnode twin;
    size_t depth;
    REQUIRE(tree_add_text(tree, jvalue_source(value), &twin) && tree_read(tree, &twin, &depth));
    REQUIRE(depth == tree_depth(tree, twin) && depth == tree_depth(tree, document.root));
    REQUIRE(tree_equal(tree, &document.root, &twin));
    REQUIRE(budget.used_bytes == recount_bytes(&document));

    struct buffer text = text_of_document(&document);
    json_t *written = parse(buffer_slice(&text), NULL);
    REQUIRE(!expected || json_equal(written, expected));
    json_decref(written);
    buffer_fini(&text);
    document_forget(&document);

    budget.max_bytes = value.size;
    REQUIRE(document_set(&document, &budget, value) == TREE_TOO_LARGE && !budget.used_bytes);
}

static void check_scan(struct slice text) {
    struct scan_result scan = scan_json(text, JANSSON_MAX_DEPTH);
    if (memchr(text.data, '\0', text.size)) {
        /* jansson overlooks a NUL after a number or a word. */
        REQUIRE(scan.status != SCAN_OK);
        return;
    }
    json_error_t error;
    json_t *expected = parse(text, &error);
    if (scan.status == SCAN_OK) {
        REQUIRE(expected || only_jansson_objects(&error, scan));
        REQUIRE(scan.invalid_utf8 == !is_utf8(text));
        require_same(jvalue_source(scan.value), slice_trim(text));
        check_views(scan.value, expected);
        check_tree(scan.value, expected);
        enum scan_status of_start =
            scan_json((struct slice){text.data, text.size / 2}, JANSSON_MAX_DEPTH).status;
        REQUIRE(of_start == SCAN_CUT_SHORT || of_start == SCAN_OK);
    } else {
        REQUIRE(!expected && scan.error_offset <= text.size);
    }
    json_decref(expected);
}

static void require_same_value(struct jvalue a, struct jvalue b) {
    REQUIRE(a.kind == b.kind && a.plain == b.plain);
    require_same(jvalue_source(a), jvalue_source(b));
}

static void require_same_scan(struct scan_result a, struct scan_result b) {
    REQUIRE(a.status == b.status && a.error_offset == b.error_offset &&
            a.invalid_utf8 == b.invalid_utf8);
    require_same_value(a.value, b.value);
}

static void check_event(struct layout *layout, struct slice text, size_t max_depth) {
    struct event plain;
    struct event remembered;
    event_read(&plain, text, max_depth);
    layout_read_event(layout, &remembered, text, max_depth);
    require_same_scan(plain.scan, scan_json(text, max_depth));
    require_same_scan(plain.scan, remembered.scan);
    REQUIRE(plain.type == remembered.type && plain.present == remembered.present);
    REQUIRE(memcmp(plain.of_kind, remembered.of_kind, sizeof plain.of_kind) == 0);
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        struct jvalue value = event_field(&plain, field);
        require_same_value(value, event_field(&remembered, field));
        if (field != FIELD_UNKNOWN && jvalue_exists(value) && event_is_object(&plain)) {
            require_same_value(value, jvalue_get(plain.scan.value, field_names[field].text));
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct slice input = {(const char *)data, size};
    size_t max_depth = 1 + (size_t)take_byte(&input);
    struct layout layout = {0};
    while (input.data) {
        struct slice text = copy_of(take_part(&input));
        check_scan(text);
        check_event(&layout, text, max_depth);
        copy_free(text);
    }
    return 0;
}
