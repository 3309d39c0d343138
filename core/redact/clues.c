#include "core/redact/clues.h"

#include "core/redact/veil.h"
#include "core/redact/words.h"
#include "core/symptoms/address.h"
#include "core/symptoms/refusal_excuse.h"

#include <ctype.h>

bool clue_is_address(struct slice result) {
    return result.size <= MOST_ADDRESS_BYTES && is_only_addresses(result);
}

/* How many units at the start of the text are one of the forms' fixed words. */
static size_t count_fixed_units(struct units text) {
    static const char *const words[] = {"[object ", " at 0x"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        size_t same = 0;
        while (same < text.count && words[i][same] && text.data[same] == words[i][same]) {
            same++;
        }
        if (!words[i][same]) {
            return same;
        }
    }
    return 0;
}

/* An A will do for the name of a class and for a hexadecimal digit. */
void clue_blot_address(struct units text) {
    for (size_t i = 0; i < text.count;) {
        size_t fixed = count_fixed_units((struct units){text.data + i, text.count - i});
        uint16_t unit = text.data[i];
        if (!fixed && !is_irreplaceable(unit)) {
            text.data[i] = unit >= 0x80                 ? veil_filler(unit)
                           : strchr("<>[](),'@.", unit) ? unit
                                                        : 'A';
        }
        i += fixed ? fixed : 1;
    }
}

/* The first part of the text that is enough for `tells`, which holds for all of it. */
static struct slice find_phrase(struct slice text, bool (*tells)(struct slice)) {
    struct slice phrase = {text.data, 1};
    while (!tells(phrase)) {
        phrase.size++;
    }
    size_t size = 1;
    while (!tells(slice_after(phrase, phrase.size - size))) {
        size++;
    }
    return slice_after(phrase, phrase.size - size);
}

/* Letters that belong to an escape, as in \n, were not veiled and must stay. */
static void set_apart(struct redactor *r, struct slice error, const char *neighbour) {
    char *to = copy_of(r, neighbour);
    bool is_veiled = isalnum((unsigned char)*to) && *to != *neighbour;
    size_t before = (size_t)(neighbour - error.data);
    size_t reach = before < strlen("\\u000") ? before : strlen("\\u000");
    const char *slash = slice_find_last((struct slice){neighbour - reach, reach}, '\\');
    bool is_in_escape = slash && (slash + 1 == neighbour || slash[1] == 'u');
    if (is_veiled && !is_in_escape) {
        *to = ' ';
    }
}

void clue_restore_phrase(struct redactor *r, struct slice error) {
    static bool (*const tests[])(struct slice) = {error_has_excuse, error_blames_request};
    error = slice_up_to(error, PHRASE_SEARCH_BYTES);
    for (size_t i = 0; r->is_writing && i < COUNT_OF(tests); i++) {
        bool has_phrase = tests[i](error);
        r->concessions->is_possible[CONCEDE_PHRASE] |= has_phrase;
        if (!has_phrase || !r->concessions->is_made[CONCEDE_PHRASE]) {
            continue;
        }
        struct slice phrase = find_phrase(error, tests[i]);
        words_restore(r, phrase);
        if (phrase.data > error.data) {
            set_apart(r, error, phrase.data - 1);
        }
        if (phrase.data + phrase.size < error.data + error.size) {
            set_apart(r, error, phrase.data + phrase.size);
        }
        return;
    }
}
