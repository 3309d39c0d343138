/* The response body on its way to the rules: decompressed, framed, read and recognised. */
#pragma once

#include "core/validator.h"

/* body.c */
void body_begin(agui_validator *v, const char *content_encoding);
void body_feed(agui_validator *v, struct slice bytes);
/* Goes on from a payload that was put off. */
void body_resume(agui_validator *v, const struct payload *payload, struct slice rest);
/* The rest of the body cannot be read. Frees its decoder, so that must not be running. */
void body_lose(agui_validator *v, enum skip_reason reason);
void body_take_json(agui_validator *v, const struct payload *payload);
/* Takes what a properly ended body left unframed, and says what that was. */
enum frame_tail body_take_tail(agui_validator *v, bool *was_whole_event);
void body_fini(struct body *body);
enum skip_reason decompress_skip_reason(enum decompress_status status);

static inline bool body_is_wanted(const agui_validator *v) {
    return v->stage != STAGE_IGNORING && v->stage != STAGE_REQUEST;
}

/* recognition.c: which exchanges are AG-UI. */
void recognise_head(agui_validator *v);
/* Returns whether the body is bare A2UI, going by its first payload. */
bool recognise_a2ui(agui_validator *v, const struct event *first, struct slice text);
/* `first` is NULL if the body ended without a payload, in the way that `ending` says. */
void recognise_body(agui_validator *v, const struct event *first, agui_ending ending);

/* request_body.c: takes no more of the request, and frees what was gathered. */
void request_close(agui_validator *v);
/* The same, for a request that is still wanted and cannot be read. */
void request_lose(agui_validator *v, enum skip_reason reason);
/* Judges what was gathered, and closes the request. */
void request_end(agui_validator *v);

/* Whether the request has a body that has yet to end. */
static inline bool request_is_under_way(const agui_validator *v) {
    return !v->request.has_ended && (v->request.head.is_post || v->request.body.size);
}
