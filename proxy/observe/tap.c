#include "proxy/observe/tap.h"

#include <stdlib.h>

/* NULL unless the loop may call it now. */
static struct observer *at_hand(struct tap *tap) {
    if (tap->is_broken || backlog_has(tap->backlog, &tap->user)) {
        return NULL;
    }
    struct observer *observer = &tap->user.observer;
    if (tap->user.batch) {
        tap->user.batch = 0;
        observer_use_shard(observer, tap->backlog->loop_shard);
    }
    if (tap->proxy_delay) {
        observer_proxy_delay(observer, tap->proxy_delay);
        tap->proxy_delay = 0;
    }
    return observer;
}

/* The same, for a call that is slow if the validator holds much. */
static struct observer *at_hand_and_light(struct tap *tap) {
    struct observer *observer = at_hand(tap);
    bool is_heavy = observer && observer->validator && agui_validator_is_heavy(observer->validator);
    return is_heavy ? NULL : observer;
}

/* Returns whether the backlog took the call. */
static bool put_off(struct tap *tap, struct call call) {
    call.proxy_delay = tap->proxy_delay;
    if (tap->is_broken || !backlog_add(tap->backlog, &tap->user, &call)) {
        return false;
    }
    tap->proxy_delay = 0;
    return true;
}

/* With a NULL observer the call is put off. */
static void make(struct tap *tap, struct observer *observer, struct call call) {
    if (observer) {
        call_make(&call, observer);
    } else if (!put_off(tap, call)) {
        tap->is_broken = true;
    }
}

static void put_off_piece(struct tap *tap, struct call call) {
    if (!tap->drops_pieces && !put_off(tap, call)) {
        tap->drops_pieces = true;
        make(tap, NULL, (struct call){.kind = CALL_GAP});
    }
}

void tap_start(struct tap *tap, struct observatory *observatory, struct backlog *backlog,
               const char *method, const char *target, const char *request_id, agui_time now) {
    *tap = (struct tap){.backlog = backlog};
    observer_start(&tap->user.observer, observatory, backlog->loop_shard, method, target,
                   request_id, now);
}

void tap_refuse(struct tap *tap, enum refusal refusal, const char *why) {
    observer_refuse(&tap->user.observer, refusal);
    tap_note_error(tap, why);
    metrics_count_refusal(tap->backlog->loop_shard, refusal);
}

void tap_note_error(struct tap *tap, const char *text) {
    observer_note_error(&tap->user.observer, text);
}

void tap_request_head(struct tap *tap, const char *method, const char *target,
                      const struct fields *fields) {
    tap->request_is_encoded = fields_get(fields, "Content-Encoding") != NULL;
    observer_request_head(&tap->user.observer, method, target, fields);
}

void tap_request_body(struct tap *tap, struct slice bytes) {
    if (tap->request_is_over) {
        return;
    }
    struct observer *observer = tap->request_is_encoded ? at_hand_and_light(tap) : at_hand(tap);
    if (observer) {
        observer_request_body(observer, bytes);
    } else {
        put_off_piece(tap, (struct call){.kind = CALL_REQUEST_BODY, .bytes = bytes});
    }
}

/* Returns false if the request was over already. */
static bool end_request(struct tap *tap) {
    if (tap->request_is_over) {
        return false;
    }
    tap->request_is_over = true;
    return true;
}

void tap_request_end(struct tap *tap, agui_time now) {
    if (!end_request(tap)) {
        return;
    }
    struct observer *observer = at_hand(tap);
    if (!observer) {
        observer_note_lag(&tap->user.observer);
    }
    if (!observer || !observer_request_end_quickly(observer, now)) {
        make(tap, NULL, (struct call){.kind = CALL_REQUEST_END, .time = now});
    }
}

void tap_response_head(struct tap *tap, int status, const struct fields *fields,
                       bool has_content_length, agui_time now) {
    tap->drops_pieces = false;
    tap->has_response = true;
    make(tap, at_hand(tap),
         (struct call){.kind = CALL_RESPONSE_HEAD,
                       .status = status,
                       .time = now,
                       .bytes = buffer_slice(&fields->bytes),
                       .has_content_length = has_content_length});
}

void tap_feed(struct tap *tap, struct slice bytes, agui_time now) {
    struct observer *observer = at_hand(tap);
    if (end_request(tap) && !observer) {
        observer_note_lag(&tap->user.observer);
    }
    if (!observer) {
        put_off_piece(tap, (struct call){.kind = CALL_FEED, .time = now, .bytes = bytes});
    } else if (!observer_feed_quickly(observer, bytes, now)) {
        make(tap, NULL, (struct call){.kind = CALL_CATCH_UP});
    }
}

/* One that is left out loses nothing: the next, or the next piece, shows the same silence. */
void tap_tick(struct tap *tap, agui_time now) {
    struct observer *observer = at_hand(tap);
    if (observer) {
        observer_tick(observer, now);
    }
}

void tap_proxy_delay(struct tap *tap, agui_time duration) {
    tap->proxy_delay += duration;
}

void tap_finish(struct tap *tap, agui_ending ending, agui_time now) {
    if (tap->has_finished) {
        return;
    }
    tap->has_finished = tap->request_is_over = true;
    tap->ending = ending;
    struct observer *observer = at_hand_and_light(tap);
    if (!observer) {
        observer_note_lag(&tap->user.observer);
    }
    make(tap, observer, (struct call){.kind = CALL_FINISH, .time = now, .ending = ending});
}

void tap_close(struct tap *tap, int status, agui_time now, void *block) {
    struct observer *observer = at_hand_and_light(tap);
    struct call call = {.kind = CALL_CLOSE,
                        .status = status,
                        .time = now,
                        .ending = tap->ending,
                        .follows_gap = tap->is_broken,
                        .had_response = tap->has_response};
    if (observer) {
        call_make(&call, observer);
        free(block);
    } else {
        backlog_add_last(tap->backlog, &tap->user, &call, block);
    }
}
