/* The inside of agui_validator: the state of one exchange, grouped by who keeps it. */
#pragma once

#include "core/config.h"
#include "core/decode/decompress.h"
#include "core/decode/layout.h"
#include "core/decode/media_type.h"
#include "core/rules/ids.h"
#include "core/skips.h"
#include "core/threads.h"

enum stage {
    STAGE_REQUEST,    /* no response head yet, or one that waits for the request's end */
    STAGE_UNDECIDED,  /* the first payload will tell what this is */
    STAGE_ERROR_BODY, /* only looking whether an error response holds events */
    STAGE_EVENTS,
    STAGE_A2UI, /* bare A2UI messages, to which no AG-UI rule applies */
    STAGE_IGNORING,
};

/* What a side's protocolVersion means for the findings that blame it. */
struct version {
    agui_column column;
    bool declared;
    bool beyond_us; /* newer or unreadable, so what we do not know may be legal */
};

struct run_ids {
    fingerprint thread;
    fingerprint run;
};

struct request_head {
    bool known;
    bool is_post;
    bool is_json;
    bool accepts_sse;
    bool accepts_ndjson;
    bool accepts_protobuf;
};

struct request {
    struct request_head head;
    struct decompressor *decompressor;
    struct buffer body; /* until the request ends */
    bool has_ended;
    bool closed;  /* no more of the body is wanted */
    bool unread;  /* it may have been a turn of one of the agent's threads */
    bool skipped; /* unread because of a limit */
    enum skip_reason skip_reason;
    fingerprint skipped_thread; /* 0 unless the part that did come names it */
    bool known;
    bool is_run;
    bool informs; /* known, and no replay: the stream is judged against it */
    bool malformed;
    bool has_tool_list;
    bool has_frontend_call;
    bool has_assistant_message;
    bool shows_earlier_turns; /* or at least does not prove that there were none */
    bool has_whole_history;   /* a call that it lacks was never made */
    const char *prefix;       /* of pointers into it */
    struct run_ids ids;
    struct version version;
};

/* Whether it went unread, and nothing shows it to be some other kind of upload. */
static inline bool request_may_hide_run(const struct request *request) {
    const struct request_head *head = &request->head;
    return request->unread &&
           (request->skipped_thread || !head->known || (head->is_post && head->is_json));
}

struct response_head {
    bool known;
    int status;
    enum media_type media_type;
    bool type_is_wrong;
    bool has_length;
    char content_type[64];
    struct buffer early_encoding; /* with its NUL, while the head waits for the request's end */
};

/* What agui_validator_feed_quickly() has left: a payload and the bytes that follow it, or of a
 * compressed body only bytes. */
struct put_off {
    bool is_allowed;          /* during that call */
    uint64_t findings_before; /* that call */
    bool is_due;
    struct payload payload; /* its text is in the framer, or at the start of `bytes` */
    struct buffer bytes;
    struct slice rest; /* in `bytes` */
};

struct body {
    struct decompressor *decompressor;
    struct framer framer;
    struct layout layout;
    struct buffer json;            /* of a protobuf frame */
    const struct payload *payload; /* while it is being judged */
    bool bare_line_seen;
    bool framing_reported; /* AGUI501 */
    bool joined_frames_seen;
    bool invalid_utf8_seen;
    bool truncated;
    struct put_off put_off;
};

/* A moment, and how much of our own time had passed by then. */
struct moment {
    agui_time at;
    agui_time own;
};

/* The events that follow a long silence. */
struct batch {
    agui_time wait; /* 0 if there is no batch */
    bool is_whole_body;
    agui_time own_wait; /* how much sooner its first byte may have come, unseen */
    agui_time first_byte_at;
    agui_time last_event_at;
    uint64_t bytes;
    uint64_t bytes_to_last_event;
    uint64_t deltas;
    double least_timestamp; /* 0 until there is one */
    double greatest_timestamp;
    uint64_t timestamps;
};

struct timing {
    struct moment now;
    struct moment last_byte;
    struct moment last_decoded_byte;
    struct moment terminal;
    bool body_began;
    uint64_t reads;
    uint64_t deltas;
    struct batch batch;
    bool silence_reported;
    bool buffering_reported;
    bool buffering_in_doubt; /* our own time may be what made the body look buffered */
    bool lingering_reported;
};

enum run_phase { RUN_NONE, RUN_OPEN, RUN_CLOSED };

/* The current run, or the last one. */
struct run {
    enum run_phase phase;
    uint64_t serial; /* from 1 */
    bool implicit;   /* it had no RUN_STARTED */
    bool maybe_history;
    bool straggler_reported;
    bool second_terminal_reported;
    bool tools_known;
    agui_outcome outcome;
    int64_t started_at;
    int64_t ended_at;
    struct run_ids ids;
    struct run_ids displaced_ids; /* of a run that this one cut short */
};

TAILQ_HEAD(item_list, item);
TAILQ_HEAD(lane_list, lane);

/* What is open in the current run, each list in order of opening. */
struct open_things {
    struct item_list items[ITEM_KINDS];
    TAILQ_HEAD(, step) steps;
    TAILQ_HEAD(, owner) subagents;
    struct lane_list lanes[CHUNK_KINDS];
    struct lane parent_lane;
    STAILQ_HEAD(, item) calls; /* closed ones too */
};

enum state_knowledge { STATE_NEVER_SET, STATE_FROM_REQUEST, STATE_FROM_STREAM, STATE_LOST };

struct shared_state {
    enum state_knowledge knowledge;
    struct document document;
    bool has_deltas; /* since the run's start or the last snapshot */
};

/* Facts about the stream as a whole. */
struct stream {
    bool has_typed_event;
    bool has_timestamp;
    bool has_encrypted_value;
    bool echo_reported;
    bool requested_run_seen;
    bool absent_version_reported;
    bool odd_version_reported;
    struct place last_run_start;
    int64_t payload_lost_at;     /* whatever was open or known then may have missed something */
    int64_t arguments_lost_at;   /* the same for open calls */
    int64_t call_chunks_lost_at; /* and for those that chunks opened */
    uint64_t message_lists;
    uint64_t retired_starts[2]; /* THINKING spans and messages so far */
    size_t argument_bytes;
};

struct thread_link {
    agui_threads *threads;
    int64_t unix_ms;
    struct turn turn;
    bool is_open; /* the turn is, so this exchange may leave notes */
    bool remembered;
    struct thread_notes notes;
};

enum { LABEL_CAPACITY = 160 };

struct agui_validator {
    const agui_config *config;
    const agui_callbacks *callbacks;
    void *user;
    agui_source source;
    enum stage stage;
    bool finished;
    unsigned features; /* a bit per enum feature */
    struct place place;
    agui_summary summary;
    struct version version;
    struct run run;
    struct stream stream;
    struct timing timing;
    struct body body;
    struct ids ids;
    struct open_things open;
    struct hash_key hash_key;
    struct response_head head;
    struct request request;
    struct shared_state state;
    struct tree_budget trees;
    LIST_HEAD(, activity) activities;
    struct a2ui *a2ui; /* NULL until some is met */
    struct thread_link thread;
    struct findings findings;
    struct skips skips;
    struct account account;
    char thread_label[LABEL_CAPACITY];
    char run_label[LABEL_CAPACITY];
};

static inline size_t limit_of(const agui_validator *v, agui_limit limit) {
    return v->config->limits[limit];
}

/* For text whose size some limit has bounded already. */
static inline struct buffer scratch_buffer(agui_validator *v) {
    return buffer_on_account(&v->account, SIZE_MAX);
}

/* The event being judged. */
static inline struct site here(const agui_validator *v, const char *pointer) {
    return site_at(v->place, pointer);
}
