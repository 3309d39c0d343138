/* Saves a call that had a problem as a capture, if --capture asks for that. */
#pragma once

#include "core/readers/inspection.h"
#include "proxy/record/transcriber.h"

/* It must not move. */
struct call_capture {
    struct transcript_budget budget;
    struct transcriber *transcriber; /* NULL without --capture */
};

/* Call call_capture_fini() whatever the result. */
bool call_capture_init(struct call_capture *capture, struct inspection *inspection);
void call_capture_fini(struct call_capture *capture);

/* For every step. One that `is_kept` goes into the capture; of any other, only its delay does. */
void call_capture_add(struct call_capture *capture, const struct step *step, bool is_kept);

/* Follows the last step, once the validator has finished. `error` is the transport's, or NULL.
 * It says on standard error what became of the capture. */
void call_capture_save(struct call_capture *capture, struct inspection *inspection,
                       const char *error);
