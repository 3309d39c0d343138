/* A sink needs nothing but its row: these two are defined here, and the observer serves them. */
#include "config/load.h"
#include "proxy/observe/observer.h"
#include "proxy/system/host.h"
#include "support/suite.h"

#include <stdio.h>

#define STARTED "data: {\"type\":\"RUN_STARTED\",\"threadId\":\"t\",\"runId\":\"r\"}\n\n"

static char calls[512];
static struct record *taken;

static void note(const char *word) {
    size_t size = strlen(calls);
    snprintf(calls + size, sizeof calls - size, "%s ", word);
}

static void on_open(const struct sink_call *call) {
    ck_assert_uint_eq(*(size_t *)call->memo, 0);
    note(call->record->path);
}

static void on_event(const struct sink_call *call, const struct timed_event *event) {
    ++*(size_t *)call->memo;
    ck_assert_int_eq(event->wait, 700);
    note(agui_event_type_name(event->type));
}

static void on_finding(const struct sink_call *call, const agui_finding *finding) {
    (void)call;
    if (finding->severity == AGUI_SEVERITY_ERROR) {
        note(finding->rule->id);
    }
}

static void on_close(const struct sink_call *call) {
    ck_assert(call->record->validator);
    note(agui_outcome_name(call->record->state.summary.outcome));
}

static void on_done(const struct sink_call *call) {
    ck_assert_uint_eq(*(size_t *)call->memo, 1);
    ck_assert_str_eq(call->record->state.summary.run_id, "r");
    note("done");
}

static bool take(const struct sink_call *call) {
    *(char *)call->memo = 'x';
    taken = call->record;
    note("taken");
    return true;
}

static const struct sink noting = {.state_bytes = 1,
                                   .memo_bytes = sizeof(size_t),
                                   .open = on_open,
                                   .event = on_event,
                                   .finding = on_finding,
                                   .close = on_close,
                                   .done = on_done};
static const struct sink taking = {.state_bytes = 1, .memo_bytes = 1, .take = take};

/* The event comes 1000 after the request, of which 300 were the proxy's own delay. */
static void play_a_run_without_its_end(struct backlog *backlog) {
    struct observer *observer = observer_new(backlog);
    ck_assert(observer);
    observer_begin(observer, "POST", "/agent?key=secret", NULL, 1);
    observer_see(observer, (struct step){STEP_REQUEST_HEAD, .method = "POST", .target = "/agent"});
    observer_see(observer, (struct step){STEP_REQUEST_END, .time = 1000});
    observer_see(observer, (struct step){STEP_RESPONSE_HEAD, .time = 1100, .status = 200,
                                         .bytes = SLICE("Content-Type\0text/event-stream\0")});
    observer->proxy_delay += 300;
    observer_see(observer,
                 (struct step){STEP_RESPONSE_BODY, .time = 2000, .bytes = SLICE(STARTED)});
    observer_see(observer, (struct step){STEP_END, .time = 3000});
    observer_close(observer, 200, 3000);
}

START_TEST(a_sink_hears_of_an_exchange_and_is_done_once_another_gives_it_back)
{
    char *arguments[] = {"serve", "--upstream", "http://agent.test"};
    struct settings settings;
    ck_assert_int_eq(
        settings_load(&settings, &SYSTEM_HOST, COMMAND_SERVE, COUNT_OF(arguments), arguments),
        SETTINGS_OK);
    static struct observer_context context;
    ck_assert(observer_context_init(&context, &settings,
                                    (const struct sink *[]){&taking, &noting, NULL}));
    uv_loop_t loop;
    struct backlog backlog;
    ck_assert_int_eq(uv_loop_init(&loop), 0);
    backlog_init(&backlog, &loop, &context, 0, settings.max_backlog_bytes);

    play_a_run_without_its_end(&backlog);
    ck_assert_str_eq(calls, "/agent RUN_STARTED AGUI003 truncated taken ");
    sinks_give_back(&context.sinks, taken);
    ck_assert_str_eq(calls, "/agent RUN_STARTED AGUI003 truncated taken done ");

    uv_run(&loop, UV_RUN_DEFAULT);
    ck_assert_int_eq(uv_loop_close(&loop), 0);
    observer_context_fini(&context);
    settings_fini(&settings);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_sink_hears_of_an_exchange_and_is_done_once_another_gives_it_back);
}
