/* Rewrites a JavaScript pattern, as the flag u reads it, in PCRE2's syntax. The two share much
 * syntax to which they give different meanings, so only what is known to agree gets through. */
#pragma once

#include "core/base/buffer.h"

enum syntax {
    SYNTAX_EXACT,
    SYNTAX_FOREIGN, /* another dialect's, or PCRE2 would match it differently */
    SYNTAX_BROKEN,
};

struct translation {
    enum syntax syntax;
    bool has_properties; /* \p or \P */
    size_t widest_class; /* in bytes of the result */
    /* The most characters that one item can pass over before it fails. */
    size_t longest_attempt;
};

/* The caller checks the status of `out`. */
struct translation pattern_translate(struct slice pattern, struct buffer *out);
