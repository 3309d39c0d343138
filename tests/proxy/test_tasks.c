/* The order in which a loop runs its tasks. */
#include "support/suite.h"

#include "core/base/slice.h"
#include "proxy/relay/tasks.h"

#include <string.h>

struct named_task {
    struct task task;
    char name;
};

static uv_loop_t loop;
static struct tasks tasks;
static struct named_task named[256];
static char ran[COUNT_OF(named) + 1];

static void note_run(struct task *task) {
    ran[strlen(ran)] = OWNER_OF(task, struct named_task, task)->name;
}

/* Leaves a, b and c waiting at leisure. */
static void set_up(void) {
    memset(ran, 0, sizeof ran);
    ck_assert_int_eq(uv_loop_init(&loop), 0);
    tasks_init(&tasks, &loop);
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        named[i] = (struct named_task){{.run = note_run}, (char)('a' + i % 26)};
    }
    for (int i = 0; i < 3; i++) {
        task_low_priority(&tasks, &named[i].task);
    }
}

static void tear_down(void) {
    tasks_close(&tasks);
    uv_run(&loop, UV_RUN_DEFAULT);
    ck_assert_int_eq(uv_loop_close(&loop), 0);
}

START_TEST(one_task_of_low_priority_runs_in_each_turn_until_the_loop_can_sleep)
{
    task_next_turn(&tasks, &named[3].task);
    task_cancel(&named[1].task);
    ck_assert(uv_run(&loop, UV_RUN_NOWAIT));
    ck_assert_str_eq(ran, "da");
    ck_assert(!uv_run(&loop, UV_RUN_NOWAIT));
    ck_assert_str_eq(ran, "dac");
}
END_TEST

START_TEST(more_run_in_a_turn_when_many_wait)
{
    for (size_t i = 3; i < COUNT_OF(named); i++) {
        task_low_priority(&tasks, &named[i].task);
    }
    uv_run(&loop, UV_RUN_NOWAIT);
    ck_assert_str_eq(ran, "abc");
    uv_run(&loop, UV_RUN_DEFAULT);
    ck_assert_uint_eq(strlen(ran), COUNT_OF(named));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, one_task_of_low_priority_runs_in_each_turn_until_the_loop_can_sleep);
    tcase_add_test(tests, more_run_in_a_turn_when_many_wait);
}
