/* A conversation to hold with an agent, in the format of docs/scenarios.md. These structs borrow
 * from the JSON that they were read from. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

enum { SCENARIO_FAULT_BYTES = 256 };

/* What an agent has done in answer to one turn, or has to do. */
struct deeds {
    size_t frontend_calls; /* at once */
    size_t agent_calls;
    size_t interrupts;
};

/* What a run has begun to stream. */
enum streamed { STREAMED_NOTHING, STREAMED_TEXT, STREAMED_ARGUMENTS };

struct turn {
    json_t *content; /* of the user's message */
    struct deeds needs;
    const char *needed_text; /* or NULL */
    json_t *forbidden_texts; /* strings, or NULL */
    double pause_seconds;    /* before it */
    enum streamed leaves_at;
    bool may_be_refused;
};

/* Any pointer but `turns` may be NULL. */
struct scenario {
    const char *name;
    const char *page_origin;
    json_t *input;
    json_t *tool_results;
    json_t *resume_payload;
    json_t *turns;
    size_t follow_ups; /* at most, after each turn */
};

/* False if `json` is no scenario, and `fault` then says why. */
bool scenario_check(json_t *json, char fault[SCENARIO_FAULT_BYTES]);

/* These take what has passed that check. */
struct scenario scenario_of(json_t *json);
struct turn scenario_turn(const struct scenario *scenario, size_t index);
size_t scenario_most_requests(const struct scenario *scenario);
