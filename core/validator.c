/* The entry points: they keep the order of calls straight, and hand on. */
#include "core/a2ui/a2ui.h"
#include "core/body.h"
#include "core/rules/rules.h"

#include <stdlib.h>

static const char *const outcome_names[] = {
    [AGUI_OUTCOME_SUCCESS] = "success",
    [AGUI_OUTCOME_INTERRUPT] = "interrupt",
    [AGUI_OUTCOME_CANCELLED] = "cancelled",
    [AGUI_OUTCOME_RUN_ERROR] = "run_error",
    [AGUI_OUTCOME_TRUNCATED] = "truncated",
    [AGUI_OUTCOME_CLIENT_ABORT] = "client_abort",
    [AGUI_OUTCOME_HTTP_ERROR] = "http_error",
    [AGUI_OUTCOME_UPSTREAM_UNREACHABLE] = "upstream_unreachable",
    [AGUI_OUTCOME_PASSTHROUGH] = "passthrough",
};

const char *agui_outcome_name(agui_outcome outcome) {
    return (size_t)outcome < COUNT_OF(outcome_names) ? outcome_names[outcome] : NULL;
}

size_t agui_event_type_count(void) {
    return EVENT_TYPE_COUNT;
}

const char *agui_event_type_name(size_t type) {
    return type < EVENT_TYPE_COUNT ? event_type_name(type) : NULL;
}

agui_validator *agui_validator_new(const agui_config *config, agui_source source,
                                   const agui_callbacks *callbacks, void *user) {
    static const agui_callbacks no_callbacks = {0};
    agui_validator *v = calloc(1, sizeof *v);
    if (!v) {
        return NULL;
    }
    v->config = config;
    v->callbacks = callbacks ? callbacks : &no_callbacks;
    v->user = user;
    v->source = source;
    v->hash_key = config->hash_key;
    v->summary.reason = "no_response";
    v->version = v->request.version = version_of(v, NO_JVALUE);
    v->request.body = buffer_on_account(&v->account, limit_of(v, AGUI_LIMIT_REQUEST_BYTES));
    v->ids.scratch = scratch_buffer(v);
    v->trees = (struct tree_budget){.max_bytes = limit_of(v, AGUI_LIMIT_STATE_BYTES),
                                    .max_depth = limit_of(v, AGUI_LIMIT_STATE_DEPTH),
                                    .account = &v->account,
                                    .hash_key = config->hash_key};
    v->thread.notes = thread_notes_empty();
    findings_init(v);
    run_init(v);
    return v;
}

void agui_validator_free(agui_validator *validator) {
    if (!validator) {
        return;
    }
    if (!validator->finished) {
        thread_end_turn(validator);
    }
    request_close(validator);
    buffer_fini(&validator->head.early_encoding);
    body_fini(&validator->body);
    a2ui_free(validator);
    ids_clear(validator);
    document_forget(&validator->state.document);
    thread_notes_fini(&validator->thread.notes);
    findings_fini(validator);
    account_close(&validator->account);
    free(validator);
}

void agui_validator_use_threads(agui_validator *validator, agui_threads *threads, int64_t unix_ms) {
    if (threads && !validator->request.closed) {
        validator->thread.threads = threads;
        validator->thread.unix_ms = unix_ms;
        /* Fingerprints must mean the same to the thread's next exchange. */
        validator->hash_key = *threads_hash_key(threads);
    }
}

void agui_validator_name_agent(agui_validator *validator, const char *agent) {
    /* No peer chooses the name, and it must mean the same under every configuration. */
    static const struct hash_key fixed_key = {0};
    validator->thread.turn.agent = agent ? hash_bytes(&fixed_key, 0, slice_of(agent)) : 0;
}

bool agui_validator_use_budget(agui_validator *validator, agui_budget *budget) {
    validator->account.budget = budget;
    if (account_take(&validator->account, sizeof *validator)) {
        return true;
    }
    validator->request.unread = true;
    skip_everything(validator, SKIP_NO_MEMORY);
    request_close(validator);
    return false;
}

void agui_validator_note_lag(agui_validator *validator) {
    if (validator->thread.threads) {
        threads_note_lag(validator->thread.threads, &validator->thread.turn);
    }
}

static void begin_response(agui_validator *v, const char *content_encoding) {
    if (request_is_under_way(v)) {
        request_lose(v, SKIP_EARLY_RESPONSE);
    }
    if (!v->request.has_ended) {
        request_close(v);
        thread_close_request(v);
    }
    recognise_head(v);
    body_begin(v, content_encoding);
}

static bool has_early_head(const agui_validator *v) {
    return v->stage == STAGE_REQUEST && v->head.known;
}

static void take_up_early_head(agui_validator *v) {
    if (has_early_head(v)) {
        begin_response(v, v->head.early_encoding.data);
        buffer_fini(&v->head.early_encoding);
    }
}

static bool keep_early_encoding(agui_validator *v, const char *encoding) {
    v->head.early_encoding = scratch_buffer(v);
    return !encoding ||
           buffer_append(&v->head.early_encoding, (struct slice){encoding, strlen(encoding) + 1});
}

void agui_validator_request_end(agui_validator *validator, agui_time now) {
    if (validator->stage == STAGE_REQUEST && !validator->finished) {
        validator->timing.now.at = now;
        timing_note_request_sent(validator);
        request_end(validator);
        take_up_early_head(validator);
    }
}

void agui_validator_response_head(agui_validator *validator, int status, const char *content_type,
                                  const char *content_encoding, bool has_content_length,
                                  agui_time now) {
    agui_validator *v = validator;
    if (v->finished || v->stage != STAGE_REQUEST || v->head.known) {
        return;
    }
    v->timing.now.at = now;
    response_head_read(&v->head, status, content_type, has_content_length);
    timing_note_head(v);
    /* Many servers send the head and only then read the request, on which all else depends. */
    if (!request_is_under_way(v) || !keep_early_encoding(v, content_encoding)) {
        begin_response(v, content_encoding);
    }
}

static void begin_body(agui_validator *v) {
    if (has_early_head(v)) {
        take_up_early_head(v);
    } else {
        timing_note_head(v);
        begin_response(v, NULL);
    }
}

static bool wants_body(agui_validator *v) {
    if (v->stage == STAGE_REQUEST && !v->finished) {
        begin_body(v);
    }
    return !v->finished && body_is_wanted(v);
}

void agui_validator_feed(agui_validator *validator, const void *bytes, size_t size, agui_time now) {
    agui_validator_catch_up(validator);
    validator->timing.now.at = now;
    if (size && wants_body(validator)) {
        timing_note_read(validator);
        body_feed(validator, (struct slice){bytes, size});
    }
}

void agui_validator_note_gap(agui_validator *validator) {
    agui_validator_catch_up(validator);
    if (validator->stage == STAGE_REQUEST) {
        request_lose(validator, SKIP_BACKLOG);
        take_up_early_head(validator);
    }
    if (validator->stage != STAGE_REQUEST && !validator->finished) {
        body_lose(validator, SKIP_BACKLOG);
    }
}

void agui_validator_feed_event(agui_validator *validator, const void *json, size_t size,
                               int64_t line) {
    size_t max_bytes = limit_of(validator, AGUI_LIMIT_EVENT_BYTES);
    struct payload payload = {.text = {size ? json : "", size < max_bytes ? size : max_bytes},
                              .status = size > max_bytes ? BUFFER_FULL : BUFFER_OK,
                              .line = line};
    agui_validator_catch_up(validator);
    if (wants_body(validator)) {
        body_take_json(validator, &payload);
    }
}

void agui_validator_tick(agui_validator *validator, agui_time now) {
    validator->timing.now.at = now;
    if (!validator->finished) {
        timing_judge_silence(validator);
    }
}

void agui_validator_own_time(agui_validator *validator, agui_time duration) {
    validator->timing.now.own += duration > 0 ? duration : 0;
}

static agui_outcome outcome_of(const agui_validator *v, agui_ending ending) {
    bool abandoned = ending == AGUI_ENDING_ABANDONED;
    if (!v->summary.validated) {
        if (!v->head.known && ending != AGUI_ENDING_COMPLETE) {
            return abandoned ? AGUI_OUTCOME_CLIENT_ABORT : AGUI_OUTCOME_UPSTREAM_UNREACHABLE;
        }
        return v->head.status >= 400 ? AGUI_OUTCOME_HTTP_ERROR : AGUI_OUTCOME_PASSTHROUGH;
    }
    if (v->stage == STAGE_A2UI) {
        return abandoned                        ? AGUI_OUTCOME_CLIENT_ABORT
               : ending == AGUI_ENDING_COMPLETE ? AGUI_OUTCOME_SUCCESS
                                                : AGUI_OUTCOME_TRUNCATED;
    }
    if (v->body.truncated) {
        return AGUI_OUTCOME_TRUNCATED;
    }
    if (v->run.phase == RUN_CLOSED) {
        return v->run.outcome;
    }
    if (abandoned) {
        return AGUI_OUTCOME_CLIENT_ABORT;
    }
    bool is_empty_replay = v->summary.replay && v->summary.events == 0;
    return is_empty_replay || v->skips.order_lost ? AGUI_OUTCOME_SUCCESS : AGUI_OUTCOME_TRUNCATED;
}

void agui_validator_finish(agui_validator *validator, agui_ending ending, agui_time now) {
    agui_validator *v = validator;
    if (v->finished) {
        return;
    }
    agui_validator_catch_up(v);
    take_up_early_head(v);
    agui_validator_tick(v, now);
    enum frame_tail tail = TAIL_NONE;
    bool tail_was_event = false;
    if (ending == AGUI_ENDING_COMPLETE && wants_body(v)) {
        tail = body_take_tail(v, &tail_was_event);
    }
    if (ending != AGUI_ENDING_COMPLETE &&
        (v->stage == STAGE_UNDECIDED || (!v->head.known && request_may_hide_run(&v->request)))) {
        thread_doubt_if_unread(v);
    }
    if (v->stage == STAGE_UNDECIDED) {
        recognise_body(v, NULL, ending);
    }
    if (v->stage == STAGE_EVENTS) {
        judge_ending(v, ending, tail, tail_was_event);
        thread_leave_notes(v);
    }
    thread_end_turn(v);
    a2ui_on_end(v, ending == AGUI_ENDING_ABANDONED ? A2UI_ABANDONED : A2UI_CUT_OFF);
    v->summary.outcome = outcome_of(v, ending);
    v->finished = true;
    request_close(v);
    body_fini(&v->body);
}

const agui_summary *agui_validator_summary(const agui_validator *validator) {
    return &validator->summary;
}
