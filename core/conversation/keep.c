#include "core/conversation/keep.h"

#include "core/conversation/client_patch.h"
#include "core/conversation/strip.h"
#include "core/json/scan.h"

#include <stdio.h>

static void note_finding(void *listener, const agui_finding *finding) {
    struct chat *chat = listener;
    remarks_add(chat, &chat->kept->remarks, finding);
}

void keep_begin(struct chat *chat) {
    chat->kept = chat_alloc(chat, sizeof *chat->kept);
    if (chat->kept) {
        remarks_init(&chat->kept->remarks);
        chat->ctx->findings.on_delivered = note_finding;
        chat->ctx->findings.listener = chat;
    }
}

void keep_fini(struct chat *chat) {
    chat->ctx->findings.on_delivered = NULL;
    kept_value_fini(&chat->kept->state);
    remarks_fini(chat, &chat->kept->remarks);
    chat_free(chat, chat->kept, sizeof *chat->kept);
    chat->kept = NULL;
}

void keep_state(struct chat *chat, struct jvalue state) {
    if (jvalue_exists(state)) {
        kept_value_set(chat, &chat->kept->state, jvalue_source(state));
    }
}

void keep_state_delta(struct chat *chat, struct jvalue steps) {
    struct kept_value *state = &chat->kept->state;
    if (!document_is_known(&state->document)) {
        kept_value_set(chat, state, SLICE("{}"));
    }
    struct tree *tree = kept_value_begin(chat, state);
    if (tree) {
        client_patch(chat, tree, &state->document.root, steps);
        kept_value_end(chat, state);
    }
}

/* Absent if the text is not all there. It lives as long as the text. */
static struct jvalue value_in(struct chat *chat, const struct buffer *text) {
    return chat_trusts(chat, text) ? scan_json(buffer_slice(text), SCAN_MAX_DEPTH).value
                                   : NO_JVALUE;
}

void keep_listed(struct chat *chat, struct chat_message *message, struct jvalue source,
                 bool is_from_agent) {
    struct buffer stripped = scratch_buffer(chat->ctx);
    if (is_from_agent) {
        strip_message(chat, source, &stripped);
        source = value_in(chat, &stripped);
    }
    if (jvalue_exists(source)) {
        message->words = words_read(chat, jvalue_source(source));
    }
    struct chat_call *call = STAILQ_FIRST(&message->calls);
    for (struct jwalk walk = jwalk_items(call ? jvalue_get(source, "toolCalls") : NO_JVALUE);
         call && jwalk_next(&walk);) {
        if (jvalue_get(walk.value, "id").kind == J_STRING) {
            call->words = words_read(chat, jvalue_source(walk.value));
            call = STAILQ_NEXT(call, link);
        }
    }
    buffer_fini(&stripped);
}

static struct member subagent_of(const struct event *event) {
    return (struct member){"subagentRunId", event_string(event, FIELD_SUBAGENT_RUN_ID)};
}

struct quoted {
    char text[TABLE_KEPT_KEY_BYTES + sizeof "\"\""];
};

/* For our own names, which need no escapes. */
static struct jvalue quote(struct slice name, struct quoted *storage) {
    int size = snprintf(storage->text, sizeof storage->text, "\"%.*s\"", (int)name.size, name.data);
    return (struct jvalue){storage->text, (uint32_t)size, J_STRING, true};
}

void keep_new_text(struct chat *chat, struct chat_message *message, const struct event *event) {
    struct quoted made_up_id;
    struct quoted role;
    struct jvalue id = event_string(event, FIELD_MESSAGE_ID);
    const struct member members[] = {
        {"id", jvalue_exists(id) ? id : quote(message->id->entry.key, &made_up_id)},
        {"role", quote(slice_of(role_names[message->role]), &role)},
        {"name", message->role == ROLE_REASONING ? NO_JVALUE : event_string(event, FIELD_NAME)},
        subagent_of(event),
    };
    message->words = words_new(chat, members, COUNT_OF(members));
    if (message->words) {
        message->words->has_text = true;
    }
}

void keep_new_holder(struct chat *chat, struct chat_message *holder, enum field id,
                     const struct event *event) {
    /* The client tags it only if no earlier message has its id. */
    const struct member members[] = {
        {"id", event_string(event, id)}, {"role", JSON_STRING("assistant")}, subagent_of(event)};
    holder->words = words_new(chat, members, COUNT_OF(members) - (holder->id->message != holder));
}

/* {"name": ...}, in `text`. */
static struct jvalue function_of(struct chat *chat, const struct event *event,
                                 struct buffer *text) {
    struct jwriter json = {.out = text};
    jwrite_open(&json, '{');
    jwrite_member(&json, "name", event_string(event, FIELD_TOOL_CALL_NAME));
    jwrite_close(&json, '}');
    return value_in(chat, text);
}

void keep_new_call(struct chat *chat, struct chat_call *call, const struct event *event) {
    struct buffer text = scratch_buffer(chat->ctx);
    const struct member members[] = {{"id", event_string(event, FIELD_TOOL_CALL_ID)},
                                     {"type", JSON_STRING("function")},
                                     {"function", function_of(chat, event, &text)}};
    call->words = words_new(chat, members, COUNT_OF(members));
    if (call->words) {
        call->words->has_text = true;
    }
    buffer_fini(&text);
}

void keep_tool_name(struct chat *chat, struct chat_call *call, const struct event *event) {
    struct buffer text = scratch_buffer(chat->ctx);
    words_merge(chat, call->words, "function", function_of(chat, event, &text));
    buffer_fini(&text);
}

/* The client puts a new object in the list, so other places that had the old one keep it. */
static void set_members(struct chat *chat, struct chat_message *message,
                        const struct member members[], size_t count) {
    struct words *old = message->words;
    message->words = old ? words_unshared(chat, old) : words_new(chat, members, count);
    for (size_t i = 0; old && i < count; i++) {
        words_set(chat, message->words, members[i].name, members[i].value);
    }
    if (message->words != old) {
        words_release(chat, old);
    }
}

void keep_result(struct chat *chat, struct chat_message *result, const struct event *event) {
    struct buffer content = scratch_buffer(chat->ctx);
    strip_result_content(chat, event_field(event, FIELD_CONTENT), &content);
    const struct member members[] = {{"id", event_string(event, FIELD_MESSAGE_ID)},
                                     {"role", JSON_STRING("tool")},
                                     {"toolCallId", event_string(event, FIELD_TOOL_CALL_ID)},
                                     {"content", value_in(chat, &content)},
                                     subagent_of(event)};
    set_members(chat, result, members, COUNT_OF(members));
    buffer_fini(&content);
}

void keep_activity(struct chat *chat, struct chat_message *activity, const struct event *event) {
    const struct member members[] = {{"id", event_string(event, FIELD_MESSAGE_ID)},
                                     {"role", JSON_STRING("activity")},
                                     {"activityType", event_string(event, FIELD_ACTIVITY_TYPE)},
                                     {"content", event_field(event, FIELD_CONTENT)},
                                     subagent_of(event)};
    set_members(chat, activity, members, COUNT_OF(members));
}

bool keep_activity_delta(struct chat *chat, struct chat_message *activity,
                         const struct event *event) {
    struct words *old = activity->words;
    struct words *patched = words_unshared(chat, old);
    bool applies = words_patch_content(chat, patched, event_field(event, FIELD_PATCH));
    if (applies) {
        words_set(chat, patched, "activityType", event_string(event, FIELD_ACTIVITY_TYPE));
        activity->words = patched;
    }
    if (patched != old) {
        words_release(chat, applies ? old : patched);
    }
    return applies;
}

void keep_encrypted_value(struct chat *chat, const struct chat_id *id, const struct event *event) {
    struct words *words = jvalue_is(event_field(event, FIELD_SUBTYPE), "tool-call")
                              ? words_of_call(id)
                              : words_of_text(id);
    words_set(chat, words, "encryptedValue", event_string(event, FIELD_ENCRYPTED_VALUE));
    keep_mention(chat, id, NULL, event);
}

void keep_mention(struct chat *chat, const struct chat_id *id, struct words *words,
                  const struct event *event) {
    remarks_add_subject(chat, &chat->kept->remarks, WHOLE_EVENT, id);
    words_merge(chat, words, "metadata", event_field(event, FIELD_METADATA));
}
