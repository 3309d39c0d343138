/* Finds the payloads in a decoded body, as core/decode/ does, and blots what lies between them. */
#pragma once

#include "core/decode/framer.h"
#include "core/redact/pieces.h"

/* `body` is all of the sheet at hand. */
void frames_redact(struct pieces *pieces, enum framing framing, struct slice body);
