#include "core/decode/protobuf_check.h"

/* In the envelope an arm's number counts even with the wrong wire type. */
static bool names_arm(const struct pb_message *message, struct wire_tag tag) {
    if (message == &PB_MESSAGES[PB_EVENT]) {
        return tag.number <= message->field_count && tag.type != WIRE_GROUP;
    }
    return message->is_oneof && wire_field(message, tag);
}

/* The schema bounds the recursion: no message that is checked piecewise contains itself. */
static void check_message(struct wire *wire, const struct pb_message *message) {
    uint32_t arm = 0;
    while (wire->rest.size) {
        struct wire_tag tag = wire_tag(wire);
        struct slice bytes = wire_skip(wire, tag);
        if (names_arm(message, tag)) {
            if (arm && arm != tag.number) {
                wire_fail(wire, PROTOBUF_MALFORMED, "it sets two arms of a oneof");
            }
            arm = tag.number;
        }
        const struct pb_field *field = wire_field(message, tag);
        if (field && PB_MESSAGES[field->message].scrutiny == PB_CHECKED_PIECEWISE) {
            struct wire nested = {.rest = bytes};
            check_message(&nested, &PB_MESSAGES[field->message]);
            wire_pass_on_failure(wire, &nested);
        }
    }
}

static bool has_known_arm(struct slice frame) {
    struct wire wire = {.rest = frame};
    while (wire.rest.size) {
        struct wire_tag tag = wire_tag(&wire);
        if (wire_field(&PB_MESSAGES[PB_EVENT], tag)) {
            return true;
        }
        wire_skip(&wire, tag);
    }
    return false;
}

/* Tells an event of a later protocol, which must at least be a message, from broken bytes. */
static void judge_unknown_arms(struct wire *wire) {
    bool found = false;
    while (wire->rest.size) {
        struct wire_tag tag = wire_tag(wire);
        if (tag.number <= PB_MESSAGES[PB_EVENT].field_count) {
            wire_fail(wire, PROTOBUF_MALFORMED, "its event is not encoded as a message");
        }
        struct wire payload = {.rest = wire_skip(wire, tag), .exact = true};
        while (payload.rest.size) {
            wire_skip(&payload, wire_tag(&payload));
        }
        wire_pass_on_failure(wire, &payload);
        found |= tag.type == WIRE_BYTES;
    }
    wire_fail(wire, found ? PROTOBUF_UNKNOWN_ARM : PROTOBUF_MALFORMED, "it holds no event");
}

void pb_check_frame(struct wire *frame) {
    struct slice bytes = frame->rest;
    check_message(frame, &PB_MESSAGES[PB_EVENT]);
    if (frame->status == PROTOBUF_OK && !has_known_arm(bytes)) {
        *frame = (struct wire){.rest = bytes, .exact = true};
        judge_unknown_arms(frame);
    }
    frame->rest = bytes;
}
