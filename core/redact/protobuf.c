#include "core/redact/protobuf.h"

#include "core/base/byte_order.h"
#include "core/decode/protobuf.h"
#include "core/json/scan.h"
#include "core/redact/events.h"

#include <math.h>

enum {
    LENGTH_BYTES = 4,
    MALFORMED = 0xFF,  /* a number that never ends */
    FILLER_TAG = 0x78, /* of a number in field 15; it is the letter x too */
    MORE = 0x80,
};

static void fill(struct redactor *r, struct slice bytes, int byte) {
    memset(copy_of(r, bytes.data), byte, bytes.size);
}

/* What an unknown field holds may have to be a message. */
static void fill_with_fields(struct redactor *r, struct slice bytes) {
    fill(r, bytes, FILLER_TAG);
    if (bytes.size % 2 && bytes.size > 1) {
        *copy_of(r, bytes.data + 1) = (char)(FILLER_TAG | MORE);
    }
}

static void write_double(struct redactor *r, const char *at, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    write_little_endian(bits, copy_of(r, at), sizeof bits);
}

/* `value` is all that follows the tag, and `inside` is that without a length. */
static void blank_unknown(struct redactor *r, struct wire_tag tag, size_t tag_bytes,
                          struct slice value, struct slice inside) {
    if (tag.type == WIRE_BYTES) {
        fill_with_fields(r, inside);
    } else if (tag.type == WIRE_GROUP) {
        fill_with_fields(r,
                         slice_up_to(value, value.size > tag_bytes ? value.size - tag_bytes : 0));
    } else {
        fill(r, value, MORE);
        *copy_of(r, value.data + value.size - 1) = 0;
    }
}

/* Tags, lengths, enums, booleans and integers stay. The schema's only integers count time or
 * tokens. */
static void blank(struct redactor *r, const struct pb_message *message, struct slice bytes,
                  size_t depth) {
    struct wire wire = {.rest = bytes};
    while (wire.rest.size) {
        struct slice rest = wire.rest;
        struct wire_tag tag = wire_tag(&wire);
        const char *start = wire.rest.data;
        struct slice inside = wire_skip(&wire, tag);
        struct slice value = slice_between(start, wire.rest.data);
        const struct pb_field *field = wire_field(message, tag);
        if (wire.status != PROTOBUF_OK) {
            fill(r, rest, MALFORMED);
        } else if (!field || (field->kind == PB_MESSAGE && depth > PROTOBUF_MAX_DEPTH)) {
            blank_unknown(r, tag, (size_t)(start - rest.data), value, inside);
        } else if (field->kind == PB_MESSAGE) {
            blank(r, &PB_MESSAGES[field->message], inside, depth + 1);
        } else if (field->kind == PB_DOUBLE) {
            write_double(r, start, isfinite(wire_double(&(struct wire){.rest = value})) ? 0 : NAN);
        } else if (field->kind == PB_STRING && !slice_is(inside, "__proto__")) {
            fill(r, inside, 'x');
        }
    }
}

/* `json` is past the opening quote. What it escapes is irreplaceable. */
static void take_back_string(struct redactor *r, struct slice source, const char *json) {
    char *to = copy_of(r, source.data);
    for (size_t i = 0; i < source.size; i++) {
        to[i] = (char)(*json == '\\' ? source.data[i] : *json);
        json += *json != '\\' ? 1 : json[1] == 'u' ? strlen("\\u0000") : strlen("\\n");
    }
}

static void take_back(struct redactor *r, const struct protobuf_origin *origin, struct slice json) {
    struct scanner scanner = scanner_of(json, 0);
    struct jvalue value = NO_JVALUE;
    const char *at = json.data + origin->json_offset;
    scan_value(&scanner, at + (*at == ','), &value);
    if (value.kind == J_STRING) {
        take_back_string(r, origin->source, value.start + 1);
    } else if (value.kind == J_NUMBER) {
        write_double(r, origin->source.data, jvalue_number(value));
    }
}

static void redact_frame(struct pieces *pieces, struct slice frame) {
    struct redactor *r = pieces->redactor;
    struct buffer from = buffer_with_limit(UINT32_MAX);
    struct buffer to = buffer_with_limit(SIZE_MAX);
    struct buffer origins = to;
    enum protobuf_status status = protobuf_trace_event(frame, &from, &origins);
    if (status == PROTOBUF_MALFORMED) {
        fill(r, frame, MALFORMED);
    } else if (r->is_writing) {
        blank(r, &PB_MESSAGES[PB_EVENT], frame, 0);
    }
    if (status == PROTOBUF_OK && buffer_append(&to, buffer_slice(&from))) {
        struct sheet body = r->sheet;
        r->sheet = (struct sheet){from.data, to.data};
        payload_redact(pieces, buffer_slice(&from));
        r->sheet = body;
        const struct protobuf_origin *list = (struct protobuf_origin *)(void *)origins.data;
        for (size_t i = 0; r->is_writing && i < origins.size / sizeof *list; i++) {
            take_back(r, &list[i], buffer_slice(&to));
        }
    }
    /* Too large a frame is blank, and so is safe. */
    from.status = from.status == BUFFER_FULL ? BUFFER_OK : from.status;
    redactor_release(r, &from);
    redactor_release(r, &to);
    redactor_release(r, &origins);
}

void protobuf_redact(struct pieces *pieces, struct slice body) {
    while (body.size) {
        size_t length = read_big_endian(body.data, slice_up_to(body, LENGTH_BYTES).size);
        if (body.size < LENGTH_BYTES || length > body.size - LENGTH_BYTES) {
            /* A length of 256 MiB or more is most likely the start of a text. */
            bool is_length = (unsigned char)body.data[0] < 0x10;
            fill(pieces->redactor,
                 slice_after(body, is_length ? slice_up_to(body, LENGTH_BYTES).size : 0),
                 MALFORMED);
            return;
        }
        redact_frame(pieces, (struct slice){body.data + LENGTH_BYTES, length});
        body = slice_after(body, LENGTH_BYTES + length);
    }
}
