#include "proxy/cmd/mock/question.h"

#include "core/base/utf8.h"
#include "core/json/scan.h"
#include "proxy/system/terminal.h"

/* Each level of JSON is scanned again, so deeper ones are compared as they are written. */
enum { MOST_COMPARED_LEVELS = 8 };

/* A peer that makes its request collide gains only an answer that it could have asked for. */
static fingerprint hash_after(fingerprint before, struct slice bytes) {
    return hash_bytes(&(struct hash_key){0}, before, bytes);
}

static fingerprint join(fingerprint before, fingerprint next) {
    return hash_after(before, BYTES_OF(next));
}

fingerprint fingerprint_of_id(struct slice id) {
    return id.size ? hash_after(J_STRING, id) : 0;
}

static fingerprint hash_string(struct jvalue string) {
    struct buffer scratch = buffer_with_limit(SIZE_MAX);
    fingerprint hash = fingerprint_of_id(jvalue_text(string, &scratch));
    buffer_fini(&scratch);
    return hash;
}

/* Equal for equal JSON in any layout, and 0 for what says nothing: null, "" or []. */
static fingerprint hash_value(struct jvalue value, size_t level) {
    if (value.kind <= J_NULL || value.kind == J_STRING) {
        return hash_string(value);
    }
    if (value.kind == J_NUMBER) {
        double number = jvalue_number(value);
        return hash_after(J_NUMBER, BYTES_OF(number));
    }
    if (value.kind == J_BOOLEAN || level == MOST_COMPARED_LEVELS) {
        return hash_after(value.kind, jvalue_source(value));
    }
    fingerprint hash = 0;
    for (struct jwalk item = jwalk_items(value); jwalk_next(&item);) {
        hash = join(hash, hash_value(item.value, level + 1));
    }
    for (struct jwalk member = jwalk_members(value); jwalk_next(&member);) {
        fingerprint inside = hash_value(member.value, level + 1);
        hash += inside ? join(hash_string(member.key), inside) : 0;
    }
    return hash;
}

static fingerprint hash_members(fingerprint hash, struct jvalue list, const char *one,
                                const char *other) {
    for (struct jwalk item = jwalk_items(list); jwalk_next(&item);) {
        hash = join(hash, hash_value(jvalue_get(item.value, one), 0));
        hash = join(hash, hash_value(jvalue_get(item.value, other), 0));
    }
    return hash;
}

/* A part of a message may have an id too. */
static fingerprint hash_content(struct jvalue content) {
    fingerprint hash = content.kind == J_ARRAY ? 0 : hash_value(content, 0);
    for (struct jwalk part = jwalk_items(content); jwalk_next(&part);) {
        fingerprint sum = 0;
        for (struct jwalk member = jwalk_members(part.value); jwalk_next(&member);) {
            sum += jvalue_is(member.key, "id") ? 0 : hash_value(member.value, 0);
        }
        hash = join(hash, sum);
    }
    return hash;
}

static fingerprint hash_message(struct jvalue message) {
    enum { ROLE, CONTENT, ERROR, CALLS, MEMBERS };
    static const char *const names[MEMBERS] = {"role", "content", "error", "toolCalls"};
    struct jvalue found[MEMBERS];
    jvalue_pick(message, MEMBERS, names, found);
    fingerprint hash = join(hash_string(found[ROLE]), hash_content(found[CONTENT]));
    return hash_members(join(hash, hash_string(found[ERROR])), found[CALLS], "type", "function");
}

static void read_conversation(struct question *question, struct jvalue resume) {
    for (struct jwalk message = jwalk_items(question->messages); jwalk_next(&message);) {
        question->message_count++;
        question->last_message = message.value;
        question->last_words = hash_message(message.value);
        question->conversation = join(question->conversation, question->last_words);
    }
    question->answered_call = hash_string(jvalue_get(question->last_message, "toolCallId"));
    question->resumes = jvalue_has_items(resume);
    question->conversation = hash_members(question->conversation, resume, "status", "payload");
    question->last_words = hash_members(question->last_words, resume, "status", "payload");
}

/* CopilotKit names the action at the end of the path, or in its envelope as "agent/run". */
static void name_action(struct question *question, struct jvalue envelope_method, bool is_input) {
    struct slice named = JVALUE_PREFIX(envelope_method);
    const char *slash = strrchr(question->path, '/');
    const char *last = slash ? slash + 1 : question->path;
    char *action = question->action;
    const size_t room = sizeof question->action;
    if (named.size) {
        size_t prefix = slice_starts_with(named, SLICE("agent/")) ? strlen("agent/") : 0;
        copy_as_utf8(action, room, slice_after(named, prefix));
    } else if (strcmp(question->method, "OPTIONS") == 0) {
        snprintf(action, room, "preflight");
    } else if (strcmp(last, "connect") == 0 || strcmp(last, "suggest") == 0) {
        snprintf(action, room, "%s", last);
    } else if (is_input) {
        snprintf(action, room, "run");
    } else {
        snprintf(action, room, "%.16s %.60s", question->method, last);
    }
}

struct question question_read(const char *method, const char *path, struct slice body) {
    enum { THREAD, RUN, MESSAGES, RESUME, METHOD, PARAMS, BODY, MEMBERS };
    static const char *const names[MEMBERS] = {"threadId", "runId",  "messages", "resume",
                                               "method",   "params", "body"};
    struct jvalue outer[MEMBERS];
    struct jvalue input[MEMBERS];
    jvalue_pick(scan_json(utf8_without_bom(body), SCAN_MAX_DEPTH).value, MEMBERS, names, outer);
    bool has_envelope = outer[METHOD].kind == J_STRING && !jvalue_exists(outer[MESSAGES]);
    if (has_envelope) {
        jvalue_pick(outer[BODY], MEMBERS, names, input);
    } else {
        memcpy(input, outer, sizeof input);
    }
    struct jvalue agent_id = jvalue_if(jvalue_get(outer[PARAMS], "agentId"), J_STRING);
    struct question question = {
        .method = method,
        .path = path,
        .thread_id = jvalue_if(input[THREAD], J_STRING),
        .run_id = jvalue_if(input[RUN], J_STRING),
        .agent_id = agent_id,
        .messages = jvalue_if(input[MESSAGES], J_ARRAY),
        .agent = hash_after(hash_string(agent_id), slice_of(path)),
        .thread = hash_string(input[THREAD]),
        .run = hash_string(input[RUN]),
    };
    read_conversation(&question, input[RESUME]);
    if (method) {
        name_action(&question, has_envelope ? outer[METHOD] : NO_JVALUE,
                    question.thread || question.run || jvalue_exists(question.messages));
    }
    return question;
}

void question_describe(const struct question *question, FILE *out) {
    if (!question->method) {
        fputs("no request, so it fits any", out);
        return;
    }
    char head[4 * SHOWN_BYTES];
    bool is_input = jvalue_exists(question->messages);
    snprintf(head, sizeof head, "%.16s %.160s (%s)", question->method, question->path,
             is_input || !strchr(question->action, ' ') ? question->action : "no RunAgentInput");
    terminal_print_safe(out, head);
    if (is_input) {
        fprintf(out, ", %zu message%s", question->message_count,
                question->message_count == 1 ? "" : "s");
    }
    struct jvalue role = jvalue_if(jvalue_get(question->last_message, "role"), J_STRING);
    struct jvalue content = jvalue_if(jvalue_get(question->last_message, "content"), J_STRING);
    if (jvalue_exists(role)) {
        fprintf(out, ", the last from %s", jvalue_show(role).text);
    }
    if (jvalue_exists(content)) {
        fprintf(out, ": %s", jvalue_show(content).text);
    }
    fputs(question->resumes ? ", with answers to interrupts" : "", out);
}
