#include "core/conversation/merge.h"

#include "core/conversation/lists.h"
#include "core/conversation/pairing.h"

/* What the snapshot speaks for, besides the roles that every snapshot does. */
struct scope {
    bool has_reasoning;
    bool has_all_activities;
    struct jvalue activity_types; /* otherwise, these */
};

static bool is_list_of_strings(struct jvalue list) {
    bool is_one = list.kind == J_ARRAY;
    for (struct jwalk walk = jwalk_items(list); is_one && jwalk_next(&walk);) {
        is_one = walk.value.kind == J_STRING;
    }
    return is_one;
}

static struct scope scope_of(const struct event *snapshot, const struct merge *merge) {
    struct scope scope = {0};
    for (size_t i = 0; i < merge->listed_count; i++) {
        scope.has_reasoning |= merge->listed[i].message->role == ROLE_REASONING;
        scope.has_all_activities |= merge->listed[i].message->role == ROLE_ACTIVITY;
    }
    struct jvalue claim = jvalue_get(event_field(snapshot, FIELD_METADATA), "@ag-ui/client");
    struct jvalue types = jvalue_get(claim, "authoritativeActivityTypes");
    if (jvalue_exists(claim) && (claim.kind != J_OBJECT || jvalue_exists(types))) {
        scope.has_all_activities = types.kind == J_NULL;
        scope.activity_types = is_list_of_strings(types) ? types : NO_JVALUE;
    }
    return scope;
}

static bool speaks_for(struct chat *chat, const struct scope *scope,
                       const struct chat_message *message) {
    if (message->role != ROLE_ACTIVITY) {
        return message->role != ROLE_REASONING || scope->has_reasoning;
    }
    bool is_named = scope->has_all_activities;
    for (struct jwalk type = jwalk_items(scope->activity_types);
         !is_named && jwalk_next(&type) && chat_spend(chat, 1 + type.value.size / 16);) {
        is_named = fingerprint_of(chat->ctx, type.value) == message->name;
    }
    return is_named;
}

static bool read_snapshot(struct chat *chat, struct jvalue messages, struct merge *merge) {
    for (struct jwalk walk = jwalk_items(messages); jwalk_next(&walk);) {
        merge->listed_room++;
    }
    merge->listed = chat_alloc(chat, merge->listed_room * sizeof *merge->listed);
    for (struct jwalk walk = jwalk_items(messages);
         merge->listed && !chat_is_lost(chat) && jwalk_next(&walk);) {
        struct chat_message *message = message_read(chat, &walk, true);
        if (message) {
            message_note_arrivals(chat, message);
            message->id->listed = &merge->listed[merge->listed_count++];
            *message->id->listed =
                (struct listed){message, walk.value, walk.index, !message->id->message, false};
        }
    }
    return !chat_is_lost(chat);
}

/* Where two messages had the id, the snapshot's one object replaces both. */
static struct chat_message *take_replacement(struct chat *chat, const struct chat_message *old) {
    struct listed *listed = old->id->listed;
    struct chat_message *message = listed->message;
    if (listed->is_shown) {
        message = chat_spend(chat, listed->source.size) ? message_twin(chat, message) : NULL;
    }
    listed->is_shown = true;
    if (message) {
        message->arrival = old->arrival;
        message->turn = old->turn;
    }
    return message;
}

static void replace_known(struct chat *chat, const struct scope *scope, struct merge *merge) {
    for (struct chat_message *at = TAILQ_FIRST(&chat->messages); at; at = TAILQ_NEXT(at, link)) {
        merge->before[merge->before_count++].message = at;
    }
    TAILQ_INIT(&chat->messages);
    for (struct former *old = merge->before; old < merge->before + merge->before_count; old++) {
        old->is_kept = !old->message->id->listed && !speaks_for(chat, scope, old->message);
        struct chat_message *message = old->is_kept ? old->message
                                       : old->message->id->listed
                                           ? take_replacement(chat, old->message)
                                           : NULL;
        if (message) {
            TAILQ_INSERT_TAIL(&chat->messages, message, link);
        }
    }
}

/* The snapshot's own order tells which of the new messages belong to this turn: a frontend that
 * sends only its newest message gets the older turns after it. */
static void add_new(struct chat *chat, struct merge *merge) {
    size_t question = merge->listed_count;
    while (question && merge->listed[question - 1].message->role != ROLE_USER) {
        question--;
    }
    if (question) {
        chat->question = merge->listed[question - 1].message->id;
    }
    for (size_t i = 0; i < merge->listed_count; i++) {
        struct listed *listed = &merge->listed[i];
        listed->message->turn = i + 1 < question ? 0 : chat->turn;
        if (listed->is_new) {
            listed->is_shown = true;
            TAILQ_INSERT_TAIL(&chat->messages, listed->message, link);
        }
    }
}

bool chat_merge(struct chat *chat, const struct event *snapshot, struct merge *merge) {
    *merge = (struct merge){.question = chat->question};
    if (read_snapshot(chat, event_field(snapshot, FIELD_MESSAGES), merge) &&
        chat_spend(chat,
                   chat->count > merge->listed_count ? chat->count - merge->listed_count : 0)) {
        merge->before = chat_alloc(chat, chat->count * sizeof *merge->before);
    }
    if (merge->before) {
        struct scope scope = scope_of(snapshot, merge);
        chat_unindex(chat);
        replace_known(chat, &scope, merge);
        add_new(chat, merge);
        keep_results_with_calls(chat);
        chat_index(chat);
    }
    return !chat_is_lost(chat);
}

void merge_fini(struct chat *chat, struct merge *merge) {
    for (size_t i = 0; i < merge->before_count; i++) {
        if (!merge->before[i].is_kept) {
            message_free(chat, merge->before[i].message);
        }
    }
    for (size_t i = 0; i < merge->listed_count; i++) {
        merge->listed[i].message->id->listed = NULL;
        if (!merge->listed[i].is_shown) {
            message_free(chat, merge->listed[i].message);
        }
    }
    chat_free(chat, merge->before, merge->before_count * sizeof *merge->before);
    chat_free(chat, merge->listed, merge->listed_room * sizeof *merge->listed);
}
