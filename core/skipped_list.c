/* The list of rules that a report must not call clean, in the order that reports show it. */
#include "core/feature_matrix.h"
#include "core/validator.h"

static const enum rule request_rules[] = {
    RULE_AGUI1001, RULE_AGUI1103, RULE_AGUI1201, RULE_AGUI1202, RULE_AGUI1204, RULE_AGUI1403,
    RULE_AGUI1801, RULE_AGUI1802, RULE_AGUI1803, RULE_AGUI1804, RULE_AGUI1805,
};
static const enum rule not_on_replay[] = {
    RULE_AGUI507,  RULE_AGUI1103, RULE_AGUI1201, RULE_AGUI1202, RULE_AGUI1204,
    RULE_AGUI1403, RULE_AGUI1509, RULE_AGUI1802, RULE_AGUI1805,
};
static const enum rule thread_rules[] = {RULE_AGUI1702, RULE_AGUI1703, RULE_AGUI1704,
                                         RULE_AGUI1806};

struct listing {
    const agui_config *config;
    bool is_bare_a2ui;
    void (*visit)(void *user, const agui_rule *rule, const char *reason);
    void *user;
    bool listed[RULE_COUNT];
};

/* A rule that does not apply to the input was not skipped. */
static bool applies(const struct listing *listing, enum rule rule) {
    return listing->is_bare_a2ui ? rule_is_a2ui(rule)
                                 : config_has_rule(listing->config, &catalog_rules[rule]);
}

static void list_if(struct listing *listing, bool skipped, enum rule rule, const char *reason) {
    if (skipped && !listing->listed[rule] && applies(listing, rule)) {
        listing->listed[rule] = true;
        listing->visit(listing->user, &catalog_rules[rule], reason);
    }
}

static void list_transport_rules(struct listing *listing, const agui_validator *v) {
    static const char no_timing[] = "a recording has no timing";
    bool recorded = v->source == AGUI_SOURCE_RECORDING;
    bool is_sse = v->body.framer.framing == FRAMING_SSE;
    list_if(listing, !v->head.known, RULE_AGUI505, "there is no Content-Type to check");
    list_if(listing, recorded, RULE_AGUI506, no_timing);
    list_if(listing, recorded, RULE_AGUI507, no_timing);
    list_if(listing, v->timing.buffering_in_doubt, RULE_AGUI507,
            "reading was held up, so events may only have seemed to come together");
    list_if(listing, recorded, RULE_AGUI508, "a recording cannot show a dropped connection");
    list_if(listing, !is_sse, RULE_AGUI501, "the input has no SSE framing");
    list_if(listing, !is_sse, RULE_AGUI1501, "the input has no SSE framing");
    list_if(listing, !v->head.known || !v->request.head.known, RULE_AGUI1506,
            "the request's or the response's head is not known");
    list_if(listing, !v->head.known, RULE_AGUI1508, "there is no status to check");
    list_if(listing, recorded, RULE_AGUI1509, no_timing);
}

void agui_validator_skipped(const agui_validator *validator,
                            void (*visit)(void *user, const agui_rule *rule, const char *reason),
                            void *user) {
    const agui_config *config = validator->config;
    struct listing listing = {config, validator->stage == STAGE_A2UI, visit, user, {0}};
    list_if(&listing, !(config->declared_features & FEATURE_BIT(FEATURE_SHARED_STATE)),
            RULE_AGUI305, "the feature shared-state was not declared");
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        struct override override = config->overrides[rule];
        list_if(&listing, override.set && override.severity == AGUI_SEVERITY_OFF, rule,
                "it is switched off");
    }
    list_transport_rules(&listing, validator);
    for (size_t i = 0; i < COUNT_OF(request_rules); i++) {
        list_if(&listing, !validator->request.known, request_rules[i], "the request is not known");
    }
    for (size_t i = 0; i < COUNT_OF(not_on_replay); i++) {
        list_if(&listing, validator->summary.replay, not_on_replay[i], "the exchange is a replay");
    }
    list_if(&listing, validator->a2ui && !listing.is_bare_a2ui && !validator->request.informs,
            RULE_UNKNOWN_CATALOG, "the request is not known");
    list_if(&listing, !validator->request.head.known, RULE_AGUI1803,
            "the request's head is not known");
    for (size_t i = 0; i < COUNT_OF(thread_rules); i++) {
        list_if(&listing, !validator->thread.remembered, thread_rules[i],
                "the thread's previous exchange is not known");
    }
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        struct rule_skip skip = validator->skips.rules[rule];
        list_if(&listing, skip.skipped, rule, skip_detail(skip.reason));
    }
}
