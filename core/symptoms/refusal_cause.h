/* What in a request an agent or a model provider may refuse. The body is gone by the time of the
 * refusal, so the likeliest cause is picked when the request is read. */
#pragma once

#include "core/rules/thread.h"
#include "core/symptoms/sites.h"

/* From the least likely to the likeliest. */
enum cause_kind {
    CAUSE_NONE,
    CAUSE_TEXT_PARTS,
    CAUSE_FAULT,
    CAUSE_ROLE,
    CAUSE_PART,
    CAUSE_NO_RESULT,
    CAUSE_SECOND_RESULT,
    CAUSE_NO_CALL,
    CAUSE_RESULT_APART,
    CAUSE_ARGUMENTS,
    CAUSE_SNAKE_CASE,
};

/* A trait is a possible cause, as a bit. What a thread's agent has once accepted is no cause there.
 * Traits may share a bit, which can only hide a symptom. */
#define TRAIT_ANY_REQUEST ((uint64_t)1)

/* Few requests have one, so it is kept apart from the validator. */
struct clue {
    struct pointer pointer;        /* from the run's input */
    char subject[SHOWN_BYTES + 4]; /* an id of a call or a rule, a role, a type of part, or a key */
    fingerprint tool;              /* of that call, or 0 */
};

struct cause {
    enum cause_kind kind;
    struct clue *clue; /* owned; NULL while there is no kind */
    struct context *ctx;
    uint64_t traits;     /* all that the request has */
    uint64_t accepted;   /* by the thread's agent, in earlier requests */
    bool needs_contrast; /* some trait is a cause only beside a request that went well without it */
};

/* `variety` tells apart the traits of one kind. Returns whether this is now the likeliest cause, in
 * which case the caller sets the pointer. */
bool cause_consider(struct cause *cause, enum cause_kind kind, uint64_t variety,
                    struct slice subject);
void cause_fini(struct cause *cause);
/* Notes the trait, for something that is no cause in this request. */
void cause_note_trait(struct cause *cause, enum cause_kind kind);

/* For a request whose own findings are notes at most. */
void cause_find_in_faults(struct cause *cause, struct context *ctx,
                          const struct thread_rules *thread, struct jvalue input);
/* `chat` holds just these messages. */
void cause_find_in_history(struct cause *cause, struct chat *chat, struct jvalue messages,
                           bool resumes);
