#include "core/decode/media_type.h"

static const struct {
    const char *name;
    enum media_type type;
} media_types[] = {
    {"application/json", MEDIA_JSON},      {MEDIA_TYPE_SSE, MEDIA_SSE},
    {MEDIA_TYPE_NDJSON, MEDIA_NDJSON},     {"application/jsonl", MEDIA_JSONL},
    {"application/a2ui+json", MEDIA_A2UI}, {"application/json+a2ui", MEDIA_A2UI},
    {MEDIA_TYPE_PROTOBUF, MEDIA_PROTOBUF},
};

enum media_type media_type_of(const char *header) {
    struct slice rest = slice_of(header);
    rest = slice_split(&rest, ';');
    /* A header sent twice arrives joined by a comma. */
    struct slice name = slice_trim(slice_split(&rest, ','));
    for (size_t i = 0; i < COUNT_OF(media_types); i++) {
        if (slice_is_nocase(name, media_types[i].name)) {
            return media_types[i].type;
        }
    }
    return MEDIA_OTHER;
}

enum framing media_type_framing(enum media_type type) {
    static const enum framing framings[] = {
        [MEDIA_OTHER] = FRAMING_SNIFF,       [MEDIA_JSON] = FRAMING_SNIFF,
        [MEDIA_SSE] = FRAMING_SSE,           [MEDIA_NDJSON] = FRAMING_LINES,
        [MEDIA_JSONL] = FRAMING_LINES,       [MEDIA_A2UI] = FRAMING_LINES,
        [MEDIA_PROTOBUF] = FRAMING_PROTOBUF,
    };
    return framings[type];
}

/* 0 if `range` does not match; higher is more specific. */
static int match_range(struct slice range, const char *type) {
    if (slice_is_nocase(range, type)) {
        return 3;
    }
    if (slice_ends_with(range, SLICE("/*")) && strncasecmp(range.data, type, range.size - 1) == 0) {
        return 2;
    }
    return slice_is(range, "*/*");
}

static bool has_zero_weight(struct slice parameters) {
    while (parameters.data) {
        struct slice value = slice_split(&parameters, ';');
        if (slice_is_nocase(slice_trim(slice_split(&value, '=')), "q")) {
            value = slice_trim(value);
            return value.size && slice_starts_with(SLICE("0.000"), value);
        }
    }
    return false;
}

bool accept_admits(const char *header, const char *type) {
    struct slice rest = slice_trim(slice_of(header));
    bool admits = rest.size == 0;
    int best = 0;
    while (rest.size) {
        struct slice parameters = slice_split(&rest, ',');
        int match = match_range(slice_trim(slice_split(&parameters, ';')), type);
        if (match > best) {
            best = match;
            admits = !has_zero_weight(parameters);
        }
    }
    return admits;
}
