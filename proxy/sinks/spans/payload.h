/* The few members of an event that spans read. None of them holds a user's or a model's words. */
#pragma once

#include "core/json/jvalue.h"

/* Each is absent, or a view of the payload, which dies when the event's callback returns. */
struct span_payload {
    struct jvalue run_id;
    struct jvalue parent_run_id;
    struct jvalue outcome;
    struct jvalue usage;
    struct jvalue step_name;
    struct jvalue call_id;
    struct jvalue tool_name;
    struct jvalue subagent_id;
    struct jvalue name;
    struct jvalue parent_subagent_id;
    struct jvalue parent_call_id;
};

/* Of an event that was cut short, it has the members before the cut. */
struct span_payload span_payload_read(struct slice text);
