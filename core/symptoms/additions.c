#include "core/symptoms/additions.h"

#include "core/symptoms/lookup.h"

static struct pointer pointer_to(const struct listed *listed) {
    return pointer_format("/messages/%zu", listed->index);
}

static bool report_copy(struct context *ctx, const struct listed *copy, const char *noun,
                        const struct chat_id *original, fingerprint tool) {
    if (first_time_for(ctx, tool, CHECK_SNAPSHOT_ADDS_COPY)) {
        report(ctx, CHECK_SNAPSHOT_ADDS_COPY,
               about(tool, in_chat(NO_EVENT, here(pointer_to(copy).text))),
               "the user sees %s %s twice, as the snapshot has it again in message %s; store it "
               "once, under the id that the client has",
               noun, show(original->entry.key).text, show(copy->message->id->entry.key).text);
    }
    return true;
}

/* A frontend that sends only its newest message may get an equal, answered one from the past. */
static bool judge_question(const struct chat *chat, const struct merge *merge) {
    const struct listed *question = merge->question ? merge->question->listed : NULL;
    if (!question || question->is_new || !question->message->text.letters) {
        return false;
    }
    const struct listed *at = question;
    while (at > merge->listed && at[-1].message->role != ROLE_ASSISTANT) {
        at--;
    }
    for (; at < merge->listed + merge->listed_count; at++) {
        if (at->is_new && at->message->role == ROLE_USER &&
            digest_equal(at->message->text, question->message->text)) {
            return report_copy(chat->ctx, at, "their message", merge->question, 0);
        }
    }
    return false;
}

static bool judge_tool_copies(const struct chat *chat, const struct listed *listed) {
    const struct chat_message *message = listed->message;
    for (const struct chat_call *call = STAILQ_FIRST(&message->calls); call;
         call = STAILQ_NEXT(call, link)) {
        const struct chat_call *first = call->id->call;
        if (first != call && chat_is_in_this_turn(chat, first->holder) &&
            came_in_this_run(chat, call->id->call_arrival) &&
            call_key(chat, first) == call_key(chat, call)) {
            return report_copy(chat->ctx, listed, "tool call", call->id, call->tool);
        }
    }
    const struct chat_id *call = message->answers;
    return call && call->result != message && !call->has_several_calls && listed->is_new &&
           !was_raised_for(chat->ctx, tool_of(call), CHECK_SECOND_RESULT) &&
           report_copy(chat->ctx, listed, "the result of tool call", call, tool_of(call));
}

static bool has_text_of_this_turn(const struct chat *chat, const struct listed *listed) {
    const struct chat_message *message = listed->message;
    return chat_is_in_this_turn(chat, message) && message->text.letters &&
           (message->role == ROLE_ASSISTANT || message->role == ROLE_REASONING);
}

/* Agents vote alike, and say the same before each poll. */
static bool is_copy(const struct listed *listed, const struct listed *original) {
    const struct chat_message *message = listed->message;
    return STAILQ_EMPTY(&message->calls) && message->subagent == original->message->subagent &&
           (message->text.letters >= LEAST_TELLING_LETTERS ||
            (!original->is_new && same_speaker(message, original->message)));
}

static bool judge_copies(struct chat *chat, const struct merge *merge, size_t turn_start) {
    struct lookup texts;
    bool is_over = !lookup_init(&texts, chat, merge->listed_count - turn_start);
    for (size_t i = turn_start; !is_over && i < merge->listed_count; i++) {
        if (!merge->listed[i].is_new && has_text_of_this_turn(chat, &merge->listed[i])) {
            lookup_set(&texts, message_key(chat, merge->listed[i].message), i + 1);
        }
    }
    for (size_t i = turn_start; !is_over && i < merge->listed_count; i++) {
        const struct listed *listed = &merge->listed[i];
        size_t same = listed->is_new && has_text_of_this_turn(chat, listed)
                          ? lookup_set(&texts, message_key(chat, listed->message), i + 1)
                          : 0;
        is_over =
            same && is_copy(listed, &merge->listed[same - 1])
                ? report_copy(chat->ctx, listed, "message", merge->listed[same - 1].message->id, 0)
                : listed->is_shown && judge_tool_copies(chat, listed);
    }
    lookup_fini(&texts);
    return is_over;
}

static void judge_latecomers(const struct chat *chat, const struct merge *merge,
                             size_t turn_start) {
    const struct listed *late = NULL;
    for (const struct listed *at = merge->listed + turn_start;
         at < merge->listed + merge->listed_count; at++) {
        const struct chat_message *message = at->message;
        if (!at->is_shown || !is_visible(message) ||
            (message->role != ROLE_ASSISTANT && message->role != ROLE_REASONING)) {
            continue;
        }
        late = at->is_new && !late ? at : late;
        if (late && !at->is_new && message->text.letters &&
            first_time(chat->ctx, CHECK_SNAPSHOT_ADDS_LATE)) {
            report(
                chat->ctx, CHECK_SNAPSHOT_ADDS_LATE,
                in_chat(event_of(message->arrival), here(pointer_to(late).text)),
                "the user sees %s %s below message %s, though the snapshot lists it above, as it "
                "was never streamed under that id; stream it when it happens",
                late->message->role == ROLE_REASONING ? "reasoning"
                : STAILQ_EMPTY(&late->message->calls) ? "message"
                                                      : "the calls of message",
                show(late->message->id->entry.key).text, show(message->id->entry.key).text);
        }
    }
}

void judge_additions(struct chat *chat, const struct merge *merge, struct suspect *empty) {
    size_t turn_start = merge->listed_count;
    while (turn_start && chat_is_in_this_turn(chat, merge->listed[turn_start - 1].message)) {
        const struct listed *listed = &merge->listed[--turn_start];
        if (listed->is_new && listed->message->role == ROLE_ASSISTANT &&
            !is_visible(listed->message)) {
            suspect_note(empty, chat->ctx, listed->message->id);
        }
    }
    if (!judge_question(chat, merge) && !judge_copies(chat, merge, turn_start)) {
        judge_latecomers(chat, merge, turn_start);
    }
}

void judge_empty_message(struct context *ctx, const struct suspect *empty) {
    const struct chat_message *message = empty->id ? empty->id->message : NULL;
    if (message && !is_visible(message) && !was_raised(ctx, CHECK_NO_OUTPUT)) {
        report(ctx, CHECK_SNAPSHOT_ADDS_EMPTY,
               in_chat(NO_EVENT, site_at(&empty->place, "/messages")),
               "the user sees an empty bubble, as the snapshot adds message %s with no text and no "
               "call; leave such messages out",
               show(message->id->entry.key).text);
    }
}
