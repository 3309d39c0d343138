/* Redacts a capture, and compares its findings under the settings that it records. */
#pragma once

#include "config/settings.h"
#include "core/transcript/capture.h"

/* Appends the new capture to `out`. On failure `error` names the cause, and what was appended is of
 * no use. It does no I/O, but may take seconds. */
bool redact_as_recorded(const struct capture *capture, struct catalog_list catalogs,
                        struct buffer *out, char error[SETTINGS_ERROR_BYTES]);
