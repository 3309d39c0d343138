#include "core/json/scan.h"

#include "core/base/utf8.h"

#include <limits.h>

const char *scan_fail(struct scanner *scanner, const char *at) {
    scanner->result.status = at == scanner->end ? SCAN_CUT_SHORT : SCAN_INVALID;
    scanner->result.error_offset = (size_t)(at - scanner->start);
    return NULL;
}

/* `at` is past the backslash. */
static const char *scan_escape(struct scanner *scanner, const char *at) {
    static const char letters[] = {'"', '\\', '/', 'b', 'f', 'n', 'r', 't', 'u'};
    if (at == scanner->end || !memchr(letters, *at, sizeof letters)) {
        return scan_fail(scanner, at);
    }
    for (int digits = *at++ == 'u' ? 4 : 0; digits > 0; digits--, at++) {
        if (at == scanner->end ||
            !(is_digit(*at) || ((*at | 0x20) >= 'a' && (*at | 0x20) <= 'f'))) {
            return scan_fail(scanner, at);
        }
    }
    return at;
}

const char *scan_string_rest(struct scanner *scanner, const char *at, bool *plain) {
    while (at) {
        if (at == scanner->end || (unsigned char)*at < ' ') {
            return scan_fail(scanner, at);
        }
        if (*at == '"') {
            return at + 1;
        }
        if (*at == '\\') {
            *plain = false;
            at = scan_escape(scanner, at + 1);
        } else if ((unsigned char)*at >= 0x80) {
            struct utf8_char next = utf8_read(slice_between(at, scanner->end));
            if (!next.valid) {
                *plain = false;
                scanner->result.invalid_utf8 = true;
            }
            at += next.size;
        } else {
            at = skip_ordinary_chars(scanner->start, at, scanner->end);
        }
    }
    return NULL;
}

static inline const char *scan_digits(struct scanner *scanner, const char *at) {
    const char *next = skip_digits(at, scanner->end);
    return next == at ? scan_fail(scanner, at) : next;
}

static inline const char *scan_number(struct scanner *scanner, const char *at, bool *plain) {
    const char *end = scanner->end;
    at += *at == '-';
    at = at < end && *at == '0' ? at + 1 : scan_digits(scanner, at);
    const char *integer_end = at;
    if (at && at < end && *at == '.') {
        at = scan_digits(scanner, at + 1);
    }
    if (at && at < end && (*at | 0x20) == 'e') {
        at++;
        at = scan_digits(scanner, at + (at < end && (*at == '+' || *at == '-')));
    }
    *plain = at == integer_end;
    return at;
}

static const char *scan_word(struct scanner *scanner, const char *at, const char *word) {
    for (; *word; word++, at++) {
        if (at == scanner->end || *at != *word) {
            return scan_fail(scanner, at);
        }
    }
    return at;
}

static inline const char *scan_scalar(struct scanner *scanner, const char *at,
                                      struct jvalue *value) {
    if (at == scanner->end) {
        return scan_fail(scanner, at);
    }
    if (*at == '"') {
        return scan_string(scanner, at, value);
    }
    const char *word = *at == 't' ? "true" : *at == 'f' ? "false" : *at == 'n' ? "null" : NULL;
    bool plain = false;
    const char *next = word ? scan_word(scanner, at, word) : scan_number(scanner, at, &plain);
    if (next) {
        enum jkind kind = !word ? J_NUMBER : *at == 'n' ? J_NULL : J_BOOLEAN;
        *value = (struct jvalue){at, (uint32_t)(next - at), kind, plain};
    }
    return next;
}

/* The containers that are open, a bit each, so that no depth can exhaust the call stack. */
struct nesting {
    size_t depth;
    unsigned char is_object[SCAN_MAX_DEPTH / CHAR_BIT];
};

static void nesting_push(struct nesting *nesting, bool is_object) {
    unsigned char *byte = &nesting->is_object[nesting->depth / CHAR_BIT];
    unsigned bit = nesting->depth++ % CHAR_BIT;
    unsigned outer = bit ? *byte & ((1U << bit) - 1) : 0;
    *byte = (unsigned char)(outer | (unsigned)is_object << bit);
}

static char nesting_closer(const struct nesting *nesting) {
    size_t top = nesting->depth - 1;
    return nesting->is_object[top / CHAR_BIT] >> (top % CHAR_BIT) & 1 ? '}' : ']';
}

/* Passes the closing brackets after a value and, unless they end the last container, the comma. */
static const char *scan_after_value(struct scanner *scanner, const char *at,
                                    struct nesting *nesting) {
    for (; nesting->depth; nesting->depth--, at++) {
        at = skip_blanks(at, scanner->end);
        if (at < scanner->end && *at == ',') {
            return skip_blanks(at + 1, scanner->end);
        }
        if (at == scanner->end || *at != nesting_closer(nesting)) {
            return scan_fail(scanner, at);
        }
    }
    return at;
}

/* Not inlined, to keep its large frame off the path of numbers. */
__attribute__((noinline)) static const char *scan_container(struct scanner *scanner,
                                                            const char *at) {
    struct nesting nesting;
    nesting.depth = 0;
    struct jvalue ignored;
    while (at) {
        bool value_ended = true;
        if (at < scanner->end && (*at == '{' || *at == '[')) {
            if (nesting.depth == scanner->max_depth) {
                scanner->result.status = SCAN_TOO_DEEP;
                return NULL;
            }
            nesting_push(&nesting, *at == '{');
            at = skip_blanks(at + 1, scanner->end);
            value_ended = at < scanner->end && *at == nesting_closer(&nesting);
        } else {
            at = scan_scalar(scanner, at, &ignored);
        }
        if (at && value_ended) {
            at = scan_after_value(scanner, at, &nesting);
        }
        if (!at || nesting.depth == 0) {
            break;
        }
        if (nesting_closer(&nesting) == '}') {
            at = scan_key(scanner, at, &ignored);
        }
    }
    return at;
}

const char *scan_other_value(struct scanner *scanner, const char *at, struct jvalue *value) {
    if (at == scanner->end || (*at != '{' && *at != '[')) {
        return scan_scalar(scanner, at, value);
    }
    const char *next = scan_container(scanner, at);
    if (next) {
        *value = (struct jvalue){at, (uint32_t)(next - at), *at == '{' ? J_OBJECT : J_ARRAY, false};
    }
    return next;
}

struct scan_result scan_json(struct slice text, size_t max_depth) {
    struct scanner scanner = scanner_of(text.data ? text : SLICE(""), max_depth);
    struct jvalue value = NO_JVALUE;
    const char *at = scan_value(&scanner, skip_blanks(scanner.start, scanner.end), &value);
    at = at ? skip_blanks(at, scanner.end) : NULL;
    if (at == scanner.end) {
        scanner.result.value = value;
    } else if (at) {
        scan_fail(&scanner, at);
    }
    return scanner.result;
}
