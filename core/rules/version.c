#include "core/rules/rules.h"

enum version_form { VERSION_KNOWN, VERSION_NEWER, VERSION_MALFORMED };

/* Reads digits as 0, 1 or "more", which is all that comparing with 1.0 takes. -1 for no digits. */
static int read_part(struct slice digits) {
    int value = digits.size ? 0 : -1;
    for (size_t i = 0; i < digits.size; i++) {
        if (digits.data[i] < '0' || digits.data[i] > '9') {
            return -1;
        }
        value = value ? 2 : digits.data[i] - '0';
    }
    return value;
}

static enum version_form form_of(struct jvalue declared) {
    struct jprefix storage;
    struct slice rest = jvalue_prefix(declared, &storage);
    int major = read_part(slice_split(&rest, '.'));
    int minor = read_part(rest);
    if (major < 0 || minor < 0) {
        return VERSION_MALFORMED;
    }
    return major > 1 || (major == 1 && minor > 0) ? VERSION_NEWER : VERSION_KNOWN;
}

struct version version_of(const agui_validator *v, struct jvalue declared) {
    struct jprefix storage;
    bool is_declared = declared.kind == J_STRING;
    if (v->config->profile == PROFILE_0X) {
        return (struct version){AGUI_COLUMN_0X, is_declared, false};
    }
    bool is_1_0 = v->config->profile == PROFILE_1_0 ||
                  slice_starts_with(jvalue_prefix(declared, &storage), SLICE("1."));
    return (struct version){is_1_0 ? AGUI_COLUMN_1_0 : AGUI_COLUMN_UNDECLARED, is_declared,
                            is_declared && form_of(declared) != VERSION_KNOWN};
}

static void report_odd_version(agui_validator *v, struct jvalue declared, struct site site,
                               enum check malformed, enum check newer) {
    if (form_of(declared) == VERSION_MALFORMED) {
        report(v, malformed, site,
               "protocolVersion %s is not of the form MAJOR.MINOR; give the protocol's version, "
               "such as '1.0', not a package's",
               jvalue_show(declared).text);
    } else {
        report(v, newer, site,
               "protocolVersion %s is newer than 1.0, so what 1.0 does not describe is not held "
               "against it",
               jvalue_show(declared).text);
    }
}

static void report_silent_request(agui_validator *v) {
    struct pointer pointer = pointer_format("%s/protocolVersion", v->request.prefix);
    report(v, CHECK_REQUEST_VERSION_ABSENT, no_event(pointer.text),
           "the request declares no protocolVersion; add it, so that the agent can adapt");
}

void judge_request_version(agui_validator *v, struct jvalue declared) {
    if (v->request.version.beyond_us) {
        struct pointer pointer = pointer_format("%s/protocolVersion", v->request.prefix);
        report_odd_version(v, declared, no_event(pointer.text), CHECK_REQUEST_VERSION_MALFORMED,
                           CHECK_REQUEST_VERSION_NEWER);
    } else if (!v->request.version.declared && v->config->profile == PROFILE_1_0) {
        report_silent_request(v);
    }
}

void judge_run_version(agui_validator *v, struct jvalue declared) {
    struct stream *stream = &v->stream;
    bool forced = v->config->profile == PROFILE_1_0;
    bool client_declares = v->request.informs && v->request.version.declared;
    bool agent_is_silent = !v->version.declared && (forced || client_declares);
    bool client_is_silent =
        v->version.declared && !forced && v->request.informs && !client_declares;
    if (agent_is_silent && !stream->absent_version_reported) {
        report(v, CHECK_VERSION_ABSENT, here(v, "/protocolVersion"),
               "RUN_STARTED declares no protocolVersion; add it, so that the client can adapt");
    } else if (client_is_silent && !stream->absent_version_reported) {
        report_silent_request(v);
    }
    stream->absent_version_reported |= agent_is_silent || client_is_silent;
    if (v->version.beyond_us && !stream->odd_version_reported) {
        stream->odd_version_reported = true;
        report_odd_version(v, declared, here(v, "/protocolVersion"), CHECK_VERSION_MALFORMED,
                           CHECK_VERSION_NEWER);
    }
}
