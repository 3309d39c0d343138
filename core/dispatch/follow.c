/* The last two steps of an event: the conversation, and the symptoms that it shows. */
#include "core/dispatch/dispatch.h"

void follow_request(struct groups *groups, struct jvalue messages, struct jvalue state,
                    struct jvalue resume) {
    if (conversation_goes_on(&groups->conversation)) {
        conversation_read_request(&groups->conversation, messages, state);
    }
    symptoms_on_request(&groups->symptoms, messages, state, resume);
}

void follow_start(struct groups *groups, struct item *item, const struct event *event) {
    struct conversation *conversation = &groups->conversation;
    enum id_space kind = item->entry.space;
    if (kind == SPACE_SPAN || !conversation_goes_on(conversation)) {
        return;
    }
    /* A retired event has no id but the one that the rules made up. */
    struct slice id = event->type == EVENT_THINKING_TEXT_MESSAGE_START
                          ? NO_SLICE
                          : text_of(groups->ctx, event_field(event, item_kinds[kind].id_field));
    item->in_chat = chat_id_get(&conversation->chat, id.data ? id : item->entry.key);
    if (item->in_chat && kind == SPACE_CALL) {
        conversation_start_call(conversation, item->in_chat, event);
        symptoms_on_call(&groups->symptoms, item->in_chat);
    } else if (item->in_chat) {
        conversation_start_text(conversation, item->in_chat, event, kind == SPACE_REASONING);
    }
}

void follow_content(struct groups *groups, const struct item *item, const struct event *event) {
    struct conversation *conversation = &groups->conversation;
    if (!item->in_chat || !conversation_goes_on(conversation)) {
        return;
    }
    if (item->entry.space == SPACE_CALL) {
        conversation_add_arguments(conversation, item->in_chat, event);
        return;
    }
    struct jvalue string = event_string(event, FIELD_DELTA);
    struct slice delta = string.plain ? jvalue_inside(string) : text_of(groups->ctx, string);
    text_watch_on_delta(&groups->symptoms.text, item->in_chat, delta);
    conversation_add_text(conversation, item->in_chat, event, delta);
}

void follow_end(struct groups *groups, const struct item *item, const struct event *event) {
    if (item->in_chat && conversation_goes_on(&groups->conversation)) {
        conversation_apply(&groups->conversation, item->in_chat, event);
    }
}

static void follow_snapshot(struct groups *groups, const struct event *event) {
    struct merge merge;
    if (chat_merge(&groups->conversation.chat, event, &merge)) {
        symptoms_on_merge(&groups->symptoms, &merge);
    }
    merge_fini(&groups->conversation.chat, &merge);
}

void follow_event(struct groups *groups, const struct event *event) {
    struct conversation *conversation = &groups->conversation;
    if (!conversation_goes_on(conversation)) {
        /* The symptoms of state need no messages. */
    } else if (event->type == EVENT_MESSAGES_SNAPSHOT) {
        follow_snapshot(groups, event);
    } else if (event->type == EVENT_TOOL_CALL_RESULT) {
        symptoms_on_result(&groups->symptoms, conversation_add_result(conversation, event), event);
    } else {
        conversation_apply(conversation, NULL, event);
    }
    symptoms_on_event(&groups->symptoms, event);
}
