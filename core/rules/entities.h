/* The records that several groups of rules share: messages, items, and the subagents that own them.
 * What is scoped to a run carries that run's serial, and counts for nothing in another.
 * Throughout the rules, a `tag` is the owner that an event names, or NULL if it names none. */
#pragma once

#include "core/decode/event.h"
#include "core/rules/ids.h"

enum { ITEM_KINDS = SPACE_SPAN + 1, CHUNK_KINDS = SPACE_REASONING + 1 };

/* What an opening event says of its item: role and name, or tool name and parent message. */
struct traits {
    fingerprint values[2];
};

/* The text or arguments that the request holds under an id. */
struct history_text {
    fingerprint hash;
    size_t size;
};

/* Where one owner's chunks go: it holds the one item that they currently continue. */
struct chunk_stream {
    TAILQ_ENTRY(chunk_stream) link;
    struct owner *owner;
    bool open;
    bool borrowed; /* `item` belongs to an explicit START, and outlasts this stream */
    enum id_space kind;
    struct item *item; /* NULL if the opener had no id; stays after the stream closes */
    struct traits traits;
    int64_t opened_at;
};

enum subagent_state { SUBAGENT_UNANNOUNCED, SUBAGENT_ACTIVE, SUBAGENT_ENDED, SUBAGENT_SUSPENDED };

/* A subagentRunId. The parent agent is the NULL owner. */
struct owner {
    struct entry entry;
    struct chunk_stream chunk_stream;
    TAILQ_ENTRY(owner) link;
    uint64_t run;
    enum subagent_state state;
    int64_t changed_at;
    int64_t first_tagged_at;
    uint64_t spare_ends; /* one for each repeated start, whose end is no second fault */
};

/* Which owner something belongs to, in the run with that serial. */
struct claim {
    struct owner *owner;
    uint64_t run;
};

enum message_kind {
    MESSAGE_UNSEEN,
    MESSAGE_TEXT,
    MESSAGE_REASONING,
    MESSAGE_ACTIVITY,
    MESSAGE_RESULT
};

/* One message id, whatever it has been used for. */
struct message {
    struct entry entry;
    enum message_kind kind;
    bool can_be_parent;
    bool in_request;
    bool sharing_reported;
    bool activity_reported;
    int64_t first_used_at;
    uint64_t listed_in;         /* the last list of messages that had it, by number */
    uint64_t owner_reported_in; /* a run, for its activity */
    fingerprint answers;        /* the call, for a result */
    fingerprint encrypted;
    struct traits traits;
    struct history_text history;
    struct claim text_claim;
    struct claim reasoning_claim; /* shared by a span and a message of the same id */
    struct claim activity_claim;
    struct activity *activity; /* NULL unless a snapshot made one; activities.c owns it */
};

enum call_in_run { CALL_NOT_OPENED, CALL_NEW, CALL_FROM_EARLIER };

enum text_state {
    TEXT_GATHERING,
    TEXT_UNFINISHED, /* arguments that stopped short, which a reopening may yet complete */
    TEXT_LOST,       /* a piece is missing, so the rest is not judged */
};

/* One of the frontend's tools. */
struct tool {
    struct entry entry;
    int64_t run;            /* the only one that has it, or -1 for all */
    struct jvalue required; /* its schema's list of names, whose text follows here */
    char text[];
};

/* What holds of an item during one run. */
struct item_in_run {
    uint64_t serial;
    bool open;
    bool silent; /* draws no findings: its lost START was reported, or 0.x has no rules for it */
    bool reopened;
    bool chunked;
    bool owner_reported;
    bool traits_reported;
    bool mixing_reported;
    bool answered;
    bool excused; /* after a fault in the call, nothing is said of its result */
    bool pending; /* pendingToolCallIds names it */
    enum call_in_run call : 8;
    enum text_state text : 8;
    uint64_t spare_ends;           /* as for an owner */
    struct jvalue lacks;           /* a name that its tool requires, once it has closed without */
    struct render_attempt *render; /* of a call to render_a2ui; A2UI owns and clears it */
};

/* A text message, tool call, reasoning message or span. */
struct item {
    struct entry entry; /* its space is its kind */
    struct item_in_run run;
    TAILQ_ENTRY(item) open_link;
    STAILQ_ENTRY(item) call_link;
    SLIST_ENTRY(item) turn_link;
    struct message *message; /* NULL for a call */
    struct claim *claim;
    struct chunk_stream *chunk_stream; /* while one holds it */
    bool was_closed;
    bool is_listed;            /* among the tool calls of the request or a snapshot */
    bool has_answer;           /* in the request or a snapshot */
    bool may_continue_earlier; /* arguments from the request or an earlier run, now discarded */
    int64_t first_opened_at;
    int64_t opened_at;
    struct place closed_at;
    struct traits traits;
    struct history_text history;
    struct buffer text; /* arguments, or text that may repeat history */
    size_t part_start;  /* where the latest opening begins in `text` */
    struct claim call_claim;
    fingerprint tool_name;   /* of a call, as the subject of its findings; or 0 */
    const struct tool *tool; /* of a call, if its name is among the frontend's tools */
    fingerprint encrypted;
    struct chat_id *in_chat; /* its id in the conversation, which owns that; NULL until it starts */
};

/* What differs between the four kinds of item. */
struct item_kind {
    const char *noun;
    const char *start_type;
    const char *end_type;
    const char *id_pointer;
    const char *trait_pointers[2];
    enum field id_field;
    enum field trait_fields[2];
    enum check content_not_open;
    enum check end_not_open;
    enum check started_twice;
    enum check left_open;
    enum check wrong_owner;
};
extern const struct item_kind item_kinds[ITEM_KINDS];

static inline const struct item_kind *kind_of(const struct item *item) {
    return &item_kinds[item->entry.space];
}

/* As ids_get() and ids_find(). The record is as it stands in the current run. */
struct owner *owner_get(struct ids *ids, struct jvalue id);
struct message *message_get(struct ids *ids, struct jvalue id);
struct item *item_get(struct ids *ids, enum id_space kind, struct jvalue id);
struct item *item_find(struct ids *ids, enum id_space kind, struct jvalue id);
/* The `tool_name` of the call with this id; 0 if there is none. */
fingerprint tool_of_call(struct ids *ids, struct jvalue id);
/* For ids_clear(). */
void entity_release(struct entry *record);
