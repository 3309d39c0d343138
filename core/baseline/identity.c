#include "core/baseline/identity.h"

#include "core/base/vector.h"
#include "core/json/members.h"

enum { SHORTEST_ID = 8, SHORTEST_ID_OF_LETTERS = 16, LEAST_SWITCHES = 3 };

const char *const identity_keys[IDENTITY_PARTS] = {"rule",    "check", "route", "eventType",
                                                   "pointer", "tool",  "step"};

static bool is_letter(char c) {
    return (c | ' ') >= 'a' && (c | ' ') <= 'z';
}

/* Whether a run of letters and digits was made by a machine. "base64Data" was not. */
static bool looks_random(struct slice word) {
    size_t hex = 0;
    size_t capitals = 0;
    size_t switches = 0; /* between letters and digits */
    for (size_t i = 0; i < word.size; i++) {
        char c = word.data[i];
        hex += is_digit(c) || (c | ' ') <= 'f';
        capitals += c >= 'A' && c <= 'Z';
        switches += i && is_digit(c) != is_digit(word.data[i - 1]);
    }
    return word.size >= SHORTEST_ID &&
           (hex == word.size || switches >= LEAST_SWITCHES ||
            (word.size >= SHORTEST_ID_OF_LETTERS && 4 * capitals >= word.size));
}

/* A number, or anything with a random word in it, such as a UUID or "thread_8fK2mQ9x". */
static bool looks_like_id(struct slice segment) {
    size_t digits = 0;
    for (size_t start = 0, at = 0; at <= segment.size; at++) {
        if (at < segment.size && (is_digit(segment.data[at]) || is_letter(segment.data[at]))) {
            digits += is_digit(segment.data[at]);
        } else if (looks_random((struct slice){segment.data + start, at - start})) {
            return true;
        } else {
            start = at + 1;
        }
    }
    return digits && digits == segment.size;
}

static struct pointer without_ids(const char *path, const char *thread_id, const char *run_id) {
    struct pointer pattern = {0};
    struct slice rest = slice_of(path);
    pointer_append(&pattern, slice_split(&rest, '/'));
    while (rest.data) {
        struct slice segment = slice_split(&rest, '/');
        /* A thread may be called "chat" by chance, but its id never begins the path. */
        bool is_own_id =
            pattern.size && segment.size &&
            ((thread_id && slice_is(segment, thread_id)) || (run_id && slice_is(segment, run_id)));
        pointer_append(&pattern, SLICE("/"));
        pointer_append(&pattern, is_own_id || looks_like_id(segment) ? SLICE("*") : segment);
    }
    return pattern;
}

void identity_append_line(const struct identity *identity, struct buffer *out) {
    struct pointer pattern = without_ids(identity->parts[IDENTITY_POINTER], NULL, NULL);
    struct members line = members_open(out, false);
    for (enum identity_part part = 0; part < IDENTITY_PARTS; part++) {
        const char *text = part == IDENTITY_POINTER ? pattern.text : identity->parts[part];
        members_text(&line, identity_keys[part], text && *text ? text : NULL);
    }
    members_close(&line);
}

struct pointer route_of_path(const char *path, const char *thread_id, const char *run_id) {
    static const char hex[] = "0123456789ABCDEF";
    struct pointer escaped = {0};
    for (; *path && escaped.size + strlen("%XX") < POINTER_CAPACITY; path++) {
        unsigned char c = (unsigned char)*path;
        if (c > ' ' && c <= '~') {
            escaped.text[escaped.size++] = *path;
        } else {
            pointer_append(&escaped, (struct slice){(char[]){'%', hex[c >> 4], hex[c & 15]}, 3});
        }
    }
    struct pointer route = without_ids(escaped.text, thread_id, run_id);
    pointer_back(&route, route.size - (route.size > 1 && route.text[route.size - 1] == '/'));
    return route;
}
