/* The loop runs only when a test says so. Until then, every call that was put off waits. */
#include "config/load.h"
#include "proxy/observe/tap.h"
#include "proxy/system/clock.h"
#include "support/suite.h"

#include <stdlib.h>

#define STARTED "data: {\"type\":\"RUN_STARTED\",\"threadId\":\"t\",\"runId\":\"r\"}\n\n"
#define FINISHED "data: {\"type\":\"RUN_FINISHED\",\"threadId\":\"t\",\"runId\":\"r\"}\n\n"
#define SKIPS "agui_validation_skipped_total{reason=\"backlog\"}"

static struct settings settings;
static struct observatory observatory;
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
                                "1MiB"};
    ck_assert_int_eq(settings_load(&settings, COMMAND_SERVE, COUNT_OF(arguments), arguments),
                     SETTINGS_OK);
    ck_assert(observatory_init(&observatory, &settings, log_open(&settings),
                               metrics_new(2 * SHARDS_PER_BACKLOG)));
    ck_assert_int_eq(uv_loop_init(&loop), 0);
    backlog_init(&backlog, &loop, &observatory, 0, settings.max_backlog_bytes);
}

static void tear_down(void) {
    ck_assert_uint_eq(agui_budget_used(observatory.budget), 0);
    ck_assert_int_eq(uv_loop_close(&loop), 0);
    log_close(observatory.log);
    observatory_fini(&observatory);
    metrics_free(observatory.metrics);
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
    metrics_print(observatory.metrics, 0, out);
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

static struct fields typed(const char *content_type) {
    struct fields fields = fields_with_limit(SIZE_MAX);
    ck_assert(fields_add(&fields, SLICE("Content-Type"), slice_of(content_type)));
    return fields;
}

/* Sends a run request, but not its end. A large one is too slow for the loop. */
static struct tap *ask_on(struct backlog *worker, bool is_large) {
    static char padding[70 * 1024];
    memset(padding, ' ', sizeof padding);
    struct tap *tap = malloc(sizeof *tap);
    ck_assert(tap);
    struct fields fields = typed("application/json");
    tap_start(tap, &observatory, worker, "POST", "/", NULL, clock_now());
    tap_request_head(tap, "POST", "/", &fields);
    fields_fini(&fields);
    tap_request_body(tap, SLICE("{\"threadId\":\"t\",\"runId\":\"r\",\"messages\":[],\"tools\":[],"
                                "\"context\":[],\"state\":{},\"forwardedProps\":{}}"));
    tap_request_body(tap, (struct slice){padding, is_large ? sizeof padding : 1});
    return tap;
}

static struct tap *ask(bool is_large) {
    return ask_on(&backlog, is_large);
}

enum step { STEP_REQUEST_END, STEP_HEAD, STEP_FEED, STEP_FINISH, STEP_NONE };

/* A healthy run, in which the call of step `lost` finds no memory. */
static void play(struct tap *tap, enum step lost, agui_ending ending, agui_time now) {
    struct fields fields = typed("text/event-stream");
    next_malloc_fails = lost == STEP_REQUEST_END;
    tap_request_end(tap, now);
    next_malloc_fails = lost == STEP_HEAD;
    tap_response_head(tap, 200, &fields, false, now);
    next_malloc_fails = lost == STEP_FEED;
    tap_feed(tap, SLICE(STARTED FINISHED), now);
    next_malloc_fails = lost == STEP_FINISH;
    tap_finish(tap, ending, now);
    tap_close(tap, 200, now, tap);
    fields_fini(&fields);
}

static void play_healthy(struct tap *tap) {
    play(tap, STEP_NONE, AGUI_ENDING_COMPLETE, clock_now());
}

static void assert_skipped_without_alarm(void) {
    ck_assert_int_eq(total_of(SKIPS), 1);
    ck_assert_int_eq(total_of("severity=\"error\"") + total_of("severity=\"warning\""), 0);
    ck_assert_int_eq(total_of("agui_exchanges_total"), 1);
    ck_assert_int_eq(total_of("outcome=\"passthrough\""), 1);
}

START_TEST(calls_that_waited_are_judged)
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

START_TEST(a_lost_call_is_a_skip)
{
    set_up();
    play(ask(true), (enum step)(_i % STEP_NONE), endings[_i / STEP_NONE], clock_now());
    catch_up();
    assert_skipped_without_alarm();
    tear_down();
}
END_TEST

START_TEST(a_piece_that_waited_too_long_is_a_skip)
{
    set_up();
    play(ask(true), STEP_NONE, AGUI_ENDING_COMPLETE, clock_now() - (agui_time)31 * SECOND);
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
        struct tap *tap = ask(false);
        bool waits = tap->user.observer.validator != NULL;
        size_t used = agui_budget_used(observatory.budget);
        tap_request_end(tap, clock_now());
        tap_finish(tap, AGUI_ENDING_ABANDONED, clock_now());
        tap_close(tap, 0, clock_now(), tap);
        ck_assert(!waits || agui_budget_used(observatory.budget) > used + sizeof *tap);
    }
    ck_assert_int_gt(total_of("reason=\"memory_budget\""), 0);
    ck_assert_int_lt(total_of("agui_streams_active"), EXCHANGES);
    catch_up();
    ck_assert_int_eq(total_of("agui_exchanges_total"), 1 + EXCHANGES);
    tear_down();
}
END_TEST

/* A healthy run, whose end waits behind an event too large for the loop. */
static void play_with_large_event(struct tap *tap) {
    static char event[70 * 1024];
    int size = snprintf(event, sizeof event, "data: {\"type\":\"RAW\",\"event\":\"%*s\"}\n\n",
                        (int)sizeof event - 100, "");
    struct fields fields = typed("text/event-stream");
    tap_request_end(tap, clock_now());
    tap_response_head(tap, 200, &fields, false, clock_now());
    tap_feed(tap, SLICE(STARTED), clock_now());
    tap_feed(tap, (struct slice){event, (size_t)size}, clock_now());
    tap_feed(tap, SLICE(FINISHED), clock_now());
    tap_finish(tap, AGUI_ENDING_COMPLETE, clock_now());
    tap_close(tap, 200, clock_now(), tap);
    fields_fini(&fields);
}

START_TEST(a_thread_that_lags_on_another_worker_is_a_skip)
{
    uv_loop_t other_loop;
    struct backlog other;
    set_up();
    ck_assert_int_eq(uv_loop_init(&other_loop), 0);
    backlog_init(&other, &other_loop, &observatory, 1, settings.max_backlog_bytes);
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
    tcase_add_test(tests, calls_that_waited_are_judged);
    tcase_add_loop_test(tests, a_lost_call_is_a_skip, 0, STEP_NONE * COUNT_OF(endings));
    tcase_add_test(tests, a_piece_that_waited_too_long_is_a_skip);
    tcase_add_test(tests, a_hurried_piece_is_a_skip);
    tcase_add_test(tests, ended_exchanges_that_wait_are_charged_in_full);
    tcase_add_loop_test(tests, a_thread_that_lags_on_another_worker_is_a_skip, 0, 2);
}
