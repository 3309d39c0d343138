/* The state at one moment, as the checks for symptoms see it: an outline, and what each part is. */
#pragma once

#include "core/findings/findings.h"
#include "core/json/outline.h"

/* The bits of a part's `marks`. */
enum {
    MARK_PLUMBING = 1,      /* under a key in which an adapter mirrors the request */
    MARK_SIGNAL = 2,        /* a scalar whose name says that it comes and goes, as a status does */
    MARK_IN_REQUEST = 4,    /* the request had the key, and it has been there since */
    MARK_FROM_REQUEST = 8,  /* and it has not been empty since */
    MARK_FROM_SNAPSHOT = 16 /* or else: a snapshot has held it since it was last empty */
};

enum view_source { VIEW_OF_REQUEST, VIEW_OF_SNAPSHOT, VIEW_OF_PATCHED };

/* Zeroed, it is unknown. */
struct state_view {
    struct outline outline; /* owned */
    fingerprint shown;      /* of all but the plumbing */
    fingerprint content;    /* of all but the plumbing, the signals and what is empty; 0 if none */
};

/* `before` tells where each part came from. Without memory, the view is unknown. */
struct state_view state_view_of(struct context *ctx, struct jvalue state, enum view_source source,
                                const struct state_view *before);
void state_view_fini(struct state_view *view);

static inline bool state_view_is_known(const struct state_view *view) {
    return outline_count(&view->outline) > 0;
}

static inline const struct part *state_view_root(const struct state_view *view) {
    return outline_at(&view->outline, 0);
}

static inline bool part_is_top_key(const struct part *part) {
    return part->depth == 1 && !part->is_in_array;
}

/* Whether the user would miss it. */
static inline bool part_is_content(const struct part *part) {
    return !(part->marks & (MARK_PLUMBING | MARK_SIGNAL)) && !part_is_empty(part);
}

/* A top-level key that outlasts its outline, for messages. */
struct key_name {
    char bytes[OUTLINE_NAME_BYTES];
    uint8_t size;
};

static inline struct key_name key_name_of(struct slice name) {
    struct key_name kept = {.size = (uint8_t)slice_up_to(name, OUTLINE_NAME_BYTES).size};
    memcpy(kept.bytes, name.data, kept.size);
    return kept;
}

static inline struct shown key_name_show(const struct key_name *name) {
    return show((struct slice){name->bytes, name->size});
}
