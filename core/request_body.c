/* Gathers the request, for as long as it may be a JSON object of a size that we judge. */
#include "core/base/utf8.h"
#include "core/body.h"
#include "core/put_off.h"
#include "core/rules/rules.h"

void request_close(agui_validator *v) {
    v->request.closed = true;
    decompressor_free(v->request.decompressor);
    v->request.decompressor = NULL;
    buffer_fini(&v->request.body);
}

static struct slice gathered_text(const agui_validator *v) {
    struct slice text = buffer_slice(&v->request.body);
    return slice_starts_with(text, SLICE(UTF8_BOM)) ? slice_after(text, strlen(UTF8_BOM)) : text;
}

static fingerprint peek_thread(agui_validator *v) {
    struct slice start = gathered_text(v);
    start.size = start.size < QUICK_BYTES ? start.size : QUICK_BYTES;
    return start.size ? request_peek_thread(v, start) : 0;
}

/* Any upload may be too large for us. That is worth telling only if it names a thread, or if the
 * response is AG-UI. */
static void give_up(agui_validator *v, enum skip_reason reason) {
    v->request.skipped_thread = peek_thread(v);
    v->request.unread = v->request.skipped = true;
    v->request.skip_reason = reason;
    v->request.closed = true;
}

void request_lose(agui_validator *v, enum skip_reason reason) {
    if (!v->request.closed) {
        give_up(v, reason);
        request_close(v);
    }
}

static bool asks_for_replay(const char *target) {
    struct slice rest = slice_of(target);
    return slice_ends_with(slice_split(&rest, '?'), SLICE("/connect"));
}

void agui_validator_request_head(agui_validator *validator, const char *method, const char *target,
                                 const char *content_type, const char *content_encoding,
                                 const char *accept) {
    struct request *request = &validator->request;
    if (request->closed || request->head.known) {
        return;
    }
    request->head = (struct request_head){
        .known = true,
        .is_post = slice_is(slice_of(method), "POST"),
        .is_json = media_type_of(content_type) == MEDIA_JSON,
        .accepts_sse = accept_admits(accept, MEDIA_TYPE_SSE),
        .accepts_ndjson = accept_admits(accept, MEDIA_TYPE_NDJSON),
        .accepts_protobuf = accept_admits(accept, MEDIA_TYPE_PROTOBUF),
    };
    validator->summary.replay = asks_for_replay(target);
    enum decompress_status status =
        decompressor_new(slice_of(content_encoding), limit_of(validator, AGUI_LIMIT_EXPANSION),
                         &request->decompressor);
    decompressor_use_account(request->decompressor, &validator->account);
    if (status != DECOMPRESS_OK) {
        give_up(validator, decompress_skip_reason(status));
    }
}

static bool keep(void *validator, struct slice bytes) {
    agui_validator *v = validator;
    struct buffer *body = &v->request.body;
    if (body->size == 0 && bytes.size) {
        char first = bytes.data[0];
        v->request.closed |= first != '{' && first != UTF8_BOM[0] && !is_blank(first);
    }
    if (!v->request.closed && !buffer_append(body, bytes)) {
        give_up(v, body->status == BUFFER_FULL ? SKIP_REQUEST_SIZE : SKIP_NO_MEMORY);
    }
    return !v->request.closed;
}

void agui_validator_request_body(agui_validator *validator, const void *bytes, size_t size) {
    struct request *request = &validator->request;
    struct slice piece = {bytes, size};
    if (!request->closed && request->decompressor) {
        enum decompress_status status =
            decompressor_feed(request->decompressor, piece, keep, validator);
        if (status != DECOMPRESS_OK) {
            give_up(validator, decompress_skip_reason(status));
        }
    } else if (!request->closed) {
        keep(validator, piece);
    }
    if (request->closed) {
        request_close(validator);
    }
}

void request_end(agui_validator *v) {
    v->request.has_ended = true;
    if (!v->request.closed) {
        struct scan_result scan = scan_json(gathered_text(v), limit_of(v, AGUI_LIMIT_NESTING));
        if (scan.status == SCAN_TOO_DEEP) {
            give_up(v, SKIP_NESTING);
        }
        judge_request(v, scan.value);
    }
    request_close(v);
    thread_close_request(v);
}

/* Returns whether the request must wait, in which case it keeps its place in its thread. */
static bool reserve_turn_if_due(agui_validator *v, bool is_heavy) {
    struct thread_link *link = &v->thread;
    if (!link->threads || !v->request.body.size || !(is_heavy || threads_have_lag(link->threads))) {
        return is_heavy;
    }
    fingerprint thread = peek_thread(v);
    if (!is_heavy && !threads_lag_on(link->threads, &link->turn, thread)) {
        return false;
    }
    threads_reserve_turn(link->threads, &link->turn, thread);
    return true;
}

bool agui_validator_request_end_quickly(agui_validator *validator, agui_time now) {
    if (reserve_turn_if_due(validator, agui_validator_is_heavy(validator))) {
        return false;
    }
    agui_validator_request_end(validator, now);
    return true;
}
