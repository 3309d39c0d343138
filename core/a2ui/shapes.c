#include "core/a2ui/shapes.h"

#include "core/base/vector.h"
#include "core/json_schema/explain.h"

struct judging {
    const struct shape *shape;
    struct jvalue checked;
    bool has_misfit;
    const char *last_object; /* whose members were found wrong last */
    size_t pattern_count;
    fingerprint patterns[MOST_MISFITS];
};

/* The same fault in every item of a list is one cause. */
static bool repeats_an_item(struct judging *judging, const struct pointer *place) {
    struct pointer pattern = {0};
    for (struct slice rest = slice_of(place->text); rest.data;) {
        struct slice step = slice_split(&rest, '/');
        bool is_index = skip_digits(step.data, step.data + step.size) == step.data + step.size;
        pointer_push_key(&pattern, is_index ? SLICE("") : step);
    }
    fingerprint hash = fingerprint_text(context_of(judging->shape->spot), slice_of(pattern.text));
    for (size_t i = 0; i < judging->pattern_count; i++) {
        if (judging->patterns[i] == hash) {
            return true;
        }
    }
    if (judging->pattern_count < MOST_MISFITS) {
        judging->patterns[judging->pattern_count++] = hash;
    }
    return false;
}

/* So is an inner object of another form, however many members that makes wrong. */
static bool repeats_an_object(struct judging *judging, const struct schema_misfit *misfit) {
    if (!jvalue_exists(misfit->name) || misfit->value->depth == 0) {
        return false;
    }
    bool is_repeat = judging->last_object == misfit->value->value.start;
    judging->last_object = misfit->value->value.start;
    return is_repeat;
}

static void report_misfit(void *context, const struct schema_misfit *misfit) {
    struct judging *judging = context;
    const struct shape *shape = judging->shape;
    struct a2ui *a2ui = shape->spot->list->a2ui;
    enum check check = shape->classify ? shape->classify(shape, misfit) : shape->check;
    if (check == CHECK_COUNT || (shape->first_only && judging->has_misfit) ||
        repeats_an_object(judging, misfit)) {
        return;
    }
    struct jvalue value = misfit->value->value;
    struct jvalue place = misfit->member                 ? misfit->member->value
                          : lies_in(value, shape->whole) ? value
                                                         : shape->stand_in;
    struct pointer tail = pointer_format("%s", shape->prefix ? shape->prefix : "");
    pointer_append(&tail, slice_of(a2ui_locate(a2ui, shape->whole, place).text));
    struct pointer subject = tail;
    if (misfit->keyword == K_REQUIRED) {
        pointer_push_key(&subject, JVALUE_PREFIX(misfit->name));
    }
    judging->has_misfit = true;
    if (repeats_an_item(judging, &subject) ||
        !fault_is_new(shape->spot, check, slice_of(subject.text))) {
        return;
    }
    struct explanation explanation = schema_misfit_explain(&a2ui->schemas.checker, misfit);
    struct pointer inside = a2ui_locate(a2ui, judging->checked, value);

    if (explanation.size) {
        fault(shape->spot, check, tail.text, slice_of(subject.text), "%s%s%s %s",
              inside.size ? show_name(slice_of(inside.text + 1)).text : "",
              inside.size ? " of " : "", shape->owner, explanation.text);
    }
}

bool shape_check_element(const struct shape *shape, struct element *schema, struct element *value) {
    struct judging judging = {.shape = shape, .checked = value->value};
    struct check_options options = {report_misfit, &judging, shape->is_closed};
    if (schema) {
        schema_apply(&shape->spot->list->a2ui->schemas.checker, schema, value, options);
    }
    return !judging.has_misfit;
}

bool shape_check(const struct shape *shape, struct element *schema, struct jvalue value) {
    struct element element = element_of(value);
    bool fits = shape_check_element(shape, schema, &element);
    element_close(&shape->spot->list->a2ui->schemas.checker, &element);
    return fits;
}

struct element *shape_exempt(struct checker *checker, struct element *object, const char *name) {
    struct element *member = element_member(checker, object, slice_of(name));
    if (member) {
        member->is_exempt = true;
    }
    return member;
}
