/* The tokens of a run, summed over the models that it used. Zeroed, it has none. */
#pragma once

#include "proxy/sinks/spans/span.h"

enum { TOKEN_KINDS = 5 };

struct token_usage {
    int64_t tokens[TOKEN_KINDS];
    bool has_tokens[TOKEN_KINDS];
    struct span_label provider; /* these two are empty unless all entries agree */
    struct span_label model;
};

/* Replaces it by an event's `usage`, if that has entries. */
void usage_read(struct token_usage *usage, struct jvalue entries);
void usage_describe(const struct token_usage *usage, struct attributes *attributes);
