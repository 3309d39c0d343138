#include "core/readers/json_reader.h"

#include "core/json/scan.h"

#include <inttypes.h>
#include <stdio.h>

static void step_in_string(struct json_extent *extent, char byte) {
    extent->has_broken_string = byte == '\n';
    extent->in_string = extent->is_escaped || byte != '"';
    extent->is_escaped = !extent->is_escaped && byte == '\\';
    extent->has_ended = extent->has_broken_string || (!extent->in_string && !extent->depth);
}

size_t json_extent_advance(struct json_extent *extent, struct slice bytes) {
    struct json_extent state = *extent;
    const char *end = bytes.data + bytes.size;
    const char *at = bytes.data;
    for (; !state.has_ended; at++) {
        if (state.in_string && !state.is_escaped) {
            at = skip_ordinary_chars(bytes.data, at, end);
        }
        if (at == end) {
            break;
        }
        bool closes = *at == '}' || *at == ']';
        if (state.in_string) {
            step_in_string(&state, *at);
        } else if (!state.depth && (closes || *at == ',' || is_blank(*at))) {
            state.has_ended = true; /* a number or a word, which only the next byte ends */
            break;
        } else if (closes) {
            state.has_ended = --state.depth == 0;
        } else {
            state.depth += *at == '{' || *at == '[';
            state.in_string = *at == '"';
            state.line_ends += *at == '\n';
        }
    }
    *extent = state;
    return (size_t)(at - bytes.data);
}

int json_reader_peek(struct json_reader *reader) {
    for (struct slice rest; (rest = input_peek_at_least(reader->input, 1)).size;) {
        if (!is_blank(rest.data[0])) {
            return (unsigned char)rest.data[0];
        }
        reader->line += rest.data[0] == '\n';
        input_take(reader->input, 1);
    }
    return EOF;
}

static bool fail_expecting(struct json_reader *reader, const char *expected) {
    bool has_ended = json_reader_peek(reader) == EOF;
    return inspection_fail(reader->input->inspection, "line %" PRId64 ": %s: expected %s",
                           reader->line, has_ended ? "the JSON is cut short" : "not valid JSON",
                           expected);
}

static bool take_if(struct json_reader *reader, char byte) {
    bool is_next = json_reader_peek(reader) == byte;
    input_take(reader->input, is_next);
    return is_next;
}

static bool expect(struct json_reader *reader, char byte, const char *expected) {
    return take_if(reader, byte) || fail_expecting(reader, expected);
}

static const char *find_value_fault(const struct json_reader *reader,
                                    const struct json_extent *extent) {
    return reader->value.status != BUFFER_OK    ? "does not fit in memory"
           : extent->has_broken_string          ? "has a string with no closing quote"
           : extent->depth || extent->in_string ? "is cut short"
                                                : NULL;
}

bool json_reader_value(struct json_reader *reader) {
    struct buffer *value = &reader->value;
    struct json_extent extent = {0};
    json_reader_peek(reader);
    buffer_clear(value);
    while (!extent.has_ended && input_peek_at_least(reader->input, 1).size) {
        struct slice piece = input_peek(reader->input);
        size_t size = json_extent_advance(&extent, piece);
        size_t room = value->limit - value->size;
        buffer_append(value, (struct slice){piece.data, size < room ? size : room});
        input_take(reader->input, size);
    }
    reader->value_line = reader->line;
    reader->line += extent.line_ends;
    const char *fault = find_value_fault(reader, &extent);
    if (fault) {
        return inspection_fail(reader->input->inspection,
                               "line %" PRId64 ": the JSON value that begins here %s",
                               reader->value_line, fault);
    }
    return value->size || fail_expecting(reader, "a value");
}

bool json_reader_items(struct json_reader *reader, json_visitor *visit, void *user) {
    if (!expect(reader, '[', "an array")) {
        return false;
    }
    if (take_if(reader, ']')) {
        return true;
    }
    do {
        if (!json_reader_value(reader) || !visit(reader, user)) {
            return false;
        }
    } while (take_if(reader, ','));
    return expect(reader, ']', "',' or ']'");
}

bool json_reader_member(struct json_reader *reader, const char *name, json_visitor *visit,
                        void *user) {
    if (!expect(reader, '{', "an object")) {
        return false;
    }
    if (take_if(reader, '}')) {
        return true;
    }
    do {
        if (json_reader_peek(reader) != '"') {
            return fail_expecting(reader, "a name in quotes");
        }
        if (!json_reader_value(reader) || !expect(reader, ':', "':'")) {
            return false;
        }
        bool is_wanted = jvalue_is(scan_json(buffer_slice(&reader->value), 1).value, name);
        if (!(is_wanted ? visit(reader, user) : json_reader_value(reader))) {
            return false;
        }
    } while (take_if(reader, ','));
    return expect(reader, '}', "',' or '}'");
}

bool json_reader_end(struct json_reader *reader) {
    return json_reader_peek(reader) == EOF || fail_expecting(reader, "the end of the file");
}
