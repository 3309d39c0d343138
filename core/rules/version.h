/* The protocolVersion that each side declares. `declared` is that member, of any kind. */
#pragma once

#include "core/findings/findings.h"

struct version version_of(const struct context *ctx, struct jvalue declared);
void judge_request_version(struct context *ctx, struct jvalue declared);
void judge_run_version(struct context *ctx, struct jvalue declared);
