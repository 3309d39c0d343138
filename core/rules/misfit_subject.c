#include "core/rules/misfit_subject.h"

struct listed_call {
    struct entry entry;
    fingerprint tool;
};

static fingerprint tool_named_in(struct context *ctx, struct jvalue call) {
    return subject_keep_tool(ctx, text_of(ctx, jvalue_get(jvalue_get(call, "function"), "name")));
}

static void list_call(struct misfit_subjects *subjects, struct jvalue source) {
    struct context *ctx = subjects->ids->ctx;
    struct entry probe = {.hash = fingerprint_of(ctx, jvalue_get(source, "id"))};
    if (subjects->tools.count < limit_of(ctx, AGUI_LIMIT_IDS) &&
        !table_find(&subjects->tools, &probe)) {
        struct listed_call *call = table_add(&subjects->tools, &probe, sizeof *call);
        if (call) {
            call->tool = tool_named_in(ctx, source);
        }
    }
}

static fingerprint tool_answered(struct misfit_subjects *subjects, struct jvalue id) {
    for (struct jwalk message = jwalk_items(subjects->messages);
         !subjects->has_tools && jwalk_next(&message);) {
        for (struct jwalk call = jwalk_items(jvalue_get(message.value, "toolCalls"));
             jwalk_next(&call);) {
            list_call(subjects, call.value);
        }
    }
    subjects->has_tools = true;
    struct entry probe = {.hash = fingerprint_of(subjects->ids->ctx, id)};
    const struct listed_call *call = table_find(&subjects->tools, &probe);
    return call ? call->tool : tool_of_call(subjects->ids, id);
}

fingerprint misfit_subject(struct misfit_subjects *subjects, const struct misfit *misfit) {
    fingerprint subject = 0;
    for (size_t level = 0; !subject && level < MISFIT_LEVELS; level++) {
        struct jvalue item = misfit->list_items[level];
        if (item.start != subjects->items[level]) {
            struct jvalue id = jvalue_if(jvalue_get(item, "toolCallId"), J_STRING);
            subjects->items[level] = item.start;
            subjects->subjects[level] = jvalue_exists(id) ? tool_answered(subjects, id)
                                                          : tool_named_in(subjects->ids->ctx, item);
        }
        subject = subjects->subjects[level];
    }
    return subject;
}

void misfit_subjects_fini(struct misfit_subjects *subjects) {
    table_fini(&subjects->tools, NULL);
}
