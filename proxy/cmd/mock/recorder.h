/* Makes an exchange to serve from what a reader of files finds, step by step. */
#pragma once

#include "proxy/cmd/mock/collection.h"

/* From recorder_new() until recorder_fini(). */
struct recorder {
    struct saved_exchange exchange;
    struct buffer json_lines; /* a body that is JSONL; its limit is 0 for any other */
    bool has_origin;
    agui_time origin; /* the reader's time for the end of the request, plus the proxy's delays */
    agui_time now;
    agui_ending ending;
};

struct recorder recorder_new(void);
void recorder_fini(struct recorder *recorder);

void recorder_take_step(struct recorder *recorder, const struct step *step);
void recorder_take_event(struct recorder *recorder, struct slice json);

/* Hands over the exchange, which has no name yet, and starts afresh. `summary` is the validator's,
 * after the end. `is_cut` if the rest of the response was not saved. */
struct saved_exchange recorder_finish(struct recorder *recorder, const agui_summary *summary,
                                      bool is_cut);
