/* What a Content-Type names, and what an Accept header admits. */
#pragma once

#include "core/decode/framer.h"

#define MEDIA_TYPE_SSE "text/event-stream"
#define MEDIA_TYPE_NDJSON "application/x-ndjson"
#define MEDIA_TYPE_PROTOBUF "application/vnd.ag-ui.event+proto"

enum media_type {
    MEDIA_OTHER,
    MEDIA_JSON,
    MEDIA_SSE,
    MEDIA_NDJSON,
    MEDIA_JSONL,
    MEDIA_A2UI,
    MEDIA_PROTOBUF,
};

/* Ignores case and parameters. `header` may be NULL. */
enum media_type media_type_of(const char *header);

/* FRAMING_SNIFF for a type that is no stream type. */
enum framing media_type_framing(enum media_type type);

/* Whether the most specific range that matches `type` has q > 0. No header admits everything. */
bool accept_admits(const char *header, const char *type);
