/* Protobuf lets a message field occur in pieces, and a oneof change its arm. This rewrites a frame
 * so that each occurs once, by joining the pieces' bytes as the official decoder does. */
#pragma once

#include "core/decode/protobuf_wire.h"

/* Fails `frame` if its framing is bad once joined. A frame that has failed, or has nothing to
 * merge (encoders write no other), is left alone. Any other is rewritten in `storage`, which
 * starts empty, and `frame` then points there. With PROTOBUF_NO_ROOM, memory ran out. */
void pb_merge_frame(struct wire *frame, struct buffer *storage);
