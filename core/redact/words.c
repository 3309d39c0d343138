#include "core/redact/words.h"

#include "core/json/scan.h"
#include "core/redact/veil.h"

enum { MOST_LABEL_BYTES = 120 };

static void veil(struct redactor *r, enum trie_root root, struct slice text,
                 enum spelling spelling) {
    r->scratch.size = 0;
    if (units_read(&r->scratch, text, spelling)) {
        struct units units = units_in(&r->scratch);
        if (r->is_blotting) {
            veil_blot(units);
        } else {
            veil_text(&r->trie, root, units);
        }
        units_write(units.data, text, spelling, copy_of(r, text.data));
    }
}

/* For the rest of a string that has no closing quote, and may stop inside an escape. */
static void veil_open_string(struct redactor *r, struct slice text) {
    size_t whole = 0;
    while (whole < text.size) {
        struct slice rest = slice_after(text, whole);
        size_t size = slice_starts_with(rest, SLICE("\\u")) ? strlen("\\u0000")
                      : rest.data[0] == '\\'                ? strlen("\\n")
                                                            : 1;
        if (size > rest.size) {
            break;
        }
        whole += size;
    }
    veil(r, ROOT_OF_TEXTS, slice_up_to(text, whole), SPELT_AS_JSON);
    for (size_t i = whole + strlen("\\u"); i < text.size; i++) {
        *copy_of(r, text.data + i) = '0';
    }
}

/* Under CONCEDE_ORDER, a count gives way to its rank among those of as many digits. */
static bool rank_count(struct redactor *r, struct slice number) {
    struct slice fraction = number;
    struct slice digits = slice_split(&fraction, '.');
    while (slice_ends_with(fraction, SLICE("0"))) {
        fraction.size--;
    }
    size_t count = 0;
    size_t rank = 0;
    for (size_t i = 0; i < digits.size && count < COUNT_LIMIT; i++) {
        count =
            is_digit(digits.data[i]) ? 10 * count + (size_t)(digits.data[i] - '0') : COUNT_LIMIT;
        rank = rank ? 10 * rank : 1;
    }
    if (fraction.size || !count || count >= COUNT_LIMIT) {
        return false;
    }
    struct concessions *concessions = r->concessions;
    concessions->has_count[count] = concessions->is_possible[CONCEDE_ORDER] = true;
    if (!concessions->is_made[CONCEDE_ORDER]) {
        return false;
    }
    for (size_t smaller = rank; smaller < count; smaller++) {
        rank += concessions->has_count[smaller];
    }
    for (size_t i = digits.size; i > 0; i--, rank /= 10) {
        *copy_of(r, digits.data + i - 1) = (char)('0' + rank % 10);
    }
    return true;
}

/* Each of these returns where its token ends. */

static const char *take_string(struct redactor *r, const char *at, const char *end) {
    struct scanner scanner = scanner_of(slice_between(at, end), 0);
    struct jvalue string;
    const char *next = scan_string(&scanner, at, &string);
    if (!next) {
        veil_open_string(r, slice_between(at + 1, end));
        return end;
    }
    next = skip_blanks(next, end);
    if (next == end || *next != ':') {
        veil(r, ROOT_OF_TEXTS, jvalue_inside(string), SPELT_AS_JSON);
    }
    return next;
}

static const char *take_number(struct redactor *r, const char *at, const char *end) {
    const char *next = at;
    while (next < end && (is_digit(*next) || strchr(".eE+-", *next))) {
        next++;
    }
    if (r->is_blotting) {
        for (; at < next; at++) {
            *copy_of(r, at) = (char)(is_digit(*at) ? '1' : *at);
        }
    } else if (!rank_count(r, slice_between(at, next))) {
        veil_number(&r->trie, slice_between(at, next), copy_of(r, at));
    }
    return next;
}

/* `json` is JSON, or the start of it. Read flat, it may nest as deep as it likes. */
static void veil_tokens(struct redactor *r, struct slice json) {
    const char *end = json.data + json.size;
    for (const char *at = json.data; at < end;) {
        at = *at == '"'      ? take_string(r, at, end)
             : is_digit(*at) ? take_number(r, at, end)
                             : at + 1;
    }
}

void words_veil(struct redactor *r, struct jvalue value) {
    if (r->is_writing && jvalue_exists(value)) {
        veil_tokens(r, jvalue_source(value));
    }
}

static bool is_binary(struct slice text) {
    for (size_t i = 0; i < text.size; i++) {
        if ((unsigned char)text.data[i] < ' ' && !is_blank(text.data[i])) {
            return true;
        }
    }
    return false;
}

static void fill(struct redactor *r, struct slice text, char filler) {
    char *to = copy_of(r, text.data);
    for (size_t i = 0; r->is_writing && i < text.size; i++) {
        to[i] = (char)(text.data[i] == '\n' || text.data[i] == '\r' ? text.data[i] : filler);
    }
}

void words_veil_broken(struct redactor *r, struct slice text, size_t sound_bytes) {
    if (r->is_writing) {
        veil_tokens(r, slice_up_to(text, sound_bytes));
        veil(r, ROOT_OF_DEBRIS, slice_after(text, sound_bytes), SPELT_PLAINLY);
    }
}

void words_veil_broken_bytes(struct redactor *r, struct slice bytes, size_t sound_bytes) {
    struct slice debris = slice_after(bytes, sound_bytes);
    bool is_erased = is_binary(debris);
    r->is_blotting = true;
    words_veil_broken(r, is_erased ? slice_up_to(bytes, sound_bytes) : bytes, sound_bytes);
    r->is_blotting = false;
    if (is_erased) {
        fill(r, debris, '\0');
    }
}

void words_blot(struct redactor *r, struct slice text) {
    fill(r, text, 'x');
}

void words_restore(struct redactor *r, struct slice text) {
    if (r->is_writing && text.size) {
        memcpy(copy_of(r, text.data), text.data, text.size);
    }
}

bool is_label(struct jvalue value) {
    struct slice text = JVALUE_PREFIX(value);
    bool fits = text.data && text.size <= MOST_LABEL_BYTES;
    for (size_t i = 0; fits && i < text.size; i++) {
        fits = (signed char)text.data[i] > ' ';
    }
    return fits;
}
