#include "proxy/relay/upstream.h"

enum { STATUS_FIRST_REFUSAL = 300 };

static enum request_kind kind_of(const struct request *request) {
    if (request->wants_upgrade) {
        return REQUEST_UPGRADE;
    }
    if (request->body != BODY_NONE) {
        return request->body == BODY_CHUNKED ? REQUEST_CHUNKED : REQUEST_PLAIN;
    }
    const char *method = request->method;
    bool has_no_effect =
        strcmp(method, "GET") == 0 || strcmp(method, "HEAD") == 0 || strcmp(method, "OPTIONS") == 0;
    return has_no_effect ? REQUEST_REPEATABLE : REQUEST_PLAIN;
}

bool upstream_open(struct upstream *upstream, struct pool *pool, struct task *owner,
                   const struct upstream_plan *plan) {
    const struct request *request = plan->request;
    *upstream = (struct upstream){
        .upload = byte_queue_empty(),
        .upload_stage = UPLOAD_OPEN,
        .kind = kind_of(request),
        .head = {.fields = fields_with_limit(SIZE_MAX),
                 .max_bytes = plan->max_head_bytes,
                 .answers_head_request = strcmp(request->method, "HEAD") == 0},
        .line = buffer_with_limit(plan->max_head_bytes),
        .retry_request = buffer_with_limit(SIZE_MAX),
    };
    if (!request_write_head(request, &plan->forwarding, &upstream->upload.bytes)) {
        return false;
    }
    upstream->connection =
        upstream->kind == REQUEST_REPEATABLE ? pool_reuse(pool, plan->agent, owner) : NULL;
    if (upstream->connection) {
        task_soon(pool->tasks, owner);
        return buffer_append(&upstream->retry_request, byte_queue_peek(&upstream->upload));
    }
    upstream->connection = pool_open(pool, plan->agent, owner);
    return upstream->connection != NULL;
}

static void give_back_connection(struct upstream *upstream) {
    struct connection *connection = upstream->connection;
    const struct response_head *head = &upstream->head;
    bool is_upload_whole =
        upstream->upload_stage == UPLOAD_CLOSED && upstream_has_sent_all(upstream);
    bool is_complete = upstream_state(upstream) == UPSTREAM_COMPLETE;
    if (is_upload_whole && is_complete && upstream->kind == REQUEST_REPEATABLE &&
        head->keeps_connection && !head->framing.has_surplus &&
        connection->stage == CONNECTION_OPEN) {
        pool_keep(connection);
    } else {
        bool is_tunnel = head->status == STATUS_SWITCHING_PROTOCOLS;
        pool_drop(connection, is_tunnel ? CLOSE_PLAINLY : CLOSE_AND_RESET);
    }
}

static void abandon_upload(struct upstream *upstream) {
    upstream->upload_stage = UPLOAD_ABANDONED;
    byte_queue_clear(&upstream->upload);
}

void upstream_close(struct upstream *upstream) {
    if (upstream->connection) {
        give_back_connection(upstream);
        upstream->connection = NULL;
    }
    abandon_upload(upstream);
    fields_fini(&upstream->head.fields);
    buffer_fini(&upstream->line);
    buffer_fini(&upstream->retry_request);
}

/* ---- The request ---------------------------------------------------------------------------- */

bool upstream_send(struct upstream *upstream, struct slice bytes) {
    struct byte_queue *upload = &upstream->upload;
    if (upstream->upload_stage != UPLOAD_OPEN) {
        return true;
    }
    if (upstream->kind != REQUEST_CHUNKED) {
        return byte_queue_push(upload, bytes);
    }
    char line[CHUNK_LINE_BYTES];
    return byte_queue_push(upload, chunk_line_before(line + sizeof line, bytes.size)) &&
           byte_queue_push(upload, bytes) && byte_queue_push(upload, SLICE("\r\n"));
}

bool upstream_close_upload(struct upstream *upstream) {
    if (upstream->upload_stage != UPLOAD_OPEN) {
        return true;
    }
    upstream->upload_stage = UPLOAD_CLOSED;
    return upstream->kind != REQUEST_CHUNKED || byte_queue_push(&upstream->upload, LAST_CHUNK);
}

void upstream_write(struct upstream *upstream) {
    struct connection *connection = upstream->connection;
    if (connection->stage == CONNECTION_OPENING) {
        connection_finish_opening(connection);
    }
    if (connection->stage != CONNECTION_OPEN || upstream_has_sent_all(upstream)) {
        return;
    }
    ssize_t sent = connection_write(connection, byte_queue_peek(&upstream->upload));
    if (sent >= 0) {
        byte_queue_drop(&upstream->upload, (size_t)sent);
    } else {
        /* An agent that refuses an upload and closes may still have answered. */
        abandon_upload(upstream);
        connection->is_readable = true;
    }
}

/* ---- The response --------------------------------------------------------------------------- */

/* Not from the pool, whose other connections may have died the same way. */
static void try_again(struct upstream *upstream) {
    struct connection *fresh = pool_open_alike(upstream->connection);
    if (!fresh) {
        upstream->lacks_memory = true;
        return;
    }
    pool_drop(upstream->connection, CLOSE_AND_RESET);
    upstream->connection = fresh;
    byte_queue_clear(&upstream->upload);
    upstream->upload.bytes = upstream->retry_request;
    upstream->upload_stage = UPLOAD_CLOSED;
    upstream->retry_request = buffer_with_limit(SIZE_MAX);
}

static void note_complete_head(struct upstream *upstream) {
    int status = upstream->head.status;
    buffer_fini(&upstream->line);
    if (status == STATUS_SWITCHING_PROTOCOLS && upstream->kind != REQUEST_UPGRADE) {
        upstream->head_fault = "it switches protocols, which the client did not ask for";
    }
    bool has_more = upstream->upload_stage == UPLOAD_OPEN || !upstream_has_sent_all(upstream);
    if (status >= STATUS_FIRST_REFUSAL && has_more) {
        abandon_upload(upstream);
    }
}

/* Returns how many of the bytes belong to the head. */
static size_t read_head(struct upstream *upstream, struct slice bytes) {
    struct slice rest = bytes;
    upstream->head_fault = response_head_take(&upstream->head, &upstream->line, &rest);
    upstream->lacks_memory = upstream->line.status == BUFFER_NO_MEMORY ||
                             upstream->head.fields.bytes.status == BUFFER_NO_MEMORY;
    if (upstream->head.is_complete) {
        note_complete_head(upstream);
    }
    return bytes.size - rest.size;
}

struct slice upstream_receive(struct upstream *upstream, struct read_space *space, size_t room) {
    struct connection *connection = upstream->connection;
    char *bytes = space->bytes + CHUNK_LINE_BYTES;
    size_t size =
        connection->stage == CONNECTION_OPEN ? connection_read(connection, bytes, room) : 0;
    size_t head_size = 0;
    if (!upstream->head.is_complete) {
        if (size) {
            buffer_fini(&upstream->retry_request);
            head_size = read_head(upstream, (struct slice){bytes, size});
        } else if (upstream->retry_request.size && connection->stage != CONNECTION_OPEN) {
            try_again(upstream);
        }
        if (!upstream->head.is_complete) {
            return NO_SLICE;
        }
    }
    return body_framing_strip(&upstream->head.framing, bytes + head_size, size - head_size);
}

void upstream_watch(struct upstream *upstream, bool is_reading) {
    if (upstream->connection->stage == CONNECTION_OPEN) {
        connection_watch(upstream->connection,
                         (is_reading ? UV_READABLE : 0) |
                             (upstream_has_sent_all(upstream) ? 0 : UV_WRITABLE));
    }
}

enum upstream_state upstream_state(const struct upstream *upstream) {
    enum connection_stage stage = upstream->connection->stage;
    enum body_state body = upstream->head.framing.state;
    if (upstream->head_fault || upstream->lacks_memory || body == BODY_MALFORMED) {
        return UPSTREAM_FAILED;
    }
    if (upstream->head.is_complete &&
        (body == BODY_ENDED || (body == BODY_UNTIL_CLOSE && stage == CONNECTION_ENDED))) {
        return UPSTREAM_COMPLETE;
    }
    return stage == CONNECTION_OPEN || stage == CONNECTION_OPENING ? UPSTREAM_OPEN
                                                                   : UPSTREAM_FAILED;
}
