/* Finds messages and calls by what they hold, for the length of one check. */
#pragma once

#include "core/conversation/chat.h"

/* Maps keys to numbers above 0. It has room for as many keys as lookup_init() was told. */
struct lookup {
    struct chat *chat;
    struct lookup_slot *slots;
    size_t capacity;
};

/* False if that has lost the chat. Either way, lookup_fini() may follow. */
bool lookup_init(struct lookup *lookup, struct chat *chat, size_t most_keys);
void lookup_fini(struct lookup *lookup);

/* 0 if the key has no number. */
size_t lookup_get(const struct lookup *lookup, fingerprint key);
/* Returns the number that it had. */
size_t lookup_set(struct lookup *lookup, fingerprint key, size_t number);

/* Equal for equal values, under each `kind`. */
fingerprint key_of(const struct chat *chat, uint64_t kind, uint64_t first, uint64_t second);

static inline fingerprint message_key(const struct chat *chat, const struct chat_message *message) {
    return key_of(chat, message->role, message->text.hash, message->text.letters);
}

static inline fingerprint call_key(const struct chat *chat, const struct chat_call *call) {
    return key_of(chat, call->tool, call->arguments.hash, call->arguments.letters);
}
