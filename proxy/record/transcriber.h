/* Keeps an exchange's steps in memory, in case a finding makes it worth a capture. It belongs to
 * one thread at a time. Nothing here fails: at a limit it keeps less. */
#pragma once

#include "core/transcript/capture.h"

#include <stdatomic.h>

/* What became of an exchange that was to be captured. From CAPTURE_TOO_LARGE on, it has no file. */
enum capture_result {
    CAPTURE_NOT_DUE,
    CAPTURE_WHOLE,
    CAPTURE_CUT,
    CAPTURE_TOO_LARGE,
    CAPTURE_NO_MEMORY,
    CAPTURE_FELL_BEHIND, /* validation did, or the disk */
    CAPTURE_WRITE_FAILED,
    CAPTURE_RESULT_COUNT,
};

static inline bool capture_exists(enum capture_result result) {
    return result == CAPTURE_WHOLE || result == CAPTURE_CUT;
}

/* NULL for CAPTURE_NOT_DUE. */
const char *capture_result_name(enum capture_result result);

/* Shared by all transcribers, which it outlives. */
struct transcript_budget {
    size_t max_bytes_each;
    size_t max_bytes_in_all;
    atomic_size_t used_bytes;
};

struct transcriber {
    struct capture capture;     /* without `exchange` and `settings` */
    enum capture_result result; /* CAPTURE_WHOLE, or why the steps were dropped */
    int64_t started_unix_ms;
    char *settings; /* owned; NULL until a capture is due */

    struct transcript_budget *budget;
    size_t charged_bytes;
    agui_time started_at;
    agui_time proxy_delay; /* since the last step that was kept with a time */
    size_t request_bytes;
    enum { BODY_MAY_BE_JSON, BODY_ENCODED, BODY_OPAQUE } request_body;
    bool has_origin;
    int status; /* 0 until the response's head */
};

/* NULL when out of memory. */
struct transcriber *transcriber_new(struct transcript_budget *budget, agui_time started_at);
/* Accepts NULL. */
void transcriber_free(struct transcriber *transcriber);

/* Charges more memory, whatever the budget says, until the transcriber is freed. */
void transcriber_overdraw(struct transcriber *transcriber, size_t bytes);

/* Copies the step. Its delay is not read: add that to `proxy_delay` first, for any step. */
void transcriber_add(struct transcriber *transcriber, struct step step);

/* False once it is plain that the exchange is no run, and will have no warning, error or symptom.
 */
bool transcriber_may_be_wanted(const struct transcriber *transcriber, const agui_summary *summary);
