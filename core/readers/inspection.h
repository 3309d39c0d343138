/* One run of `check`, `show` or `mock` on its target. Whatever reads that gives it one exchange or
 * several, each through `validator`; it prints the findings as they come, and collects them in the
 * report. */
#pragma once

#include "core/base/buffer.h"
#include "core/readers/progress.h"
#include "core/settings/settings.h"
#include "core/transcript/step.h"

enum { FAILURE_BYTES = 512 };

/* How the findings of one exchange are presented. Strings are borrowed. */
struct presentation {
    const char *origin;      /* which of several exchanges, or NULL */
    const char *route;       /* as a capture names it, or NULL */
    const char *cut;         /* why the file has only the start of the response, or NULL */
    int64_t started_unix_us; /* of a capture; 0 if unknown */
    int64_t lines_before;    /* of the file, before the body */
    bool has_fixed_line; /* the body's lines are not the file's, so `lines_before` stands alone */
    bool may_be_edited;  /* the line endings may be an editor's */
    bool has_timed_out;
};

/* Takes the place of the printing, for `show` and `mock`. `origin` is as in struct presentation.
 * Only `on_end` is required. */
struct viewer {
    void *user;
    /* Returns whether to keep the conversation of the exchange that begins. */
    bool (*on_begin)(void *user, const char *origin);
    /* The validator has finished, and dies on return. */
    void (*on_end)(void *user, const char *origin, const agui_validator *validator);
    /* Something was not read or judged. This may come after on_end(). */
    void (*on_gap)(void *user, const char *origin, const char *reason);
};

/* Follows each exchange as it is judged. Any function may be NULL. Arguments die on return. */
struct watcher {
    void *user;
    /* A recording may lack either head and the request. The last step is always STEP_END. */
    void (*on_step)(void *user, const struct step *step);
    /* In place of the steps of a body, for events that were saved without their framing. */
    void (*on_unframed)(void *user, struct slice json);
    /* Each event as it is judged, however it came, before its findings. */
    void (*on_payload)(void *user, const char *type, struct slice json);
    /* Whether to leave a finding out of the report. */
    bool (*hides_finding)(void *user, const agui_finding *finding);
    /* `is_known` if the baseline has it. */
    void (*on_finding)(void *user, const agui_finding *finding, bool is_known);
};

/* The names that a config file gives to paths. */
struct route_names {
    const void *user;
    /* NULL, or a function that returns a name that lasts, or NULL. */
    const char *(*find)(const void *user, const char *path);
};

struct inspection {
    const struct core_settings *settings;
    agui_config *config;
    agui_report *report;
    agui_baseline *baseline; /* or NULL */
    struct route_names routes;
    const char *file;      /* which of several is being read; borrowed, or NULL */
    struct buffer request; /* from --request; empty without it */

    const struct viewer *viewer; /* borrowed, or NULL */
    struct watcher watcher;

    bool takes_any_status; /* an error status is no failure */
    agui_format format;
    bool color;
    bool has_printed;
    struct progress progress; /* its events are those of the exchanges that have ended */
    void (*on_progress)(struct progress progress); /* or NULL */

    agui_validator *validator; /* NULL between exchanges */
    struct presentation presentation;
    char last_skip[FAILURE_BYTES / 2];
    char failure[FAILURE_BYTES];
};

/* Frees the config, report, baseline, request and validator. */
void inspection_fini(struct inspection *inspection);

/* A thread memory for exchanges that belong together, for the caller to free; or NULL. */
agui_threads *inspection_new_threads(const struct inspection *inspection);

/* Keeps the first reason why the target cannot be checked, and returns false. Every function of
 * the readers that returns false for a failure has called it. */
__attribute__((format(printf, 2, 3))) bool inspection_fail(struct inspection *inspection,
                                                           const char *format, ...);

/* Turns to the next of several files, and forgets what the last one left: its settings, its
 * failure, and any exchange that it did not end. `path` is borrowed until the next call. */
bool inspection_begin_file(struct inspection *inspection, const char *path);

bool inspection_begin(struct inspection *inspection, agui_source source,
                      struct presentation presentation);
/* The same for a file's only exchange, with the request if there is one. */
bool inspection_begin_recording(struct inspection *inspection, struct presentation presentation);

/* Judges a step of the exchange that has begun. Its end is for the functions below. */
void inspection_take(struct inspection *inspection, const struct step *step);
/* The same for one event that has no framing. */
void inspection_take_event(struct inspection *inspection, struct slice json, int64_t line);

/* Finishes the validator and adds it to the report. Returns whether its body was judged. */
bool inspection_end(struct inspection *inspection, agui_ending ending, agui_time now);
/* The same for a target's only exchange, where a body that was not judged is a failure. */
bool inspection_end_target(struct inspection *inspection, agui_ending ending, agui_time now);

void inspection_note_unchecked(struct inspection *inspection, const char *reason);

/* Call it before waiting for input: it lets out what was printed, and shows progress. */
void inspection_pause(struct inspection *inspection);
