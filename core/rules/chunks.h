/* A *_CHUNK event stands for a START, content and an END. Each owner has one chunk stream, with
 * at most one item open in it, which most other events of that owner close. */
#pragma once

#include "core/rules/items.h"

struct chunks {
    struct context *ctx;
    struct ids *ids;
    struct items *items;
    TAILQ_HEAD(, chunk_stream) open[CHUNK_KINDS]; /* each in order of opening */
    struct chunk_stream parent_stream;            /* a subagent's is in its record */
};

static inline struct chunk_stream *chunk_stream_of(struct chunks *chunks, struct owner *owner) {
    return owner ? &owner->chunk_stream : &chunks->parent_stream;
}

/* What a chunk stood for. */
struct chunk_meaning {
    struct item *item; /* NULL if nothing */
    bool is_start;
    bool is_content;
};

void chunks_init(struct chunks *chunks);
struct chunk_meaning on_chunk(struct chunks *chunks, enum id_space kind, const struct event *event,
                              struct owner *tag);
void chunk_stream_close(struct chunks *chunks, struct chunk_stream *stream);
void chunks_close_all(struct chunks *chunks);
/* NULL if none is. */
struct chunk_stream *chunks_first_open(const struct chunks *chunks);
