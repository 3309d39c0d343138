/* Symptoms that read what a rule keeps, and so share its limits. */
#pragma once

#include "core/findings/skips.h"

/* Lists `symptom` as skipped if a limit has kept `rule` from something. */
static inline void skip_rule_like(struct context *ctx, enum rule rule, enum rule symptom) {
    if (ctx->skips.reasons[rule]) {
        skip_rule(ctx, (enum skip_reason)(ctx->skips.reasons[rule] - 1), symptom);
    }
}
