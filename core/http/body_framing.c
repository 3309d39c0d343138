#include "core/http/body_framing.h"

#include "core/http/fields.h"

static enum body_state end_line(struct body_framing *framing, enum body_state next) {
    framing->after_line = next;
    return BODY_AFTER_CR;
}

static enum body_state end_size_line(struct body_framing *framing) {
    return end_line(framing, framing->left ? BODY_IN_CHUNK_DATA : BODY_AT_TRAILER);
}

static enum body_state step_to_extension(char c) {
    return c == ';'                ? BODY_IN_CHUNK_EXTENSION
           : c == ' ' || c == '\t' ? BODY_BEFORE_EXTENSION
                                   : BODY_MALFORMED;
}

static enum body_state step_in_size(struct body_framing *framing, char c) {
    int digit = hex_value(c);
    if (digit >= 0 && framing->left <= UINT64_MAX / 16) {
        framing->left = framing->left * 16 + (uint64_t)digit;
        return BODY_IN_CHUNK_SIZE;
    }
    if (framing->state == BODY_AT_CHUNK) {
        return BODY_MALFORMED;
    }
    return c == '\r' ? end_size_line(framing) : step_to_extension(c);
}

static enum body_state step_in_text(enum body_state state, char c) {
    bool is_control = ((unsigned char)c < ' ' && c != '\t') || c == 0x7F;
    return is_control ? BODY_MALFORMED : state;
}

static enum body_state step_in_name(char c) {
    return http_is_token_character(c) ? BODY_IN_TRAILER_NAME : BODY_MALFORMED;
}

/* Takes one byte that is not payload. It is strict: the client gets chunks framed afresh, so
 * leniency here would hide a fault of the agent's. */
static enum body_state step(struct body_framing *framing, char c) {
    switch (framing->state) {
    case BODY_AT_CHUNK:
    case BODY_IN_CHUNK_SIZE:
        return step_in_size(framing, c);
    case BODY_BEFORE_EXTENSION:
        return step_to_extension(c);
    case BODY_IN_CHUNK_EXTENSION:
        return c == '\r' ? end_size_line(framing) : step_in_text(framing->state, c);
    case BODY_AFTER_CHUNK_DATA:
        return c == '\r' ? end_line(framing, BODY_AT_CHUNK) : BODY_MALFORMED;
    case BODY_AT_TRAILER:
        return c == '\r' ? end_line(framing, BODY_ENDED) : step_in_name(c);
    case BODY_IN_TRAILER_NAME:
        return c == ':' ? BODY_IN_TRAILER_VALUE : step_in_name(c);
    case BODY_IN_TRAILER_VALUE:
        return c == '\r' ? end_line(framing, BODY_AT_TRAILER) : step_in_text(framing->state, c);
    case BODY_AFTER_CR:
        return c == '\n' ? framing->after_line : BODY_MALFORMED;
    default:
        return framing->state;
    }
}

/* Returns how many of the `available` bytes are payload. */
static size_t take_payload(struct body_framing *framing, size_t available) {
    size_t size = framing->left < available ? (size_t)framing->left : available;
    framing->left -= size;
    if (framing->left == 0) {
        framing->state = framing->state == BODY_IN_COUNTED ? BODY_ENDED : BODY_AFTER_CHUNK_DATA;
    }
    return size;
}

struct slice body_framing_strip(struct body_framing *framing, char *bytes, size_t size) {
    if (framing->state == BODY_UNTIL_CLOSE) {
        return (struct slice){bytes, size};
    }
    char *payload = bytes;
    size_t payload_size = 0;
    size_t at = 0;
    while (at < size && framing->state < BODY_ENDED) {
        if (framing->state != BODY_IN_COUNTED && framing->state != BODY_IN_CHUNK_DATA) {
            framing->state = step(framing, bytes[at++]);
            continue;
        }
        size_t run = take_payload(framing, size - at);
        if (payload_size) {
            memmove(payload + payload_size, bytes + at, run);
        } else {
            payload = bytes + at;
        }
        payload_size += run;
        at += run;
    }
    framing->has_surplus |= at < size;
    return (struct slice){payload, payload_size};
}
