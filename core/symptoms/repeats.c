#include "core/symptoms/repeats.h"

#include "core/symptoms/lookup.h"

/* A user may well ask for three steps, to each of which the tool says only "ok". */
enum { LEAST_LOOP_ROUNDS = 3 };

/* Equal for equal calls with equal results; 0 if it has none. */
static fingerprint outcome_key(const struct chat *chat, const struct chat_call *call) {
    const struct chat_message *result = call->id->result;
    return result ? key_of(chat, ROLE_COUNT, call_key(chat, call), result->text.hash) : 0;
}

void repeat_watch_on_request(struct repeat_watch *watch) {
    const struct chat *chat = watch->chat;
    fingerprint last_round = 0;
    for (const struct chat_message *at = TAILQ_LAST(&chat->messages, chat_list);
         at && chat_is_in_this_turn(chat, at); at = TAILQ_PREV(at, chat_list, link)) {
        fingerprint round = 0;
        for (const struct chat_call *call = STAILQ_FIRST(&at->calls); call;
             call = STAILQ_NEXT(call, link)) {
            round += call->id->has_several_calls ? 0 : outcome_key(chat, call);
        }
        if (STAILQ_EMPTY(&at->calls)) {
            continue;
        }
        if (!round || (last_round && round != last_round)) {
            return;
        }
        last_round = round;
        watch->looping_call = call_key(chat, STAILQ_FIRST(&at->calls));
        watch->rounds++;
    }
}

static void report_sent_again(struct context *ctx, struct site site, const struct chat_id *id) {
    if (first_time_for(ctx, tool_of(id), CHECK_CALL_AGAIN_AFTER_ANSWER)) {
        report(ctx, CHECK_CALL_AGAIN_AFTER_ANSWER,
               about(tool_of(id), in_chat(event_of(id->call_arrival), site)),
               "the user gets tool call %s and its result twice, as they are sent again after the "
               "answer; leave out the calls that the final response only lists",
               show(id->entry.key).text);
    }
}

void repeat_watch_on_call(struct repeat_watch *watch, const struct chat_id *id, int64_t spoke_at) {
    const struct chat *chat = watch->chat;
    watch->last_call_at = chat->ctx->place.index;
    /* An earlier call with no result may have waited for approval. */
    if (is_from_earlier_turn(chat, id->call->holder) && (id->result || !id->call->is_restarted)) {
        suspect_note(&watch->misplaced, chat->ctx, id);
    } else if (id->result && came_in_this_run(chat, id->result_arrival) &&
               id->result_arrival.at < spoke_at) {
        report_sent_again(chat->ctx, here("/toolCallId"), id);
    }
}

void repeat_watch_on_second_result(const struct repeat_watch *watch, const struct chat_id *call) {
    struct context *ctx = watch->chat->ctx;
    if (!watch->misplaced.id && !call->has_several_calls &&
        !was_raised_for(ctx, tool_of(call), CHECK_CALL_AGAIN_AFTER_ANSWER) &&
        first_time_for(ctx, tool_of(call), CHECK_SECOND_RESULT)) {
        report(
            ctx, CHECK_SECOND_RESULT, in_chat(event_of(call->result_arrival), here("/toolCallId")),
            "tool call %s now has two results, so the user may see the wrong one and a model "
            "provider may refuse the next turn; send one, or reuse the messageId %s to replace it",
            show(call->entry.key).text, show(call->result->id->entry.key).text);
    }
}

/* The run's calls so far, by what they hold. The numbers are positions in `calls`, from 1. */
struct seen {
    struct lookup lookup;
    const struct chat_call **calls;
    size_t count;
};

static const struct chat_call *see(struct seen *seen, fingerprint key,
                                   const struct chat_call *call) {
    size_t position = lookup_get(&seen->lookup, key);
    if (!position) {
        seen->calls[seen->count++] = call;
        lookup_set(&seen->lookup, key, seen->count);
    }
    return position ? seen->calls[position - 1] : NULL;
}

static void judge_twins(struct context *ctx, const struct chat_call *first,
                        const struct chat_call *second, struct site site) {
    if (first->holder != second->holder && first->id != second->id &&
        first_time_for(ctx, first->tool, CHECK_CALL_UNDER_TWO_IDS)) {
        report(ctx, CHECK_CALL_UNDER_TWO_IDS,
               about(first->tool, in_chat(event_of(first->id->call_arrival), site)),
               "the user gets two cards, and the frontend runs its tool twice, as calls %s and %s "
               "are equal; send the call once, or if both are meant, give them one parentMessageId",
               show(first->id->entry.key).text, show(second->id->entry.key).text);
    }
}

static void judge_pending(const struct repeat_watch *watch, struct seen *seen,
                          const struct item *item, const struct chat_call *call) {
    struct context *ctx = watch->chat->ctx;
    fingerprint key = call_key(watch->chat, call);
    const struct chat_call *twin = see(seen, key, call);
    if (twin) {
        judge_twins(ctx, twin, call, untyped(site_at(&item->closed_at, NULL)));
    }
    if (watch->rounds >= LEAST_LOOP_ROUNDS && key == watch->looping_call &&
        first_time(ctx, CHECK_FRONTEND_CALL_LOOPS)) {
        report(
            ctx, CHECK_FRONTEND_CALL_LOOPS,
            about(call->tool, in_chat(item->opened_at, untyped(site_at(&item->closed_at, NULL)))),
            "the frontend runs %s again and again: call %s repeats the last %zu, though each "
            "got the same result; pass the request's tool messages on to the model",
            show(item->tool->entry.key).text, show(call->id->entry.key).text, watch->rounds);
    }
}

/* A poll is followed by more text, or has another result. */
static void judge_answered(const struct chat *chat, struct seen *seen, const struct item *item,
                           int64_t spoke_at) {
    const struct chat_call *call = item->in_chat->call;
    const struct chat_call *twin = see(seen, outcome_key(chat, call), call);
    if (twin && twin->id->result_arrival.at < spoke_at && spoke_at < item->opened_at) {
        report_sent_again(chat->ctx, untyped(site_at(&item->closed_at, NULL)), twin->id);
    }
}

/* A snapshot may add the twin of a call that was streamed. */
static void judge_listed_twins(const struct repeat_watch *watch, const struct seen *seen) {
    const struct chat *chat = watch->chat;
    for (const struct chat_message *at = TAILQ_LAST(&chat->messages, chat_list);
         at && came_in_this_run(chat, at->arrival); at = TAILQ_PREV(at, chat_list, link)) {
        for (const struct chat_call *call = STAILQ_FIRST(&at->calls); call;
             call = STAILQ_NEXT(call, link)) {
            size_t position = call->id->result || call->id->call_arrival.is_streamed
                                  ? 0
                                  : lookup_get(&seen->lookup, call_key(chat, call));
            if (position) {
                judge_twins(chat->ctx, seen->calls[position - 1], call, here(NULL));
            }
        }
    }
}

void repeat_watch_judge_calls(struct repeat_watch *watch, int64_t spoke_at) {
    struct chat *chat = watch->chat;
    const struct item *first = STAILQ_FIRST(&watch->calls->in_run);
    size_t count = 0;
    bool has_suspect = spoke_at && watch->last_call_at > spoke_at;
    for (const struct item *item = first; item; item = STAILQ_NEXT(item, call_link)) {
        count++;
        has_suspect |= !item->run.answered;
    }
    if (!has_suspect) {
        return;
    }
    size_t bytes = count * sizeof(struct chat_call *);
    struct seen seen = {.calls = (const struct chat_call **)chat_alloc(chat, bytes)};
    bool is_ready = lookup_init(&seen.lookup, chat, count) && seen.calls;
    for (const struct item *item = first; is_ready && item; item = STAILQ_NEXT(item, call_link)) {
        const struct chat_call *call = item->in_chat ? item->in_chat->call : NULL;
        if (call && call->id->result) {
            judge_answered(chat, &seen, item, spoke_at);
        } else if (call && call_is_frontend(chat->ctx, item)) {
            judge_pending(watch, &seen, item, call);
        }
    }
    if (is_ready) {
        judge_listed_twins(watch, &seen);
    }
    lookup_fini(&seen.lookup);
    chat_free(chat, (void *)seen.calls, bytes);
}

/* Only now is it known whether the call was history, which a conformance rule names. */
void repeat_watch_end_run(struct repeat_watch *watch) {
    if (watch->misplaced.id) {
        report(
            watch->chat->ctx, CHECK_CALL_IN_EARLIER_TURN,
            about(tool_of(watch->misplaced.id),
                  in_chat(NO_EVENT, site_at(&watch->misplaced.place, NULL))),
            "the user sees tool call %s in an earlier turn, above the question, as its id or its "
            "parent's was used there; make new ids for each turn",
            show(watch->misplaced.id->entry.key).text);
    }
    watch->misplaced.id = NULL;
}
