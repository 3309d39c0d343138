#include "core/rules/activities.h"

#include "core/rules/patches.h"

#include <stdlib.h>

struct activity {
    LIST_ENTRY(activity) link;
    struct message *message;
    struct document content;
    int64_t set_at;
};

enum { ACTIVITY_BYTES = sizeof(struct activity) + BLOCK_OVERHEAD_BYTES };

void activities_clear(struct activities *activities) {
    for (struct activity *next, *at = LIST_FIRST(&activities->all); at; at = next) {
        next = LIST_NEXT(at, link);
        at->message->activity = NULL;
        document_forget(&at->content);
        free(at);
        ids_refund(activities->ids, ACTIVITY_BYTES);
    }
    LIST_INIT(&activities->all);
    a2ui_on_activities_cleared(activities->a2ui);
}

static void note_limit(struct activities *activities, enum tree_status status) {
    skip_rule_for_tree(activities->ctx, status, RULE_AGUI1302);
    activities->limit_met = activities->limit_met == TREE_OK ? status : activities->limit_met;
}

void activity_set(struct activities *activities, struct message *message, struct jvalue content) {
    if (!message->activity) {
        if (!ids_charge(activities->ids, ACTIVITY_BYTES)) {
            return;
        }
        message->activity = calloc(1, sizeof *message->activity);
        if (!message->activity) {
            skip_from_here(activities->ctx, SKIP_NO_MEMORY, NEED_IDS);
            return;
        }
        message->activity->message = message;
        LIST_INSERT_HEAD(&activities->all, message->activity, link);
    }
    struct activity *activity = message->activity;
    activity->set_at = (int64_t)activities->ctx->summary.events;
    if (content.kind == J_OBJECT) {
        note_limit(activities, document_set(&activity->content, &activities->ctx->trees, content));
    } else {
        document_forget(&activity->content);
    }
}

static void judge_owner(struct context *ctx, struct message *message, enum check check,
                        const struct owner *tag) {
    if (message->owner_reported_in != ctx->run_serial &&
        judge_claim(ctx, check, &message->activity_claim, tag, "activity", &message->entry) &&
        check != CHECK_OWNER_MISMATCH_KEPT_ACTIVITY) {
        message->owner_reported_in = ctx->run_serial;
    }
}

void on_activity_snapshot(struct activities *activities, const struct event *event,
                          struct owner *tag) {
    struct message *message = message_get(activities->ids, event_field(event, FIELD_MESSAGE_ID));
    if (!message) {
        return;
    }
    bool replaces = !jvalue_is_false(event_field(event, FIELD_REPLACE));
    if (replaces) {
        claim_set(activities->ctx, &message->activity_claim, tag);
    } else {
        judge_owner(activities->ctx, message, CHECK_OWNER_MISMATCH_KEPT_ACTIVITY, tag);
        claim_set_if_free(activities->ctx, &message->activity_claim, tag);
    }
    message_use(activities->ctx, message, MESSAGE_ACTIVITY, 0);
    if (replaces || !message->activity) {
        activity_set(activities, message, event_field(event, FIELD_CONTENT));
        a2ui_on_activity_snapshot(activities->a2ui, event);
    }
}

/* Requests carry no activities, so an earlier exchange may have made this one. */
static void judge_missing_activity(struct activities *activities, struct message *message) {
    bool is_certain = message->kind != MESSAGE_UNSEEN || activities->thread_is_new;
    if (!message->activity_reported && !activities->ctx->payload_lost_at) {
        report(activities->ctx, is_certain ? CHECK_ACTIVITY_UNKNOWN : CHECK_ACTIVITY_UNSEEN,
               resting_on_request(here("/messageId")),
               "the delta is for %s, which no snapshot%s made an activity; send an "
               "ACTIVITY_SNAPSHOT with that messageId first",
               show(message->entry.key).text, is_certain ? "" : " in this stream");
    }
    message->activity_reported = true;
}

void on_activity_delta(struct activities *activities, const struct event *event,
                       struct owner *tag) {
    struct message *message = message_get(activities->ids, event_field(event, FIELD_MESSAGE_ID));
    if (!message) {
        return;
    }
    judge_owner(activities->ctx, message, CHECK_OWNER_MISMATCH_OTHER, tag);
    if (!message->activity) {
        judge_missing_activity(activities, message);
        a2ui_on_activity_delta(activities->a2ui, event, NULL, activities->limit_met);
        return;
    }
    struct document *content = &message->activity->content;
    struct patch patch;
    patch_read(&patch, event_field(event, FIELD_PATCH));
    if (patch.steps.kind != J_ARRAY || patch_find_flaws(&patch).cause ||
        activities->ctx->payload_lost_at > message->activity->set_at) {
        document_forget(content);
    }
    if (document_is_known(content)) {
        note_limit(activities, judge_patch(activities->ctx, content, event, &patch, here(NULL)));
    }
    if (document_is_known(content) && !tree_is_object(&content->tree, content->root)) {
        report(activities->ctx, CHECK_ACTIVITY_PATCH_DOES_NOT_APPLY, here("/patch"),
               "the patch leaves the content of activity %s something other than an object; keep "
               "it one",
               show(message->entry.key).text);
        document_forget(content);
    }
    a2ui_on_activity_delta(activities->a2ui, event, content, activities->limit_met);
}
