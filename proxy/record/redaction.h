/* Redacts the text of a capture, and compares its findings under the settings that it records. */
#pragma once

#include "config/settings.h"
#include "core/base/buffer.h"

/* Appends the new capture to `out`. On failure `error` names the cause, and what was appended is of
 * no use. It does no I/O, but may take seconds. `text` is under 4 GiB. */
bool redact_capture_text(struct slice text, struct buffer *out, char error[SETTINGS_ERROR_BYTES]);
