/* The lists of core/base/queue.h, read in both directions after each change. */
#include "core/base/queue.h"
#include "support/suite.h"

#include <string.h>

struct item {
    char name;
    TAILQ_ENTRY(item) both_ways;
    STAILQ_ENTRY(item) in_order;
    LIST_ENTRY(item) stacked;
};
TAILQ_HEAD(line, item);

static struct item a = {.name = 'a'}, b = {.name = 'b'}, c = {.name = 'c'}, d = {.name = 'd'};

#define ASSERT_HOLDS(head, link, names)                                                            \
    do {                                                                                           \
        char found[8] = "";                                                                        \
        const struct item *each;                                                                   \
        size_t count = 0;                                                                          \
        LIST_FOREACH(each, head, link) {                                                           \
            ck_assert_uint_lt(count, sizeof found - 1);                                            \
            found[count++] = each->name;                                                           \
        }                                                                                          \
        ck_assert_str_eq(found, names);                                                            \
    } while (0)

static void assert_line(const struct line *line, const char *names) {
    ASSERT_HOLDS(line, both_ways, names);
    size_t left = strlen(names);
    const struct item *item;
    TAILQ_FOREACH_REVERSE(item, line, line, both_ways) {
        ck_assert(left > 0 && item->name == names[--left]);
    }
    ck_assert_uint_eq(left, 0);
}

START_TEST(a_line_changes_at_its_ends_and_in_the_middle)
{
    struct line line = {0};
    TAILQ_INSERT_HEAD(&line, &b, both_ways);
    TAILQ_INSERT_HEAD(&line, &a, both_ways);
    TAILQ_INSERT_AFTER(&line, TAILQ_LAST(&line, line), &d, both_ways);
    TAILQ_INSERT_AFTER(&line, &b, &c, both_ways);
    assert_line(&line, "abcd");
    TAILQ_REMOVE(&line, &b, both_ways);
    assert_line(&line, "acd");
    TAILQ_REMOVE(&line, TAILQ_FIRST(&line), both_ways);
    TAILQ_REMOVE(&line, &d, both_ways);
    assert_line(&line, "c");
    TAILQ_REMOVE(&line, &c, both_ways);
    assert_line(&line, "");
}
END_TEST

START_TEST(lines_join_whether_or_not_they_are_empty)
{
    struct line line = {0}, other = {0};
    TAILQ_INSERT_TAIL(&other, &a, both_ways);
    TAILQ_CONCAT(&line, &other, both_ways);
    TAILQ_CONCAT(&line, &other, both_ways);
    assert_line(&line, "a");
    TAILQ_INSERT_TAIL(&other, &b, both_ways);
    TAILQ_INSERT_TAIL(&other, &c, both_ways);
    TAILQ_CONCAT(&line, &other, both_ways);
    assert_line(&line, "abc");
    assert_line(&other, "");
}
END_TEST

START_TEST(an_emptied_queue_fills_again)
{
    STAILQ_HEAD(, item) queue = {0};
    STAILQ_INSERT_TAIL(&queue, &a, in_order);
    STAILQ_REMOVE_HEAD(&queue, in_order);
    STAILQ_INSERT_TAIL(&queue, &b, in_order);
    STAILQ_INSERT_TAIL(&queue, &a, in_order);
    ASSERT_HOLDS(&queue, in_order, "ba");
}
END_TEST

START_TEST(any_item_leaves_a_stack)
{
    static LIST_HEAD(, item) stack;
    LIST_INSERT_HEAD(&stack, &c, stacked);
    LIST_INSERT_HEAD(&stack, &b, stacked);
    LIST_INSERT_HEAD(&stack, &a, stacked);
    LIST_REMOVE(&b, stacked);
    ASSERT_HOLDS(&stack, stacked, "ac");
    LIST_REMOVE(&a, stacked);
    ASSERT_HOLDS(&stack, stacked, "c");
    LIST_REMOVE(&c, stacked);
    ck_assert(LIST_EMPTY(&stack));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_line_changes_at_its_ends_and_in_the_middle);
    tcase_add_test(tests, lines_join_whether_or_not_they_are_empty);
    tcase_add_test(tests, an_emptied_queue_fills_again);
    tcase_add_test(tests, any_item_leaves_a_stack);
}
