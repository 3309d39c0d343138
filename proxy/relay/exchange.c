#include "proxy/relay/exchange.h"

#include "proxy/relay/upstream_failure.h"

#include <errno.h>
#include <stdlib.h>

enum { TUNNEL_READ_BYTES = 16 * 1024 };

/* Reads the clock, and tells the observer of any proxy delay up to then. */
static agui_time exchange_now(struct exchange *exchange) {
    agui_time now = clock_now();
    exchange->observer->proxy_delay +=
        proxy_delay_settle(&exchange->proxy_delay, &exchange->exchanges->stalls, now);
    return now;
}

static void report_request_end(struct exchange *exchange, agui_time now) {
    if (exchange->intake == INTAKE_RECEIVED) {
        exchange->intake = INTAKE_REPORTED;
        observer_see(exchange->observer, (struct step){STEP_REQUEST_END, .time = now});
    }
}

static bool has_agent(const struct exchange *exchange) {
    return exchange->agent == AGENT_ASKED || exchange->agent == AGENT_ANSWERING;
}

void exchange_release_agent(struct exchange *exchange) {
    upstream_close(&exchange->upstream);
    exchange->agent = AGENT_GONE;
}

/* Drops both sides. `why` is for the log; NULL if the client left. */
static void exchange_abort(struct exchange *exchange, const char *why) {
    if (why && exchange_has_begun(exchange)) {
        observer_note_error(exchange->observer, why);
    }
    exchange_release_agent(exchange);
    if (exchange->reply.client) {
        reply_abort(&exchange->reply);
    }
}

/* ---- From the client to the agent ----------------------------------------------------------- */

static bool upload_has_room(const struct exchange *exchange) {
    return byte_queue_size(&exchange->upstream.upload) < MAX_UPLOAD_WAITING / 2;
}

static void pass_request(struct exchange *exchange) {
    struct upstream *upstream = &exchange->upstream;
    struct client *client = exchange->reply.client;
    if (exchange->intake < INTAKE_RECEIVED) {
        if (client_is_suspended(client) && upload_has_room(exchange)) {
            client_await_input(client, true);
            client_resume(client);
        }
    } else if (upstream_has_sent_all(upstream)) {
        report_request_end(exchange, exchange_now(exchange));
    }
}

static bool tunnel_is_reading(const struct exchange *exchange) {
    return exchange->reply.tunnel && exchange->upstream.upload_stage == UPLOAD_OPEN &&
           upload_has_room(exchange);
}

static void pass_tunnel_input(struct exchange *exchange) {
    struct upstream *upstream = &exchange->upstream;
    struct byte_queue *early = &exchange->reply.tunnel_input;
    bool good = !byte_queue_size(early) || upstream_send(upstream, byte_queue_peek(early));
    byte_queue_clear(early);
    if (good && tunnel_is_reading(exchange)) {
        char bytes[TUNNEL_READ_BYTES];
        ssize_t size = recv(exchange->reply.client->socket, bytes, sizeof bytes, 0);
        if (size > 0) {
            good = upstream_send(upstream, (struct slice){bytes, (size_t)size});
        } else if (size == 0 || (errno != EAGAIN && errno != EINTR)) {
            good = upstream_close_upload(upstream);
        }
    }
    if (!good) {
        exchange_abort(exchange, "out of memory");
    }
}

/* ---- From the agent to the client ----------------------------------------------------------- */

static void reply_with_agent_failure(struct exchange *exchange) {
    struct upstream_failure failure;
    upstream_explain(&exchange->upstream, &failure);
    int status = failure.is_overload ? MHD_HTTP_SERVICE_UNAVAILABLE : MHD_HTTP_BAD_GATEWAY;
    observer_note_error(exchange->observer, failure.detail);
    exchange->ending = AGUI_ENDING_UNREACHABLE;
    exchange_release_agent(exchange);
    if (!reply_with_error(&exchange->reply, status, failure.cause,
                          exchange->exchanges->is_draining)) {
        exchange_abort(exchange, "out of memory");
    } else if (exchange->intake >= INTAKE_RECEIVED) {
        client_resume(exchange->reply.client);
    }
}

/* Returns whether there now is a head on its way to the client. */
static bool pass_head(struct exchange *exchange) {
    struct upstream *upstream = &exchange->upstream;
    if (upstream->head.is_complete && !upstream->head_fault) {
        upstream->head_fault = reply_find_fault(&exchange->reply, &upstream->head);
    }
    if (!upstream->head.is_complete || upstream->head_fault) {
        if (upstream_state(upstream) == UPSTREAM_FAILED) {
            reply_with_agent_failure(exchange);
        }
        return false;
    }
    const struct reply_options options = {
        .to_http_1_0 = exchange->is_http_1_0,
        .closes_connection = exchange->exchanges->is_draining,
        .is_early = exchange->intake < INTAKE_RECEIVED && upstream->kind != REQUEST_UPGRADE,
    };
    if (!reply_with_head(&exchange->reply, &upstream->head, options)) {
        exchange_abort(exchange, "out of memory");
        return false;
    }
    exchange->agent = AGENT_ANSWERING;
    return true;
}

static void report_head(struct exchange *exchange, agui_time now) {
    struct response_head *head = &exchange->upstream.head;
    observer_see(exchange->observer,
                 (struct step){STEP_RESPONSE_HEAD, .time = now,
                               .bytes = buffer_slice(&head->fields.bytes), .status = head->status,
                               .has_content_length = head->content_length != LENGTH_UNKNOWN});
    fields_fini(&head->fields);
}

/* The observer is told before the client, whose next request may be judged against this run. */
static void pass_ending(struct exchange *exchange, enum upstream_state state, agui_time now) {
    bool is_complete = state == UPSTREAM_COMPLETE;
    if (!is_complete) {
        struct upstream_failure failure;
        upstream_explain(&exchange->upstream, &failure);
        if (failure.is_overload) {
            exchange_abort(exchange, failure.detail); /* it is no fault of the agent's */
            return;
        }
        observer_note_error(exchange->observer, failure.detail);
    }
    agui_ending ending = is_complete ? AGUI_ENDING_COMPLETE : AGUI_ENDING_BROKEN;
    observer_see(exchange->observer, (struct step){STEP_END, .time = now, .ending = ending});
    reply_end(&exchange->reply, is_complete ? REPLY_COMPLETE : REPLY_BROKEN);
    exchange_release_agent(exchange);
    if (exchange->reply.stage == REPLY_READY && exchange->intake >= INTAKE_RECEIVED) {
        client_resume(exchange->reply.client);
    }
}

static void pass_response(struct exchange *exchange) {
    struct upstream *upstream = &exchange->upstream;
    struct slice arrived = NO_SLICE;
    if (!exchange->proxy_delay.paused) {
        size_t room = TURN_BYTES - byte_queue_size(&exchange->reply.unsent);
        arrived = upstream_receive(upstream, exchange->exchanges->read_space, room);
    }
    bool has_new_head = exchange->agent == AGENT_ASKED;
    if (has_new_head && !pass_head(exchange)) {
        return;
    }
    enum upstream_state state = upstream_state(upstream);
    if (exchange->reply.tunnel && upstream->upload_stage == UPLOAD_CLOSED &&
        upstream_has_sent_all(upstream)) {
        state = UPSTREAM_COMPLETE; /* the client closed it, and its last bytes have been sent */
    }
    if (!has_new_head && !arrived.size && state == UPSTREAM_OPEN) {
        return;
    }

    agui_time now = exchange_now(exchange);
    if (arrived.size && !reply_write(&exchange->reply, arrived)) {
        exchange_abort(exchange, "out of memory");
        return;
    }
    if (state == UPSTREAM_OPEN && exchange->intake >= INTAKE_RECEIVED) {
        reply_flush(&exchange->reply);
    }

    report_request_end(exchange, now);
    if (has_new_head) {
        report_head(exchange, now);
    }
    if (arrived.size) {
        exchange->was_fed = true;
        observer_see(exchange->observer,
                     (struct step){STEP_RESPONSE_BODY, .time = now, .bytes = arrived});
    }
    if (state != UPSTREAM_OPEN) {
        pass_ending(exchange, state, now);
    }
}

/* Stops reading the agent when the client falls behind, until it has caught up. */
static void throttle_agent(struct exchange *exchange) {
    size_t unsent = byte_queue_size(&exchange->reply.unsent);
    bool pauses = exchange->proxy_delay.paused ? unsent > 0 : unsent >= MAX_REPLY_WAITING;
    if (pauses != exchange->proxy_delay.paused) {
        exchange_now(exchange);
        exchange->proxy_delay.paused = pauses;
    }
    upstream_watch(&exchange->upstream, !pauses);
}

/* ---- The task ------------------------------------------------------------------------------- */

static void watch_client(struct exchange *exchange) {
    struct reply *reply = &exchange->reply;
    int events = reply->stage == REPLY_DIRECT && byte_queue_size(&reply->unsent) ? UV_WRITABLE : 0;
    if (reply->framing != FRAMING_TUNNEL) {
        events |= UV_DISCONNECT;
    } else if (tunnel_is_reading(exchange)) {
        events |= UV_READABLE; /* its end shows after the last bytes, which must still pass */
    }
    client_watch(reply->client, events);
}

static void exchange_free(struct exchange *exchange) {
    exchange_release_agent(exchange);
    int status = exchange->reply.status;
    reply_fini(&exchange->reply);
    task_cancel(&exchange->task);
    TAILQ_REMOVE(&exchange->exchanges->open, exchange, entry);
    exchange->exchanges->open_count--;
    agui_time now = exchange_now(exchange);
    report_request_end(exchange, now);
    observer_see(exchange->observer,
                 (struct step){STEP_END, .time = now, .ending = exchange->ending});
    observer_close(exchange->observer, status, now);
    free(exchange);
}

static void exchange_advance(struct task *task) {
    struct exchange *exchange = exchange_of(task);
    struct reply *reply = &exchange->reply;
    if (reply->client && reply->client->has_left) {
        exchange_abort(exchange, NULL);
    }
    if (reply->client && reply->tunnel) {
        pass_tunnel_input(exchange);
    }
    if (reply->client && has_agent(exchange)) {
        upstream_write(&exchange->upstream);
        pass_response(exchange);
    }
    if (!reply->client) {
        exchange_free(exchange);
        return;
    }
    if (exchange->intake != INTAKE_REPORTED) {
        pass_request(exchange);
    }
    reply_pump(reply);
    if (has_agent(exchange)) {
        throttle_agent(exchange);
    }
    watch_client(exchange);
}

struct exchange *exchange_new(struct exchanges *exchanges, struct client *client,
                              const char *target) {
    size_t target_size = strlen(target) + 1;
    struct exchange *exchange = calloc(1, sizeof *exchange + target_size);
    if (!exchange || !(exchange->observer = observer_new(exchanges->backlog))) {
        free(exchange);
        return NULL;
    }
    memcpy(exchange->target, target, target_size);
    exchange->task.run = exchange_advance;
    exchange->exchanges = exchanges;
    exchange->ending = AGUI_ENDING_ABANDONED;
    reply_init(&exchange->reply, client);
    client->owner = &exchange->task;
    TAILQ_INSERT_TAIL(&exchanges->open, exchange, entry);
    exchanges->open_count++;
    return exchange;
}

/* ---- All exchanges of a loop --------------------------------------------------------------- */

static void exchange_tick(struct exchange *exchange) {
    struct reply *reply = &exchange->reply;
    /* Only a finished reply lingers. Asking that first spares a cache miss on the client. */
    if (reply->stage == REPLY_DONE && reply->client && reply->client->ending == CLIENT_LINGERING) {
        client_resume(reply->client); /* intake_end() then checks whether it may close */
    }
    /* If bytes came since the last tick, the validator knows the time and there is no silence. */
    if (exchange->agent == AGENT_ANSWERING && !exchange->was_fed) {
        observer_see(exchange->observer, (struct step){STEP_TICK, .time = exchange_now(exchange)});
    }
    exchange->was_fed = false;
}

/* How many to tick now. Each misses the cache, so thousands would delay events noticeably. */
static size_t count_due(size_t open) {
    enum { LEAST_DUE = 128, MOST_TICKS_IN_A_ROUND = 8 };
    if (open < LEAST_DUE) {
        return open;
    }
    size_t share = open / MOST_TICKS_IN_A_ROUND + 1;
    return share < LEAST_DUE ? LEAST_DUE : share;
}

void exchanges_tick(struct exchanges *exchanges) {
    for (size_t due = count_due(exchanges->open_count); due > 0; due--) {
        struct exchange *exchange = TAILQ_FIRST(&exchanges->open);
        TAILQ_REMOVE(&exchanges->open, exchange, entry);
        TAILQ_INSERT_TAIL(&exchanges->open, exchange, entry);
        exchange_tick(exchange);
    }
}

void exchanges_abort(struct exchanges *exchanges, const char *why) {
    struct exchange *exchange = NULL;
    TAILQ_FOREACH(exchange, &exchanges->open, entry) {
        exchange_abort(exchange, why);
    }
}
