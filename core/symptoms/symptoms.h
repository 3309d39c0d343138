/* Symptoms: legal traffic that breaks the chat. This hands each thing that happens to the checks
 * that look at it. All arguments are borrowed, and those of symptoms_init() until symptoms_fini().
 */
#pragma once

#include "core/symptoms/delivery.h"
#include "core/symptoms/reload.h"
#include "core/symptoms/repeats.h"
#include "core/symptoms/stall.h"
#include "core/symptoms/state.h"
#include "core/symptoms/text.h"

struct symptoms {
    struct chat *chat;
    bool are_on;
    struct text_watch text;
    struct repeat_watch repeats;
    struct delivery delivery;
    struct suspect empty_message;
    struct reload_watch reload;
    struct state_watch state;
    struct stall_watch stall;
};

void symptoms_init(struct symptoms *symptoms, struct chat *chat, const struct items *items,
                   const struct run *run, struct shared_state *state, struct thread_rules *thread);
void symptoms_fini(struct symptoms *symptoms);

/* Each of these comes after the conversation has taken the same. */
void symptoms_on_request(struct symptoms *symptoms, struct jvalue messages, struct jvalue state,
                         struct jvalue resume);
void symptoms_on_call(struct symptoms *symptoms, const struct chat_id *id);
void symptoms_on_result(struct symptoms *symptoms, struct answer answer, const struct event *event);
void symptoms_on_merge(struct symptoms *symptoms, const struct merge *merge);
/* For every event that belongs to no item. */
void symptoms_on_event(struct symptoms *symptoms, const struct event *event);

void symptoms_on_unread_event(struct symptoms *symptoms, enum event_type type);
void symptoms_on_ending(struct symptoms *symptoms, agui_ending ending);
