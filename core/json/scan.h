/* A JSON scanner that allocates nothing and accepts exactly what JavaScript's JSON.parse accepts.
 * The steps are inline so that the loop over an event's members compiles to straight code. */
#pragma once

#include "core/base/vector.h"
#include "core/json/jvalue.h"

enum { SCAN_MAX_DEPTH = 65536 };

enum scan_status {
    SCAN_OK,
    SCAN_INVALID,
    SCAN_CUT_SHORT, /* more text could make it JSON */
    SCAN_TOO_DEEP,
};

struct scan_result {
    enum scan_status status;
    struct jvalue value; /* absent unless SCAN_OK */
    size_t error_offset;
    bool invalid_utf8; /* inside a string, where a browser substitutes U+FFFD and goes on */
};

/* Scans one whole document, of under 4 GiB. `max_depth` is at most SCAN_MAX_DEPTH. */
struct scan_result scan_json(struct slice text, size_t max_depth);

/* Each step below starts at `at` and returns where it ended, or NULL with `result` filled in. */
struct scanner {
    const char *start;
    const char *end;
    size_t max_depth;
    struct scan_result result;
};

static inline struct scanner scanner_of(struct slice text, size_t max_depth) {
    return (struct scanner){
        .start = text.data, .end = text.data + text.size, .max_depth = max_depth};
}

const char *scan_fail(struct scanner *scanner, const char *at);
const char *scan_string_rest(struct scanner *scanner, const char *at, bool *plain);
const char *scan_other_value(struct scanner *scanner, const char *at, struct jvalue *value);

static inline const char *skip_blanks(const char *at, const char *end) {
    while (at < end && (unsigned char)*at <= ' ' && is_blank(*at)) {
        at++;
    }
    return at;
}

/* `at` is on the opening quote. */
static inline const char *scan_string(struct scanner *scanner, const char *at,
                                      struct jvalue *value) {
    const char *next = skip_ordinary_chars(scanner->start, at + 1, scanner->end);
    if (next < scanner->end && *next == '"') {
        *value = (struct jvalue){at, (uint32_t)(next + 1 - at), J_STRING, true};
        return next + 1;
    }
    bool plain = true;
    next = scan_string_rest(scanner, next, &plain);
    *value = next ? (struct jvalue){at, (uint32_t)(next - at), J_STRING, plain} : NO_JVALUE;
    return next;
}

/* Scans a member's name and colon, and the blanks after them. */
static inline const char *scan_key(struct scanner *scanner, const char *at, struct jvalue *key) {
    if (at == scanner->end || *at != '"') {
        scan_fail(scanner, at);
        return NULL;
    }
    at = scan_string(scanner, at, key);
    if (!at) {
        return NULL;
    }
    at = skip_blanks(at, scanner->end);
    if (at == scanner->end || *at != ':') {
        return scan_fail(scanner, at);
    }
    return skip_blanks(at + 1, scanner->end);
}

static inline const char *scan_value(struct scanner *scanner, const char *at,
                                     struct jvalue *value) {
    if (at < scanner->end && *at == '"') {
        return scan_string(scanner, at, value);
    }
    /* A whole number, as a timestamp is, that a comma or a brace follows. */
    const char *next = skip_digits(at, scanner->end);
    if (next != at && *at != '0' && next < scanner->end && (*next == ',' || *next == '}')) {
        *value = (struct jvalue){at, (uint32_t)(next - at), J_NUMBER, true};
        return next;
    }
    return scan_other_value(scanner, at, value);
}
