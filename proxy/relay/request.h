/* A client's request head: whether it is safe to forward, and the head that goes to the agent. */
#pragma once

#include "core/http/fields.h"

enum request_body { BODY_NONE, BODY_COUNTED, BODY_CHUNKED };

/* The strings are borrowed. */
struct request {
    const char *method;
    const char *target;
    bool is_http_1_0;
    struct fields fields;
    const char *field_fault; /* why the fields are not what the client sent, or NULL */

    /* Set by request_check(). */
    enum request_body body;
    int64_t body_size; /* for BODY_COUNTED */
    bool wants_upgrade;
};

/* Returns why the request must get 400, as a sentence with no text from it, or NULL. */
const char *request_check(struct request *request);

/* How a request is to reach the agent. The strings are borrowed. */
struct forwarding {
    const char *target;
    const char *agent_host; /* for Host, if the request has none or `rewrites_host` is set */
    bool rewrites_host;
    const char *client_address;
};

/* Appends the head of a request that passed the check. Its framing is written afresh, so the agent
 * finds the same end of the body as we do. False when out of memory. */
bool request_write_head(const struct request *request, const struct forwarding *forwarding,
                        struct buffer *out);
