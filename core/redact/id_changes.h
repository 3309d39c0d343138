/* Which ids are to become which, and how to tell one from text that only looks like it. */
#pragma once

#include "core/base/table.h"
#include "core/redact/splice.h"

enum id_kind { ID_THREAD, ID_RUN, ID_MESSAGE, ID_NONE };

/* Ids are text as jvalue_text() gives it, and borrowed. */
struct id_change {
    enum id_kind kind;
    struct slice old; /* absent for "the first of this kind that an event has" */
    struct slice new;
};

/* From id_changes_init() to id_changes_fini(). */
struct id_changes {
    struct id_change *list; /* borrowed; those of threads and runs come first */
    size_t count;
    struct table by_old_id;
    struct buffer learned[ID_NONE]; /* the old ids that the list lacked */
    bool writes_json;
    bool has_failed; /* out of memory */
};

/* Of two changes to one id, the first counts. */
void id_changes_init(struct id_changes *changes, struct id_change *list, size_t count);
void id_changes_fini(struct id_changes *changes);

/* What a member with this name holds. A message's own "id" is for the caller to know. */
enum id_kind id_kind_of(struct slice name);

/* A string that its place shows to be an id. */
struct id_place {
    enum id_kind kind;
    struct slice id;
    struct slice source; /* as it is written, without quotes */
    bool is_of_event;    /* and of nothing inside the event */
};

/* Replaces the whole id. False if there is no change for it. */
bool id_changes_apply(struct id_changes *changes, struct id_place place, struct splice *splice);

/* Replaces the ids of threads and runs that stand in `text`, where they cannot be chance. */
void id_changes_apply_within(struct id_changes *changes, struct slice text, struct splice *splice);
