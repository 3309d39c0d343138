#include "core/rules/shape.h"

#include "core/rules/misfit_subject.h"

/* A pointer without its array indexes, so that one fault in every item of a list counts once. */
static struct pointer pointer_pattern(const struct pointer *pointer) {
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

enum event_type judge_unknown_type(struct context *ctx, const struct event *event) {
    struct jvalue type = event_field(event, FIELD_TYPE);
    if (!jvalue_is_nonempty_string(type)) {
        if (first_in_run(ctx, RULE_AGUI504, EVENT_UNKNOWN, NO_SLICE)) {
            report(ctx, CHECK_SCHEMA_VIOLATION, here("/type"),
                   "'/type' is %s; give every event its type as a string, such as RUN_STARTED",
                   type.kind == J_STRING ? "empty" : jkind_name(type.kind));
        }
        return EVENT_UNKNOWN;
    }
    struct slice name = JVALUE_PREFIX(type);
    char sent[SHOWN_BYTES];
    copy_as_utf8(sent, sizeof sent, name);
    struct place place = {ctx->place.index, ctx->place.line, sent};
    struct site site = site_at(&place, NULL);

    for (enum event_type known = 1; known < EVENT_TYPE_COUNT && name.size < SHOWN_BYTES; known++) {
        if (names_match_loosely(name, event_type_name(known))) {
            report(ctx, CHECK_TYPE_MISSPELT, site,
                   "clients do not know the type %s and drop the event; spell it %s",
                   show(name).text, event_type_name(known));
            if (is_0x(ctx)) {
                return EVENT_UNKNOWN;
            }
            ctx->place.type = event_type_name(known);
            return known;
        }
    }
    site = info_if(ctx->version.is_unsupported, site);
    if (slice_is(name, "META")) {
        report(ctx, CHECK_TYPE_DRAFT, site,
               "META is only a draft, and clients drop it; send a CUSTOM event instead");
    } else {
        report(ctx, CHECK_TYPE_UNKNOWN, site,
               "clients do not know the type %s and drop the event; send a CUSTOM event instead",
               show(name).text);
    }
    return EVENT_UNKNOWN;
}

struct checked_event {
    struct misfit_subjects subjects;
    const struct event *event;
    bool is_retired;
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
static struct misfit as_the_client_sees(bool is_retired, struct misfit misfit) {
    static const struct schema string = {.kind = SCHEMA_STRING};
    if (misfit.kind != MISFIT_UNKNOWN_PROPERTY ||
        strcmp(misfit.pointer->text, "/subagentRunId") != 0) {
        return misfit;
    }
    if (misfit.value.kind == J_NULL) {
        misfit.kind = MISFIT_OPTIONAL_NULL;
        misfit.null_forgiven = true;
    } else if (misfit.value.kind != J_STRING && is_retired) {
        misfit.kind = MISFIT_WRONG_VALUE;
        misfit.schema = &string;
    }
    return misfit;
}

/* 0.x looks only at the kinds of an event's own fields, and null is no kind. */
static bool breaks_0x_schema(const struct misfit *misfit) {
    const char *pointer = misfit->pointer->text;
    if (!misfit->schema || strchr(pointer + 1, '/') || strcmp(pointer, "/protocolVersion") == 0) {
        return false;
    }
    bool is_fraction = misfit->schema->kind == SCHEMA_INTEGER && misfit->value.kind == J_NUMBER;
    return !is_fraction && (misfit->kind == MISFIT_MISSING || misfit->schema->kind != SCHEMA_ANY);
}

/* What we do not know may be legal in a version that we do not know. */
static bool may_be_newer(const struct misfit *misfit, struct version version) {
    return version.is_unsupported &&
           (misfit->kind == MISFIT_UNKNOWN_PROPERTY || misfit->kind == MISFIT_UNKNOWN_OPTION);
}

static void report_misfit(void *checked_event, const struct misfit *found) {
    struct checked_event *checked = checked_event;
    struct context *ctx = checked->subjects.ids->ctx;
    const struct event *event = checked->event;
    if (is_0x(ctx) && !breaks_0x_schema(found)) {
        return;
    }
    struct misfit misfit = as_the_client_sees(checked->is_retired, *found);
    enum check check = is_0x(ctx) ? CHECK_SCHEMA_VIOLATION : check_for(event, &misfit);
    enum rule rule = catalog_checks[check].rule->index;
    struct pointer pattern = pointer_pattern(misfit.pointer);
    fingerprint subject = misfit_subject(&checked->subjects, &misfit);
    subject = subject ? subject : subject_here(ctx, check);
    if (check == CHECK_RETIRED_SHAPE && !ctx->findings.baseline
            ? !first_in_run_for(ctx, subject, rule, 0, NO_SLICE)
            : !first_in_run_for(ctx, subject, rule, event->type, slice_of(pattern.text))) {
        return;
    }
    struct site site = about(subject, here(misfit.pointer->text));
    site.client_ignores = misfit.null_forgiven || (event->type == EVENT_THINKING_START &&
                                                   strcmp(site.pointer, "/title") == 0);
    if (check == CHECK_OUTCOME_CONTRADICTS) {
        report(ctx, check, site,
               "the outcome lists interrupts but has another type, so clients drop them; set its "
               "type to '%s'",
               event->type == EVENT_RUN_FINISHED ? "interrupt" : "suspended");
        return;
    }
    report(ctx, check, info_if(may_be_newer(&misfit, ctx->version), site), "%s: %s",
           ctx->place.type, misfit_explain(&misfit).text);
}

void judge_shape(struct ids *ids, const struct event *event, bool is_retired) {
    /* The operations of a state delta have a rule of their own. */
    bool has_operations =
        event->type == EVENT_STATE_DELTA && event_field(event, FIELD_DELTA).kind == J_ARRAY;
    struct jvalue messages = event->type == EVENT_RUN_STARTED
                                 ? jvalue_get(event_field(event, FIELD_INPUT), "messages")
                                 : event_field(event, FIELD_MESSAGES);
    struct checked_event checked = {{.ids = ids, .messages = messages}, event, is_retired};
    schema_check_event(event, has_operations ? FIELD_BIT(FIELD_DELTA) : 0, report_misfit, &checked);
    misfit_subjects_fini(&checked.subjects);
}

static void report_request_misfit(void *misfit_subjects, const struct misfit *misfit) {
    /* Keeps the request's keys for first_in_run() apart from those of events. */
    enum { REQUEST_AS_TYPE = EVENT_TYPE_COUNT };
    static const enum check checks[] = {
        [MISFIT_MISSING] = CHECK_REQUEST_MALFORMED,
        [MISFIT_WRONG_VALUE] = CHECK_REQUEST_MALFORMED,
        [MISFIT_OPTIONAL_NULL] = CHECK_REQUEST_OPTIONAL_NULL,
        [MISFIT_UNKNOWN_PROPERTY] = CHECK_REQUEST_PROPERTY_UNKNOWN,
        [MISFIT_UNKNOWN_OPTION] = CHECK_REQUEST_UNION_MEMBER_UNKNOWN,
        [MISFIT_RETIRED_OPTION] = CHECK_REQUEST_RETIRED_SHAPE,
    };
    struct misfit_subjects *subjects = misfit_subjects;
    struct context *ctx = subjects->ids->ctx;
    enum check check = checks[misfit->kind];
    struct pointer pattern = pointer_pattern(misfit->pointer);
    struct site site = info_if(may_be_newer(misfit, ctx->request_version), whole_stream());
    site = about(misfit_subject(subjects, misfit), site);
    site.pointer = misfit->pointer->text;
    struct slice key = slice_of(pattern.text);
    bool is_once = check == CHECK_REQUEST_MALFORMED || check == CHECK_REQUEST_RETIRED_SHAPE;
    if (first_in_run_for(ctx, site.subject, catalog_checks[check].rule->index, REQUEST_AS_TYPE,
                         is_once ? with_baseline(ctx, key) : key)) {
        report(ctx, check, site, "in the request, %s", misfit_explain(misfit).text);
    }
}

void judge_request_shape(struct ids *ids, struct jvalue input, struct jvalue messages) {
    struct misfit_subjects subjects = {.ids = ids, .messages = messages};
    schema_check(request_schema, input, ids->ctx->request_prefix, report_request_misfit, &subjects);
    misfit_subjects_fini(&subjects);
}
