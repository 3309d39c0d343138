/* What a request asks, in a form that lets a live one be compared with a recorded one. */
#pragma once

#include "core/base/hash.h"
#include "core/json/jvalue.h"

#include <stdio.h>

/* It borrows the texts that it was read from. */
struct question {
    const char *method; /* NULL for a recording that has no request */
    const char *path;
    /* "run", "connect" or "suggest", or for what is no AG-UI something like "GET info". An
     * OPTIONS request is a "preflight". */
    char action[SHOWN_BYTES];
    struct jvalue thread_id; /* a string, or absent */
    struct jvalue run_id;
    struct jvalue agent_id; /* of CopilotKit's envelope */
    struct jvalue messages; /* an array, or absent */
    size_t message_count;
    struct jvalue last_message;
    bool resumes;

    fingerprint agent; /* the path, and the agent that CopilotKit's envelope names */
    fingerprint thread;
    fingerprint run;
    fingerprint answered_call; /* by the last message, or 0 */
    /* What was said, whatever its ids. Both include the answers to interrupts. */
    fingerprint conversation;
    fingerprint last_words;
};

/* `body` may be anything. */
struct question question_read(const char *method, const char *path, struct slice body);

static inline bool question_is_run(const struct question *question) {
    return strcmp(question->action, "run") == 0;
}

static inline bool question_is_preflight(const struct question *question) {
    return strcmp(question->action, "preflight") == 0;
}

/* As `thread` and `run` are: 0 for an id that is absent or empty. */
fingerprint fingerprint_of_id(struct slice id);

/* One line without its end, safe for a terminal. It quotes the start of the last message. */
void question_describe(const struct question *question, FILE *out);
