/* A script: a response that is ready to be played, with its pauses and its ending. */
#pragma once

#include "core/transcript/transcript.h"

/* Zeroed, it is empty. Fill it, end it with script_end(), and free it with script_fini(). */
struct script {
    /* A head unless no response came, pieces of the body, and the end. Their times count from the
     * end of the request. */
    struct transcript steps;
    bool keeps_cors; /* the head's CORS headers are the point, so the server adds none */
    bool has_failed; /* out of memory */
};

void script_fini(struct script *script);

void script_add(struct script *script, struct step step);
/* A head with status 200, for SSE. */
void script_begin_stream(struct script *script, agui_time time, bool has_content_length);
/* One event as an SSE frame, on one line however its JSON is laid out. `frame_end` is "\n\n". */
void script_add_event(struct script *script, agui_time time, struct slice json,
                      const char *frame_end);
void script_end(struct script *script, agui_time time, agui_ending ending);

/* A whole response, in place of all that the script had. `fields` are as in a head's step. */
void script_with_body(struct script *script, int status, struct slice fields, struct slice body);
/* The same for plain text. */
void script_with_text(struct script *script, int status, struct slice text);

/* The head's status, or 0 if there is no head. */
int script_status(const struct script *script);
agui_ending script_ending(const struct script *script);
agui_time script_duration(const struct script *script);
