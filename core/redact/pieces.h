/* Messages and arguments, which may be cut anywhere and are compared with each other. The survey
 * joins their pieces, each whole is veiled, and the second walk takes the pieces in the same order.
 */
#pragma once

#include "core/base/queue.h"
#include "core/json/jvalue.h"
#include "core/redact/redactor.h"

enum whole_kind { WHOLE_TEXT, WHOLE_REASONING, WHOLE_ARGUMENTS, WHOLE_KINDS };

/* The members of an event that say where its piece belongs. Any may be absent. */
struct piece_source {
    enum whole_kind kind;
    struct jvalue id;
    struct jvalue subagent;
    struct jvalue tool;
    bool opens;    /* the item starts, or starts again */
    bool is_chunk; /* without an id, it goes on with a chunk stream */
};

/* From pieces_init() to pieces_fini() it must not move. */
struct pieces {
    struct redactor *redactor;
    struct table slots;   /* the whole that an id or a chunk stream goes on with */
    struct buffer wholes; /* pointers, owned */
    struct buffer list;   /* where each piece lies in its whole */
    size_t taken;
    LIST_HEAD(, slot) chunk_streams[WHOLE_KINDS]; /* the open ones */
};

void pieces_init(struct pieces *pieces, struct redactor *redactor);
void pieces_fini(struct pieces *pieces);

/* `delta` is a string of the sheet at hand, or absent. */
void pieces_take(struct pieces *pieces, const struct piece_source *source, struct jvalue delta);
/* The same for a string that is all of its text. `tool` is absent unless it is arguments. */
void pieces_take_whole(struct pieces *pieces, enum whole_kind kind, struct jvalue tool,
                       struct jvalue string);

/* Ends the chunk stream of a subagent, or the agent's own if that is absent. */
void pieces_end_chunks(struct pieces *pieces, struct jvalue subagent);
void pieces_end_all_chunks(struct pieces *pieces);

/* Ends the survey, and has the redactor write from now on. */
void pieces_veil(struct pieces *pieces);
