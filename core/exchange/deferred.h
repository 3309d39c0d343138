/* Work too slow for an event loop: telling it from quick work, and keeping it for later. */
#pragma once

#include "core/exchange/exchange.h"

/* Work on this much text, or on the tree made of it, takes a few milliseconds at most. */
enum { QUICK_BYTES = 64 * 1024 };

/* Whether a payload of at most QUICK_BYTES may still take long to judge. */
bool event_may_be_slow(const agui_validator *v, const struct event *event);

/* Copies `payload`, which may be NULL, and the undecoded bytes that follow it. False without
 * memory. */
bool defer(agui_validator *v, const struct payload *payload, struct slice rest);
