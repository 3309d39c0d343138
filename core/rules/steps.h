/* Steps: each is open once for its owner, and finished before its run is. */
#pragma once

#include "core/rules/owners.h"

struct step {
    struct entry entry;
    TAILQ_ENTRY(step) open_link;
    LIST_ENTRY(step) name_link;
    struct owner *owner;
    uint64_t run;
    bool open;
    int64_t opened_at;
    uint64_t spare_ends;
};

struct steps {
    struct context *ctx;
    struct ids *ids;
    TAILQ_HEAD(, step) open; /* in order of starting */
};

void on_step_started(struct steps *steps, const struct event *event, struct owner *tag);
void on_step_finished(struct steps *steps, const struct event *event, struct owner *tag);
void judge_open_steps(struct steps *steps);
/* Forgets what is open. */
void steps_reset(struct steps *steps);
