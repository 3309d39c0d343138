/* The request's own faults, and what it tells the rules about the stream. */
#include "core/a2ui/a2ui.h"
#include "core/rules/rules.h"
#include "core/schema/check.h"

enum {
    THREAD_ID,
    RUN_ID,
    MESSAGES,
    VERSION,
    STATE,
    TOOLS,
    RESUME,
    METHOD,
    BODY,
    CONTEXT,
    PROPS,
    MEMBERS
};
static const char *const member_names[MEMBERS] = {
    "threadId", "runId",  "messages", "protocolVersion", "state",         "tools",
    "resume",   "method", "body",     "context",         "forwardedProps"};

/* Keeps the request's keys for first_in_run() apart from those of events. */
enum { REQUEST_AS_TYPE = EVENT_TYPE_COUNT };

static void judge_head(agui_validator *v) {
    const struct request_head *head = &v->request.head;
    const char *fault = !head->is_post       ? "is no POST"
                        : !head->is_json     ? "has a Content-Type other than application/json"
                        : !head->accepts_sse ? "has an Accept that excludes " MEDIA_TYPE_SSE
                                             : NULL;
    if (head->known && fault) {
        report(v, CHECK_REQUEST_HEAD_WRONG, no_event(NULL),
               "the request %s; POST application/json, and accept " MEDIA_TYPE_SSE, fault);
    }
}

static void report_misfit(void *validator, const struct misfit *misfit) {
    static const enum check checks[] = {
        [MISFIT_MISSING] = CHECK_REQUEST_MALFORMED,
        [MISFIT_WRONG_VALUE] = CHECK_REQUEST_MALFORMED,
        [MISFIT_OPTIONAL_NULL] = CHECK_REQUEST_OPTIONAL_NULL,
        [MISFIT_UNKNOWN_PROPERTY] = CHECK_REQUEST_PROPERTY_UNKNOWN,
        [MISFIT_UNKNOWN_OPTION] = CHECK_REQUEST_UNION_MEMBER_UNKNOWN,
        [MISFIT_RETIRED_OPTION] = CHECK_REQUEST_RETIRED_SHAPE,
    };
    agui_validator *v = validator;
    enum check check = checks[misfit->kind];
    enum rule rule = catalog_checks[check].rule->index;
    struct pointer pattern = pointer_pattern(misfit->pointer);
    bool once_in_all = rule == RULE_AGUI1801 || rule == RULE_AGUI1404;
    bool may_be_newer = rule == RULE_AGUI1504 || rule == RULE_AGUI1505;
    v->request.malformed |= rule == RULE_AGUI1801;
    if (first_in_run(v, rule, REQUEST_AS_TYPE, once_in_all ? NO_SLICE : slice_of(pattern.text))) {
        report(
            v, check,
            info_if(may_be_newer && v->request.version.beyond_us, no_event(misfit->pointer->text)),
            "in the request, %s", misfit_explain(misfit).text);
    }
}

static void judge_dangling_calls(agui_validator *v, struct jvalue messages) {
    for (struct jwalk message = jwalk_items(messages); jwalk_next(&message);) {
        for (struct jwalk listed = jwalk_items(jvalue_get(message.value, "toolCalls"));
             jwalk_next(&listed);) {
            const struct item *call = item_find(v, SPACE_CALL, jvalue_get(listed.value, "id"));
            if (!call || !call_is_frontend(v, call) || call->has_answer) {
                continue;
            }
            struct pointer pointer = pointer_format("%s/messages/%zu/toolCalls/%zu",
                                                    v->request.prefix, message.index, listed.index);
            report(v, CHECK_FRONTEND_CALL_DANGLING, no_event(pointer.text),
                   "call %s to the frontend tool %s has no tool message; add one, with an error if "
                   "the tool did not run",
                   show(call->entry.key).text, show(call->tool->entry.key).text);
        }
    }
}

/* CopilotKit's single route wraps the input: {"method":"agent/run","body":{...}}. */
static struct jvalue unwrap(struct jvalue body, struct jvalue found[MEMBERS], bool *is_replay) {
    struct jprefix storage;
    jvalue_pick(body, MEMBERS, member_names, found);
    struct slice method = jvalue_prefix(found[METHOD], &storage);
    if (slice_starts_with(method, SLICE("agent/")) && found[BODY].kind == J_OBJECT) {
        *is_replay |= slice_is(method, "agent/connect");
        body = found[BODY];
        jvalue_pick(body, MEMBERS, member_names, found);
    }
    return body;
}

/* The text up to the end of the first threadId's value, if that is a plain string. */
static struct slice through_thread_id(struct slice text) {
    const struct slice key = SLICE("\"threadId\"");
    const char *end = text.data + text.size;
    const char *quote = memmem(text.data, text.size, key.data, key.size);
    quote = quote ? quote + key.size - 1 : NULL;
    for (int quotes = 0; quote && quotes < 2; quotes++) {
        quote = memchr(quote + 1, '"', (size_t)(end - quote - 1));
    }
    return slice_between(text.data, quote ? quote + 1 : text.data);
}

/* Closing the object, and then the envelope, makes JSON of the start. */
fingerprint request_peek_thread(agui_validator *v, struct slice start) {
    struct buffer text = scratch_buffer(v);
    struct jvalue found[MEMBERS];
    fingerprint thread = 0;
    buffer_append(&text, through_thread_id(start));
    for (int braces = 0; braces < 2 && !thread && buffer_append(&text, SLICE("}")); braces++) {
        struct scan_result scan = scan_json(buffer_slice(&text), limit_of(v, AGUI_LIMIT_NESTING));
        unwrap(scan.value, found, &(bool){false});
        thread = fingerprint_of(v, found[THREAD_ID]);
    }
    buffer_fini(&text);
    return thread;
}

static void inform_rules(agui_validator *v, const struct jvalue found[MEMBERS]) {
    static const struct jvalue empty_object = {"{}", 2, J_OBJECT, false};
    struct request *request = &v->request;
    request->informs = true;
    request->has_tool_list = found[TOOLS].kind <= J_NULL || found[TOOLS].kind == J_ARRAY;
    request->has_whole_history =
        jvalue_has_items(found[MESSAGES]) ||
        (found[MESSAGES].kind == J_ARRAY && !jvalue_has_items(found[RESUME]));
    state_adopt(v, found[STATE].kind > J_NULL ? found[STATE] : empty_object, STATE_FROM_REQUEST);
    request->shows_earlier_turns |=
        found[MESSAGES].kind != J_ARRAY || jvalue_has_items(found[RESUME]);
    a2ui_on_request(v, found[MESSAGES], found[CONTEXT], found[PROPS]);
}

void judge_request(agui_validator *v, struct jvalue body) {
    struct request *request = &v->request;
    struct jvalue found[MEMBERS];
    struct jvalue input = unwrap(body, found, &v->summary.replay);
    request->prefix = input.start == body.start ? "" : "/body";
    request->known = jvalue_exists(found[THREAD_ID]) + jvalue_exists(found[RUN_ID]) +
                         jvalue_exists(found[MESSAGES]) >=
                     2;
    if (!request->known) {
        return;
    }
    request->is_run = found[THREAD_ID].kind == J_STRING && found[RUN_ID].kind == J_STRING &&
                      found[MESSAGES].kind == J_ARRAY;
    request->ids =
        (struct run_ids){fingerprint_of(v, found[THREAD_ID]), fingerprint_of(v, found[RUN_ID])};
    request->version = version_of(v, found[VERSION]);
    run_set_labels(v, found[THREAD_ID], found[RUN_ID]);

    judge_head(v);
    schema_check(request_schema, input, request->prefix, report_misfit, v);
    judge_request_version(v, found[VERSION]);
    thread_take_notes(v);
    tools_add(v, found[TOOLS], false);
    history_read(v, found[MESSAGES], HISTORY_REQUEST);
    judge_resume(v, found[RESUME]);
    if (v->summary.replay) {
        /* A replay tells the thread from its beginning, whatever the client already has. */
        ids_clear(v);
        return;
    }
    if (request->has_frontend_call && !jvalue_has_items(found[RESUME])) {
        judge_dangling_calls(v, found[MESSAGES]);
    }
    inform_rules(v, found);
}
