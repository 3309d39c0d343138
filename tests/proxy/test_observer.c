/* The loop runs only when a test says so. Until then, every deferred step waits. */
#include "config/load.h"
#include "proxy/observe/observer.h"
#include "proxy/sinks/metrics/metrics.h"
#include "proxy/sinks/table.h"
#include "proxy/system/clock.h"
#include "proxy/system/host.h"
#include "support/suite.h"

#include <stdlib.h>

#define STARTED "data: {\"type\":\"RUN_STARTED\",\"threadId\":\"t\",\"runId\":\"r\"}\n\n"
#define FINISHED "data: {\"type\":\"RUN_FINISHED\",\"threadId\":\"t\",\"runId\":\"r\"}\n\n"
#define SKIPS "agui_validation_skipped_total{reason=\"backlog\"}"

static struct settings settings;
static struct observer_context context;
static uv_loop_t loop;
static struct backlog backlog;
static _Thread_local bool next_malloc_fails;

void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size);

void *__wrap_malloc(size_t size) {
    bool fails = next_malloc_fails;
    next_malloc_fails = false;
    return fails ? NULL : __real_malloc(size);
}

static void set_up(void) {
    static char *arguments[] = {"serve",       "--upstream", "http://agent.test",
                                "--log-level", "error",      "--max-validation-bytes",
                                "1MiB",        "--workers",  "2"};
    ck_assert_int_eq(
        settings_load(&settings, &SYSTEM_HOST, COMMAND_SERVE, COUNT_OF(arguments), arguments),
        SETTINGS_OK);
    ck_assert(observer_context_init(&context, &settings, SINK_TABLE));
    ck_assert_int_eq(uv_loop_init(&loop), 0);
    backlog_init(&backlog, &loop, &context, 0, settings.max_backlog_bytes);
}

static void tear_down(void) {
    ck_assert_uint_eq(agui_budget_used(context.budget), 0);
    ck_assert_int_eq(uv_loop_close(&loop), 0);
    observer_context_fini(&context);
    context = (struct observer_context){0};
    settings_fini(&settings);
}

static void catch_up(void) {
    uv_run(&loop, UV_RUN_DEFAULT);
    ck_assert(backlog_is_idle(&backlog));
}

/* The sum of the series whose line holds `part`. */
static long total_of(const char *part) {
    char *page = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&page, &size);
    metrics_print(sinks_find(&context.sinks, &metrics_sink), 0, out);
    fclose(out);
    long total = 0;
    for (char *rest = page, *line; (line = strsep(&rest, "\n"));) {
        if (line[0] != '#' && strstr(line, part)) {
            total += strtol(strrchr(line, ' '), NULL, 10);
        }
    }
    free(page);
    return total;
}

static void see_bytes(struct observer *observer, enum step_kind kind, struct slice bytes,
                      agui_time now) {
    observer_see(observer, (struct step){kind, .time = now, .bytes = bytes});
}

static void see_response_head(struct observer *observer, agui_time now) {
    observer_see(observer, (struct step){STEP_RESPONSE_HEAD, .time = now, .status = 200,
                                         .bytes = SLICE("Content-Type\0text/event-stream\0")});
}

static void end_and_close(struct observer *observer, agui_ending ending, int status,
                          agui_time now) {
    observer_see(observer, (struct step){STEP_END, .time = now, .ending = ending});
    observer_close(observer, status, now);
}

/* Sends a run request, but not its end. A large one is too slow for the loop. */
static struct observer *ask_on(struct backlog *worker, bool is_large) {
    static char padding[70 * 1024];
    memset(padding, ' ', sizeof padding);
    struct observer *observer = observer_new(worker);
    ck_assert(observer);
    observer_begin(observer, "POST", "/", NULL, clock_now());
    observer_see(observer, (struct step){STEP_REQUEST_HEAD, .method = "POST", .target = "/",
                                         .bytes = SLICE("Content-Type\0application/json\0")});
    see_bytes(observer, STEP_REQUEST_BODY,
              SLICE("{\"threadId\":\"t\",\"runId\":\"r\",\"messages\":[],\"tools\":[],"
                    "\"context\":[],\"state\":{},\"forwardedProps\":{}}"),
              0);
    see_bytes(observer, STEP_REQUEST_BODY, (struct slice){padding, is_large ? sizeof padding : 1},
              0);
    return observer;
}

static struct observer *ask(bool is_large) {
    return ask_on(&backlog, is_large);
}

enum lost { LOST_REQUEST_END, LOST_HEAD, LOST_BODY, LOST_END, LOST_NONE };

/* A healthy run, in which one step finds no memory. */
static void play(struct observer *observer, enum lost lost, agui_ending ending, agui_time now) {
    next_malloc_fails = lost == LOST_REQUEST_END;
    see_bytes(observer, STEP_REQUEST_END, NO_SLICE, now);
    next_malloc_fails = lost == LOST_HEAD;
    see_response_head(observer, now);
    next_malloc_fails = lost == LOST_BODY;
    see_bytes(observer, STEP_RESPONSE_BODY, SLICE(STARTED FINISHED), now);
    next_malloc_fails = lost == LOST_END;
    end_and_close(observer, ending, 200, now);
}

static void play_healthy(struct observer *observer) {
    play(observer, LOST_NONE, AGUI_ENDING_COMPLETE, clock_now());
}

static void assert_skipped_without_alarm(void) {
    ck_assert_int_eq(total_of(SKIPS), 1);
    ck_assert_int_eq(total_of("severity=\"error\"") + total_of("severity=\"warning\""), 0);
    ck_assert_int_eq(total_of("agui_exchanges_total"), 1);
    ck_assert_int_eq(total_of("outcome=\"passthrough\""), 1);
}

START_TEST(steps_that_waited_are_judged)
{
    set_up();
    play_healthy(ask(true));
    ck_assert_int_eq(total_of("agui_events_total"), 0);
    catch_up();
    ck_assert_int_eq(total_of("agui_events_total"), 2);
    ck_assert_int_eq(total_of("outcome=\"success\""), 1);
    ck_assert_int_eq(total_of("agui_validation_skipped_total"), 0);
    tear_down();
}
END_TEST

static const agui_ending endings[] = {AGUI_ENDING_COMPLETE, AGUI_ENDING_BROKEN,
                                      AGUI_ENDING_ABANDONED};

START_TEST(a_lost_step_is_a_skip)
{
    set_up();
    play(ask(true), (enum lost)(_i % LOST_NONE), endings[_i / LOST_NONE], clock_now());
    catch_up();
    assert_skipped_without_alarm();
    tear_down();
}
END_TEST

START_TEST(a_piece_that_waited_too_long_is_a_skip)
{
    set_up();
    play(ask(true), LOST_NONE, AGUI_ENDING_COMPLETE, clock_now() - (agui_time)31 * SECOND);
    catch_up();
    assert_skipped_without_alarm();
    tear_down();
}
END_TEST

START_TEST(a_hurried_piece_is_a_skip)
{
    set_up();
    play_healthy(ask(true));
    backlog_hurry(&backlog);
    catch_up();
    assert_skipped_without_alarm();
    tear_down();
}
END_TEST

/* They have given up their connections, so only the budget bounds their number. */
START_TEST(ended_exchanges_that_wait_are_charged_in_full)
{
    enum { EXCHANGES = 200 };
    set_up();
    play_healthy(ask(true));
    for (size_t i = 0; i < EXCHANGES; i++) {
        struct observer *observer = ask(false);
        bool waits = observer->user.validation.validator != NULL;
        size_t used = agui_budget_used(context.budget);
        see_bytes(observer, STEP_REQUEST_END, NO_SLICE, clock_now());
        end_and_close(observer, AGUI_ENDING_ABANDONED, 0, clock_now());
        ck_assert(!waits || agui_budget_used(context.budget) > used + sizeof *observer);
    }
    ck_assert_int_gt(total_of("reason=\"memory_budget\""), 0);
    ck_assert_int_lt(total_of("agui_streams_active"), EXCHANGES);
    catch_up();
    ck_assert_int_eq(total_of("agui_exchanges_total"), 1 + EXCHANGES);
    tear_down();
}
END_TEST

/* A healthy run, whose end waits behind an event too large for the loop. */
static void play_with_large_event(struct observer *observer) {
    static char event[70 * 1024];
    int size = snprintf(event, sizeof event, "data: {\"type\":\"RAW\",\"event\":\"%*s\"}\n\n",
                        (int)sizeof event - 100, "");
    see_bytes(observer, STEP_REQUEST_END, NO_SLICE, clock_now());
    see_response_head(observer, clock_now());
    see_bytes(observer, STEP_RESPONSE_BODY, SLICE(STARTED), clock_now());
    see_bytes(observer, STEP_RESPONSE_BODY, (struct slice){event, (size_t)size}, clock_now());
    see_bytes(observer, STEP_RESPONSE_BODY, SLICE(FINISHED), clock_now());
    end_and_close(observer, AGUI_ENDING_COMPLETE, 200, clock_now());
}

START_TEST(a_thread_that_lags_on_another_worker_is_a_skip)
{
    uv_loop_t other_loop;
    struct backlog other;
    set_up();
    ck_assert_int_eq(uv_loop_init(&other_loop), 0);
    backlog_init(&other, &other_loop, &context, 1, settings.max_backlog_bytes);
    bool request_lags = _i;
    play_with_large_event(ask(request_lags));
    play_healthy(ask_on(&other, false));
    uv_run(&other_loop, UV_RUN_DEFAULT);
    ck_assert_int_eq(total_of("agui_exchanges_total"), 1);
    ck_assert_int_eq(total_of("reason=\"thread_order\""), 1);
    catch_up();
    ck_assert_int_eq(total_of("reason=\"thread_order\""), 1 + request_lags);
    ck_assert_int_eq(uv_loop_close(&other_loop), 0);
    tear_down();
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, steps_that_waited_are_judged);
    tcase_add_loop_test(tests, a_lost_step_is_a_skip, 0, LOST_NONE * COUNT_OF(endings));
    tcase_add_test(tests, a_piece_that_waited_too_long_is_a_skip);
    tcase_add_test(tests, a_hurried_piece_is_a_skip);
    tcase_add_test(tests, ended_exchanges_that_wait_are_charged_in_full);
    tcase_add_loop_test(tests, a_thread_that_lags_on_another_worker_is_a_skip, 0, 2);
}
