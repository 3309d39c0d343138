#include "core/symptoms/phrases.h"

static bool is_letter_or_digit(char c) {
    return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* Writes the text in lower case, with a space around each word: RateLimitError and RATE_LIMIT both
 * hold " rate limit ". */
static void spell_out(struct slice text, char words[2 * PHRASE_SEARCH_BYTES + 3]) {
    char before = ' ';
    *words++ = ' ';
    for (size_t i = 0; i < text.size && i < PHRASE_SEARCH_BYTES; before = text.data[i++]) {
        char c = text.data[i];
        if (c >= 'A' && c <= 'Z' && before >= 'a' && before <= 'z') {
            *words++ = ' ';
        }
        *words++ = (char)(is_letter_or_digit(c) ? c | 0x20 : ' ');
    }
    memcpy(words, " ", 2);
}

bool has_phrase(struct slice text, const char *const phrases[], size_t count) {
    char words[2 * PHRASE_SEARCH_BYTES + 3];
    spell_out(text, words);
    for (size_t i = 0; i < count; i++) {
        if (strstr(words, phrases[i])) {
            return true;
        }
    }
    return false;
}
