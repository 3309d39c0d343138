#include "core/redact/events.h"

#include "core/a2ui/client.h"
#include "core/dispatch/dispatch.h"
#include "core/redact/clues.h"
#include "core/redact/described.h"
#include "core/redact/values.h"
#include "core/redact/words.h"
#include "core/schema/check.h"

static const struct {
    enum whole_kind kind;
    bool opens;
    bool carries;
    bool is_chunk;
} roles[EVENT_TYPE_COUNT] = {
    [EVENT_TEXT_MESSAGE_START] = {WHOLE_TEXT, .opens = true},
    [EVENT_TEXT_MESSAGE_CONTENT] = {WHOLE_TEXT, .carries = true},
    [EVENT_TEXT_MESSAGE_CHUNK] = {WHOLE_TEXT, .carries = true, .is_chunk = true},
    [EVENT_REASONING_MESSAGE_START] = {WHOLE_REASONING, .opens = true},
    [EVENT_REASONING_MESSAGE_CONTENT] = {WHOLE_REASONING, .carries = true},
    [EVENT_REASONING_MESSAGE_CHUNK] = {WHOLE_REASONING, .carries = true, .is_chunk = true},
    [EVENT_THINKING_TEXT_MESSAGE_START] = {WHOLE_REASONING, .opens = true},
    [EVENT_THINKING_TEXT_MESSAGE_CONTENT] = {WHOLE_REASONING, .carries = true},
    [EVENT_TOOL_CALL_START] = {WHOLE_ARGUMENTS, .opens = true},
    [EVENT_TOOL_CALL_ARGS] = {WHOLE_ARGUMENTS, .carries = true},
    [EVENT_TOOL_CALL_CHUNK] = {WHOLE_ARGUMENTS, .carries = true, .is_chunk = true},
};

/* The validator judges an event with a misspelt type as what was meant. */
static enum event_type type_meant_by(const struct event *event) {
    struct slice name = JVALUE_PREFIX(event_string(event, FIELD_TYPE));
    for (enum event_type type = 1; !event->type && type < EVENT_TYPE_COUNT; type++) {
        if (name.size < SHOWN_BYTES && names_match_loosely(name, event_type_name(type))) {
            return type;
        }
    }
    return event->type;
}

static void restore_type(struct redactor *r, const struct event *event, enum event_type meant) {
    struct jvalue type = event_string(event, FIELD_TYPE);
    if (meant || (r->is_ag_ui && is_label(type))) {
        words_restore(r, jvalue_source(type));
    }
}

static void restore_clues(struct redactor *r, const struct event *event) {
    static const enum field fields[] = {FIELD_MESSAGE, FIELD_CODE};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        struct jvalue string = event_string(event, fields[i]);
        if (jvalue_exists(string)) {
            clue_restore_phrase(r, jvalue_inside(string));
        }
    }
}

static void redact_event(struct pieces *pieces, const struct event *event, enum event_type type) {
    struct jvalue delta = roles[type].carries ? event_string(event, FIELD_DELTA) : NO_JVALUE;
    described_redact(pieces, event_schemas[type].schema, event->scan.value, delta.start);
    if (chunks_closed_by(type) == CLOSES_ALL_STREAMS) {
        pieces_end_all_chunks(pieces);
    } else if (chunks_closed_by(type) == CLOSES_OWN_STREAM) {
        pieces_end_chunks(pieces, event_string(event, FIELD_SUBAGENT_RUN_ID));
    }
    if (roles[type].opens || roles[type].carries) {
        bool is_call = roles[type].kind == WHOLE_ARGUMENTS;
        struct piece_source source = {
            .kind = roles[type].kind,
            .id = event_string(event, is_call ? FIELD_TOOL_CALL_ID : FIELD_MESSAGE_ID),
            .subagent = event_string(event, FIELD_SUBAGENT_RUN_ID),
            .tool = is_call ? event_string(event, FIELD_TOOL_CALL_NAME) : NO_JVALUE,
            .opens = roles[type].opens,
            .is_chunk = roles[type].is_chunk,
        };
        pieces_take(pieces, &source, delta);
    }
    /* The validator reads only the first error. */
    if (type == EVENT_RUN_ERROR && pieces->redactor->is_writing &&
        !pieces->redactor->has_seen_error) {
        pieces->redactor->has_seen_error = true;
        restore_clues(pieces->redactor, event);
    }
}

/* The type and the ids that came before the fault are still of use to a reader. */
static void redact_broken(struct redactor *r, const struct event *event, struct slice text) {
    static const enum field ids[] = {FIELD_THREAD_ID, FIELD_RUN_ID, FIELD_MESSAGE_ID,
                                     FIELD_TOOL_CALL_ID};
    if (slice_is(slice_trim(text), "[DONE]")) {
        return;
    }
    words_veil_broken_bytes(r, text, event->scan.error_offset);
    for (size_t i = 0; event->type && i < COUNT_OF(ids); i++) {
        words_restore(r, jvalue_source(event_string(event, ids[i])));
    }
}

static void redact_payload(struct pieces *pieces, struct slice text, bool is_in_list) {
    struct redactor *r = pieces->redactor;
    struct event event;
    event_read(&event, text, SCAN_MAX_DEPTH);
    struct jvalue value = event.scan.value;
    enum event_type type = type_meant_by(&event);
    if (!r->has_seen_payload) {
        r->has_seen_payload = true;
        r->is_bare_a2ui = a2ui_begins_bare_stream(&event, text, true);
    }
    if (event.scan.status != SCAN_OK) {
        redact_broken(r, &event, text);
    } else if (value.kind == J_ARRAY && !is_in_list) {
        for (struct jwalk item = jwalk_items(value); jwalk_next(&item);) {
            redact_payload(pieces, jvalue_source(item.value), true);
        }
    } else if (type && (event.type || r->is_ag_ui)) {
        redact_event(pieces, &event, type);
    } else if (r->is_ag_ui && (r->is_bare_a2ui || envelope_read(value).operation_count)) {
        value_redact(r, PLACE_MESSAGE, NO_SLICE, value);
    } else if (r->is_ag_ui && value.kind == J_OBJECT) {
        described_redact(pieces, NULL, value, NULL);
    } else {
        value_blot(r, PLACE_WORDS, value);
    }
    restore_type(r, &event, type);
}

void payload_redact(struct pieces *pieces, struct slice text) {
    redact_payload(pieces, text, false);
}

/* Other APIs have members such as "name" and "id" too, in which they may hold anything. */
static bool is_run_input(struct jvalue value) {
    static const char *const names[] = {"threadId", "runId", "thread_id"};
    struct jvalue found[COUNT_OF(names)];
    jvalue_pick(value, COUNT_OF(names), names, found);
    return jvalue_exists(found[0]) || jvalue_exists(found[1]) || jvalue_exists(found[2]);
}

static bool has_client_message(struct jvalue body) {
    struct jvalue list = body.kind == J_ARRAY ? body : jvalue_get(body, "messages");
    bool has_one = is_client_message(body, true);
    for (struct jwalk item = jwalk_items(list); !has_one && jwalk_next(&item);) {
        has_one = is_client_message(item.value, true);
    }
    return has_one;
}

static void redact_input(struct pieces *pieces, struct jvalue input) {
    if (is_run_input(input)) {
        described_redact(pieces, request_schema, input, NULL);
    } else if (has_client_message(input)) {
        value_redact(pieces->redactor, PLACE_MESSAGE, NO_SLICE, input);
    } else {
        words_veil(pieces->redactor, input);
    }
}

void request_redact(struct pieces *pieces, struct slice text) {
    struct redactor *r = pieces->redactor;
    struct scan_result scan = scan_json(text, SCAN_MAX_DEPTH);
    struct jvalue method = jvalue_get(scan.value, "method");
    struct jvalue body = jvalue_if(jvalue_get(scan.value, "body"), J_OBJECT);
    if (scan.status != SCAN_OK) {
        words_veil_broken_bytes(r, text, scan.error_offset);
    } else if (slice_starts_with(JVALUE_PREFIX(method), SLICE("agent/")) && is_label(method) &&
               jvalue_exists(body)) {
        /* CopilotKit's single route wraps the input. */
        described_redact(pieces, NULL, scan.value, body.start);
        words_restore(r, jvalue_source(method));
        redact_input(pieces, body);
    } else {
        redact_input(pieces, scan.value);
    }
}
