#include "core/rules/patches.h"

/* NULL if the step is well formed. Sets `*member` only for a flaw that lies in one. */
static const char *flaw_of(const struct patch_step *step, const char **member) {
    bool needs_from = step->op == PATCH_MOVE || step->op == PATCH_COPY;
    if (step->name.kind != J_STRING) {
        *member = "/op";
        return "has no string 'op'";
    }
    if (step->op == PATCH_UNKNOWN_OP) {
        return NULL;
    }
    if (!jvalue_is_pointer(step->path)) {
        *member = "/path";
        return "has no JSON Pointer, such as /items/0, as its 'path'";
    }
    if (needs_from && !jvalue_is_pointer(step->from)) {
        return "has no JSON Pointer as its 'from'";
    }
    bool needs_value = !needs_from && step->op != PATCH_REMOVE;
    return needs_value && !jvalue_exists(step->value) ? "has no 'value'" : NULL;
}

struct patch_flaws patch_find_flaws(const struct patch *patch) {
    struct patch_flaws flaws = {.member = ""};
    for (struct patch_walk walk = patch_steps(patch); !flaws.cause && patch_next(&walk);) {
        struct patch_step step = walk.step;
        flaws.cause = step.is_object ? flaw_of(&step, &flaws.member) : "is not an object";
        flaws.index = walk.index;
        if (!flaws.cause && step.op == PATCH_UNKNOWN_OP && !jvalue_exists(flaws.unknown_op)) {
            flaws.unknown_op = step.name;
            flaws.unknown_index = walk.index;
        }
    }
    return flaws;
}

enum tree_status judge_patch(struct context *ctx, struct document *document,
                             const struct event *event, const struct patch *patch,
                             struct site site) {
    bool is_state = event->type == EVENT_STATE_DELTA;
    enum field field = is_state ? FIELD_DELTA : FIELD_PATCH;
    enum check check = is_state ? CHECK_DELTA_DOES_NOT_APPLY : CHECK_ACTIVITY_PATCH_DOES_NOT_APPLY;
    struct patch_result result = patch_apply_read(document, patch);
    skip_rule_for_tree(ctx, result.status, catalog_checks[check].rule->index);
    if (!result.cause) {
        return result.status;
    }
    struct pointer pointer = pointer_format("/%s/%zu", field_names[field].text, result.index);
    struct shown activity = jvalue_show(event_field(event, FIELD_MESSAGE_ID));
    site.pointer = pointer.text;
    report(ctx, check, site,
           "%s at %s does not apply to %s%s: %s, so the whole patch is lost; compute it against "
           "what the client has, or send a snapshot",
           jvalue_show(result.step.name).text, jvalue_show(result.step.path).text,
           is_state ? "the state" : "activity ", is_state ? "" : activity.text, result.cause);
    return result.status;
}
