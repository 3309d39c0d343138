/* The sink behind the live page. It holds the record of each open exchange, and of recent ones. The
 * lock of the records guards it too; view.h reads it. */
#pragma once

#include "proxy/observe/sinks.h"

#include <sys/queue.h>

extern const struct sink history_sink;

struct usage {
    size_t records;
    size_t bytes;
};

/* The history's memo in a record. */
struct history_entry {
    TAILQ_ENTRY(history_entry) by_age;
    STAILQ_ENTRY(history_entry) in_group;
    struct record *record; /* NULL once the history has dropped it */
    uint64_t id;
    size_t bytes; /* that its group counts for it */
};

/* Ended exchanges are grouped by the worst that was found. The largest group gives way, so that a
 * flood of one kind cannot push out the others. */
enum group_kind {
    GROUP_UNVALIDATED,
    GROUP_CLEAN,
    GROUP_INFO,
    GROUP_FAILED,
    GROUP_SYMPTOM,
    GROUP_WARNING,
    GROUP_ERROR,
    GROUP_COUNT,
};

struct group {
    STAILQ_HEAD(, history_entry) entries;
    struct usage usage;
};

struct history {
    struct records *records;
    struct usage limit; /* of ended exchanges; the details of open ones may take as many bytes */
    uint64_t next_id;
    TAILQ_HEAD(, history_entry) entries; /* the newest first */
    struct group groups[GROUP_COUNT];
    struct usage ended;
    size_t open_count;
};
