#include "proxy/cmd/demo/agent.h"

#include "proxy/cmd/demo/runs.h"
#include "proxy/system/clock.h"

#include <jansson.h>
#include <microhttpd.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_REQUEST_MIB = 1, EVENT_GAP = 70 * MILLISECOND, LINE_BYTES = 128 };

static json_t *parse_event(const struct demo_event *event) {
    char *text;
    const char *comma = *event->fields ? "," : "";
    if (asprintf(&text, "{'type':'%s'%s%s}", event->type, comma, event->fields) < 0) {
        return NULL;
    }
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    json_t *parsed = json_loads(text, 0, NULL);
    free(text);
    return parsed;
}

static void echo(json_t *event, json_t *input, const char *key) {
    json_object_set(event, key, json_object_get(input, key));
}

/* On a later turn, an id that the client holds already would add to an old message. */
static void number_id(json_t *event, const char *key, size_t messages) {
    const char *id = json_string_value(json_object_get(event, key));
    if (id && messages > 1) {
        json_object_set_new(event, key, json_sprintf("%s-%zu", id, messages));
    }
}

/* The caller frees the text. */
static char *render_event(const struct demo_event *event, json_t *input, agui_time made_at) {
    json_t *json = parse_event(event);
    size_t messages = json_array_size(json_object_get(input, "messages"));
    number_id(json, "messageId", messages);
    number_id(json, "toolCallId", messages);
    bool starts = strcmp(event->type, "RUN_STARTED") == 0;
    if (starts || strcmp(event->type, "RUN_FINISHED") == 0) {
        echo(json, input, "threadId");
        echo(json, input, "runId");
    }
    if (starts && json_object_get(input, "protocolVersion")) {
        json_object_set_new(json, "protocolVersion", json_string("1.0"));
    }
    json_object_set_new(json, "timestamp", json_integer(clock_unix_ms() + made_at / MILLISECOND));
    char *text = json_dumps(json, JSON_COMPACT);
    json_decref(json);
    return text;
}

/* Written for each request, since the timestamps and the declared version depend on it. */
static void write_run(struct script *script, const struct demo_run *run, json_t *input) {
    agui_time last_at = 0;
    for (const struct demo_event *event = run->events; event[1].type; event++) {
        last_at += EVENT_GAP;
    }
    bool is_buffered = run->delivery == DEMO_BUFFERED;
    script_begin_stream(script, is_buffered ? last_at : 0, is_buffered);
    for (const struct demo_event *event = run->events; event->type; event++) {
        agui_time made_at = (event - run->events) * EVENT_GAP;
        char *text = render_event(event, input, made_at);
        script_add_event(script, made_at, slice_of(text),
                         run->delivery == DEMO_CRLF ? "\r\n\r\n" : "\n\n");
        script->has_failed |= !text;
        free(text);
    }
    if (run->delivery == DEMO_DROPPED) {
        script_end(script, last_at + EVENT_GAP, AGUI_ENDING_BROKEN);
    } else {
        script_end(script, last_at, AGUI_ENDING_COMPLETE);
    }
}

static void list_runs(struct call *call) {
    struct buffer list = buffer_with_limit(SIZE_MAX);
    buffer_append(&list, SLICE("POST a RunAgentInput to one of these paths:\n"));
    for (size_t i = 0; i < DEMO_RUN_COUNT; i++) {
        char line[LINE_BYTES];
        snprintf(line, sizeof line, "  %-21s %s\n", DEMO_RUNS[i].path, DEMO_RUNS[i].story);
        buffer_append(&list, slice_of(line));
    }
    script_with_text(call->script, strcmp(call->path, "/") == 0 ? MHD_HTTP_OK : MHD_HTTP_NOT_FOUND,
                     buffer_slice(&list));
    buffer_fini(&list);
}

static const struct demo_run *find_run(const char *path) {
    for (size_t i = 0; i < DEMO_RUN_COUNT; i++) {
        if (strcmp(path, DEMO_RUNS[i].path) == 0) {
            return &DEMO_RUNS[i];
        }
    }
    return NULL;
}

static void answer(void *user, struct call *call) {
    (void)user;
    const struct demo_run *run = find_run(call->path);
    if (!run) {
        list_runs(call);
        return;
    }
    json_t *input = json_loadb(call->body.data, call->body.size, 0, NULL);
    if (json_is_string(json_object_get(input, "threadId")) &&
        json_is_string(json_object_get(input, "runId"))) {
        write_run(call->script, run, input);
    } else {
        call_refuse(call, MHD_HTTP_BAD_REQUEST, "POST a JSON object with a threadId and a runId.");
    }
    json_decref(input);
}

const char *demo_agent_start(struct mock_server *agent, const struct address *address) {
    *agent = (struct mock_server){.answer = answer, .max_request_mib = MAX_REQUEST_MIB, .speed = 1};
    return mock_server_start(agent, address);
}
