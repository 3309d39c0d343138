#include "proxy/relay/intake.h"

#include "proxy/http/dot_segments.h"
#include "proxy/relay/mhd_workarounds.h"

#include <stdlib.h>

static void observe_start(struct exchange *exchange, const char *method, const char *request_id) {
    struct exchanges *exchanges = exchange->exchanges;
    agui_time now = clock_now();
    proxy_delay_settle(&exchange->proxy_delay, &exchanges->stalls, now);
    observer_begin(exchange->observer, method, exchange->target, request_id, now);
    exchange->intake = INTAKE_BODY;
}

#define HEAD_TOO_LARGE "the request head is too large; see --max-head-bytes"

static bool refuse(struct exchange *exchange, int status, const char *why) {
    exchange_release_agent(exchange);
    observer_refuse(exchange->observer,
                    status == MHD_HTTP_SERVICE_UNAVAILABLE ? REFUSAL_OVERLOAD : REFUSAL_BAD_REQUEST,
                    why);
    return reply_with_error(&exchange->reply, status, why, true);
}

/* Where the body ends is in doubt, so the answer cannot wait for it. */
static bool refuse_at_once(struct exchange *exchange, int status, const char *why) {
    return refuse(exchange, status, why) && reply_queue(&exchange->reply) == MHD_YES;
}

static bool ask_agent(struct exchange *exchange, const struct request *request) {
    const struct agent *agent = &observer_route(exchange->observer)->agent;
    char address[INET6_ADDRSTRLEN];
    client_print_address(exchange->reply.client, address);
    char *target = origin_target(&agent->origin, exchange->target);
    struct upstream_plan plan = {
        .agent = agent,
        .request = request,
        .forwarding = {.target = target,
                       .agent_host = agent->origin.host,
                       .rewrites_host = agent->rewrites_host,
                       .client_address = address},
        .max_head_bytes = head_allowance(exchange->exchanges->relay->settings->max_head_bytes),
    };
    bool asked = target && upstream_open(&exchange->upstream, exchange->exchanges->pool,
                                         &exchange->task, &plan);
    if (asked) {
        exchange->agent = AGENT_ASKED;
        observer_see(exchange->observer,
                     (struct step){STEP_REQUEST_HEAD, .bytes = buffer_slice(&request->fields.bytes),
                                   .method = request->method, .target = target});
    }
    free(target);
    return asked;
}

static bool forward_or_refuse(struct exchange *exchange, struct request *request) {
    struct client *client = exchange->reply.client;
    if (head_is_too_large(&client->head, exchange->exchanges->relay->settings->max_head_bytes)) {
        bool is_target = client->head.extent == HEAD_IN_FIRST_LINE;
        return refuse_at_once(
            exchange, is_target ? MHD_HTTP_URI_TOO_LONG : MHD_HTTP_REQUEST_HEADER_FIELDS_TOO_LARGE,
            HEAD_TOO_LARGE);
    }
    const char *fault = request_check(request);
    if (request->fields.bytes.status != BUFFER_OK || !observer_route(exchange->observer)) {
        return false;
    }
    if (fault) {
        return refuse_at_once(exchange, MHD_HTTP_BAD_REQUEST, fault);
    }
    /* The preview's size has any blank lines before the head. Chunks go uncounted. */
    client->request_bytes +=
        (client->head.extent == HEAD_WHOLE ? client->head.size
                                           : mhd_head_size(client->connection)) +
        (uint64_t)request->body_size;
    client_await_input(client, true);
    /* The agent would resolve the dots, perhaps to a path that is routed to another agent. */
    if (route_has_other_agents(observer_route(exchange->observer)) &&
        target_has_dot_segment(exchange->target)) {
        return refuse(exchange, MHD_HTTP_BAD_REQUEST,
                      "the path has a . or .. segment, so its upstream is in doubt");
    }
    if (client->is_over_limit) {
        return refuse(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "too many connections");
    }
    return ask_agent(exchange, request) ||
           refuse(exchange, MHD_HTTP_SERVICE_UNAVAILABLE, "out of memory or descriptors");
}

enum MHD_Result intake_head(struct exchange *exchange, const char *method, bool is_http_1_0) {
    struct request request = {
        .method = method,
        .target = exchange->target,
        .is_http_1_0 = is_http_1_0,
        .fields = fields_with_limit(SIZE_MAX),
    };
    request.field_fault = client_copy_fields(exchange->reply.client, &request.fields);
    exchange->is_http_1_0 = is_http_1_0;
    observe_start(exchange, method, fields_get(&request.fields, "X-Request-Id"));
    bool good = forward_or_refuse(exchange, &request);
    fields_fini(&request.fields);
    return good ? MHD_YES : MHD_NO;
}

static enum MHD_Result fail_for_memory(struct exchange *exchange) {
    observer_note_error(exchange->observer, "out of memory");
    exchange_release_agent(exchange);
    return MHD_NO;
}

enum MHD_Result intake_body(struct exchange *exchange, struct slice bytes) {
    struct client *client = exchange->reply.client;
    if (!upstream_send(&exchange->upstream, bytes)) {
        return fail_for_memory(exchange);
    }
    task_soon(exchange->exchanges->tasks, &exchange->task);
    observer_see(exchange->observer, (struct step){STEP_REQUEST_BODY, .bytes = bytes});
    bool is_full = byte_queue_size(&exchange->upstream.upload) >= MAX_UPLOAD_WAITING;
    client_await_input(client, !is_full);
    if (is_full) {
        client_suspend(client);
    }
    return MHD_YES;
}

enum MHD_Result intake_end(struct exchange *exchange) {
    struct client *client = exchange->reply.client;
    if (exchange->intake < INTAKE_RECEIVED) {
        if (exchange->upstream.kind != REQUEST_UPGRADE &&
            !upstream_close_upload(&exchange->upstream)) {
            return fail_for_memory(exchange);
        }
        exchange->intake = INTAKE_RECEIVED;
        client_await_input(client, false);
        task_soon(exchange->exchanges->tasks, &exchange->task);
    }
    if (exchange->reply.stage == REPLY_READY) {
        return reply_queue(&exchange->reply);
    }
    if (exchange->reply.stage == REPLY_DONE && !client_linger(client)) {
        return MHD_NO; /* the whole reply was written directly, so this only closes */
    }
    client_suspend(client);
    return MHD_YES;
}

static void observe_refusal(struct exchange *exchange, int status, enum refusal refusal,
                            const char *why) {
    if (!exchange_has_begun(exchange)) {
        observe_start(exchange, "-", NULL);
    }
    exchange->reply.status = status;
    observer_refuse(exchange->observer, refusal, why);
}

/* A request with no reply has timed out, was refused by libmicrohttpd, or lost its client. */
static void observe_unanswered(struct exchange *exchange, const struct client *client) {
    const union MHD_ConnectionInfo *answer =
        MHD_get_connection_info(client->connection, MHD_CONNECTION_INFO_HTTP_STATUS);
    if (client->has_timed_out) {
        observe_refusal(exchange, MHD_HTTP_REQUEST_TIMEOUT, REFUSAL_TIMEOUT,
                        "the request did not arrive in time; see --client-timeout");
    } else if (answer) {
        bool is_large = answer->http_status == MHD_HTTP_REQUEST_HEADER_FIELDS_TOO_LARGE;
        observe_refusal(exchange, (int)answer->http_status, REFUSAL_BAD_REQUEST,
                        is_large ? HEAD_TOO_LARGE : "the request is malformed");
    }
}

void intake_detach(struct exchange *exchange) {
    struct client *client = exchange->reply.client;
    if (exchange->reply.stage < REPLY_QUEUED) {
        observe_unanswered(exchange, client);
    }
    client->owner = NULL;
    client_watch(client, UV_DISCONNECT);
    client_await_input(client, true);
    exchange->reply.client = NULL;
    task_soon(exchange->exchanges->tasks, &exchange->task);
}
