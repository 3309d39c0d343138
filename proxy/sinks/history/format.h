/* The history's tables, which docs/history.md describes. Files of a released version must go on
 * opening, so a change to anything here raises the version and needs a migration. */
#pragma once

#include "proxy/sinks/history/sql.h"

enum {
    HISTORY_APPLICATION_ID = 0x41475549, /* "AGUI" */
    HISTORY_VERSION = 1,
};

/* Fills an empty database. */
void format_create(struct sql *sql);
bool format_is_complete(struct sql *sql);

/* Ended exchanges are grouped by the worst about them, to choose which make room. */
enum group {
    GROUP_UNVALIDATED,
    GROUP_CLEAN,
    GROUP_INFO,
    GROUP_UNFINISHED, /* the first that is not healthy */
    GROUP_FAILED,
    GROUP_SYMPTOM,
    GROUP_WARNING,
    GROUP_ERROR,
    GROUP_OPEN,
};

const char *group_name(enum group group);

/* An id is indexed by a key: a part's number, and then a hash. Exchanges that come together share a
 * part, so a batch changes few pages of a large index. A lookup tries every part. */
#define KEY_PARTS 64
#define KEY_HASH_BITS 25

/* Even so, each row of a small batch would change a page of its own. So such rows wait in one more
 * part, which stays small, and move on together. */
#define KEY_WAITING_PART KEY_PARTS

/* NULL in SQL for no id. */
struct sql_value id_key(unsigned part, const char *id);
