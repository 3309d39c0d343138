/* Silences and buffering. Time in which the proxy could not read is taken off a silence and added
 * to a batch's span, so its own delays can hide a finding but never cause one. */
#pragma once

#include "core/rules/run.h"

/* The events that follow a long silence. */
struct batch {
    agui_time wait; /* 0 if there is no batch */
    bool is_whole_body;
    agui_time proxy_delay; /* during the wait, so its first byte may have come that much sooner */
    agui_time first_byte_at;
    agui_time last_event_at;
    uint64_t bytes;
    uint64_t bytes_to_last_event;
    uint64_t deltas;
    double least_timestamp; /* 0 until there is one */
    double greatest_timestamp;
    uint64_t timestamps;
};

struct timing {
    struct context *ctx;
    const struct run *run;
    struct moment last_byte;
    struct moment last_decoded_byte;
    uint64_t reads;
    uint64_t deltas;
    struct batch batch;
    bool has_length; /* the response has a Content-Length */
    bool body_began;
    bool buffering_in_doubt; /* the proxy's delay may be what made the body look buffered */
};

/* Each of these takes the time from the context. */
void timing_note_request_sent(struct timing *timing);
void timing_note_head(struct timing *timing, bool has_length, bool request_was_sent);
void timing_note_read(struct timing *timing);
void timing_note_decoded(struct timing *timing, size_t bytes);
/* Needed only during a batch, or if the response has a length. */
void timing_note_event(struct timing *timing, const struct event *event);
void timing_judge_silence(struct timing *timing);
void timing_judge_complete_body(struct timing *timing);
