#include "core/conversation/pairing.h"

enum stray_kind {
    STRAY_NONE,
    STRAY_DETACHED, /* another message stands between it and its call */
    STRAY_EARLY,    /* it stands before any call with that id */
};

/* One for each message, by its rank. */
struct stray {
    enum stray_kind kind;
    struct chat_message *message;
    struct chat_message *holder; /* of the call that it goes to, once that is known */
};

static bool separates(const struct chat_message *message) {
    return message->role != ROLE_TOOL && message->role != ROLE_ACTIVITY &&
           message->role != ROLE_REASONING;
}

static struct chat_message *answer(struct chat_id *id) {
    struct chat_call *call = id->unanswered;
    call->is_answered = true;
    id->unanswered = call->older_unanswered;
    return call->holder;
}

/* Leaves each id with a stack of its calls that have no result right after them. */
static void find_strays(struct chat *chat, struct stray strays[]) {
    const struct chat_message *anchor = NULL;
    for (struct chat_message *at = TAILQ_FIRST(&chat->messages); at; at = TAILQ_NEXT(at, link)) {
        struct chat_id *id = at->answers;
        strays[at->rank].message = at;
        anchor = separates(at) ? at : anchor;
        if (id && id->unanswered && id->unanswered->holder == anchor) {
            answer(id);
        } else if (id) {
            strays[at->rank].kind = !id->call        ? STRAY_EARLY
                                    : id->unanswered ? STRAY_DETACHED
                                                     : STRAY_NONE;
        }
        for (struct chat_call *call = STAILQ_FIRST(&at->calls); call;
             call = STAILQ_NEXT(call, link)) {
            chat_index_call(call);
            call->is_answered = false;
            call->older_unanswered = call->id->unanswered;
            call->id->unanswered = call;
        }
    }
}

static void match_strays(struct stray strays[], size_t count) {
    for (size_t rank = count; rank--;) {
        struct chat_id *id =
            strays[rank].kind == STRAY_DETACHED ? strays[rank].message->answers : NULL;
        while (id && id->unanswered && id->unanswered->holder->rank > rank) {
            id->unanswered = id->unanswered->older_unanswered;
        }
        strays[rank].holder = id && id->unanswered ? answer(id) : NULL;
    }
    for (size_t rank = 0; rank < count; rank++) {
        struct chat_id *id =
            strays[rank].kind == STRAY_EARLY ? strays[rank].message->answers : NULL;
        if (id && id->call && !id->has_several_calls && !id->call->is_answered) {
            id->call->is_answered = true;
            strays[rank].holder = id->call->holder;
        }
    }
}

/* After the results that are there, and before any reasoning that leads to the next message. */
static struct chat_message *place_under(struct chat_message *holder) {
    struct chat_message *place = holder;
    bool met_reasoning = false;
    for (struct chat_message *at = TAILQ_NEXT(holder, link); at && !separates(at);
         at = TAILQ_NEXT(at, link)) {
        met_reasoning = at->role != ROLE_TOOL && (met_reasoning || at->role == ROLE_REASONING);
        place = met_reasoning ? place : at;
    }
    return place;
}

static void move_strays(struct chat *chat, const struct stray strays[], size_t count) {
    for (const struct stray *stray = strays; stray < strays + count; stray++) {
        if (stray->holder) {
            TAILQ_REMOVE(&chat->messages, stray->message, link);
        }
    }
    for (const struct stray *stray = strays; stray < strays + count; stray++) {
        struct chat_message *holder = stray->holder;
        if (holder) {
            struct chat_message *place =
                holder->last_result ? holder->last_result : place_under(holder);
            TAILQ_INSERT_AFTER(&chat->messages, place, stray->message, link);
            holder->last_result = stray->message;
        }
    }
}

void keep_results_with_calls(struct chat *chat) {
    uint32_t count = 0;
    for (struct chat_message *at = TAILQ_FIRST(&chat->messages); at; at = TAILQ_NEXT(at, link)) {
        at->rank = count++;
        at->last_result = NULL;
    }
    struct stray *strays = chat_alloc(chat, count * sizeof *strays);
    if (!strays) {
        return;
    }
    find_strays(chat, strays);
    match_strays(strays, count);
    move_strays(chat, strays, count);
    chat_free(chat, strays, count * sizeof *strays);
    for (struct chat_message *at = TAILQ_FIRST(&chat->messages); at; at = TAILQ_NEXT(at, link)) {
        for (struct chat_call *call = STAILQ_FIRST(&at->calls); call;
             call = STAILQ_NEXT(call, link)) {
            call->id->call = call->id->unanswered = NULL;
        }
    }
}
