#include "core/conversation/words.h"

#include "core/conversation/client_patch.h"

struct words *words_read(struct chat *chat, struct slice object) {
    struct words *words = chat_alloc(chat, sizeof *words);
    if (words) {
        words->holders = 1;
        kept_value_set(chat, &words->members, object);
    }
    return words;
}

static struct words *words_from(struct chat *chat, struct buffer *json) {
    struct words *words = chat_trusts(chat, json) ? words_read(chat, buffer_slice(json)) : NULL;
    buffer_fini(json);
    return words;
}

struct words *words_new(struct chat *chat, const struct member members[], size_t count) {
    struct buffer text = scratch_buffer(chat->ctx);
    struct jwriter json = {.out = &text};
    jwrite_open(&json, '{');
    for (const struct member *member = members; member < members + count; member++) {
        jwrite_member(&json, member->name, member->value);
    }
    jwrite_close(&json, '}');
    return words_from(chat, &text);
}

struct words *words_share(struct words *words) {
    if (words) {
        words->holders++;
    }
    return words;
}

struct words *words_unshared(struct chat *chat, struct words *words) {
    if (!words || words->holders == 1) {
        return words;
    }
    if (!chat_spend(chat, words->members.document.tree.bytes)) {
        return NULL;
    }
    /* Its text is left out, as only a new content calls for a copy. */
    struct buffer text = scratch_buffer(chat->ctx);
    kept_value_write(&words->members, &text);
    return words_from(chat, &text);
}

void words_release(struct chat *chat, struct words *words) {
    if (words && --words->holders == 0) {
        kept_value_fini(&words->members);
        chat_free(chat, words->text.data, words->text.capacity);
        chat_free(chat, words, sizeof *words);
    }
}

/* Shared words are written out once for each holder. */
static bool may_grow(struct chat *chat, const struct words *words, size_t bytes) {
    return words && chat_spend(chat, (words->holders - 1) * bytes);
}

static struct tree *begin_change(struct chat *chat, struct words *words, size_t bytes) {
    return may_grow(chat, words, bytes) ? kept_value_begin(chat, &words->members) : NULL;
}

/* NULL if `object` is none, or has no such member. */
static struct jnode *find_member(struct tree *tree, struct jnode *object, const char *name) {
    struct jnode *member = NULL;
    if (object && tree_is_object(tree, *object) && tree_open(tree, object)) {
        tree_find_member(tree, *object, slice_of(name), &member);
    }
    return member;
}

static bool set_member(struct tree *tree, struct jnode *object, struct slice name,
                       struct jvalue value) {
    struct jnode node = {0};
    size_t depth;
    return tree->status == TREE_OK && name.data && tree_open(tree, object) &&
           (!jvalue_exists(value) || tree_adopt(tree, value, &node, &depth)) &&
           tree_set_member(tree, *object, name, node);
}

void words_set(struct chat *chat, struct words *words, const char *name, struct jvalue value) {
    struct tree *tree = begin_change(chat, words, value.size);
    if (tree) {
        set_member(tree, &words->members.document.root, slice_of(name), value);
        words->has_text &= strcmp(name, "content") != 0;
        kept_value_end(chat, &words->members);
    }
}

static struct jnode *find_or_make_object(struct words *words, const char *name) {
    static const struct jvalue empty_object = {"{}", 2, J_OBJECT, false};
    struct document *members = &words->members.document;
    struct tree *tree = &members->tree;
    struct jnode *member = find_member(tree, &members->root, name);
    if (member && tree_is_object(tree, *member)) {
        return member;
    }
    return set_member(tree, &members->root, slice_of(name), empty_object)
               ? find_member(tree, &members->root, name)
               : NULL;
}

void words_merge(struct chat *chat, struct words *words, const char *name, struct jvalue object) {
    struct tree *tree = object.kind == J_OBJECT ? begin_change(chat, words, object.size) : NULL;
    if (!tree) {
        return;
    }
    struct jnode *merged = find_or_make_object(words, name);
    for (struct jwalk walk = jwalk_members(object); merged && jwalk_next(&walk);) {
        set_member(tree, merged, text_of(chat->ctx, walk.key), walk.value);
    }
    kept_value_end(chat, &words->members);
}

bool words_patch_content(struct chat *chat, struct words *words, struct jvalue steps) {
    struct tree *tree = begin_change(chat, words, 0);
    if (!tree) {
        return false;
    }
    struct jnode *content = find_member(tree, &words->members.document.root, "content");
    struct jnode patched = content ? *content : (struct jnode){0};
    bool is_null = !patched.is_open && (!content || slice_is(tree_text(tree, patched), "null"));
    bool applies = tree->status == TREE_OK &&
                   (!is_null || tree_add_text(tree, SLICE("{}"), &patched)) &&
                   client_patch(chat, tree, &patched, steps) &&
                   tree_set_member(tree, words->members.document.root, SLICE("content"), patched);
    kept_value_end(chat, &words->members);
    return applies;
}

/* Takes the string that came whole, in the member `outer` unless that is NULL, as the text. */
static void start_text(struct chat *chat, struct words *words, const char *outer,
                       const char *name) {
    struct tree *tree = kept_value_begin(chat, &words->members);
    if (!tree) {
        return;
    }
    struct jnode *root = &words->members.document.root;
    struct jnode *string = find_member(tree, outer ? find_member(tree, root, outer) : root, name);
    words->has_text = true;
    words->text.size = 0;
    if (string && !string->is_open && tree_text(tree, *string).data[0] == '"') {
        struct jvalue whole = {tree_text(tree, *string).data, string->size, J_STRING, false};
        chat_append_bytes(chat, &words->text, text_of(chat->ctx, whole));
    }
    kept_value_end(chat, &words->members);
}

void words_add_content(struct chat *chat, struct words *words, struct jvalue delta) {
    if (may_grow(chat, words, delta.size)) {
        if (!words->has_text) {
            start_text(chat, words, NULL, "content");
        }
        chat_append_bytes(chat, &words->text, text_of(chat->ctx, delta));
    }
}

void words_add_arguments(struct chat *chat, struct words *words, struct jvalue delta,
                         bool replaces) {
    if (may_grow(chat, words, delta.size)) {
        if (!words->has_text) {
            start_text(chat, words, "function", "arguments");
        }
        words->text.size = replaces ? 0 : words->text.size;
        chat_append_bytes(chat, &words->text, text_of(chat->ctx, delta));
    }
}
