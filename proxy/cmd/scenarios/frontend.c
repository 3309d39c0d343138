#include "proxy/cmd/scenarios/frontend.h"

#include "core/host/uuid.h"
#include "core/json/build.h"
#include "core/json/scan.h"
#include "proxy/system/host.h"

enum { WHOLE = JSON_COMPACT | JSON_ENCODE_ANY, CONTENTS = JSON_COMPACT | JSON_EMBED };

#define DEFAULT_TOOL_RESULT "done"
/* No real action is to follow from a check. */
#define REFUSAL "{\"approved\":false}"

static struct buffer *next_item(struct buffer *list) {
    buffer_append(list, list->size ? SLICE(",") : NO_SLICE);
    return list;
}

/* ---- The first request ---------------------------------------------------------------------- */

/* The scenario's tools and context are added to the example's, and its objects merged into them. */
static json_t *merge_input(json_t *example, json_t *own) {
    json_t *input = json_pack("{ss s[] s[] s{} s{}}", "protocolVersion", "1.0", "tools", "context",
                              "forwardedProps", "state");
    bool is_whole = input && (!example || json_object_update(input, example) == 0);
    json_object_del(input, "messages");
    json_object_del(input, "resume");
    json_object_del(input, "runId");
    json_object_del(input, "parentRunId");
    const char *name;
    json_t *value;
    json_object_foreach(own, name, value) {
        json_t *base = json_object_get(input, name);
        is_whole &= json_array_extend(base, value) == 0 || json_object_update(base, value) == 0 ||
                    json_object_set(input, name, value) == 0;
    }
    return object_with(input, "threadId",
                       is_whole ? json_string(uuid_random(&SYSTEM_HOST).text) : NULL);
}

/* By name. Of two with one name, the later counts. */
static json_t *index_tools(json_t *tools) {
    json_t *index = json_object();
    for (size_t i = 0; i < json_array_size(tools); i++) {
        json_t *tool = json_array_get(tools, i);
        const char *name = json_string_value(json_object_get(tool, "name"));
        index = object_with(index, name ? name : "", json_incref(tool));
    }
    return index;
}

static json_t *list_tools(json_t *index) {
    json_t *list = json_array();
    const char *name;
    json_t *tool;
    json_object_foreach(index, name, tool) {
        list = array_with(list, json_incref(tool));
    }
    return list;
}

/* Moves a member of the input to where it can change. */
static void take_out(json_t *input, const char *name, struct buffer *out, size_t flags) {
    json_t *value = json_object_get(input, name);
    if (value) {
        append_json(out, json_incref(value), flags);
        json_object_del(input, name);
    }
}

void frontend_init(struct frontend *frontend, const struct scenario *scenario, json_t *example) {
    struct buffer empty = buffer_with_limit(SIZE_MAX);
    *frontend = (struct frontend){
        .scenario = scenario, .messages = empty, .resume = empty, .state = empty, .answer = empty};
    json_t *copy = json_deep_copy(example);
    json_t *body = json_object_get(copy, "body");
    bool is_wrapped = json_is_object(body) && json_is_string(json_object_get(copy, "method"));
    if (copy || !example) {
        frontend->input = merge_input(is_wrapped ? body : copy, scenario->input);
    }
    if (is_wrapped) {
        json_object_del(copy, "body");
        frontend->envelope = json_incref(copy);
    }
    json_decref(copy);
    frontend->tools = index_tools(json_object_get(frontend->input, "tools"));
    frontend->input = object_with(frontend->input, "tools", list_tools(frontend->tools));
    take_out(frontend->input, "messages", &frontend->messages, CONTENTS);
    take_out(frontend->input, "state", &frontend->state, WHOLE);
}

void frontend_fini(struct frontend *frontend) {
    json_decref(frontend->envelope);
    json_decref(frontend->input);
    json_decref(frontend->tools);
    buffer_fini(&frontend->messages);
    buffer_fini(&frontend->resume);
    buffer_fini(&frontend->state);
    buffer_fini(&frontend->answer);
}

/* ---- Each request --------------------------------------------------------------------------- */

void frontend_begin_turn(struct frontend *frontend, const struct turn *turn) {
    json_t *message = json_pack("{ss ss sO}", "id", uuid_random(&SYSTEM_HOST).text, "role", "user",
                                "content", turn->content);
    append_json(next_item(&frontend->messages), message, WHOLE);
    frontend->deeds = (struct deeds){0};
    frontend->leaves_at = turn->leaves_at;
}

static void write_part(struct buffer *out, const char *before, const struct buffer *part,
                       const char *after) {
    buffer_append(out, slice_of(before));
    buffer_append(out, buffer_slice(part));
    buffer_append(out, slice_of(after));
    out->status = out->status ? out->status : part->status;
}

bool frontend_write_request(struct frontend *frontend, struct buffer *out) {
    buffer_clear(out);
    if (frontend->envelope) {
        buffer_append(out, SLICE("{"));
        append_json(out, json_incref(frontend->envelope), CONTENTS);
        buffer_append(out, SLICE(",\"body\":"));
    }
    buffer_append(out, SLICE("{"));
    append_json(out,
                object_with(json_incref(frontend->input), "runId",
                            json_string(uuid_random(&SYSTEM_HOST).text)),
                CONTENTS);
    if (!slice_is(buffer_slice(&frontend->state), "null")) {
        write_part(out, ",\"state\":", &frontend->state, "");
    }
    write_part(out, ",\"messages\":[", &frontend->messages, "]");
    if (frontend->resume.size || frontend->resume.status) {
        write_part(out, ",\"resume\":[", &frontend->resume, "]");
    }
    buffer_append(out, frontend->envelope ? SLICE("}}") : SLICE("}"));
    buffer_clear(&frontend->resume);
    frontend->should_leave = false;
    return frontend->tools && out->status == BUFFER_OK;
}

/* ---- The response --------------------------------------------------------------------------- */

static bool takes_refusal(struct jvalue schema) {
    bool takes = !jvalue_exists(schema) ||
                 jvalue_exists(jvalue_get(jvalue_get(schema, "properties"), "approved"));
    for (struct jwalk name = jwalk_items(jvalue_get(schema, "required")); jwalk_next(&name);) {
        takes &= jvalue_is(name.value, "approved");
    }
    return takes;
}

static void answer_interrupt(struct frontend *frontend, struct jvalue interrupt) {
    json_t *payload = frontend->scenario->resume_payload;
    struct buffer *out = next_item(&frontend->resume);
    buffer_append(out, SLICE("{\"interruptId\":"));
    buffer_append(out, jvalue_source(jvalue_get(interrupt, "id")));
    if (payload) {
        buffer_append(out, SLICE(",\"status\":\"resolved\",\"payload\":"));
        append_json(out, json_incref(payload), WHOLE);
    } else if (takes_refusal(jvalue_if(jvalue_get(interrupt, "responseSchema"), J_OBJECT))) {
        buffer_append(out, SLICE(",\"status\":\"resolved\",\"payload\":" REFUSAL));
    } else {
        buffer_append(out, SLICE(",\"status\":\"cancelled\""));
    }
    buffer_append(out, SLICE("}"));
    frontend->deeds.interrupts++;
}

static void answer_interrupts(struct frontend *frontend, struct jvalue outcome) {
    if (!jvalue_is(jvalue_get(outcome, "type"), "interrupt")) {
        return;
    }
    for (struct jwalk each = jwalk_items(jvalue_get(outcome, "interrupts")); jwalk_next(&each);) {
        if (jvalue_get(each.value, "id").kind == J_STRING) {
            answer_interrupt(frontend, each.value);
        }
    }
}

static enum streamed streamed_by(struct slice type) {
    if (slice_is(type, "TEXT_MESSAGE_CONTENT") || slice_is(type, "TEXT_MESSAGE_CHUNK")) {
        return STREAMED_TEXT;
    }
    return slice_is(type, "TOOL_CALL_ARGS") || slice_is(type, "TOOL_CALL_CHUNK")
               ? STREAMED_ARGUMENTS
               : STREAMED_NOTHING;
}

void frontend_see_event(struct frontend *frontend, const char *type, struct slice json) {
    if (frontend->leaves_at && frontend->leaves_at == streamed_by(slice_of(type))) {
        frontend->should_leave = true;
    } else if (strncmp(type, "RUN_", strlen("RUN_")) == 0) {
        /* Only the last run of a response leaves interrupts open. */
        frontend->should_leave = false;
        buffer_clear(&frontend->resume);
        answer_interrupts(frontend, jvalue_get(scan_json(json, SCAN_MAX_DEPTH).value, "outcome"));
    }
}

/* One pass over the messages that the client holds. */
struct reading {
    struct frontend *frontend;
    json_t *answered; /* the ids of calls, as keys */
    struct buffer scratch;
    size_t agent_calls; /* since the last message of the user */
    size_t frontend_calls;
};

/* Returns whether the call had an answer before. */
static bool mark_answered(struct reading *reading, struct jvalue call_id) {
    struct slice id = jvalue_text(call_id, &reading->scratch);
    if (!id.data || json_object_getn(reading->answered, id.data, id.size)) {
        return true;
    }
    if (json_object_setn_new_nocheck(reading->answered, id.data, id.size, json_true()) != 0) {
        reading->frontend->messages.status = BUFFER_NO_MEMORY;
    }
    return false;
}

static void answer_call(struct frontend *frontend, struct jvalue call_id, json_t *result) {
    char *text = result && !json_is_string(result) ? json_dumps(result, WHOLE) : NULL;
    const char *content = text ? text : result ? json_string_value(result) : DEFAULT_TOOL_RESULT;
    struct buffer *out = next_item(&frontend->messages);
    buffer_append(out, SLICE("{\"toolCallId\":"));
    buffer_append(out, jvalue_source(call_id));
    append_json(next_item(out),
                json_pack("{ss ss ss}", "id", uuid_random(&SYSTEM_HOST).text, "role", "tool",
                          "content", content),
                CONTENTS);
    buffer_append(out, SLICE("}"));
    free(text);
}

static void read_call(struct reading *reading, struct jvalue call) {
    struct frontend *frontend = reading->frontend;
    struct jvalue id = jvalue_get(call, "id");
    struct slice name =
        jvalue_text(jvalue_get(jvalue_get(call, "function"), "name"), &reading->scratch);
    if (!json_object_getn(frontend->tools, name.data, name.size)) {
        reading->agent_calls++;
        return;
    }
    json_t *result = json_object_getn(frontend->scenario->tool_results, name.data, name.size);
    if (!mark_answered(reading, id)) {
        answer_call(frontend, id, result);
        reading->frontend_calls++;
    }
}

/* A result goes right after its call, as in CopilotKit. Models refuse it anywhere else. */
static void read_message(struct reading *reading, struct jvalue message) {
    struct jvalue role = jvalue_get(message, "role");
    struct jvalue content = jvalue_get(message, "content");
    if (!jvalue_is(role, "activity")) {
        buffer_append(next_item(&reading->frontend->messages), jvalue_source(message));
    }
    if (jvalue_is(role, "user")) {
        reading->agent_calls = 0;
        buffer_clear(&reading->frontend->answer);
    } else if (jvalue_is(role, "assistant") && content.kind == J_STRING) {
        jvalue_append_text(content, &reading->frontend->answer);
    }
    for (struct jwalk call = jwalk_items(jvalue_get(message, "toolCalls")); jwalk_next(&call);) {
        read_call(reading, call.value);
    }
}

void frontend_take_conversation(struct frontend *frontend, const char *json) {
    struct jvalue conversation = scan_json(slice_of(json), SCAN_MAX_DEPTH).value;
    struct jvalue messages = jvalue_get(conversation, "messages");
    struct reading reading = {frontend, json_object(), buffer_with_limit(SIZE_MAX), 0, 0};
    buffer_clear(&frontend->state);
    buffer_append(&frontend->state, jvalue_source(jvalue_get(conversation, "state")));
    buffer_clear(&frontend->messages);
    for (struct jwalk message = jwalk_items(messages); jwalk_next(&message);) {
        mark_answered(&reading, jvalue_get(message.value, "toolCallId"));
    }
    for (struct jwalk message = jwalk_items(messages); jwalk_next(&message);) {
        read_message(&reading, message.value);
    }
    struct deeds *deeds = &frontend->deeds;
    deeds->agent_calls = reading.agent_calls;
    if (reading.frontend_calls > deeds->frontend_calls) {
        deeds->frontend_calls = reading.frontend_calls;
    }
    frontend->owes_follow_up = reading.frontend_calls || frontend->resume.size;
    json_decref(reading.answered);
    buffer_fini(&reading.scratch);
}
