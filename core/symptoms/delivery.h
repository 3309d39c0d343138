/* Whether a question got its answer, and each call what it needs. */
#pragma once

#include "core/decode/event.h"
#include "core/rules/calls.h"
#include "core/symptoms/sites.h"

struct delivery {
    struct chat *chat;
    const struct calls *calls;
    bool is_asked_for;              /* the request is known, and is no reload or replay */
    bool is_owed;                   /* the request asks something */
    bool has_output;                /* some has come, or may have */
    bool has_asked;                 /* a framework's own kind of interrupt has come in this run */
    const struct chat_id *approved; /* a call of the request that this run is to answer, or NULL */
};

void delivery_on_request(struct delivery *delivery, struct jvalue resume);
void delivery_on_custom(struct delivery *delivery, const struct event *event);
/* For a run that ended in success. */
void judge_delivery(const struct delivery *delivery);
