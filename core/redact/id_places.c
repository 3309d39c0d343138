#include "core/redact/id_places.h"

#include "core/base/byte_order.h"
#include "core/decode/protobuf_wire.h"
#include "core/json/scan.h"

/* Each level of protobuf copies what it holds, so deeper ones are left as they are. */
enum { MOST_NESTED_MESSAGES = 64, VARINT_BYTES = 10, VARINT_MORE = 0x80 };

/* It goes by tokens and demands no grammar, so that a faulty event gets its ids too. */
struct text_walk {
    struct id_changes *changes;
    struct splice *body;
    struct buffer scratch;
    struct jvalue key; /* of the value that comes next */
    size_t depth;
    size_t messages_depth; /* of the list "messages" that the walk is in, or 0 */
};

static void take_string(struct text_walk *walk, struct jvalue string) {
    bool is_in_message = walk->messages_depth && walk->depth == walk->messages_depth + 1;
    struct jprefix storage;
    struct slice name = jvalue_prefix(walk->key, &storage);
    struct id_place place = {
        .kind = is_in_message && slice_is(name, "id") ? ID_MESSAGE : id_kind_of(name),
        .source = jvalue_inside(string),
        .is_of_event = walk->depth == 1,
    };
    if (place.kind != ID_NONE) {
        place.id = jvalue_text(string, &walk->scratch);
        walk->changes->has_failed |= !place.id.data;
    }
    if (!id_changes_apply(walk->changes, place, walk->body)) {
        id_changes_apply_within(walk->changes, place.source, walk->body);
    }
}

/* What stands between two strings: punctuation, numbers, and the lines of SSE. */
static void take_rest(struct text_walk *walk, struct slice text) {
    for (const char *at = text.data; at < text.data + text.size; at++) {
        if (*at == '[' && !walk->messages_depth && jvalue_is(walk->key, "messages")) {
            walk->messages_depth = walk->depth + 1;
        }
        if (*at == '{' || *at == '[') {
            walk->depth++;
        } else if ((*at == '}' || *at == ']') && walk->depth) {
            walk->messages_depth = walk->depth-- > walk->messages_depth ? walk->messages_depth : 0;
        } else if (*at != ',') {
            continue;
        }
        walk->key = NO_JVALUE;
    }
    id_changes_apply_within(walk->changes, text, walk->body);
}

void id_places_in_text(struct id_changes *changes, struct splice *body) {
    struct text_walk walk = {changes, body, .scratch = buffer_with_limit(SIZE_MAX)};
    struct scanner scanner = scanner_of(body->source, 0);
    changes->writes_json = true;
    for (const char *at = scanner.start, *next; at < scanner.end; at = next) {
        struct jvalue string;
        if (*at != '"') {
            next = memchr(at, '"', (size_t)(scanner.end - at));
            next = next ? next : scanner.end;
            take_rest(&walk, slice_between(at, next));
        } else if ((next = scan_string(&scanner, at, &string))) {
            take_string(&walk, string);
            const char *after = skip_blanks(next, scanner.end);
            walk.key = after < scanner.end && *after == ':' ? string : NO_JVALUE;
        } else { /* the event is broken, and the next line may begin another */
            next = find_control(at, scanner.end);
            id_changes_apply_within(changes, slice_between(at, next), body);
            walk = (struct text_walk){changes, body, .scratch = walk.scratch};
        }
    }
    buffer_fini(&walk.scratch);
}

static struct slice varint_of(size_t number, char bytes[VARINT_BYTES]) {
    size_t size = 0;
    for (; number >= VARINT_MORE; number /= VARINT_MORE) {
        bytes[size++] = (char)(number % VARINT_MORE | VARINT_MORE);
    }
    bytes[size++] = (char)number;
    return (struct slice){bytes, size};
}

static struct splice inner_splice(const struct splice *outer, struct slice bytes) {
    return (struct splice){bytes, .out = buffer_with_limit(outer->out.limit)};
}

static void put_back(struct id_changes *changes, struct splice *outer, struct splice *inner,
                     const char *old_length, struct slice length) {
    splice_replace(outer, slice_between(old_length, inner->source.data), length);
    splice_replace(outer, inner->source, buffer_slice(&inner->out));
    changes->has_failed |= inner->out.status != BUFFER_OK;
    buffer_fini(&inner->out);
}

/* `kind` is what the message holds, if it is the value of a member in a JSON object. */
static void take_message(struct id_changes *changes, struct splice *splice, unsigned message,
                         enum id_kind kind, size_t depth) {
    for (struct wire wire = {.rest = splice->source}; wire.rest.size;) {
        struct wire_tag tag = wire_tag(&wire);
        const char *length = wire.rest.data;
        struct splice inner = inner_splice(splice, wire_skip(&wire, tag));
        const struct pb_field *field = wire_field(&PB_MESSAGES[message], tag);
        if (wire.status != PROTOBUF_OK || !field) {
            continue;
        }
        if (field->kind == PB_MESSAGE && depth < MOST_NESTED_MESSAGES) {
            take_message(changes, &inner, field->message, kind, depth + 1);
        } else if (field->kind == PB_STRING) {
            bool is_message_id = message == PB_CHAT_MESSAGE && strcmp(field->name, "id") == 0;
            struct id_place place = {message == PB_VALUE ? kind
                                     : is_message_id     ? ID_MESSAGE
                                                         : id_kind_of(slice_of(field->name)),
                                     inner.source, inner.source, .is_of_event = depth == 1};
            if (!id_changes_apply(changes, place, &inner)) {
                id_changes_apply_within(changes, inner.source, &inner);
            }
            kind = message == PB_STRUCT_FIELDS_ENTRY ? id_kind_of(inner.source) : kind;
        }
        if (splice_finish(&inner)) {
            char bytes[VARINT_BYTES];
            put_back(changes, splice, &inner, length, varint_of(inner.out.size, bytes));
        }
    }
}

void id_places_in_protobuf(struct id_changes *changes, struct splice *body) {
    char new_length[sizeof(uint32_t)];
    for (struct slice rest = body->source; rest.size >= sizeof new_length;) {
        const char *old_length = rest.data;
        size_t length = read_big_endian(old_length, sizeof new_length);
        rest = slice_after(rest, sizeof new_length);
        if (length > rest.size) {
            return;
        }
        struct splice frame = inner_splice(body, slice_up_to(rest, length));
        rest = slice_after(rest, frame.source.size);
        take_message(changes, &frame, PB_EVENT, ID_NONE, 0);
        if (splice_finish(&frame)) {
            write_big_endian(frame.out.size, new_length, sizeof new_length);
            put_back(changes, body, &frame, old_length, BYTES_OF(new_length));
        }
    }
}
