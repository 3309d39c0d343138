#include "core/findings/subjects.h"

#include "core/base/show.h"
#include "core/findings/text.h"

#include <inttypes.h>
#include <stdio.h>

const struct subject *subject_find(const struct context *ctx, fingerprint subject) {
    return table_find(&ctx->findings.subjects, &(struct entry){.hash = subject});
}

static fingerprint keep(struct context *ctx, fingerprint hash, struct slice name, size_t most_bytes,
                        bool is_step) {
    struct findings *findings = &ctx->findings;
    if (!name.data || subject_find(ctx, hash) ||
        findings->subjects.count >= limit_of(ctx, AGUI_LIMIT_IDS)) {
        return name.data ? hash : 0;
    }
    char text[POINTER_CAPACITY];
    copy_as_utf8(text, most_bytes + 1, name);
    struct entry probe = {.hash = hash};
    size_t size = sizeof(struct subject) + strlen(text) + 1;
    bool is_granted = account_adjust(&ctx->account, &findings->subject_bytes,
                                     findings->subject_bytes + table_record_bytes(&probe, size));
    struct subject *subject = is_granted ? table_add(&findings->subjects, &probe, size) : NULL;
    if (subject) {
        subject->is_step = is_step;
        stpcpy(subject->name, text);
    }
    return hash;
}

fingerprint subject_keep_tool(struct context *ctx, struct slice name) {
    return keep(ctx, fingerprint_text(ctx, name), name, TABLE_KEPT_KEY_BYTES, false);
}

/* The rules have only the start of a long name. */
fingerprint subject_keep_step(struct context *ctx, struct slice name) {
    return keep(ctx, hash_bytes(&ctx->hash_key, 0, slice_up_to(name, TABLE_KEPT_KEY_BYTES)), name,
                TABLE_KEPT_KEY_BYTES, true);
}

void tool_set_add(struct context *ctx, struct tool_set *set, fingerprint tool) {
    static const struct hash_key fixed_key = {0}; /* as the digest is saved in baselines */
    struct subject *added = table_find(&ctx->findings.subjects, &(struct entry){.hash = tool});
    set->serial = set->serial ? set->serial : ++ctx->findings.tool_sets;
    if (!added || added->last_set == set->serial) {
        return;
    }
    added->last_set = set->serial;
    set->count++;
    set->digest += hash_bytes(&fixed_key, 0, slice_of(added->name));
    const struct subject *moving = added;
    for (size_t i = 0; moving && i < MOST_NAMED_TOOLS; i++) {
        const struct subject *there = set->first[i];
        if (!there || strcmp(moving->name, there->name) < 0) {
            set->first[i] = moving;
            moving = there;
        }
    }
}

fingerprint subject_keep_tools(struct context *ctx, const struct tool_set *set) {
    enum { ROOM_FOR_NAMES = POINTER_CAPACITY - sizeof ", and others (0123456789abcdef)" };
    if (set->count < 2) {
        return set->count ? set->first[0]->entry.hash : 0;
    }
    char text[POINTER_CAPACITY];
    size_t size = 0;
    size_t named = 0;
    for (; named < set->count && named < MOST_NAMED_TOOLS &&
           size + strlen(", ") + strlen(set->first[named]->name) <= ROOM_FOR_NAMES;
         named++) {
        size += (size_t)snprintf(text + size, sizeof text - size, "%s%s", named ? ", " : "",
                                 set->first[named]->name);
    }
    if (named < set->count) {
        snprintf(text + size, sizeof text - size, ", and others (%016" PRIx64 ")", set->digest);
    }
    return keep(ctx, fingerprint_text(ctx, slice_of(text)), slice_of(text), sizeof text - 1, false);
}

void subjects_fini(struct context *ctx) {
    table_fini(&ctx->findings.subjects, NULL);
    account_adjust(&ctx->account, &ctx->findings.subject_bytes, 0);
}
