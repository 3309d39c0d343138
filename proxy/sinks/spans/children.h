/* The open spans under a run: its steps, tool calls and subagents.
 *
 * AG-UI lets these overlap in any way, while a span should lie within its parent. So one that
 * outlasts its parent moves up to the next that is still open. */
#pragma once

#include "core/base/queue.h"
#include "proxy/sinks/spans/payload.h"
#include "proxy/sinks/spans/span.h"

struct children {
    struct trace *trace; /* borrowed */
    struct span_id run;
    LIST_HEAD(, child) open; /* the newest first */
    size_t count;
    fingerprint dropped_call; /* the last, so that its other chunks do not count again */
};

/* Each takes the event of its name. One that repeats a start, or ends nothing, does nothing. */
typedef void child_event_fn(struct children *children, const struct span_payload *event,
                            agui_time at);

child_event_fn children_on_step_started, children_on_step_finished;
child_event_fn children_on_call_start, children_on_call_chunk, children_on_call_end,
    children_on_call_result;
child_event_fn children_on_subagent_started, children_on_subagent_finished,
    children_on_subagent_error;

/* How a run, or a subagent, ended. */
struct child_ending {
    agui_time at;
    bool broke_off;         /* so a call without a result may have been at work until then */
    const char *error_type; /* NULL unless it failed */
};

/* Ends all that are open. */
void children_end(struct children *children, struct child_ending ending);
