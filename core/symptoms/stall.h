/* Runs that hang: no event comes, whatever keepalives do. Time in which the proxy could not read
 * is taken off a wait, so it can hide a hang but never make one. */
#pragma once

#include "core/rules/items.h"
#include "core/rules/run.h"
#include "core/symptoms/delivery.h"

struct stall_watch {
    struct context *ctx;
    const struct items *items;
    const struct run *run;
    const struct delivery *delivery;
    struct moment last_look;  /* events since then came with the read that followed it */
    struct moment wait_began; /* at the last event, or before any, at the request */
    uint64_t events;          /* as counted at the last look */
    bool is_timing;
    bool wait_was_judged;
    bool wait_was_reported;
};

/* For each tick, and before each read is judged. The time is the context's. The wait for the first
 * event counts from the first call that finds the request read. */
void stall_on_time(struct stall_watch *watch);
/* After stall_on_time() for the same moment. */
void stall_on_ending(struct stall_watch *watch, agui_ending ending);
