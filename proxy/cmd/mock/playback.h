/* Plays a script on one connection, with its pauses and its ending. It blocks, so the connection
 * needs a thread of its own. */
#pragma once

#include "proxy/cmd/mock/script.h"

#include <microhttpd.h>

/* The caller sets the first three members, and calls script_fini() once the request is over. */
struct playback {
    struct script script;
    double speed; /* 0 does not wait */
    int stop_fd;  /* ends the playback by becoming readable */

    int socket;
    agui_time started_at;
    struct step_walk walk;
    struct slice unsent;
};

/* For the access handler, whose result it returns. `playback` must stay in place from here on. */
enum MHD_Result playback_start(struct playback *playback, struct MHD_Connection *connection,
                               const char *method);
