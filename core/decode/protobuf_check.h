/* The framing checks that the official decoder makes before it merges a frame. */
#pragma once

#include "core/decode/protobuf_wire.h"

/* Fails `frame` unless it is well formed and holds one known event. */
void pb_check_frame(struct wire *frame);
