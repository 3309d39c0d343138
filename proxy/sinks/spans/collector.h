/* One request of OTLP/HTTP at a time, on a connection that is kept. For one thread, except where a
 * function says otherwise. */
#pragma once

#include "proxy/sinks/spans/options.h"

#include <curl/curl.h>

struct collector {
    const struct otlp_options *options;
    CURLM *multi;
    CURL *easy;
    struct curl_slist *headers;
    struct buffer answer;
    _Atomic agui_time deadline; /* of all requests, or 0 */
};

struct delivery {
    char fault[128];         /* empty if the collector took the request; it quotes no peer */
    uint64_t rejected_spans; /* of a request that it took */
    bool may_retry;
    agui_time retry_after; /* 0 unless the collector has said */
};

/* `collector` is zeroed, and borrows the options. Call collector_fini() whatever the result. */
bool collector_init(struct collector *collector, const struct otlp_options *options);
void collector_fini(struct collector *collector);

/* Appends the body of a request for these packed spans. A failure shows in `body`. */
void collector_write_body(const struct collector *collector, const struct slice spans[],
                          size_t count, struct buffer *body);
/* Returns with the answer, or at `until` or the collector's deadline. */
struct delivery collector_post(struct collector *collector, struct slice body, agui_time until);

/* Returns at `until`, or sooner after collector_wake(), which is for any thread. */
void collector_rest(struct collector *collector, agui_time until);
void collector_wake(struct collector *collector);
