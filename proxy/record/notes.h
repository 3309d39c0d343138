/* The room that details take, and the notes among them. For the thread that has the record. */
#pragma once

#include "proxy/record/record.h"

/* The last quarter of the room is only for what tells of a fault. */
enum priority { PRIORITY_ROUTINE, PRIORITY_FAULT };

static inline bool keeps_details(const struct record *record) {
    return record->records->max_detail_bytes > 0;
}

/* Whether the record may grow by `bytes`, which it is then charged. It needs the lock. */
bool record_charge(struct record *record, size_t bytes, enum priority priority);

/* Copies `head` and its size in bytes of `text`. False if there is no room. */
bool record_add_note(struct record *record, const struct note *head, const char *text,
                     enum priority priority);
