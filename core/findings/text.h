/* The text of a peer's JSON strings, and the keyed hashes that rules keep in its place. */
#pragma once

#include "core/findings/skips.h"

/* Valid until the next call. Absent for a value that is no string, and when memory runs out. */
static inline struct slice text_of(struct context *ctx, struct jvalue string) {
    struct slice text = jvalue_text(string, &ctx->scratch);
    if (!text.data && string.kind == J_STRING) {
        skip_everything(ctx, SKIP_NO_MEMORY);
    }
    return text;
}

/* 0 for absent text. */
static inline fingerprint fingerprint_text(const struct context *ctx, struct slice text) {
    return text.data ? hash_bytes(&ctx->hash_key, UINT32_MAX, text) : 0;
}

static inline fingerprint fingerprint_of(struct context *ctx, struct jvalue string) {
    return fingerprint_text(ctx, text_of(ctx, string));
}
