#include "core/put_off.h"

#include "core/body.h"
#include "core/json/patch.h"

/* A table of ids is quick to use at any size, but some events walk all of it. */
enum { QUICK_HELD_BYTES = 256 * 1024, QUICK_ID_BYTES = 2 * 1024 * 1024 };
/* One read can hold thousands of faulty events, and each finding is formatted and logged. */
enum { QUICK_FINDINGS = 200 };

static uint64_t count_findings(const agui_validator *v) {
    return v->summary.errors + v->summary.warnings + v->summary.info;
}

static bool holds_much(const agui_validator *v) {
    return v->account.used_bytes - v->ids.bytes > QUICK_HELD_BYTES || v->ids.bytes > QUICK_ID_BYTES;
}

/* It may have to read much held text, or to replay A2UI. */
static bool patch_may_be_slow(const agui_validator *v, struct jvalue steps, bool may_be_a2ui) {
    return steps.kind == J_ARRAY &&
           (v->trees.unread_bytes > QUICK_BYTES || may_be_a2ui || patch_copies(steps));
}

bool event_may_be_slow(const agui_validator *v, const struct event *event) {
    if (count_findings(v) - v->body.put_off.findings_before > QUICK_FINDINGS) {
        return true;
    }
    if (event->type == EVENT_TEXT_MESSAGE_CONTENT ||
        event->type == EVENT_REASONING_MESSAGE_CONTENT || event->type == EVENT_TOOL_CALL_ARGS) {
        /* The first of them may close a tool call that chunks opened. */
        return v->stream.argument_bytes > QUICK_BYTES && event->type != EVENT_TOOL_CALL_ARGS;
    }
    /* The type is not asked, since a misspelt one is read as what was meant. */
    return holds_much(v) ||
           (event_is_object(event) &&
            (patch_may_be_slow(v, event_field(event, FIELD_DELTA), false) ||
             patch_may_be_slow(v, event_field(event, FIELD_PATCH), v->a2ui != NULL)));
}

void put_off(agui_validator *v, const struct payload *payload, struct slice rest) {
    struct put_off *kept = &v->body.put_off;
    bool is_in_input = payload && payload->text.data != v->body.framer.frame.buffer.data;
    struct slice text = is_in_input ? payload->text : SLICE("");
    kept->bytes = scratch_buffer(v);
    kept->is_due = buffer_reserve(&kept->bytes, text.size + rest.size);
    if (!kept->is_due) {
        body_lose(v, SKIP_NO_MEMORY);
        return;
    }
    buffer_append(&kept->bytes, text);
    buffer_append(&kept->bytes, rest);
    struct slice copy = buffer_slice(&kept->bytes);
    kept->rest = slice_after(copy, text.size);
    if (payload) {
        kept->payload = *payload;
        kept->payload.text.data = is_in_input ? copy.data : payload->text.data;
    }
}

bool agui_validator_feed_quickly(agui_validator *validator, const void *bytes, size_t size,
                                 agui_time now) {
    struct put_off *kept = &validator->body.put_off;
    agui_validator_catch_up(validator);
    kept->findings_before = count_findings(validator);
    kept->is_allowed = true;
    agui_validator_feed(validator, bytes, size, now);
    kept->is_allowed = false;
    return !kept->is_due;
}

void agui_validator_catch_up(agui_validator *validator) {
    struct put_off *kept = &validator->body.put_off;
    if (!kept->is_due) {
        return;
    }
    kept->is_due = false;
    if (validator->body.decompressor) {
        body_feed(validator, kept->rest);
    } else {
        body_resume(validator, &kept->payload, kept->rest);
    }
    buffer_fini(&kept->bytes);
}

bool agui_validator_is_heavy(const agui_validator *validator) {
    return validator->body.put_off.is_due || validator->request.decompressor ||
           validator->request.body.size > QUICK_BYTES || holds_much(validator);
}
