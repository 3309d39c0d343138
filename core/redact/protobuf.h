/* Protobuf frames are blanked, and then get back the strings and numbers of their JSON form, once
 * that has been veiled. So what the decoder passes over is gone too. */
#pragma once

#include "core/redact/pieces.h"

/* `body` is all of the sheet at hand. */
void protobuf_redact(struct pieces *pieces, struct slice body);
