#include "core/rules/chunks.h"

static void chunk_stream_open(struct chunks *chunks, struct chunk_stream *stream,
                              enum id_space kind, struct item *item, const struct event *opener) {
    stream->open = true;
    stream->borrowed = false;
    stream->kind = kind;
    stream->item = item;
    stream->traits = traits_of(chunks->ctx, kind, opener);
    stream->opened_at = chunks->ctx->place.index;
    if (item) {
        item->chunk_stream = stream;
    }
    TAILQ_INSERT_TAIL(&chunks->open[kind], stream, link);
}

void chunk_stream_close(struct chunks *chunks, struct chunk_stream *stream) {
    if (!stream->open) {
        return;
    }
    if (stream->item && !stream->borrowed) {
        item_end(chunks->items, stream->item, stream->owner);
    }
    TAILQ_REMOVE(&chunks->open[stream->kind], stream, link);
    stream->open = false;
    if (stream->item) {
        stream->item->chunk_stream = NULL;
    }
}

struct chunk_stream *chunks_first_open(const struct chunks *chunks) {
    struct chunk_stream *stream = NULL;
    for (size_t kind = 0; !stream && kind < CHUNK_KINDS; kind++) {
        stream = TAILQ_FIRST(&chunks->open[kind]);
    }
    return stream;
}

void chunks_close_all(struct chunks *chunks) {
    for (struct chunk_stream *stream; (stream = chunks_first_open(chunks));) {
        chunk_stream_close(chunks, stream);
    }
}

void chunks_init(struct chunks *chunks) {
    for (size_t kind = 0; kind < CHUNK_KINDS; kind++) {
        TAILQ_INIT(&chunks->open[kind]);
    }
}

static bool holds(const struct chunk_stream *stream, enum id_space kind) {
    return stream->open && stream->kind == kind;
}

/* For a chunk with neither id nor tag. NULL if it could go to several. */
static struct chunk_stream *only_stream(struct chunks *chunks, enum id_space kind) {
    struct chunk_stream *first = TAILQ_FIRST(&chunks->open[kind]);
    if (!first || holds(&chunks->parent_stream, kind)) {
        return &chunks->parent_stream;
    }
    if (!TAILQ_NEXT(first, link)) {
        return first;
    }
    if (kind == SPACE_CALL) {
        chunks->items->content->call_chunks_lost_at = (int64_t)chunks->ctx->summary.events;
    }
    if (first_in_run(chunks->ctx, RULE_AGUI1106, 0,
                     with_baseline(chunks->ctx, slice_of(item_kinds[kind].noun)))) {
        report(chunks->ctx, CHECK_CHUNK_AMBIGUOUS, here(NULL),
               "the chunk names neither a %s nor a subagent, and several subagents have one open; "
               "add %s or subagentRunId",
               item_kinds[kind].noun, item_kinds[kind].id_pointer + 1);
    }
    return NULL;
}

static void report_cannot_open(struct context *ctx, const struct event *event, enum id_space kind,
                               const char *pointer) {
    if (first_in_run_for(ctx, subject_here(ctx, CHECK_CHUNK_CANNOT_OPEN), RULE_AGUI504, event->type,
                         slice_of(pointer))) {
        report(ctx, CHECK_CHUNK_CANNOT_OPEN, here(pointer),
               "the chunk must open a %s but has no %s; another event closes the one before, so "
               "repeat the opening fields after it, and do not alternate the chunks of two",
               item_kinds[kind].noun, pointer + 1);
    }
}

static void open_without_id(struct chunks *chunks, struct chunk_stream *stream, enum id_space kind,
                            const struct event *event) {
    report_cannot_open(chunks->ctx, event, kind, item_kinds[kind].id_pointer);
    /* The chunk most likely belongs to what the stream held last, which now lacks a piece. */
    if (stream->item && stream->kind == kind) {
        stream->item->run.text = TEXT_LOST;
    }
    chunk_stream_open(chunks, stream, kind, NULL, event);
}

static void open_by_chunk(struct chunks *chunks, struct chunk_stream *stream, struct item *item,
                          const struct event *event) {
    enum id_space kind = item->entry.space;
    bool is_explicit = item->run.open && !item->run.silent;
    if (is_explicit && !item->run.mixing_reported) {
        item->run.mixing_reported = true;
        report(
            chunks->ctx, CHECK_CHUNK_IN_EXPLICIT_ITEM,
            related_to(item->opened_at, here(item_kinds[kind].id_pointer)),
            "a chunk names %s %s, which %s opened; the two forms cannot be mixed, so use only one",
            item_kinds[kind].noun, show(item->entry.key).text, item_kinds[kind].start_type);
    } else if (!item->run.open && kind == SPACE_CALL &&
               !jvalue_exists(event_string(event, FIELD_TOOL_CALL_NAME))) {
        report_cannot_open(chunks->ctx, event, kind, "/toolCallName");
        item_open_silently(chunks->items, item, stream->owner);
    } else if (!item->run.open) {
        item_start(chunks->items, item, event, stream->owner);
    }
    chunk_stream_open(chunks, stream, kind, item, event);
    stream->borrowed = is_explicit;
    item->run.chunked |= !is_explicit;
}

static void judge_continuation(struct context *ctx, const struct chunk_stream *stream,
                               const struct event *event) {
    const struct item_kind *kind = &item_kinds[stream->kind];
    struct item *item = stream->item;
    for (size_t i = 0; i < COUNT_OF(stream->traits.values) && kind->trait_fields[i]; i++) {
        struct jvalue sent = event_string(event, kind->trait_fields[i]);
        if (jvalue_exists(sent) && !item->run.traits_reported &&
            fingerprint_of(ctx, sent) != stream->traits.values[i]) {
            item->run.traits_reported = true;
            report(ctx, CHECK_CHUNK_CHANGES_OPENER,
                   related_to(stream->opened_at, here(kind->trait_pointers[i])),
                   "a later chunk of %s %s has another %s than its first; set it on the first "
                   "chunk, and then repeat or omit it",
                   kind->noun, show(item->entry.key).text, kind->trait_pointers[i] + 1);
        }
    }
}

static void judge_stream_owner(struct context *ctx, struct item *item, const struct owner *tag) {
    if (tag && !item->run.owner_reported && !item->run.silent) {
        struct claim claim = {item->chunk_stream->owner, ctx->run_serial};
        item->run.owner_reported = judge_claim(ctx, CHECK_OWNER_MISMATCH_OTHER, &claim, tag,
                                               kind_of(item)->noun, &item->entry);
    }
}

/* The client expands a later chunk to nothing unless it has one of these to hand on. */
static bool stands_for_content(const struct event *event) {
    return jvalue_exists(event_field(event, FIELD_DELTA)) ||
           jvalue_exists(event_field(event, FIELD_METADATA)) ||
           event_field(event, FIELD_RAW_EVENT).kind > J_NULL;
}

/* Leaves the stream closed if the item cannot be opened. */
static void open_as_0x(struct chunks *chunks, struct item *item, const struct event *event,
                       struct owner *tag) {
    enum id_space kind = item->entry.space;
    bool is_explicit = item->run.open;
    if (kind == SPACE_CALL && !item_stays_closed(chunks->ctx, item) &&
        !jvalue_exists(event_string(event, FIELD_TOOL_CALL_NAME))) {
        report_cannot_open(chunks->ctx, event, kind, "/toolCallName");
    }
    if (!is_explicit) {
        item_start(chunks->items, item, event, tag);
    }
    if (item->run.open) {
        chunk_stream_open(chunks, &chunks->parent_stream, kind, item, event);
        chunks->parent_stream.borrowed = is_explicit;
        item->run.chunked |= !is_explicit;
    }
}

/* 0.x has one stream for all owners, and an empty delta ends its reasoning. */
static struct chunk_meaning on_chunk_as_0x(struct chunks *chunks, enum id_space kind,
                                           struct item *named, const struct event *event,
                                           struct owner *tag) {
    struct chunk_stream *stream = &chunks->parent_stream;
    if (!holds(stream, kind)) {
        chunk_stream_close(chunks, stream);
    }
    struct item *item = named || !stream->open ? named : stream->item;
    if (!item) {
        report_cannot_open(chunks->ctx, event, kind, item_kinds[kind].id_pointer);
        return (struct chunk_meaning){0};
    }
    bool opens = kind == SPACE_REASONING ? !item->chunk_stream : !item->run.open;
    if (opens) {
        chunk_stream_close(chunks, stream);
        open_as_0x(chunks, item, event, tag);
    }
    if (item->run.open) {
        item_continue(chunks->items, item, event, NULL);
    }
    struct jvalue delta = event_string(event, FIELD_DELTA);
    if (kind == SPACE_REASONING && jvalue_exists(delta) && !jvalue_is_nonempty_string(delta)) {
        chunk_stream_close(chunks, stream);
    }
    return (struct chunk_meaning){item, opens, stands_for_content(event)};
}

struct chunk_meaning on_chunk(struct chunks *chunks, enum id_space kind, const struct event *event,
                              struct owner *tag) {
    struct item *item = item_get(chunks->ids, kind, event_string(event, item_kinds[kind].id_field));
    if (is_0x(chunks->ctx) && !is_lost(chunks->ctx, NEED_IDS)) {
        return on_chunk_as_0x(chunks, kind, item, event, tag);
    }
    struct chunk_stream *stream = item && item->chunk_stream ? item->chunk_stream
                                  : item || tag              ? chunk_stream_of(chunks, tag)
                                                             : only_stream(chunks, kind);
    if (!stream || is_lost(chunks->ctx, NEED_IDS)) {
        return (struct chunk_meaning){0};
    }
    bool opens = !holds(stream, kind) || (item && item != stream->item);
    if (opens) {
        chunk_stream_close(chunks, stream);
        if (item) {
            open_by_chunk(chunks, stream, item, event);
        } else {
            open_without_id(chunks, stream, kind, event);
        }
    } else if (stream->item && !stream->borrowed && !stream->item->run.silent) {
        judge_stream_owner(chunks->ctx, stream->item, tag);
        judge_continuation(chunks->ctx, stream, event);
    }
    if (stream->item && (stream->owner || item_wants_delta(stream->item, event)) &&
        (opens || stands_for_content(event))) {
        item_continue(chunks->items, stream->item, event, stream->owner);
    }
    return (struct chunk_meaning){stream->item, opens, stands_for_content(event)};
}
