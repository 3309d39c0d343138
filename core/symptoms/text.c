#include "core/symptoms/text.h"

enum {
    LEAST_REPEATED_CHARACTERS = 16,
    MOST_TOKEN_BYTES = 24,
    LEAST_JOINED_ROW = 5,
    LEAST_JOINED_TOKENS = 3,
    LEAST_PLAIN_ROW = 10, /* for languages without spaces */
};

void text_watch_on_request(struct text_watch *watch) {
    const struct chat *chat = watch->chat;
    const struct chat_message *at = TAILQ_LAST(&chat->messages, chat_list);
    for (; at && (chat_is_in_this_turn(chat, at) || at->role == ROLE_REASONING ||
                  at->role == ROLE_ACTIVITY);
         at = TAILQ_PREV(at, chat_list, link)) {
        watch->answered = watch->answered ? watch->answered : at->answers;
    }
    if (at && at->role == ROLE_ASSISTANT && STAILQ_EMPTY(&at->calls) &&
        at->text.letters >= LEAST_TELLING_LETTERS) {
        watch->previous_answer = at->text;
    }
}

static bool is_long(struct slice text) {
    size_t characters = 0;
    for (size_t i = 0; i < text.size && characters < LEAST_REPEATED_CHARACTERS; i++) {
        characters += (text.data[i] & 0xC0) != 0x80;
    }
    return characters >= LEAST_REPEATED_CHARACTERS;
}

static void judge_repeat(const struct chat *chat, const struct chat_message *first,
                         const struct chat_message *message, struct slice delta) {
    if (first->deltas < 2 || !first->text.letters || delta.size < first->text.letters ||
        !digest_begins(delta, first->text, chat->base)) {
        return;
    }
    /* A message that was cut short may come again with its ending. */
    bool repeats = digest_of(chat->base, delta).letters == first->text.letters
                       ? is_long(delta)
                       : first != message && first->text.letters >= LEAST_REPEATED_CHARACTERS &&
                             same_speaker(first, message);
    if (repeats && first_time(chat->ctx, CHECK_TEXT_REPEATS_MESSAGE)) {
        report(chat->ctx, CHECK_TEXT_REPEATS_MESSAGE,
               in_chat(event_of(first->arrival), here("/delta")),
               "the user reads message %s twice: after its pieces, %s holds all of its text again; "
               "leave out the model's final, complete copy",
               show(first->id->entry.key).text,
               first == message ? "this delta" : "the next message");
    }
}

/* Lines that grow, as in a drawn triangle, are meant. */
static void judge_accumulation(const struct text_watch *watch, const struct chat_message *message,
                               struct slice delta) {
    const struct chat *chat = watch->chat;
    uint64_t last_letters = message->text.letters - watch->before[1].letters;
    uint64_t older_letters = watch->before[1].letters - watch->before[0].letters;
    if (!older_letters || last_letters <= older_letters || delta.size <= last_letters ||
        delta.data[0] == '\n' || delta.data[delta.size - 1] == '\n') {
        return;
    }
    struct digest older = digest_after(watch->before[0], watch->before[1], chat->base);
    struct digest last = digest_after(watch->before[1], message->text, chat->base);
    if (digest_begins(delta, older, chat->base) && digest_begins(delta, last, chat->base) &&
        digest_of(chat->base, delta).letters > last_letters && is_long(delta) &&
        first_time(chat->ctx, CHECK_TEXT_ACCUMULATES)) {
        report(chat->ctx, CHECK_TEXT_ACCUMULATES,
               in_chat(event_of(message->arrival), here("/delta")),
               "message %s stutters, as each delta holds all of the text so far; send only what is "
               "new",
               show(message->id->entry.key).text);
    }
}

/* `said` is complete, and more text is coming. */
static void judge_old_answer(const struct text_watch *watch, const struct chat_message *said) {
    struct context *ctx = watch->chat->ctx;
    if (watch->previous_answer.letters && said->role == ROLE_ASSISTANT &&
        came_in_this_run(watch->chat, said->arrival) &&
        digest_equal(said->text, watch->previous_answer) &&
        first_time(ctx, CHECK_TEXT_REPEATS_ANSWER)) {
        report(ctx, CHECK_TEXT_REPEATS_ANSWER, in_chat(said->arrival.at, here(NULL)),
               "the user reads the previous answer again, in message %s, before this new one; "
               "stream only what this run adds to the history",
               show(said->id->entry.key).text);
    }
}

static void judge_token_row(struct text_watch *watch, const struct chat_message *message,
                            const struct chat_message *previous, struct slice delta) {
    struct context *ctx = watch->chat->ctx;
    struct token_row *row = &watch->row;
    if (!row->length || !previous || previous->deltas != 1 || !STAILQ_EMPTY(&previous->calls) ||
        previous->role != message->role || !same_speaker(previous, message)) {
        *row = (struct token_row){.began_at = message->arrival.at};
    }
    bool is_joined = delta.data[0] == ' ' || delta.data[delta.size - 1] == ' ';
    struct slice word = slice_trim(delta);
    bool is_number = word.size && word.data[0] >= '0' && word.data[0] <= '9';
    bool is_token = is_joined || (!is_number && !memchr(word.data, ' ', word.size));
    row->length = delta.size <= MOST_TOKEN_BYTES && is_token ? row->length + 1 : 0;
    row->joined += is_joined;
    if (row->length >= (row->joined >= LEAST_JOINED_TOKENS ? LEAST_JOINED_ROW : LEAST_PLAIN_ROW) &&
        first_time(ctx, CHECK_MESSAGE_PER_TOKEN)) {
        report(ctx, CHECK_MESSAGE_PER_TOKEN, in_chat(row->began_at, here("/messageId")),
               "the user sees a bubble for each word: %s and the %u messages before it hold one "
               "token each; keep one messageId for the whole answer",
               show(message->id->entry.key).text, row->length - 1);
    }
    if (slice_ends_with(word, SLICE(".")) || slice_ends_with(word, SLICE("!")) ||
        slice_ends_with(word, SLICE("?")) || slice_ends_with(word, SLICE("。"))) {
        row->length = 0;
    }
}

static void on_other_message(struct text_watch *watch, const struct chat_message *message,
                             struct slice delta) {
    const struct chat_message *left = watch->current ? watch->current->message : NULL;
    const struct chat_message *above = TAILQ_PREV(message, chat_list, link);
    watch->current = message->id;
    watch->before[0] = watch->before[1] = message->text;
    if (left && message->role == ROLE_ASSISTANT) {
        judge_old_answer(watch, left);
    }
    if (message->deltas || message->text.letters) {
        return;
    }
    if (above && above->role == message->role && above->subagent == message->subagent) {
        judge_repeat(watch->chat, above, message, delta);
    }
    judge_token_row(watch, message, above == left ? above : NULL, delta);
}

static void judge_place(struct text_watch *watch, const struct chat_message *message) {
    struct context *ctx = watch->chat->ctx;
    const struct chat_call *call = watch->answered ? watch->answered->call : NULL;
    if (is_from_earlier_turn(watch->chat, message)) {
        suspect_note(&watch->misplaced, ctx, message->id);
        return;
    }
    if (!call || message->role != ROLE_ASSISTANT || call->holder->rank < message->rank) {
        return;
    }
    /* Text that went on during the call, or is another agent's, belongs to a parallel branch. */
    bool is_parallel =
        (call->subagent ? call->subagent : call->holder->subagent) != message->subagent ||
        (call->holder != message && message->grown_at > event_of(call->id->call_arrival) &&
         message->deltas);
    if (!is_parallel && first_time(ctx, CHECK_TEXT_ABOVE_CALL)) {
        report(ctx, CHECK_TEXT_ABOVE_CALL,
               in_chat(event_of(call->id->result_arrival), here("/messageId")),
               "the user sees this text above tool call %s, though it follows the result, as it "
               "goes into the earlier message %s; start a message with a new id after each result",
               show(call->id->entry.key).text, show(message->id->entry.key).text);
    }
}

static void report_dropped(struct context *ctx, const struct chat_id *id) {
    if (first_time(ctx, CHECK_SNAPSHOT_LOSES_OUTPUT)) {
        report(ctx, CHECK_SNAPSHOT_LOSES_OUTPUT, in_chat(NO_EVENT, here("/messageId")),
               "the user never sees this text, as a snapshot removed the open message %s; put it "
               "in the snapshot, or send that before the message starts",
               show(id->entry.key).text);
    }
}

/* For the first text of a message, and the first after the list has changed. */
static bool begin_stretch(struct text_watch *watch, const struct chat_id *id, struct slice delta) {
    const struct chat_message *message = id->message;
    if (!message) {
        report_dropped(watch->chat->ctx, id);
        watch->spoke_at = watch->chat->ctx->place.index;
        return false;
    }
    if (id != watch->current) {
        on_other_message(watch, message, delta);
    }
    if (slice_trim(delta).size) {
        watch->checked = id;
        judge_place(watch, message);
        bool is_echo =
            message->role == ROLE_USER && came_in_this_run(watch->chat, message->arrival);
        if (message->role != ROLE_REASONING && !is_echo) {
            watch->spoke_at = watch->chat->ctx->place.index;
        }
    } else {
        watch->checked = NULL;
    }
    return true;
}

void text_watch_on_delta(struct text_watch *watch, const struct chat_id *id, struct slice delta) {
    if (!delta.size || (id != watch->checked && !begin_stretch(watch, id, delta))) {
        return;
    }
    const struct chat_message *message = id->message;
    /* A model cuts its text up. One that only extends its last answer does so too. */
    if (message->deltas == 1 && slice_trim(delta).size) {
        judge_old_answer(watch, message);
    }
    if (delta.size >= LEAST_REPEATED_CHARACTERS) {
        judge_repeat(watch->chat, message, message, delta);
        judge_accumulation(watch, message, delta);
    }
    watch->before[0] = watch->before[1];
    watch->before[1] = message->text;
}

/* Only now is it known whether the text was history, which a conformance rule names. */
void text_watch_end_run(struct text_watch *watch) {
    if (watch->misplaced.id) {
        report(watch->chat->ctx, CHECK_TEXT_IN_EARLIER_TURN,
               in_chat(NO_EVENT, site_at(&watch->misplaced.place, "/messageId")),
               "the user sees this text glued to message %s of an earlier turn, above the "
               "question; give each answer a new id",
               show(watch->misplaced.id->entry.key).text);
    }
    *watch = (struct text_watch){.chat = watch->chat};
}
