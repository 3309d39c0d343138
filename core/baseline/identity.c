#include "core/baseline/identity.h"

#include "core/base/vector.h"
#include "core/json/members.h"

enum { SHORTEST_ID = 8, SHORTEST_ID_OF_LETTERS = 16, LEAST_SWITCHES = 3 };

const char *const identity_keys[IDENTITY_PARTS] = {"rule",    "check", "route", "eventType",
                                                   "pointer", "tool",  "step"};

static bool is_letter(char c) {
    return (c | ' ') >= 'a' && (c | ' ') <= 'z';
}

static bool is_hex(char c) {
    return is_digit(c) || ((c | ' ') >= 'a' && (c | ' ') <= 'f');
}

/* Whether a run of letters and digits was made by a machine. "base64Data" was not. */
static bool looks_random(struct slice word) {
    size_t hex = 0;
    size_t capitals = 0;
    size_t switches = 0; /* between letters and digits */
    for (size_t i = 0; i < word.size; i++) {
        char c = word.data[i];
        hex += is_hex(c);
        capitals += c >= 'A' && c <= 'Z';
        switches += i && is_digit(c) != is_digit(word.data[i - 1]);
    }
    return word.size >= SHORTEST_ID &&
           (hex == word.size || switches >= LEAST_SWITCHES ||
            (word.size >= SHORTEST_ID_OF_LETTERS && 4 * capitals >= word.size));
}

static bool is_alphanumeric(char c) {
    return is_digit(c) || is_letter(c);
}

static struct slice leading(struct slice text, bool (*belongs)(char)) {
    size_t size = 0;
    while (size < text.size && belongs(text.data[size])) {
        size++;
    }
    return slice_up_to(text, size);
}

static const char UUID_FORM[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

static bool starts_with_uuid(struct slice text) {
    size_t at = 0;
    while (at < text.size && UUID_FORM[at] &&
           (UUID_FORM[at] == '-' ? text.data[at] == '-' : is_hex(text.data[at]))) {
        at++;
    }
    return !UUID_FORM[at];
}

/* The size of the id that `text` begins with, or 0. Where a name is due, one such as "gpt4o2mini"
 * may look random, so only a UUID or a long run of hex counts. */
static size_t measure_id(struct slice text, bool is_name_due) {
    struct slice word = leading(text, is_alphanumeric);
    bool is_id =
        is_name_due ? word.size >= SHORTEST_ID_OF_LETTERS && leading(word, is_hex).size == word.size
                    : looks_random(word);
    return starts_with_uuid(text) ? strlen(UUID_FORM) : is_id ? word.size : 0;
}

/* A word, or else one byte. */
static size_t measure_token(struct slice text) {
    size_t size = leading(text, is_alphanumeric).size;
    return size ? size : 1;
}

static bool has_id(struct slice text, bool is_name_due) {
    while (text.size && !measure_id(text, is_name_due)) {
        text = slice_after(text, measure_token(text));
    }
    return text.size;
}

/* A number, or anything with a random word in it, such as a UUID or "thread_8fK2mQ9x". */
static bool looks_like_id(struct slice segment) {
    return has_id(segment, false) ||
           (segment.size && leading(segment, is_digit).size == segment.size);
}

/* "tool:call_8fK2mQ9xZ1" becomes "tool:call_*". */
static struct pointer step_without_ids(const char *name) {
    struct pointer pattern = {0};
    for (struct slice rest = slice_up_to(slice_of(name), POINTER_CAPACITY - 1); rest.size;) {
        size_t id_size = measure_id(rest, !pattern.size);
        struct slice kept = id_size ? SLICE("*") : slice_up_to(rest, measure_token(rest));
        memcpy(pattern.text + pattern.size, kept.data, kept.size);
        pattern.size += kept.size;
        rest = slice_after(rest, id_size ? id_size : kept.size);
    }
    return pattern;
}

/* What a route has and a JSON pointer lacks. Either may be NULL. */
struct own_ids {
    const char *thread;
    const char *run;
};

static struct pointer without_ids(const char *path, const struct own_ids *route) {
    struct pointer pattern = {0};
    struct slice rest = slice_of(path);
    pointer_append(&pattern, slice_split(&rest, '/'));
    for (bool names_agent = false; rest.data;) {
        struct slice segment = slice_split(&rest, '/');
        /* A thread may be called "chat" by chance, but its id never begins the path. */
        bool is_own_id = route && pattern.size && segment.size &&
                         ((route->thread && slice_is(segment, route->thread)) ||
                          (route->run && slice_is(segment, route->run)));
        bool is_id = names_agent ? has_id(segment, true) : is_own_id || looks_like_id(segment);
        pointer_append(&pattern, SLICE("/"));
        pointer_append(&pattern, is_id ? SLICE("*") : segment);
        names_agent =
            route && !names_agent && (slice_is(segment, "agent") || slice_is(segment, "agents"));
    }
    return pattern;
}

void identity_append_line(const struct identity *identity, struct buffer *out) {
    struct pointer pointer = without_ids(identity->parts[IDENTITY_POINTER], NULL);
    struct pointer step = step_without_ids(identity->parts[IDENTITY_STEP]);
    struct identity masked = *identity;
    masked.parts[IDENTITY_POINTER] = pointer.text;
    masked.parts[IDENTITY_STEP] = step.text;
    struct members line = members_open(out, false);
    for (enum identity_part part = 0; part < IDENTITY_PARTS; part++) {
        const char *text = masked.parts[part];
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
    struct pointer route = without_ids(escaped.text, &(struct own_ids){thread_id, run_id});
    pointer_back(&route, route.size - (route.size > 1 && route.text[route.size - 1] == '/'));
    return route;
}
