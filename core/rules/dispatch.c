#include "core/feature_matrix.h"
#include "core/rules/rules.h"
#include "core/schema/check.h"

#include <inttypes.h>
#include <stdio.h>

enum action { ACT_OTHER, ACT_START, ACT_CONTENT, ACT_END, ACT_CHUNK };
enum lanes_closed { CLOSES_OWN_LANE, CLOSES_NO_LANE, CLOSES_ALL_LANES };

#define CHAT FEATURE_BIT(FEATURE_CHAT)
#define TOOLS FEATURE_BIT(FEATURE_BACKEND_TOOLS)
#define STATE FEATURE_BIT(FEATURE_SHARED_STATE)

/* A type that is not listed closes its own lane. */
static const struct behaviour {
    enum action action;
    enum id_space kind;
    enum lanes_closed lanes;
    unsigned features;
    bool retired;
} behaviours[EVENT_TYPE_COUNT] = {
    [EVENT_TEXT_MESSAGE_START] = {ACT_START, SPACE_TEXT, .features = CHAT},
    [EVENT_TEXT_MESSAGE_CONTENT] = {ACT_CONTENT, SPACE_TEXT, .features = CHAT},
    [EVENT_TEXT_MESSAGE_END] = {ACT_END, SPACE_TEXT, .features = CHAT},
    [EVENT_TEXT_MESSAGE_CHUNK] = {ACT_CHUNK, SPACE_TEXT, CLOSES_NO_LANE, .features = CHAT},
    [EVENT_TOOL_CALL_START] = {ACT_START, SPACE_CALL, .features = TOOLS},
    [EVENT_TOOL_CALL_ARGS] = {ACT_CONTENT, SPACE_CALL, .features = TOOLS},
    [EVENT_TOOL_CALL_END] = {ACT_END, SPACE_CALL, .features = TOOLS},
    [EVENT_TOOL_CALL_CHUNK] = {ACT_CHUNK, SPACE_CALL, CLOSES_NO_LANE, .features = TOOLS},
    [EVENT_TOOL_CALL_RESULT] = {.features = TOOLS},
    [EVENT_REASONING_START] = {ACT_START, .kind = SPACE_SPAN},
    [EVENT_REASONING_END] = {ACT_END, .kind = SPACE_SPAN},
    [EVENT_REASONING_MESSAGE_START] = {ACT_START, .kind = SPACE_REASONING},
    [EVENT_REASONING_MESSAGE_CONTENT] = {ACT_CONTENT, .kind = SPACE_REASONING},
    [EVENT_REASONING_MESSAGE_END] = {ACT_END, .kind = SPACE_REASONING},
    [EVENT_REASONING_MESSAGE_CHUNK] = {ACT_CHUNK, SPACE_REASONING, .lanes = CLOSES_NO_LANE},
    [EVENT_THINKING_START] = {ACT_START, SPACE_SPAN, .retired = true},
    [EVENT_THINKING_END] = {ACT_END, SPACE_SPAN, .retired = true},
    [EVENT_THINKING_TEXT_MESSAGE_START] = {ACT_START, SPACE_REASONING, .retired = true},
    [EVENT_THINKING_TEXT_MESSAGE_CONTENT] = {ACT_CONTENT, SPACE_REASONING, .retired = true},
    [EVENT_THINKING_TEXT_MESSAGE_END] = {ACT_END, SPACE_REASONING, .retired = true},
    [EVENT_STATE_SNAPSHOT] = {.features = STATE},
    [EVENT_STATE_DELTA] = {.features = STATE},
    [EVENT_RUN_STARTED] = {.lanes = CLOSES_ALL_LANES},
    [EVENT_RUN_FINISHED] = {.lanes = CLOSES_ALL_LANES},
    [EVENT_RUN_ERROR] = {.lanes = CLOSES_ALL_LANES},
    [EVENT_MESSAGES_SNAPSHOT] = {.lanes = CLOSES_ALL_LANES},
    [EVENT_RAW] = {.lanes = CLOSES_NO_LANE},
    [EVENT_ACTIVITY_SNAPSHOT] = {.lanes = CLOSES_NO_LANE},
    [EVENT_ACTIVITY_DELTA] = {.lanes = CLOSES_NO_LANE},
    [EVENT_REASONING_ENCRYPTED_VALUE] = {.lanes = CLOSES_NO_LANE},
    [EVENT_SUBAGENT_STARTED] = {.lanes = CLOSES_NO_LANE},
};

bool event_type_is_retired(enum event_type type) {
    return behaviours[type].retired;
}

void note_lost_payload(agui_validator *v) {
    v->stream.payload_lost_at = v->stream.arguments_lost_at = (int64_t)v->summary.events;
    state_lose(v);
}

void pass_over_event(agui_validator *v, enum event_type type, enum skip_reason reason) {
    skip_rule(v, reason, RULE_AGUI502);
    skip_rule(v, reason, RULE_AGUI504);
    v->stream.has_timestamp = true;
    v->features |= behaviours[type].features;
    bool is_state = type == EVENT_STATE_SNAPSHOT || type == EVENT_STATE_DELTA;
    if (is_state || !type) {
        skip_rule(v, reason, RULE_AGUI302);
        state_lose(v);
    }
    if (!type || type == EVENT_RUN_STARTED || type == EVENT_RUN_FINISHED ||
        type == EVENT_RUN_ERROR) {
        skip_order_rules(v, reason);
        v->run.phase = RUN_OPEN;
    } else if (!is_state && type != EVENT_RAW && type != EVENT_CUSTOM) {
        skip_id_rules(v, reason);
    }
}

/* THINKING events have no ids: each START gets a fresh one, and the others use the latest. */
static struct item *retired_item(agui_validator *v, const struct behaviour *behaviour) {
    uint64_t *starts = &v->stream.retired_starts[behaviour->kind == SPACE_SPAN];
    *starts += behaviour->action == ACT_START;
    char id[48];
    int size = snprintf(id, sizeof id, "\"(THINKING %s %" PRIu64 ")\"",
                        behaviour->kind == SPACE_SPAN ? "span" : "text", *starts);
    if (first_in_run(v, RULE_AGUI1404, 0, NO_SLICE)) {
        report(v, CHECK_RETIRED_SHAPE, here(v, NULL),
               "%s was retired in 1.0; send the matching REASONING_* event, with a messageId",
               v->place.type);
    }
    return item_get(v, behaviour->kind, (struct jvalue){id, (uint32_t)size, J_STRING, true});
}

static void on_item_event(agui_validator *v, const struct event *event,
                          const struct behaviour *behaviour, struct owner *tag) {
    enum id_space kind = behaviour->kind;
    struct item *item = behaviour->retired
                            ? retired_item(v, behaviour)
                            : item_get(v, kind, event_string(event, item_kinds[kind].id_field));
    if (!item) {
        if (kind == SPACE_CALL && behaviour->action == ACT_CONTENT) {
            v->stream.arguments_lost_at = (int64_t)v->summary.events;
        }
    } else if (behaviour->action == ACT_CONTENT) {
        item_continue(v, item, event, tag);
    } else if (behaviour->action == ACT_START) {
        item_start(v, item, event, tag);
    } else {
        item_end(v, item, tag);
    }
}

static void on_other_event(agui_validator *v, const struct event *event, struct owner *tag) {
    switch (event->type) {
    case EVENT_RUN_STARTED:
        on_run_started(v, event);
        break;
    case EVENT_RUN_FINISHED:
        on_run_finished(v, event);
        break;
    case EVENT_RUN_ERROR:
        on_run_error(v, event);
        break;
    case EVENT_STEP_STARTED:
        on_step_started(v, event, tag);
        break;
    case EVENT_STEP_FINISHED:
        on_step_finished(v, event, tag);
        break;
    case EVENT_TOOL_CALL_RESULT:
        on_tool_call_result(v, event, tag);
        break;
    case EVENT_REASONING_ENCRYPTED_VALUE:
        on_encrypted_value(v, event, tag);
        break;
    case EVENT_STATE_SNAPSHOT:
        on_state_snapshot(v, event);
        break;
    case EVENT_STATE_DELTA:
        on_state_delta(v, event);
        break;
    case EVENT_MESSAGES_SNAPSHOT:
        history_read(v, event_field(event, FIELD_MESSAGES), HISTORY_SNAPSHOT);
        break;
    case EVENT_ACTIVITY_SNAPSHOT:
        on_activity_snapshot(v, event, tag);
        break;
    case EVENT_ACTIVITY_DELTA:
        on_activity_delta(v, event, tag);
        break;
    case EVENT_SUBAGENT_STARTED:
        on_subagent_started(v, event, tag);
        break;
    case EVENT_SUBAGENT_FINISHED:
    case EVENT_SUBAGENT_ERROR:
        on_subagent_ended(v, event, tag);
        break;
    case EVENT_RAW:
        on_raw(v, event);
        break;
    case EVENT_CUSTOM:
        on_custom(v, event);
        break;
    default:
        break;
    }
}

/* Returns the event's tag. */
static struct owner *close_lanes(agui_validator *v, const struct event *event,
                                 const struct behaviour *behaviour) {
    if (behaviour->lanes == CLOSES_ALL_LANES) {
        lanes_close_all(v);
        return NULL;
    }
    struct jvalue id = event_string(event, FIELD_SUBAGENT_RUN_ID);
    struct owner *tag = jvalue_exists(id) ? owner_get(v, id) : NULL;
    bool names_a_subagent = event_schemas[event->type].required & FIELD_BIT(FIELD_SUBAGENT_RUN_ID);
    if (tag && !names_a_subagent && tag->first_tagged_at == NO_EVENT) {
        tag->first_tagged_at = v->place.index;
    }
    struct lane *lane = lane_of(v, tag);
    if (lane->open && behaviour->lanes == CLOSES_OWN_LANE && (tag || !names_a_subagent)) {
        lane_close(v, lane);
    }
    return tag;
}

static void judge_event(agui_validator *v, const struct event *event) {
    if (event->type == EVENT_RUN_STARTED) {
        run_announce(v, event);
    }
    if (!schema_plainly_fits(event, event->type)) {
        judge_shape(v, event);
    }
    if (v->run.phase != RUN_OPEN && !run_admit(v, event)) {
        return;
    }
    const struct behaviour *behaviour = &behaviours[event->type];
    v->features |= behaviour->features;
    struct owner *tag = close_lanes(v, event, behaviour);
    if (behaviour->action == ACT_OTHER) {
        on_other_event(v, event, tag);
    } else if (behaviour->action == ACT_CHUNK) {
        on_chunk(v, behaviour->kind, event, tag);
    } else {
        on_item_event(v, event, behaviour, tag);
    }
}

static void report_not_an_object(agui_validator *v, const struct event *event, struct slice text) {
    const struct scan_result *scan = &event->scan;
    if (slice_trim(text).size == 0) {
        report(v, CHECK_PAYLOAD_NOT_JSON, here(v, NULL),
               "the frame's data is empty; send a comment line as a keepalive instead");
    } else if (v->body.framer.framing == FRAMING_LINES && v->summary.events == 1 &&
               slice_trim(text).data[0] == '[') {
        report(v, CHECK_PAYLOAD_NOT_JSON, here(v, NULL),
               "the stream is a JSON array; write one event per line, or pass the parsed list");
    } else if (text.size > 1 && memchr(text.data, '\0', 2)) {
        report(v, CHECK_PAYLOAD_NOT_JSON, here(v, NULL),
               "the payload is UTF-16 or binary; encode it as UTF-8");
    } else if (scan->status == SCAN_OK) {
        report(v, CHECK_PAYLOAD_NOT_JSON, here(v, NULL), "the payload is %s, not an object; %s",
               jkind_name(scan->value.kind),
               scan->value.kind == J_STRING ? "serialise each event once, not twice"
                                            : "send one event object per frame");
    } else if (scan->status == SCAN_CUT_SHORT) {
        report(v, CHECK_PAYLOAD_NOT_JSON, here(v, NULL),
               "the payload stops after %zu bytes, before its JSON is complete; send each event "
               "whole, in one frame",
               text.size);
    } else {
        report(v, CHECK_PAYLOAD_NOT_JSON, here(v, NULL),
               "the payload is not JSON from byte %zu on; send exactly one JSON object per frame, "
               "and nothing else",
               scan->error_offset);
    }
}

static inline void time_event(agui_validator *v, const struct event *event) {
    if (v->timing.batch.wait || v->head.has_length) {
        timing_note_event(v, event);
    }
}

void judge_payload(agui_validator *v, struct event *event, struct slice text) {
    if (!event_is_object(event)) {
        report_not_an_object(v, event, text);
        note_lost_payload(v);
        return;
    }
    if (event->scan.invalid_utf8 && !v->body.invalid_utf8_seen) {
        v->body.invalid_utf8_seen = true;
        report(v, CHECK_INVALID_UTF8, here(v, NULL),
               "the payload is not valid UTF-8, so its text arrives garbled; encode it as UTF-8, "
               "and cut text only between characters");
    }
    if (jvalue_is_nonempty_string(event_field(event, FIELD_TYPE))) {
        v->stream.has_typed_event = true;
        v->stream.has_timestamp |= (event->of_kind[J_NUMBER] & FIELD_BIT(FIELD_TIMESTAMP)) != 0;
    }
    if (!event->type) {
        event->type = judge_unknown_type(v, event);
    }
    if (event->type) {
        judge_event(v, event);
    }
    time_event(v, event);
}

/* The item to which judge_event() would do no more than add this event's content, or NULL. */
static struct item *item_simply_continued(agui_validator *v, const struct event *event) {
    const struct behaviour *behaviour = &behaviours[event->type];
    bool is_simple = behaviour->action == ACT_CONTENT && !behaviour->retired &&
                     v->run.phase == RUN_OPEN && !lane_of(v, NULL)->open &&
                     !(event->present & FIELD_BIT(FIELD_SUBAGENT_RUN_ID)) &&
                     schema_plainly_fits(event, event->type);
    enum id_space kind = behaviour->kind;
    return is_simple ? item_find(v, kind, event_string(event, item_kinds[kind].id_field)) : NULL;
}

void judge_repeat(agui_validator *v, struct event *event, struct slice text, struct item **item) {
    bool may_be_simple =
        !v->skips.ids_lost && event_field(event, FIELD_TIMESTAMP).size <= SURELY_SAFE_DIGITS;
    if (may_be_simple && !*item) {
        *item = item_simply_continued(v, event);
    }
    if (may_be_simple && *item) {
        item_continue(v, *item, event, NULL);
        time_event(v, event);
    } else {
        judge_payload(v, event, text);
    }
}
