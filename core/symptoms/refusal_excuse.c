#include "core/symptoms/refusal_excuse.h"

static bool is_letter_or_digit(char c) {
    return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* Writes the text in lower case, with a space around each word: RateLimitError and RATE_LIMIT both
 * hold " rate limit ". */
static void spell_out(struct slice text, char words[2 * EXCUSE_BYTES + 3]) {
    char before = ' ';
    *words++ = ' ';
    for (size_t i = 0; i < text.size && i < EXCUSE_BYTES; before = text.data[i++]) {
        char c = text.data[i];
        if (c >= 'A' && c <= 'Z' && before >= 'a' && before <= 'z') {
            *words++ = ' ';
        }
        *words++ = (char)(is_letter_or_digit(c) ? c | 0x20 : ' ');
    }
    memcpy(words, " ", 2);
}

static bool has_any(struct slice text, const char *const phrases[], size_t count) {
    char words[2 * EXCUSE_BYTES + 3];
    spell_out(text, words);
    for (size_t i = 0; i < count; i++) {
        if (strstr(words, phrases[i])) {
            return true;
        }
    }
    return false;
}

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
        " is down ", " timed out", " timeout", " econn", " connection ", " fetch failed",
        " try again later",
        " context length", " context window", " too long",
    };
    /* clang-format on */
    return has_any(text, phrases, COUNT_OF(phrases));
}

bool error_blames_request(struct slice text) {
    static const char *const phrases[] = {" 400 ",    " 422 ",        " bad request", " invalid",
                                          " validat", " unsupported", " malformed",   " pars",
                                          " json",    " tool",        " role",        " missing"};
    return has_any(text, phrases, COUNT_OF(phrases));
}
