/* Veils events and requests by their schemas. `text` is of the sheet at hand, and may be anything.
 */
#pragma once

#include "core/redact/pieces.h"

void payload_redact(struct pieces *pieces, struct slice text);
void request_redact(struct pieces *pieces, struct slice text);
