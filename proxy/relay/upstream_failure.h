/* Why a request to the agent failed, in words. */
#pragma once

#include "proxy/relay/upstream.h"

enum { CAUSE_BYTES = CURL_ERROR_SIZE + 128 };

struct upstream_failure {
    bool is_overload;        /* the proxy ran out of descriptors or memory: not the agent's fault */
    char cause[CAUSE_BYTES]; /* for the client; it names no address */
    char detail[CAUSE_BYTES]; /* for the log */
};

/* For an upstream in the state UPSTREAM_FAILED, before it is closed. */
void upstream_explain(const struct upstream *upstream, struct upstream_failure *failure);
