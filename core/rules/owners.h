/* Subagents, and which of them a message or call belongs to. */
#pragma once

#include "core/rules/entities.h"

struct subagents {
    struct context *ctx;
    struct ids *ids;
    TAILQ_HEAD(, owner) active; /* in order of starting */
};

struct shown owner_show(const struct owner *owner);
void claim_set(const struct context *ctx, struct claim *claim, struct owner *owner);
void claim_set_if_free(const struct context *ctx, struct claim *claim, struct owner *owner);
/* Reports, and returns true, if a tag contradicts the claim on the thing `id`. */
bool judge_claim(struct context *ctx, enum check check, const struct claim *claim,
                 const struct owner *tag, const char *noun, const struct entry *id);

void on_subagent_started(struct subagents *subagents, const struct event *event,
                         struct owner *subagent);
void on_subagent_ended(struct subagents *subagents, const struct event *event,
                       struct owner *subagent);
void judge_active_subagents(struct subagents *subagents);
