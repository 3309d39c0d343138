#include "core/catalog/config.h"

#include "core/json/scan.h"

#include <stdlib.h>

#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

enum { DEFAULT_WINDOW_US = 30 * 1000 * 1000 };

static const agui_limit_info limits[LIMIT_COUNT] = {
    [AGUI_LIMIT_EVENT_BYTES] = {"max-event-bytes", "Largest event that is judged", 16 * MIB, GIB},
    [AGUI_LIMIT_NESTING] = {"max-nesting", "Deepest JSON nesting that is read", 4096,
                            SCAN_MAX_DEPTH},
    [AGUI_LIMIT_IDS] = {"max-ids", "Records of messages, calls, steps and subagents per exchange",
                        200000, GIB},
    [AGUI_LIMIT_ARGUMENT_BYTES] = {"max-argument-bytes",
                                   "Tool arguments held per exchange until their calls close",
                                   16 * MIB, GIB},
    [AGUI_LIMIT_STATE_BYTES] = {"max-state-bytes",
                                "Estimated memory for an exchange's state and activities",
                                128 * MIB, 2 * GIB},
    [AGUI_LIMIT_STATE_DEPTH] = {"max-state-depth", "Deepest state or activity that is patched", 512,
                                1024},
    [AGUI_LIMIT_REQUEST_BYTES] = {"max-request-bytes", "Largest request body that is judged",
                                  16 * MIB, GIB},
    [AGUI_LIMIT_EXPANSION] = {"max-expansion", "Decoded bytes per byte of a compressed body", 1000,
                              MIB},
    [AGUI_LIMIT_FINDINGS] = {"max-findings", "Findings reported per exchange", 100000, GIB},
    [AGUI_LIMIT_A2UI_BYTES] = {"max-a2ui-bytes", "Estimated memory for an exchange's A2UI surfaces",
                               128 * MIB, 2 * GIB},
    [AGUI_LIMIT_CONVERSATION_BYTES] = {"max-conversation-bytes",
                                       "Estimated memory for an exchange's conversation", 128 * MIB,
                                       2 * GIB},
};

const char *agui_version(void) {
    return AGUI_VERSION;
}

const agui_limit_info *agui_limit_at(size_t limit) {
    return limit < LIMIT_COUNT ? &limits[limit] : NULL;
}

agui_config *agui_config_new(void) {
    agui_config *config = calloc(1, sizeof *config);
    if (!config) {
        return NULL;
    }
    config->keepalive_window = config->stall_window = DEFAULT_WINDOW_US;
    config->symptoms = AGUI_SEVERITY_INFO;
    for (size_t i = 0; i < LIMIT_COUNT; i++) {
        config->limits[i] = limits[i].default_value;
    }
    return config;
}

void agui_config_free(agui_config *config) {
    for (struct supplied_catalog *next, *at = config ? config->catalogs : NULL; at; at = next) {
        next = at->next;
        free(at);
    }
    free(config);
}

bool agui_config_set_profile(agui_config *config, const char *profile) {
    static const char *const names[] = {
        [PROFILE_AUTO] = "auto", [PROFILE_0X] = "0.x", [PROFILE_1_0] = "1.0"};
    size_t found = slice_find(slice_of(profile), names, COUNT_OF(names));
    config->profile = found < COUNT_OF(names) ? found : config->profile;
    return found < COUNT_OF(names);
}

static bool read_severity(const char *name, agui_severity *severity) {
    for (agui_severity i = AGUI_SEVERITY_OFF; i <= AGUI_SEVERITY_ERROR; i++) {
        if (slice_is(slice_of(name), agui_severity_name(i))) {
            *severity = i;
            return true;
        }
    }
    return false;
}

bool agui_config_set_severity(agui_config *config, const char *rule_id, const char *severity) {
    const agui_rule *rule = agui_rule_find(rule_id);
    if (!rule || !read_severity(severity, &config->overrides[rule->index].severity)) {
        return false;
    }
    config->overrides[rule->index].set = true;
    return true;
}

bool agui_config_set_symptoms(agui_config *config, const char *severity) {
    return read_severity(severity, &config->symptoms);
}

bool config_has_symptoms(const agui_config *config) {
    bool has_one = config->symptoms != AGUI_SEVERITY_OFF;
    for (enum rule rule = 0; !has_one && rule < RULE_COUNT; rule++) {
        has_one = catalog_rules[rule].is_symptom && config->overrides[rule].severity;
    }
    return has_one && config->profile != PROFILE_0X;
}

bool agui_config_declare_feature(agui_config *config, const char *feature) {
    for (size_t i = 0; i < agui_feature_count(); i++) {
        if (slice_is(slice_of(feature), agui_feature_name(i))) {
            config->declared_features |= 1U << i;
            return true;
        }
    }
    return false;
}

bool agui_config_set_limit(agui_config *config, agui_limit limit, size_t value) {
    const agui_limit_info *info = agui_limit_at(limit);
    if (!info || value == 0 || value > info->highest_value) {
        return false;
    }
    config->limits[limit] = value;
    return true;
}

bool agui_config_set_keepalive_window(agui_config *config, agui_time window) {
    if (window > 0) {
        config->keepalive_window = window;
    }
    return window > 0;
}

bool agui_config_set_stall_window(agui_config *config, agui_time window) {
    if (window > 0) {
        config->stall_window = window;
    }
    return window > 0;
}

void agui_config_set_hash_key(agui_config *config, const unsigned char key[16]) {
    memcpy(&config->hash_key, key, sizeof config->hash_key);
}
