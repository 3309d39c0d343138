#include "core/conversation/held_json.h"

#include "core/findings/findings.h"
#include "core/json/scan.h"

bool chat_is_held_whole(const struct chat *chat) {
    /* These stop some rules, and hide nothing of the request or of an event. */
    const unsigned harmless = 1U << SKIP_ARGUMENT_SIZE | 1U << SKIP_STATE_SIZE |
                              1U << SKIP_STATE_DEPTH | 1U << SKIP_PATCH_WORK | 1U << SKIP_FINDINGS |
                              1U << SKIP_A2UI_SIZE | 1U << SKIP_A2UI_SCHEMA | 1U << SKIP_A2UI_WORK |
                              1U << SKIP_THREAD_ORDER;
    /* A body that does not decode ends the client's reading too. */
    bool ends_client = was_raised(chat->ctx, CHECK_BODY_DOES_NOT_DECODE);
    unsigned hiding = ~harmless & ~((unsigned)ends_client << SKIP_CORRUPT_ENCODING);
    return chat->kept && (ends_client || !chat_is_lost(chat)) && !(chat->ctx->skips.noted & hiding);
}

/* The object lives as long as `text`, which the caller frees. */
static struct jvalue members_of(const struct words *words, struct buffer *text,
                                struct jwriter *json) {
    if (words) {
        kept_value_write(&words->members, text);
    }
    if (text->status != BUFFER_OK) {
        json->out->status = text->status;
        return NO_JVALUE;
    }
    return scan_json(buffer_slice(text), SCAN_MAX_DEPTH).value;
}

/* Opens an object with all of the members but those named, which the caller adds. */
static void open_without(struct jwriter *json, struct jvalue object, const char *name,
                         const char *other_name) {
    jwrite_open(json, '{');
    for (struct jwalk walk = jwalk_members(object); jwalk_next(&walk);) {
        if (!(name && jvalue_is(walk.key, name)) &&
            !(other_name && jvalue_is(walk.key, other_name))) {
            jwrite_source(json, walk.key);
            buffer_append(json->out, SLICE(":"));
            buffer_append(json->out, jvalue_source(walk.value));
        }
    }
}

static void write_text_as(struct jwriter *json, const char *name, const struct words *words) {
    jwrite_key(json, slice_of(name));
    jwrite_string(json, words->text.size ? (struct slice){words->text.data, words->text.size}
                                         : SLICE(""));
}

static void write_call(struct jwriter *json, const struct words *words) {
    struct buffer text = buffer_with_limit(SIZE_MAX);
    struct jvalue members = members_of(words, &text, json);
    bool has_text = words && words->has_text;
    open_without(json, members, has_text ? "function" : NULL, NULL);
    if (has_text) {
        jwrite_key(json, SLICE("function"));
        open_without(json, jvalue_get(members, "function"), "arguments", NULL);
        write_text_as(json, "arguments", words);
        jwrite_close(json, '}');
    }
    jwrite_close(json, '}');
    buffer_fini(&text);
}

void write_held_message(const struct chat_message *message, struct buffer *out) {
    struct jwriter json = {.out = out, .escapes_surrogates = true};
    struct buffer text = buffer_with_limit(SIZE_MAX);
    bool has_text = message->words && message->words->has_text;
    bool has_calls = !STAILQ_EMPTY(&message->calls);
    open_without(&json, members_of(message->words, &text, &json), has_text ? "content" : NULL,
                 has_calls ? "toolCalls" : NULL);
    buffer_fini(&text);
    if (has_text) {
        write_text_as(&json, "content", message->words);
    }
    if (has_calls) {
        jwrite_key(&json, SLICE("toolCalls"));
        jwrite_open(&json, '[');
        for (const struct chat_call *call = STAILQ_FIRST(&message->calls); call;
             call = STAILQ_NEXT(call, link)) {
            write_call(&json, call->words);
        }
        jwrite_close(&json, ']');
    }
    jwrite_close(&json, '}');
}

void write_held_state(const struct chat *chat, struct buffer *out) {
    if (document_is_known(&chat->kept->state.document)) {
        kept_value_write(&chat->kept->state, out);
    } else {
        buffer_append(out, SLICE("{}"));
    }
}
