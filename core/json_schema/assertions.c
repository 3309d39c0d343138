#include "core/json_schema/assertions.h"

#include "core/json_schema/pattern.h"

#include <float.h>
#include <math.h>

/* Without it 0.07 would be no multiple of 0.01. */
#define MULTIPLE_TOLERANCE 1e-9
#define MOST_ROUNDING 0.01

static enum verdict verdict_of(bool fits) {
    return fits ? FITS : MISFITS;
}

bool kind_is_allowed(struct jvalue value, unsigned kinds) {
    if (value.kind != J_NUMBER || kinds & 1U << J_NUMBER || !(kinds & KIND_INTEGER)) {
        return kinds & 1U << value.kind;
    }
    double number = value.plain ? 0 : jvalue_number(value);
    return floor(number) == number;
}

enum verdict type_holds(struct checker *checker, struct jvalue value, unsigned kinds) {
    if (value.kind != J_NUMBER || value.plain || kinds & 1U << J_NUMBER ||
        !(kinds & KIND_INTEGER)) {
        return verdict_of(kind_is_allowed(value, kinds));
    }
    double number = jvalue_number(value);
    return is_readable(number) ? verdict_of(floor(number) == number)
                               : checker_doubt(checker, DOUBT_LIMIT);
}

static enum verdict is_constant(struct checker *checker, struct element *schema,
                                struct jvalue value) {
    struct jvalue constant = schema_get(schema, K_CONST)->value;
    if (constant.kind != value.kind) {
        return MISFITS;
    }
    if (value.kind == J_STRING && value.plain && constant.plain) {
        size_t compared = value.size == constant.size ? value.size : 0;
        return checker_spend(checker, compared)
                   ? verdict_of(slice_equal(jvalue_source(value), jvalue_source(constant)))
                   : UNSURE;
    }
    if (!schema->keywords->constant) {
        schema->keywords->constant = hash_of_value(checker, constant);
    }
    fingerprint hash = schema->keywords->constant ? hash_of_value(checker, value) : 0;
    return hash ? verdict_of(hash == schema->keywords->constant) : UNSURE;
}

static enum verdict is_listed(struct checker *checker, struct element *list, struct jvalue value) {
    fingerprint hash = element_open_as_set(checker, list) ? hash_of_value(checker, value) : 0;
    return hash ? verdict_of(element_find(list, hash)) : UNSURE;
}

static double count_characters(struct slice text) {
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) {
        count += ((unsigned char)text.data[i] & 0xC0) != 0x80;
    }
    return (double)count;
}

/* A number's value, a string's length, or how many children a container has. NaN at a limit. */
static double measure(struct checker *checker, struct element *value) {
    if (value->value.kind >= J_ARRAY) {
        return !element_open(checker, value)  ? NAN
               : value->value.kind == J_ARRAY ? (double)value->count
                                              : (double)value->distinct;
    }
    if (!checker_spend(checker, value->value.size)) {
        return NAN;
    }
    if (value->value.kind == J_NUMBER) {
        return jvalue_number(value->value);
    }
    struct slice text = checker_text(checker, value->value);
    return text.data ? count_characters(text) : NAN;
}

static enum verdict is_whole_quotient(struct checker *checker, double quotient) {
    double excess = fabs(round(quotient) - quotient);
    /* Both numbers and their quotient were rounded, which counts for more the larger it is. */
    double rounding = 2 * DBL_EPSILON * fabs(quotient);
    if (!(excess > MULTIPLE_TOLERANCE) || excess > rounding) {
        return verdict_of(!(excess > MULTIPLE_TOLERANCE));
    }
    return rounding < MOST_ROUNDING ? FITS : checker_doubt(checker, DOUBT_LIMIT);
}

static enum verdict is_within(struct checker *checker, enum keyword keyword, struct jvalue limit,
                              struct element *value) {
    double amount = measure(checker, value);
    double bound = checker_spend(checker, limit.size) ? jvalue_number(limit) : NAN;
    if (!is_readable(amount) || !is_readable(bound)) {
        return checker_doubt(checker, DOUBT_LIMIT);
    }
    switch (keyword) {
    case K_EXCLUSIVE_MINIMUM:
        return verdict_of(amount > bound);
    case K_EXCLUSIVE_MAXIMUM:
        return verdict_of(amount < bound);
    case K_MULTIPLE_OF:
        return is_whole_quotient(checker, amount / bound);
    case K_MINIMUM:
    case K_MIN_LENGTH:
    case K_MIN_ITEMS:
    case K_MIN_PROPERTIES:
        return verdict_of(amount >= bound);
    default:
        return verdict_of(amount <= bound);
    }
}

static enum verdict has_unique_items(struct checker *checker, struct element *array) {
    return element_open_as_set(checker, array) ? verdict_of(array->distinct == array->count)
                                               : UNSURE;
}

struct jvalue assertion_bound(const struct element *schema, enum keyword keyword) {
    struct jvalue bound = schema_get(schema, keyword)->value;
    if (bound.kind != J_BOOLEAN) {
        return bound;
    }
    const struct element *beside =
        schema_get(schema, keyword == K_EXCLUSIVE_MINIMUM ? K_MINIMUM : K_MAXIMUM);
    return beside && !jvalue_is_false(bound) ? beside->value : NO_JVALUE;
}

enum verdict assertion_holds(struct checker *checker, struct element *schema, enum keyword keyword,
                             struct element *value) {
    struct element *operand = schema_get(schema, keyword);
    switch (keyword) {
    case K_CONST:
        return is_constant(checker, schema, value->value);
    case K_ENUM:
        return is_listed(checker, operand, value->value);
    case K_PATTERN:
        return pattern_match(checker, operand->value, value->value);
    case K_FORMAT:
        return format_match(checker, operand->value, value->value);
    case K_UNIQUE_ITEMS:
        return jvalue_is_false(operand->value) ? FITS : has_unique_items(checker, value);
    default:
        return jvalue_exists(assertion_bound(schema, keyword))
                   ? is_within(checker, keyword, assertion_bound(schema, keyword), value)
                   : FITS;
    }
}
