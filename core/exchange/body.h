/* The response body on its way to the rules: decompressed, framed, read and recognised. */
#pragma once

#include "core/exchange/exchange.h"

void body_begin(agui_validator *v, const char *content_encoding);
void body_feed(agui_validator *v, struct slice bytes);
/* The rest of the body cannot be read. Frees its decoder, so that must not be running. */
void body_lose(agui_validator *v, enum skip_reason reason);
void body_take_json(agui_validator *v, const struct payload *payload);
/* Goes on with what was deferred. */
void body_resume(agui_validator *v);
/* Takes what a properly ended body left unframed, and says what that was. */
enum frame_tail body_take_tail(agui_validator *v);
void body_fini(struct body *body);

static inline bool body_is_wanted(const agui_validator *v) {
    return v->ctx.stage != STAGE_IGNORING && v->ctx.stage != STAGE_REQUEST;
}
