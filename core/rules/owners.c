#include "core/rules/rules.h"

struct owner *owner_get(agui_validator *v, struct jvalue id) {
    struct owner *owner = ids_get(v, SPACE_OWNER, id, sizeof *owner, NULL);
    if (owner && owner->run != v->run.serial) {
        owner->run = v->run.serial;
        owner->lane.owner = owner;
        owner->state = SUBAGENT_UNANNOUNCED;
        owner->first_tagged_at = NO_EVENT;
        owner->spare_ends = 0;
    }
    return owner;
}

struct shown owner_show(const struct owner *owner) {
    return owner ? show(owner->entry.key) : (struct shown){"the parent agent"};
}

void claim_set(const agui_validator *v, struct claim *claim, struct owner *owner) {
    *claim = (struct claim){owner, v->run.serial};
}

void claim_set_if_free(const agui_validator *v, struct claim *claim, struct owner *owner) {
    if (claim->run != v->run.serial) {
        claim_set(v, claim, owner);
    }
}

bool judge_claim(agui_validator *v, enum check check, const struct claim *claim,
                 const struct owner *tag, const char *noun, const struct entry *id) {
    bool contradicts = tag && claim->run == v->run.serial && claim->owner != tag;
    if (contradicts) {
        report(v, check, here(v, "/subagentRunId"),
               "%s %s belongs to %s, but this event is tagged %s; keep the tag that opened it",
               noun, show(id->key).text, owner_show(claim->owner).text, owner_show(tag).text);
    }
    return contradicts;
}

static void judge_parent(agui_validator *v, const struct event *event,
                         const struct owner *subagent) {
    const struct owner *parent = owner_get(v, event_field(event, FIELD_PARENT_SUBAGENT_RUN_ID));
    if (parent && parent->state == SUBAGENT_UNANNOUNCED) {
        report(v, CHECK_SUBAGENT_PARENT_UNKNOWN, here(v, "/parentSubagentRunId"),
               "subagent %s names the parent %s, which this run has not started; start that first, "
               "or leave the field out under the main agent",
               owner_show(subagent).text, owner_show(parent).text);
    }
}

void on_subagent_started(agui_validator *v, const struct event *event, struct owner *subagent) {
    if (!subagent) {
        return;
    }
    struct site site = related_to(subagent->changed_at, here(v, "/subagentRunId"));
    if (subagent->state == SUBAGENT_ACTIVE || subagent->state == SUBAGENT_ENDED) {
        report(v, CHECK_SUBAGENT_STARTED_TWICE, site,
               "subagent %s %s; give each invocation its own subagentRunId",
               owner_show(subagent).text,
               subagent->state == SUBAGENT_ACTIVE ? "is already active" : "has ended in this run");
        subagent->spare_ends++;
        return;
    }
    if (subagent->state == SUBAGENT_SUSPENDED) {
        report(v, CHECK_SUBAGENT_RESUMED_IN_RUN, site,
               "subagent %s was suspended in this run; continue it in a later run",
               owner_show(subagent).text);
    }
    judge_parent(v, event, subagent);
    if (subagent->state == SUBAGENT_UNANNOUNCED && subagent->first_tagged_at != NO_EVENT) {
        report(v, CHECK_SUBAGENT_ANNOUNCED_LATE, related_to(subagent->first_tagged_at, site),
               "subagent %s has already tagged events; send SUBAGENT_STARTED before them",
               owner_show(subagent).text);
    }
    subagent->state = SUBAGENT_ACTIVE;
    subagent->changed_at = v->place.index;
    TAILQ_INSERT_TAIL(&v->open.subagents, subagent, link);
}

void on_subagent_ended(agui_validator *v, const struct event *event, struct owner *subagent) {
    if (!subagent) {
        return;
    }
    bool failed = event->type == EVENT_SUBAGENT_ERROR;
    if (subagent->state == SUBAGENT_ACTIVE) {
        struct jvalue outcome = jvalue_get(event_field(event, FIELD_OUTCOME), "type");
        subagent->state =
            !failed && jvalue_is(outcome, "suspended") ? SUBAGENT_SUSPENDED : SUBAGENT_ENDED;
        subagent->changed_at = v->place.index;
        TAILQ_REMOVE(&v->open.subagents, subagent, link);
    } else if (subagent->spare_ends) {
        subagent->spare_ends--;
    } else {
        report(v, failed ? CHECK_SUBAGENT_ERROR_NOT_ACTIVE : CHECK_SUBAGENT_FINISHED_NOT_ACTIVE,
               here(v, "/subagentRunId"), "%s for subagent %s, which %s", v->place.type,
               owner_show(subagent).text,
               subagent->state == SUBAGENT_UNANNOUNCED
                   ? "this run has not started; send SUBAGENT_STARTED first"
                   : "has already ended; end each subagent once");
    }
}

void judge_active_subagents(agui_validator *v) {
    for (const struct owner *subagent = TAILQ_FIRST(&v->open.subagents); subagent;
         subagent = TAILQ_NEXT(subagent, link)) {
        report(v, CHECK_SUBAGENT_LEFT_ACTIVE,
               untyped(related_to(subagent->changed_at, here(v, NULL))),
               "the run finishes with subagent %s still active; send SUBAGENT_FINISHED or "
               "SUBAGENT_ERROR first",
               owner_show(subagent).text);
    }
}
