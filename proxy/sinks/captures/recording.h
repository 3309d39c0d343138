/* All that an exchange's validator was given, kept in memory in case a finding makes it worth a
 * file. It belongs to one thread at a time. Nothing here fails: at a limit it keeps less. */
#pragma once

#include "proxy/http/fields.h"
#include "proxy/sinks/metrics/metrics.h"

#include <stdatomic.h>
#include <sys/queue.h>

/* Shared by all recordings. */
struct recording_budget {
    size_t max_bytes_each;
    size_t max_bytes_in_all;
    atomic_size_t used_bytes;
};

struct stamp {
    agui_time at;  /* since the request's head */
    agui_time own; /* the proxy's own time since the stamp before */
};

struct piece {
    STAILQ_ENTRY(piece) link;
    struct stamp stamp;
    size_t size;
    char bytes[];
};

struct recorded_message {
    struct fields fields; /* only those that cannot hold a credential */
    STAILQ_HEAD(, piece) pieces;
    size_t body_bytes;
    bool is_cut;
    bool has_stamp;
    struct stamp stamp; /* when the request had been sent, or the response began */
};

struct recording {
    struct recording_budget *budget;
    size_t charged_bytes;
    enum capture_result result; /* CAPTURE_WHOLE, or why no file can be made */
    int64_t started_unix_ms;
    agui_time started_at;
    agui_time unstamped_proxy_delay;

    char *method;
    char *path;
    struct recorded_message request;
    bool request_is_opaque; /* the validator reads no more than its first byte */

    struct recorded_message response;
    int status;
    bool has_content_length;
    bool began_early; /* before the request had been sent */

    bool has_ended;
    agui_ending ending;
    struct stamp ended;
};

/* Copies its strings. NULL when out of memory. */
struct recording *recording_new(struct recording_budget *budget, const char *method,
                                const char *target, const struct fields *fields, agui_time now);
/* Accepts NULL. */
void recording_free(struct recording *recording);

/* These follow the validator's functions of the same names. Feeding nothing stands for a tick. */
void recording_request_body(struct recording *recording, struct slice bytes);
void recording_request_end(struct recording *recording, agui_time now);
void recording_response_head(struct recording *recording, int status, const struct fields *fields,
                             bool has_content_length, agui_time now);
void recording_feed(struct recording *recording, struct slice bytes, agui_time now);
void recording_proxy_delay(struct recording *recording, agui_time duration);
void recording_note_gap(struct recording *recording);
void recording_finish(struct recording *recording, agui_ending ending, agui_time now);

/* False once it is plain that the exchange will have no warning or error. */
bool recording_may_be_wanted(const struct recording *recording, const agui_summary *summary);
