/* The state machine, one group of rules a file. A `tag` is an event's owner, NULL for none.
 * Lookups return NULL for an id that is no string, and once a limit has lost the ids. */
#pragma once

#include "core/json/pointer.h"
#include "core/validator.h"

/* dispatch.c: one payload, step by step. */
void judge_payload(agui_validator *v, struct event *event, struct slice text);
/* The same, for an event that differs from the one just judged only in its delta and timestamp.
 * `*item` is NULL for the first of a row of them, and is this function's to keep. */
void judge_repeat(agui_validator *v, struct event *event, struct slice text, struct item **item);
/* For an event that a limit keeps us from reading. `type` may be unknown. */
void pass_over_event(agui_validator *v, enum event_type type, enum skip_reason reason);
/* A payload never reached the client as an event, and may have changed anything. */
void note_lost_payload(agui_validator *v);
bool event_type_is_retired(enum event_type type);

/* shape.c: an event's type and schema. */
/* Returns the type that was meant, or EVENT_UNKNOWN. */
enum event_type judge_unknown_type(agui_validator *v, const struct event *event);
void judge_shape(agui_validator *v, const struct event *event);
/* A pointer without its array indexes, so that one fault in every item of a list counts once. */
struct pointer pointer_pattern(const struct pointer *pointer);

/* transport.c: the response's head and framing. */
enum { CLIENT_MAX_FRAME = 10 << 20 };
void response_head_read(struct response_head *head, int status, const char *content_type,
                        bool has_length);
void judge_response_head(agui_validator *v, bool holds_no_events);
void judge_error_body(agui_validator *v, const struct event *first);
void judge_bare_line(agui_validator *v);
void judge_joined_frames(agui_validator *v);
void judge_frame_size(agui_validator *v, const struct payload *payload);
/* `cause` is NULL for a frame that is well formed but of no known type. */
void judge_undecoded_frame(agui_validator *v, const char *cause);

/* ending.c */
void judge_ending(agui_validator *v, agui_ending ending, enum frame_tail tail, bool tail_was_event);

/* timing.c */
void timing_note_request_sent(agui_validator *v);
void timing_note_head(agui_validator *v);
void timing_note_read(agui_validator *v);
void timing_note_decoded(agui_validator *v, size_t bytes);
void timing_note_event(agui_validator *v, const struct event *event);
void timing_judge_silence(agui_validator *v);
void timing_judge_complete_body(agui_validator *v);

/* version.c */
struct version version_of(const agui_validator *v, struct jvalue declared);
void judge_run_version(agui_validator *v, struct jvalue declared);
void judge_request_version(agui_validator *v, struct jvalue declared);

/* run.c: where an event stands in its run. */
void run_init(agui_validator *v);
void run_set_labels(agui_validator *v, struct jvalue thread_id, struct jvalue run_id);
/* Takes ids and version from a RUN_STARTED, ahead of the findings on it. */
void run_announce(agui_validator *v, const struct event *event);
/* For an event that finds no run open. Returns whether it goes on to the other rules. */
bool run_admit(agui_validator *v, const struct event *event);
void on_run_started(agui_validator *v, const struct event *event);
void on_run_finished(agui_validator *v, const struct event *event);
void on_run_error(agui_validator *v, const struct event *event);

/* outcome.c */
agui_outcome outcome_named_by(const struct event *event);
void judge_outcome(agui_validator *v, const struct event *event);
void judge_usage(agui_validator *v, const struct event *event);

/* items.c: opening, continuing and closing, the same for all four kinds. */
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

/* Finds or makes the item, as it stands in the current run. */
struct item *item_get(agui_validator *v, enum id_space kind, struct jvalue id);
struct item *item_find(agui_validator *v, enum id_space kind, struct jvalue id);
struct traits traits_of(agui_validator *v, enum id_space kind, const struct event *event);
void item_start(agui_validator *v, struct item *item, const struct event *event, struct owner *tag);
void item_open_silently(agui_validator *v, struct item *item, struct owner *tag);
void item_continue(agui_validator *v, struct item *item, const struct event *event,
                   struct owner *tag);
void item_end(agui_validator *v, struct item *item, struct owner *tag);
void judge_open_items(agui_validator *v, enum id_space kind);
void items_drop(agui_validator *v);

/* content.c: what streams into an item. */
void content_begin_part(agui_validator *v, struct item *item);
void content_append(agui_validator *v, struct item *item, struct jvalue delta);
void content_judge_closed(agui_validator *v, struct item *item);
/* Judges arguments that stopped short, now that no more can come. */
void content_judge_held(agui_validator *v, bool run_was_cut);
void content_discard(agui_validator *v, struct item *item);
struct history_text history_text_of(agui_validator *v, struct jvalue string);

/* calls.c */
void tools_add(agui_validator *v, struct jvalue tools, bool for_this_run_only);
bool call_is_frontend(const agui_validator *v, const struct item *call);
void call_enlist(agui_validator *v, struct item *call);
/* Notes the tool, judges the parent message, and returns the owner that the call gets. */
struct owner *call_start(agui_validator *v, struct item *call, const struct event *event,
                         struct owner *tag);
void on_tool_call_result(agui_validator *v, const struct event *event, struct owner *tag);
void judge_unanswered_calls(agui_validator *v, struct jvalue pending);

/* chunks.c */
void on_chunk(agui_validator *v, enum id_space kind, const struct event *event, struct owner *tag);
void lane_close(agui_validator *v, struct lane *lane);
void lanes_close_all(agui_validator *v);
void lanes_drop(agui_validator *v);

static inline struct lane *lane_of(agui_validator *v, struct owner *owner) {
    return owner ? &owner->lane : &v->open.parent_lane;
}

/* steps.c */
void on_step_started(agui_validator *v, const struct event *event, struct owner *tag);
void on_step_finished(agui_validator *v, const struct event *event, struct owner *tag);
void judge_open_steps(agui_validator *v);
void steps_drop(agui_validator *v);

/* owners.c: subagents, and what belongs to whom. */
struct owner *owner_get(agui_validator *v, struct jvalue id);
struct shown owner_show(const struct owner *owner);
void claim_set(const agui_validator *v, struct claim *claim, struct owner *owner);
void claim_set_if_free(const agui_validator *v, struct claim *claim, struct owner *owner);
/* Reports, and returns true, if a tag contradicts the claim on the thing `id`. */
bool judge_claim(agui_validator *v, enum check check, const struct claim *claim,
                 const struct owner *tag, const char *noun, const struct entry *id);
void on_subagent_started(agui_validator *v, const struct event *event, struct owner *subagent);
void on_subagent_ended(agui_validator *v, const struct event *event, struct owner *subagent);
void judge_active_subagents(agui_validator *v);

/* messages.c: one id, one message. */
struct message *message_get(agui_validator *v, struct jvalue id);
void message_use(agui_validator *v, struct message *message, enum message_kind kind,
                 fingerprint answers);
void on_encrypted_value(agui_validator *v, const struct event *event, struct owner *tag);

/* history.c: lists of messages. */
enum history_origin { HISTORY_REQUEST, HISTORY_ECHO, HISTORY_SNAPSHOT };
void history_read(agui_validator *v, struct jvalue messages, enum history_origin origin);

/* state.c */
void state_adopt(agui_validator *v, struct jvalue state, enum state_knowledge knowledge);
void state_lose(agui_validator *v);
void on_state_snapshot(agui_validator *v, const struct event *event);
void on_state_delta(agui_validator *v, const struct event *event);

/* activities.c */
void activity_set(agui_validator *v, struct message *message, struct jvalue content);
void activities_clear(agui_validator *v);
void on_activity_snapshot(agui_validator *v, const struct event *event, struct owner *tag);
void on_activity_delta(agui_validator *v, const struct event *event, struct owner *tag);

/* patches.c */
struct patch_flaws {
    const char *cause; /* what is wrong with the first malformed step; NULL if there is none */
    size_t index;
    const char *member;       /* "", "/op" or "/path" */
    struct jvalue unknown_op; /* the first one before any malformed step */
    size_t unknown_index;
};
struct patch_flaws patch_find_flaws(struct jvalue steps);
/* Applies the steps in the event's field `field`, and reports a failure under `check`. */
void judge_patch(agui_validator *v, struct document *document, const struct event *event,
                 enum field field, enum check check, struct site site);

/* passthrough.c */
void on_raw(agui_validator *v, const struct event *event);
void on_custom(agui_validator *v, const struct event *event);

/* request.c */
void judge_request(agui_validator *v, struct jvalue body);
/* The thread that a request names, going by its start alone. 0 if that does not tell. */
fingerprint request_peek_thread(agui_validator *v, struct slice start);

/* thread_rules.c: the rules that rest on the thread's previous exchange. */
void thread_take_notes(agui_validator *v);
void judge_resume(agui_validator *v, struct jvalue resume);
/* Whether the previous exchange left this message or call another encryptedValue. */
bool thread_lost_value(const agui_validator *v, const struct entry *id, fingerprint encrypted);
void thread_note_run(agui_validator *v);
void thread_note_interrupts(agui_validator *v, struct jvalue interrupts);
void thread_leave_notes(agui_validator *v);
/* No more of the request will be judged. One that went unread keeps its agent's threads in doubt
 * until the response shows whether it was a turn. */
void thread_close_request(agui_validator *v);
/* The exchange was AG-UI, or may have been. */
void thread_doubt_if_unread(agui_validator *v);
/* No later exchange need wait for this one. */
void thread_end_turn(agui_validator *v);
