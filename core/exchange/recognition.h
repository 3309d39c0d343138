/* Which exchanges are AG-UI. Each function moves the context's stage on. */
#pragma once

#include "core/exchange/exchange.h"

void recognise_head(agui_validator *v);
/* Returns whether the body is bare A2UI, going by its first payload. */
bool recognise_a2ui(agui_validator *v, const struct event *first, struct slice text);
/* `first` is NULL if the body ended without a payload, in the way that `ending` says. */
void recognise_body(agui_validator *v, const struct event *first, agui_ending ending);
/* For a body that does not decode. Returns whether it was a run's, whose judging this then ends. */
bool recognise_undecodable(agui_validator *v);
