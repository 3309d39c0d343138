#include "core/rules/messages.h"

static const char *const kind_nouns[] = {
    [MESSAGE_TEXT] = "a text message",
    [MESSAGE_REASONING] = "a reasoning message",
    [MESSAGE_ACTIVITY] = "an activity",
    [MESSAGE_RESULT] = "a tool result",
};

void message_use(struct context *ctx, struct message *message, enum message_kind kind,
                 fingerprint answers) {
    message->can_be_parent |= kind == MESSAGE_TEXT || kind == MESSAGE_RESULT;
    if (message->kind == MESSAGE_UNSEEN) {
        message->kind = kind;
        message->answers = answers;
        message->first_used_at = ctx->place.index;
        return;
    }
    bool answers_another = answers && message->answers && answers != message->answers;
    if ((kind != message->kind || answers_another) && !message->sharing_reported) {
        message->sharing_reported = true;
        report(ctx, CHECK_MESSAGE_ID_SHARED, related_to(message->first_used_at, here("/messageId")),
               "messageId %s belongs to %s and is now used for %s, so clients merge or drop one; "
               "give each message its own id",
               show(message->entry.key).text, kind_nouns[message->kind],
               kind == message->kind ? "another call's result" : kind_nouns[kind]);
    }
}

/* Returns where the value is kept, or NULL if the entity is unknown. */
static fingerprint *find_call_entity(struct ids *ids, struct jvalue id, const struct owner *tag) {
    struct item *call = item_find(ids, SPACE_CALL, id);
    if (!call) {
        return NULL;
    }
    judge_claim(ids->ctx, CHECK_OWNER_MISMATCH_OTHER, call->claim, tag, "tool call", &call->entry);
    return &call->encrypted;
}

static fingerprint *find_message_entity(struct ids *ids, struct jvalue id,
                                        const struct owner *tag) {
    struct message *message = ids_find(ids, SPACE_MESSAGE, id);
    if (!message) {
        return NULL;
    }
    const struct claim *claim = message->text_claim.run == ids->ctx->run_serial
                                    ? &message->text_claim
                                    : &message->reasoning_claim;
    judge_claim(ids->ctx, CHECK_OWNER_MISMATCH_OTHER, claim, tag, "message", &message->entry);
    bool can_hold_it = message->kind == MESSAGE_UNSEEN ? message->can_be_parent
                                                       : message->kind != MESSAGE_ACTIVITY;
    return can_hold_it ? &message->encrypted : NULL;
}

void on_encrypted_value(struct ids *ids, const struct event *event, struct owner *tag) {
    struct jvalue id = event_string(event, FIELD_ENTITY_ID);
    bool is_for_call = jvalue_is(event_field(event, FIELD_SUBTYPE), "tool-call");
    if (!jvalue_exists(id) ||
        (!is_for_call && !jvalue_is(event_field(event, FIELD_SUBTYPE), "message"))) {
        return;
    }
    fingerprint *kept =
        is_for_call ? find_call_entity(ids, id, tag) : find_message_entity(ids, id, tag);
    if (kept) {
        *kept = fingerprint_of(ids->ctx, event_field(event, FIELD_ENCRYPTED_VALUE));
        ids->has_encrypted_value = true;
    } else if (request_informs(ids->ctx)) {
        report(ids->ctx, CHECK_ENCRYPTED_ENTITY_UNKNOWN, resting_on_request(here("/entityId")),
               "no %s has the id %s, so the encrypted value is lost; send it after its entity, "
               "under that one's id",
               is_for_call ? "tool call" : "message", jvalue_show(id).text);
    }
}
