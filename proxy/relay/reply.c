#include "proxy/relay/reply.h"

#include "proxy/http/chunk.h"
#include "proxy/http/response_writer.h"
#include "proxy/relay/mhd_workarounds.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNTED_BLOCK_BYTES = 32 * 1024 };

void reply_init(struct reply *reply, struct client *client) {
    *reply = (struct reply){
        .client = client,
        .unsent = byte_queue_empty(),
        .tunnel_input = byte_queue_empty(),
    };
}

void reply_fini(struct reply *reply) {
    if (reply->response) {
        MHD_destroy_response(reply->response);
    }
    byte_queue_clear(&reply->unsent);
    byte_queue_clear(&reply->tunnel_input);
}

static void wake_owner(const struct reply *reply) {
    task_soon(reply->client->clients->tasks, reply->client->owner);
}

static ssize_t fail_reading(const struct reply *reply) {
    client_hasten_close(reply->client);
    return MHD_CONTENT_READER_END_WITH_ERROR;
}

static ssize_t read_counted(void *user, uint64_t position, char *out, size_t room) {
    (void)position;
    struct reply *reply = user;
    size_t size = byte_queue_pop(&reply->unsent, out, room);
    if (size) {
        wake_owner(reply);
        return (ssize_t)size;
    }
    /* libmicrohttpd asks only while bytes are owed, so any ending is an early one. */
    if (reply->ending != REPLY_OPEN || reply->client->ending == CLIENT_CUT) {
        return fail_reading(reply);
    }
    client_suspend(reply->client);
    return 0;
}

/* Called twice: when the head is out, and when the body is. */
/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is libmicrohttpd's */
static ssize_t read_streamed(void *user, uint64_t position, char *out, size_t room) {
    (void)position, (void)out, (void)room;
    struct reply *reply = user;
    if (reply->client->ending == CLIENT_CUT) {
        return fail_reading(reply);
    }
    if (reply->stage == REPLY_DONE) {
        if (reply->framing == FRAMING_UNTIL_CLOSE) {
            client_hasten_close(reply->client);
        }
        return MHD_CONTENT_READER_END_OF_STREAM;
    }
    client_suspend(reply->client);
    reply->stage = REPLY_DIRECT;
    wake_owner(reply);
    return 0;
}

static void close_tunnel(struct reply *reply) {
    client_watch(reply->client, 0);
    MHD_upgrade_action(reply->tunnel, MHD_UPGRADE_ACTION_CLOSE);
    reply->tunnel = NULL;
    daemon_schedule(reply->client->daemon);
}

static void on_upgraded(void *user, struct MHD_Connection *connection, void *request,
                        const char *input, size_t input_size, MHD_socket socket,
                        struct MHD_UpgradeResponseHandle *tunnel) {
    (void)connection, (void)request, (void)socket;
    struct reply *reply = user;
    reply->tunnel = tunnel;
    reply->stage = REPLY_DIRECT;
    if (!byte_queue_push(&reply->tunnel_input, (struct slice){input, input_size}) ||
        reply->client->ending == CLIENT_CUT) {
        reply->ending = REPLY_BROKEN;
    }
    wake_owner(reply);
}

static enum reply_framing framing_for(const struct response_head *head, bool to_http_1_0) {
    if (head->status == STATUS_SWITCHING_PROTOCOLS) {
        return FRAMING_TUNNEL;
    }
    if (!head->has_body || head->content_length != LENGTH_UNKNOWN) {
        return FRAMING_COUNTED;
    }
    return to_http_1_0 ? FRAMING_UNTIL_CLOSE : FRAMING_CHUNKED;
}

static struct MHD_Response *new_response(struct reply *reply, const struct response_head *head) {
    if (reply->framing == FRAMING_TUNNEL) {
        return MHD_create_response_for_upgrade(on_upgraded, reply);
    }
    if (reply->framing != FRAMING_COUNTED) {
        return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, 1, read_streamed, reply, NULL);
    }
    /* Given no length, libmicrohttpd would write a last chunk even where no body may follow. */
    uint64_t length = head->content_length == LENGTH_UNKNOWN ? 0 : (uint64_t)head->content_length;
    size_t block = length < COUNTED_BLOCK_BYTES ? (size_t)length + 1 : COUNTED_BLOCK_BYTES;
    return MHD_create_response_from_callback(length, block, read_counted, reply, NULL);
}

static bool add_field(struct reply *reply, const char *name, const char *value) {
    /* libmicrohttpd refuses an empty value; a blank one reads the same. */
    return MHD_add_response_header(reply->response, name, *value ? value : " ") == MHD_YES;
}

static bool add_fields(struct reply *reply, const struct fields *fields) {
    struct field_value connection = fields_value(fields, "Connection");
    bool good = !connection.is_partial;
    for (struct field field = {0}; good && fields_next(fields, &field);) {
        bool accepts_upgrade = reply->framing == FRAMING_TUNNEL && field_is(field, "Upgrade");
        if (accepts_upgrade || response_field_passes(field, connection.text)) {
            good = add_field(reply, field.name, field.value);
        }
    }
    free(connection.joined);
    return good;
}

static bool make_ready(struct reply *reply, int status, bool closes_connection) {
    if (closes_connection && !add_field(reply, "Connection", "close")) {
        return false;
    }
    reply->status = status;
    reply->stage = REPLY_READY;
    return true;
}

static bool start_with_direct_head(struct reply *reply, const struct response_head *head,
                                   bool is_early) {
    if (!response_head_write(head, reply->framing == FRAMING_CHUNKED, !is_early,
                             &reply->unsent.bytes)) {
        return false;
    }
    reply->is_head_direct = true;
    reply->status = head->status;
    reply->stage = REPLY_DIRECT;
    reply_pump(reply);
    return true;
}

static bool fits_mhd_memory(const struct reply *reply, const struct response_head *head) {
    const struct client *client = reply->client;
    size_t memory = daemon_memory(client->daemon);
    return head->bytes <= mhd_head_room(client->connection, memory, true) ||
           (head->bytes <= mhd_head_room(client->connection, memory, false) &&
            !client_may_have_read_ahead(client));
}

const char *reply_find_fault(const struct reply *reply, const struct response_head *head) {
    bool needs_mhd = head->status == STATUS_SWITCHING_PROTOCOLS;
    return needs_mhd && !fits_mhd_memory(reply, head) ? RESPONSE_HEAD_TOO_LARGE : NULL;
}

bool reply_with_head(struct reply *reply, const struct response_head *head,
                     struct reply_options options) {
    reply->framing = framing_for(head, options.to_http_1_0);
    if (options.is_early || !fits_mhd_memory(reply, head)) {
        return start_with_direct_head(reply, head, options.is_early);
    }
    reply->response = new_response(reply, head);
    return reply->response && add_fields(reply, &head->fields) &&
           make_ready(reply, head->status,
                      options.closes_connection && reply->framing != FRAMING_TUNNEL);
}

bool reply_with_error(struct reply *reply, int status, const char *text, bool closes_connection) {
    char body[512];
    snprintf(body, sizeof body, "agui-proxy: %s\n", text);
    reply->response = MHD_create_response_from_buffer(strlen(body), body, MHD_RESPMEM_MUST_COPY);
    reply->ending = REPLY_COMPLETE;
    return reply->response && add_field(reply, "Content-Type", "text/plain; charset=utf-8") &&
           make_ready(reply, status, closes_connection);
}

enum MHD_Result reply_queue(struct reply *reply) {
    struct MHD_Response *response = reply->response;
    reply->response = NULL;
    reply->stage = REPLY_QUEUED;
    enum MHD_Result result =
        MHD_queue_response(reply->client->connection, (unsigned)reply->status, response);
    MHD_destroy_response(response);
    return result;
}

/* Returns how many bytes the socket took. */
static size_t send_directly(struct client *client, struct slice bytes) {
    ssize_t sent = mhd_send_directly(client->socket, bytes);
    if (sent < 0 && errno != EAGAIN && errno != EINTR) {
        client->has_left = true;
        task_soon(client->clients->tasks, client->owner);
    }
    return sent < 0 ? 0 : (size_t)sent;
}

bool reply_write(struct reply *reply, struct slice bytes) {
    struct slice wire = reply->framing == FRAMING_CHUNKED ? chunk_around(bytes) : bytes;
    if (reply->stage == REPLY_DIRECT && byte_queue_size(&reply->unsent) == 0) {
        wire = slice_after(wire, send_directly(reply->client, wire));
    }
    return wire.size == 0 || byte_queue_push(&reply->unsent, wire);
}

void reply_end(struct reply *reply, enum reply_ending ending) {
    bool owes_last_chunk =
        reply->is_head_direct && reply->framing == FRAMING_CHUNKED && ending == REPLY_COMPLETE;
    bool failed = owes_last_chunk && !byte_queue_push(&reply->unsent, LAST_CHUNK);
    reply->ending = failed ? REPLY_BROKEN : ending;
}

static void pump_direct(struct reply *reply) {
    struct slice waiting = byte_queue_peek(&reply->unsent);
    if (waiting.size) {
        byte_queue_drop(&reply->unsent, send_directly(reply->client, waiting));
    }
    if (byte_queue_size(&reply->unsent) || reply->ending == REPLY_OPEN) {
        return;
    }
    bool close_shows_abort = reply->is_head_direct && reply->framing != FRAMING_UNTIL_CLOSE;
    if (reply->ending == REPLY_BROKEN && !close_shows_abort) {
        reply_abort(reply);
        return;
    }
    /* A full close would reset a client that is still sending, before it has read the answer. */
    if (reply->is_head_direct) {
        shutdown(reply->client->socket, SHUT_WR);
    }
    reply->stage = REPLY_DONE;
    if (reply->tunnel) {
        close_tunnel(reply);
    } else {
        /* Ending a request costs as much as several events, and many streams may end at once. */
        client_resume_low_priority(reply->client);
    }
}

void reply_pump(struct reply *reply) {
    if (reply->stage == REPLY_DIRECT) {
        pump_direct(reply);
    } else if (reply->stage == REPLY_QUEUED &&
               (byte_queue_size(&reply->unsent) || reply->ending != REPLY_OPEN)) {
        client_resume(reply->client);
    }
}

void reply_flush(struct reply *reply) {
    if (reply->stage == REPLY_DIRECT) {
        return;
    }
    client_resume(reply->client);
    daemon_run(reply->client->daemon);
    if (reply->client && reply->stage == REPLY_DIRECT) {
        pump_direct(reply);
    }
}

void reply_abort(struct reply *reply) {
    /* Where closing is the proper end, only a reset tells of an abort. */
    if (reply->framing == FRAMING_UNTIL_CLOSE) {
        const struct sockaddr nowhere = {.sa_family = AF_UNSPEC};
        (void)connect(reply->client->socket, &nowhere, sizeof nowhere);
    }
    reply->stage = REPLY_DONE;
    reply->ending = REPLY_BROKEN;
    byte_queue_clear(&reply->unsent);
    client_cut(reply->client);
    if (reply->tunnel) {
        close_tunnel(reply);
    }
}
