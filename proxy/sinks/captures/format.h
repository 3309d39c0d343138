/* What the writer and the reader of captures share. docs/captures.md defines the format. */
#pragma once

#include <agui/validate.h>
#include <jansson.h>

#define CAPTURE_FORMAT "agui-proxy-capture"
/* How the proxy begins every capture. */
#define CAPTURE_OPENING "{\n  \"format\": \"" CAPTURE_FORMAT "\",\n"
/* ASCII is safe on a terminal and in any editor. */
#define CAPTURE_JSON_FLAGS (JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15))

enum { CAPTURE_VERSION = 1 };

/* NULL past the last. */
static inline const char *capture_ending_name(agui_ending ending) {
    static const char *const names[] = {
        [AGUI_ENDING_COMPLETE] = "complete",
        [AGUI_ENDING_BROKEN] = "broken",
        [AGUI_ENDING_ABANDONED] = "abandoned",
        [AGUI_ENDING_UNREACHABLE] = "unreachable",
    };
    return ending <= AGUI_ENDING_UNREACHABLE ? names[ending] : NULL;
}
