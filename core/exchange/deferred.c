#include "core/exchange/deferred.h"

/* The ids and the conversation are quick to use at any size, but some events walk all of them. */
enum { QUICK_HELD_BYTES = 256 * 1024, QUICK_ID_BYTES = 4 * 1024 * 1024 };
/* One read can hold thousands of faulty events, and each finding is formatted and logged. */
enum { QUICK_FINDINGS = 200 };

static bool holds_much(const agui_validator *v) {
    size_t indexed = v->groups.ids.bytes + v->groups.conversation.chat.bytes;
    return v->ctx.account.used_bytes - indexed > QUICK_HELD_BYTES || indexed > QUICK_ID_BYTES;
}

/* It may have to parse a large document, copy parts of one, or apply a list of A2UI messages. */
static bool patch_may_be_slow(const agui_validator *v, struct jvalue steps, bool may_be_a2ui) {
    return steps.kind == J_ARRAY &&
           (v->ctx.trees.unread_bytes > QUICK_BYTES || may_be_a2ui || patch_copies(steps));
}

bool event_may_be_slow(const agui_validator *v, const struct event *event) {
    if (count_findings(&v->ctx) - v->body.deferred.findings_before > QUICK_FINDINGS) {
        return true;
    }
    if (event->type == EVENT_TEXT_MESSAGE_CONTENT ||
        event->type == EVENT_REASONING_MESSAGE_CONTENT || event->type == EVENT_TOOL_CALL_ARGS) {
        /* A text delta may close a tool call that chunks opened, whose arguments are then scanned.
         */
        return v->groups.content.held_bytes > QUICK_BYTES && event->type != EVENT_TOOL_CALL_ARGS;
    }
    /* This goes by fields and not by type, since a misspelt type is read as what was meant. */
    return holds_much(v) ||
           a2ui_may_be_slow(&v->groups.a2ui, event, v->groups.content.held_bytes) ||
           (event_is_object(event) &&
            (patch_may_be_slow(v, event_field(event, FIELD_DELTA), false) ||
             patch_may_be_slow(v, event_field(event, FIELD_PATCH), v->groups.a2ui.state != NULL)));
}

bool defer(agui_validator *v, const struct payload *payload, struct slice rest) {
    struct deferred *kept = &v->body.deferred;
    bool is_in_input = payload && payload->text.data != v->body.framer.frame.buffer.data;
    struct slice text = is_in_input ? payload->text : SLICE("");
    kept->bytes = scratch_buffer(&v->ctx);
    kept->is_due = buffer_reserve(&kept->bytes, text.size + rest.size);
    if (!kept->is_due) {
        return false;
    }
    buffer_append(&kept->bytes, text);
    buffer_append(&kept->bytes, rest);
    kept->rest_at = text.size;
    if (payload) {
        kept->payload = *payload;
        kept->payload.text.data =
            is_in_input ? buffer_slice(&kept->bytes).data : payload->text.data;
    }
    return true;
}

bool agui_validator_is_heavy(const agui_validator *validator) {
    return validator->body.deferred.is_due || validator->request.decompressor ||
           validator->request.body.size > QUICK_BYTES || holds_much(validator);
}
