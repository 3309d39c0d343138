/* The HTTP server of a mock agent. It reads a request whole, asks for a script, and plays that. */
#pragma once

#include "proxy/cmd/mock/script.h"
#include "proxy/cmd/serve/listener.h"

#include <stdatomic.h>

enum { CALL_NOTE_BYTES = 768 };

/* One request. Its texts are borrowed until the answering function returns. */
struct call {
    const char *method;
    const char *path; /* as it was sent, without the query */
    struct slice body;
    struct script *script;      /* empty; to be filled and ended */
    char note[CALL_NOTE_BYTES]; /* for the request's line: who answers, and why */
};

/* Answers with one line of text, which is the call's note too. */
__attribute__((format(printf, 3, 4))) void call_refuse(struct call *call, int status,
                                                       const char *format, ...);

struct mock_server {
    /* The caller sets these. `answer` runs on several threads at once. */
    void (*answer)(void *user, struct call *call);
    void *user;
    size_t max_request_mib;
    double speed;             /* 0 does not wait */
    agui_time longest_script; /* at speed 1; may be left 0 if it is under a minute */
    bool passes_preflights;   /* to `answer` */
    bool prints_requests;     /* a line for each, on standard output */

    struct listener listener; /* the daemon closes its socket */
    struct MHD_Daemon *daemon;
    int stop_fd;
    atomic_size_t open_requests;
    atomic_size_t held_bytes; /* of the bodies of requests */
};

/* Serves on threads of its own. `server` must stay in place until mock_server_stop(). Returns why
 * it failed, or NULL. */
const char *mock_server_start(struct mock_server *server, const struct address *address);
/* Drops the connections that are open. Only after a start that succeeded. */
void mock_server_stop(struct mock_server *server);
