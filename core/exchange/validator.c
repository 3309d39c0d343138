/* The entry points of a validator: they keep the order of calls straight, and hand on. */
#include "core/catalog/feature_matrix.h"
#include "core/exchange/body.h"
#include "core/exchange/recognition.h"
#include "core/exchange/request_body.h"
#include "core/rules/version.h"

#include <stdlib.h>

agui_validator *agui_validator_new(const agui_config *config, agui_source source,
                                   const agui_callbacks *callbacks, void *user) {
    static const agui_callbacks no_callbacks = {0};
    agui_validator *v = calloc(1, sizeof *v);
    if (!v) {
        return NULL;
    }
    struct context *ctx = &v->ctx;
    ctx->config = config;
    ctx->callbacks = callbacks ? callbacks : &no_callbacks;
    ctx->user = user;
    ctx->source = source;
    ctx->hash_key = config->hash_key;
    ctx->summary.reason = "no_response";
    ctx->version = ctx->request_version = version_of(ctx, NO_JVALUE);
    ctx->scratch = v->early_encoding = scratch_buffer(ctx);
    ctx->trees = (struct tree_budget){.max_bytes = limit_of(ctx, AGUI_LIMIT_STATE_BYTES),
                                      .max_depth = limit_of(ctx, AGUI_LIMIT_STATE_DEPTH),
                                      .account = &ctx->account,
                                      .hash_key = config->hash_key};
    v->request.body = buffer_on_account(&ctx->account, limit_of(ctx, AGUI_LIMIT_REQUEST_BYTES));
    findings_init(ctx);
    groups_init(&v->groups, ctx, &v->body.framer);
    refusal_init(&v->refusal, &v->groups.symptoms, &v->groups.thread);
    return v;
}

void agui_validator_free(agui_validator *validator) {
    if (!validator) {
        return;
    }
    if (!validator->finished) {
        thread_memory_end_turn(validator->groups.thread.memory, &validator->groups.thread.turn);
    }
    request_close(validator);
    buffer_fini(&validator->early_encoding);
    body_fini(&validator->body);
    browser_headers_fini(&validator->browser, &validator->ctx);
    refusal_fini(&validator->refusal);
    groups_fini(&validator->groups);
    buffer_fini(&validator->ctx.scratch);
    findings_fini(&validator->ctx);
    account_close(&validator->ctx.account);
    free(validator);
}

void agui_validator_use_threads(agui_validator *validator, agui_threads *threads, int64_t unix_ms) {
    if (threads && validator->request.stage == REQUEST_GATHERING) {
        validator->groups.thread.memory = threads;
        validator->groups.thread.unix_ms = unix_ms;
        /* Fingerprints must mean the same to the thread's next exchange. */
        validator->ctx.hash_key = *thread_memory_hash_key(threads);
    }
}

void agui_validator_name_agent(agui_validator *validator, const char *agent) {
    /* No peer chooses the name, and it must mean the same under every configuration. */
    static const struct hash_key fixed_key = {0};
    validator->groups.thread.turn.agent = agent ? hash_bytes(&fixed_key, 0, slice_of(agent)) : 0;
}

bool agui_validator_use_budget(agui_validator *validator, agui_budget *budget) {
    validator->ctx.account.budget = budget;
    if (account_take(&validator->ctx.account, sizeof *validator)) {
        return true;
    }
    validator->request.stage = REQUEST_UNREAD;
    validator->groups.a2ui.missed_the_request = true;
    request_doubt_if_unread(validator);
    skip_everything(&validator->ctx, SKIP_NO_MEMORY);
    request_close(validator);
    return false;
}

void agui_validator_use_baseline(agui_validator *validator, agui_baseline *baseline) {
    validator->ctx.findings.baseline = baseline;
    if (baseline) {
        baseline_note_rules_off(baseline, validator->ctx.config);
    }
}

void agui_validator_name_route(agui_validator *validator, const char *name) {
    validator->ctx.findings.route.given = name;
}

bool agui_validator_knows_finding(const agui_validator *validator) {
    return is_known(&validator->ctx.findings.current);
}

void agui_validator_note_lag(agui_validator *validator) {
    if (validator->groups.thread.memory) {
        thread_memory_note_lag(validator->groups.thread.memory, &validator->groups.thread.turn);
    }
}

static void begin_response(agui_validator *v, const char *content_encoding) {
    if (request_is_under_way(v)) {
        request_lose(v, SKIP_EARLY_RESPONSE);
    }
    if (!v->request.has_ended) {
        request_close(v);
        request_settle_turn(v);
    }
    recognise_head(v);
    body_begin(v, content_encoding);
}

static bool has_early_head(const agui_validator *v) {
    return v->ctx.stage == STAGE_REQUEST && v->head.known;
}

static void apply_early_head(agui_validator *v) {
    if (has_early_head(v)) {
        begin_response(v, v->early_encoding.data);
        buffer_fini(&v->early_encoding);
    }
}

static bool keep_early_encoding(agui_validator *v, const char *encoding) {
    return !encoding ||
           buffer_append(&v->early_encoding, (struct slice){encoding, strlen(encoding) + 1});
}

void agui_validator_request_end(agui_validator *validator, agui_time now) {
    if (validator->ctx.stage == STAGE_REQUEST && !validator->finished) {
        validator->ctx.now.at = now;
        timing_note_request_sent(&validator->groups.timing);
        request_end(validator);
        stall_on_time(&validator->groups.symptoms.stall);
        apply_early_head(validator);
    }
}

void agui_validator_response_header(agui_validator *validator, const char *name,
                                    const char *value) {
    if (has_header(&validator->browser, HEADER_ORIGIN) && !validator->head.known) {
        browser_headers_add(&validator->browser, &validator->ctx, true, name, value);
    }
}

void agui_validator_response_head(agui_validator *validator, int status, const char *content_type,
                                  const char *content_encoding, bool has_content_length,
                                  agui_time now) {
    agui_validator *v = validator;
    if (v->finished || v->ctx.stage != STAGE_REQUEST || v->head.known) {
        return;
    }
    v->ctx.now.at = now;
    v->head = response_head_read(status, content_type);
    timing_note_head(&v->groups.timing, has_content_length, v->request.has_ended);
    /* Many servers send the head and only then read the request, on which all else depends. */
    if (!request_is_under_way(v) || !keep_early_encoding(v, content_encoding)) {
        begin_response(v, content_encoding);
    }
}

/* The first piece of a body stands in for a head that never came. */
static bool wants_body(agui_validator *v) {
    if (!v->finished && has_early_head(v)) {
        apply_early_head(v);
    } else if (!v->finished && v->ctx.stage == STAGE_REQUEST) {
        timing_note_head(&v->groups.timing, false, v->request.has_ended);
        begin_response(v, NULL);
    }
    return !v->finished && body_is_wanted(v);
}

void agui_validator_feed(agui_validator *validator, const void *bytes, size_t size, agui_time now) {
    agui_validator_catch_up(validator);
    validator->ctx.now.at = now;
    if (size && wants_body(validator)) {
        timing_note_read(&validator->groups.timing);
        stall_on_time(&validator->groups.symptoms.stall);
        body_feed(validator, (struct slice){bytes, size});
    }
    if (size && validator->head.status >= 400 && !validator->finished) {
        refusal_on_error_body(&validator->refusal, (struct slice){bytes, size});
    }
}

void agui_validator_note_gap(agui_validator *validator) {
    agui_validator_catch_up(validator);
    if (validator->ctx.stage == STAGE_REQUEST) {
        /* A head that follows may lack headers. */
        validator->browser.is_incomplete |= has_header(&validator->browser, HEADER_ORIGIN);
        request_lose(validator, SKIP_BACKLOG);
        apply_early_head(validator);
    }
    if (validator->ctx.stage != STAGE_REQUEST && !validator->finished) {
        body_lose(validator, SKIP_BACKLOG);
    }
}

void agui_validator_feed_event(agui_validator *validator, const void *json, size_t size,
                               int64_t line) {
    size_t max_bytes = limit_of(&validator->ctx, AGUI_LIMIT_EVENT_BYTES);
    struct payload payload = {.text = {size ? json : "", size < max_bytes ? size : max_bytes},
                              .status = size > max_bytes ? BUFFER_FULL : BUFFER_OK,
                              .line = line};
    agui_validator_catch_up(validator);
    if (wants_body(validator)) {
        body_take_json(validator, &payload);
    }
}

void agui_validator_tick(agui_validator *validator, agui_time now) {
    validator->ctx.now.at = now;
    if (!validator->finished) {
        timing_judge_silence(&validator->groups.timing);
        stall_on_time(&validator->groups.symptoms.stall);
    }
}

void agui_validator_own_time(agui_validator *validator, agui_time duration) {
    validator->ctx.now.proxy_delay += duration > 0 ? duration : 0;
}

static agui_outcome outcome_of(const agui_validator *v, agui_ending ending) {
    bool abandoned = ending == AGUI_ENDING_ABANDONED;
    if (!v->ctx.summary.validated) {
        if (!v->head.known && ending != AGUI_ENDING_COMPLETE) {
            return abandoned ? AGUI_OUTCOME_CLIENT_ABORT : AGUI_OUTCOME_UPSTREAM_UNREACHABLE;
        }
        return v->head.status >= 400 ? AGUI_OUTCOME_HTTP_ERROR : AGUI_OUTCOME_PASSTHROUGH;
    }
    if (v->ctx.stage == STAGE_A2UI) {
        return abandoned                        ? AGUI_OUTCOME_CLIENT_ABORT
               : ending == AGUI_ENDING_COMPLETE ? AGUI_OUTCOME_SUCCESS
                                                : AGUI_OUTCOME_TRUNCATED;
    }
    if (v->body.truncated) {
        return AGUI_OUTCOME_TRUNCATED;
    }
    if (v->groups.runs.current.phase == RUN_CLOSED) {
        return v->groups.runs.current.outcome;
    }
    if (abandoned) {
        return AGUI_OUTCOME_CLIENT_ABORT;
    }
    bool is_empty_replay = v->ctx.summary.replay && v->ctx.summary.events == 0;
    return is_empty_replay || is_lost(&v->ctx, NEED_RUN_ORDER) ? AGUI_OUTCOME_SUCCESS
                                                               : AGUI_OUTCOME_TRUNCATED;
}

/* What needs the whole exchange, whether or not its response was judged. */
static void judge_exchange(agui_validator *v) {
    const struct run *run = &v->groups.runs.current;
    bool run_has_ended = v->ctx.stage == STAGE_EVENTS && run->phase == RUN_CLOSED;
    refusal_note_acceptance(&v->refusal, run);
    thread_end_exchange(&v->groups.thread, v->head.status, run_has_ended, run->outcome);
    judge_refusal(&v->refusal, v->head.status, run);
}

void agui_validator_finish(agui_validator *validator, agui_ending ending, agui_time now) {
    agui_validator *v = validator;
    if (v->finished) {
        return;
    }
    agui_validator_catch_up(v);
    apply_early_head(v);
    agui_validator_tick(v, now);
    enum frame_tail tail =
        ending == AGUI_ENDING_COMPLETE && wants_body(v) ? body_take_tail(v) : TAIL_NONE;
    if (ending != AGUI_ENDING_COMPLETE && (v->ctx.stage == STAGE_UNDECIDED ||
                                           (!v->head.known && request_may_hide_run(&v->request)))) {
        request_doubt_if_unread(v);
    }
    if (v->ctx.stage == STAGE_REQUEST) {
        stall_on_ending(&v->groups.symptoms.stall, ending);
    } else if (v->ctx.stage == STAGE_UNDECIDED) {
        recognise_body(v, NULL, ending);
    }
    if (v->ctx.stage == STAGE_EVENTS) {
        if (ending == AGUI_ENDING_BROKEN) {
            refusal_on_break(&v->refusal);
        }
        v->body.truncated = judge_ending(&v->groups, ending, tail);
    }
    judge_exchange(v);
    thread_memory_end_turn(v->groups.thread.memory, &v->groups.thread.turn);
    a2ui_on_end(&v->groups.a2ui, ending == AGUI_ENDING_ABANDONED ? A2UI_ABANDONED : A2UI_CUT_OFF);
    v->ctx.summary.outcome = outcome_of(v, ending);
    v->finished = true;
    request_close(v);
    body_fini(&v->body);
}

const agui_summary *agui_validator_summary(const agui_validator *validator) {
    return &validator->ctx.summary;
}

const char *agui_validator_feature(const agui_validator *validator, size_t feature) {
    return feature < FEATURE_COUNT
               ? feature_use_name(feature_use_of(feature, validator->ctx.features))
               : NULL;
}

void agui_validator_count_unreported(agui_validator *validator, agui_unreported_callback count) {
    validator->ctx.findings.on_unreported = count;
}

void agui_validator_watch_runs(agui_validator *validator, void (*on_run)(void *user)) {
    validator->ctx.on_run = on_run;
}

bool agui_validator_feed_quickly(agui_validator *validator, const void *bytes, size_t size,
                                 agui_time now) {
    struct deferred *kept = &validator->body.deferred;
    agui_validator_catch_up(validator);
    kept->findings_before = count_findings(&validator->ctx);
    kept->is_allowed = true;
    agui_validator_feed(validator, bytes, size, now);
    kept->is_allowed = false;
    return !kept->is_due;
}

void agui_validator_catch_up(agui_validator *validator) {
    if (validator->body.deferred.is_due) {
        body_resume(validator);
    }
}

bool agui_validator_request_end_quickly(agui_validator *validator, agui_time now) {
    if (request_must_wait(validator)) {
        return false;
    }
    agui_validator_request_end(validator, now);
    return true;
}
