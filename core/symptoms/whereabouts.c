#include "core/symptoms/whereabouts.h"

#include "core/symptoms/sites.h"

/* Searches from the start, in one snapshot. This keeps the time linear. */
enum { MOST_RESTARTS = 8 };

struct newcomer {
    const struct chat_message *message;
    const struct chat_call *call;
    size_t next; /* with the same content */
};

static fingerprint tool_key(const struct chat *chat, const struct chat_call *call) {
    return key_of(chat, ROLE_COUNT, call->tool, 0);
}

static bool is_new_call(const struct chat *chat, const struct chat_call *call) {
    struct arrival arrival = call->id->call_arrival;
    return arrival.run && arrival.at == chat->ctx->place.index;
}

static size_t count_newcomers(const struct chat *chat, const struct merge *merge) {
    size_t count = 0;
    for (size_t i = 0; i < merge->listed_count; i++) {
        count += merge->listed[i].is_new;
        for (const struct chat_call *call = STAILQ_FIRST(&merge->listed[i].message->calls); call;
             call = STAILQ_NEXT(call, link)) {
            count += is_new_call(chat, call);
        }
    }
    return count;
}

bool whereabouts_init(struct whereabouts *where, struct chat *chat, const struct merge *merge) {
    size_t room = count_newcomers(chat, merge);
    *where = (struct whereabouts){.chat = chat,
                                  .merge = merge,
                                  .found = chat_alloc(chat, room * sizeof *where->found),
                                  .found_room = room};
    if (!lookup_init(&where->by_content, chat, 2 * room) || !where->found) {
        return false;
    }
    /* Backwards, so that each chain begins with the first in the snapshot. */
    size_t count = 0;
    for (size_t i = merge->listed_count; i--;) {
        const struct chat_message *message = merge->listed[i].message;
        if (merge->listed[i].is_new) {
            size_t next = lookup_set(&where->by_content, message_key(chat, message), count + 1);
            where->found[count++] = (struct newcomer){.message = message, .next = next};
        }
        for (const struct chat_call *call = STAILQ_FIRST(&message->calls); call;
             call = STAILQ_NEXT(call, link)) {
            if (is_new_call(chat, call) && merge->listed[i].is_shown) {
                where->found[count++].call = call;
                lookup_set(&where->by_content, call_key(chat, call), count);
                lookup_set(&where->by_content, tool_key(chat, call), count);
            }
        }
    }
    return true;
}

void whereabouts_fini(struct whereabouts *where) {
    buffer_fini(&where->joined[0].text);
    buffer_fini(&where->joined[1].text);
    lookup_fini(&where->by_content);
    chat_free(where->chat, where->found, where->found_room * sizeof *where->found);
}

/* An agent may add user messages of its own after the question. */
static bool is_searched(const struct chat *chat, const struct listed *listed, enum role role) {
    return listed->is_shown && listed->message->role == role &&
           (listed->is_new || came_in_this_run(chat, listed->message->arrival));
}

static void join_texts(const struct whereabouts *where, enum role role, struct buffer *joined) {
    for (size_t i = 0; i < where->merge->listed_count; i++) {
        const struct listed *listed = &where->merge->listed[i];
        if (is_searched(where->chat, listed, role)) {
            struct jvalue content = jvalue_get(listed->source, "content");
            jvalue_append_text(content, joined);
            for (struct jwalk part = jwalk_items(content); jwalk_next(&part);) {
                jvalue_append_text(jvalue_get(part.value, "text"), joined);
            }
        }
    }
    if (joined->status != BUFFER_OK) {
        skip_from_here(where->chat->ctx, SKIP_NO_MEMORY, NEED_CONVERSATION);
    }
}

/* NULL if the text is not in what is left. */
static const struct chat_message *search_on(const struct whereabouts *where,
                                            struct joined_text *joined,
                                            const struct chat_message *old) {
    int64_t skipped = digest_find(&joined->rest, old->text, where->chat->base);
    uint64_t start = joined->letters + (uint64_t)skipped;
    for (; skipped >= 0 && joined->listed < where->merge->listed_count; joined->listed++) {
        const struct listed *listed = &where->merge->listed[joined->listed];
        uint64_t letters =
            is_searched(where->chat, listed, old->role) ? listed->message->text.letters : 0;
        if (start < letters) {
            joined->letters = start + old->text.letters;
            return listed->message;
        }
        start -= letters;
    }
    return NULL;
}

static struct new_place search_text(struct whereabouts *where, const struct chat_message *old) {
    struct joined_text *joined = &where->joined[old->role == ROLE_USER];
    if (!joined->is_made) {
        *joined = (struct joined_text){.is_made = true, .text = scratch_buffer(where->chat->ctx)};
        join_texts(where, old->role, &joined->text);
    }
    if (joined->restarts > MOST_RESTARTS) {
        /* Any place will do that does not call it gone. */
        return (struct new_place){old, false, false};
    }
    const struct chat_message *found = search_on(where, joined, old);
    if (!found) {
        joined->restarts++;
        joined->rest = buffer_slice(&joined->text);
        joined->listed = joined->letters = 0;
        found = search_on(where, joined, old);
    }
    return (struct new_place){found, false, old->text.letters >= LEAST_TELLING_LETTERS};
}

struct new_place find_text(struct whereabouts *where, const struct former *old, bool search) {
    const struct chat_message *was = old->message;
    if (old->is_kept) {
        return (struct new_place){was, false, true};
    }
    const struct chat_message *now = was->id->listed ? was->id->listed->message : NULL;
    /* Text that is only changed may have been corrected on purpose. */
    if (now && now->role == was->role && (now->text.letters || !was->text.letters)) {
        return (struct new_place){now, false, true};
    }
    fingerprint key = message_key(where->chat, was);
    size_t position = lookup_get(&where->by_content, key);
    if (position) {
        lookup_set(&where->by_content, key, where->found[position - 1].next);
        return (struct new_place){where->found[position - 1].message, true, true};
    }
    return search && was->text.letters ? search_text(where, was) : (struct new_place){0};
}

const struct chat_call *find_call(const struct whereabouts *where, const struct chat_call *old) {
    if (old->id->call) {
        return old->id->call;
    }
    size_t position = lookup_get(&where->by_content, call_key(where->chat, old));
    /* Stored arguments may have their keys in another order. */
    position = position ? position : lookup_get(&where->by_content, tool_key(where->chat, old));
    return position ? where->found[position - 1].call : NULL;
}
