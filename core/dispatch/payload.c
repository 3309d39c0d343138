/* One payload, step by step: its form, its place in the run, and then the group for its type. */
#include "core/catalog/feature_matrix.h"
#include "core/dispatch/dispatch.h"
#include "core/rules/shape.h"

enum action { ACT_OTHER, ACT_START, ACT_CONTENT, ACT_END, ACT_CHUNK };

#define CHAT FEATURE_BIT(FEATURE_CHAT)
#define TOOLS FEATURE_BIT(FEATURE_BACKEND_TOOLS)
#define STATE FEATURE_BIT(FEATURE_SHARED_STATE)

/* What each type of event does. One that is not listed closes its owner's chunk stream. */
static const struct behaviour {
    enum action action;
    enum id_space kind;
    enum chunks_closed closes;
    unsigned features;
    bool retired;
} behaviours[EVENT_TYPE_COUNT] = {
    [EVENT_TEXT_MESSAGE_START] = {ACT_START, SPACE_TEXT, .features = CHAT},
    [EVENT_TEXT_MESSAGE_CONTENT] = {ACT_CONTENT, SPACE_TEXT, .features = CHAT},
    [EVENT_TEXT_MESSAGE_END] = {ACT_END, SPACE_TEXT, .features = CHAT},
    [EVENT_TEXT_MESSAGE_CHUNK] = {ACT_CHUNK, SPACE_TEXT, CLOSES_NO_STREAM, .features = CHAT},
    [EVENT_TOOL_CALL_START] = {ACT_START, SPACE_CALL, .features = TOOLS},
    [EVENT_TOOL_CALL_ARGS] = {ACT_CONTENT, SPACE_CALL, .features = TOOLS},
    [EVENT_TOOL_CALL_END] = {ACT_END, SPACE_CALL, .features = TOOLS},
    [EVENT_TOOL_CALL_CHUNK] = {ACT_CHUNK, SPACE_CALL, CLOSES_NO_STREAM, .features = TOOLS},
    [EVENT_TOOL_CALL_RESULT] = {.features = TOOLS},
    [EVENT_REASONING_START] = {ACT_START, .kind = SPACE_SPAN},
    [EVENT_REASONING_END] = {ACT_END, .kind = SPACE_SPAN},
    [EVENT_REASONING_MESSAGE_START] = {ACT_START, .kind = SPACE_REASONING},
    [EVENT_REASONING_MESSAGE_CONTENT] = {ACT_CONTENT, .kind = SPACE_REASONING},
    [EVENT_REASONING_MESSAGE_END] = {ACT_END, .kind = SPACE_REASONING},
    [EVENT_REASONING_MESSAGE_CHUNK] = {ACT_CHUNK, SPACE_REASONING, .closes = CLOSES_NO_STREAM},
    [EVENT_THINKING_START] = {ACT_START, SPACE_SPAN, .retired = true},
    [EVENT_THINKING_END] = {ACT_END, SPACE_SPAN, .retired = true},
    [EVENT_THINKING_TEXT_MESSAGE_START] = {ACT_START, SPACE_REASONING, .retired = true},
    [EVENT_THINKING_TEXT_MESSAGE_CONTENT] = {ACT_CONTENT, SPACE_REASONING, .retired = true},
    [EVENT_THINKING_TEXT_MESSAGE_END] = {ACT_END, SPACE_REASONING, .retired = true},
    [EVENT_STATE_SNAPSHOT] = {.features = STATE},
    [EVENT_STATE_DELTA] = {.features = STATE},
    [EVENT_RUN_STARTED] = {.closes = CLOSES_ALL_STREAMS},
    [EVENT_RUN_FINISHED] = {.closes = CLOSES_ALL_STREAMS},
    [EVENT_RUN_ERROR] = {.closes = CLOSES_ALL_STREAMS},
    [EVENT_MESSAGES_SNAPSHOT] = {.closes = CLOSES_ALL_STREAMS},
    [EVENT_RAW] = {.closes = CLOSES_NO_STREAM},
    [EVENT_ACTIVITY_SNAPSHOT] = {.closes = CLOSES_NO_STREAM},
    [EVENT_ACTIVITY_DELTA] = {.closes = CLOSES_NO_STREAM},
    [EVENT_REASONING_ENCRYPTED_VALUE] = {.closes = CLOSES_NO_STREAM},
    [EVENT_SUBAGENT_STARTED] = {.closes = CLOSES_NO_STREAM},
};

void note_lost_payload(struct groups *groups) {
    groups->ctx->payload_lost_at = (int64_t)groups->ctx->summary.events;
    state_doubt(&groups->state);
}

void skip_unread_event(struct groups *groups, enum event_type type, enum skip_reason reason) {
    skip_event(groups->ctx, reason, type);
    if (groups->framer->framing == FRAMING_PROTOBUF) {
        skip_rule(groups->ctx, reason, RULE_AGUI1507);
    }
    symptoms_on_unread_event(&groups->symptoms, type);
    groups->hygiene.has_timestamp = true;
    groups->hygiene.has_snapshot |= type == EVENT_STATE_SNAPSHOT;
    groups->ctx->features |= behaviours[type].features;
    bool is_state = type == EVENT_STATE_SNAPSHOT || type == EVENT_STATE_DELTA;
    if (is_state || !type) {
        state_lose(&groups->state);
    }
    if (!type || type == EVENT_RUN_STARTED || type == EVENT_RUN_FINISHED ||
        type == EVENT_RUN_ERROR) {
        skip_from_here(groups->ctx, reason, NEED_RUN_ORDER);
        groups->runs.current.phase = RUN_OPEN;
    } else if (!is_state && type != EVENT_RAW && type != EVENT_CUSTOM) {
        skip_from_here(groups->ctx, reason, NEED_IDS);
    } else if (behaviours[type].closes == CLOSES_OWN_STREAM && chunks_first_open(&groups->chunks)) {
        /* Its tag, which we cannot see, decides which item it ends. */
        skip_part_of(groups->ctx, reason, NEED_IDS);
    }
    if (groups->runs.current.phase != RUN_OPEN) {
        skip_part_of(groups->ctx, reason, NEED_RUN_ORDER);
    }
}

static void on_item_event(struct groups *groups, const struct event *event,
                          const struct behaviour *behaviour, struct owner *tag) {
    enum id_space kind = behaviour->kind;
    struct item *item =
        behaviour->retired
            ? item_for_retired_event(&groups->items, kind, behaviour->action == ACT_START)
            : item_get(&groups->ids, kind, event_string(event, item_kinds[kind].id_field));
    if (!item) {
        if (kind == SPACE_CALL && behaviour->action == ACT_CONTENT) {
            groups->content.arguments_lost_at = (int64_t)groups->ctx->summary.events;
        }
    } else if (behaviour->action == ACT_CONTENT) {
        if (tag || item_wants_delta(item, event)) {
            item_continue(&groups->items, item, event, tag);
        }
        follow_content(groups, item, event);
    } else if (behaviour->action == ACT_START) {
        item_start(&groups->items, item, event, tag);
        follow_start(groups, item, event);
    } else {
        item_end(&groups->items, item, tag);
        follow_end(groups, item, event);
    }
}

static void on_chunk_event(struct groups *groups, const struct event *event, enum id_space kind,
                           struct owner *tag) {
    struct chunk_meaning meaning = on_chunk(&groups->chunks, kind, event, tag);
    if (meaning.item && meaning.is_start) {
        follow_start(groups, meaning.item, event);
    }
    if (meaning.item && meaning.is_content) {
        follow_content(groups, meaning.item, event);
    }
}

static void on_other_event(struct groups *groups, const struct event *event, struct owner *tag) {
    switch (event->type) {
    case EVENT_RUN_STARTED:
        on_run_started(groups, event);
        break;
    case EVENT_RUN_FINISHED:
        on_run_finished(groups, event);
        return;
    case EVENT_RUN_ERROR:
        on_run_error(groups, event);
        return;
    case EVENT_STEP_STARTED:
        on_step_started(&groups->steps, event, tag);
        break;
    case EVENT_STEP_FINISHED:
        on_step_finished(&groups->steps, event, tag);
        break;
    case EVENT_TOOL_CALL_RESULT:
        on_tool_call_result(&groups->calls, event, tag);
        break;
    case EVENT_REASONING_ENCRYPTED_VALUE:
        on_encrypted_value(&groups->ids, event, tag);
        break;
    case EVENT_STATE_SNAPSHOT:
        groups->hygiene.has_snapshot = true;
        on_state_snapshot(&groups->state, event);
        break;
    case EVENT_STATE_DELTA:
        on_state_delta(&groups->state, event);
        break;
    case EVENT_MESSAGES_SNAPSHOT:
        history_read(&groups->history, event_field(event, FIELD_MESSAGES), HISTORY_SNAPSHOT);
        a2ui_on_history(&groups->a2ui, event_field(event, FIELD_MESSAGES));
        break;
    case EVENT_ACTIVITY_SNAPSHOT:
        on_activity_snapshot(&groups->activities, event, tag);
        break;
    case EVENT_ACTIVITY_DELTA:
        on_activity_delta(&groups->activities, event, tag);
        break;
    case EVENT_SUBAGENT_STARTED:
        on_subagent_started(&groups->subagents, event, tag);
        break;
    case EVENT_SUBAGENT_FINISHED:
    case EVENT_SUBAGENT_ERROR:
        on_subagent_ended(&groups->subagents, event, tag);
        break;
    case EVENT_RAW:
        on_raw(groups->ctx, event);
        break;
    case EVENT_CUSTOM:
        on_custom(groups->ctx, event);
        break;
    default:
        break;
    }
    follow_event(groups, event);
}

enum chunks_closed chunks_closed_by(enum event_type type) {
    return behaviours[type].closes;
}

/* Returns the event's tag. */
static struct owner *close_chunk_streams(struct groups *groups, const struct event *event,
                                         const struct behaviour *behaviour) {
    if (behaviour->closes == CLOSES_ALL_STREAMS) {
        chunks_close_all(&groups->chunks);
        return NULL;
    }
    struct jvalue id = event_string(event, FIELD_SUBAGENT_RUN_ID);
    struct owner *tag = jvalue_exists(id) ? owner_get(&groups->ids, id) : NULL;
    bool names_a_subagent = event_schemas[event->type].required & FIELD_BIT(FIELD_SUBAGENT_RUN_ID);
    if (tag && !names_a_subagent && tag->first_tagged_at == NO_EVENT) {
        tag->first_tagged_at = groups->ctx->place.index;
    }
    struct chunk_stream *stream = chunk_stream_of(&groups->chunks, tag);
    if (is_0x(groups->ctx) && behaviour->action != ACT_CHUNK) {
        chunks_close_all(&groups->chunks);
    } else if (stream->open && behaviour->closes == CLOSES_OWN_STREAM &&
               (tag || !names_a_subagent)) {
        chunk_stream_close(&groups->chunks, stream);
    }
    return tag;
}

static void judge_event(struct groups *groups, const struct event *event) {
    if (event->type == EVENT_RUN_STARTED) {
        announce_run(groups, event);
    }
    if (!schema_plainly_fits(event)) {
        judge_shape(&groups->ids, event, behaviours[event->type].retired);
    }
    if (groups->runs.current.phase != RUN_OPEN && !admit_outside_run(groups, event)) {
        return;
    }
    const struct behaviour *behaviour = &behaviours[event->type];
    groups->ctx->features |= behaviour->features;
    struct owner *tag = close_chunk_streams(groups, event, behaviour);
    if (behaviour->action == ACT_OTHER) {
        on_other_event(groups, event, tag);
    } else if (behaviour->action == ACT_CHUNK) {
        on_chunk_event(groups, event, behaviour->kind, tag);
    } else {
        on_item_event(groups, event, behaviour, tag);
    }
}

static inline void time_event(struct groups *groups, const struct event *event) {
    if (groups->timing.batch.wait || groups->timing.has_length) {
        timing_note_event(&groups->timing, event);
    }
}

void judge_payload(struct groups *groups, struct event *event, struct slice text) {
    if (!event_is_object(event)) {
        judge_non_object(groups->ctx, event, text, groups->framer->framing);
        note_lost_payload(groups);
        return;
    }
    groups->event = event;
    if (event->scan.invalid_utf8) {
        judge_invalid_utf8(groups->ctx);
    }
    if (jvalue_is_nonempty_string(event_field(event, FIELD_TYPE))) {
        groups->hygiene.has_typed_event = true;
        groups->hygiene.has_timestamp |=
            (event->of_kind[J_NUMBER] & FIELD_BIT(FIELD_TIMESTAMP)) != 0;
    } else {
        note_lost_payload(groups);
    }
    if (!event->type) {
        event->type = judge_unknown_type(groups->ctx, event);
    }
    if (event->type) {
        judge_event(groups, event);
        a2ui_free_if_stopped(&groups->a2ui);
    }
    groups->event = NULL;
    time_event(groups, event);
}

/* The item to which judge_event() would do no more than add this event's content, or NULL. */
static struct item *item_simply_continued(struct groups *groups, const struct event *event) {
    const struct behaviour *behaviour = &behaviours[event->type];
    bool is_simple =
        behaviour->action == ACT_CONTENT && !behaviour->retired &&
        groups->runs.current.phase == RUN_OPEN && !chunk_stream_of(&groups->chunks, NULL)->open &&
        !(event->present & FIELD_BIT(FIELD_SUBAGENT_RUN_ID)) && schema_plainly_fits(event);
    enum id_space kind = behaviour->kind;
    return is_simple ? item_find(&groups->ids, kind, event_string(event, item_kinds[kind].id_field))
                     : NULL;
}

void judge_repeat(struct groups *groups, struct event *event, struct slice text,
                  struct item **item) {
    bool may_be_simple = !is_lost(groups->ctx, NEED_IDS) &&
                         event_field(event, FIELD_TIMESTAMP).size <= SURELY_SAFE_DIGITS;
    if (may_be_simple && !*item) {
        *item = item_simply_continued(groups, event);
    }
    if (may_be_simple && *item) {
        if (item_wants_delta(*item, event)) {
            item_continue(&groups->items, *item, event, NULL);
        }
        follow_content(groups, *item, event);
        time_event(groups, event);
    } else {
        judge_payload(groups, event, text);
    }
}
