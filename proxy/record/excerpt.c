#include "proxy/record/excerpt.h"

#include "core/json/pointer.h"
#include "core/json/scan.h"

enum { BYTES_BEFORE = 256, MEMBER_BYTES = 512, BYTES_FROM_MEMBER = 1024 };

struct search {
    struct scanner scanner;
    const char *member; /* where the deepest that was found begins */
    const char *value;
    struct buffer key;
};

/* Compares them as findings write steps: escaped, and cut short alike. */
static bool is_step(struct search *search, struct slice step, struct jvalue key, size_t index) {
    struct pointer written = {0};
    if (jvalue_exists(key)) {
        pointer_push_key(&written, jvalue_text(key, &search->key));
    } else {
        pointer_push_index(&written, index);
    }
    return slice_is(step, written.text + 1);
}

/* Moves to a child of `search->value`. False if it has no such child. */
static bool descend(struct search *search, struct slice step) {
    struct scanner *scanner = &search->scanner;
    const char *at = search->value;
    if (at == scanner->end || (*at != '{' && *at != '[')) {
        return false;
    }
    bool has_keys = *at == '{';
    for (size_t index = 0; index == 0 || (at < scanner->end && *at == ','); index++) {
        struct jvalue key = NO_JVALUE;
        const char *member = skip_blanks(at + 1, scanner->end);
        const char *value = has_keys ? scan_key(scanner, member, &key) : member;
        if (value && is_step(search, step, key, index)) {
            search->member = member;
            search->value = value;
            return true;
        }
        at = value ? scan_value(scanner, value, &(struct jvalue){0}) : NULL;
        if (!at) {
            return false;
        }
        at = skip_blanks(at, scanner->end);
    }
    return false;
}

static size_t offset_of(struct slice text, const char *pointer) {
    if (!pointer || !*pointer) {
        struct scan_result scan = scan_json(text, SCAN_MAX_DEPTH);
        return scan.status == SCAN_OK ? 0 : scan.error_offset;
    }
    struct search search = {.scanner = scanner_of(text, SCAN_MAX_DEPTH),
                            .member = text.data,
                            .value = skip_blanks(text.data, text.data + text.size),
                            .key = buffer_with_limit(SIZE_MAX)};
    struct slice steps = slice_of(pointer + 1);
    while (steps.data && descend(&search, slice_split(&steps, '/'))) {
    }
    buffer_fini(&search.key);
    return (size_t)(search.member - text.data);
}

/* The nearest start of a character, at `offset` or before it. */
static const char *boundary(struct slice text, size_t offset) {
    offset = offset < text.size ? offset : text.size;
    for (int i = 1; i < 4 && offset && offset < text.size && (text.data[offset] & 0xC0) == 0x80;
         i++) {
        offset--;
    }
    return text.data + offset;
}

struct excerpt excerpt_at(struct slice text, const char *pointer) {
    size_t at = offset_of(text, pointer);
    /* A text that is cut short goes wrong at its very end. */
    at = at < text.size || text.size < MEMBER_BYTES ? at : text.size - MEMBER_BYTES;
    return (struct excerpt){slice_between(boundary(text, at), boundary(text, at + MEMBER_BYTES)),
                            slice_between(boundary(text, at > BYTES_BEFORE ? at - BYTES_BEFORE : 0),
                                          boundary(text, at + BYTES_FROM_MEMBER))};
}
