#include "core/symptoms/symptoms.h"

#include "core/rules/outcome.h"
#include "core/symptoms/additions.h"
#include "core/symptoms/address.h"
#include "core/symptoms/changes.h"

void symptoms_init(struct symptoms *symptoms, struct chat *chat, const struct items *items,
                   const struct run *run, struct shared_state *state, struct thread_rules *thread) {
    *symptoms = (struct symptoms){
        .chat = chat,
        .are_on = config_has_symptoms(chat->ctx->config),
        .text = {.chat = chat},
        .repeats = {.chat = chat, .calls = items->calls},
        .delivery = {.chat = chat, .calls = items->calls},
        .reload = {.chat = chat, .thread = thread},
        .state = {.ctx = chat->ctx, .state = state, .items = items, .thread = thread},
        .stall = {.ctx = chat->ctx, .items = items, .run = run, .delivery = &symptoms->delivery},
    };
}

void symptoms_fini(struct symptoms *symptoms) {
    state_watch_fini(&symptoms->state);
}

/* Once the client has failed, the user sees an error, which a rule has named. */
static bool go_on(const struct symptoms *symptoms) {
    return symptoms->are_on && !symptoms->chat->ctx->findings.client_stopped;
}

void symptoms_on_request(struct symptoms *symptoms, struct jvalue messages, struct jvalue state,
                         struct jvalue resume) {
    if (go_on(symptoms)) {
        text_watch_on_request(&symptoms->text);
        repeat_watch_on_request(&symptoms->repeats);
        delivery_on_request(&symptoms->delivery, resume);
        state_watch_on_request(&symptoms->state, messages, state);
    }
}

void symptoms_on_call(struct symptoms *symptoms, const struct chat_id *id) {
    symptoms->delivery.has_output = true;
    if (id->call) {
        repeat_watch_on_call(&symptoms->repeats, id, symptoms->text.spoke_at);
    }
}

void symptoms_on_result(struct symptoms *symptoms, struct answer answer,
                        const struct event *event) {
    symptoms->delivery.has_output = true;
    if (!answer.result) {
        return;
    }
    const struct chat_id *call = answer.result->answers;
    symptoms->text.answered = call;
    symptoms->text.checked = NULL;
    if (answer.is_second) {
        repeat_watch_on_second_result(&symptoms->repeats, call);
    }
    judge_result_form(symptoms->chat->ctx, call, event_field(event, FIELD_CONTENT), "/content");
}

void symptoms_on_merge(struct symptoms *symptoms, const struct merge *merge) {
    struct chat *chat = symptoms->chat;
    symptoms->text.checked = symptoms->text.current = NULL;
    if (!symptoms->are_on) {
        return;
    }
    for (size_t i = 0; i < merge->listed_count; i++) {
        const struct listed *listed = &merge->listed[i];
        const struct chat_message *message = listed->message;
        if (!chat_is_in_this_turn(chat, message) || !came_in_this_run(chat, message->arrival)) {
            continue;
        }
        symptoms->delivery.has_output |=
            is_visible(message) && (message->role == ROLE_ASSISTANT || message->role == ROLE_TOOL ||
                                    message->role == ROLE_ACTIVITY);
        if (message->answers &&
            event_of(message->answers->result_arrival) == chat->ctx->place.index) {
            judge_result_form(chat->ctx, message->answers, jvalue_get(listed->source, "content"),
                              pointer_format("/messages/%zu/content", listed->index).text);
        }
    }
    if (!judge_changes(chat, merge)) {
        judge_additions(chat, merge, &symptoms->empty_message);
    }
}

static void end_run(struct symptoms *symptoms) {
    text_watch_end_run(&symptoms->text);
    repeat_watch_end_run(&symptoms->repeats);
    symptoms->empty_message.id = NULL;
    symptoms->delivery.has_asked = false;
}

static void on_run_finished(struct symptoms *symptoms, agui_outcome outcome) {
    struct delivery *delivery = &symptoms->delivery;
    delivery->has_output |= symptoms->text.spoke_at || symptoms->state.has_changed;
    if (outcome == AGUI_OUTCOME_SUCCESS) {
        judge_delivery(delivery);
    }
    if (outcome == AGUI_OUTCOME_SUCCESS || outcome == AGUI_OUTCOME_INTERRUPT) {
        repeat_watch_judge_calls(&symptoms->repeats, symptoms->text.spoke_at);
        judge_empty_message(symptoms->chat->ctx, &symptoms->empty_message);
    }
    delivery->has_output |= outcome != AGUI_OUTCOME_SUCCESS || delivery->has_asked;
    end_run(symptoms);
}

void symptoms_on_event(struct symptoms *symptoms, const struct event *event) {
    if (!go_on(symptoms)) {
        return;
    }
    state_watch_on_event(&symptoms->state, event);
    if (chat_is_lost(symptoms->chat)) {
        return;
    }
    reload_watch_on_event(&symptoms->reload, event);
    switch (event->type) {
    case EVENT_RUN_FINISHED:
        on_run_finished(symptoms, outcome_named_by(event));
        break;
    case EVENT_RUN_ERROR:
        symptoms->delivery.has_output |= symptoms->text.spoke_at > 0;
        end_run(symptoms);
        break;
    case EVENT_ACTIVITY_SNAPSHOT:
    case EVENT_ACTIVITY_DELTA:
        symptoms->delivery.has_output = true;
        symptoms->text.checked = NULL;
        break;
    case EVENT_STEP_STARTED:
        symptoms->text.row.length = 0;
        break;
    case EVENT_CUSTOM:
        delivery_on_custom(&symptoms->delivery, event);
        break;
    default:
        break;
    }
}

void symptoms_on_unread_event(struct symptoms *symptoms, enum event_type type) {
    symptoms->delivery.has_asked |= type == EVENT_CUSTOM;
    state_watch_on_unread_event(&symptoms->state, type);
}

void symptoms_on_ending(struct symptoms *symptoms, agui_ending ending) {
    if (go_on(symptoms)) {
        stall_on_ending(&symptoms->stall, ending);
        symptoms->delivery.has_output |= symptoms->text.spoke_at > 0;
        end_run(symptoms);
    }
    if (go_on(symptoms) && ending == AGUI_ENDING_COMPLETE) {
        judge_reload(&symptoms->reload);
    }
}
