/* Everything that the rules remember by id. Records live as long as the validator.
 * What is scoped to a run carries that run's serial, and counts for nothing in another. */
#pragma once

#include "core/findings.h"
#include "core/json/document.h"

enum id_space {
    SPACE_TEXT, /* these four are the kinds of struct item */
    SPACE_CALL,
    SPACE_REASONING,
    SPACE_SPAN,
    SPACE_MESSAGE,
    SPACE_OWNER,
    SPACE_STEP_NAME,
    SPACE_TOOL,
    SPACE_INTERRUPT,
    SPACE_RESUME,
    SPACE_TEXT_VALUE, /* fingerprints of names and other values */
};

/* Steps are keyed within their owner and runs within their thread: that one's hash, with this bit
 * set, is the space. */
#define SPACE_DERIVED ((uint64_t)1 << 63)

enum { ITEM_KINDS = SPACE_SPAN + 1, CHUNK_KINDS = SPACE_REASONING + 1 };

/* What an opener says of its item: role and name, or tool name and parent message. */
struct traits {
    fingerprint values[2];
};

/* The text or arguments that the request holds under an id. */
struct history_text {
    fingerprint hash;
    size_t size;
};

/* The place where one owner's chunks go. */
struct lane {
    TAILQ_ENTRY(lane) link;
    struct owner *owner;
    bool open;
    bool borrowed; /* `item` belongs to an explicit START, so closing the lane leaves it open */
    enum id_space kind;
    struct item *item; /* NULL if the opener had no id; stays after the lane closes */
    struct traits traits;
    int64_t opened_at;
};

enum subagent_state { SUBAGENT_UNANNOUNCED, SUBAGENT_ACTIVE, SUBAGENT_ENDED, SUBAGENT_SUSPENDED };

/* A subagentRunId. The parent agent is the NULL owner. */
struct owner {
    struct entry entry;
    struct lane lane;
    TAILQ_ENTRY(owner) link;
    uint64_t run;
    enum subagent_state state;
    int64_t changed_at;
    int64_t first_tagged_at;
    uint64_t spare_ends;
};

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

struct activity {
    LIST_ENTRY(activity) link;
    struct message *message;
    struct document content;
    int64_t set_at;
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
    uint64_t listed_in;
    uint64_t owner_reported_in; /* a run, for its activity */
    fingerprint answers;        /* the call, for a result */
    fingerprint encrypted;
    struct traits traits;
    struct history_text history;
    struct claim text_claim;
    struct claim reasoning_claim; /* shared by a span and a message of the same id */
    struct claim activity_claim;
    struct activity *activity; /* owned; NULL unless a snapshot made one */
};

/* What holds of an item during one run. */
struct item_in_run {
    uint64_t serial;
    bool open;
    bool silent; /* its START was lost, and that has been reported */
    bool reopened;
    bool chunked;
    bool owner_reported;
    bool traits_reported;
    bool mixing_reported;
    bool is_new_call;
    bool listed_call; /* in the run's list of calls */
    bool answered;
    bool excused; /* may count as answered or not */
    bool pending;
    bool arguments_lost;
    bool arguments_held;
    uint64_t spare_ends;
    struct render_attempt *render; /* of a call to render_a2ui; see a2ui/tools.c */
};

/* A text message, tool call, reasoning message or span. */
struct item {
    struct entry entry; /* its space is its kind */
    struct item_in_run run;
    TAILQ_ENTRY(item) open_link;
    STAILQ_ENTRY(item) call_link;
    struct message *message; /* NULL for a call */
    struct claim *claim;
    struct lane *lane; /* while one holds it */
    bool was_closed;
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
    const struct mark *tool; /* of a call, if its name is among the frontend's tools */
    fingerprint encrypted;
};

struct step_name {
    struct entry entry;
    LIST_HEAD(, step) open;
};

struct step {
    struct entry entry;
    TAILQ_ENTRY(step) open_link;
    LIST_ENTRY(step) name_link;
    struct owner *owner;
    uint64_t run;
    bool open;
    int64_t opened_at;
    uint64_t spare_ends;
};

/* A record with one number to it. */
struct mark {
    struct entry entry;
    int64_t value;
};

struct ids {
    struct table table;
    struct entry *recent[SPACE_OWNER + 1]; /* most events name what the one before did */
    struct buffer scratch;
    size_t bytes; /* of the records, as charged to the account */
};

/* Charges memory that lives as long as the ids. If that is refused, they are lost. */
bool ids_charge(agui_validator *v, size_t bytes);
/* For what is freed sooner. */
void ids_refund(agui_validator *v, size_t bytes);

/* `id` is a JSON string. These return NULL for any other value, and once ids are lost. */
void *ids_find(agui_validator *v, uint64_t space, struct jvalue id);
/* Makes a zeroed record if there is none, and only then sets `*is_new`, which may be NULL. */
void *ids_get(agui_validator *v, uint64_t space, struct jvalue id, size_t record_size,
              bool *is_new);

/* The text of a JSON string, valid until the next call to any function here. */
struct slice text_of(agui_validator *v, struct jvalue string);

/* 0 for any other value. */
fingerprint fingerprint_of(agui_validator *v, struct jvalue string);
fingerprint fingerprint_text(const agui_validator *v, struct slice text);

/* Forgets every record. */
void ids_clear(agui_validator *v);
