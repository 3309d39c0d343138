/* If the usual stand-in would be judged otherwise, each character of the original in turn gives way
 * to the first of a fixed list that leaves the verdicts as they are. So a date becomes 1111-11-11,
 * and only what a catalog forces is left. */
#include "core/redact/fitting.h"

#include "core/json/scan.h"
#include "core/redact/demands.h"
#include "core/redact/words.h"

/* What follows keeps its usual stand-ins. */
enum { MOST_FITTED_BYTES = 96 };
/* A change may allow another before it, as from the month 09 to 01 and then 11. */
enum { ROUNDS = 2 };

struct fitting {
    struct demands *demands;
    fingerprint wanted;
    struct jvalue draft;
    char *text; /* of the draft */
    bool has_met_limit;
};

static bool fits(struct fitting *fitting) {
    fingerprint verdicts = demands_verdicts(fitting->demands, fitting->draft);
    fitting->has_met_limit |= !verdicts;
    return verdicts == fitting->wanted;
}

static const char *choices_in_string(char c) {
    return is_digit(c)            ? "1aA023456789"
           : c >= 'a' && c <= 'z' ? "1aAgbcdefhijklmnopqrstuvwxyz"
           : c >= 'A' && c <= 'Z' ? "1aAGBCDEFHIJKLMNOPQRSTUVWXYZ"
           : c > ' ' && c != '/'  ? "1aA"
                                  : "";
}

/* It stays JSON, and a fraction or a whole number. */
static const char *choices_in_number(struct slice number, size_t at) {
    size_t zeros = at;
    while (zeros < number.size && number.data[zeros] == '0') {
        zeros++;
    }
    bool is_first = at == (number.data[0] == '-');
    bool ends_fraction =
        memchr(number.data, '.', at) &&
        (zeros + (zeros == at) == number.size || !is_digit(number.data[zeros + (zeros == at)]));
    if (!is_digit(number.data[at]) || memchr(number.data, 'e', at) ||
        memchr(number.data, 'E', at) || ((is_first || ends_fraction) && zeros > at)) {
        return "";
    }
    return is_first || ends_fraction ? "123456789" : "1023456789";
}

static void replace_at(struct fitting *fitting, size_t at) {
    char *place = fitting->text + at;
    char former = *place;
    const char *choice = fitting->draft.kind == J_STRING
                             ? choices_in_string(former)
                             : choices_in_number(jvalue_source(fitting->draft), at);
    for (; *choice && *choice != former && !fitting->has_met_limit; choice++) {
        *place = *choice;
        if (fits(fitting)) {
            return;
        }
    }
    *place = former;
}

/* The first from `at` on that is ASCII and no part of an escape, or `end`. */
static size_t next_plain(struct jvalue value, size_t at, size_t end) {
    while (at < end && (value.start[at] == '\\' || value.start[at] & 0x80)) {
        at += value.start[at] != '\\'      ? 1
              : value.start[at + 1] == 'u' ? LONG_ESCAPE_BYTES
                                           : SHORT_ESCAPE_BYTES;
    }
    return at < end ? at : end;
}

/* The draft begins as the usual stand-in. Unless this succeeds, it has words in it. */
static bool fit(struct fitting *fitting, struct jvalue original) {
    size_t first = original.kind == J_STRING;
    size_t end = original.size - first;
    end = end < MOST_FITTED_BYTES ? end : MOST_FITTED_BYTES;
    for (size_t at = first; (at = next_plain(original, at, end)) < end; at++) {
        fitting->text[at] = original.start[at];
    }
    if (!fits(fitting)) {
        return false;
    }
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t at = first; (at = next_plain(original, at, end)) < end; at++) {
            replace_at(fitting, at);
        }
    }
    return !fitting->has_met_limit;
}

/* Each snapshot of an activity repeats its values. */
struct fitted {
    struct entry entry;
    char start[MOST_FITTED_BYTES];
};

static void refit(struct redactor *r, struct slice name, struct jvalue value) {
    char *copy = copy_of(r, value.start);
    size_t start_size = slice_up_to(jvalue_source(value), MOST_FITTED_BYTES).size;
    struct entry probe =
        table_probe(r->trie.hash_key, hash_bytes(r->trie.hash_key, 0, name), jvalue_source(value));
    struct fitted *known = table_find(&r->fitted, &probe);
    if (known) {
        memcpy(copy, known->start, start_size);
        return;
    }
    struct fitting fitting = {r->demands, demands_verdicts(r->demands, value), value, NULL, false};
    fitting.draft.start = copy;
    if (!fitting.wanted || fits(&fitting)) {
        return;
    }
    struct buffer draft = buffer_with_limit(SIZE_MAX);
    if (buffer_append(&draft, jvalue_source(fitting.draft))) {
        fitting.draft.start = fitting.text = draft.data;
        if (fit(&fitting, value)) {
            memcpy(copy, draft.data, start_size);
        }
        known = table_add(&r->fitted, &probe, sizeof *known);
        r->has_failed |= !known;
    }
    if (known) {
        memcpy(known->start, copy, start_size);
    }
    redactor_release(r, &draft);
}

void fitting_veil(struct redactor *r, struct slice name, struct jvalue value) {
    struct demands *demands = r->is_writing ? redactor_demands(r) : NULL;
    bool is_demanded = demands && demands_select(demands, name, value.size);
    if (is_demanded && demands_list(demands, value)) {
        return;
    }
    words_veil(r, value);
    if (is_demanded) {
        refit(r, name, value);
    }
}
