/* The text of a baseline: a header, and a JSON object a line. Functions that read return the cause
 * of a failure, or NULL. */
#include "core/base/utf8.h"
#include "core/baseline/baseline.h"

#include <jansson.h>

#define FORMAT "agui-proxy-baseline"
#define HEADER "{\"format\":\"" FORMAT "\",\"version\":1}"

enum { VERSION = 1, MAX_LINE_BYTES = 8192 };

static json_t *parse(struct slice line) {
    return line.size <= MAX_LINE_BYTES
               ? json_loadb(line.data, line.size, JSON_REJECT_DUPLICATES, NULL)
               : NULL;
}

static bool is_header(const json_t *object) {
    return slice_is(slice_of(json_string_value(json_object_get(object, "format"))), FORMAT);
}

/* It may stand anywhere, as lines get sorted and merged. A later version may have other entries, so
 * it is looked for first. */
static const char *read_headers(struct slice rest, int64_t *line_number) {
    bool has_header = false;
    for (*line_number = 1; rest.data; ++*line_number) {
        struct slice line = utf8_without_bom(slice_split(&rest, '\n'));
        json_t *object = memmem(line.data, line.size, FORMAT, strlen(FORMAT)) ? parse(line) : NULL;
        bool is_one = is_header(object);
        json_int_t version = json_integer_value(json_object_get(object, "version"));
        json_decref(object);
        if (is_one && version != VERSION) {
            return version > VERSION ? "this baseline has a later version than 1, which is the "
                                       "last that this release reads; update agui-proxy"
                                     : "the header needs a \"version\" from 1 on";
        }
        has_header |= is_one;
    }
    *line_number = 1;
    return has_header ? NULL : "this is no baseline, as it lacks the line " HEADER;
}

/* `identity` borrows from the object. */
static const char *read_identity(json_t *object, struct identity *identity) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        size_t part = slice_find(slice_of(key), identity_keys, IDENTITY_PARTS);
        if (part == IDENTITY_PARTS || !json_is_string(value)) {
            return "an entry may have only rule, check, route, eventType, pointer, tool and step, "
                   "and each is a string";
        }
        identity->parts[part] = json_string_value(value);
    }
    if (!slice_of(identity->parts[IDENTITY_RULE]).size ||
        !slice_of(identity->parts[IDENTITY_CHECK]).size) {
        return "an entry needs a \"rule\" and a \"check\"";
    }
    return NULL;
}

static const char *read_entry(agui_baseline *baseline, json_t *object) {
    struct identity identity = {0};
    const char *cause = read_identity(object, &identity);
    return cause || baseline_list(baseline, &identity)
               ? cause
               : "a baseline may have 10,000 entries, if there is memory for them";
}

static const char *read_line(agui_baseline *baseline, struct slice line) {
    static const char *const markers[] = {"<<<<<<<", "|||||||", "=======", ">>>>>>>"};
    if (slice_find(slice_up_to(line, strlen(markers[0])), markers, COUNT_OF(markers)) <
        COUNT_OF(markers)) {
        return "a merge has left this marker; delete the markers, and keep both sides' entries";
    }
    json_t *object = parse(line);
    const char *cause = !json_is_object(object) ? "this line is not one JSON object of up to 8 KiB"
                        : is_header(object)     ? NULL
                                                : read_entry(baseline, object);
    json_decref(object);
    return cause;
}

const char *agui_baseline_read(agui_baseline *baseline, const void *text, size_t size,
                               int64_t *line_number) {
    struct slice rest = {size ? text : "", size};
    if (slice_starts_with(rest, SLICE("\xFF\xFE")) || slice_starts_with(rest, SLICE("\xFE\xFF"))) {
        *line_number = 1;
        return "this is UTF-16; save it as UTF-8";
    }
    const char *cause = read_headers(rest, line_number);
    while (!cause && rest.data) {
        struct slice line = slice_trim(utf8_without_bom(slice_split(&rest, '\n')));
        cause = line.size ? read_line(baseline, line) : NULL;
        *line_number += !cause;
    }
    return cause;
}

size_t agui_baseline_keep(agui_baseline *baseline, const void *text, size_t size, bool is_partial) {
    size_t kept = 0;
    for (struct slice rest = {size ? text : "", size}; rest.data;) {
        json_t *object = parse(utf8_without_bom(slice_split(&rest, '\n')));
        struct identity identity = {0};
        kept += !read_identity(object, &identity) && baseline_keep(baseline, &identity, is_partial);
        json_decref(object);
    }
    return kept;
}

static void append_line(void *text, const char *line) {
    buffer_append(text, slice_of(line));
    buffer_append(text, SLICE("\n"));
}

char *agui_baseline_render(const agui_baseline *baseline) {
    struct buffer text = buffer_with_limit(SIZE_MAX);
    append_line(&text, HEADER);
    if (!baseline_visit_occurred(baseline, append_line, &text) ||
        !buffer_append(&text, SLICE("\0"))) {
        buffer_fini(&text);
    }
    return text.data;
}
