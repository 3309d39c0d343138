#include "core/findings/subjects.h"

#include "core/base/show.h"
#include "core/findings/text.h"

const struct subject *subject_find(const struct context *ctx, fingerprint subject) {
    return table_find(&ctx->findings.subjects, &(struct entry){.hash = subject});
}

static fingerprint keep(struct context *ctx, fingerprint hash, struct slice name, bool is_step) {
    struct findings *findings = &ctx->findings;
    if (!name.data || subject_find(ctx, hash) ||
        findings->subjects.count >= limit_of(ctx, AGUI_LIMIT_IDS)) {
        return name.data ? hash : 0;
    }
    char text[TABLE_KEPT_KEY_BYTES + 1];
    copy_as_utf8(text, sizeof text, name);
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
    return keep(ctx, fingerprint_text(ctx, name), name, false);
}

/* The rules have only the start of a long name. */
fingerprint subject_keep_step(struct context *ctx, struct slice name) {
    return keep(ctx, hash_bytes(&ctx->hash_key, 0, slice_up_to(name, TABLE_KEPT_KEY_BYTES)), name,
                true);
}

void subjects_fini(struct context *ctx) {
    table_fini(&ctx->findings.subjects, NULL);
    account_adjust(&ctx->account, &ctx->findings.subject_bytes, 0);
}
