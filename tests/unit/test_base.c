#include "core/base/decimal.h"
#include "core/base/iso8601.h"
#include "core/base/nearness.h"
#include "core/base/show.h"
#include "core/base/table.h"
#include "core/json/pointer.h"
#include "core/thread_memory/thread_memory.h"
#include "support/suite.h"

#include <stdlib.h>

static const unsigned char key[16] = "a key for tests";

START_TEST(shown_text_cannot_drive_a_terminal)
{
    ck_assert_str_eq(show(SLICE("a\x1b[2J\n\0\xC2\x9B\xE2\x80\xA8\xFFé")).text,
                     "'a\\x1b[2J\\x0a\\x00\\u009b\\u2028\\xffé'");
    char controls[4 * SHOWN_BYTES];
    memset(controls, 1, sizeof controls);
    struct shown cut = show((struct slice){controls, sizeof controls});
    ck_assert_uint_eq(strlen(cut.text), 4 * SHOWN_BYTES + strlen("'…'"));
}
END_TEST

START_TEST(copies_and_pointers_stay_valid_utf8)
{
    char out[6];
    copy_as_utf8(out, sizeof out,
                 SLICE("\xFF"
                       "aé"));
    ck_assert_str_eq(out, "\xEF\xBF\xBD"
                          "a");

    struct pointer pointer = {0};
    pointer_push_key(&pointer, SLICE("a/b~"));
    pointer_push_index(&pointer, 7);
    ck_assert_str_eq(pointer.text, "/a~1b~0/7");
    for (int i = 0; i < POINTER_CAPACITY; i++) {
        pointer_push_key(&pointer, SLICE("~é"));
    }
    ck_assert(pointer_is_valid(slice_of(pointer.text)));
    ck_assert_uint_lt(pointer.size, POINTER_CAPACITY);
}
END_TEST

START_TEST(a_long_pointer_is_not_cut_inside_an_escape)
{
    char long_key[POINTER_CAPACITY];
    memset(long_key, '/', sizeof long_key);
    memset(long_key, '\xFF', (size_t)_i);
    struct pointer pointer = {0};
    pointer_push_key(&pointer, (struct slice){long_key, sizeof long_key});
    ck_assert(pointer_is_valid(slice_of(pointer.text)));
    ck_assert_uint_eq(pointer.size, strlen(pointer.text));
}
END_TEST

START_TEST(long_keys_that_differ_only_at_the_end_stay_apart)
{
    enum { KEYS = 200 };
    struct hash_key hash_key = {{1, 2}};
    struct table table = {0};
    char id[2 * TABLE_KEPT_KEY_BYTES] = {0};
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < KEYS; i++) {
            id[sizeof id - 1] = (char)i;
            struct entry probe = table_probe(&hash_key, 0, (struct slice){id, sizeof id});
            ck_assert_int_eq(table_find(&table, &probe) != NULL, round);
            ck_assert(round || table_add(&table, &probe, sizeof probe));
        }
    }
    table_fini(&table, NULL);
}
END_TEST

START_TEST(dates_need_a_zone)
{
    ck_assert_int_eq(iso8601_unix_ms(SLICE("2026-01-01T12:00:00Z")), 1767268800000);
    ck_assert_int_eq(iso8601_unix_ms(SLICE("2024-02-29T23:30:05.123456-02:30")), 1709258405000);
    ck_assert_int_eq(iso8601_unix_ms(SLICE("2026-01-01T13:00+0100")), 1767268800000);
    ck_assert_int_eq(iso8601_unix_ms(SLICE("2026-01-01T12:00:00")), 0);
    ck_assert_int_eq(iso8601_unix_ms(SLICE("2026-13-01T12:00:00Z")), 0);
    ck_assert_int_eq(iso8601_unix_ms(SLICE("tomorrow")), 0);
}
END_TEST

/* Plays an exchange that leaves notes, and returns whether it found some. */
static bool visit(agui_threads *threads, fingerprint thread, agui_time now) {
    struct thread_notes notes = {0};
    struct turn turn = {0};
    thread_memory_take(threads, &turn, thread, now, &notes);
    bool remembered = notes.remembered;
    notes_add(&notes.interrupts, (struct thread_note){1, 0});
    thread_memory_put(threads, &turn, now, &notes);
    thread_notes_fini(&notes);
    return remembered;
}

START_TEST(thread_memory_is_bounded_and_expires)
{
    agui_threads *threads = agui_threads_new(2, 100, key);
    ck_assert(!visit(threads, 1, 0));
    ck_assert(!visit(threads, 2, 1));
    ck_assert(visit(threads, 1, 2));
    ck_assert(!visit(threads, 3, 3));
    ck_assert(visit(threads, 1, 102));
    ck_assert(!visit(threads, 2, 102));
    ck_assert(!visit(threads, 1, 203));
    agui_threads_free(threads);
}
END_TEST

START_TEST(an_exchange_that_was_overtaken_leaves_no_notes)
{
    agui_threads *threads = agui_threads_new(2, 100, key);
    struct thread_notes slow = {0};
    struct turn slow_turn = {0};
    thread_memory_take(threads, &slow_turn, 1, 0, &slow);
    ck_assert(!visit(threads, 1, 1));
    slow.last_run_interrupted = true;
    thread_memory_put(threads, &slow_turn, 2, &slow);

    struct thread_notes next = {0};
    thread_memory_take(threads, &(struct turn){0}, 1, 3, &next);
    ck_assert(next.remembered && !next.last_run_interrupted);
    thread_notes_fini(&next);
    agui_threads_free(threads);
}
END_TEST

START_TEST(decimals_reach_both_ends_of_the_range)
{
    char room[DECIMAL_BYTES];
    ck_assert(slice_is(decimal_of(0, room), "0"));
    ck_assert(slice_is(decimal_of(-10, room), "-10"));
    ck_assert(slice_is(decimal_of(INT64_MAX, room), "9223372036854775807"));
    ck_assert(slice_is(decimal_of(INT64_MIN, room), "-9223372036854775808"));
}
END_TEST

enum { LONGEST_NAME = 9 };

static size_t least_of(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t whole_table_distance(struct slice a, struct slice b) {
    size_t table[LONGEST_NAME + 1][LONGEST_NAME + 1] = {0};
    for (size_t i = 0; i <= a.size; i++) {
        for (size_t j = 0; j <= b.size; j++) {
            size_t best = i + j;
            if (i && j) {
                best = least_of(table[i - 1][j - 1] + (a.data[i - 1] != b.data[j - 1]),
                                least_of(table[i - 1][j], table[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] &&
                a.data[i - 2] == b.data[j - 1]) {
                best = least_of(best, table[i - 2][j - 2] + 1);
            }
            table[i][j] = best;
        }
    }
    return table[a.size][b.size];
}

START_TEST(the_distance_of_names_is_that_of_the_whole_table)
{
    unsigned seed = 1;
    for (int round = 0; round < 50000; round++) {
        char letters[2 * LONGEST_NAME];
        for (size_t i = 0; i < sizeof letters; i++) {
            letters[i] = (char)('a' + rand_r(&seed) % 3);
        }
        struct slice a = {letters, (size_t)rand_r(&seed) % (LONGEST_NAME + 1)};
        struct slice b = {letters + LONGEST_NAME, (size_t)rand_r(&seed) % (LONGEST_NAME + 1)};
        size_t limit = 1 + (size_t)rand_r(&seed) % 5;
        if (name_distance(a, b, limit) != least_of(whole_table_distance(a, b), limit)) {
            ck_abort_msg("%.*s and %.*s below %zu", (int)a.size, a.data, (int)b.size, b.data,
                         limit);
        }
    }
}
END_TEST

START_TEST(words_for_the_user_are_not_shown_as_a_name)
{
    static const char *const words[] = {"Book now", "Sure?", "Done.", "今すぐ予約する",
                                        "ann@mail.test"};
    static const char *const names[] = {"book_now", "größe",       "a.b",
                                        "@path",    "/first name", "見出し"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        ck_assert_ptr_nonnull(strstr(show_name(slice_of(words[i])).text, "(a text of "));
    }
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        ck_assert(strcmp(show_name(slice_of(names[i])).text, show(slice_of(names[i])).text) == 0);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_distance_of_names_is_that_of_the_whole_table);
    tcase_add_test(tests, words_for_the_user_are_not_shown_as_a_name);
    tcase_add_test(tests, decimals_reach_both_ends_of_the_range);
    tcase_add_test(tests, shown_text_cannot_drive_a_terminal);
    tcase_add_test(tests, copies_and_pointers_stay_valid_utf8);
    tcase_add_loop_test(tests, a_long_pointer_is_not_cut_inside_an_escape, 0, 4);
    tcase_add_test(tests, long_keys_that_differ_only_at_the_end_stay_apart);
    tcase_add_test(tests, dates_need_a_zone);
    tcase_add_test(tests, thread_memory_is_bounded_and_expires);
    tcase_add_test(tests, an_exchange_that_was_overtaken_leaves_no_notes);
}
