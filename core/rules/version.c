#include "core/rules/version.h"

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
    struct slice rest = JVALUE_PREFIX(declared);
    int major = read_part(slice_split(&rest, '.'));
    int minor = read_part(rest);
    if (major < 0 || minor < 0) {
        return VERSION_MALFORMED;
    }
    return major > 1 || (major == 1 && minor > 0) ? VERSION_NEWER : VERSION_KNOWN;
}

struct version version_of(const struct context *ctx, struct jvalue declared) {
    bool is_declared = declared.kind == J_STRING;
    if (is_0x(ctx)) {
        return (struct version){AGUI_COLUMN_0X, is_declared, false};
    }
    bool is_1_0 = ctx->config->profile == PROFILE_1_0 ||
                  slice_starts_with(JVALUE_PREFIX(declared), SLICE("1."));
    return (struct version){is_1_0 ? AGUI_COLUMN_1_0 : AGUI_COLUMN_UNDECLARED, is_declared,
                            is_declared && form_of(declared) != VERSION_KNOWN};
}

static void report_odd_version(struct context *ctx, struct jvalue declared, struct site site,
                               enum check malformed, enum check newer) {
    if (form_of(declared) == VERSION_MALFORMED) {
        report(ctx, malformed, site,
               "protocolVersion %s is not of the form MAJOR.MINOR; give the protocol's version, "
               "such as '1.0', not a package's",
               jvalue_show(declared).text);
    } else {
        report(ctx, newer, site,
               "protocolVersion %s is newer than 1.0, so what 1.0 does not describe is not held "
               "against it",
               jvalue_show(declared).text);
    }
}

static void report_silent_request(struct context *ctx) {
    report(ctx, CHECK_REQUEST_VERSION_ABSENT, once(in_request("/protocolVersion")),
           "the request declares no protocolVersion; add it, so that the agent can adapt");
}

void judge_request_version(struct context *ctx, struct jvalue declared) {
    if (ctx->request_version.is_unsupported) {
        report_odd_version(ctx, declared, in_request("/protocolVersion"),
                           CHECK_REQUEST_VERSION_MALFORMED, CHECK_REQUEST_VERSION_NEWER);
    } else if (!ctx->request_version.declared && ctx->config->profile == PROFILE_1_0) {
        report_silent_request(ctx);
    }
}

void judge_run_version(struct context *ctx, struct jvalue declared) {
    bool forced = ctx->config->profile == PROFILE_1_0;
    bool client_declares = request_informs(ctx) && ctx->request_version.declared;
    bool agent_is_silent = !ctx->version.declared && (forced || client_declares);
    bool client_is_silent =
        ctx->version.declared && !forced && request_informs(ctx) && !client_declares;
    if (agent_is_silent) {
        report(ctx, CHECK_VERSION_ABSENT, once(here("/protocolVersion")),
               "RUN_STARTED declares no protocolVersion; add it, so that the client can adapt");
    } else if (client_is_silent) {
        report_silent_request(ctx);
    }
    if (ctx->version.is_unsupported && !was_raised(ctx, CHECK_VERSION_MALFORMED) &&
        !was_raised(ctx, CHECK_VERSION_NEWER)) {
        report_odd_version(ctx, declared, here("/protocolVersion"), CHECK_VERSION_MALFORMED,
                           CHECK_VERSION_NEWER);
    }
}
