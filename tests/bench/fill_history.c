/* Fills a history with a day's mix of exchanges, through the observer but with no network.
 * Usage: bench_fill_history COUNT FLAG_OF_serve... */
#include "config/load.h"
#include "proxy/observe/observer.h"
#include "proxy/sinks/history/query.h"
#include "proxy/system/host.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { RARE = 20, TURNS = 5, OPEN_THREADS = 50, CATCH_UP_EVERY = 5000, TEXT_BYTES = 2048 };

#define EVENT(members) "data: {\"type\":" members "}\n\n"
#define DELTA(text) EVENT("\"TEXT_MESSAGE_CONTENT\",\"messageId\":\"m\",\"delta\":\"" text "\"")
#define MESSAGE(deltas)                                                                            \
    EVENT("\"TEXT_MESSAGE_START\",\"messageId\":\"m\",\"role\":\"assistant\"")                     \
    deltas EVENT("\"TEXT_MESSAGE_END\",\"messageId\":\"m\"")
#define ANSWER MESSAGE(DELTA("It is 18 degrees ") DELTA("in Lisbon."))

struct story {
    const char *path;
    const char *events; /* after RUN_STARTED; NULL if the agent cannot be reached */
    bool finishes;
};

/* Each of the others is one exchange in 40. */
static const struct story HEALTHY = {"/chat", ANSWER, true};
static const struct story OTHERS[] = {
    {"/chat", EVENT("\"RUN_ERROR\",\"message\":\"overloaded\""), false},
    {"/chat", ANSWER DELTA("late"), true},
    {"/chat", ANSWER, false},
    {"/chat", NULL, false},
    {"/chat",
     MESSAGE(DELTA("It is 18 degrees ") DELTA("in Lisbon.") DELTA("It is 18 degrees in Lisbon.")),
     true},
    {"/search", ANSWER, true},
    {"/plan", ANSWER, true},
};
/* Only the oldest exchanges are these. */
static const struct story SELDOM = {"/rare", EVENT("\"STEP_FINISHED\",\"stepName\":\"s\""), true};

struct id {
    char text[40];
};

/* As random as a UUID. The first few are plain, for the benchmark to ask for. */
static struct id id_of(const char *kind, uint64_t number) {
    struct id id;
    uint64_t mixed = (number + (uint64_t)kind[1] * UINT32_MAX) * 0x9E3779B97F4A7C15U;
    snprintf(id.text, sizeof id.text, "%016" PRIx64 "-%016" PRIx64 "-%.2s", mixed, mixed * mixed,
             kind);
    if (number < RARE) {
        snprintf(id.text, sizeof id.text, "%s-%" PRIu64, kind, number);
    }
    return id;
}

static void see(struct observer *observer, struct step step) {
    step.time = clock_now();
    observer_see(observer, step);
}

static void play(struct backlog *backlog, uint64_t number) {
    const struct story *story = number < RARE                    ? &SELDOM
                                : number % 40 < COUNT_OF(OTHERS) ? &OTHERS[number % 40]
                                                                 : &HEALTHY;
    uint64_t thread = number / TURNS / OPEN_THREADS * OPEN_THREADS + number % OPEN_THREADS;
    char ids[TEXT_BYTES / 8];
    snprintf(ids, sizeof ids, "\"threadId\":\"%s\",\"runId\":\"%s\"",
             number % 7 == 6 ? "shared" : id_of("thread", thread).text, id_of("run", number).text);
    char text[TEXT_BYTES];
    struct observer *observer = observer_new(backlog);
    observer_begin(observer, "POST", story->path, id_of("request", number).text, clock_now());
    see(observer, (struct step){STEP_REQUEST_HEAD, .method = "POST", .target = story->path,
                                .bytes = SLICE("Content-Type\0application/json\0")});
    snprintf(text, sizeof text, "{%s,\"messages\":[],\"tools\":[],\"context\":[]}", ids);
    see(observer, (struct step){STEP_REQUEST_BODY, .bytes = slice_of(text)});
    see(observer, (struct step){.kind = STEP_REQUEST_END});
    if (story->events) {
        see(observer, (struct step){STEP_RESPONSE_HEAD, .status = 200,
                                    .bytes = SLICE("Content-Type\0text/event-stream\0")});
        snprintf(text, sizeof text, EVENT("\"RUN_STARTED\",%s") "%s", ids, story->events);
        see(observer, (struct step){STEP_RESPONSE_BODY, .bytes = slice_of(text)});
    }
    if (story->finishes) {
        snprintf(text, sizeof text, EVENT("\"RUN_FINISHED\",%s"), ids);
        see(observer, (struct step){STEP_RESPONSE_BODY, .bytes = slice_of(text)});
    }
    see(observer, (struct step){STEP_END, .ending = story->events ? AGUI_ENDING_COMPLETE
                                                                  : AGUI_ENDING_UNREACHABLE});
    observer_close(observer, story->events ? 200 : 502, clock_now());
}

int main(int argc, char **argv) {
    struct settings settings = {0};
    static struct observer_context context;
    uv_loop_t loop;
    if (argc < 2 ||
        settings_load(&settings, &SYSTEM_HOST, COMMAND_SERVE, argc - 1, argv + 1) != SETTINGS_OK ||
        !history_prepare(&settings, settings.core.error) ||
        !observer_context_init(&context, &settings, (const struct sink *[]){&history_sink, NULL}) ||
        uv_loop_init(&loop) != 0) {
        fprintf(stderr, "bench_fill_history: cannot start. %s\n", settings.core.error);
        return EXIT_FAILURE;
    }
    struct backlog backlog;
    backlog_init(&backlog, &loop, &context, 0, settings.max_backlog_bytes);
    for (uint64_t number = 0, count = strtoull(argv[1], NULL, 10); number < count; number++) {
        play(&backlog, number);
        /* Otherwise this would outrun the disk, and exchanges would be lost. */
        if (number % CATCH_UP_EVERY == 0) {
            json_decref(history_totals(sinks_find(&context.sinks, &history_sink)).json);
        }
    }
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    sinks_flush(&context.sinks);
    observer_context_fini(&context);
    settings_fini(&settings);
    return EXIT_SUCCESS;
}
