/* A capture without its words, as docs/redact.md describes it. The program calls it through
 * proxy/record/redaction.h. Of this folder's other headers, it includes only new_ids.h. */
#pragma once

#include "core/transcript/capture.h"

/* `capture` comes from capture_read(), and `config` has its settings. Appends the new file to
 * `out`. False when memory or `out` has no room; what was appended is then of no use. It may take
 * seconds, so it does not belong on a worker's loop. */
bool capture_redact(const struct capture *capture, const agui_config *config, struct buffer *out);

/* The lists, in the file's member `redacted`, of the findings that do not replay the same. */
#define REDACTED_LOST "findingsLost"
#define REDACTED_ADDED "findingsAdded"
