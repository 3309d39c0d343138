/* The list of rules that a report must not call clean, in the order that reports show it. */
#include "core/catalog/feature_matrix.h"
#include "core/exchange/exchange.h"

struct listing {
    const agui_validator *v;
    void (*visit)(void *user, const agui_rule *rule, const char *reason);
    void *user;
    bool listed[RULE_COUNT];
};

/* A rule that does not apply to the input was not skipped. */
static void list_rule(struct listing *listing, enum rule rule, const char *reason) {
    const agui_validator *v = listing->v;
    bool is_bare = v->ctx.stage == STAGE_A2UI;
    bool applies = (!is_bare && config_has_rule(v->ctx.config, &catalog_rules[rule])) ||
                   ((is_bare || v->body.may_be_a2ui) && catalog_inputs[rule].needs & NEED_SURFACES);
    if (applies && !listing->listed[rule]) {
        listing->listed[rule] = true;
        listing->visit(listing->user, &catalog_rules[rule], reason);
    }
}

static void list_unless(struct listing *listing, bool is_met, enum need need, const char *reason) {
    for (enum rule rule = 0; !is_met && rule < RULE_COUNT; rule++) {
        if (catalog_inputs[rule].needs & need) {
            list_rule(listing, rule, reason);
        }
    }
}

static void list_for_missed_turns(struct listing *listing) {
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        if ((catalog_inputs[rule].needs | catalog_inputs[rule].uses) & NEED_PREVIOUS_EXCHANGE) {
            list_rule(listing, rule, "the thread may have had turns that were not seen here");
        }
    }
}

/* One line for each need of the catalog that an exchange can lack without any limit. */
static void list_unmet_needs(struct listing *listing, const agui_validator *v) {
    const struct context *ctx = &v->ctx;
    bool is_live = ctx->source != AGUI_SOURCE_RECORDING;
    bool carries_a2ui = v->groups.a2ui.state && ctx->stage != STAGE_A2UI;
    list_unless(listing, v->head.known, NEED_CONTENT_TYPE, "there is no Content-Type to check");
    list_unless(listing, is_live, NEED_TIMING, "a recording has no timing");
    list_unless(listing, !v->groups.timing.buffering_in_doubt, NEED_PROMPT_READS,
                "reading was held up, so events may only have seemed to come together");
    list_unless(listing, is_live, NEED_CONNECTION, "a recording cannot show a dropped connection");
    list_unless(listing, v->body.framer.framing == FRAMING_SSE, NEED_SSE,
                "the input has no SSE framing");
    list_unless(listing, v->head.known && v->request.head.known, NEED_BOTH_HEADS,
                "the request's or the response's head is not known");
    list_unless(listing, v->head.known, NEED_STATUS, "there is no status to check");
    list_unless(listing, is_live, NEED_CLOSING_TIME, "a recording has no timing");
    list_unless(listing, ctx->request_kind != REQUEST_UNKNOWN, NEED_REQUEST,
                "the request is not known");
    list_unless(listing, !ctx->summary.replay, NEED_FRESH_RUN, "the exchange is a replay");
    list_unless(listing, !carries_a2ui || request_informs(ctx), NEED_CLIENT_CATALOG,
                "the request is not known");
    list_unless(listing, v->request.head.known, NEED_REQUEST_HEAD,
                "the request's head is not known");
    list_unless(listing, v->groups.thread.remembered, NEED_PREVIOUS_EXCHANGE,
                "the thread's previous exchange is not known");
    list_unless(listing, !v->groups.thread.resumes_unknown_run, NEED_INTERRUPTS,
                "the run that the request resumes is not known");
}

void agui_validator_skipped(const agui_validator *validator,
                            void (*visit)(void *user, const agui_rule *rule, const char *reason),
                            void *user) {
    const struct context *ctx = &validator->ctx;
    struct listing listing = {validator, visit, user, {0}};
    list_unless(&listing, ctx->config->declared_features & FEATURE_BIT(FEATURE_SHARED_STATE),
                NEED_DECLARED_STATE, "the feature shared-state was not declared");
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        struct override override = ctx->config->overrides[rule];
        if (override.set ? override.severity == AGUI_SEVERITY_OFF
                         : !ctx->config->symptoms && catalog_rules[rule].is_symptom) {
            list_rule(&listing, rule, "it is switched off");
        }
    }
    list_unmet_needs(&listing, validator);
    if (validator->browser.is_incomplete) {
        list_rule(&listing, RULE_AGUI2019, "some headers could not be kept");
        list_rule(&listing, RULE_AGUI2020, "some headers could not be kept");
    }
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        if (ctx->skips.reasons[rule]) {
            list_rule(&listing, rule, skip_detail(ctx->skips.reasons[rule] - 1));
        }
    }
    if (validator->groups.thread.may_have_missed_turns) {
        list_for_missed_turns(&listing);
    }
    if (ctx->summary.replay && !validator->groups.thread.glimpse.is_known) {
        list_rule(&listing, RULE_AGUI2021, "the thread's previous exchange is not known");
    }
    if (validator->refusal.lacks_contrast) {
        list_rule(&listing, RULE_AGUI2018, "no successful request of the thread is known");
    }
}
