#include "core/rules/owners.h"

struct shown owner_show(const struct owner *owner) {
    return owner ? show(owner->entry.key) : (struct shown){"the parent agent"};
}

void claim_set(const struct context *ctx, struct claim *claim, struct owner *owner) {
    *claim = (struct claim){owner, ctx->run_serial};
}

void claim_set_if_free(const struct context *ctx, struct claim *claim, struct owner *owner) {
    if (claim->run != ctx->run_serial) {
        claim_set(ctx, claim, owner);
    }
}

bool judge_claim(struct context *ctx, enum check check, const struct claim *claim,
                 const struct owner *tag, const char *noun, const struct entry *id) {
    bool contradicts = tag && claim->run == ctx->run_serial && claim->owner != tag;
    if (contradicts) {
        report(ctx, check, here("/subagentRunId"),
               "%s %s belongs to %s, but this event is tagged %s; keep the tag that opened it",
               noun, show(id->key).text, owner_show(claim->owner).text, owner_show(tag).text);
    }
    return contradicts;
}

static void judge_parent(struct subagents *subagents, const struct event *event,
                         const struct owner *subagent) {
    const struct owner *parent =
        owner_get(subagents->ids, event_field(event, FIELD_PARENT_SUBAGENT_RUN_ID));
    if (parent && parent->state == SUBAGENT_UNANNOUNCED &&
        (parent != subagent || !is_0x(subagents->ctx))) {
        report(subagents->ctx, CHECK_SUBAGENT_PARENT_UNKNOWN, here("/parentSubagentRunId"),
               "subagent %s names the parent %s, which this run has not started; start that first, "
               "or leave the field out under the main agent",
               owner_show(subagent).text, owner_show(parent).text);
    }
}

void on_subagent_started(struct subagents *subagents, const struct event *event,
                         struct owner *subagent) {
    if (!subagent) {
        return;
    }
    struct site site = related_to(subagent->changed_at, here("/subagentRunId"));
    if (subagent->state == SUBAGENT_ACTIVE || subagent->state == SUBAGENT_ENDED) {
        report(subagents->ctx, CHECK_SUBAGENT_STARTED_TWICE, site,
               "subagent %s %s; give each invocation its own subagentRunId",
               owner_show(subagent).text,
               subagent->state == SUBAGENT_ACTIVE ? "is already active" : "has ended in this run");
        subagent->spare_ends += !is_0x(subagents->ctx);
        return;
    }
    if (subagent->state == SUBAGENT_SUSPENDED) {
        report(subagents->ctx, CHECK_SUBAGENT_RESUMED_IN_RUN, site,
               "subagent %s was suspended in this run; continue it in a later run",
               owner_show(subagent).text);
    }
    judge_parent(subagents, event, subagent);
    if (subagent->state == SUBAGENT_UNANNOUNCED && subagent->first_tagged_at != NO_EVENT) {
        report(subagents->ctx, CHECK_SUBAGENT_ANNOUNCED_LATE,
               related_to(subagent->first_tagged_at, site),
               "subagent %s has already tagged events; send SUBAGENT_STARTED before them",
               owner_show(subagent).text);
    }
    subagent->state = SUBAGENT_ACTIVE;
    subagent->changed_at = subagents->ctx->place.index;
    TAILQ_INSERT_TAIL(&subagents->active, subagent, link);
}

void on_subagent_ended(struct subagents *subagents, const struct event *event,
                       struct owner *subagent) {
    if (!subagent) {
        return;
    }
    bool failed = event->type == EVENT_SUBAGENT_ERROR;
    if (subagent->state == SUBAGENT_ACTIVE) {
        struct jvalue outcome = jvalue_get(event_field(event, FIELD_OUTCOME), "type");
        subagent->state =
            !failed && jvalue_is(outcome, "suspended") ? SUBAGENT_SUSPENDED : SUBAGENT_ENDED;
        subagent->changed_at = subagents->ctx->place.index;
        TAILQ_REMOVE(&subagents->active, subagent, link);
    } else if (subagent->spare_ends) {
        subagent->spare_ends--;
    } else {
        report(subagents->ctx,
               failed ? CHECK_SUBAGENT_ERROR_NOT_ACTIVE : CHECK_SUBAGENT_FINISHED_NOT_ACTIVE,
               here("/subagentRunId"), "%s for subagent %s, which %s", subagents->ctx->place.type,
               owner_show(subagent).text,
               subagent->state == SUBAGENT_UNANNOUNCED
                   ? "this run has not started; send SUBAGENT_STARTED first"
                   : "has already ended; end each subagent once");
    }
}

void judge_active_subagents(struct subagents *subagents) {
    for (const struct owner *subagent = TAILQ_FIRST(&subagents->active); subagent;
         subagent = TAILQ_NEXT(subagent, link)) {
        report(subagents->ctx, CHECK_SUBAGENT_LEFT_ACTIVE,
               left_open_since(subagents->ctx, subagent->changed_at),
               "the run finishes with subagent %s still active; send SUBAGENT_FINISHED or "
               "SUBAGENT_ERROR first",
               owner_show(subagent).text);
    }
}
