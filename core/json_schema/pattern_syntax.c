#include "core/json_schema/pattern_syntax.h"

#include "core/base/utf8.h"
#include "core/base/vector.h"

#include <stdio.h>

/* PCRE2 compiles nested groups by recursion, on our stack. */
enum { MOST_NESTED_GROUPS = 24, LAST_CHAR = 0x10FFFF };

/* What an escape gives in place of a character if it stands for a set, which it has written. */
#define A_SET UINT32_MAX

/* What a quantifier would follow. */
enum item { ITEM_NONE, ITEM_SINGLE, ITEM_GROUP, ITEM_UNREPEATABLE };

struct reader {
    struct slice rest;
    struct buffer *out;
    struct translation result;
    enum item last;
    size_t depth;
    bool is_lookaround[MOST_NESTED_GROUPS];
    bool has_backreference;
    bool has_lookbehind;
    bool repeats_group;
};

static void stop(struct reader *reader, enum syntax syntax) {
    reader->result.syntax = reader->result.syntax ? reader->result.syntax : syntax;
    reader->rest.size = 0;
}

static void put(struct reader *reader, const char *text) {
    buffer_append(reader->out, slice_of(text));
}

static void put_char(struct reader *reader, uint32_t code) {
    char text[16];
    snprintf(text, sizeof text, "\\x{%x}", code);
    put(reader, text);
}

static void put_since(struct reader *reader, const char *start) {
    buffer_append(reader->out, slice_between(start, reader->rest.data));
}

static bool take(struct reader *reader, const char *text) {
    bool is_next = slice_starts_with(reader->rest, slice_of(text));
    reader->rest = slice_after(reader->rest, is_next ? strlen(text) : 0);
    return is_next;
}

static char peek(const struct reader *reader) {
    return (char)(reader->rest.size ? reader->rest.data[0] : '\0');
}

static uint32_t take_char(struct reader *reader) {
    if (!reader->rest.size) {
        stop(reader, SYNTAX_BROKEN);
        return 0;
    }
    struct utf8_char next = utf8_read(reader->rest);
    reader->rest = slice_after(reader->rest, next.size);
    if (!next.valid) {
        stop(reader, SYNTAX_FOREIGN);
    }
    return next.code;
}

static bool is_letter(char c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static bool is_word_char(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

/* With `width` 0, any number of digits. */
static uint32_t take_number(struct reader *reader, uint32_t base, size_t width) {
    uint32_t number = 0;
    size_t count = 0;
    for (; (!width || count < width) && number <= LAST_CHAR; count++) {
        uint32_t digit = (uint32_t)hex_value(peek(reader));
        if (digit >= base) {
            break;
        }
        number = number * base + digit;
        take_char(reader);
    }
    if (!count || count < width || number > LAST_CHAR) {
        stop(reader, SYNTAX_FOREIGN);
    }
    return number;
}

static void expect(struct reader *reader, const char *text) {
    if (!take(reader, text)) {
        stop(reader, SYNTAX_FOREIGN);
    }
}

/* Copies a name, and the bracket that ends it. Returns the name. */
static struct slice copy_name(struct reader *reader, const char *bracket) {
    const char *start = reader->rest.data;
    while (is_word_char(peek(reader))) {
        take_char(reader);
    }
    struct slice name = slice_between(start, reader->rest.data);
    expect(reader, bracket);
    put_since(reader, start);
    return name;
}

/* ---- Characters and sets -------------------------------------------------------------------- */

/* As the inside of a class. PCRE2's \s is narrower, and it mishandles \D and \W beside \p. */
static const char *set_named(char letter) {
    switch (letter) {
    case 'd':
        return "0-9";
    case 'D':
        return "\\x{0}-/:-\\x{10ffff}";
    case 'w':
        return "0-9A-Z_a-z";
    case 'W':
        return "\\x{0}-/:-@\\[-\\^`{-\\x{10ffff}";
    case 's':
        return "\\t-\\r \u00a0\u1680\u2000-\u200a\\x{2028}\\x{2029}\u202f\u205f\u3000\ufeff";
    case 'S':
        return "\\x{0}-\\x{8}\\x{e}-\\x{1f}!-\\x{9f}\u00a1-\u167f\u1681-\u1fff\u200b-\u2027"
               "\\x{202a}-\\x{202e}\u2030-\u205e\u2060-\u2fff\u3001-\ufefe\uff00-\\x{10ffff}";
    default:
        return NULL;
    }
}

/* Only categories, scripts and these. Others change much between versions of Unicode. */
static void copy_property(struct reader *reader, const char *opening) {
    static const char *const steady[] = {"ID_Start",     "ID_Continue", "XID_Start",
                                         "XID_Continue", "White_Space", "ASCII"};
    bool is_script = take(reader, "Script=") || take(reader, "sc=");
    put(reader, opening);
    put(reader, is_script ? "sc=" : "");
    struct slice name = copy_name(reader, "}");
    if (name.size > 2 && !is_script &&
        slice_find(name, steady, COUNT_OF(steady)) == COUNT_OF(steady)) {
        stop(reader, SYNTAX_FOREIGN);
    }
    reader->result.has_properties = true;
}

/* After \u. PCRE2 refuses a surrogate that is left alone. */
static uint32_t take_code_point(struct reader *reader) {
    if (take(reader, "{")) {
        uint32_t code = take_number(reader, 16, 0);
        expect(reader, "}");
        return code;
    }
    uint32_t code = take_number(reader, 16, 4);
    if (code >> 10 != 0xD800 >> 10) {
        return code;
    }
    expect(reader, "\\u");
    uint32_t low = take_number(reader, 16, 4);
    if (low >> 10 != 0xDC00 >> 10) {
        stop(reader, SYNTAX_FOREIGN);
    }
    return 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
}

/* After a backslash. Any dialect takes escaped punctuation literally, if it takes it at all. */
static uint32_t take_escape(struct reader *reader) {
    static const char letters[] = "btnvfr"; /* U+0008 to U+000D */
    char letter = peek(reader);
    uint32_t code = take_char(reader);
    if (set_named(letter)) {
        put(reader, set_named(letter));
        return A_SET;
    }
    if ((letter == 'p' || letter == 'P') && take(reader, "{")) {
        copy_property(reader, letter == 'p' ? "\\p{" : "\\P{");
        return A_SET;
    }
    if (letter == 'u' || letter == 'x') {
        return letter == 'u' ? take_code_point(reader) : take_number(reader, 16, 2);
    }
    if (letter == 'c' && is_letter(peek(reader))) {
        return take_char(reader) % 32;
    }
    if (letter == '0' && !is_digit(peek(reader))) {
        return 0;
    }
    if (letter && strchr(letters, letter)) {
        return '\b' + (uint32_t)(strchr(letters, letter) - letters);
    }
    if (is_letter(letter) || is_digit(letter)) {
        stop(reader, SYNTAX_FOREIGN);
    }
    return code;
}

static uint32_t copy_char_or_set(struct reader *reader) {
    uint32_t code = take(reader, "\\") ? take_escape(reader) : take_char(reader);
    if (code != A_SET) {
        put_char(reader, code);
    }
    return code;
}

static void copy_range(struct reader *reader) {
    /* POSIX's [:alpha:] is a list of letters to JavaScript, which its author did not mean. */
    if (slice_starts_with(reader->rest, SLICE("[:"))) {
        stop(reader, SYNTAX_FOREIGN);
    }
    uint32_t first = copy_char_or_set(reader);
    if (slice_starts_with(reader->rest, SLICE("-]")) || !take(reader, "-")) {
        return;
    }
    put(reader, "-");
    uint32_t last = copy_char_or_set(reader);
    if (first == A_SET || last == A_SET) {
        stop(reader, SYNTAX_FOREIGN);
    } else if (first > last) {
        stop(reader, SYNTAX_BROKEN);
    }
}

static void copy_class(struct reader *reader) {
    bool is_negated = take(reader, "^");
    if (take(reader, "]")) {
        put(reader, is_negated ? "[\\x{0}-\\x{10ffff}]" : "[^\\x{0}-\\x{10ffff}]");
        return;
    }
    put(reader, is_negated ? "[^" : "[");
    while (!reader->result.syntax && !take(reader, "]")) {
        copy_range(reader);
    }
    put(reader, "]");
}

static void copy_single(struct reader *reader) {
    size_t start = reader->out->size;
    if (take(reader, "[")) {
        copy_class(reader);
    } else if (take(reader, ".")) {
        put(reader, "[^\\n\\r\\x{2028}\\x{2029}]");
    } else {
        put(reader, "[");
        copy_char_or_set(reader);
        put(reader, "]");
    }
    if (reader->out->size - start > reader->result.widest_class) {
        reader->result.widest_class = reader->out->size - start;
    }
}

/* ---- Structure ------------------------------------------------------------------------------ */

static void open_group(struct reader *reader) {
    const char *start = reader->rest.data - 1;
    bool looks_behind = take(reader, "?<=") || take(reader, "?<!");
    bool looks_around = looks_behind || take(reader, "?=") || take(reader, "?!");
    bool is_named = !looks_around && take(reader, "?<");
    bool is_known = looks_around || is_named || take(reader, "?:") || peek(reader) != '?';
    if (!is_known || reader->depth == MOST_NESTED_GROUPS) {
        stop(reader, SYNTAX_FOREIGN);
        return;
    }
    put_since(reader, start);
    if (is_named) {
        copy_name(reader, ">");
    }
    reader->has_lookbehind |= looks_behind;
    reader->is_lookaround[reader->depth++] = looks_around;
}

static enum item close_group(struct reader *reader) {
    if (!reader->depth) {
        stop(reader, SYNTAX_BROKEN);
        return ITEM_NONE;
    }
    put(reader, ")");
    return reader->is_lookaround[--reader->depth] ? ITEM_UNREPEATABLE : ITEM_GROUP;
}

/* After an opening brace. */
static void take_counts(struct reader *reader) {
    uint32_t least = take_number(reader, 10, 0);
    uint32_t most = take(reader, ",") && peek(reader) != '}' ? take_number(reader, 10, 0) : least;
    expect(reader, "}");
    /* PCRE2 lets the anchor in (^a|^b){0} hold for what follows the group. */
    if (most < least || (!most && reader->last == ITEM_GROUP && reader->rest.data[-2] != ',')) {
        stop(reader, most < least ? SYNTAX_BROKEN : SYNTAX_FOREIGN);
    }
    if (least > reader->result.longest_attempt) {
        reader->result.longest_attempt = least;
    }
}

static void copy_quantifier(struct reader *reader) {
    const char *start = reader->rest.data;
    if (take_char(reader) == '{') {
        take_counts(reader);
    }
    take(reader, "?");
    put_since(reader, start);
    if (reader->last == ITEM_NONE || reader->last == ITEM_UNREPEATABLE) {
        stop(reader, reader->last == ITEM_NONE ? SYNTAX_BROKEN : SYNTAX_FOREIGN);
    }
    reader->repeats_group |= reader->last == ITEM_GROUP;
}

static bool copy_backreference(struct reader *reader) {
    struct slice rest = reader->rest;
    if (take(reader, "\\k<")) {
        put(reader, "\\k<");
        copy_name(reader, ">");
    } else if (rest.size > 1 && rest.data[1] != '0' && is_digit(rest.data[1]) &&
               take(reader, "\\")) {
        take_number(reader, 10, 0);
        put(reader, "\\g{");
        put_since(reader, rest.data + 1);
        put(reader, "}");
    } else {
        return false;
    }
    reader->has_backreference = true;
    return true;
}

static enum item copy_item(struct reader *reader) {
    const char *start = reader->rest.data;
    if (take(reader, "^") || take(reader, "$") || take(reader, "\\b") || take(reader, "\\B")) {
        put_since(reader, start);
        return ITEM_UNREPEATABLE;
    }
    if (take(reader, "|")) {
        put(reader, "|");
        return ITEM_NONE;
    }
    if (take(reader, "(")) {
        open_group(reader);
        return ITEM_NONE;
    }
    if (take(reader, ")")) {
        return close_group(reader);
    }
    if (*start && strchr("*+?{", *start)) {
        copy_quantifier(reader);
        return ITEM_UNREPEATABLE;
    }
    if (!copy_backreference(reader)) {
        copy_single(reader);
    }
    return ITEM_SINGLE;
}

struct translation pattern_translate(struct slice pattern, struct buffer *out) {
    struct reader reader = {.rest = pattern, .out = out};
    while (reader.rest.size) {
        reader.last = copy_item(&reader);
    }
    if (reader.depth) {
        stop(&reader, SYNTAX_BROKEN);
    }
    /* JavaScript forgets a group's captures each time round, and looks behind from the right. */
    if (reader.has_backreference && (reader.repeats_group || reader.has_lookbehind)) {
        stop(&reader, SYNTAX_FOREIGN);
    }
    size_t *longest = &reader.result.longest_attempt;
    if (reader.has_backreference || reader.has_lookbehind) {
        *longest = reader.has_backreference || *longest > 1 ? SIZE_MAX : pattern.size;
    }
    return reader.result;
}
