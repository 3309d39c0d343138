#include "core/symptoms/refusal_excuse.h"

bool error_has_excuse(struct slice text) {
    /* clang-format off */
    static const char *const phrases[] = {
        " 401 ", " 403 ", " unauth", " authenticat", " forbidden", " api key", " permission denied",
        " access denied", " credential",
        " 429 ", " rate limit", " ratelimit", " too many requests", " quota", " throttl", " billing",
        " credit balance", " resource exhausted",
        " busy", " already running", " already active", " in progress", " another run", " active run",
        " locked", " concurrent",
        " 502 ", " 503 ", " 504 ", " 529 ", " overloaded", " unavailable", " unreachable", " outage",
        " bad gateway", " upstream connect", " is down ", " timed out", " timeout", " econn", " connection ", " fetch failed",
        " try again later",
        " context length", " context window", " too long",
    };
    /* clang-format on */
    return has_phrase(text, phrases, COUNT_OF(phrases));
}

bool error_blames_request(struct slice text) {
    static const char *const phrases[] = {" 400 ",    " 422 ",        " bad request", " invalid",
                                          " validat", " unsupported", " malformed",   " pars",
                                          " json",    " tool",        " role",        " missing"};
    return has_phrase(text, phrases, COUNT_OF(phrases));
}
