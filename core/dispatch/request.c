/* The request: has its own faults judged, and tells each group what it says about the stream. */
#include "core/dispatch/dispatch.h"
#include "core/rules/shape.h"
#include "core/rules/version.h"

enum { THREAD, RUN, MESSAGES, VERSION, STATE, TOOLS, RESUME, METHOD, BODY, CONTEXT, PROPS };
enum { PARENT_RUN = PROPS + 1, MEMBERS };
static const char *const member_names[MEMBERS] = {
    "threadId", "runId",  "messages", "protocolVersion", "state",          "tools",
    "resume",   "method", "body",     "context",         "forwardedProps", "parentRunId"};

/* CopilotKit's single route wraps the input: {"method":"agent/run","body":{...}}. */
static struct jvalue unwrap(struct jvalue body, struct jvalue found[MEMBERS], bool *is_replay) {
    jvalue_pick(body, MEMBERS, member_names, found);
    struct slice method = JVALUE_PREFIX(found[METHOD]);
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

/* Cuts the text after the threadId, and adds braces to make it JSON: two if it has an envelope. */
fingerprint request_peek_thread(struct context *ctx, struct slice start) {
    struct buffer text = scratch_buffer(ctx);
    struct jvalue found[MEMBERS];
    fingerprint thread = 0;
    buffer_append(&text, through_thread_id(start));
    for (int braces = 0; braces < 2 && !thread && buffer_append(&text, SLICE("}")); braces++) {
        struct scan_result scan = scan_json(buffer_slice(&text), limit_of(ctx, AGUI_LIMIT_NESTING));
        unwrap(scan.value, found, &(bool){false});
        thread = fingerprint_of(ctx, found[THREAD]);
    }
    buffer_fini(&text);
    return thread;
}

static void inform_groups(struct groups *groups, const struct jvalue found[MEMBERS]) {
    static const struct jvalue empty_object = {"{}", 2, J_OBJECT, false};
    bool has_list = found[MESSAGES].kind == J_ARRAY;
    bool resumes = jvalue_has_items(found[RESUME]);
    groups->calls.tools_known = found[TOOLS].kind <= J_NULL || found[TOOLS].kind == J_ARRAY;
    groups->calls.history_is_whole = jvalue_has_items(found[MESSAGES]) || (has_list && !resumes);
    groups->activities.thread_is_new = !groups->history.has_assistant_message;
    if (!is_0x(groups->ctx)) {
        state_adopt(&groups->state, found[STATE].kind > J_NULL ? found[STATE] : empty_object,
                    STATE_FROM_REQUEST);
    }
    groups->a2ui.may_have_earlier_turns =
        groups->history.shows_earlier_turns || !has_list || resumes;
    a2ui_on_request(&groups->a2ui, found[MESSAGES], found[CONTEXT], found[PROPS]);
    a2ui_free_if_stopped(&groups->a2ui);
    follow_request(groups, found[MESSAGES], found[STATE], found[RESUME]);
}

void judge_request(struct groups *groups, const struct request_head *head, struct jvalue body) {
    struct context *ctx = groups->ctx;
    struct jvalue found[MEMBERS];
    struct jvalue input = unwrap(body, found, &ctx->summary.replay);
    if (jvalue_exists(found[THREAD]) + jvalue_exists(found[RUN]) + jvalue_exists(found[MESSAGES]) <
        2) {
        a2ui_on_bare_request(&groups->a2ui, body);
        return;
    }
    bool is_run = found[THREAD].kind == J_STRING && found[RUN].kind == J_STRING &&
                  found[MESSAGES].kind == J_ARRAY;
    struct run_ids ids = {fingerprint_of(ctx, found[THREAD]), fingerprint_of(ctx, found[RUN])};
    ctx->request_kind = is_run ? REQUEST_RUN : REQUEST_RUN_LIKE;
    ctx->summary.asks_for_run = true;
    ctx->request_prefix = input.start == body.start ? "" : "/body";
    ctx->request_version = version_of(ctx, found[VERSION]);
    groups->runs.requested = ids;
    runs_set_labels(&groups->runs, found[THREAD], found[RUN]);

    judge_request_head(ctx, head);
    judge_request_shape(&groups->ids, input, found[MESSAGES]);
    judge_request_version(ctx, found[VERSION]);
    thread_take_notes(&groups->thread, ids.thread, ids.run);
    thread_follow(&groups->thread, found[MESSAGES], found[RESUME], found[PARENT_RUN]);
    tools_add(&groups->ids, found[TOOLS], false);
    history_read(&groups->history, found[MESSAGES], HISTORY_REQUEST);
    judge_resume(&groups->thread, found[RESUME]);
    if (ctx->summary.replay) {
        /* A replay tells the thread from its beginning, whatever the client already has. */
        groups_forget_ids(groups);
        return;
    }
    if (groups->history.has_frontend_call && !jvalue_has_items(found[RESUME])) {
        judge_dangling_calls(&groups->ids, found[MESSAGES]);
    }
    inform_groups(groups, found);
}
