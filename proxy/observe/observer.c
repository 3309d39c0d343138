#include "proxy/observe/observer.h"

#include <assert.h>
#include <stdlib.h>

static_assert(offsetof(struct observer, user) == 0, "the backlog frees an observer as its user");

struct observer *observer_new(struct backlog *backlog) {
    struct observer *observer = calloc(1, sizeof *observer);
    if (!observer || !validation_init(&observer->user.validation, backlog->context)) {
        free(observer);
        return NULL;
    }
    observer->backlog = backlog;
    observer->user.validation.record->thread_slot = backlog->loop_slot;
    return observer;
}

void observer_begin(struct observer *observer, const char *method, const char *target,
                    const char *request_id, agui_time now) {
    observer->stage = OBSERVER_IN_REQUEST;
    validation_begin(&observer->user.validation, method, target, request_id, now);
}

/* A refusal or an error may come while the pool has the validation. That is safe, since the pool
 * reads them only at the closing, which is queued later. */
void observer_refuse(struct observer *observer, enum refusal refusal, const char *why) {
    struct validation *validation = &observer->user.validation;
    validation->unvalidated.reason = refusal_name(refusal);
    validation->unvalidated.outcome = AGUI_OUTCOME_HTTP_ERROR;
    observer_note_error(observer, why);
    sinks_refusal(&validation->context->sinks, refusal);
}

void observer_note_error(struct observer *observer, const char *text) {
    record_note_error(observer->user.validation.record, text);
}

/* Whether the loop may use the validation now. Some work is slow if the validator holds much. */
static bool may_judge_now(struct observer *observer, bool is_slow_if_heavy) {
    struct backlog_user *user = &observer->user;
    if (observer->loss == LOSS_OF_STEP || backlog_has(observer->backlog, user)) {
        return false;
    }
    if (user->batch) {
        user->batch = 0;
        user->validation.record->thread_slot = observer->backlog->loop_slot;
    }
    const agui_validator *validator = user->validation.validator;
    return !(is_slow_if_heavy && validator && agui_validator_is_heavy(validator));
}

/* NULL stands for catching up. */
static void defer(struct observer *observer, const struct step *step) {
    bool is_body = step && step_is_body(step);
    if (observer->loss == LOSS_OF_STEP || (is_body && observer->loss == LOSS_OF_BODY)) {
        return;
    }
    if (backlog_add(observer->backlog, &observer->user, step)) {
        observer->proxy_delay = 0;
        return;
    }
    const struct step gap = {.kind = STEP_GAP};
    bool has_gap = is_body && backlog_add(observer->backlog, &observer->user, &gap);
    observer->loss = has_gap ? LOSS_OF_BODY : LOSS_OF_STEP;
}

static enum observer_stage stage_after(enum observer_stage stage, enum step_kind kind) {
    return kind == STEP_END                                         ? OBSERVER_ENDED
           : kind == STEP_REQUEST_END || kind == STEP_RESPONSE_BODY ? OBSERVER_PAST_REQUEST
                                                                    : stage;
}

static void note_facts(struct observer *observer, const struct step *step) {
    if (step->kind == STEP_REQUEST_HEAD) {
        struct fields fields = fields_in(step->bytes);
        observer->request_is_encoded = fields_get(&fields, "Content-Encoding") != NULL;
    } else if (step->kind == STEP_RESPONSE_HEAD) {
        observer->has_response = true;
        observer->loss = observer->loss == LOSS_OF_BODY ? LOSS_NONE : observer->loss;
    } else if (step->kind == STEP_END) {
        observer->ending = step->ending;
    }
    observer->stage = stage_after(observer->stage, step->kind);
}

void observer_see(struct observer *observer, struct step step) {
    enum observer_stage stage_before = observer->stage;
    bool is_of_response = step.kind >= STEP_RESPONSE_HEAD;
    if (stage_before != OBSERVER_IN_REQUEST &&
        !(stage_before == OBSERVER_PAST_REQUEST && is_of_response)) {
        return;
    }
    note_facts(observer, &step);
    step.proxy_delay = observer->proxy_delay;
    struct validation *validation = &observer->user.validation;
    if (may_judge_now(observer, step.kind == STEP_END || (step.kind == STEP_REQUEST_BODY &&
                                                          observer->request_is_encoded))) {
        bool is_done = validation_take(validation, &step, PACE_QUICK);
        observer->proxy_delay = step.proxy_delay = 0;
        if (!is_done) {
            defer(observer, step.kind == STEP_REQUEST_END ? &step : NULL);
        }
        return;
    }
    /* The next request of its thread must not be judged as if this one had never come. */
    if (observer->stage != stage_before) {
        agui_validator_note_lag(validation->validator);
    }
    /* A tick that is left out loses nothing: the next step shows the same silence. */
    if (step.kind != STEP_TICK) {
        defer(observer, &step);
    }
}

void observer_close(struct observer *observer, int status, agui_time now) {
    struct closing closing = {.ending = observer->ending,
                              .time = now,
                              .status = status,
                              .lacks_steps = observer->loss == LOSS_OF_STEP,
                              .had_response = observer->has_response};
    if (observer->stage == OBSERVER_NEW) {
        record_release(observer->user.validation.record);
    } else if (may_judge_now(observer, true)) {
        validation_close(&observer->user.validation, &closing);
    } else {
        backlog_add_closing(observer->backlog, &observer->user, &closing);
        return;
    }
    free(observer);
}
