/* Reads accepted JSON flat, from left to right. Nested walks would recurse as deep as the peer
 * likes, and scan the same text again at each level. Numbers and literals are passed over. */
#pragma once

#include "core/json/pointer.h"
#include "core/json/scan.h"

enum token { TOKEN_END, TOKEN_OPEN, TOKEN_CLOSE, TOKEN_COMMA, TOKEN_KEY, TOKEN_STRING };

struct tokens {
    const char *at;
    const char *end;
    struct jvalue string; /* the last key or string */
};

static inline struct tokens tokens_of(struct jvalue value) {
    return (struct tokens){.at = value.start, .end = value.start + value.size};
}

enum token tokens_next(struct tokens *tokens);

/* From `whole` to the value in it that starts at `place`. */
struct pointer pointer_to_place(struct jvalue whole, const char *place);
