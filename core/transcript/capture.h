/* A transcript as a file, in the format of docs/captures.md. Both ways it is bytes in memory, and
 * neither needs a validator. */
#pragma once

#include "core/transcript/transcript.h"

#include <jansson.h>

#define CAPTURE_FORMAT "agui-proxy-capture"
/* How capture_write() begins every capture. */
#define CAPTURE_OPENING "{\n  \"format\": \"" CAPTURE_FORMAT "\",\n"
/* ASCII is safe on a terminal and in any editor. */
#define CAPTURE_JSON_FLAGS (JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15))

/* Above the highest --capture-max-bytes, and within what the scanner takes. */
enum { CAPTURE_MAX_BYTES = 2000 * 1024 * 1024 };
enum { CAPTURE_VERSION = 1, CAPTURE_ERROR_BYTES = 160, MICROSECONDS_PER_MS = 1000 };

/* The `route` of an exchange is a label: a route's name, a path, or this for all the rest. */
#define OTHER_ROUTE "other"
enum { MAX_LABEL_BYTES = 200 };

struct capture {
    /* From the request's head, since which its times count, to the end. It has no gap. */
    struct transcript transcript;
    bool request_is_cut;
    bool response_is_cut;
    /* Borrowed JSON text of the members with these names. A file may lack `exchange`. */
    struct slice exchange;
    struct slice settings;
    struct slice redacted; /* absent unless core/redact/ has been at it */
    struct step cut_end;   /* the STEP_END that capture_read() keeps out of a cut transcript */
};

/* Fills `out` with as many of the response's reads as its limit allows, and returns whether the
 * response is whole. If even the rest does not fit, or memory runs out, `out->status` says so. */
bool capture_write(const struct capture *capture, struct buffer *out);

/* `text` is under 4 GiB, and must outlive `capture`. A response that is cut has no STEP_END. On
 * failure `error` names the cause. Clear the transcript whatever the result. */
bool capture_read(struct capture *capture, struct slice text, char error[CAPTURE_ERROR_BYTES]);

/* NULL past the last. */
static inline const char *capture_ending_name(agui_ending ending) {
    static const char *const names[] = {
        [AGUI_ENDING_COMPLETE] = "complete",
        [AGUI_ENDING_BROKEN] = "broken",
        [AGUI_ENDING_ABANDONED] = "abandoned",
        [AGUI_ENDING_UNREACHABLE] = "unreachable",
    };
    return ending <= AGUI_ENDING_UNREACHABLE ? names[ending] : NULL;
}
