/* The trace that an exchange belongs to: that of its request's W3C traceparent, or a new one. */
#pragma once

#include "core/base/field_list.h"
#include "core/base/hash.h"

#include <stdatomic.h>

enum { TRACE_ID_BYTES = 16, SPAN_ID_BYTES = 8, MAX_TRACE_STATE_BYTES = 512 };

enum trace_flag { TRACE_SAMPLED = 1, TRACE_RANDOM = 2 };

/* Never all zero, which stands for no span. */
struct span_id {
    uint8_t bytes[SPAN_ID_BYTES];
};

/* Gives ids that look random, to any thread. It needs a random key. */
struct id_source {
    struct hash_key key;
    atomic_uint_fast64_t next;
};

struct span_id id_source_draw(struct id_source *source);

struct trace_context {
    uint8_t id[TRACE_ID_BYTES];
    char id_text[2 * TRACE_ID_BYTES + 1];
    struct span_id parent;
    bool has_parent;
    uint8_t flags; /* enum trace_flag; a new trace has both */
    char state[];  /* the request's tracestate, in printable ASCII; empty without one */
};

/* These return one allocation, for the caller to free, or NULL when out of memory. */

/* NULL also unless the request has exactly one traceparent, and that is valid. */
struct trace_context *trace_context_read(const struct fields *request);
struct trace_context *trace_context_new(struct id_source *source);
