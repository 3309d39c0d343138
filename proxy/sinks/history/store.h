/* The history's exchanges in their database. It belongs to one thread at a time. Changes go between
 * store_begin() and store_commit(), and a fault shows at the latter. */
#pragma once

#include "proxy/sinks/history/database.h"
#include "proxy/sinks/history/format.h"
#include "proxy/sinks/history/row.h"

struct usage {
    int64_t exchanges;
    int64_t bytes; /* an estimate */
};

struct store_limits {
    struct usage ended; /* a file's bytes are those of its pages */
    int64_t payload_bytes;
    agui_time age;
};

/* Of the ended exchanges, by group. */
struct usages {
    struct usage of[GROUP_OPEN];
};

struct store {
    struct database database;
    struct store_limits limits;
    struct usages usages;
    struct usages committed;
    int64_t loaded_version; /* SQLite's number for changes by other programs */
    bool has_captures;
    bool has_payloads;
    bool has_deleted_words; /* perhaps, since the log was last emptied */
};

/* Counts what the open database holds, unless only this store has changed it since. */
bool store_load(struct store *store);

void store_begin(struct store *store);
/* If it fails, all since store_begin() is undone, and `fault_text` of the connection says why. */
bool store_commit(struct store *store);

/* Adds an exchange, or replaces one that was open. `capture` may be absent. */
void store_put(struct store *store, const struct row *row, struct slice capture);
void store_delete(struct store *store, int64_t id);

/* Between transactions: has deleted captures leave the disk too, if no reader is in the way. */
void store_overwrite_deleted(struct store *store);

/* Between transactions: moves the rows of KEY_WAITING_PART to `part`. If that fails, they stay. */
void store_move_waiting_keys(struct store *store, unsigned part);

/* Notes that the exchanges which are stored as open still are, so that none has to be put again
 * only because time has passed. */
void store_note_still_open(struct store *store);
/* Calls every open exchange unfinished, as of that note. Those that do go on are to be put again,
 * and then the usage of that group is to be counted anew. */
void store_give_up_open(struct store *store);

/* From the database, in a time that grows with the group. */
struct usage store_count(struct store *store, enum group group);
/* Of the groups from `first` to before `end`. */
struct usage store_usage(const struct store *store, enum group first, enum group end);
