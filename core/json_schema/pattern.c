/* Compiles patterns with PCRE2, and makes them pay for their work. */
#include "core/json_schema/pattern.h"

#include "core/json_schema/pattern_syntax.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { LONGEST_PATTERN = 1024, MOST_HEAP_KIB = 1024 };
enum { SETUP_WORK = 128, COMPILE_WORK_PER_BYTE = 16, STEP_WORK = 4 };
/* A class is searched range by range, and a step may copy a frame, which holds every capture. */
enum { CLASS_BYTES_PER_WORK = 32, FRAME_BYTES_PER_WORK = 32 };

struct compiled {
    struct entry entry;
    pcre2_code *code; /* NULL if it cannot be matched here */
    struct translation translation;
    size_t step_work;
    bool is_settled; /* no limit was met, so another try would end the same */
};

/* The optimisations do work that no callout sees, and some have changed what matches. */
static int compile_translated(struct compiled *compiled, struct slice text) {
    const uint32_t options = PCRE2_UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_MATCH_UNSET_BACKREF |
                             PCRE2_AUTO_CALLOUT | PCRE2_NO_AUTO_POSSESS | PCRE2_NO_START_OPTIMIZE;
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    int error = PCRE2_ERROR_HEAP_FAILED;
    if (context) {
        PCRE2_SIZE offset;
        /* Where CRLF is a newline, no match starts between the two. */
        pcre2_set_newline(context, PCRE2_NEWLINE_LF);
        compiled->code =
            pcre2_compile((PCRE2_SPTR)text.data, text.size, options, &error, &offset, context);
        pcre2_compile_context_free(context);
    }
    return error;
}

static bool pay_for_code(struct checker *checker, struct compiled *compiled) {
    size_t size = 0;
    size_t frame_size = 0;
    pcre2_pattern_info(compiled->code, PCRE2_INFO_SIZE, &size);
    pcre2_pattern_info(compiled->code, PCRE2_INFO_FRAMESIZE, &frame_size);
    compiled->step_work = STEP_WORK + frame_size / FRAME_BYTES_PER_WORK;
    if (checker_spend(checker, size) && checker_charge(checker, size)) {
        return true;
    }
    pcre2_code_free(compiled->code);
    compiled->code = NULL;
    return false;
}

/* False if a limit is met. */
static bool compile(struct checker *checker, struct compiled *compiled, struct jvalue pattern) {
    struct slice text =
        checker_spend(checker, pattern.size) ? checker_text(checker, pattern) : NO_SLICE;
    if (!text.data || text.size > LONGEST_PATTERN) {
        return text.data != NULL;
    }
    struct buffer translated = buffer_on_account(checker->account, SIZE_MAX);
    compiled->translation = pattern_translate(text, &translated);
    bool is_paid = checker_spend(checker, SETUP_WORK + COMPILE_WORK_PER_BYTE * translated.size);
    bool has_memory = translated.status == BUFFER_OK;
    if (is_paid && has_memory && compiled->translation.syntax == SYNTAX_EXACT) {
        has_memory =
            compile_translated(compiled, buffer_slice(&translated)) != PCRE2_ERROR_HEAP_FAILED;
    }
    buffer_fini(&translated);
    if (!has_memory) {
        checker_doubt(checker, DOUBT_NO_MEMORY);
    }
    return is_paid && has_memory && (!compiled->code || pay_for_code(checker, compiled));
}

/* NULL if a limit is met. */
static const struct compiled *compiled_of(struct checker *checker, struct jvalue pattern) {
    struct entry probe = table_probe(checker->hash_key, 0, BYTES_OF(pattern.start));
    struct compiled *compiled = table_find(&checker->patterns, &probe);
    size_t record_bytes = table_record_bytes(&probe, sizeof *compiled);
    if (!compiled && checker_charge(checker, record_bytes)) {
        compiled = table_add(&checker->patterns, &probe, sizeof *compiled);
        if (!compiled) {
            checker_refund(checker, record_bytes);
            checker_doubt(checker, DOUBT_NO_MEMORY);
        }
    }
    if (compiled && !compiled->is_settled) {
        compiled->is_settled = compile(checker, compiled, pattern);
    }
    return compiled && compiled->is_settled ? compiled : NULL;
}

struct meter {
    struct checker *checker;
    uint64_t step_work;
    uint64_t byte_work;
    size_t position;
};

/* PCRE2's own limit starts again at each position, and does not count what a repeat scans. */
static int pay_for_step(pcre2_callout_block *step, void *context) {
    struct meter *meter = context;
    size_t position = step->current_position;
    size_t scanned = position > meter->position ? position - meter->position : 0;
    meter->position = position;
    return checker_spend(meter->checker, meter->step_work + scanned * meter->byte_work)
               ? 0
               : PCRE2_ERROR_CALLOUT;
}

static int run(struct checker *checker, const struct compiled *compiled, struct slice subject) {
    uint64_t byte_work = 1 + compiled->translation.widest_class / CLASS_BYTES_PER_WORK;
    size_t attempt = slice_up_to(subject, compiled->translation.longest_attempt).size;
    struct meter meter = {checker, compiled->step_work + attempt * byte_work, byte_work, 0};
    /* A scan is billed after it is done, so the first is paid for beforehand. */
    if (!checker_spend(checker, subject.size * byte_work)) {
        return PCRE2_ERROR_CALLOUT;
    }
    pcre2_match_context *context = pcre2_match_context_create(NULL);
    pcre2_match_data *data = pcre2_match_data_create(1, NULL);
    int result = PCRE2_ERROR_NOMEMORY;
    if (context && data) {
        pcre2_set_callout(context, pay_for_step, &meter);
        pcre2_set_heap_limit(context, MOST_HEAP_KIB);
        result = pcre2_match(compiled->code, (PCRE2_SPTR)subject.data, subject.size, 0, 0, data,
                             context);
    }
    pcre2_match_data_free(data);
    pcre2_match_context_free(context);
    return result;
}

static enum verdict match(struct checker *checker, const struct compiled *compiled,
                          struct jvalue subject) {
    if (!compiled || !compiled->code) {
        return compiled ? checker_doubt(checker, DOUBT_UNKNOWN) : UNSURE;
    }
    struct slice text = checker_spend(checker, SETUP_WORK + (size_t)subject.size)
                            ? checker_text(checker, subject)
                            : NO_SLICE;
    if (!text.data) {
        return UNSURE;
    }
    int result = run(checker, compiled, text);
    if (result >= 0 || result == PCRE2_ERROR_NOMATCH) {
        return result >= 0 ? FITS : MISFITS;
    }
    bool has_lone_surrogate = result == PCRE2_ERROR_UTF8_ERR14;
    return checker_doubt(checker, result == PCRE2_ERROR_NOMEMORY ? DOUBT_NO_MEMORY
                                  : has_lone_surrogate           ? DOUBT_UNKNOWN
                                                                 : DOUBT_LIMIT);
}

static enum verdict match_own(struct checker *checker, const char *json, struct jvalue subject) {
    struct jvalue pattern = {json, (uint32_t)strlen(json), J_STRING, false};
    return match(checker, compiled_of(checker, pattern), subject);
}

/* A browser may know a later Unicode than PCRE2 does. So a text must have no character that is
 * unassigned here, and none of the six whose properties changed between Unicode 14 and 17. */
static const char steady_text[] = "\"^[^\\\\p{Cn}\u0295\u200c\u200d\u30fb\uff65\U0001171e]*$\"";

enum verdict pattern_match(struct checker *checker, struct jvalue pattern, struct jvalue subject) {
    const struct compiled *compiled = compiled_of(checker, pattern);
    if (compiled && compiled->translation.has_properties) {
        enum verdict is_known = match_own(checker, steady_text, subject);
        if (is_known != FITS) {
            return is_known == MISFITS ? checker_doubt(checker, DOUBT_UNKNOWN) : UNSURE;
        }
    }
    return match(checker, compiled, subject);
}

bool pattern_is_broken(struct checker *checker, struct jvalue pattern) {
    const struct compiled *compiled = compiled_of(checker, pattern);
    return compiled && compiled->translation.syntax == SYNTAX_BROKEN;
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
#define BLANK "\\t-\\r "
#define HEX "[0-9a-fA-F]"

/* They are as loose as renderers and HTML's inputs are: a time needs no seconds or zone, and a URI
 * may be relative, or have letters outside ASCII. */
static const struct format formats[] = {
    {"date", "a date (YYYY-MM-DD)", "\"^" DATE "$\"", true},
    {"time", "a time (hh:mm:ss)", "\"^" TIME "$\"", true},
    {"date-time", "a date and time (YYYY-MM-DDThh:mm:ssZ)", "\"^" DATE "[Tt ]" TIME "$\"", true},
    {"uri", "a URI", "\"^[" BLANK "]*[^" BLANK "]+[" BLANK "]*$\"", true},
    {"email", "an email address", "\"^([^@ ]+|\\\".*\\\")@[^@ ]+$\"", true},
    {"uuid", "a UUID", "\"^(urn:uuid:)?" HEX "{8}(-" HEX "{4}){3}-" HEX "{12}$\"", false},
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
    return format ? match_own(checker, format->pattern, subject)
                  : checker_doubt(checker, DOUBT_UNKNOWN);
}
