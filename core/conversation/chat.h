/* The list of messages that the client holds, and the index that finds them by id. It owns all
 * records, and charges them to max-conversation-bytes. Once that limit or memory has lost it, the
 * functions that make a record return NULL, and the list is good only for chat_fini(). */
#pragma once

#include "core/conversation/digest.h"
#include "core/findings/text.h"

enum role {
    ROLE_USER,
    ROLE_ASSISTANT,
    ROLE_SYSTEM,
    ROLE_DEVELOPER,
    ROLE_TOOL,
    ROLE_REASONING,
    ROLE_ACTIVITY,
    ROLE_COUNT, /* a role that the client does not know */
};
extern const char *const role_names[ROLE_COUNT];

/* When the client first showed something. It stays when a snapshot restates that under its id. */
struct arrival {
    uint32_t run;     /* the run's serial, or 0 for the request */
    bool is_streamed; /* by events of its own, and not in a list of messages */
    int64_t at;       /* the event's index */
};

/* An id of messages, of calls, or of both. It stays where it is until chat_fini(). */
struct chat_id {
    struct entry entry;
    struct chat_message *message; /* the first with this id */
    struct chat_call *call;       /* the same */
    struct chat_message *result;  /* the first that answers a call with this id */
    bool has_several_calls;
    bool takes_new_arguments;    /* the next replace those of the call, whichever that is by then */
    uint32_t unended_in_run;     /* the client had no such call at its END, and thinks it open */
    struct arrival call_arrival; /* calls and results may move to other messages */
    struct arrival result_arrival;
    /* Scratch space for the merge of a snapshot; NULL at other times. */
    struct listed *listed;
    struct chat_call *unanswered;
};

struct chat_call {
    STAILQ_ENTRY(chat_call) link;
    struct chat_id *id;
    struct chat_message *holder;
    fingerprint tool;
    fingerprint subagent;
    struct digest arguments;
    bool is_as_streamed; /* no snapshot has given it other arguments */
    bool is_restarted;   /* it was started again, and has had no arguments since */
    bool is_answered;    /* these two are scratch space too */
    struct chat_call *older_unanswered;
    struct words *words; /* NULL unless text is kept */
};

struct chat_message {
    TAILQ_ENTRY(chat_message) link;
    STAILQ_HEAD(, chat_call) calls;
    struct chat_id *id;
    struct chat_id *answers;          /* the call, for a result */
    struct chat_message *last_result; /* the one put after it last; a shortcut, or NULL */
    struct chat_message *twin;        /* the next place in which a snapshot put this one object */
    struct words *words;              /* NULL unless text is kept */
    struct digest text;               /* of a result, `hash` is a fingerprint of its content */
    fingerprint name;                 /* of the speaker, or the type of an activity */
    fingerprint subagent;
    struct arrival arrival;
    int64_t grown_at;     /* the event of its latest delta */
    uint32_t deltas;      /* that were not empty, since it was last set whole */
    uint32_t rank;        /* never falls along the list, and rises at all but results */
    uint32_t turn;        /* see chat_is_in_this_turn() */
    uint32_t attachments; /* the parts of its content that are not text */
    enum role role : 8;
    bool has_parts;
};

TAILQ_HEAD(chat_list, chat_message);

/* It must not move. */
struct chat {
    struct context *ctx;
    struct chat_list messages;
    size_t count;
    struct table ids;
    struct chat_id *question;  /* the id of the last user message, or NULL */
    uint32_t turn;             /* counts user messages, from 1 */
    uint64_t base;             /* of the digests; set with the first id */
    struct kept *kept;         /* NULL unless text is kept; see keep.h */
    struct tree_budget budget; /* of the limit, for `bytes` and for the kept values */
    size_t bytes;
    size_t steps; /* see chat_spend() */
};

void chat_init(struct chat *chat, struct context *ctx);
/* The messages must have been freed. */
void chat_fini(struct chat *chat);

static inline bool chat_is_lost(const struct chat *chat) {
    return is_lost(chat->ctx, NEED_CONVERSATION);
}

/* This turn is the last user message and all that came after it. */
static inline bool chat_is_in_this_turn(const struct chat *chat,
                                        const struct chat_message *message) {
    return message->turn == chat->turn;
}

static inline struct arrival arrival_now(const struct chat *chat, bool is_streamed) {
    return (struct arrival){(uint32_t)chat->ctx->run_serial, is_streamed, chat->ctx->place.index};
}

void chat_lose(struct chat *chat, enum skip_reason reason);
/* Whether all went into the buffer. If not, the list is lost. */
bool chat_trusts(struct chat *chat, const struct buffer *buffer);

/* Zeroed memory that counts towards the limit. chat_free() accepts NULL. */
void *chat_alloc(struct chat *chat, size_t size);
void chat_free(struct chat *chat, void *block, size_t size);

/* Zeroed, it is empty. Its owner passes `data` and `capacity` to chat_free(). */
struct growing {
    void *data;
    size_t size;
    size_t capacity;
};
void chat_append_bytes(struct chat *chat, struct growing *growing, struct slice bytes);

/* For work that the size of the event does not pay for, such as a walk over the whole list. All of
 * it together is bounded, so that time stays linear. False if that has lost the list. */
bool chat_spend(struct chat *chat, size_t steps);

/* NULL for absent text. */
struct chat_id *chat_id_get(struct chat *chat, struct slice text);

/* A message that is in no list yet. The caller puts it in, or calls message_free(). */
struct chat_message *chat_message_new(struct chat *chat, struct chat_id *id, enum role role);
/* Adds a call to a message, but not to the index. */
struct chat_call *chat_call_new(struct chat *chat, struct chat_message *holder, struct chat_id *id);

/* Puts a message at the end. A user's message begins a turn. */
void chat_append(struct chat *chat, struct chat_message *message);
void chat_insert_result(struct chat *chat, struct chat_message *after, struct chat_message *result);
void chat_index_call(struct chat_call *call);

/* Any other change to the list goes between these two. */
void chat_unindex(struct chat *chat);
void chat_index(struct chat *chat);
