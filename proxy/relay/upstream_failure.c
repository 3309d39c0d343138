#include "proxy/relay/upstream_failure.h"

#include <errno.h>

#define NO_RESPONSE "no response from the agent: "

static void set_cause_and_detail(struct upstream_failure *failure, const char *lead,
                                 const char *text) {
    snprintf(failure->cause, CAUSE_BYTES, "%s%s", lead, text);
    memcpy(failure->detail, failure->cause, CAUSE_BYTES);
}

static void explain_unopened(const struct connection *connection,
                             struct upstream_failure *failure) {
    const struct link *link = connection->link;
    if (link && link->was_lookup_refused) {
        set_cause_and_detail(failure, NO_RESPONSE, "lookups of its name hang");
        return;
    }
    CURLcode result = link && link->job.result ? link->job.result : CURLE_COULDNT_CONNECT;
    int error = connection->error;
    const char *summary = curl_easy_strerror(result);
    const char *separator = error ? ": " : "";
    const char *system_text = error ? strerror(error) : "";
    failure->is_overload = result == CURLE_OUT_OF_MEMORY || error == EMFILE || error == ENFILE;
    snprintf(failure->cause, CAUSE_BYTES, NO_RESPONSE "%s%s%s", summary, separator, system_text);
    snprintf(failure->detail, CAUSE_BYTES, "%s%s%s", link && *link->error ? link->error : summary,
             separator, system_text);
}

static const char *explain_break(const struct upstream *upstream) {
    const struct connection *connection = upstream->connection;
    if (upstream->head.framing.state == BODY_MALFORMED) {
        return "a chunk is malformed";
    }
    if (connection->error) {
        return strerror(connection->error);
    }
    if (connection->stage == CONNECTION_BROKEN) {
        return *connection->link->error ? connection->link->error : "the TLS connection broke";
    }
    return upstream->head.is_complete ? "the connection closed before the body's end"
                                      : "the connection closed before the head's end";
}

void upstream_explain(const struct upstream *upstream, struct upstream_failure *failure) {
    const struct connection *connection = upstream->connection;
    failure->is_overload = upstream->lacks_memory || connection->error == ENOMEM;
    if (failure->is_overload) {
        set_cause_and_detail(failure, "", "out of memory");
    } else if (upstream->head_fault) {
        set_cause_and_detail(failure,
                             "the agent's response cannot be relayed: ", upstream->head_fault);
    } else if (connection->stage == CONNECTION_UNOPENED) {
        explain_unopened(connection, failure);
    } else {
        set_cause_and_detail(
            failure, upstream->head.is_complete ? "the agent's response broke off: " : NO_RESPONSE,
            explain_break(upstream));
    }
}
