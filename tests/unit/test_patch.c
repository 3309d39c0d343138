/* The corners of RFC 6902 and our limits. tests/json compares ordinary patches with a library. */
#include "../json/inspect.h"
#include "core/json/patch.h"
#include "core/json/scan.h"
#include "support/suite.h"

#include <jansson.h>
#include <malloc.h>
#include <stdio.h>

static struct jvalue value_of(const char *text) {
    struct scan_result scan = scan_json(slice_of(text), SCAN_MAX_DEPTH);
    ck_assert_msg(scan.status == SCAN_OK, "%s", text);
    return scan.value;
}

static const struct {
    const char *before;
    const char *patch;
    const char *after; /* NULL if the patch does not apply */
} cases[] = {
    {"[1]", "[{\"op\":\"add\",\"path\":\"/-\",\"value\":2}]", "[1,2]"},
    {"[1]", "[{\"op\":\"remove\",\"path\":\"/-\"}]", NULL},
    {"[1,2]", "[{\"op\":\"remove\",\"path\":\"/01\"}]", NULL},
    {"[1,2]", "[{\"op\":\"remove\",\"path\":\"/\"}]", NULL},
    {"[1]", "[{\"op\":\"add\",\"path\":\"/18446744073709551617\",\"value\":2}]", NULL},
    {"1", "[{\"op\":\"replace\",\"path\":\"\",\"value\":{}}]", "{}"},
    {"{\"a\":1}", "[{\"op\":\"remove\",\"path\":\"\"}]", "null"},
    {"{\"a\":[1]}", "[{\"op\":\"move\",\"from\":\"/a\",\"path\":\"\"}]", "[1]"},
    {"{\"a\":1}", "[{\"op\":\"move\",\"from\":\"\",\"path\":\"\"}]", "{\"a\":1}"},
    {"{\"a\":1}", "[{\"op\":\"move\",\"from\":\"/a\",\"path\":\"/ab\"}]", "{\"ab\":1}"},
    {"{}", "[{\"op\":\"move\",\"from\":\"\",\"path\":\"/a\"}]", NULL},
    {"{}", "[{\"op\":\"copy\",\"from\":\"\",\"path\":\"/a\"}]", "{\"a\":{}}"},
    {"{\"~1\":1}", "[{\"op\":\"test\",\"path\":\"/~01\",\"value\":1.0}]", "{\"~1\":1}"},
    {"{\"a\\u0000b\":1}", "[{\"op\":\"test\",\"path\":\"\",\"value\":{\"a\\u0000c\":1}}]", NULL},
    {"{\"\\ud83d\":1e400}", "[{\"op\":\"remove\",\"path\":\"/\\ud83d\"}]", "{}"},
    {"{\"a\":1,\"a\":2}", "[{\"op\":\"merge\",\"path\":\"/a\"}]", "{\"a\":2}"},
    {"{\"a\":1,\"\\u0061\":2}", "[{\"op\":\"remove\",\"path\":\"/a\"}]", "{}"},
    {"{\"a\":1,\"a\":2}", "[{\"op\":\"test\",\"path\":\"\",\"value\":{\"a\":2}}]", "{\"a\":2}"},
    {"{\"a\":1,\"a\":2}", "[{\"op\":\"test\",\"path\":\"\",\"value\":{\"a\":1}}]", NULL},
    {"{ \"a\" : [ -0, \"\\u00e9\" ], \"b\" : { } }",
     "[{\"op\":\"test\",\"path\":\"\",\"value\":{\"b\":{},\"a\":[0e1,\"\xc3\xa9\"]}}]",
     "{\"a\":[0,\"\xc3\xa9\"],\"b\":{}}"},
    {"[[]]", "[{\"op\":\"test\",\"path\":\"/0\",\"value\":{}}]", NULL},
    {"[\"1\"]", "[{\"op\":\"test\",\"path\":\"/0\",\"value\":1}]", NULL},
};

START_TEST(patch_gives_its_result)
{
    struct tree_budget budget = {.max_bytes = SIZE_MAX, .max_depth = 8};
    struct document document = {0};
    ck_assert_int_eq(document_set(&document, &budget, value_of(cases[_i].before)), TREE_OK);
    struct patch_result result = patch_apply(&document, value_of(cases[_i].patch));
    ck_assert_int_eq(result.status, TREE_OK);
    ck_assert_int_eq(result.cause == NULL, cases[_i].after != NULL);
    if (cases[_i].after) {
        enum { FLAGS = JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL };
        struct buffer text = text_of_document(&document);
        json_t *patched = json_loadb(text.data, text.size, FLAGS, NULL);
        json_t *after = json_loads(cases[_i].after, FLAGS, NULL);
        ck_assert(json_equal(after, patched));
        buffer_fini(&text);
        json_decref(patched);
        json_decref(after);
    }
    document_forget(&document);
    ck_assert_uint_eq(budget.used_bytes, 0);
}
END_TEST

static const struct {
    const char *json;
    bool is_pointer;
} paths[] = {
    {"\"\"", true},          {"\"/a~1\"", true},    {"\"\\/a\"", true},     {"\"/\\u007e0\"", true},
    {"\"/~\\u0031\"", true}, {"\"/\xff~0\"", true}, {"\"a\"", false},       {"\"\\n/\"", false},
    {"\"/\\u007e\"", false}, {"\"/\\n~2\"", false}, {"\"/\\n~~0\"", false}, {"1", false},
};

START_TEST(a_path_is_a_pointer_by_its_text_and_not_its_spelling)
{ ck_assert(jvalue_is_pointer(value_of(paths[_i].json)) == paths[_i].is_pointer); }
END_TEST

/* Repeats the patch until a limit stops it. */
static enum tree_status exhaust_within(size_t max_bytes, const char *before, const char *patch,
                                       int most_rounds) {
    struct tree_budget budget = {.max_bytes = max_bytes, .max_depth = 32};
    struct document document = {0};
    struct patch_result result = {.status = document_set(&document, &budget, value_of(before))};
    for (int round = 0; round < most_rounds && result.status == TREE_OK; round++) {
        result = patch_apply(&document, value_of(patch));
        ck_assert_ptr_null(result.cause);
    }
    document_forget(&document);
    ck_assert_uint_eq(budget.used_bytes, 0);
    return result.status;
}

static enum tree_status exhaust(const char *before, const char *patch, int most_rounds) {
    return exhaust_within(1 << 20, before, patch, most_rounds);
}

START_TEST(copies_that_double_the_document_meet_the_size_limit)
{
    ck_assert_int_eq(exhaust("[1]", "[{\"op\":\"copy\",\"from\":\"\",\"path\":\"/-\"}]", 20),
                     TREE_TOO_LARGE);
}
END_TEST

START_TEST(moves_that_deepen_the_document_meet_the_depth_limit)
{
    ck_assert_int_eq(exhaust("[[]]",
                             "[{\"op\":\"add\",\"path\":\"/0\",\"value\":[]},"
                             "{\"op\":\"move\",\"from\":\"/1\",\"path\":\"/0/0\"}]",
                             70),
                     TREE_TOO_DEEP);
}
END_TEST

/* Repeats the patch on {"list": [null, null, ...]}. */
static enum tree_status exhaust_on_list(size_t items, size_t max_bytes, const char *patch,
                                        int most_rounds) {
    struct buffer text = buffer_with_limit(SIZE_MAX);
    buffer_append(&text, SLICE("{\"list\":[null"));
    for (size_t i = 1; i < items; i++) {
        buffer_append(&text, SLICE(",null"));
    }
    ck_assert(buffer_append(&text, SLICE("]}\0")));
    enum tree_status status = exhaust_within(max_bytes, text.data, patch, most_rounds);
    buffer_fini(&text);
    return status;
}

START_TEST(only_copies_far_larger_than_their_patch_meet_the_work_limit)
{
    const char *copy = "[{\"op\":\"copy\",\"from\":\"/list\",\"path\":\"/backup\"}]";
    ck_assert_int_eq(exhaust_on_list(500, 1 << 20, copy, 1000), TREE_OK);
    ck_assert_int_eq(exhaust_on_list(15000, 1 << 20, copy, 2), TREE_OK);
    ck_assert_int_eq(exhaust_on_list(15000, 1 << 20, copy, 10), TREE_TOO_COSTLY);
}
END_TEST

/* Repeats a copy of a string that is `unit` many times, few enough times to cost little itself. */
static enum tree_status exhaust_on_string(const char *unit) {
    struct buffer text = buffer_with_limit(SIZE_MAX);
    buffer_append(&text, SLICE("{\"text\":\""));
    for (int i = 0; i < 20000; i++) {
        buffer_append(&text, slice_of(unit));
    }
    ck_assert(buffer_append(&text, SLICE("\"}\0")));
    enum tree_status status =
        exhaust(text.data, "[{\"op\":\"copy\",\"from\":\"/text\",\"path\":\"/backup\"}]", 20);
    buffer_fini(&text);
    return status;
}

START_TEST(copies_of_escapes_meet_the_work_limit)
{
    ck_assert_int_eq(exhaust_on_string("x"), TREE_OK);
    ck_assert_int_eq(exhaust_on_string("\\u0001"), TREE_TOO_COSTLY);
}
END_TEST

START_TEST(only_shifts_of_a_huge_array_meet_the_work_limit)
{
    const char *shift = "[{\"op\":\"remove\",\"path\":\"/list/0\"}]";
    ck_assert_int_eq(exhaust_on_list(20000, 1 << 20, shift, 1000), TREE_OK);
    ck_assert_int_eq(exhaust_on_list(500000, 12 << 20, shift, 700), TREE_TOO_COSTLY);
}
END_TEST

START_TEST(patches_that_undo_themselves_meet_no_limit)
{
    ck_assert_int_eq(exhaust("{\"a\":[1],\"b\":{}}",
                             "[{\"op\":\"move\",\"from\":\"/a\",\"path\":\"/b/c\"},"
                             "{\"op\":\"move\",\"from\":\"/b/c\",\"path\":\"/a\"},"
                             "{\"op\":\"replace\",\"path\":\"/a/0\",\"value\":[\"text\"]}]",
                             10000),
                     TREE_OK);
}
END_TEST

START_TEST(what_is_removed_stays_charged_until_the_tree_is_rebuilt_the_same)
{
    struct jvalue odd =
        value_of("{\"\\udc00\\u0000\":[\"\\ud83d\\\"\\ud7ff\",0.1,1e400,-5e-324,null]}");
    struct jvalue churn = value_of("[{\"op\":\"add\",\"path\":\"/a\",\"value\":{}},"
                                   "{\"op\":\"remove\",\"path\":\"/a\"}]");
    struct tree_budget budget = {.max_bytes = SIZE_MAX, .max_depth = 8};
    struct document document = {0};
    ck_assert_int_eq(document_set(&document, &budget, odd), TREE_OK);
    size_t bytes_at_first = budget.used_bytes;
    int rounds = 0;
    for (size_t before = 0; budget.used_bytes >= before; rounds++) {
        before = budget.used_bytes;
        ck_assert_int_eq(patch_apply(&document, churn).status, TREE_OK);
        ck_assert_int_lt(rounds, 1000);
    }
    ck_assert_int_gt(rounds, 10);
    ck_assert_uint_eq(budget.used_bytes, bytes_at_first);
    struct buffer text = text_of_document(&document);
    ck_assert(slice_equal(buffer_slice(&text), jvalue_source(odd)));
    buffer_fini(&text);
    document_forget(&document);
}
END_TEST

START_TEST(a_document_near_its_limit_can_be_patched_for_ever)
{
    const char *change = "[{\"op\":\"replace\",\"path\":\"/list/0\",\"value\":\"text\"}]";
    ck_assert_int_eq(exhaust_on_list(70000, 1 << 20, change, 20000), TREE_OK);
}
END_TEST

START_TEST(a_long_spelling_is_compared_only_once)
{
    static char one[100000] = "1.";
    memset(one + 2, '0', sizeof one - 3);
    const char *test = "[{\"op\":\"test\",\"path\":\"\",\"value\":1}]";
    struct tree_budget budget = {.max_bytes = SIZE_MAX, .max_depth = 8};
    struct document document = {0};
    ck_assert_int_eq(document_set(&document, &budget, value_of(one)), TREE_OK);
    patch_apply(&document, value_of(test));
    ck_assert(slice_is(tree_text(&document.tree, document.root), "1"));
    document_forget(&document);
}
END_TEST

#define ROW "{\"id\":#,\"name\":\"row #\",\"tags\":[\"a\",\"b\"],\"done\":false}"
#define STEP(op, path, value) "[{\"op\":\"" op "\",\"path\":\"" path "\",\"value\":" value "}]"

/* A container of children, and a patch for each. "#" stands for the child's number. */
static const struct {
    const char *brackets;
    const char *child;
    const char *patch;
    double most_cost; /* per byte of text */
} shapes[] = {
    {"[]", ROW, STEP("test", "/0/id", "0"), 2},
    {"[]", ROW, STEP("replace", "/#/done", "true"), 2},
    {"[]", ROW, STEP("add", "/#/tags/-", "\"c\""), 2.5},
    {"[]", ROW, STEP("add", "/-", ROW), 1.5},
    {"{}", "\"row-#\":" ROW, STEP("replace", "/row-#/done", "true"), 2.5},
    {"{}", "\"setting-#\":\"on\"", STEP("add", "/option-#", "\"off\""), 3},
    {"[]", "#.25", STEP("replace", "/#", "#.75"), 3.5},
};

static void append_numbered(struct buffer *out, const char *pattern, int number) {
    char digits[16];
    snprintf(digits, sizeof digits, "%d", number);
    for (struct slice rest = slice_of(pattern); rest.data;) {
        buffer_append(out, slice_split(&rest, '#'));
        buffer_append(out, rest.data ? slice_of(digits) : SLICE(""));
    }
}

static size_t allocated_bytes(const struct tree *tree) {
    size_t bytes = malloc_usable_size(tree->text) + malloc_usable_size(tree->containers);
    for (size_t i = 0; i < tree->container_count; i++) {
        bytes += malloc_usable_size(tree->containers[i].children) +
                 malloc_usable_size(tree->containers[i].index);
    }
    return bytes;
}

START_TEST(a_patched_document_costs_little_more_than_its_text)
{
    enum { CHILDREN = 700 };
    struct buffer text = buffer_with_limit(SIZE_MAX);
    for (int i = 0; i < CHILDREN; i++) {
        buffer_append(&text, i ? SLICE(",") : (struct slice){shapes[_i].brackets, 1});
        append_numbered(&text, shapes[_i].child, i);
    }
    buffer_append(&text, (struct slice){shapes[_i].brackets + 1, 2});
    struct tree_budget budget = {.max_bytes = SIZE_MAX, .max_depth = 8};
    struct document document = {0};
    ck_assert_int_eq(document_set(&document, &budget, value_of(text.data)), TREE_OK);
    double worst_cost = 0;
    for (int i = 0; i < 3 * CHILDREN; i++) {
        buffer_clear(&text);
        append_numbered(&text, shapes[_i].patch, i % CHILDREN);
        patch_apply(&document, scan_json(buffer_slice(&text), 8).value);
        ck_assert(document_is_known(&document));
        ck_assert_uint_le(allocated_bytes(&document.tree), budget.used_bytes);
        size_t text_bytes = tree_measure(&document.tree, document.root).text_bytes;
        double cost = (double)budget.used_bytes / (double)text_bytes;
        worst_cost = cost > worst_cost ? cost : worst_cost;
    }
    ck_assert_double_le(worst_cost, shapes[_i].most_cost);
    document_forget(&document);
    buffer_fini(&text);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, what_is_removed_stays_charged_until_the_tree_is_rebuilt_the_same);
    tcase_add_loop_test(tests, a_patched_document_costs_little_more_than_its_text, 0,
                        COUNT_OF(shapes));
    tcase_add_test(tests, a_long_spelling_is_compared_only_once);
    tcase_add_test(tests, a_document_near_its_limit_can_be_patched_for_ever);
    tcase_add_loop_test(tests, patch_gives_its_result, 0, COUNT_OF(cases));
    tcase_add_loop_test(tests, a_path_is_a_pointer_by_its_text_and_not_its_spelling, 0,
                        COUNT_OF(paths));
    tcase_add_test(tests, copies_that_double_the_document_meet_the_size_limit);
    tcase_add_test(tests, moves_that_deepen_the_document_meet_the_depth_limit);
    tcase_add_test(tests, only_copies_far_larger_than_their_patch_meet_the_work_limit);
    tcase_add_test(tests, copies_of_escapes_meet_the_work_limit);
    tcase_add_test(tests, only_shifts_of_a_huge_array_meet_the_work_limit);
    tcase_add_test(tests, patches_that_undo_themselves_meet_no_limit);
}
