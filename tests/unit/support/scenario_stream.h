/* Feeds a scenario's `stream` to a validator, on a simulated clock. */
#pragma once

#include "support/scenario.h"
#include <agui/validate.h>

enum { MICROSECONDS_PER_MS = 1000 };

struct player {
    struct scenario_way way;
    agui_validator *validator;
    agui_time now;
    json_t *findings; /* so far */
};

void scenario_play_stream(struct player *player, const json_t *stream);

/* Hands `size` bytes to `take` in the pieces that the player's split asks for. */
void scenario_cut(struct player *player, const char *bytes, size_t size,
                  void (*take)(struct player *, const void *piece, size_t size));
