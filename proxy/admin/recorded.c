#include "proxy/admin/recorded.h"

#include "core/json/build.h"
#include "core/json/scan.h"
#include "core/settings/overrides.h"
#include "core/transcript/replay.h"
#include "proxy/system/host.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_TEXT_BYTES = 16 * 1024 * 1024, /* of one body or event, once decompressed */
    FULL_PAGE_BYTES = 4 * 1024 * 1024, /* no event is added to a list that has reached this */
    EVENT_OVERHEAD_BYTES = 512,        /* about what jansson needs for one, besides its text */
};

static void *fail(struct recorded *recorded, const char *cause) {
    snprintf(recorded->error, sizeof recorded->error, "%s", cause);
    return NULL;
}

static void *or_fail(struct recorded *recorded, void *result) {
    return result ? result : fail(recorded, RECORDED_NO_MEMORY);
}

/* The path in `exchange` is the client's, which routes match. The request's is the agent's. */
static const struct route *acquire_route(struct router *router, struct slice exchange) {
    struct jvalue members = exchange.data ? scan_json(exchange, SCAN_MAX_DEPTH).value : NO_JVALUE;
    struct buffer storage = buffer_with_limit(SIZE_MAX);
    struct slice text = jvalue_text(jvalue_get(members, "path"), &storage);
    char *path = strndup(text.data ? text.data : "", text.size);
    const struct route *route = path && !storage.status ? router_acquire(router, path) : NULL;
    free(path);
    buffer_fini(&storage);
    return route;
}

bool recorded_read(struct recorded *recorded, struct slice text, struct router *router,
                   const atomic_bool *is_cancelled) {
    *recorded = (struct recorded){.is_cancelled = is_cancelled};
    if (!capture_read(&recorded->capture, text, recorded->error)) {
        return false;
    }
    recorded->route = acquire_route(router, recorded->capture.exchange);
    return recorded->route || fail(recorded, RECORDED_NO_MEMORY);
}

void recorded_fini(struct recorded *recorded) {
    transcript_clear(&recorded->capture.transcript);
    if (recorded->route) {
        route_release(recorded->route);
    }
}

/* ---- Replays -------------------------------------------------------------------------------- */

struct replay {
    struct recorded *recorded;
    agui_config *config;
    agui_validator *validator;
    int64_t from; /* the events that matter */
    int64_t count;
    bool has_enough;
    bool lacked_memory; /* so events may have gone unseen */
    enum conversation_view view;
    char *conversation;
    char skips[SETTINGS_ERROR_BYTES];
    json_t *events;
    size_t event_bytes;
};

static int64_t events_of(const struct replay *replay) {
    return (int64_t)agui_validator_summary(replay->validator)->events;
}

/* Without the conversation, only events matter, and a low limit need not cut them. */
static bool replay_begin(struct replay *replay, const agui_callbacks *callbacks,
                         bool keeps_conversation) {
    struct recorded *recorded = replay->recorded;
    replay->config = overrides_new_recorded(&SYSTEM_HOST, recorded->capture.settings, NULL,
                                            recorded->route->catalogs, recorded->error);
    if (!replay->config) {
        return false;
    }
    if (!keeps_conversation) {
        agui_config_set_limit(replay->config, AGUI_LIMIT_EVENT_BYTES, MAX_TEXT_BYTES);
    }
    replay->validator = agui_validator_new(replay->config, AGUI_SOURCE_TRAFFIC, callbacks, replay);
    if (replay->validator && keeps_conversation) {
        agui_validator_keep_conversation(replay->validator);
    }
    return or_fail(recorded, replay->validator);
}

static bool goes_on(void *user, const struct step *step) {
    (void)step;
    const struct replay *replay = user;
    return !replay->has_enough && !*replay->recorded->is_cancelled;
}

static void note_skip(void *user, size_t reason, const char *detail) {
    struct replay *replay = user;
    size_t used = strlen(replay->skips);
    snprintf(replay->skips + used, sizeof replay->skips - used, "%s%s", used ? "; " : "", detail);
    replay->lacked_memory |= strcmp(agui_skip_reason_name(reason), "out_of_memory") == 0;
}

static bool replay_run(struct replay *replay) {
    struct recorded *recorded = replay->recorded;
    bool has_ended = capture_replay(&recorded->capture, replay->validator, goes_on, replay);
    if (replay->lacked_memory) {
        return fail(recorded, RECORDED_NO_MEMORY);
    }
    return has_ended || replay->has_enough || fail(recorded, "the proxy is stopping");
}

static void replay_fini(struct replay *replay) {
    agui_validator_free(replay->validator);
    agui_config_free(replay->config);
}

/* ---- The conversation ----------------------------------------------------------------------- */

static void take_conversation(struct replay *replay) {
    replay->has_enough = true;
    replay->conversation =
        replay->view == VIEW_SURFACES
            ? agui_validator_surfaces(replay->validator)
            : agui_validator_conversation(replay->validator, AGUI_FORMAT_JSON, false);
    if (!replay->conversation) {
        fail(replay->recorded, replay->skips[0] ? replay->skips : RECORDED_NO_MEMORY);
    }
}

/* The event that is announced has been counted, but not yet applied. */
static void watch_for_next_event(void *user, size_t type, agui_time time) {
    (void)type, (void)time;
    struct replay *replay = user;
    if (events_of(replay) - 2 == replay->from) {
        take_conversation(replay);
    }
}

char *recorded_conversation(struct recorded *recorded, enum conversation_view view, int64_t event,
                            int64_t *event_count) {
    static const agui_callbacks callbacks = {.on_event = watch_for_next_event,
                                             .on_skip = note_skip};
    struct replay replay = {recorded, .from = event, .view = view};
    *event_count = AT_THE_END;
    if (replay_begin(&replay, &callbacks, true) && replay_run(&replay) && !replay.has_enough) {
        *event_count = events_of(&replay);
        if (event == AT_THE_END || event < *event_count) {
            take_conversation(&replay);
        }
    }
    replay_fini(&replay);
    return replay.conversation;
}

/* ---- Events --------------------------------------------------------------------------------- */

static void list_event(void *user, size_t type, agui_time time) {
    struct replay *replay = user;
    int64_t index = events_of(replay) - 1;
    if (index < replay->from || index - replay->from >= replay->count ||
        replay->event_bytes >= FULL_PAGE_BYTES) {
        return;
    }
    json_t *event =
        json_pack("{sI ss sf}", "index", (json_int_t)index, "type", agui_event_type_name(type),
                  "atMs", (double)time / MICROSECONDS_PER_MS);
    struct slice text;
    text.data = agui_validator_payload(replay->validator, &text.size);
    if (text.data) {
        event = object_with(event, "text", bytes_to_json(text));
    }
    replay->events = array_with(replay->events, event);
    replay->event_bytes += text.size + EVENT_OVERHEAD_BYTES;
}

json_t *recorded_events(struct recorded *recorded, int64_t from, int64_t count) {
    static const agui_callbacks callbacks = {.on_event = list_event, .on_skip = note_skip};
    struct replay replay = {recorded, .from = from, .count = count, .events = json_array()};
    json_t *result = NULL;
    if (replay_begin(&replay, &callbacks, false) && replay_run(&replay)) {
        result = or_fail(recorded, json_pack("{sO sI}", "events", replay.events, "total",
                                             (json_int_t)events_of(&replay)));
    }
    json_decref(replay.events);
    replay_fini(&replay);
    return result;
}

/* ---- The request and the response ----------------------------------------------------------- */

static json_t *with_headers(json_t *message, const struct step *head) {
    struct fields fields = fields_in(head->bytes);
    json_t *headers = json_object();
    for (struct field field = {0}; fields_next(&fields, &field);) {
        headers = object_with(headers, field.name, text_to_json(field.value));
    }
    return object_with(message, "headers", headers);
}

/* A body of which nothing decodes is given as it came: it may just be mislabelled. */
static json_t *decoded_json(const struct step *head, struct slice encoded, bool *is_cut) {
    struct fields fields = fields_in(head->bytes);
    size_t size = encoded.size;
    bool is_whole = false;
    char *decoded = agui_body_decompress(fields_get(&fields, "Content-Encoding"), encoded.data,
                                         &size, MAX_TEXT_BYTES, &is_whole);
    struct slice text = {decoded ? decoded : "", size};
    if (!decoded && !is_whole) {
        text = slice_up_to(encoded, MAX_TEXT_BYTES);
        is_whole = text.size == encoded.size;
    }
    *is_cut |= !is_whole;
    json_t *json = bytes_to_json(text);
    agui_string_free(decoded);
    return json;
}

static json_t *with_body(json_t *message, const struct capture *capture, const struct step *head,
                         bool *is_cut) {
    enum step_kind kind = head->kind == STEP_REQUEST_HEAD ? STEP_REQUEST_BODY : STEP_RESPONSE_BODY;
    struct buffer body = buffer_with_limit(SIZE_MAX);
    for (struct step_walk walk = {.next = capture->transcript.first}; step_walk_next(&walk);) {
        if (walk.step.kind == kind) {
            buffer_append(&body, walk.step.bytes);
        }
    }
    message = object_with(message, "body",
                          body.status ? NULL : decoded_json(head, buffer_slice(&body), is_cut));
    buffer_fini(&body);
    return message;
}

static json_t *message_json(const struct capture *capture, const struct step *head, bool has_body) {
    bool is_request = head->kind == STEP_REQUEST_HEAD;
    bool is_cut = is_request ? capture->request_is_cut : capture->response_is_cut;
    json_t *message = is_request ? json_pack("{so so}", "method", text_to_json(head->method),
                                             "path", text_to_json(head->target))
                                 : json_pack("{si}", "status", head->status);
    message = with_headers(message, head);
    message = has_body ? with_body(message, capture, head, &is_cut) : message;
    return object_with(message, "cut", json_boolean(is_cut));
}

static void stop_at_event(void *user, size_t type, agui_time time) {
    (void)type, (void)time;
    ((struct replay *)user)->has_enough = true;
}

json_t *recorded_request(struct recorded *recorded) {
    static const agui_callbacks callbacks = {.on_event = stop_at_event, .on_skip = note_skip};
    struct replay replay = {.recorded = recorded};
    bool is_replayed = replay_begin(&replay, &callbacks, false) && replay_run(&replay);
    bool has_events = replay.has_enough;
    replay_fini(&replay);
    if (!is_replayed) {
        return NULL;
    }
    const struct capture *capture = &recorded->capture;
    json_t *both = json_pack("{sn sn}", "request", "response");
    for (struct step_walk walk = {.next = capture->transcript.first}; step_walk_next(&walk);) {
        if (walk.step.kind == STEP_REQUEST_HEAD) {
            both = object_with(both, "request", message_json(capture, &walk.step, true));
        } else if (walk.step.kind == STEP_RESPONSE_HEAD) {
            both = object_with(both, "response", message_json(capture, &walk.step, !has_events));
        }
    }
    return or_fail(recorded, both);
}
