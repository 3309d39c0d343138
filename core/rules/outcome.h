/* What a terminal event says about its run. */
#pragma once

#include "core/rules/calls.h"

/* Clients read an outcome that they do not know as success. */
agui_outcome outcome_named_by(const struct event *event);
void judge_outcome(struct calls *calls, const struct event *event);
void judge_usage(struct context *ctx, const struct event *event);
