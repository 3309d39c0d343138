#include "proxy/sinks/spans/payload.h"

#include "core/json/scan.h"

#define MEMBER(key, member)                                                                        \
    { {key, sizeof(key) - 1}, offsetof(struct span_payload, member) }

static const struct {
    struct slice key;
    size_t offset;
} members[] = {
    MEMBER("runId", run_id),
    MEMBER("parentRunId", parent_run_id),
    MEMBER("outcome", outcome),
    MEMBER("usage", usage),
    MEMBER("stepName", step_name),
    MEMBER("toolCallId", call_id),
    MEMBER("toolCallName", tool_name),
    MEMBER("subagentRunId", subagent_id),
    MEMBER("name", name),
    MEMBER("parentSubagentRunId", parent_subagent_id),
    MEMBER("parentToolCallId", parent_call_id),
};

static void keep(struct span_payload *payload, struct jvalue key, struct jvalue value) {
    struct jprefix storage;
    struct slice text = jvalue_prefix(key, &storage);
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        if (slice_equal(text, members[i].key)) {
            memcpy((char *)payload + members[i].offset, &value, sizeof value);
            return;
        }
    }
}

/* jvalue_pick() would need the text scanned first, and whole. */
struct span_payload span_payload_read(struct slice text) {
    struct span_payload payload = {0};
    struct scanner scanner = scanner_of(text.data ? text : SLICE(""), SCAN_MAX_DEPTH);
    const char *end = scanner.end;
    const char *at = skip_blanks(scanner.start, end);
    for (char opener = '{'; at && at < end && *at == opener; opener = ',') {
        struct jvalue key;
        struct jvalue value;
        at = scan_key(&scanner, skip_blanks(at + 1, end), &key);
        at = at ? scan_value(&scanner, at, &value) : NULL;
        if (at) {
            keep(&payload, key, value);
            at = skip_blanks(at, end);
        }
    }
    return payload;
}
