#include "core/rules/rules.h"
#include "core/schema/check.h"

struct pointer pointer_pattern(const struct pointer *pointer) {
    struct pointer pattern = {0};
    bool in_index = false;
    for (const char *at = pointer->text; *at; at++) {
        in_index = *at >= '0' && *at <= '9' && (in_index || at[-1] == '/');
        if (!in_index) {
            pattern.text[pattern.size++] = *at;
        }
    }
    return pattern;
}

static void report_missing_type(agui_validator *v, struct jvalue type) {
    note_lost_payload(v);
    if (first_in_run(v, RULE_AGUI504, EVENT_UNKNOWN, NO_SLICE)) {
        report(v, CHECK_SCHEMA_VIOLATION, here(v, "/type"),
               "'/type' is %s; give every event its type as a string, such as RUN_STARTED",
               type.kind == J_STRING ? "empty" : jkind_name(type.kind));
    }
}

enum event_type judge_unknown_type(agui_validator *v, const struct event *event) {
    struct jvalue type = event_field(event, FIELD_TYPE);
    if (!jvalue_is_nonempty_string(type)) {
        report_missing_type(v, type);
        return EVENT_UNKNOWN;
    }
    struct jprefix storage;
    struct slice name = jvalue_prefix(type, &storage);
    char sent[SHOWN_BYTES];
    copy_as_utf8(sent, sizeof sent, name);
    struct site site = here(v, NULL);
    site.place.type = sent;

    for (enum event_type known = 1; known < EVENT_TYPE_COUNT && name.size < SHOWN_BYTES; known++) {
        if (names_match_loosely(name, event_type_name(known))) {
            report(v, CHECK_TYPE_MISSPELT, site,
                   "clients do not know the type %s and drop the event; spell it %s",
                   show(name).text, event_type_name(known));
            v->place.type = event_type_name(known);
            return known;
        }
    }
    site = info_if(v->version.beyond_us, site);
    if (slice_is(name, "META")) {
        report(v, CHECK_TYPE_DRAFT, site,
               "META is only a draft, and clients drop it; send a CUSTOM event instead");
    } else {
        report(v, CHECK_TYPE_UNKNOWN, site,
               "clients do not know the type %s and drop the event; send a CUSTOM event instead",
               show(name).text);
    }
    return EVENT_UNKNOWN;
}

struct shape_context {
    agui_validator *v;
    const struct event *event;
};

static bool contradicts_outcome(const struct event *event, const struct misfit *misfit) {
    const char *member =
        event->type == EVENT_RUN_FINISHED ? "/outcome/interrupts" : "/outcome/interruptIds";
    return strcmp(misfit->pointer->text, member) == 0 && jvalue_has_items(misfit->value);
}

static enum check check_for(const struct event *event, const struct misfit *misfit) {
    switch (misfit->kind) {
    case MISFIT_OPTIONAL_NULL:
        return misfit->null_forgiven ? CHECK_OPTIONAL_NULL : CHECK_SCHEMA_VIOLATION;
    case MISFIT_UNKNOWN_PROPERTY:
        return contradicts_outcome(event, misfit) ? CHECK_OUTCOME_CONTRADICTS
               : misfit->meant                    ? CHECK_PROPERTY_MISSPELT
                                                  : CHECK_PROPERTY_UNKNOWN;
    case MISFIT_UNKNOWN_OPTION:
        return CHECK_UNION_MEMBER_UNKNOWN;
    case MISFIT_RETIRED_OPTION:
        return CHECK_RETIRED_SHAPE;
    default:
        return CHECK_SCHEMA_VIOLATION;
    }
}

/* On an event that takes no tag, the client still forgives a null one. And it turns a THINKING
 * event into one that does take a tag, which must then be a string. */
static struct misfit as_the_client_sees(const struct event *event, struct misfit misfit) {
    static const struct schema string = {.kind = SCHEMA_STRING};
    if (misfit.kind != MISFIT_UNKNOWN_PROPERTY ||
        strcmp(misfit.pointer->text, "/subagentRunId") != 0) {
        return misfit;
    }
    if (misfit.value.kind == J_NULL) {
        misfit.kind = MISFIT_OPTIONAL_NULL;
        misfit.null_forgiven = true;
    } else if (misfit.value.kind != J_STRING && event_type_is_retired(event->type)) {
        misfit.kind = MISFIT_WRONG_VALUE;
        misfit.schema = &string;
    }
    return misfit;
}

static void report_misfit(void *context, const struct misfit *found) {
    agui_validator *v = ((struct shape_context *)context)->v;
    const struct event *event = ((struct shape_context *)context)->event;
    struct misfit misfit = as_the_client_sees(event, *found);
    enum check check = check_for(event, &misfit);
    enum rule rule = catalog_checks[check].rule->index;
    struct pointer pattern = pointer_pattern(misfit.pointer);
    if (check == CHECK_RETIRED_SHAPE
            ? !first_in_run(v, rule, 0, NO_SLICE)
            : !first_in_run(v, rule, event->type, slice_of(pattern.text))) {
        return;
    }
    struct site site = here(v, misfit.pointer->text);
    site.client_ignores =
        event->type == EVENT_THINKING_START && strcmp(site.pointer, "/title") == 0;
    if (check == CHECK_OUTCOME_CONTRADICTS) {
        report(v, check, site,
               "the outcome lists interrupts but has another type, so clients drop them; set its "
               "type to '%s'",
               event->type == EVENT_RUN_FINISHED ? "interrupt" : "suspended");
        return;
    }
    bool may_be_newer = rule == RULE_AGUI1504 || rule == RULE_AGUI1505;
    report(v, check, info_if(may_be_newer && v->version.beyond_us, site), "%s: %s", v->place.type,
           misfit_explain(&misfit).text);
}

void judge_shape(agui_validator *v, const struct event *event) {
    /* The operations of a state delta have a rule of their own. */
    bool has_operations =
        event->type == EVENT_STATE_DELTA && event_field(event, FIELD_DELTA).kind == J_ARRAY;
    schema_check_event(event, event->type, has_operations ? FIELD_BIT(FIELD_DELTA) : 0,
                       report_misfit, &(struct shape_context){v, event});
}
