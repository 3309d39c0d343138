#include "core/exchange/body.h"

#include "core/decode/burst.h"
#include "core/decode/protobuf.h"
#include "core/exchange/deferred.h"
#include "core/exchange/recognition.h"
#include "core/exchange/request_body.h"

void body_lose(agui_validator *v, enum skip_reason reason) {
    if (v->ctx.stage == STAGE_ERROR_BODY) {
        v->ctx.stage = STAGE_IGNORING;
        skip_silently(&v->ctx, reason, NEED_STATUS);
    } else if (body_is_wanted(v)) {
        request_doubt_if_unread(v);
        skip_everything(&v->ctx, reason);
    }
    body_fini(&v->body);
}

static void stop_if_undecodable(agui_validator *v, enum decompress_status status) {
    if (status == DECOMPRESS_CORRUPT && recognise_undecodable(v)) {
        body_fini(&v->body);
    } else if (status != DECOMPRESS_OK) {
        body_lose(v, decompress_skip_reason(status));
    }
}

void body_begin(agui_validator *v, const char *content_encoding) {
    size_t max_bytes = limit_of(&v->ctx, AGUI_LIMIT_EVENT_BYTES);
    v->refusal.body_is_compressed = content_encoding && *content_encoding &&
                                    !slice_is_nocase(slice_of(content_encoding), "identity");
    v->body.framer = framer_of(media_type_framing(v->head.media_type), max_bytes);
    v->body.framer.frame.buffer.account = &v->ctx.account;
    v->body.json = buffer_on_account(&v->ctx.account, max_bytes);
    if (body_is_wanted(v)) {
        stop_if_undecodable(v, decompressor_new(slice_of(content_encoding),
                                                limit_of(&v->ctx, AGUI_LIMIT_EXPANSION),
                                                &v->ctx.account, &v->body.decompressor));
    }
}

void body_fini(struct body *body) {
    decompressor_free(body->decompressor);
    body->decompressor = NULL;
    framer_fini(&body->framer);
    buffer_fini(&body->json);
    buffer_fini(&body->deferred.bytes);
}

static inline void count_event(agui_validator *v, enum event_type type, const char *name,
                               int64_t line) {
    v->ctx.place = (struct place){(int64_t)v->ctx.summary.events++, line, name};
    if (v->ctx.callbacks->on_event) {
        v->ctx.callbacks->on_event(v->ctx.user, type, v->ctx.now.at);
    }
}

/* Gives the payload its index, if the exchange is one that we judge. */
static inline bool admit(agui_validator *v, const struct event *event, int64_t line) {
    if (v->ctx.stage == STAGE_UNDECIDED || v->ctx.stage == STAGE_ERROR_BODY) {
        recognise_body(v, event, AGUI_ENDING_COMPLETE);
    }
    if (v->ctx.stage != STAGE_EVENTS) {
        return false;
    }
    count_event(v, event->type, event->type ? event_type_name(event->type) : "", line);
    return true;
}

static enum skip_reason why_unread(const struct payload *payload) {
    return payload->status == BUFFER_OK     ? SKIP_NESTING
           : payload->status == BUFFER_FULL ? SKIP_EVENT_SIZE
                                            : SKIP_NO_MEMORY;
}

static void take_a2ui(agui_validator *v, const struct event *event, const struct payload *payload) {
    count_event(v, EVENT_UNKNOWN, NULL, payload->line);
    if (event->scan.status == SCAN_TOO_DEEP) {
        skip_from_here(&v->ctx, why_unread(payload), NEED_SURFACES);
    }
    a2ui_on_bare_payload(&v->groups.a2ui, &event->scan, payload->text);
}

static inline void read_json(agui_validator *v, const struct payload *payload,
                             struct event *event) {
    layout_read_event(&v->body.layout, event, payload->text, limit_of(&v->ctx, AGUI_LIMIT_NESTING));
    if (payload->status != BUFFER_OK) {
        /* As with too deep a payload, only the type is of use, if it came early enough. */
        event->scan = (struct scan_result){.status = SCAN_TOO_DEEP};
    } else if (event->scan.status != SCAN_TOO_DEEP && !event_is_object(event)) {
        event->type = EVENT_UNKNOWN;
    }
}

static inline bool defers(agui_validator *v, const struct event *event) {
    v->body.deferred.is_due = v->body.deferred.is_allowed && event_may_be_slow(v, event);
    return v->body.deferred.is_due;
}

static inline void take_event(agui_validator *v, const struct payload *payload,
                              struct event *event) {
    if (defers(v, event)) {
        return;
    }
    v->body.payload = payload;
    if (v->ctx.stage != STAGE_EVENTS && recognise_a2ui(v, event, payload->text)) {
        take_a2ui(v, event, payload);
    } else if (admit(v, event, payload->line)) {
        if (event->scan.status == SCAN_TOO_DEEP) {
            skip_unread_event(&v->groups, event->type, why_unread(payload));
        } else {
            judge_payload(&v->groups, event, payload->text);
            if (event->type == EVENT_RUN_ERROR) {
                refusal_on_run_error(&v->refusal, event);
            }
        }
    } else if (event->scan.status == SCAN_TOO_DEEP && !event->type) {
        /* Its type might have shown the exchange to be AG-UI. */
        skip_silently(&v->ctx, why_unread(payload),
                      v->head.status >= 400 ? NEED_STATUS : NEED_BODY);
    }
    v->body.payload = NULL;
}

void body_take_json(agui_validator *v, const struct payload *payload) {
    struct event event;
    read_json(v, payload, &event);
    take_event(v, payload, &event);
}

const char *agui_validator_payload(const agui_validator *validator, size_t *size) {
    struct slice text = validator->body.payload ? validator->body.payload->text : NO_SLICE;
    *size = text.size;
    return text.data;
}

static void take_protobuf(agui_validator *v, const struct payload *frame) {
    const char *cause = NULL;
    buffer_clear(&v->body.json);
    enum protobuf_status status = frame->status == BUFFER_OK
                                      ? protobuf_event_to_json(frame->text, &v->body.json, &cause)
                                      : PROTOBUF_NO_ROOM;
    if (status == PROTOBUF_OK || status == PROTOBUF_NO_ROOM) {
        body_take_json(
            v, &(struct payload){.text = buffer_slice(&v->body.json),
                                 .status = frame->status ? frame->status : v->body.json.status});
        return;
    }
    struct event nothing;
    event_read(&nothing, SLICE(""), 1);
    if (!admit(v, &nothing, 0)) {
        return;
    }
    if (status == PROTOBUF_TOO_DEEP) {
        skip_unread_event(&v->groups, EVENT_UNKNOWN, SKIP_NESTING);
    } else if (status == PROTOBUF_MALFORMED) {
        judge_undecoded_frame(&v->ctx, cause);
        note_lost_payload(&v->groups);
    } else {
        judge_undecoded_frame(&v->ctx, NULL);
    }
}

/* Returns false, having judged nothing, if the payload must be deferred. */
static bool take_payload(agui_validator *v, const struct payload *payload) {
    if (payload->text.size > QUICK_BYTES && v->body.deferred.is_allowed) {
        return false;
    }
    if (v->body.framer.framing == FRAMING_PROTOBUF) {
        take_protobuf(v, payload);
    } else {
        body_take_json(v, payload);
    }
    if (v->body.deferred.is_due) {
        return false;
    }
    if (payload->text.size + payload->dropped_units > CLIENT_MAX_FRAME / 2) {
        judge_frame_size(&v->ctx, v->body.framer.framing, payload);
    }
    return true;
}

/* As take_payload(), for the frame that began at `start`, and then for all like it in `rest`. It
 * leaves the last of them in `payload`. */
static bool take_burst(agui_validator *v, const char *start, struct payload *payload,
                       struct slice *rest) {
    if (!payload->is_whole_frame || !rest->size || payload->text.size > QUICK_BYTES) {
        return take_payload(v, payload);
    }
    struct framer *framer = &v->body.framer;
    size_t limit =
        framer->frame.buffer.limit < QUICK_BYTES ? framer->frame.buffer.limit : QUICK_BYTES;
    struct event event;
    read_json(v, payload, &event);
    const struct burst burst = burst_after(slice_between(start, rest->data), payload, &event);
    take_event(v, payload, &event);
    struct item *item = NULL;
    v->body.payload = payload;
    while (!v->body.deferred.is_due && v->ctx.stage == STAGE_EVENTS &&
           burst_take(&burst, &framer->sse, limit, rest, &event, payload)) {
        if (!defers(v, &event) && admit(v, &event, payload->line)) {
            judge_repeat(&v->groups, &event, payload->text, &item);
        }
    }
    v->body.payload = NULL;
    return !v->body.deferred.is_due;
}

static void defer_or_lose(agui_validator *v, const struct payload *payload, struct slice rest) {
    if (!defer(v, payload, rest)) {
        body_lose(v, SKIP_NO_MEMORY);
    }
}

/* As SSE has it, though the official client fails on such a frame. */
static bool is_ignored_as_empty(const agui_validator *v, const struct payload *payload) {
    return !payload->text.size && payload->status == BUFFER_OK && is_0x(&v->ctx) &&
           v->body.framer.framing == FRAMING_SSE && v->ctx.stage != STAGE_A2UI;
}

static void take_frames(agui_validator *v, struct slice bytes) {
    while (bytes.size && body_is_wanted(v)) {
        struct payload payload;
        const char *start = bytes.data;
        enum frame_signal signal = framer_next(&v->body.framer, &bytes, &payload);
        if (signal == FRAME_PAYLOAD && !is_ignored_as_empty(v, &payload) &&
            !take_burst(v, start, &payload, &bytes)) {
            defer_or_lose(v, &payload, bytes);
            return;
        }
        if (signal == FRAME_BARE_JSON_LINE && v->ctx.stage == STAGE_EVENTS) {
            note_lost_payload(&v->groups);
            judge_bare_line(&v->ctx);
        } else if (signal == FRAME_BARE_JSON_LINE) {
            v->body.bare_lines++;
        } else if (signal == FRAME_NOT_SEPARATED) {
            judge_joined_frames(&v->ctx);
        }
    }
    /* A large event should not keep its memory through the silence that follows. */
    frame_reclaim(&v->body.framer.frame);
    if (v->body.json.size) {
        buffer_clear(&v->body.json);
    }
}

static bool take_decoded(void *validator, struct slice bytes) {
    agui_validator *v = validator;
    timing_note_decoded(&v->groups.timing, bytes.size);
    take_frames(v, bytes);
    return body_is_wanted(v);
}

void body_feed(agui_validator *v, struct slice bytes) {
    /* A few compressed bytes may decode to any amount of work. */
    if (v->body.decompressor && v->body.deferred.is_allowed) {
        defer_or_lose(v, NULL, bytes);
    } else if (v->body.decompressor) {
        stop_if_undecodable(v, decompressor_feed(v->body.decompressor, bytes, take_decoded, v));
        if (!body_is_wanted(v)) {
            body_fini(&v->body);
        }
    } else {
        take_decoded(v, bytes);
    }
}

void body_resume(agui_validator *v) {
    struct deferred *kept = &v->body.deferred;
    struct slice rest = slice_after(buffer_slice(&kept->bytes), kept->rest_at);
    kept->is_due = false;
    if (v->body.decompressor) {
        body_feed(v, rest);
    } else {
        take_payload(v, &kept->payload);
        take_frames(v, rest);
    }
    buffer_fini(&kept->bytes);
}

enum frame_tail body_take_tail(agui_validator *v) {
    struct payload payload;
    enum frame_tail tail = framer_finish(&v->body.framer, &payload);
    if (tail == TAIL_OPEN_DATA) {
        struct scan_result scan = scan_json(payload.text, limit_of(&v->ctx, AGUI_LIMIT_NESTING));
        /* What we cannot read gets the benefit of the doubt. */
        bool is_whole = scan.value.kind == J_OBJECT || scan.status == SCAN_TOO_DEEP ||
                        payload.status != BUFFER_OK ||
                        (scan.value.kind == J_ARRAY && v->ctx.stage != STAGE_EVENTS);
        tail = is_whole ? TAIL_OPEN_EVENT : tail;
    }
    bool is_dropped = is_0x(&v->ctx) && v->ctx.stage == STAGE_EVENTS;
    if (tail == TAIL_LAST_LINE || (tail == TAIL_OPEN_EVENT && !is_dropped)) {
        take_payload(v, &payload);
    }
    return tail;
}
