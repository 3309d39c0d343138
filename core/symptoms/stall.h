/* Runs that hang: no event comes, whatever keepalives do. */
#pragma once

#include "core/rules/items.h"
#include "core/rules/run.h"

struct stall_watch {
    struct context *ctx;
    const struct items *items;
    const struct run *run;
};

/* For each tick, and before each read is judged. The time is the context's. */
void stall_on_time(struct stall_watch *watch);
void stall_on_ending(struct stall_watch *watch, agui_ending ending);
