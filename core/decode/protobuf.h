/* Rewrites one protobuf `Event` as the JSON that the official client would get from it. */
#pragma once

#include "core/decode/protobuf_wire.h"

/* `frame` comes without its length prefix. Appends to `json`; strings keep their bytes, valid
 * UTF-8 or not. For a malformed frame `*cause` is a static phrase such as "it has no BaseEvent".
 * What was appended is of use only with PROTOBUF_OK. */
enum protobuf_status protobuf_event_to_json(struct slice frame, struct buffer *json,
                                            const char **cause);

/* A string, key or double of the frame, and where the JSON has it, perhaps after a comma. */
struct protobuf_origin {
    size_t json_offset;
    struct slice source;
};

/* The same, and appends each of those to `origins`. A frame that had to be merged has none. */
enum protobuf_status protobuf_trace_event(struct slice frame, struct buffer *json,
                                          struct buffer *origins);
