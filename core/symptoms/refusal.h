/* A request that is refused, where the wire shows a likely cause. Arguments are borrowed for the
 * call, and the three pointers below for as long as the watch is used. */
#pragma once

#include "core/symptoms/refusal_cause.h"
#include "core/symptoms/symptoms.h"

struct refusal_watch {
    struct context *ctx;
    struct symptoms *symptoms;
    struct thread_rules *thread;
    struct cause cause;
    bool is_in_snake_case;   /* the request is a run's input but for that */
    bool is_explained;       /* by a warning or an error about the request */
    bool lacks_contrast;     /* it failed, and there is no successful request to compare it with */
    bool body_is_compressed; /* so `error_text` is not its text */
    bool has_run_error;
    bool has_failed_early;    /* by RUN_ERROR or a break, before any output and with no excuse */
    struct buffer error_text; /* the start of an error's body; owned */
};

void refusal_init(struct refusal_watch *watch, struct symptoms *symptoms,
                  struct thread_rules *thread);
void refusal_fini(struct refusal_watch *watch);

/* These two come after the rules and the conversation have taken the same. */
void refusal_on_request(struct refusal_watch *watch, struct jvalue body);
void refusal_on_run_error(struct refusal_watch *watch, const struct event *event);
void refusal_on_error_body(struct refusal_watch *watch, struct slice bytes);
/* This comes before the rules, for which a break fails the client. */
void refusal_on_break(struct refusal_watch *watch);

/* Tells the thread's notes what the agent has accepted. `run` is the stream's last. */
void refusal_note_acceptance(struct refusal_watch *watch, const struct run *run);
/* For the end of the exchange. `status` is 0 if no response came. */
void judge_refusal(struct refusal_watch *watch, int status, const struct run *run);
