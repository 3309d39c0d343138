/* agui/validate.h for lib/session.cjs and lib/report.cjs. Findings and reports cross as JSON.
 * A function that returns NULL returns undefined, or throws if an exception is pending. */
#include "arguments.h"

#include <agui/validate.h>

#include <stdlib.h>
#include <string.h>

enum { HASH_KEY_BYTES = 16, PROBLEM_BYTES = 512 };

struct session {
    agui_config *config;       /* NULL once closed */
    agui_validator *validator; /* NULL until started, and once closed */
    napi_env env;
    napi_value findings; /* an array of those of the current call, or NULL */
    uint32_t finding_count;
};

static napi_value fail(napi_env env, const char *message) {
    napi_throw_error(env, NULL, message);
    return NULL;
}

static napi_value boolean(napi_env env, bool value) {
    napi_value result = NULL;
    napi_get_boolean(env, value, &result);
    return result;
}

static napi_value take_string(napi_env env, char *rendered) {
    napi_value string = NULL;
    bool made =
        rendered && napi_create_string_utf8(env, rendered, NAPI_AUTO_LENGTH, &string) == napi_ok;
    agui_string_free(rendered);
    return made ? string : fail(env, "out of memory");
}

static void collect_finding(void *user, const agui_finding *finding) {
    struct session *session = user;
    napi_env env = session->env;
    napi_value json = take_string(env, agui_finding_render(finding, NULL, AGUI_FORMAT_JSON, false));
    if (json && (session->findings || napi_create_array(env, &session->findings) == napi_ok)) {
        napi_set_element(env, session->findings, session->finding_count++, json);
    }
}

static void release(struct session *session) {
    agui_validator_free(session->validator);
    agui_config_free(session->config);
    *session = (struct session){0};
}

static void finalize_session(napi_env env, void *session, void *hint) {
    (void)env;
    (void)hint;
    release(session);
    free(session);
}

/* `session` is the first argument, where that is a handle; `args` are those after it. */
struct call {
    napi_env env;
    struct session *session;
    const struct argument *args;
};

static napi_value open_session(struct call call) {
    struct session *session = calloc(1, sizeof *session);
    agui_config *config = agui_config_new();
    napi_value handle = NULL;
    if (!session || !config ||
        napi_create_external(call.env, session, finalize_session, NULL, &handle) != napi_ok) {
        free(session);
        agui_config_free(config);
        return fail(call.env, "out of memory");
    }
    session->config = config;
    return handle;
}

static napi_value set_profile(struct call call) {
    return boolean(call.env, agui_config_set_profile(call.session->config, call.args[0].data));
}

static napi_value set_severity(struct call call) {
    return boolean(call.env, agui_config_set_severity(call.session->config, call.args[0].data,
                                                      call.args[1].data));
}

static napi_value declare_feature(struct call call) {
    return boolean(call.env, agui_config_declare_feature(call.session->config, call.args[0].data));
}

static napi_value set_limit(struct call call) {
    size_t limit = 0;
    while (agui_limit_at(limit) && strcmp(agui_limit_at(limit)->name, call.args[0].data) != 0) {
        limit++;
    }
    return boolean(call.env, agui_config_set_limit(call.session->config, (agui_limit)limit,
                                                   (size_t)call.args[1].number));
}

static napi_value set_keepalive_window(struct call call) {
    return boolean(call.env,
                   agui_config_set_keepalive_window(call.session->config, call.args[0].number));
}

static napi_value set_symptoms(struct call call) {
    return boolean(call.env, agui_config_set_symptoms(call.session->config, call.args[0].data));
}

static napi_value set_stall_window(struct call call) {
    return boolean(call.env,
                   agui_config_set_stall_window(call.session->config, call.args[0].number));
}

/* Why the catalog was refused, or undefined. */
static napi_value add_a2ui_catalog(struct call call) {
    char problem[PROBLEM_BYTES];
    napi_value result = NULL;
    if (!agui_config_add_a2ui_catalog(call.session->config, call.args[0].data, call.args[0].size,
                                      problem, sizeof problem) &&
        napi_create_string_utf8(call.env, problem, NAPI_AUTO_LENGTH, &result) != napi_ok) {
        return fail(call.env, "out of memory");
    }
    return result;
}

static napi_value start(struct call call) {
    static const agui_callbacks callbacks = {.on_finding = collect_finding};
    struct session *session = call.session;
    if (call.args[1].size == HASH_KEY_BYTES) {
        agui_config_set_hash_key(session->config, (const unsigned char *)call.args[1].data);
    }
    session->validator =
        agui_validator_new(session->config, (agui_source)call.args[0].number, &callbacks, session);
    return session->validator ? NULL : fail(call.env, "out of memory");
}

static napi_value request_head(struct call call) {
    agui_validator_request_head(call.session->validator, call.args[0].data, call.args[1].data,
                                call.args[2].data, NULL, call.args[3].data);
    return call.session->findings;
}

static napi_value request_body(struct call call) {
    agui_validator_request_body(call.session->validator, call.args[0].data, call.args[0].size);
    agui_validator_request_end(call.session->validator, call.args[1].number);
    return call.session->findings;
}

/* fetch() has removed any Content-Encoding. */
static napi_value response_head(struct call call) {
    agui_validator_response_head(call.session->validator, (int)call.args[0].number,
                                 call.args[1].data, NULL, call.args[2].number, call.args[3].number);
    return call.session->findings;
}

static napi_value feed(struct call call) {
    agui_validator_feed(call.session->validator, call.args[0].data, call.args[0].size,
                        call.args[1].number);
    return call.session->findings;
}

static napi_value feed_event(struct call call) {
    agui_validator_feed_event(call.session->validator, call.args[0].data, call.args[0].size,
                              call.args[1].number);
    return call.session->findings;
}

static napi_value tick(struct call call) {
    agui_validator_tick(call.session->validator, call.args[0].number);
    return call.session->findings;
}

static napi_value proxy_delay(struct call call) {
    agui_validator_own_time(call.session->validator, call.args[0].number);
    return NULL;
}

static napi_value finish(struct call call) {
    agui_validator_finish(call.session->validator, (agui_ending)call.args[0].number,
                          call.args[1].number);
    return call.session->findings;
}

/* The JSON report, less the findings that were delivered. */
static napi_value describe(struct call call) {
    agui_report *report = agui_report_new(NULL, 0);
    if (report) {
        agui_report_add_validator(report, call.session->validator, NULL);
    }
    char *json = report ? agui_report_render(report, AGUI_FORMAT_JSON, false) : NULL;
    agui_report_free(report);
    return take_string(call.env, json);
}

static napi_value close_session(struct call call) {
    release(call.session);
    return NULL;
}

static agui_report *read_report(struct call call) {
    const char *cause = NULL;
    agui_report *report = agui_report_from_json(call.args[0].data, call.args[0].size, &cause);
    if (!report) {
        napi_throw_type_error(call.env, NULL, cause);
    }
    return report;
}

static napi_value render(struct call call) {
    agui_report *report = read_report(call);
    if (!report) {
        return NULL;
    }
    char *text = agui_report_render(report, (agui_format)call.args[1].number, call.args[2].number);
    agui_report_free(report);
    return take_string(call.env, text);
}

static napi_value passes(struct call call) {
    agui_report *report = read_report(call);
    if (!report) {
        return NULL;
    }
    bool passed = agui_report_passes(report, AGUI_SEVERITY_ERROR, call.args[1].number);
    agui_report_free(report);
    return boolean(call.env, passed);
}

enum stage { NO_SESSION, CONFIGURING, STARTED };

static const struct function {
    const char *name;
    const char *signature;
    enum stage stage;
    napi_value (*run)(struct call call);
} functions[] = {
    {"open", "", NO_SESSION, open_session},
    {"setProfile", "ht", CONFIGURING, set_profile},
    {"setSeverity", "htt", CONFIGURING, set_severity},
    {"declareFeature", "ht", CONFIGURING, declare_feature},
    {"setLimit", "htn", CONFIGURING, set_limit},
    {"setKeepaliveWindow", "hn", CONFIGURING, set_keepalive_window},
    {"setSymptoms", "ht", CONFIGURING, set_symptoms},
    {"setStallWindow", "hn", CONFIGURING, set_stall_window},
    {"addA2uiCatalog", "hb", CONFIGURING, add_a2ui_catalog},
    {"start", "hnb", CONFIGURING, start},
    {"requestHead", "htttt", STARTED, request_head},
    {"requestBody", "hbn", STARTED, request_body},
    {"responseHead", "hntnn", STARTED, response_head},
    {"feed", "hbn", STARTED, feed},
    {"feedEvent", "hbn", STARTED, feed_event},
    {"tick", "hn", STARTED, tick},
    {"proxyDelay", "hn", STARTED, proxy_delay},
    {"finish", "hnn", STARTED, finish},
    {"describe", "h", STARTED, describe},
    {"close", "h", STARTED, close_session},
    {"render", "tnn", NO_SESSION, render},
    {"passes", "tn", NO_SESSION, passes},
};

static napi_value run(napi_env env, const struct function *function, const struct argument *args) {
    if (function->stage == NO_SESSION) {
        return function->run((struct call){env, NULL, args});
    }
    struct session *session = args[0].handle;
    if (!session->config || (function->stage == STARTED) != (session->validator != NULL)) {
        return fail(env, "the session cannot take this call now");
    }
    session->env = env;
    session->findings = NULL;
    session->finding_count = 0;
    return function->run((struct call){env, session, args + 1});
}

static napi_value dispatch(napi_env env, napi_callback_info info) {
    size_t count = MAX_ARGUMENTS;
    napi_value values[MAX_ARGUMENTS];
    void *data = NULL;
    if (napi_get_cb_info(env, info, &count, values, NULL, &data) != napi_ok) {
        return fail(env, "cannot read the arguments");
    }
    const struct function *function = data;
    struct argument args[MAX_ARGUMENTS] = {0};
    napi_value result =
        arguments_read(env, function->signature, values, args) ? run(env, function, args) : NULL;
    arguments_fini(args);
    return result;
}

NAPI_MODULE_INIT() {
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        napi_property_descriptor property = {
            .utf8name = functions[i].name, .method = dispatch, .data = (void *)&functions[i]};
        if (napi_define_properties(env, exports, 1, &property) != napi_ok) {
            return fail(env, "cannot define the addon's functions");
        }
    }
    return exports;
}
