/* Protobuf's wire format, with the tolerances of the official decoder. */
#pragma once

#include "core/base/buffer.h"
#include "core/decode/protobuf_tables.h"

enum {
    /* Messages within messages. A JSON array takes two levels and an object three. */
    PROTOBUF_MAX_DEPTH = 1024,
    /* Past this many fields in a frame the result is PROTOBUF_NO_ROOM with BUFFER_FULL. */
    PROTOBUF_MAX_FIELDS = 2 * 1024 * 1024,
};

enum protobuf_status {
    PROTOBUF_OK,
    PROTOBUF_UNKNOWN_ARM, /* well formed, but of no event type that we know */
    PROTOBUF_MALFORMED,
    PROTOBUF_TOO_DEEP,
    PROTOBUF_NO_ROOM, /* the status of the output's buffer says why */
};

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_BYTES = 2,
    WIRE_GROUP = 3,
    WIRE_GROUP_END = 4,
    WIRE_FIXED32 = 5,
};

struct wire_tag {
    uint32_t number;
    enum wire_type type;
};

/* The first failure stays and empties `rest`. Reads then give zeros, so one check will do. */
struct wire {
    struct slice rest;
    bool exact; /* refuse numbers that overflow their width, rather than truncate them */
    enum protobuf_status status;
    const char *cause;
};

void wire_fail(struct wire *wire, enum protobuf_status status, const char *cause);
void wire_pass_on_failure(struct wire *outer, const struct wire *inner);

uint64_t wire_varint(struct wire *wire);
double wire_double(struct wire *wire);
uint32_t wire_length(struct wire *wire);
struct slice wire_bytes(struct wire *wire);

/* wire_tag() refuses what protobuf forbids; wire_any_tag() takes whatever is there. */
struct wire_tag wire_tag(struct wire *wire);
struct wire_tag wire_any_tag(struct wire *wire);

/* Passes over the value that follows `tag`, and returns it if it is WIRE_BYTES.
 * A group of number 0 may end with any number. */
struct slice wire_skip(struct wire *wire, struct wire_tag tag);

/* The field that `tag` names, or NULL if the number or the wire type is not the schema's. */
const struct pb_field *wire_field(const struct pb_message *message, struct wire_tag tag);
