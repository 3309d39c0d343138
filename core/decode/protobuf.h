/* Rewrites one protobuf `Event` as the JSON that the official client would get from it. */
#pragma once

#include "core/base/buffer.h"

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
    PROTOBUF_NO_ROOM, /* the status of `json` says why */
};

/* `frame` comes without its length prefix. Appends to `json`; strings keep their bytes, valid
 * UTF-8 or not. For a malformed frame `*cause` is a static phrase such as "it has no BaseEvent".
 * What was appended is of use only with PROTOBUF_OK. */
enum protobuf_status protobuf_event_to_json(struct slice frame, struct buffer *json,
                                            const char **cause);
