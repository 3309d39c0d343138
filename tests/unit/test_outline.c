/* Outlines: equal values hash alike however they are written, and others do not. */
#include "core/json/outline.h"
#include "core/json/scan.h"
#include "support/suite.h"

#include <stdio.h>

static const struct hash_key key = {{1, 2}};

static struct jvalue value_of(const char *json) {
    struct scan_result scan = scan_json(slice_of(json), SCAN_MAX_DEPTH);
    ck_assert_msg(scan.status == SCAN_OK, "%s is not JSON", json);
    return scan.value;
}

static struct part root_of(const char *json) {
    struct outline outline;
    ck_assert(outline_make(&outline, value_of(json), &key, NULL));
    struct part root = *outline_at(&outline, 0);
    outline_fini(&outline);
    return root;
}

/* Each row spells one value in two ways. */
static const char *const spellings[][2] = {
    {"{\"a\":1,\"b\":[2]}", "{ \"b\" : [ 2 ] ,\n\"\\u0061\": 1 }"},
    {"{\"a\":[2],\"b\":1}", "{\"b\":1.0,\"a\":[2e0]}"},
    {"[1,2]", "[1, 2]"},
    {"[2,1]", "[2, 1]"},
    {"1", "1.000"},
    {"-1", "-10e-1"},
    {"10", "1E+1"},
    {"100", "100.00"},
    {"10.5", "1.050e1"},
    {"-0.5", "-5e-1"},
    {"101", "101.0"},
    {"11", "0.11e2"},
    {"0.00001", "1e-05"},
    {"0", "-0.0"},
    {"\"1\"", "\"\\u0031\""},
    {"\"\xc3\xa9\"", "\"\\u00e9\""},
    {"\"null\"", "\"nul\\u006c\""},
    {"null", " null"},
    {"{}", "{ }"},
    {"[]", "[ ]"},
};

START_TEST(only_equal_values_hash_alike)
{
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        for (size_t j = 0; j < COUNT_OF(spellings); j++) {
            bool is_same = root_of(spellings[i][0]).value == root_of(spellings[j][1]).value;
            ck_assert_msg(is_same == (i == j), "%s and %s", spellings[i][0], spellings[j][1]);
        }
    }
}
END_TEST

static bool continues(const char *json, const char *start) {
    struct part whole = root_of(json);
    struct part first = root_of(start);
    return part_continues(&whole, value_of(json), &first, &key, NULL);
}

START_TEST(a_list_or_text_continues_its_start)
{
    ck_assert(continues("[1,2,3]", "[1,2]"));
    ck_assert(!continues("[1,3,2]", "[1,2]"));
    ck_assert(!continues("[1]", "[1,2]"));
    ck_assert(continues("\"a\\nbc\"", "\"a\\u000ab\""));
    ck_assert(!continues("\"acb\"", "\"ab\""));
    ck_assert(continues("[[\"Read the sources\",true],2]", "[[\"Read the sources\",false]]"));
    ck_assert(!continues("[[\"read\",true],2]", "[[\"read\",false]]"));
}
END_TEST

START_TEST(a_wide_value_is_listed_in_part_and_hashed_whole)
{
    enum { KEYS = 1000 };
    static char json[KEYS * 16];
    size_t size = 0;
    for (int i = 0; i < KEYS; i++) {
        size += (size_t)snprintf(json + size, 16, "%c\"k%d\":[0]", i ? ',' : '{', i);
    }
    json[size] = '}';
    struct outline outline;
    ck_assert(outline_make(&outline, value_of(json), &key, NULL));
    ck_assert_uint_eq(outline_count(&outline), 1 + OUTLINE_MOST_KEYS + OUTLINE_MOST_NESTED);
    ck_assert(outline_at(&outline, 0)->omits_children);
    json[size - 2] = '1';
    ck_assert_uint_ne(root_of(json).value, outline_at(&outline, 0)->value);
    outline_fini(&outline);
}
END_TEST

START_TEST(the_deepest_value_is_hashed_whole)
{
    static char json[2 * SCAN_MAX_DEPTH + 2];
    memset(json, '[', SCAN_MAX_DEPTH);
    memset(json + SCAN_MAX_DEPTH + 1, ']', SCAN_MAX_DEPTH);
    json[SCAN_MAX_DEPTH] = '1';
    fingerprint first = root_of(json).value;
    json[SCAN_MAX_DEPTH] = '2';
    ck_assert_uint_ne(root_of(json).value, first);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, only_equal_values_hash_alike);
    tcase_add_test(tests, a_list_or_text_continues_its_start);
    tcase_add_test(tests, a_wide_value_is_listed_in_part_and_hashed_whole);
    tcase_add_test(tests, the_deepest_value_is_hashed_whole);
}
