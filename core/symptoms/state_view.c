#include "core/symptoms/state_view.h"

static bool is_plumbing(struct slice name) {
    static const char *const names[] = {"messages", "tools", "copilotkit", "ag-ui"};
    return slice_find(name, names, COUNT_OF(names)) < COUNT_OF(names);
}

static bool is_signal(struct slice name) {
    static const char *const words[] = {"status",  "phase",   "stage",   "busy",
                                        "loading", "running", "current", "active"};
    char lower[OUTLINE_NAME_BYTES + 1] = "";
    for (size_t i = 0; i < name.size; i++) {
        lower[i] = (char)(name.data[i] | ' ');
    }
    bool has_word = false;
    for (size_t i = 0; i < COUNT_OF(words) && !has_word; i++) {
        has_word = strstr(lower, words[i]) != NULL;
    }
    return has_word;
}

static unsigned marks_of_origin(const struct part *part, const struct part *earlier,
                                enum view_source source) {
    unsigned marks = source == VIEW_OF_REQUEST ? MARK_IN_REQUEST | MARK_FROM_REQUEST
                     : earlier ? earlier->marks & ~(unsigned)(MARK_PLUMBING | MARK_SIGNAL)
                               : 0;
    if (part_is_empty(part)) {
        return marks & MARK_IN_REQUEST;
    }
    bool is_new = source == VIEW_OF_SNAPSHOT && !(marks & MARK_FROM_REQUEST);
    return is_new ? marks | MARK_FROM_SNAPSHOT : marks;
}

static unsigned marks_of_name(const struct outline *outline, const struct part *part) {
    if (!part_is_top_key(part)) {
        return part->depth ? outline_at(outline, part->parent)->marks & MARK_PLUMBING : 0;
    }
    struct slice name = outline_name(outline, part);
    return is_plumbing(name)                         ? MARK_PLUMBING
           : part->kind < J_ARRAY && is_signal(name) ? MARK_SIGNAL
                                                     : 0;
}

struct state_view state_view_of(struct context *ctx, struct jvalue state, enum view_source source,
                                const struct state_view *before) {
    struct state_view view = {0};
    if (!outline_make(&view.outline, state, &ctx->hash_key, &ctx->account)) {
        return view;
    }
    const struct part *root = state_view_root(&view);
    bool goes_by_keys = root->kind == J_OBJECT && !root->omits_children;
    for (size_t i = 0; i < outline_count(&view.outline); i++) {
        struct part *part = outline_at(&view.outline, i);
        const struct part *earlier = outline_find(&before->outline, part->path, i);
        part->marks =
            (uint8_t)(marks_of_name(&view.outline, part) | marks_of_origin(part, earlier, source));
        if (part->depth == goes_by_keys && !(part->marks & MARK_PLUMBING)) {
            fingerprint member = (part->path | 1) * part->value;
            view.shown += member;
            view.content += part_is_content(part) ? member : 0;
        }
    }
    return view;
}

void state_view_fini(struct state_view *view) {
    outline_fini(&view->outline);
    view->shown = view->content = 0;
}
