/* Most events of a stream are laid out like the one before, and differ only in their values.
 * Comparing the text between the values is several times cheaper than scanning and looking up each
 * key again. The result is that of event_read() either way. */
#pragma once

#include "core/decode/event.h"

enum { LAYOUT_MAX_VALUES = 7, LAYOUT_MAX_TEXT = 160 };

/* Zeroed, it matches nothing. The type counts as text between values, not as a value. */
struct layout {
    uint8_t value_count;
    struct layout_value {
        uint8_t lead_size; /* of the text before it */
        uint8_t field;
        uint8_t kind;
    } values[LAYOUT_MAX_VALUES];
    uint8_t tail_size;
    uint8_t type_offset;
    uint8_t type_size;
    enum event_type type;
    enum event_type last_type;
    uint64_t present;
    uint64_t of_kind[J_KIND_COUNT];
    char text[LAYOUT_MAX_TEXT];
};

/* The event also borrows from `layout`, until the next call. */
void layout_read_event(struct layout *layout, struct event *event, struct slice text,
                       size_t max_depth);
