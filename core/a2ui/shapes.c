#include "core/a2ui/shapes.h"

#include "core/json_schema/explain.h"

struct judging {
    const struct shape *shape;
    struct jvalue checked;
    bool has_reported;
};

static void report_misfit(void *context, const struct schema_misfit *misfit) {
    struct judging *judging = context;
    const struct shape *shape = judging->shape;
    struct a2ui *a2ui = shape->spot->list->a2ui;
    enum check check = shape->classify ? shape->classify(shape, misfit) : shape->check;
    if (check == CHECK_COUNT || (shape->first_only && judging->has_reported)) {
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
    judging->has_reported = true;
    if (!fault_is_new(shape->spot, check, slice_of(subject.text))) {
        return;
    }
    struct explanation explanation = schema_misfit_explain(&a2ui->schemas.checker, misfit);
    struct pointer inside = a2ui_locate(a2ui, judging->checked, value);
    judging->has_reported = explanation.size > 0;
    if (explanation.size) {
        fault(shape->spot, check, tail.text, slice_of(subject.text), "%s%s%s %s",
              inside.size ? show_name(slice_of(inside.text + 1)).text : "",
              inside.size ? " of " : "", shape->owner, explanation.text);
    }
}

bool shape_check_element(const struct shape *shape, struct element *schema, struct element *value) {
    struct judging judging = {shape, value->value, false};
    struct check_options options = {report_misfit, &judging, shape->is_closed};
    return !schema || schema_apply(&shape->spot->list->a2ui->schemas.checker, schema, value,
                                   options) != MISFITS;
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
