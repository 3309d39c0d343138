/* The inside of agui_config. */
#pragma once

#include "catalog_table.h"
#include "core/base/hash.h"
#include "core/json/jvalue.h"

/* The --profile setting. With PROFILE_AUTO, each side is held to the version that it declares. */
enum profile_setting { PROFILE_AUTO, PROFILE_0X, PROFILE_1_0 };

enum { LIMIT_COUNT = AGUI_LIMIT_CONVERSATION_BYTES + 1 };

struct override {
    bool set;
    agui_severity severity;
};

/* An A2UI catalog from the operator. Its id and its JSON are in `text`. */
struct supplied_catalog {
    struct supplied_catalog *next;
    struct slice id;
    struct jvalue json;
    char text[];
};

struct agui_config {
    enum profile_setting profile;
    agui_time keepalive_window;
    agui_time stall_window;
    agui_severity symptoms;
    unsigned declared_features; /* a bit per enum feature */
    struct hash_key hash_key;
    size_t limits[LIMIT_COUNT];
    struct override overrides[RULE_COUNT];
    struct supplied_catalog *catalogs; /* owned */
};

/* Whether the profile has the rule at all. No override brings a newer rule into 0.x. */
static inline bool config_has_rule(const agui_config *config, const agui_rule *rule) {
    return config->profile != PROFILE_0X || rule->spec_url_0x;
}

static inline bool config_has_rule_on(const agui_config *config, enum rule rule) {
    return config_has_rule(config, &catalog_rules[rule]) &&
           (!config->overrides[rule].set || config->overrides[rule].severity != AGUI_SEVERITY_OFF);
}

/* Whether any symptom can be reported. If none can, the work for them is left out. */
bool config_has_symptoms(const agui_config *config);
