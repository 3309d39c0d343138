/* https://www.w3.org/TR/trace-context/ */
#include "proxy/record/trace_context.h"

#include "core/http/fields.h"

#include <stdlib.h>

static const char DIGITS[] = "0123456789abcdef";

struct span_id id_source_draw(struct id_source *source) {
    uint64_t number = source->next++;
    fingerprint hash = hash_bytes(&source->key, 0, BYTES_OF(number));
    struct span_id id;
    memcpy(id.bytes, &hash, sizeof id.bytes);
    return id;
}

static struct trace_context *allocate(const struct trace_context *head, struct slice state) {
    struct trace_context *context = calloc(1, sizeof *context + state.size + 1);
    if (!context) {
        return NULL;
    }
    *context = *head;
    for (size_t i = 0; i < TRACE_ID_BYTES; i++) {
        context->id_text[2 * i] = DIGITS[head->id[i] >> 4];
        context->id_text[2 * i + 1] = DIGITS[head->id[i] & 15];
    }
    memcpy(context->state, state.data, state.size);
    return context;
}

struct trace_context *trace_context_new(struct id_source *source) {
    struct trace_context head = {.flags = TRACE_SAMPLED | TRACE_RANDOM};
    for (size_t at = 0; at < TRACE_ID_BYTES; at += SPAN_ID_BYTES) {
        memcpy(head.id + at, id_source_draw(source).bytes, SPAN_ID_BYTES);
    }
    return allocate(&head, SLICE(""));
}

/* Reads up to the next dash, which must be `size` bytes in lower-case hex. */
static bool read_part(struct slice *rest, uint8_t *bytes, size_t size) {
    struct slice part = slice_split(rest, '-');
    if (part.size != 2 * size) {
        return false;
    }
    for (size_t i = 0; i < part.size; i++) {
        const char *digit = memchr(DIGITS, part.data[i], sizeof DIGITS - 1);
        if (!digit) {
            return false;
        }
        bytes[i / 2] = (uint8_t)(bytes[i / 2] << 4 | (digit - DIGITS));
    }
    return true;
}

static bool read_id(struct slice *rest, uint8_t *bytes, size_t size) {
    static const uint8_t none[TRACE_ID_BYTES];
    return read_part(rest, bytes, size) && memcmp(bytes, none, size) != 0;
}

/* A later version may have more parts. */
static bool read_parent(struct slice text, struct trace_context *context) {
    uint8_t version = 0;
    bool is_valid = read_part(&text, &version, 1) && version != 0xFF &&
                    read_id(&text, context->id, TRACE_ID_BYTES) &&
                    read_id(&text, context->parent.bytes, SPAN_ID_BYTES) &&
                    read_part(&text, &context->flags, 1) && (version > 0 || !text.data);
    context->flags &= TRACE_SAMPLED | TRACE_RANDOM;
    return is_valid;
}

static bool is_usable_state(struct slice state) {
    for (size_t i = 0; i < state.size; i++) {
        if (state.data[i] < ' ' || state.data[i] > '~') {
            return false;
        }
    }
    return state.data && state.size <= MAX_TRACE_STATE_BYTES;
}

struct trace_context *trace_context_read(const struct fields *request) {
    const char *parent = fields_get(request, "traceparent");
    struct trace_context head = {.has_parent = true};
    if (!parent || fields_count(request, "traceparent") > 1 ||
        !read_parent(slice_of(parent), &head)) {
        return NULL;
    }
    struct field_value state = fields_value(request, "tracestate");
    struct slice text = slice_of(state.text);
    struct trace_context *context = allocate(&head, is_usable_state(text) ? text : SLICE(""));
    free(state.joined);
    return context;
}
