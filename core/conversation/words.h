/* All that the client holds of a message or a call: a JSON object, and the string in it that deltas
 * build. Every function accepts NULL for the words, and does nothing once the chat is lost. */
#pragma once

#include "core/conversation/kept_value.h"
#include "core/json/writer.h"

struct words {
    struct kept_value members;
    struct growing text; /* as jvalue_text() gives it */
    bool has_text;       /* it takes the place of the content, or of the arguments */
    size_t holders;      /* a snapshot can put one object in several places of the list */
};

/* An absent value stands for no such member. */
struct member {
    const char *name;
    struct jvalue value;
};

/* Each returns words for words_release(), or NULL. */
struct words *words_read(struct chat *chat, struct slice object);
struct words *words_new(struct chat *chat, const struct member members[], size_t count);
struct words *words_share(struct words *words);
/* The same words if they have one holder, and otherwise a copy. Releases neither. */
struct words *words_unshared(struct chat *chat, struct words *words);
void words_release(struct chat *chat, struct words *words);

void words_set(struct chat *chat, struct words *words, const char *name, struct jvalue value);
/* Sets the members of `object` in the member `name`. Does nothing for any other kind of value. */
void words_merge(struct chat *chat, struct words *words, const char *name, struct jvalue object);
/* Returns whether the patch applied. */
bool words_patch_content(struct chat *chat, struct words *words, struct jvalue steps);

/* What is there counts as empty if it is no string. */
void words_add_content(struct chat *chat, struct words *words, struct jvalue delta);
void words_add_arguments(struct chat *chat, struct words *words, struct jvalue delta,
                         bool replaces);

#define JSON_STRING(text) ((struct jvalue){"\"" text "\"", sizeof(text) + 1, J_STRING, true})

/* Writes a value as it was spelt. */
static inline void jwrite_source(struct jwriter *json, struct jvalue value) {
    jwrite_literal(json, "");
    buffer_append(json->out, jvalue_source(value));
}

/* Writes nothing for an absent value. */
static inline void jwrite_member(struct jwriter *json, const char *name, struct jvalue value) {
    if (jvalue_exists(value)) {
        jwrite_key(json, slice_of(name));
        jwrite_source(json, value);
    }
}
