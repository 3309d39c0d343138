/* One run of `check`. Whatever reads the target gives it one exchange or several, each through
 * `validator`; it prints the findings as they come, and collects them in the report. */
#pragma once

#include "config/settings.h"
#include "core/base/buffer.h"
#include "proxy/cmd/check/progress.h"

enum { FAILURE_BYTES = 512 };

/* How the findings of one exchange are presented. Strings are borrowed. */
struct presentation {
    const char *origin;   /* which of several exchanges, or NULL */
    int64_t lines_before; /* of the file, before the body */
    bool has_fixed_line;  /* the body's lines are not the file's, so `lines_before` stands alone */
    bool may_be_edited;   /* the line endings may be an editor's */
    bool has_timed_out;
};

struct inspection {
    const struct settings *settings;
    agui_config *config;
    agui_report *report;
    struct buffer request; /* from --request; empty without it */
    agui_format format;
    bool color;
    bool has_printed;
    struct progress progress;
    uint64_t events; /* of the exchanges that have ended */

    agui_validator *validator; /* NULL between exchanges */
    struct presentation presentation;
    char last_skip[FAILURE_BYTES / 2];
    char failure[FAILURE_BYTES];
};

/* Frees the config, report, request and validator. */
void inspection_fini(struct inspection *inspection);

/* Keeps the first reason why the target cannot be checked, and returns false. Every function of
 * this command that returns false for a failure has called it. */
__attribute__((format(printf, 2, 3))) bool inspection_fail(struct inspection *inspection,
                                                           const char *format, ...);

bool inspection_begin(struct inspection *inspection, agui_source source,
                      struct presentation presentation);
/* The same for a file's only exchange, with the request if there is one. */
bool inspection_begin_recording(struct inspection *inspection, struct presentation presentation);

/* Finishes the validator and adds it to the report. Returns whether its body was judged. */
bool inspection_end(struct inspection *inspection, agui_ending ending, agui_time now);
/* The same for a target's only exchange, where a body that was not judged is a failure. */
bool inspection_end_target(struct inspection *inspection, agui_ending ending, agui_time now);

void inspection_note_unchecked(struct inspection *inspection, const char *reason);

/* Call it before waiting for input: it lets out what was printed, and shows progress. */
void inspection_pause(struct inspection *inspection);
