/* A JSON value as a view of text that the scanner has accepted. It lives as long as that text.
 * Every function takes a value of any kind, and treats the wrong kind like an absent value. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/show.h"
#include "core/base/utf8.h"

enum jkind { J_ABSENT, J_NULL, J_BOOLEAN, J_NUMBER, J_STRING, J_ARRAY, J_OBJECT, J_KIND_COUNT };

struct jvalue {
    const char *start; /* a string includes its quotes */
    uint32_t size;
    uint8_t kind; /* enum jkind */
    /* A string with no escape or invalid UTF-8, or a number with no fraction or exponent. */
    bool plain;
};

#define NO_JVALUE ((struct jvalue){0})

/* "a string", "null" and so on, for messages. */
const char *jkind_name(enum jkind kind);

static inline bool jvalue_exists(struct jvalue value) {
    return value.kind != J_ABSENT;
}

static inline struct jvalue jvalue_if(struct jvalue value, enum jkind kind) {
    return value.kind == kind ? value : NO_JVALUE;
}

/* The value as it is written. */
static inline struct slice jvalue_source(struct jvalue value) {
    return (struct slice){value.start, value.size};
}

/* What stands between the quotes of a string; its text, if it is plain. */
static inline struct slice jvalue_inside(struct jvalue string) {
    return (struct slice){string.start + 1, string.size - 2};
}

static inline bool jvalue_is_false(struct jvalue value) {
    return value.kind == J_BOOLEAN && value.start[0] == 'f';
}

static inline bool jvalue_is_nonempty_string(struct jvalue value) {
    return value.kind == J_STRING && value.size > 2;
}

enum { SHORT_ESCAPE_BYTES = 2, LONG_ESCAPE_BYTES = 6 };

/* Reads an escape that the scanner has accepted, from its backslash. Each half of a surrogate pair
 * is an escape of its own. */
struct utf8_char jvalue_read_escape(const char *escape);

/* Appends a string's text. A lone surrogate takes three bytes, and joins a partner that `out`
 * ends with, as it does in JavaScript. Invalid UTF-8 becomes U+FFFD. */
bool jvalue_append_text(struct jvalue string, struct buffer *out);

/* A string's text, in its source or in `scratch`, which is cleared first. Absent for another kind,
 * and if `scratch` fails. */
struct slice jvalue_text(struct jvalue string, struct buffer *scratch);

/* The start of a string's text, for names and messages: more than SHOWN_BYTES if there is more. */
struct jprefix {
    char bytes[SHOWN_BYTES + 48];
};
struct slice jvalue_prefix(struct jvalue string, struct jprefix *storage);
/* The same, valid until the end of the enclosing block. Zeroing its storage is too slow for a hot
 * loop. */
#define JVALUE_PREFIX(string) jvalue_prefix(string, &(struct jprefix){0})

/* Whether it is the string `text`, which must not be longer than SHOWN_BYTES. */
bool jvalue_is(struct jvalue string, const char *text);

/* Whether it is a string whose text begins as an array or an object does. */
bool jvalue_looks_like_container(struct jvalue string);

/* Whether it is a string that holds a JSON Pointer. Takes no memory, however long that is. */
bool jvalue_is_pointer(struct jvalue string);

struct shown jvalue_show(struct jvalue string);

/* The nearest double, or NaN if it is no number. Too large a number gives DBL_MAX. */
double jvalue_number(struct jvalue number);

/* Walks an array's items or an object's members:
 *     for (struct jwalk walk = jwalk_items(list); jwalk_next(&walk);) { use(walk.value); } */
struct jwalk {
    struct jvalue key; /* of a member */
    struct jvalue value;
    size_t index;
    const char *next;
    const char *end;
};

struct jwalk jwalk_items(struct jvalue array);
struct jwalk jwalk_members(struct jvalue object);
bool jwalk_next(struct jwalk *walk);

bool jvalue_has_items(struct jvalue array);

/* Finds the members `names` in one pass over the object. The last of a repeated name counts. */
void jvalue_pick(struct jvalue object, size_t count, const char *const names[],
                 struct jvalue found[]);
struct jvalue jvalue_get(struct jvalue object, const char *name);
