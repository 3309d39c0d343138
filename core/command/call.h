/* A request to a URL, but for the sending: what it holds, and what its result means. */
#pragma once

#include "core/readers/inspection.h"

#define CHECK_ACCEPT "text/event-stream, application/x-ndjson"

/* For a check with one run: makes up its request, unless the inspection has one. */
bool call_prepare_run(struct inspection *inspection);

/* How a request to a URL went. */
struct call_result {
    int status;        /* 0 if no response came */
    const char *error; /* why the connection failed, or NULL */
    bool is_run;       /* and no preflight */
    bool has_left;     /* the caller hung up on purpose */
};

/* Says how the exchange ends, and notes what a timeout has left unchecked. */
agui_ending call_settle(struct inspection *inspection, struct call_result result);

/* After the exchange has ended, says why there was no stream to check, or leaves `fault` alone. */
void call_explain(const struct inspection *inspection, struct call_result result, bool is_judged,
                  char fault[FAILURE_BYTES]);

/* For a check with one run: fails it unless `fault` is empty, and tells of a RUN_ERROR. */
void call_conclude_run(struct inspection *inspection, const char *fault, agui_outcome outcome);
