/* The steps of one exchange, in order. It owns copies of them, and belongs to one thread at a time.
 * capture.h reads and writes it. */
#pragma once

#include "core/transcript/step.h"

/* Zeroed, it is empty. */
struct transcript {
    struct kept_step *first;
    struct kept_step *last;
};

/* The memory that transcript_add() asks for. */
size_t transcript_bytes_for(const struct step *step);
/* False when out of memory. The step's bytes are under 4 GiB. */
bool transcript_add(struct transcript *transcript, const struct step *step);
/* The transcript must not be empty. */
void transcript_drop_first(struct transcript *transcript);
void transcript_clear(struct transcript *transcript);

/* Walks the steps, each of which is valid until it is dropped:
 *     for (struct step_walk walk = {.next = first}; step_walk_next(&walk);) { use(walk.step); } */
struct step_walk {
    const struct kept_step *next;
    struct step step;
};

bool step_walk_next(struct step_walk *walk);
