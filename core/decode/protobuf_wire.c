#include "core/decode/protobuf_wire.h"

#include "core/base/byte_order.h"

enum { VARINT32_BYTES = 5, VARINT64_BYTES = 10, MAX_GROUP_DEPTH = 100 };

static const char CUT_SHORT[] = "a field runs past the end of its message";
static const char OVERFLOW[] = "a number is longer than its type allows";
static const char BAD_TAG[] = "it holds an illegal field tag";

void wire_fail(struct wire *wire, enum protobuf_status status, const char *cause) {
    if (wire->status == PROTOBUF_OK) {
        wire->status = status;
        wire->cause = cause;
    }
    wire->rest = slice_after(wire->rest, wire->rest.size);
}

void wire_pass_on_failure(struct wire *outer, const struct wire *inner) {
    if (inner->status != PROTOBUF_OK) {
        wire_fail(outer, inner->status, inner->cause);
    }
}

static struct slice take(struct wire *wire, size_t count) {
    if (count > wire->rest.size) {
        wire_fail(wire, PROTOBUF_MALFORMED, CUT_SHORT);
        count = 0;
    }
    struct slice taken = {wire->rest.data, count};
    wire->rest = slice_after(wire->rest, count);
    return taken;
}

/* Returns the low 64 bits. Byte number `max_bytes` may be `last_byte_max` at most. */
static uint64_t bounded_varint(struct wire *wire, size_t max_bytes, unsigned last_byte_max) {
    uint64_t value = 0;
    for (size_t i = 0; i < wire->rest.size; i++) {
        unsigned byte = (unsigned char)wire->rest.data[i];
        if (i + 1 == max_bytes && byte > last_byte_max) {
            wire_fail(wire, PROTOBUF_MALFORMED, OVERFLOW);
            return 0;
        }
        if (i < VARINT64_BYTES) {
            value |= (uint64_t)(byte & 0x7f) << (7 * i);
        }
        if (byte < 0x80) {
            take(wire, i + 1);
            return value;
        }
    }
    wire_fail(wire, PROTOBUF_MALFORMED, CUT_SHORT);
    return 0;
}

static uint32_t exact_varint32(struct wire *wire) {
    return (uint32_t)bounded_varint(wire, VARINT32_BYTES, 0x0f);
}

uint64_t wire_varint(struct wire *wire) {
    return bounded_varint(wire, VARINT64_BYTES, wire->exact ? 0x01 : 0x7f);
}

double wire_double(struct wire *wire) {
    struct slice bytes = take(wire, sizeof(double));
    uint64_t bits = bytes.size ? read_little_endian(bytes.data, sizeof bits) : 0;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

uint32_t wire_length(struct wire *wire) {
    return wire->exact ? exact_varint32(wire) : (uint32_t)wire_varint(wire);
}

struct slice wire_bytes(struct wire *wire) {
    return take(wire, wire_length(wire));
}

static struct wire_tag split_tag(uint32_t tag) {
    return (struct wire_tag){tag >> 3, (enum wire_type)(tag & 7)};
}

struct wire_tag wire_any_tag(struct wire *wire) {
    return split_tag((uint32_t)wire_varint(wire));
}

struct wire_tag wire_tag(struct wire *wire) {
    struct wire_tag tag = split_tag(exact_varint32(wire));
    if (tag.number == 0) {
        wire_fail(wire, PROTOBUF_MALFORMED, BAD_TAG);
    }
    return tag;
}

static void skip_group(struct wire *wire, uint32_t number, unsigned depth) {
    if (depth == MAX_GROUP_DEPTH) {
        /* The official decoder gives up here, except in its exact walk of an unknown event. */
        wire_fail(wire, wire->exact ? PROTOBUF_TOO_DEEP : PROTOBUF_MALFORMED,
                  "its groups nest too deeply");
    }
    while (wire->status == PROTOBUF_OK) {
        struct wire_tag tag = wire_tag(wire);
        if (tag.type == WIRE_GROUP_END && (number == 0 || tag.number == number)) {
            return;
        }
        if (tag.type == WIRE_GROUP) {
            skip_group(wire, tag.number, depth + 1);
        } else {
            wire_skip(wire, tag);
        }
    }
}

struct slice wire_skip(struct wire *wire, struct wire_tag tag) {
    switch (tag.type) {
    case WIRE_BYTES:
        return wire_bytes(wire);
    case WIRE_VARINT:
        bounded_varint(wire, wire->exact ? VARINT64_BYTES : SIZE_MAX, 0x01);
        break;
    case WIRE_FIXED64:
        take(wire, sizeof(uint64_t));
        break;
    case WIRE_FIXED32:
        take(wire, sizeof(uint32_t));
        break;
    case WIRE_GROUP:
        skip_group(wire, tag.number, 0);
        break;
    default:
        wire_fail(wire, PROTOBUF_MALFORMED, BAD_TAG);
    }
    return NO_SLICE;
}

const struct pb_field *wire_field(const struct pb_message *message, struct wire_tag tag) {
    static const enum wire_type TYPE_OF_KIND[] = {
        [PB_STRING] = WIRE_BYTES, [PB_BOOL] = WIRE_VARINT,    [PB_ENUM] = WIRE_VARINT,
        [PB_INT64] = WIRE_VARINT, [PB_DOUBLE] = WIRE_FIXED64, [PB_MESSAGE] = WIRE_BYTES,
    };
    if (tag.number == 0 || tag.number > message->field_count) {
        return NULL;
    }
    const struct pb_field *field = &message->fields[tag.number - 1];
    return TYPE_OF_KIND[field->kind] == tag.type ? field : NULL;
}
