#include "proxy/sinks/spans/span.h"

#include <stdlib.h>

enum { FLAG_KNOWS_IF_PARENT_IS_REMOTE = 0x100, FLAG_PARENT_IS_REMOTE = 0x200 };

void *trace_allocate(struct trace *trace, size_t bytes) {
    if (!account_take(&trace->account, bytes + BLOCK_OVERHEAD_BYTES)) {
        return NULL;
    }
    void *block = malloc(bytes);
    if (!block) {
        account_give(&trace->account, bytes + BLOCK_OVERHEAD_BYTES);
    }
    return block;
}

void trace_free(struct trace *trace, void *block, size_t bytes) {
    free(block);
    account_give(&trace->account, bytes + BLOCK_OVERHEAD_BYTES);
}

struct span_id trace_new_span_id(const struct trace *trace) {
    return id_source_draw(&trace->record->records->trace_ids);
}

fingerprint trace_key_of(const struct trace *trace, struct jvalue id) {
    enum { SPACE_OF_KEYS = 1 }; /* apart from the ids that spans show */
    struct buffer scratch = buffer_with_limit(SIZE_MAX);
    struct slice text = jvalue_text(id, &scratch);
    fingerprint key =
        text.data ? hash_bytes(&trace->record->records->trace_ids.key, SPACE_OF_KEYS, text) : 0;
    buffer_fini(&scratch);
    return key;
}

void span_label_set(struct span_label *label, struct jvalue string) {
    struct jprefix storage;
    copy_as_utf8(label->text, sizeof label->text, jvalue_prefix(string, &storage));
}

static ProtobufCBinaryData bytes_of_id(const struct span_id *id) {
    return (ProtobufCBinaryData){SPAN_ID_BYTES, (uint8_t *)id->bytes};
}

static void set_identity(Otlp__Span *message, const struct trace_context *context,
                         const struct ended_span *span) {
    message->trace_id = (ProtobufCBinaryData){TRACE_ID_BYTES, (uint8_t *)context->id};
    message->trace_state = (char *)context->state;
    message->span_id = bytes_of_id(&span->id);
    message->kind = span->parent ? OTLP__SPAN__KIND__INTERNAL : OTLP__SPAN__KIND__CLIENT;
    message->flags = context->flags | TRACE_SAMPLED | FLAG_KNOWS_IF_PARENT_IS_REMOTE;
    if (span->parent) {
        message->parent_span_id = bytes_of_id(span->parent);
    } else if (context->has_parent) {
        message->parent_span_id = bytes_of_id(&context->parent);
        message->flags |= FLAG_PARENT_IS_REMOTE;
    }
}

void trace_export(const struct trace *trace, const struct ended_span *span,
                  struct attributes *attributes) {
    const agui_summary *summary = agui_validator_summary(trace->record->validator);
    attributes_text(attributes, "gen_ai.conversation.id", summary->thread_id);
    attributes_text(attributes, "agui.run.id", summary->run_id);
    attributes_text(attributes, "agui.outcome", span->outcome);
    attributes_text(attributes, "error.type", span->error_type);

    char name[32 + MAX_LABEL_BYTES];
    char *end = stpcpy(name, span->operation);
    if (span->subject && *span->subject) {
        *end++ = ' ';
        copy_as_utf8(end, sizeof name - (size_t)(end - name), slice_of(span->subject));
    }
    Otlp__Status failure = OTLP__STATUS__INIT;
    failure.code = OTLP__STATUS__CODE__ERROR;
    failure.message = (char *)(span->error_message ? span->error_message : span->error_type);

    Otlp__Span message = OTLP__SPAN__INIT;
    set_identity(&message, trace->record->trace, span);
    message.name = name;
    message.start_unix_ns = trace_unix_ns(trace, span->started_at);
    message.end_unix_ns = trace_unix_ns(trace, span->ended_at);
    message.attributes = attributes->list;
    message.n_attributes = attributes->count;
    message.events = span->events;
    message.n_events = span->event_count;
    message.dropped_events =
        span->dropped_events < UINT32_MAX ? (uint32_t)span->dropped_events : UINT32_MAX;
    message.status = span->error_type ? &failure : NULL;
    exporter_add(trace->exporter, &message);
}
