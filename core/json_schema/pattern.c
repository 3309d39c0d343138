/* PCRE2, set to read patterns as JavaScript does with the flag u. */
#include "core/json_schema/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { LONGEST_PATTERN = 1024, MOST_HEAP_KIB = 1024 };
/* One step of a match may scan the whole subject, at several bytes for the price of one. */
enum { STEP_WORK = 4, SUBJECT_BYTES_PER_WORK = 16 };

struct compiled {
    struct entry entry;
    pcre2_code *code; /* NULL if it cannot be matched here */
    enum doubt doubt;
    bool is_broken;
    bool minds_spaces;
};

/* JavaScript has these, and PCRE2 does not. */
static bool is_beyond_pcre2(int error) {
    return error == PCRE2_ERROR_LOOKBEHIND_NOT_FIXED_LENGTH ||
           error == PCRE2_ERROR_UNKNOWN_UNICODE_PROPERTY ||
           error == PCRE2_ERROR_PATTERN_TOO_LARGE || error == PCRE2_ERROR_QUANTIFIER_TOO_BIG ||
           error == PCRE2_ERROR_UNICODE_DISALLOWED_CODE_POINT ||
           error == PCRE2_ERROR_CLASS_INVALID_RANGE || error < 0;
}

static bool contains(struct slice text, const char *part) {
    return memmem(text.data, text.size, part, strlen(part)) != NULL;
}

static void compile(struct checker *checker, struct compiled *compiled, struct slice text) {
    const uint32_t options = PCRE2_UTF | PCRE2_NEVER_UCP | PCRE2_NEVER_BACKSLASH_C |
                             PCRE2_DOLLAR_ENDONLY | PCRE2_ALLOW_EMPTY_CLASS |
                             PCRE2_MATCH_UNSET_BACKREF | PCRE2_AUTO_CALLOUT;
    /* PCRE2 accepts these, and means something else by them. */
    if (text.size > LONGEST_PATTERN || contains(text, "(*") || contains(text, "\\v") ||
        contains(text, "[:")) {
        compiled->doubt = DOUBT_UNKNOWN;
        return;
    }
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    int error = PCRE2_ERROR_HEAP_FAILED;
    if (context) {
        PCRE2_SIZE offset;
        pcre2_set_compile_extra_options(context, PCRE2_EXTRA_ALT_BSUX);
        pcre2_set_newline(context, PCRE2_NEWLINE_ANYCRLF);
        compiled->code =
            pcre2_compile((PCRE2_SPTR)text.data, text.size, options, &error, &offset, context);
        pcre2_compile_context_free(context);
    }
    compiled->doubt = error == PCRE2_ERROR_HEAP_FAILED ? DOUBT_NO_MEMORY : DOUBT_UNKNOWN;
    compiled->is_broken =
        !compiled->code && error != PCRE2_ERROR_HEAP_FAILED && !is_beyond_pcre2(error);
    compiled->minds_spaces = contains(text, "\\s") || contains(text, "\\S") || contains(text, ".");
    size_t size = 0;
    if (compiled->code && (pcre2_pattern_info(compiled->code, PCRE2_INFO_SIZE, &size) != 0 ||
                           !checker_spend(checker, size) || !checker_charge(checker, size))) {
        pcre2_code_free(compiled->code);
        compiled->code = NULL;
        compiled->doubt = DOUBT_LIMIT;
    }
}

static const struct compiled *compiled_of(struct checker *checker, struct jvalue pattern) {
    struct entry probe = table_probe(checker->hash_key, 0, BYTES_OF(pattern.start));
    struct compiled *compiled = table_find(&checker->patterns, &probe);
    struct slice text = compiled ? NO_SLICE : checker_text(checker, pattern);
    if (!text.data || !checker_charge(checker, table_record_bytes(&probe, sizeof *compiled))) {
        return compiled;
    }
    compiled = table_add(&checker->patterns, &probe, sizeof *compiled);
    if (compiled) {
        compile(checker, compiled, text);
    } else {
        checker_doubt(checker, DOUBT_NO_MEMORY);
    }
    return compiled;
}

/* JavaScript counts these as white space or line ends, and PCRE2 does not. */
static bool has_wide_space(struct slice text) {
    while (text.size) {
        struct utf8_char next = utf8_read(text);
        uint32_t code = next.code;
        if (code == 0xA0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200A) ||
            code == 0x2028 || code == 0x2029 || code == 0x202F || code == 0x205F ||
            code == 0x3000 || code == 0xFEFF) {
            return true;
        }
        text = slice_after(text, next.size);
    }
    return false;
}

/* PCRE2's own limit starts again at each position, and does not count what a repeat scans. */
static int pay_for_step(pcre2_callout_block *step, void *checker) {
    return checker_spend(checker, STEP_WORK + step->subject_length / SUBJECT_BYTES_PER_WORK)
               ? 0
               : PCRE2_ERROR_CALLOUT;
}

static int run(struct checker *checker, const pcre2_code *code, struct slice subject) {
    pcre2_match_context *context = pcre2_match_context_create(NULL);
    pcre2_match_data *data = pcre2_match_data_create(1, NULL);
    int result = PCRE2_ERROR_NOMEMORY;
    if (context && data) {
        pcre2_set_callout(context, pay_for_step, checker);
        pcre2_set_heap_limit(context, MOST_HEAP_KIB);
        result = pcre2_match(code, (PCRE2_SPTR)subject.data, subject.size, 0, 0, data, context);
    }
    pcre2_match_data_free(data);
    pcre2_match_context_free(context);
    return result;
}

enum verdict pattern_match(struct checker *checker, struct jvalue pattern, struct jvalue subject) {
    enum { SETUP_WORK = 128 };
    const struct compiled *compiled = compiled_of(checker, pattern);
    if (!compiled || !compiled->code) {
        return compiled ? checker_doubt(checker, compiled->doubt) : UNSURE;
    }
    struct slice text = checker_spend(checker, SETUP_WORK + 2 * (size_t)subject.size)
                            ? checker_text(checker, subject)
                            : NO_SLICE;
    if (!text.data) {
        return UNSURE;
    }
    if (compiled->minds_spaces && has_wide_space(text)) {
        return checker_doubt(checker, DOUBT_UNKNOWN);
    }
    int result = run(checker, compiled->code, text);
    return result >= 0 ? FITS
           : result == PCRE2_ERROR_NOMATCH
               ? MISFITS
               : checker_doubt(checker,
                               result == PCRE2_ERROR_NOMEMORY ? DOUBT_NO_MEMORY : DOUBT_LIMIT);
}

bool pattern_is_broken(struct checker *checker, struct jvalue pattern) {
    const struct compiled *compiled = compiled_of(checker, pattern);
    return compiled && compiled->is_broken;
}

static void release_pattern(struct entry *record) {
    pcre2_code_free(((struct compiled *)record)->code);
}

void patterns_free(struct checker *checker) {
    table_fini(&checker->patterns, release_pattern);
}

#define DATE "\\\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\\\d|3[01])"
#define TIME                                                                                       \
    "([01]\\\\d|2[0-3]):[0-5]\\\\d(:([0-5]\\\\d|60)([.]\\\\d+)?)?([Zz]|[+-]\\\\d\\\\d(:?"          \
    "\\\\d\\\\d)?)?"
#define HEX "[0-9a-fA-F]"

/* They are as loose as renderers and HTML's inputs are: a time needs no seconds or zone, and a URI
 * may be relative, or have letters outside ASCII. */
static const struct format formats[] = {
    {"date", "a date (YYYY-MM-DD)", "\"^" DATE "$\""},
    {"time", "a time (hh:mm:ss)", "\"^" TIME "$\""},
    {"date-time", "a date and time (YYYY-MM-DDThh:mm:ssZ)", "\"^" DATE "[Tt ]" TIME "$\""},
    {"uri", "a URI", "\"^\\\\s*\\\\S+\\\\s*$\""},
    {"email", "an email address", "\"^[^@ ]+@[^@ ]+$\""},
    {"uuid", "a UUID", "\"^(urn:uuid:)?" HEX "{8}(-" HEX "{4}){3}-" HEX "{12}$\""},
};

const struct format *format_named(struct slice name) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (slice_is(name, formats[i].name)) {
            return &formats[i];
        }
    }
    return NULL;
}

enum verdict format_match(struct checker *checker, struct jvalue name, struct jvalue subject) {
    const struct format *format = format_named(JVALUE_PREFIX(name));
    if (!format) {
        return checker_doubt(checker, DOUBT_UNKNOWN);
    }
    struct jvalue pattern = {format->pattern, (uint32_t)strlen(format->pattern), J_STRING, false};
    return pattern_match(checker, pattern, subject);
}
