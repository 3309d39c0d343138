/* Protobuf to JSON. Input: one frame, without its length prefix. */
#include "core/decode/protobuf.h"
#include "core/decode/event.h"
#include "support/fuzz.h"

/* Field 2047, as a varint: no version of Event has it. */
#define UNKNOWN_FIELD "\xF8\x7F\x01"

static void require_result(struct slice frame, size_t limit, enum protobuf_status expected,
                           struct slice expected_json) {
    struct buffer json = buffer_with_limit(limit);
    const char *cause = NULL;
    REQUIRE(protobuf_event_to_json(frame, &json, &cause) == expected);
    if (expected == PROTOBUF_OK) {
        require_same(expected_json, buffer_slice(&json));
    }
    buffer_fini(&json);
}

static void check_event(struct slice frame, struct slice json) {
    struct event event;
    event_read(&event, json, SCAN_MAX_DEPTH);
    REQUIRE(event_is_object(&event) && event.type != EVENT_UNKNOWN);
    require_result(frame, json.size - 1, PROTOBUF_NO_ROOM, NO_SLICE);

    struct buffer extended = buffer_with_limit(SIZE_MAX);
    buffer_append(&extended, SLICE(UNKNOWN_FIELD));
    buffer_append(&extended, frame);
    require_result(buffer_slice(&extended), SIZE_MAX, PROTOBUF_OK, json);
    buffer_fini(&extended);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct slice frame = {(const char *)data, size};
    struct buffer json = buffer_with_limit(SIZE_MAX);
    const char *cause = NULL;
    enum protobuf_status status = protobuf_event_to_json(frame, &json, &cause);
    REQUIRE(status != PROTOBUF_NO_ROOM && (status != PROTOBUF_MALFORMED || cause));
    if (status == PROTOBUF_OK) {
        check_event(frame, buffer_slice(&json));
    }
    buffer_fini(&json);
    return 0;
}
