/* What an app on the official client sends next, in one thread. It does no I/O. What came from the
 * agent stays text, since jansson refuses values that the client holds. */
#pragma once

#include "core/base/buffer.h"
#include "proxy/cmd/scenarios/scenario.h"

struct frontend {
    const struct scenario *scenario; /* borrowed */
    json_t *envelope;                /* CopilotKit's, without its body; or NULL */
    json_t *input;                   /* the members that are the same in each request */
    json_t *tools;                   /* by name */
    struct buffer messages;          /* the items of the list, like `resume` */
    struct buffer resume;
    struct buffer state;

    struct deeds deeds;   /* since the user last spoke */
    struct buffer answer; /* the agent's text since then */
    bool owes_follow_up;  /* the next request answers calls or interrupts */
    enum streamed leaves_at;
    bool should_leave; /* the run has got that far, and is still open */
};

/* `example` is a request whose tools, state, context and the like each request builds on, or NULL.
 * Whatever fails here or below shows in frontend_write_request(). */
void frontend_init(struct frontend *frontend, const struct scenario *scenario, json_t *example);
void frontend_fini(struct frontend *frontend);

/* Adds the user's message. */
void frontend_begin_turn(struct frontend *frontend, const struct turn *turn);

/* Replaces the contents of `out`. False if there is no room. */
bool frontend_write_request(struct frontend *frontend, struct buffer *out);

/* Call it with each event of the response. */
void frontend_see_event(struct frontend *frontend, const char *type, struct slice json);

/* Takes what agui_validator_conversation() gave after the response, and runs the app's tools. */
void frontend_take_conversation(struct frontend *frontend, const char *json);
