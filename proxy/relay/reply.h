/* The response on its way to the client.
 *
 * libmicrohttpd writes the head, and a body of known length, which it counts. For any other body
 * the connection stays suspended once the head is out, and each piece is written straight to its
 * socket: one system call, where a resume would take five.
 *
 * libmicrohttpd takes no response until the request has ended, and no head that outgrows the
 * connection's memory. Such a one is written here, head and all, while it goes on reading any
 * upload; the connection then closes. */
#pragma once

#include "core/http/response_head.h"
#include "proxy/relay/byte_queue.h"
#include "proxy/relay/client.h"

enum reply_stage {
    REPLY_NONE,
    REPLY_READY,  /* it waits for the handler, which cannot answer until the request has ended */
    REPLY_QUEUED, /* libmicrohttpd is writing */
    REPLY_DIRECT, /* this file writes to the socket itself */
    REPLY_DONE,   /* nothing more will be written */
};

enum reply_framing {
    FRAMING_COUNTED,
    FRAMING_CHUNKED,
    FRAMING_UNTIL_CLOSE, /* for HTTP/1.0 */
    FRAMING_TUNNEL,
};

enum reply_ending { REPLY_OPEN, REPLY_COMPLETE, REPLY_BROKEN };

struct reply {
    struct client *client; /* NULL once libmicrohttpd has completed the request */
    enum reply_stage stage;
    enum reply_framing framing;
    enum reply_ending ending;
    bool is_head_direct;      /* written here, not by libmicrohttpd */
    struct byte_queue unsent; /* as it goes on the wire */

    int status;
    struct MHD_Response *response; /* while REPLY_READY */
    struct MHD_UpgradeResponseHandle *tunnel;
    struct byte_queue tunnel_input; /* what the client sent along with its request */
};

struct reply_options {
    bool to_http_1_0;
    bool closes_connection;
    bool is_early; /* the request has not ended */
};

void reply_init(struct reply *reply, struct client *client);
void reply_fini(struct reply *reply);

/* Why this head cannot go to the client, or NULL. */
const char *reply_find_fault(const struct reply *reply, const struct response_head *head);

/* These make it REPLY_READY, or REPLY_DIRECT if the head is written here. They return false when
 * out of memory. */
bool reply_with_head(struct reply *reply, const struct response_head *head,
                     struct reply_options options);
bool reply_with_error(struct reply *reply, int status, const char *text, bool closes_connection);

/* From libmicrohttpd's handler, when REPLY_READY. */
enum MHD_Result reply_queue(struct reply *reply);

/* Writes or keeps a piece of the body, which is not empty and has the margins that chunk_around()
 * needs. False when out of memory. */
bool reply_write(struct reply *reply, struct slice bytes);
/* No piece will follow. */
void reply_end(struct reply *reply, enum reply_ending ending);
/* Has libmicrohttpd write now, not on the loop's next turn. That may complete the request. */
void reply_flush(struct reply *reply);
/* Writes what the socket now takes, and ends the response if it has an ending and all is sent. */
void reply_pump(struct reply *reply);
/* Ends it now, in a way that the client cannot take for a proper end. */
void reply_abort(struct reply *reply);
