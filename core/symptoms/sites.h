/* What all checks for symptoms share: how often they report, and where. */
#pragma once

#include "core/conversation/chat.h"
#include "core/findings/findings.h"

/* Shorter texts are equal by chance too often. Blanks do not count. */
enum { LEAST_TELLING_LETTERS = 12 };

/* One cause tends to show many times in a run, so a check reports only the first. */
static inline bool first_time_for(struct context *ctx, fingerprint tool, enum check check) {
    return first_in_run_for(ctx, tool, catalog_checks[check].rule->index, check, NO_SLICE);
}

static inline bool first_time(struct context *ctx, enum check check) {
    return first_time_for(ctx, 0, check);
}

/* For a check that yields to another. With a baseline, it yields only for the same tool. */
static inline bool was_raised_for(const struct context *ctx, fingerprint tool, enum check check) {
    return ctx->findings.baseline
               ? was_seen_in_run(ctx, tool, catalog_checks[check].rule->index, check)
               : was_raised(ctx, check);
}

/* The subject of a finding about the call with this id. */
static inline fingerprint tool_of(const struct chat_id *id) {
    return id->call ? id->call->tool : 0;
}

/* The conversation begins with the request's messages, so a replayed run does not fit it. */
static inline struct site in_chat(int64_t related, struct site site) {
    return resting_on_request(related_to(related, site));
}

/* Something that only the rest of the run can show to be a symptom. */
struct suspect {
    const struct chat_id *id; /* NULL if there is none */
    struct place place;
};

static inline void suspect_note(struct suspect *suspect, const struct context *ctx,
                                const struct chat_id *id) {
    *suspect = suspect->id ? *suspect : (struct suspect){id, ctx->place};
}

static inline int64_t event_of(struct arrival arrival) {
    return arrival.run ? arrival.at : NO_EVENT;
}

static inline bool came_in_this_run(const struct chat *chat, struct arrival arrival) {
    return arrival.run == chat->ctx->run_serial;
}

/* A user's message that an agent adds in mid-run does not make that run's output old. */
static inline bool is_from_earlier_turn(const struct chat *chat,
                                        const struct chat_message *message) {
    return !chat_is_in_this_turn(chat, message) && !came_in_this_run(chat, message->arrival);
}

static inline bool same_speaker(const struct chat_message *a, const struct chat_message *b) {
    return a->name == b->name && a->subagent == b->subagent;
}
