/* A recorded exchange, read from the text of its capture, and what a replay tells of it. Each
 * replay takes time in proportion to the capture, and memory within the validator's limits. */
#pragma once

#include "config/settings.h"
#include "core/transcript/capture.h"
#include "proxy/routes/router.h"

#include <stdatomic.h>

/* The one `error` that trying again may mend. Reading a capture and its settings gives it too. */
#define RECORDED_NO_MEMORY "out of memory"

struct recorded {
    struct capture capture;
    const struct route *route;        /* the one that its path has now, held for its catalogs */
    const atomic_bool *is_cancelled;  /* borrowed; it makes a replay fail early */
    char error[SETTINGS_ERROR_BYTES]; /* why a function failed, as part of a sentence */
};

/* Borrows `text`. Call recorded_fini() whatever the result. */
bool recorded_read(struct recorded *recorded, struct slice text, struct router *router,
                   const atomic_bool *is_cancelled);
void recorded_fini(struct recorded *recorded);

#define AT_THE_END INT64_MAX

/* Conversation and Surfaces of page/api.d.ts. */
enum conversation_view { VIEW_MESSAGES, VIEW_SURFACES };

/* As it is just after `event`, where -1 is the request. Free it with agui_string_free(). NULL on
 * failure, or if `*event_count`, of those replayed, shows that there is no such event. */
char *recorded_conversation(struct recorded *recorded, enum conversation_view view, int64_t event,
                            int64_t *event_count);

/* RecordedEvents and RecordedRequest of page/api.d.ts. NULL on failure. */
json_t *recorded_events(struct recorded *recorded, int64_t from, int64_t count);
json_t *recorded_request(struct recorded *recorded);
