/* Whether an event has a known type, and whether it and the request fit their schemas. */
#pragma once

#include "core/rules/ids.h"
#include "core/schema/check.h"

/* Returns the type that was meant, or EVENT_UNKNOWN. */
enum event_type judge_unknown_type(struct context *ctx, const struct event *event);
/* `is_retired` is true of the THINKING events. */
void judge_shape(struct ids *ids, const struct event *event, bool is_retired);
void judge_request_shape(struct ids *ids, struct jvalue input, struct jvalue messages);
