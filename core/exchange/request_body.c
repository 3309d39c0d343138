#include "core/exchange/request_body.h"

#include "core/base/utf8.h"
#include "core/exchange/deferred.h"

void request_close(agui_validator *v) {
    v->request.stage = v->request.stage == REQUEST_UNREAD ? REQUEST_UNREAD : REQUEST_CLOSED;
    decompressor_free(v->request.decompressor);
    v->request.decompressor = NULL;
    buffer_fini(&v->request.body);
}

static struct slice gathered_text(const agui_validator *v) {
    return utf8_without_bom(buffer_slice(&v->request.body));
}

static fingerprint peek_thread(agui_validator *v) {
    struct slice start = slice_up_to(gathered_text(v), QUICK_BYTES);
    return start.size ? request_peek_thread(&v->ctx, start) : 0;
}

/* Any upload may be too large for us. That is worth telling only if it names a thread, or if the
 * response is AG-UI. */
static void mark_unread(agui_validator *v, enum skip_reason reason) {
    v->request.unread_thread = peek_thread(v);
    v->request.stage = REQUEST_UNREAD;
    v->request.why_unread = reason;
    v->groups.a2ui.missed_the_request = true;
}

void request_lose(agui_validator *v, enum skip_reason reason) {
    if (v->request.stage == REQUEST_GATHERING) {
        mark_unread(v, reason);
        request_close(v);
    }
}

static bool asks_for_replay(const char *target) {
    struct slice rest = slice_of(target);
    return slice_ends_with(slice_split(&rest, '?'), SLICE("/connect"));
}

void agui_validator_request_header(agui_validator *validator, const char *name, const char *value) {
    agui_validator *v = validator;
    if (v->groups.symptoms.are_on && v->ctx.stage == STAGE_REQUEST && !v->head.known &&
        !v->finished) {
        browser_headers_add(&v->browser, &v->ctx, false, name, value);
    }
}

void agui_validator_request_head(agui_validator *validator, const char *method, const char *target,
                                 const char *content_type, const char *content_encoding,
                                 const char *accept) {
    struct request *request = &validator->request;
    if (request->stage != REQUEST_GATHERING || request->head.known) {
        return;
    }
    request->head = (struct request_head){
        .known = true,
        .is_post = slice_is(slice_of(method), "POST"),
        .is_options = slice_is(slice_of(method), "OPTIONS"),
        .is_json = media_type_of(content_type) == MEDIA_JSON,
        .accepts_sse = accept_admits(accept, MEDIA_TYPE_SSE),
        .accepts_ndjson = accept_admits(accept, MEDIA_TYPE_NDJSON),
        .accepts_protobuf = accept_admits(accept, MEDIA_TYPE_PROTOBUF),
    };
    validator->ctx.summary.replay = asks_for_replay(target);
    findings_note_target(&validator->ctx, target);
    enum decompress_status status = decompressor_new(
        slice_of(content_encoding), limit_of(&validator->ctx, AGUI_LIMIT_EXPANSION),
        &validator->ctx.account, &request->decompressor);
    if (status != DECOMPRESS_OK) {
        mark_unread(validator, decompress_skip_reason(status));
    }
}

static bool keep(void *validator, struct slice bytes) {
    agui_validator *v = validator;
    struct buffer *body = &v->request.body;
    size_t room = body->limit - body->size;
    if (body->size == 0 && bytes.size && bytes.data[0] != '{' && bytes.data[0] != UTF8_BOM[0] &&
        !is_blank(bytes.data[0])) {
        v->request.stage = REQUEST_CLOSED;
    } else if (bytes.size > room) {
        /* Its start may name the thread, however the request was cut into pieces. */
        buffer_append(body, (struct slice){bytes.data, room < QUICK_BYTES ? room : QUICK_BYTES});
        mark_unread(v, SKIP_REQUEST_SIZE);
    } else if (!buffer_append(body, bytes)) {
        mark_unread(v, SKIP_NO_MEMORY);
    }
    return v->request.stage == REQUEST_GATHERING;
}

void agui_validator_request_body(agui_validator *validator, const void *bytes, size_t size) {
    struct request *request = &validator->request;
    struct slice piece = {bytes, size};
    if (request->stage == REQUEST_GATHERING && request->decompressor) {
        enum decompress_status status =
            decompressor_feed(request->decompressor, piece, keep, validator);
        if (status != DECOMPRESS_OK) {
            mark_unread(validator, decompress_skip_reason(status));
        }
    } else if (request->stage == REQUEST_GATHERING) {
        keep(validator, piece);
    }
    if (request->stage != REQUEST_GATHERING) {
        request_close(validator);
    }
}

void request_end(agui_validator *v) {
    v->request.has_ended = true;
    if (v->request.stage == REQUEST_GATHERING) {
        struct scan_result scan =
            scan_json(gathered_text(v), limit_of(&v->ctx, AGUI_LIMIT_NESTING));
        if (scan.status == SCAN_TOO_DEEP) {
            mark_unread(v, SKIP_NESTING);
        }
        judge_request(&v->groups, &v->request.head, scan.value);
        refusal_on_request(&v->refusal, scan.value);
    }
    request_close(v);
    request_settle_turn(v);
}

bool request_must_wait(agui_validator *v) {
    struct thread_rules *thread = &v->groups.thread;
    bool is_heavy = agui_validator_is_heavy(v);
    if (!thread->memory || !v->request.body.size ||
        !(is_heavy || thread_memory_has_lag(thread->memory))) {
        return is_heavy;
    }
    fingerprint id = peek_thread(v);
    if (!is_heavy && !thread_memory_lags_on(thread->memory, &thread->turn, id)) {
        return false;
    }
    thread_memory_reserve_turn(thread->memory, &thread->turn, id);
    return true;
}

void request_settle_turn(agui_validator *v) {
    struct thread_rules *thread = &v->groups.thread;
    if (thread->memory && request_may_hide_run(&v->request)) {
        thread_memory_reserve_turn(thread->memory, &thread->turn, v->request.unread_thread);
    } else if (!thread->has_turn) {
        thread_memory_end_turn(thread->memory, &thread->turn);
    }
}

void request_doubt_if_unread(agui_validator *v) {
    struct thread_rules *thread = &v->groups.thread;
    if (thread->memory && v->request.stage == REQUEST_UNREAD) {
        thread_memory_doubt_agent(thread->memory, &thread->turn);
        thread_memory_end_turn(thread->memory, &thread->turn);
    }
}
