#include "core/a2ui/a2ui.h"
#include "core/rules/rules.h"

#include <stdlib.h>

enum { ACTIVITY_BYTES = sizeof(struct activity) + BLOCK_OVERHEAD_BYTES };

void activities_clear(agui_validator *v) {
    for (struct activity *next, *at = LIST_FIRST(&v->activities); at; at = next) {
        next = LIST_NEXT(at, link);
        at->message->activity = NULL;
        document_forget(&at->content);
        free(at);
        ids_refund(v, ACTIVITY_BYTES);
    }
    LIST_INIT(&v->activities);
}

void activity_set(agui_validator *v, struct message *message, struct jvalue content) {
    if (!message->activity) {
        if (!ids_charge(v, ACTIVITY_BYTES)) {
            return;
        }
        message->activity = calloc(1, sizeof *message->activity);
        if (!message->activity) {
            skip_id_rules(v, SKIP_NO_MEMORY);
            return;
        }
        message->activity->message = message;
        LIST_INSERT_HEAD(&v->activities, message->activity, link);
    }
    struct activity *activity = message->activity;
    activity->set_at = (int64_t)v->summary.events;
    if (content.kind == J_OBJECT) {
        skip_rule_for_tree(v, document_set(&activity->content, &v->trees, content), RULE_AGUI1302);
    } else {
        document_forget(&activity->content);
    }
}

static void judge_owner(agui_validator *v, struct message *message, enum check check,
                        const struct owner *tag) {
    if (message->owner_reported_in != v->run.serial &&
        judge_claim(v, check, &message->activity_claim, tag, "activity", &message->entry) &&
        check != CHECK_OWNER_MISMATCH_KEPT_ACTIVITY) {
        message->owner_reported_in = v->run.serial;
    }
}

void on_activity_snapshot(agui_validator *v, const struct event *event, struct owner *tag) {
    struct message *message = message_get(v, event_field(event, FIELD_MESSAGE_ID));
    if (!message) {
        return;
    }
    bool replaces = !jvalue_is_false(event_field(event, FIELD_REPLACE));
    if (replaces) {
        claim_set(v, &message->activity_claim, tag);
    } else {
        judge_owner(v, message, CHECK_OWNER_MISMATCH_KEPT_ACTIVITY, tag);
        claim_set_if_free(v, &message->activity_claim, tag);
    }
    message_use(v, message, MESSAGE_ACTIVITY, 0);
    if (replaces || !message->activity) {
        activity_set(v, message, event_field(event, FIELD_CONTENT));
        a2ui_on_activity_snapshot(v, event);
    }
}

/* Requests carry no activities, so an earlier exchange may have made this one. */
static void judge_missing_activity(agui_validator *v, struct message *message) {
    bool is_certain = message->kind != MESSAGE_UNSEEN ||
                      (v->request.informs && !v->request.has_assistant_message);
    if (!message->activity_reported && !v->stream.payload_lost_at) {
        report(v, is_certain ? CHECK_ACTIVITY_UNKNOWN : CHECK_ACTIVITY_UNSEEN,
               resting_on_request(here(v, "/messageId")),
               "the delta is for %s, which no snapshot%s made an activity; send an "
               "ACTIVITY_SNAPSHOT with that messageId first",
               show(message->entry.key).text, is_certain ? "" : " in this stream");
    }
    message->activity_reported = true;
}

void on_activity_delta(agui_validator *v, const struct event *event, struct owner *tag) {
    struct message *message = message_get(v, event_field(event, FIELD_MESSAGE_ID));
    if (!message) {
        return;
    }
    judge_owner(v, message, CHECK_OWNER_MISMATCH_OTHER, tag);
    if (!message->activity) {
        judge_missing_activity(v, message);
        a2ui_on_activity_delta(v, event, message);
        return;
    }
    struct document *content = &message->activity->content;
    struct jvalue steps = event_field(event, FIELD_PATCH);
    if (steps.kind != J_ARRAY || patch_find_flaws(steps).cause ||
        v->stream.payload_lost_at > message->activity->set_at) {
        document_forget(content);
    }
    if (document_is_known(content)) {
        judge_patch(v, content, event, FIELD_PATCH, CHECK_ACTIVITY_PATCH_DOES_NOT_APPLY,
                    here(v, NULL));
    }
    if (document_is_known(content) && !tree_is_object(&content->tree, content->root)) {
        report(v, CHECK_ACTIVITY_PATCH_DOES_NOT_APPLY, here(v, "/patch"),
               "the patch leaves the content of activity %s something other than an object; keep "
               "it one",
               show(message->entry.key).text);
        document_forget(content);
    }
    a2ui_on_activity_delta(v, event, message);
}
